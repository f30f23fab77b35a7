"""The page as a browser shows it."""

import numpy as np
import pytest

import steelyard as sy

PLOTS = {
    "binary": {"roc", "pr", "calibration", "gains", "net_benefit", "threshold", "scores", "ks"},
    "multiclass": {"roc", "pr", "calibration"},
    "regression": {"predicted", "residuals", "residual_histogram"},
}
HOSTILE = ["<script>alert(1)</script>", '"><img src=x>', "$x$", "[red]", "=1+1", "{{ 7*7 }}", "\x1b[31m\0"]

# For each text in a plot: its size on the screen, and how far it sticks out of the plot.
MEASURE = """texts => texts.map(text => {
    const box = text.getBoundingClientRect(), plot = text.ownerSVGElement.getBoundingClientRect();
    const out = Math.max(plot.left - box.left, box.right - plot.right,
        plot.top - box.top, box.bottom - plot.bottom);
    return [text.getAttribute("font-size") * plot.width / text.ownerSVGElement.viewBox.baseVal.width, out];
})"""


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("task", PLOTS)
def test_pages_open_on_a_phone_with_no_error_and_no_request(visit, reports, task, lang):
    page, errors, requests = visit(reports[task].to_html(lang=lang), width=375)
    assert (errors, requests) == ([], [])
    verdict = page.locator(".sy-verdict :is(p, li)").all_inner_texts()
    assert verdict == reports[task].in_language(lang).verdict.split("\n")
    assert set(page.locator("figure").evaluate_all("all => all.map(one => one.dataset.kind)")) == PLOTS[task]
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    sizes, overhangs = np.transpose(page.locator("figure svg text").evaluate_all(MEASURE))
    assert sizes.min() >= 11
    assert overhangs.max() <= 3


def test_in_print_what_is_folded_shows_and_tables_fit(visit, reports):
    page = visit(reports["binary"].to_html(), width=690).page
    folded = page.locator("details table").first
    assert not folded.evaluate("table => table.checkVisibility()")
    page.emulate_media(media="print")
    assert folded.evaluate("table => table.checkVisibility()")
    assert page.evaluate("document.documentElement.scrollWidth") == 690


@pytest.mark.parametrize("text", HOSTILE)
def test_users_text_stays_text(visit, text):
    rows = {
        text: [text, "b"] * 3,
        "m" + text: [0.9, 0.2, 0.4, 0.6, 0.7, 0.1],
        "n": [0.5] * 6,
        "g" + text: [text] * 6,
    }
    report = sy.evaluate(text, score=["m" + text, "n"], data=rows, positive=text, by="g" + text)
    # A notebook's piece has no policy to fall back on.
    page, errors, requests = visit(f'<meta charset="utf-8">{report._repr_html_()}')
    assert (errors, requests, page.locator("script, img").count()) == ([], [], 1)
    shown = text.encode("unicode_escape").decode()
    for place in ("h1", ".sy-verdict", ".sy-slider th", ".sy-name", ".sy-of-slices tbody"):
        assert shown in "".join(page.locator(place).all_inner_texts())
    assert "m" + shown in page.locator("td[data-th]").evaluate_all("all => all.map(one => one.dataset.th)")


def test_the_policy_stops_a_script_that_is_not_the_pages_own(visit, reports):
    html = (
        reports["regression"].to_html().replace("</main>", "</main><script>document.title = 'ran'</script>")
    )
    page, errors, _ = visit(html)
    assert page.title() != "ran"
    assert "Content Security Policy" in errors[0]


def test_reports_in_a_notebook_leave_it_and_each_other_alone(visit, reports):
    own = '<!DOCTYPE html><meta charset="utf-8">'
    own += '<div id="own"><h1>a</h1><table><tr><td>b</table><svg><path/></svg></div>'
    styles = """() => [...document.querySelectorAll("body, #own *")].flatMap(node =>
        ["font", "color", "margin", "padding", "strokeLinejoin"].map(name => getComputedStyle(node)[name]))"""
    page, errors, _ = visit(own + 2 * reports["binary"]._repr_html_())
    assert page.evaluate(styles) == visit(own).page.evaluate(styles)
    assert (errors, page.locator("[id]").count()) == ([], 1)
    page.locator("input[type=range]").nth(2).press("Home")
    thresholds = page.locator("[data-field=threshold]").all_text_contents()
    assert [text == "0.5" for text in thresholds] == [True, True, False, True]


def test_a_notebooks_own_rules_leave_the_report_alone(visit, reports):
    rules = """<style>
        .output svg { max-width: 100%; height: auto; }
        .output tbody tr:nth-child(odd), .output td { background: red; padding: 9px; }
    </style>"""
    report = f'<meta charset="utf-8"><div class="output">{reports["multiclass"]._repr_html_()}</div>'
    plain, styled = (visit(html).page.screenshot(full_page=True) for html in (report, rules + report))
    assert plain == styled
