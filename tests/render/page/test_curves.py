"""The page's plots in a browser: the point under the pointer, and the reader's theme."""

import html
import json
import re

import numpy as np
import pytest

import steelyard as sy

# The colour of each line, dot and text of the plots, and the page's background.
COLOURS = """() => [
    getComputedStyle(document.querySelector(".steelyard")).backgroundColor,
    [...document.querySelectorAll("figure > svg svg path[stroke]:not([fill]), .sy-keys path[stroke]")].map(
        line => getComputedStyle(line).stroke),
    [...document.querySelectorAll("figure text")].map(text => getComputedStyle(text).fill),
]"""
# Where the upright lines of a grid lie, and where the level ones do.
SIDES = r"M([\d.]+) [\d.]+V", r"M[\d.]+ ([\d.]+)H"


@pytest.fixture(scope="module")
def two_models(reports):
    return reports["binary"].to_html()


def points_of(page, kind):
    return json.loads(html.unescape(re.search(f"data-kind=\"{kind}\" data-points='(.*?)'", page)[1]))


def readout(page):
    name, *lines = page.locator(".sy-readout > *").all_text_contents()
    return name, dict(line.rsplit(" ", 1) for line in lines)


def place_of(page, kind, x, y):
    """The place on the screen of a point of the unit square, read from the grid's first and last lines."""
    grid = page.locator(f"[data-kind={kind}] > svg > path").first
    grid.scroll_into_view_if_needed()
    across, down = (list(map(float, re.findall(side, grid.get_attribute("d")))) for side in SIDES)
    own = across[0] + x * (across[-1] - across[0]), down[0] + y * (down[-1] - down[0])
    on_screen = "(grid, [x, y]) => new DOMPoint(x, y).matrixTransform(grid.getScreenCTM()).toJSON()"
    found = grid.evaluate(on_screen, own)
    return found["x"], found["y"]


def test_the_pointer_names_the_model_its_rates_and_the_threshold(visit):
    truth, good, poor = np.array(
        [[0, 0, 0, 1, 0, 1, 1, 1], [1, 2, 3, 4, 5, 6, 7, 8], [8, 7, 6, 5, 4, 3, 2, 1]]
    )
    page, errors, _ = visit(sy.evaluate(truth, score={"<b>good</b>'": good, "poor": poor}).to_html())
    page.mouse.move(*place_of(page, "roc", 0.27, 0.77))
    rates = {"False positive rate": "0.250", "True positive rate": "0.750"}
    assert readout(page) == ("<b>good</b>'", {"Threshold": "5", **rates})
    page.mouse.move(*place_of(page, "roc", 0.98, 0.48))
    assert (readout(page)[0], readout(page)[1]["Threshold"]) == ("poor", "3")
    page.mouse.move(0, 0)
    assert (page.locator(".sy-readout").count(), errors) == (0, [])


def test_a_touch_names_a_point_until_the_next_touch(visit, two_models):
    page = visit(two_models, width=375, has_touch=True).page
    page.touchscreen.tap(*place_of(page, "gains", 1, 1))
    assert readout(page)[1]["Positives found"] == "100%"
    box = page.locator(".sy-readout").bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= 375
    page.locator("h1").tap()
    assert not page.locator(".sy-readout").count()


def test_every_named_point_is_true_of_the_rows(two_models, scored):
    truth, scores = scored[0], {"a": scored[1], "b": scored[1] ** 2}
    formulas = {
        "False positive rate": lambda flagged: flagged[~truth].mean(),
        "True positive rate": lambda flagged: flagged[truth].mean(),
        "Recall": lambda flagged: flagged[truth].mean(),
        "Precision": lambda flagged: truth[flagged].mean(),
        "F1": lambda flagged: 2 * truth[flagged].sum() / (truth.sum() + flagged.sum()),
    }
    for kind in ("roc", "pr", "threshold"):
        curves = points_of(two_models, kind)
        assert max(len(points) for *_, points in curves) > 50
        for name, (_, *titles), points in curves:
            for _, _, threshold, *texts in points:
                wanted = [formulas[title](scores[name] >= float(threshold)) for title in titles]
                assert list(map(float, texts)) == pytest.approx(wanted, abs=5.1e-4)


def test_a_period_is_named_with_its_value():
    truth, days = np.arange(60) % 2, np.arange(60) // 20
    report = sy.evaluate(
        truth, pred=np.where(np.arange(60) < 55, truth, 1 - truth), time=days, metrics=["accuracy"]
    )
    ((_, titles, points),) = points_of(report.to_html(), "trend")
    assert (titles[0], titles[2]) == ("Period", "Rows")
    assert [(period, value[:5], rows) for _, _, period, value, rows in points[1:]] == [
        ("1", "1.000", "20"),
        ("2", "0.750", "20"),
    ]


def luminance(colour):
    parts = np.array(re.findall(r"\d+", colour)[:3], float) / 255
    return np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4) @ [
        0.2126,
        0.7152,
        0.0722,
    ]


def test_plots_follow_a_dark_theme_but_print_light(visit):
    rng = np.random.default_rng(0)
    report = sy.evaluate(np.arange(100) % 10, proba=rng.dirichlet([1] * 10, 100))
    page = visit(report.to_html(), color_scheme="light").page
    light = page.evaluate(COLOURS)
    page.emulate_media(color_scheme="dark")
    paper, lines, texts = page.evaluate(COLOURS)
    assert luminance(paper) < 0.05
    assert len(set(lines)) > 10
    # WCAG's contrast ratio, at its bar for text.
    assert min((luminance(colour) + 0.05) / (luminance(paper) + 0.05) for colour in {*lines, *texts}) >= 4.5
    page.emulate_media(media="print")
    assert page.evaluate(COLOURS)[1:] == light[1:]


def test_two_models_with_every_plot_and_long_numbers_stay_under_500_kb():
    rng, rows = np.random.default_rng(0), np.arange(6000)
    truth = rng.random(6000) < 0.3
    # Under 1,000 distinct scores are all kept, each with its 17 digits.
    scores = {name: rng.random(990)[rows % 990] for name in ("xgboost_depth4", "xgboost_depth6")}
    report = sy.evaluate(
        truth,
        score=scores,
        by={name: rng.integers(0, 200, 6000).astype(str) for name in ("store", "agent", "town")},
        time=rows // 15,
        frequency=rng.integers(1, 4000, 6000),
        threshold=sy.Goal(cost_fp=13, cost_fn=97),
    )
    assert len(report.to_html(lang="zh").encode()) < 500_000
