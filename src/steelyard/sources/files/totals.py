"""A totals row would pass for data. It is known by its numbers, since `Total` is also a name."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from steelyard.errors import InputError
from steelyard.rows.column import Array, Floats
from steelyard.sources.files import numbers
from steelyard.sources.files.source import Block, Places

Edge = tuple[pl.DataFrame, Places]
"""The first or the last rows of a table, with every column as text."""

_LAST_ROWS = 3
_LONGEST_TITLE = 30
# A sum of fewer terms is met by chance, as in 1, 2, 3.
_MANY_TERMS = 5
_WORD = re.compile(
    r"(?i)\b((grand|sub)?totals?|sum|all|overall|average|avg|mean|summe|gesamt)\b"
    r"|[合总總小共] ?[计計]|总和|平均|均值|汇总"
)


def refuse_totals(top: Edge, foot: Edge, blocks: Callable[[Sequence[int]], Iterator[Block]]) -> None:
    """`blocks` reads columns of the whole table, which is needed only where a row is suspect."""
    upturned = top[0].reverse(), replace(top[1], numbers=top[1].numbers[::-1])
    for rows, places in (foot, upturned):
        if (row := _totals_row(rows, blocks)) is not None:
            raise InputError(
                f"{places(row)} looks like a totals row: it holds the sums or means of the other rows. "
                "Delete that row or, if it is data, move it to the middle of the table."
            )


def _totals_row(foot: pl.DataFrame, blocks: Callable[[Sequence[int]], Iterator[Block]]) -> int | None:
    if foot.height < 3:
        return None
    tidied = numbers.tidy(pl.concat(foot.get_columns()))
    readings = {mark: numbers.values_with(mark, tidied) for mark in ".,"}
    mark = min(readings, key=lambda mark: readings[mark].null_count())
    values = _finite(readings[mark]).reshape(foot.width, -1).T
    for row in range(max(2, foot.height - _LAST_ROWS), foot.height):
        numbering = (abs(np.diff(values[: row + 1], axis=0)) == 1).all(axis=0)
        at = np.flatnonzero(~np.isnan(values[row]) & ~numbering).tolist()
        own, above = values[row, at], np.nan_to_num(values[:row, at])
        towers = (abs(own) > abs(above).max(axis=0)) & (abs(own) >= 0.99 * abs(above.sum(axis=0)))
        titled, labelled = _title_and_label(foot, row, at)
        if np.isin(own, (0, 1)).all() or not ((titled and not labelled) or (towers & (own != 1)).any()):
            continue
        tally, height = -_tally(values[row:, at]), row - foot.height
        for block in blocks(at):
            tally += _tally(_values(block, at, mark))
            height += len(block.places.numbers)
        total, count, terms = tally
        sums = towers & _close(own, total) & (terms >= _MANY_TERMS)
        mean = total / np.maximum(count, 1)
        # Subtotals double a column's sum, and a column of text is totalled by counting it.
        figures = [total, total / 2, mean, mean.round(1), mean.round(2), np.where(count, math.nan, height)]
        all_fit = _close(own, np.array(figures)).any(axis=0).all()
        if sums.sum() + titled >= 2 or (not labelled and (all_fit if titled else sums.all())):
            return row
    return None


def _title_and_label(foot: pl.DataFrame, row: int, numeric: Sequence[int]) -> tuple[bool, bool]:
    """Whether a word or a gap sets the row apart, and whether it shares a label with the rows above."""
    titled = labelled = False
    for at in set(range(foot.width)).difference(numeric):
        *above, cell = foot.to_series(at).head(row + 1).fill_null("").str.strip_chars()
        if cell in above:
            labelled |= bool(cell)
        else:
            titled |= not cell or (len(cell) <= _LONGEST_TITLE and bool(_WORD.search(cell)))
    return titled, labelled


def _values(block: Block, positions: Sequence[int], mark: str) -> Floats:
    return np.column_stack([_finite(numbers.leniently(block.cells[at], mark)) for at in positions])


def _finite(values: pl.Series) -> Floats:
    """NaN for what is missing, or too large to add up."""
    return np.where(abs(floats := values.to_numpy()) < 1e100, floats, math.nan)


def _tally(values: Floats) -> Floats:
    """Each column's sum, its count of numbers, and its count of those that are not zero."""
    return np.array(
        [np.nansum(values, axis=0), (abs(values) >= 0).sum(axis=0), (abs(values) > 0).sum(axis=0)]
    )


def _close(values: Floats, figures: Floats) -> Array:
    """Spreadsheets save numbers as they show them, rounded."""
    return np.isclose(values, figures, rtol=0.005)
