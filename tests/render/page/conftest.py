import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest

import steelyard as sy

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]


class Visit(NamedTuple):
    page: Any
    errors: list
    requests: list


@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("no browser on PATH: install chromium to test the page")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Open some HTML as a file, noting errors, dialogs and every request but that for the file itself."""
    pages = []

    def open_page(html, width=1100, **options):
        path = tmp_path / f"{len(pages)}.html"
        path.write_text(html, "utf-8")
        pages.append(
            page := browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        )
        seen = Visit(page, [], [])
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda error: seen.errors.append(str(error)))
        page.on("request", lambda request: request.url == path.as_uri() or seen.requests.append(request.url))
        page.goto(path.as_uri())
        return seen

    yield open_page
    for page in pages:
        page.close()


@pytest.fixture(scope="package")
def scored():
    """More distinct scores than a curve keeps, and some that lie on the threshold."""
    rng = np.random.default_rng(0)
    score = np.concatenate([rng.random(2980), [0.5] * 20])
    return rng.random(3000) < score, score


@pytest.fixture(scope="package")
def reports(scored):
    rng = np.random.default_rng(1)
    truth, score = scored
    classes, target = rng.integers(0, 3, 300), rng.normal(5e5, 1e5, 3000)
    return {
        "binary": sy.evaluate(truth, score={"a": score, "b": score**2}, by={"region": np.arange(3000) % 3}),
        "multiclass": sy.evaluate(
            classes, proba=rng.dirichlet([1] * 3, 300), labels={0: "猫", 1: "狗", 2: "fox"}
        ),
        "regression": sy.evaluate(target, pred=target + rng.normal(0, 5e4, 3000)),
    }


NEWSGROUPS = """alt.atheism comp.graphics comp.os.ms-windows.misc comp.sys.ibm.pc.hardware
comp.sys.mac.hardware comp.windows.x misc.forsale rec.autos rec.motorcycles rec.sport.baseball
rec.sport.hockey sci.crypt sci.electronics sci.med sci.space soc.religion.christian talk.politics.guns
talk.politics.mideast talk.politics.misc talk.religion.misc"""
TOPICS = [
    f"售后服务-{matter}-{goods}相关问题咨询"
    for matter in ("退换货申请", "物流配送延误", "发票开具与报销", "会员积分兑换", "商品质量投诉")
    for goods in ("家用电器", "手机数码", "服装鞋帽", "生鲜食品", "母婴用品", "图书音像")
]
MODELS = [f"xgboost_depth{depth}_tuned_v2" for depth in (4, 6, 8, 10, 12)]
REGIONS = ["North East England", "Yorkshire and the Humber", "London", "Wales", "Scotland"]


def of_classes(names, models=1, **options):
    rng, names = np.random.default_rng(0), np.array(names)
    truth, skill = rng.integers(0, len(names), 3000), rng.uniform(0.4, 0.95, len(names))
    wrong = (truth + rng.geometric(0.4, 3000)) % len(names)
    pred = {name: names[np.where(rng.random(3000) < skill[truth], truth, wrong)] for name in MODELS[:models]}
    return sy.evaluate(names[truth], pred=pred, **options)


def of_loans(models, **options):
    """Every model is blind in Wales."""
    rng = np.random.default_rng(0)
    rows = {"default": rng.random(3000) < 0.25, "region": rng.choice(REGIONS, 3000)}
    rows |= {"sex": rng.choice(["f", "m"], 3000), "day": np.datetime64("2025-01-01") + np.arange(3000) // 20}
    signal = rows["default"] * (rows["region"] != "Wales")
    for at, name in enumerate(MODELS[:models]):
        rows[name] = 1 / (1 + np.exp(2 - (3 - at / 3) * signal - rng.normal(size=3000)))
    return sy.evaluate("default", score=MODELS[:models], data=rows, by="region", **options)


def of_prices(models=3, outlier=0, **options):
    rng = np.random.default_rng(0)
    price = rng.uniform(50_000, 2_000_000, 500)
    pred = {name: price + rng.normal(0, 14_576 * (1 + 4 * at), 500) for at, name in enumerate(MODELS[:3])}
    pred[MODELS[0]][0] += outlier
    cities = {"城市": rng.choice(["北京市朝阳区", "上海市浦东新区"], 500)}
    return sy.evaluate(price, pred={name: pred[name] for name in MODELS[:models]}, by=cities, **options)


def of_labels():
    rng, names = np.random.default_rng(0), NEWSGROUPS.split()[:6]
    truth = rng.random((500, 6)) < 0.25
    rows = dict(zip(names, truth.T, strict=True))
    scores = {f"{name}_p": (rows[name] + 2 * rng.random(500)) / 3 for name in names}
    return sy.evaluate(names, score=list(scores), data=rows | scores, task="multilabel")


def of_forecasts():
    rng = np.random.default_rng(0)
    mean = rng.uniform(1e5, 2e6, 500)
    quantiles = {
        name: {0.1: mean - reach, 0.5: mean + reach / 9, 0.9: mean + reach}
        for name, reach in zip(MODELS, (4e4, 7e4), strict=False)
    }
    return sy.evaluate(mean + rng.normal(0, 5e4, 500), quantiles=quantiles, fold=np.arange(500) % 5)


def of_answers():
    rng = np.random.default_rng(0)
    scores = {name: 1 * (rng.random(300) < 0.8 - at / 10) for at, name in enumerate(MODELS[:3])}
    return sy.evaluate_scores(scores, by={"region": rng.choice(REGIONS, 300)})


def of_runs():
    rng = np.random.default_rng(0)
    truth = np.tile(rng.integers(0, 3, 200), 4)
    pred = {name: np.where(rng.random(800) < 0.7, truth, 0) for name in MODELS[:2]}
    return sy.evaluate(truth, pred=pred, run=np.arange(800) // 200, on=np.arange(800) % 200)


AWKWARD = {
    "30 long names": lambda: of_classes(TOPICS, models=2),
    "8 long names": lambda: of_classes(TOPICS[:8]),
    "newsgroups": lambda: of_classes(NEWSGROUPS.split()),
    "newsgroups in millions": lambda: of_classes(NEWSGROUPS.split(), frequency=[9999] * 3000),
    "prices": of_prices,
    "an outlier": lambda: of_prices(2, 9e6, time=np.datetime64("2025-01-01") + np.arange(500) // 2),
    "labels": of_labels,
    "forecasts in folds": of_forecasts,
    "answers": of_answers,
    "runs": of_runs,
    "five models": lambda: of_loans(5),
    "a champion and costs": lambda: of_loans(
        2,
        champion=MODELS[0],
        cost_fp=500,
        cost_fn=4000,
        require=["recall>=0.9 in each region", "no_drop(f1)"],
    ),
    "every section": lambda: of_loans(
        2, time="day", fairness="sex", explore=["region"], require=["recall>=0.9", "roc_auc>=0.6"]
    ),
}


class Awkward:
    """Reports with long names, many classes and large numbers. Each report and page is made once."""

    def __init__(self):
        self.report = cache(lambda name: AWKWARD[name]())
        self.html = cache(lambda name, lang="en": self.report(name).to_html(lang=lang))


@pytest.fixture(scope="package")
def awkward():
    return Awkward()


@pytest.fixture(params=AWKWARD)
def awkward_name(request):
    return request.param


@pytest.fixture
def printed(tmp_path):
    """Read the lines of a PDF back, each with its words one space apart."""
    if shutil.which("pdftotext") is None:
        pytest.skip("install poppler-utils to test printing")

    def lines(pdf):
        (path := tmp_path / "page.pdf").write_bytes(pdf)
        text = subprocess.check_output(["pdftotext", "-layout", "-enc", "UTF-8", path, "-"], encoding="utf-8")
        return [" ".join(line.split()) for line in text.splitlines()]

    return lines


@pytest.fixture(scope="package")
def text_faults():
    """A JavaScript function that lists the texts of a page that are cut off or that overlap."""
    return Path(__file__).with_name("text_faults.js").read_text("utf-8")
