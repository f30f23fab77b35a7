"""The page's tables: their order, their marks, sorting and searching."""

import numpy as np
import pytest

import steelyard as sy

# Where each mark's dot and the ends of its band lie, as shares of its width.
MARKS = """marks => marks.map(mark => {
    const [band, dot] = ["::before", "::after"].map(part => getComputedStyle(mark, part));
    const start = parseFloat(band.left), middle = parseFloat(dot.left) + parseFloat(dot.width) / 2;
    return [start, middle, start + parseFloat(band.width)].map(place => place / mark.offsetWidth);
})"""


def names(table):
    return table.locator("tbody th:visible").all_inner_texts()


def only_model(report):
    (model,) = report.result.models.values()
    return model


def test_classes_come_worst_first_with_each_mark_at_its_interval(visit, awkward):
    table = visit(awkward.html("newsgroups")).page.locator(".sy-of-classes")
    classes = only_model(awkward.report("newsgroups")).classes
    assert names(table) == sorted(classes, key=lambda name: classes[name].f1.value)
    estimates = [
        getattr(classes[name], key) for name in names(table) for key in ("precision", "recall", "f1")
    ]
    ends = np.array([[one.low, one.value, one.high] for one in estimates])
    assert table.locator("i").evaluate_all(MARKS) == pytest.approx(
        (ends - ends.min()) / np.ptp(ends), abs=0.015
    )


def test_a_bar_is_as_long_as_its_count(visit, awkward):
    table = visit(awkward.html("newsgroups")).page.locator(".sy-of-pairs")
    counts = np.array(table.locator("td:has(i)").all_inner_texts(), float)
    starts, _, ends = np.transpose(table.locator("i").evaluate_all(MARKS))
    assert (starts.max(), ends) == (0, pytest.approx(counts / counts.max(), abs=0.01))


def test_a_larger_share_of_a_row_has_a_stronger_shade(visit):
    page = visit(sy.evaluate(list("aaaabbbbc"), pred=list("abbbbbbac")).to_html()).page
    reds = page.locator(".sy-matrix td").evaluate_all(
        "all => all.map(one => [one.innerText, getComputedStyle(one).backgroundColor])"
    )
    assert [count for count, _ in reds] == list("130130001")
    quarter, three_quarters, whole = (float(reds[at][1].split()[1]) for at in (0, 4, 8))
    assert quarter > three_quarters > whole


def test_a_heading_sorts_up_then_down_and_then_restores_the_order(visit, awkward):
    table = visit(awkward.html("newsgroups in millions")).page.locator(".sy-of-classes")
    classes, first = only_model(awkward.report("newsgroups in millions")).classes, names(table)
    for sign in (1, -1):
        table.get_by_role("button", name="Rows").press("Enter")
        assert names(table) == sorted(first, key=lambda name: sign * classes[name].support)
    table.get_by_role("button", name="Rows").press("Enter")
    assert names(table) == first


def test_a_long_table_opens_at_its_start_and_a_search_or_print_reaches_all_of_it(visit, awkward):
    page = visit(awkward.html("30 long names")).page
    table, search = page.locator(".sy-of-classes_across_models"), page.locator(".sy-search").first
    assert len(names(table)) == 12
    search.fill("发票")
    every = awkward.report("30 long names").result.labels
    assert sorted(names(table)) == [name for name in every if "发票" in name]
    search.fill("no such name")
    assert (names(table), page.locator(".sy-none").first.inner_text()) == (
        [],
        "No name in this table matches.",
    )
    page.emulate_media(media="print")
    assert sorted(names(table)) == every
    page.emulate_media(media="screen")
    search.fill("")
    page.get_by_role("button", name="Show all 30 rows").click()
    assert sorted(names(table)) == every


def test_without_scripts_every_row_shows_and_no_control_does(visit, awkward):
    page = visit(awkward.html("30 long names"), java_script_enabled=False).page
    assert len(names(page.locator(".sy-of-classes_across_models"))) == 30
    assert page.locator("button:visible, input:visible").count() == 0


def test_slices_have_all_five_models_and_the_weak_slice_first(visit, awkward):
    table = visit(awkward.html("five models")).page.locator(".sy-of-slices")
    assert table.locator("thead th").all_text_contents()[2:] == list(
        awkward.report("five models").result.models
    )
    assert (names(table)[0], table.locator("i[style]").count()) == ("Wales", 25)


def test_a_few_metrics_lead_with_their_meanings_and_the_best_value_marked(visit, awkward):
    table = visit(awkward.html("prices")).page.locator(".sy-of-metrics").first
    best = awkward.report("prices").result.models["xgboost_depth4_tuned_v2"].metrics
    marked = [float(text.replace(",", "")) for text in table.locator("td b").all_inner_texts()]
    assert marked == pytest.approx([best[key].value for key in ("rmse", "mae", "r2")], rel=1e-3)
    assert f"{best['mae'].value:,.0f}" in table.locator("th p").all_inner_texts()[1]


def test_the_pair_of_two_models_is_named_once_and_so_is_each_p_value(visit, awkward):
    part = visit(awkward.html("every section")).page.locator("#comparison")
    assert part.locator("h3").inner_text().endswith("xgboost_depth4_tuned_v2 − xgboost_depth6_tuned_v2")
    assert {"Models", "Raw p"}.isdisjoint(part.locator("thead th").all_text_contents())
    part = visit(awkward.html("five models")).page.locator("#comparison")
    assert {"Models", "Raw p"} <= set(part.locator("thead th").all_text_contents())


def test_on_a_phone_the_headings_that_sort_say_so(visit, awkward):
    label = "row => getComputedStyle(row, '::before').content"
    for width, content in [(375, '"排序："'), (1280, "none")]:
        page = visit(awkward.html("five models", "zh"), width=width).page
        assert page.locator(".sy-of-slices thead tr").evaluate(label) == content


def test_shares_line_up_at_their_decimal_point(visit, awkward):
    shares = visit(awkward.html("30 long names")).page.locator(".sy-of-pairs td:last-child")
    assert {text[-3] for text in shares.all_text_contents()} == {"."}


def test_an_outliers_interval_fades_out_and_leaves_the_other_marks_apart(visit, awkward):
    marks = visit(awkward.html("an outlier")).page.locator(".sy-board i")
    best, wild, baseline = marks.evaluate_all(MARKS)
    assert baseline[1] - best[1] > 0.15
    assert wild[2] == pytest.approx(1, abs=0.01)
    fades = marks.evaluate_all("all => all.map(one => getComputedStyle(one, '::before').maskImage != 'none')")
    assert fades == [False, True, False]


def test_a_worse_metric_stands_out_and_no_change_from_the_champion_is_one_line(visit, awkward):
    table = visit(awkward.html("a champion and costs")).page.locator(".sy-of-champion")
    changes = awkward.report("a champion and costs").result.champion.changes
    worse = [change.outcome for change in changes if change.outcome == "worse"]
    assert table.locator(".sy-flagged").all_inner_texts() == worse != []
    assert set(
        table.locator("i").evaluate_all("all => all.map(one => one.style.getPropertyValue('--r'))")
    ) == {"50"}


def test_failed_checks_stand_out(visit, awkward):
    table = visit(awkward.html("every section")).page.locator(".sy-of-checks")
    failed = [check for check in awkward.report("every section").result.checks if not check.passed]
    assert table.locator(".sy-flagged").all_inner_texts() == ["FAILED"] * len(failed) != []
