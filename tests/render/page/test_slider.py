"""The threshold slider in a browser, against counts made here from the rows."""

import re

import numpy as np
import pytest

import steelyard as sy
from steelyard.tasks.binary.slider import threshold_slider
from steelyard.wording.numbers import number

FIGURES = """slide => Object.fromEntries([...slide.querySelectorAll("[data-field]")].map(
    place => [place.dataset.field, Number(place.textContent.replaceAll(",", ""))]))"""
EVERY_STOP = f"""slide => {{
    const track = slide.querySelector("[type=range]"), stops = [];
    for (let at = Number(track.min); at <= track.max; at++) {{
        track.value = at;
        track.dispatchEvent(new Event("input"));
        stops.push(({FIGURES})(slide));
    }}
    return stops;
}}"""
CELLS = ("tn", "fp", "fn", "tp")


@pytest.fixture(scope="module")
def two_models(reports):
    return reports["binary"].to_html()


def counts(truth, flagged):
    return np.bincount(2 * np.asarray(truth) + flagged, minlength=4).tolist()


def shown(slide):
    figures = slide.evaluate(FIGURES)
    return [figures[cell] for cell in CELLS]


def test_every_stop_has_the_figures_of_its_threshold(visit, scored):
    truth, score = scored
    report = sy.evaluate(truth, score=score, threshold=sy.Goal(cost_fp=2, cost_fn=7))
    stops = visit(report.to_html(lang="zh")).page.locator(".sy-slide").evaluate(EVERY_STOP)
    assert len(stops) > 500
    for stop in stops:
        tn, fp, fn, tp = counts(truth, score >= stop["threshold"])
        assert [stop[key] for key in (*CELLS, "flagged")] == [tn, fp, fn, tp, tp + fp]
        assert stop["total_cost"] == 2 * fp + 7 * fn
        shares = [stop[key] for key in ("flagged_share", "recall", "f1", "accuracy", "cost")]
        wanted = [(tp + fp) / 3000, tp / (tp + fn), 2 * tp / (2 * tp + fp + fn), (tp + tn) / 3000]
        assert shares == pytest.approx([*wanted, (2 * fp + 7 * fn) / 3000], abs=5.1e-4)


def test_a_typed_threshold_is_exact_where_the_page_has_every_score(visit):
    truth, score = [0, 1, 1, 0, 1], np.array([-2, 0.123456789, 3, 0, 7.5])
    report = sy.evaluate(truth, score=score, threshold=sy.Goal(maximize="f1"))
    slide = visit(report.to_html()).page.locator(".sy-slide")
    for typed in ("-9", "-2", "0", "0.12", "0.12345", "0.1235", "３", "7.5", "1e2"):
        slide.locator("[type=text]").fill(typed)
        assert shown(slide) == counts(truth, score >= float(typed))
        assert "nearest" not in slide.inner_text()
    slide.locator("[type=text]").fill("0,5")
    assert "still for 100." in slide.inner_text()


def test_where_it_keeps_only_some_thresholds_it_says_which_it_shows(visit, two_models, scored):
    truth, score = scored
    slide, said = visit(two_models).page.locator(".sy-slide").first, []
    for typed in (-1, 0.25, 0.31234, 0.777777, 0.90001, 2):
        slide.locator("[type=text]").fill(str(typed))
        nearest = re.search(r"are for (\S+), the nearest", slide.inner_text())
        said.append(bool(nearest))
        threshold = float(nearest[1]) if nearest else typed
        assert shown(slide) == counts(truth, score >= threshold)
        assert threshold == pytest.approx(min(typed, 1), abs=0.005) or not nearest
    assert said[:3] == [False, False, True]


