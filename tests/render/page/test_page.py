"""What holds of the page without a browser."""

import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest

import steelyard as sy

pytestmark = pytest.mark.filterwarnings("error")


def plot_of(html, kind):
    return ElementTree.fromstring(re.search(f'data-kind="{kind}".*?(<svg.*?)\\s*<ul', html, re.DOTALL)[1])


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_a_saved_report_gives_the_same_page(reports, task):
    assert sy.Report.from_dict(reports[task].to_dict()).to_html() == reports[task].to_html()


def test_neither_the_users_style_nor_threads_change_a_page(reports):
    report = reports["multiclass"]
    plain = report.to_html()
    with mpl.rc_context({"text.usetex": True, "axes.facecolor": "black"}), ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda _: report.to_html(), range(3))) == {plain}
        assert mpl.rcParams["axes.facecolor"] == "black"


def test_a_chinese_page_has_no_english_but_the_users_names(awkward, awkward_name):
    html = re.sub(r"<(style|script|code)>.*?</\1>|<wbr>", "", awkward.html(awkward_name, "zh"), flags=re.S)
    for label in awkward.report(awkward_name).result.labels:
        html = html.replace(label, "") if isinstance(label, str) else html
    own = r"xgboost_\w+|North East England|Yorkshire and the Humber|default|region|sex|day|steelyard|mid-p"
    assert set(re.findall(r"\b[a-z]{3,}\b", re.sub(f"<[^>]*>|{own}", " ", html), flags=re.A)) == set()


def test_a_chinese_page_does_not_call_an_unnamed_model_model(reports):
    assert not re.search(
        r">[^<>]*model[^<>]*<",
        reports["regression"].to_html(lang="zh").split("<main>")[1].split("</main>")[0],
    )


def test_every_row_of_a_small_regression_is_a_dot():
    truth, guess = np.random.default_rng(0).normal(size=(2, 333))
    cloud = plot_of(sy.evaluate(truth, pred=guess).to_html(), "predicted").find(".//g[@stroke-linecap]")
    x, y = np.array(re.findall(r"M(\S+) (\S+?)h", "".join(path.get("d") for path in cloud)), float).T
    assert len(x) == 333
    assert np.corrcoef(x, -y)[0, 1] == pytest.approx(np.corrcoef(guess, truth)[0, 1], abs=0.002)


def test_two_models_and_a_slice_column_stay_under_500_kb():
    rng = np.random.default_rng(0)
    truth = rng.random(20_000) < 0.3
    scores = {name: 1 / (1 + np.exp(1 - truth - rng.normal(size=20_000))) for name in "ab"}
    # Pre-counted rows make the counts as long as those of ten million, and hundreds of slices weak.
    report = sy.evaluate(
        truth, score=scores, by=rng.integers(0, 1000, 20_000).astype(str), frequency=[500] * 20_000
    )
    html = report.to_html(lang="zh")
    assert len(html.encode()) < 500_000
    assert sum(bool(part.weak) for part in report.result.slices["slice"].values()) > 300
    assert all(f'<li title="{finding.code}">' in html for finding in report.findings)


def test_a_dot_reads_as_its_values_on_the_axes():
    guess = np.linspace(-3000, 9000, 50)
    truth = guess**2 / 1e4
    svg = plot_of(sy.evaluate(truth, pred=guess).to_html(), "predicted")
    steps = "".join(path.get("d") for path in svg.find(".//g[@stroke-linecap]"))
    dots = np.array(sorted(np.array(re.findall(r"M(\S+) (\S+?)h", steps), float).tolist())).T
    # The baseline of a label at the side lies under its tick, by about half a digit's height.
    for side, anchor, drop, places, values in zip(
        "xy", ("middle", "end"), (0, 4.5), dots, (guess, truth), strict=True
    ):
        ticks = [
            (float(text.get(side)) - drop, float(text.text.replace("−", "-").replace(",", "")))
            for text in svg.iter("text")
            if text.get("text-anchor") == anchor and text.text[-1].isdigit()
        ]
        assert len(ticks) >= 2
        assert np.polyval(np.polyfit(*np.transpose(ticks), 1), places) == pytest.approx(values, abs=30)


def test_a_factor_common_to_an_axis_is_shown():
    truth, guess = np.random.default_rng(0).uniform(1e10, 9e10, (2, 50))
    svg = plot_of(sy.evaluate(truth, pred=guess).to_html(), "predicted")
    assert [text.text for text in svg.iter("text")].count("1e10") == 2


def long_names(count, stem):
    return np.array([f"{stem}第{at}号售后服务物流配送延误相关问题" for at in range(count)])


def test_every_section_with_many_slices_and_periods_stays_under_500_kb():
    rng, rows = np.random.default_rng(0), 20_000
    truth = rng.random(rows) < 0.3
    data = {f"by{at}": rng.choice(long_names(150, "门店"), rows) for at in range(12)}
    data |= {name: 1 / (1 + np.exp(1 - truth - rng.normal(size=rows))) for name in ("old", "new")}
    data |= {"y": truth, "day": np.datetime64("2020-01-01") + np.arange(rows) // 20, "n": [500] * rows}
    by = [f"by{at}" for at in range(12)]
    options = dict(
        by=by, fairness=by[:2], explore=by[:2], time="day", period="day", require="recall>=0.5 in each by0"
    )
    options |= dict(champion="old", cost_fp=1, cost_fn=3)
    html = sy.evaluate("y", score=["old", "new"], data=data, frequency="n", **options).to_html(lang="zh")
    assert len(html.encode()) < 500_000
    tables = html.count('"sy-table sy-of-slices"')
    left_out = re.search(
        r'id="slices".*?此处省略了 (\d+) 张表.*?</section>\s*<section[^>]*(spots|fairness)', html, re.S
    )
    assert tables + int(left_out[1] if left_out else 0) == 12
    assert html.count("共 150 个分组") == tables


@pytest.mark.parametrize("classes", [20, 1000])
def test_two_models_of_many_classes_stay_under_500_kb(classes):
    rng, names = np.random.default_rng(0), long_names(classes, "类别")
    truth = rng.integers(0, classes, 4000)
    logits = {name: rng.normal(size=(4000, classes)) + 3 * np.eye(classes)[truth] for name in "ab"}
    report = sy.evaluate(
        names[truth], logits=logits, labels=list(names), by=rng.choice(long_names(40, "门店"), 4000)
    )
    html = report.to_html(lang="zh")
    assert len(html.encode()) < 500_000
    assert ("共 1,000 个类别" in html, "sy-of-confusion" in html) == (classes == 1000, classes == 20)
