"""The numbers in a table. Each is the text that a reader sees, and keeps the number behind it."""

import math
import re
from typing import Literal

from steelyard.inference.estimate import Estimate
from steelyard.wording import numbers

Emphasis = Literal["", "best", "flagged"]


class Cell(str):
    """A number as text, which also has its unrounded `value` and the bounds `low` and `high`.

    What is undefined is NaN. `metric` is the key of the metric that it is a value of, if it is one.
    A cell of a table that is a plain `str` holds no number.
    """

    value: float
    low: float
    high: float
    metric: str
    emphasis: Emphasis

    def __new__(
        cls, text: str, number: Estimate | float = math.nan, metric: str = "", emphasis: Emphasis = ""
    ) -> "Cell":
        cell = super().__new__(cls, text)
        estimate = number if isinstance(number, Estimate) else Estimate(number)
        cell.value, cell.low, cell.high = estimate.value, estimate.low, estimate.high
        cell.metric, cell.emphasis = metric, emphasis
        return cell


def _emphasised(cell: str, text: str, emphasis: Emphasis) -> Cell:
    if not isinstance(cell, Cell):
        return Cell(text, emphasis=emphasis)
    return Cell(text, Estimate(cell.value, cell.low, cell.high), cell.metric, emphasis)


def flagged(cell: str, condition: bool = True) -> str:
    """The cell with a star after it, if the condition holds. A note under the table says what that means."""
    return _emphasised(cell, f"{cell} *", "flagged") if condition else cell


def stressed(word: str, condition: bool) -> str:
    """A word that tells bad news by itself, so that it stands out on the page and needs no star."""
    return _emphasised(word, word, "flagged") if condition else word


def with_best(rivals: list[str], direction: int) -> list[str]:
    """The cells with the best value among them emphasised, unless all are equal. This is no test.

    `direction` is 1 where higher is better, -1 where lower is, and 0 where neither is.
    """
    merits = [direction * cell.value if isinstance(cell, Cell) else math.nan for cell in rivals]
    known = {merit for merit in merits if not math.isnan(merit)}
    best = max(known) if len(known) > 1 else None
    return [
        _emphasised(cell, cell, "best") if merit == best else cell
        for cell, merit in zip(rivals, merits, strict=True)
    ]


def amount(count: float) -> Cell:
    return Cell(numbers.amount(count), count)


def percent(share: float) -> Cell:
    """It keeps a decimal of zero, so that a column's figures line up."""
    return Cell(re.sub(r"^([^.]*\d)%", r"\1.0%", numbers.percent(share)), share)


def number(value: float, has_unit: bool = False) -> Cell:
    return Cell(numbers.number(value, has_unit), value)


def p_value(p: float) -> Cell:
    return Cell(numbers.p_value(p), p)
