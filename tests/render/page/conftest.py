import shutil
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
