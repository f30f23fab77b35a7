"""Find a table's header among titles and blank rows, in delimited text and in sheets alike."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from steelyard.errors import InputError, listing
from steelyard.rows.column import Array
from steelyard.rows.names import folded
from steelyard.sources.files.numbers import MISSING_WORDS

SAMPLE_ROWS = 200

_RULE = re.compile(r"[-+=: ]*(---|===|:-|-:)[-+=: ]*")
_NUMBER = re.compile(r"[-+−$€£¥]*[.,]?\d[\d.,]*(e[-+]?\d+)? ?%?|true|false", re.IGNORECASE)
_ROWS_TO_JUDGE_BY = 8

Sample = Sequence[Sequence[str]]


@dataclass(frozen=True)
class FileHeader:
    """A table's column names as written, and where its data begins."""

    cells: Sequence[str]
    """All are empty where the table has no header."""
    rows_above_data: int
    """Titles count, and so do the header and the rule that Markdown and SQL clients draw under it."""

    @property
    def names(self) -> list[str]:
        return [name or _unnamed(position) for position, name in enumerate(self.cells)]


def row_naming(rows: Sample, expected: Sequence[str]) -> int | None:
    """Find the first row that holds all these column names."""
    names = set(map(folded, expected))
    return next((at for at, row in enumerate(rows) if names and names <= set(map(folded, row))), None)


def find_header(rows: Sample, expected: Sequence[str], locate: Callable[[int], str]) -> FileHeader | None:
    """Find the column names among a table's first rows, or return None if all of those are blank.

    The header is the first row with the `expected` names, else the first that fills the columns in use.
    """
    named, first = row_naming(rows, expected), _first_full_row(rows)
    if first is None:
        return None
    # A name that is a number could also be met by chance in a row of data.
    if (named is None or all(map(is_number, expected))) and _is_data(
        rows[first], rows[first + 1 :], expected
    ):
        width = len(rows[first])
        while first and len(rows[first - 1]) == width and _is_data(rows[first - 1], rows[first:], expected):
            first -= 1
        return FileHeader([""] * width, first)
    at = first if named is None else named
    second, *below = rows[at + 1 :] or [[]]
    if any(second) and all(_RULE.fullmatch(cell) for cell in second if cell):
        return FileHeader(rows[at], at + 2)
    if _is_second_header(second, [row for row in below if len(row) == len(second) and any(row)]):
        raise InputError(
            "{place} looks like a second row of column names ({second}). Delete that row or, if it is data, "
            "move it to the end.",
            place=locate(at + 1),
            second=listing(list(second), 4),
        )
    return FileHeader(rows[at], at + 1)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _is_data(row: Sequence[str], below: Sample, expected: Sequence[str]) -> bool:
    """Tell whether a table's first row is like the rows below it, so that the table has no header."""
    asked, words = set(map(folded, expected)), {folded(cell) for cell in row if cell and not is_number(cell)}
    if asked & words or not any(row):
        return False
    by_position = any(cell and folded(_unnamed(at)) in asked for at, cell in enumerate(row))
    below = [other for other in below if len(other) == len(row) and other != row]
    numbers, recurring = [], []
    for at, cell in enumerate(row):
        column = [other[at] for other in below if other[at].lower() not in MISSING_WORDS]
        is_numeric = 2 * sum(map(is_number, column)) > len(column)
        if is_number(cell):
            numbers += [cell] if is_numeric or not column else []
        elif cell.lower() not in MISSING_WORDS:
            if is_numeric:
                return False
            recurring.append(any(cell in other for other in below))
    if by_position:
        return bool(numbers) or any(recurring) or not below
    # pandas names columns 0, 1, 2, and people name them by class or by year.
    whole = [float(cell) for cell in numbers if cell.isdecimal()]
    if len(whole) == len(numbers) > 1 and all(after - before == 1 for before, after in pairwise(whole)):
        return False
    return bool(numbers) or (bool(recurring) and all(recurring))


def _first_full_row(rows: Sample) -> int | None:
    """Find the first row with a cell in each column that most rows use, which a title lacks."""
    filled = {at: {i for i, cell in enumerate(row) if cell} for at, row in enumerate(rows) if any(row)}
    fills = Counter(column for columns in filled.values() for column in columns)
    in_use = sorted(column for column, count in fills.items() if 2 * count > len(filled))
    # pandas and R leave their index column unnamed.
    needed = set(in_use[1:] or in_use)
    for at, columns in filled.items():
        if needed <= columns and not rows[at][0].endswith((":", "：")):
            return at
    return next(iter(filled), None)


def _is_second_header(first: Sequence[str], below: Sample) -> bool:
    """Tell whether a row holds words that occur nowhere else, above two columns whose labels all recur."""
    words = [folded(cell) for cell in first if cell]
    if len(below) < _ROWS_TO_JUDGE_BY or not all(re.match(r"\W*[^\W\d]", word) for word in words):
        return False
    columns = [Counter(map(folded, column)) for column in zip(*below, strict=True)]
    if len(set(words)) < len(words) or any(word in column for column in columns for word in words):
        return False
    return sum(min(column.values()) > 1 for cell, column in zip(first, columns, strict=True) if cell) > 1


def _unnamed(position: int) -> str:
    return f"column {position + 1}"


def filler_rows(frame: pl.DataFrame, header: Sequence[str]) -> Array:
    """Mark the rows that are blank, close a Markdown fence, or repeat the header as appended files do."""
    blank = pl.all_horizontal(pl.all().str.strip_chars().fill_null("").is_in(["", "```"]))
    repeats = pl.all_horizontal(
        pl.nth(at).str.strip_chars(" \t\ufeff").fill_null("") == name for at, name in enumerate(header)
    )
    return frame.select(blank | (repeats & (len(header) > 1))).to_series().to_numpy()