def test_it_starts_at_the_reports_figures_and_works_by_keyboard(visit):
    report = sy.evaluate([0, 1, 1, 0], score=[0.2, 0.5, 0.8, 0.6], prevalence=0.1)
    page = visit(report.to_html()).page
    slide, typed = page.locator(".sy-slide"), page.locator(".sy-slide [type=text]")
    assert slide.evaluate(FIGURES)["precision"] == round(report["precision"].value, 3)
    slide.locator("[type=range]").press("ArrowRight")
    assert (typed.input_value(), shown(slide)) == ("0.6", [1, 1, 1, 1])
    for keys, wanted in ((["Tab"], "0.8"), (["Shift+Tab"] * 2, "0.6"), (["Shift+Tab"], "0.5")):
        for key in [*keys, "Enter"]:
            page.keyboard.press(key)
        assert typed.input_value() == wanted


def test_on_a_phone_controls_are_large_and_the_track_stays_put(visit, two_models, scored):
    truth, score = scored
    page = visit(two_models, width=375, has_touch=True).page
    slide = page.locator(".sy-slide:visible")
    place = (
        "track => { const box = track.getBoundingClientRect(); return [box.x, box.y + scrollY, box.width] }"
    )
    before = slide.locator("[type=range]").evaluate(place)
    page.get_by_role("button", name="b", exact=True).tap()
    assert shown(slide) == counts(truth, score**2 >= 0.5)
    for typed in ("0.3123456789012345", "x", "0.5"):
        slide.locator("[type=text]").fill(typed)
        assert slide.locator("[type=range]").evaluate(place) == before
    for control in page.locator(".sy-slider :is(button, input):visible").all():
        assert min(control.bounding_box()[side] for side in ("width", "height")) >= 44


@pytest.mark.parametrize("printed", [False, True])
def test_without_scripts_and_in_print_every_model_shows_and_no_control(visit, two_models, scored, printed):
    truth, score = scored
    page = visit(two_models, java_script_enabled=printed).page
    page.emulate_media(media="print" if printed else "screen")
    found = [f"{np.sum(truth & (each >= 0.5)):,}" for each in (score, score**2)]
    assert page.locator(".sy-slide [data-field=tp]:visible").all_inner_texts() == found
    assert page.locator(".sy-slide [data-field=threshold]:visible").all_inner_texts() == ["0.5"] * 2
    assert not page.locator(".sy-slider :is(button, input):visible").count()


def test_with_no_threshold_of_the_reports_it_says_so():
    report = sy.evaluate([0, 1, 1, 0], score=[-2, 1, 3, 0])
    start = threshold_slider(report.result, report.result.models["model"]).shown
    assert (start["threshold"], start["fp"]) == ("1", "0")
    assert "sets no threshold" in report.to_html()


@pytest.mark.parametrize("options", [{}, {"prevalence": 0.02, "weight": np.arange(3000) % 7 / 3 + 0.1}])
def test_figures_read_as_in_a_report_at_that_threshold(visit, options):
    truth, score = np.arange(3000) > 4, np.minimum(np.arange(3000) * 7 % 2999, 900) / 1000
    slide = visit(sy.evaluate(truth, score=score, **options).to_html()).page.locator(".sy-slide")
    for threshold in (0, 0.001, 0.3, 0.9, 0.95):
        result = sy.evaluate(truth, score=score, threshold=threshold, **options).result
        slide.locator("[type=text]").fill(str(threshold))
        wanted = threshold_slider(result, model := result.models["model"]).shown
        assert slide.locator("[data-field]").all_text_contents() == [wanted[key] for key in _in_order(wanted)]
        assert wanted["f1"] == number(model.metrics["f1"].value)


def _in_order(shown):
    return ["threshold", "tp", "fn", "fp", "tn", *list(shown)[5:]]


def test_scores_in_bins_are_not_taken_for_every_score():
    truth, score = [0, 1, 1, 0], [0.2, 0.51, 0.8, 0.6]
    assert sy.evaluate(truth, score=score).result.models["model"].curves.score.complete
    binned = sy.summarize(truth, score=score, bins=16).report()
    assert not binned.result.models["model"].curves.score.complete
