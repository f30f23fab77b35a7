"""Refuse a totals row, which would pass for data. Its numbers give it away, since `Total` is also a name."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from steelyard.errors import InputError
from steelyard.rows.column import Array, Floats
from steelyard.sources.files import numbers
from steelyard.sources.files.header import SAMPLE_ROWS
from steelyard.sources.files.source import CellBlock, Places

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


def refuse_totals(top: Edge, foot: Edge, blocks: Callable[[Sequence[int]], Iterator[CellBlock]]) -> None:
    """Look at both ends of a table. Only for a suspect row does `blocks` read the whole of some columns."""
    upturned = top[0].reverse(), replace(top[1], numbers=top[1].numbers[::-1])
    for rows, places in (foot, upturned):
        if (row := _totals_row(rows, blocks)) is not None:
            raise InputError(
                "{place} looks like a totals row: it holds the sums or means of the other rows. Delete that "
                "row or, if it is data, move it to the middle of the table.",
                place=places(row),
            )


def suspect_parts(table: pl.DataFrame, parts: Array) -> Array:
    """Find the parts of a stack of tables that are worth a call of `refuse_totals`, which is far slower.

    `parts` gives each row's part, in ascending order.
    """
    place, starts, ends = np.arange(len(parts)), parts.searchsorted(parts), parts.searchsorted(parts, "right")
    top, foot = np.flatnonzero(place - starts < _LAST_ROWS), np.flatnonzero(ends - place <= _LAST_ROWS)
    # A row is compared with the rows of its part that lie from `first` to just before `last`.
    rows, first, last = np.append(top, foot), np.append(top + 1, starts[foot]), np.append(ends[top], foot)
    mark, _ = _as_numbers(table.head(SAMPLE_ROWS))
    titled, is_sum, is_summary = np.zeros((3, len(rows)), bool)
    for column in table:
        cells = column.gather(rows).fill_null("").str.strip_chars()
        titled |= ((cells == "") | cells.str.contains(_WORD.pattern)).to_numpy()
        own = _finite(numbers.floats_or_null(cells, mark))
        if (telling := ~np.isnan(own) & (own != 0) & (own != 1)).any():
            values = _finite(numbers.floats_or_null(column, mark))
            addends = (np.nan_to_num(values), ~np.isnan(values), abs(values) > 0)
            running = np.pad(np.cumsum(addends, axis=1), ((0, 0), (1, 0)))
            total, count, terms = running[:, last] - running[:, first]
            is_sum |= telling & _close(own, total) & (terms >= _MANY_TERMS)
            is_summary |= telling & _is_summary(own, total, count, last - first)
    return np.unique(parts[rows[is_sum | (titled & is_summary)]])


def _as_numbers(table: pl.DataFrame) -> tuple[str, Floats]:
    """Return the decimal mark that reads the most cells, and the table's values with it."""
    tidied = numbers.tidy(pl.concat(table.get_columns()))
    readings = {mark: numbers.values_with(mark, tidied) for mark in ".,"}
    mark = min(readings, key=lambda mark: readings[mark].null_count())
    return mark, _finite(readings[mark]).reshape(table.width, -1).T


def _is_summary(own: Floats, total: Floats, count: Floats, height: int | Array) -> Array:
    """Mark the values that are the sum or the mean of the other rows."""
    mean = total / np.maximum(count, 1)
    # Subtotals double a column's sum, and a column of text is totalled by counting it.
    figures = [total, total / 2, mean, mean.round(1), mean.round(2), np.where(count, math.nan, height)]
    return np.asarray(_close(own, np.array(figures)).any(axis=0))


def _totals_row(foot: pl.DataFrame, blocks: Callable[[Sequence[int]], Iterator[CellBlock]]) -> int | None:
    if foot.height < 3:
        return None
    mark, values = _as_numbers(foot)
    for row in range(max(2, foot.height - _LAST_ROWS), foot.height):
        numbering = (abs(np.diff(values[: row + 1], axis=0)) == 1).all(axis=0)
        at = np.flatnonzero(~np.isnan(values[row]) & ~numbering).tolist()
        own, above = values[row, at], np.nan_to_num(values[:row, at])
        towers = (abs(own) > abs(above).max(axis=0)) & (abs(own) >= 0.99 * abs(above.sum(axis=0)))
        titled, labelled = _title_and_label(foot, row, at)
        if np.isin(own, (0, 1)).all() or not ((titled and not labelled) or (towers & (own != 1)).any()):
            continue
        running, height = -_sums(values[row:, at]), row - foot.height
        for block in blocks(at):
            running += _sums(_values(block, at, mark))
            height += len(block.places.numbers)
        total, count, terms = running
        sums = towers & _close(own, total) & (terms >= _MANY_TERMS)
        all_fit = _is_summary(own, total, count, height).all()
        if sums.sum() + titled >= 2 or (not labelled and (all_fit if titled else sums.all())):
            return row
    return None


def _title_and_label(foot: pl.DataFrame, row: int, numeric: Sequence[int]) -> tuple[bool, bool]:
    """Tell whether a word or a gap sets the row apart, and whether it shares a label with the rows above."""
    titled = labelled = False
    for at in set(range(foot.width)).difference(numeric):
        *above, cell = foot.to_series(at).head(row + 1).fill_null("").str.strip_chars()
        if cell in above:
            labelled |= bool(cell)
        else:
            titled |= not cell or (len(cell) <= _LONGEST_TITLE and bool(_WORD.search(cell)))
    return titled, labelled


def _values(block: CellBlock, positions: Sequence[int], mark: str) -> Floats:
    return np.column_stack([_finite(numbers.floats_or_null(block.cells[at], mark)) for at in positions])


def _finite(values: pl.Series) -> Floats:
    """Return the values, with NaN for any that is missing or too large to add up."""
    return np.where(abs(floats := values.to_numpy()) < 1e100, floats, math.nan)


def _sums(values: Floats) -> Floats:
    """Return each column's sum, its count of numbers, and its count of those that are not zero."""
    return np.array(
        [np.nansum(values, axis=0), (abs(values) >= 0).sum(axis=0), (abs(values) > 0).sum(axis=0)]
    )


def _close(values: Floats, figures: Floats) -> Array:
    """Compare loosely, since spreadsheets save numbers rounded as they show them."""
    return np.isclose(values, figures, rtol=0.005)
