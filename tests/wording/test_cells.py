"""The cells of tables keep the numbers that they show."""

import math
import re

import numpy as np
import pytest

import steelyard as sy
from steelyard.render.tables import tables
from steelyard.wording import cells
from steelyard.wording.cells import Cell


def every_table():
    rng = np.random.default_rng(0)
    truth, group = rng.random(600) < 0.4, rng.choice(["a", "b", "c"], 600)
    score = 1 / (1 + np.exp(1 - 2 * truth * (group != "a") - rng.normal(size=600)))
    days = np.datetime64("2024-01-01") + np.arange(600) // 5
    classes, labels = rng.integers(0, 30, (2, 600)), rng.random((2, 600, 3))
    data = {"y": truth, "p": score, "q": score**2, "group": group, "day": days}
    reports = [
        sy.evaluate("y", score="p", data=data, time="day", fairness="group", require="recall>=0.1"),
        sy.evaluate("y", score=["p", "q"], data=data, by="group", explore=["group"]),
        sy.evaluate(classes[0], pred=classes[1], task="multiclass"),
        sy.evaluate(labels[0] > 0.5, score=labels[1], task="multilabel"),
    ]
    return [table for report in reports for table in tables(report.result, "en", full=True)]


def test_each_number_in_a_table_is_the_one_that_its_text_rounds():
    checked = set()
    for table in every_table():
        for cell in (cell for row in table.rows for cell in row[table.labels :] if re.search(r"\d", cell)):
            assert isinstance(cell, Cell), (table.key, cell)
            texts = re.findall(r"(<?)(-?[\d,]*\d\.?(\d*))(%?)", cell)
            for kept, (under, text, decimals, percent) in zip(
                (cell.value, cell.low, cell.high), texts, strict=False
            ):
                shown, kept = float(text.replace(",", "")), kept * (100 if percent else 1)
                assert (
                    kept < shown if under else kept == pytest.approx(shown, abs=0.51 * 0.1 ** len(decimals))
                )
            checked.add(table.key)
    assert checked >= {"metrics", "classes", "confusion", "labels", "slices", "periods", "gaps", "checks"}


def test_a_flagged_cell_keeps_its_number():
    cell = cells.flagged(cells.percent(0.12345))
    assert (cell, cell.value, cell.emphasis) == ("12.3% *", 0.12345, "flagged")


@pytest.mark.parametrize(
    ("values", "direction", "best"),
    [([1, 3, 3], 1, [1, 2]), ([math.nan, 1, 3], -1, [1]), ([1, 3], 0, []), ([2, 2], 1, [])],
)
def test_the_best_value_is_emphasised_unless_all_are_equal(values, direction, best):
    marked = cells.with_best([cells.number(value) for value in values], direction)
    assert [at for at, cell in enumerate(marked) if cell.emphasis == "best"] == best
