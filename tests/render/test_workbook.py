"""The workbook is read back by another library, and as raw XML."""

import io
import math
import re
import zipfile
from pathlib import Path

import fastexcel
import numpy as np
import pytest

import steelyard as sy
from steelyard.render.tables import tables
from steelyard.wording.cells import Cell

TEXTS = ["007", "=1+1", "http://example.com", "<r>x</r>", "{=A1}", "1e5", "_x0041_", "'a'", "恶性"]


def reports():
    rng = np.random.default_rng(0)
    y, group = rng.random(600) < 0.4, rng.choice(["a", "b", "c"], 600)
    p = 1 / (1 + np.exp(1 - 2 * y * (group != "a") - rng.normal(size=600)))
    data = dict(y=y, p=p, q=p**2, g=group, v=p + rng.normal(size=600), low=p - 1, fold=np.arange(600) % 3)
    data |= dict(day=np.datetime64("2024-01-01") + np.arange(600) // 5)
    labels = rng.random((2, 200, 3))
    yield sy.evaluate("y", score="p", data=data, time="day", fairness="g", require="recall>=0.1")
    yield sy.evaluate("y", score=["p", "q"], data=data, by="g", explore=["g"], threshold=sy.Goal(max_fpr=0.2))
    yield sy.evaluate("y", score=["p", "q"], data=data, fold="fold")
    yield sy.evaluate("v", quantiles={0.1: "low", 0.5: "p"}, data=data, by="g")
    yield sy.evaluate(group, pred=group[::-1])
    yield sy.evaluate(labels[0] > 0.5, score=labels[1], task="multilabel")
    yield sy.evaluate_scores({"a": p, "b": p**2})
    yield from map(sy.Report.load, (Path(__file__).parents[1] / "results" / "schema-1").glob("*.json"))


def xml(content, pattern):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist() if re.search(pattern, name))


def test_each_table_has_a_sheet_with_its_unrounded_numbers():
    for at, report in enumerate(reports()):
        lang = ("en", "zh")[at % 2]
        content, expected = report.to_xlsx(lang=lang), tables(report.result, lang, full=True, uncut=True)
        book = fastexcel.read_excel(content)
        assert book.sheet_names[0] == {"en": "Summary", "zh": "摘要"}[lang]
        assert report.in_language(lang).verdict in book.load_sheet(0).to_polars()[:, 1]
        assert book.load_sheet(book.sheet_names[-1]).to_polars().shape == report.table().shape
        for name, table in zip(book.sheet_names[1:-1], expected, strict=True):
            sheet = book.load_sheet(name).to_polars()
            for read, row in zip(sheet.rows(), table.rows, strict=True):
                kept = [
                    part
                    for cell in row
                    if isinstance(cell, Cell)
                    for part in (cell.value, cell.low, cell.high)
                ]
                assert [value for value in read if isinstance(value, float)] == pytest.approx(
                    [value for value in kept if math.isfinite(value)], rel=1e-14
                ), (table.key, row)


def test_numbers_are_shown_as_in_the_report():
    content = next(reports()).to_xlsx()
    assert {"#,##0.000", "#,##0.0%"} <= set(re.findall(r'formatCode="([^"]*)"', xml(content, "styles")))
    metrics = fastexcel.read_excel(content).load_sheet("Metrics").to_polars()
    assert metrics.columns[:4] == ["Metric", "Value", "Value low", "Value high"]


def test_users_text_stays_text():
    truth = TEXTS * 5
    content = sy.evaluate(truth, pred=truth[::-1], by={"=x": truth}).to_xlsx()
    book = fastexcel.read_excel(content)
    assert sorted(book.load_sheet("By class").to_polars()[:, 0]) == sorted(TEXTS)
    assert set(book.load_sheet("All values").to_polars()["slice"].drop_nulls()) == set(TEXTS)
    assert not re.search("<f[ >]|<hyperlink", xml(content, "worksheets/"))


def test_sheet_names_are_valid_and_distinct_whatever_the_models_names():
    names = ["a", "A", "[x]:*?/\\'", "long" * 20 + "1", "long" * 20 + "2", "😀" * 30, "a\nb\ud800"]
    report = sy.evaluate([0, 1] * 10, pred={name: [0, 1, 1, 1] * 5 for name in names})
    sheets = fastexcel.read_excel(report.to_xlsx()).sheet_names
    assert (
        len({name.casefold() for name in sheets})
        == len(tables(report.result, "en", full=True, uncut=True)) + 2
    )
    assert all(
        len(name.encode("utf-16-le")) <= 62 and not re.search(r"[\[\]:*?/\\]|^'|'$", name) for name in sheets
    )


def test_the_command_writes_a_workbook_but_never_over_its_input(command, tmp_path):
    out = tmp_path / "report.XLSX"
    assert command("counts", "--tp", 45, "--fp", 20, "--fn", 5, "--tn", 930, "-o", out).code == 0
    before = out.read_bytes()
    assert (
        fastexcel.read_excel(before).load_sheet("Metrics").to_polars().filter(Metric="Recall")["Value"][0]
        == 0.9
    )
    ran = command("report", out, "--truth", "Value", "--pred", "Guessing", "-o", out)
    assert (ran.code, "never overwritten" in ran.err, out.read_bytes()) == (2, True, before)


def test_no_table_is_cut():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 2, 900)
    pred = {f"m{at}": rng.integers(0, 2, 900) for at in range(10)}
    report = sy.evaluate(truth, pred=pred, by={"g": [f"g{row % 300}" for row in range(900)]})
    book = fastexcel.read_excel(report.to_xlsx())
    slices = book.load_sheet(next(name for name in book.sheet_names if "“g”" in name)).to_polars()
    assert (len(slices), set(pred) <= set(slices.columns)) == (300, True)
