"""Users' text stays text in every format."""

import csv
import io
import unicodedata
from html import escape

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

import steelyard as sy
from steelyard.render.markdown import to_markdown
from steelyard.render.spreadsheet import metric_rows, to_csv
from steelyard.render.terminal import print_report
from steelyard.render.verdict import verdict
from steelyard.wording.inert import as_cell, plain

SHOWN_AS = {
    **{text: text for text in ("<script>", "$x$", "[red]", "[/]", "=1+1", "{x}", "a|b", "**b**", ":cat:")},
    **{text: text for text in ("[a](b)", "`c`", "&amp;", "a\\")},
    "a\nb": r"a\nb",
    "a\u202eb": r"a\u202eb",
    "\x1b[31m": r"\x1b[31m",
}


@pytest.fixture(scope="module", params=SHOWN_AS)
def odd(request):
    """A result where the text is a label, a model, a column and a slice; and how it should show."""
    text = request.param
    truth = np.array([text, "z"] * 40)
    models = {text: np.array(["z"] * 80), "other": truth}
    report = sy.evaluate(
        truth, pred=models, positive=text, by=text, data={text: np.sort(truth)[np.arange(80) * 7 % 80]}
    )
    return report.result, SHOWN_AS[text]


def test_in_the_terminal(odd, lang):
    result, shown = odd
    console = Console(file=io.StringIO(), width=200, color_system=None)
    print_report(result, lang, console, full=True)
    text = console.file.getvalue()
    assert f"“{shown}”" in verdict(result, lang)
    assert sum(line.startswith(shown) for line in text.splitlines()) >= 3
    assert not {"\x1b", "\u202e"} & set(text)


def test_in_markdown(odd, lang):
    result, shown = odd
    html = MarkdownIt("commonmark").enable("table").render(to_markdown(result, lang))
    assert f'<td style="text-align:left">{escape(shown)}</td>' in html
    assert f'<th style="text-align:right">{escape(shown)}</th>' in html
    assert f"“{escape(shown)}”" in html
    assert not any(tag in html for tag in ("<script", "<a ", "<em", "<code>c<"))
    assert html.count("<strong") == 1  # This is the headline.


def test_in_a_spreadsheet(odd):
    result, shown = odd
    rows = list(csv.DictReader(io.StringIO(to_csv(result))))
    cell = "'=1+1" if shown == "=1+1" else shown
    assert any(row["model"] == row["by"] == row["slice"] == cell for row in rows)


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", " =1", "\t1", "＝1"])
def test_a_formula_is_guarded(text):
    assert as_cell(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-1", "+2.5", "-1e-3", "a=b", "猫"])
def test_numbers_and_words_are_not(text):
    assert as_cell(text) == text


@given(st.text(st.characters()))
def test_plain_text_has_no_control_or_line_break(text):
    assert not {unicodedata.category(letter) for letter in plain(text)} & {"Cc", "Cs", "Zl", "Zp"}


def test_the_spreadsheet_keeps_every_digit(any_result):
    rows = list(csv.DictReader(io.StringIO(to_csv(any_result))))
    whole = [row for row in rows if not row["by"]]
    assert len(rows) == len(metric_rows(any_result))
    assert len(whole) == sum(len(model.metrics) for model in any_result.models.values())
    for row in whole:
        estimate = any_result.models[row["model"]].metrics[row["metric"]]
        stored = [float(row[name] or "nan") for name in ("value", "low", "high")]
        np.testing.assert_array_equal(stored, [estimate.value, estimate.low, estimate.high])


@pytest.mark.parametrize("letter", ["x", "猫"])
def test_a_very_long_label_is_shown_by_its_ends_and_stored_whole(letter):
    label = f"start{letter * 100_000}end"
    truth = np.array([label, "z"] * 20, object)
    report = sy.evaluate(truth, pred={label: truth, "other": truth[::-1]}, positive=label, by={"g": truth})
    for shown in (str(report), report.to_markdown(), report.to_html()):
        assert "start" in shown
        assert shown.count(letter) < 20_000
    assert label in report.to_dict()["models"]
    assert label in to_csv(report.result)
