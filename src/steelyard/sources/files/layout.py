"""Where the table is among titles and blank rows, in delimited text and in sheets alike."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import polars as pl

from steelyard.errors import InputError, listing
from steelyard.rows.column import Array
from steelyard.rows.names import folded

SAMPLE_ROWS = 200

_RULE = re.compile(r"[-+=: ]*(---|===|:-|-:)[-+=: ]*")
_ROWS_TO_JUDGE_BY = 8


def row_naming(rows: Sequence[Sequence[str]], expected: Sequence[str]) -> int | None:
    """The first row that holds all these column names."""
    names = set(map(folded, expected))
    return next((at for at, row in enumerate(rows) if names and names <= set(map(folded, row))), None)


def find_header(rows: Sequence[Sequence[str]], expected: Sequence[str]) -> int | None:
    """The row with the expected names, else the first that names the columns in use; None if all is blank."""
    if (named := row_naming(rows, expected)) is not None:
        return named
    filled = {at: {i for i, cell in enumerate(row) if cell} for at, row in enumerate(rows) if any(row)}
    fills = Counter(column for columns in filled.values() for column in columns)
    in_use = sorted(column for column, count in fills.items() if 2 * count > len(filled))
    # pandas and R leave their index column unnamed.
    needed = set(in_use[1:] or in_use)
    for at, columns in filled.items():
        if needed <= columns and not rows[at][0].endswith((":", "：")):
            return at
    return next(iter(filled), None)


def rows_above_data(rows: Sequence[Sequence[str]], header_row: int, locate: Callable[[int], str]) -> int:
    """The header counts, and so does the rule that Markdown and SQL clients draw under it."""
    first, *below = rows[header_row + 1 :] or [[]]
    if any(first) and all(_RULE.fullmatch(cell) for cell in first if cell):
        return header_row + 2
    if _is_second_header(first, [row for row in below if len(row) == len(first) and any(row)]):
        raise InputError(
            f"{locate(header_row + 1)} looks like a second row of column names ({listing(list(first), 4)}). "
            "Delete that row or, if it is data, move it to the end."
        )
    return header_row + 1


def _is_second_header(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Different words that occur nowhere else, above two or more columns whose labels all recur."""
    words = [folded(cell) for cell in first if cell]
    if len(below) < _ROWS_TO_JUDGE_BY or not all(re.match(r"\W*[^\W\d]", word) for word in words):
        return False
    columns = [Counter(map(folded, column)) for column in zip(*below, strict=True)]
    if len(set(words)) < len(words) or any(word in column for column in columns for word in words):
        return False
    return sum(min(column.values()) > 1 for cell, column in zip(first, columns, strict=True) if cell) > 1


def header_names(header: Sequence[str]) -> list[str]:
    return [name or f"column {position + 1}" for position, name in enumerate(header)]


def idle_rows(frame: pl.DataFrame, header: Sequence[str]) -> Array:
    """Which rows are blank, close a Markdown fence, or repeat the header as appended files do."""
    blank = pl.all_horizontal(pl.all().str.strip_chars().fill_null("").is_in(["", "```"]))
    repeats = pl.all_horizontal(
        pl.nth(at).str.strip_chars(" \t\ufeff").fill_null("") == name for at, name in enumerate(header)
    )
    return frame.select(blank | (repeats & (len(header) > 1))).to_series().to_numpy()
