"""Where the table is among titles, blank rows and totals, in delimited text and in sheets alike."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import polars as pl

from steelyard.errors import InputError
from steelyard.rows.column import Array
from steelyard.rows.names import folded

SAMPLE_ROWS = 200

_TOTALS = re.compile(
    r"((grand|sub)?totals?|sum|average|mean|summe|gesamt|[合总總小共][计計]|总和|平均值?|均值|汇总)[:：]?"
)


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


def header_names(header: Sequence[str]) -> list[str]:
    return [name or f"column {position + 1}" for position, name in enumerate(header)]


def idle_rows(frame: pl.DataFrame, header: Sequence[str]) -> Array:
    """Which rows are blank, close a Markdown fence, or repeat the header as appended files do."""
    blank = pl.all_horizontal(pl.all().str.strip_chars().fill_null("").is_in(["", "```"]))
    repeats = pl.all_horizontal(
        pl.nth(at).str.strip_chars(" \t\ufeff").fill_null("") == name for at, name in enumerate(header)
    )
    return frame.select(blank | (repeats & (len(header) > 1))).to_series().to_numpy()


def refuse_totals(foot: Sequence[tuple[pl.Series, Callable[[int], str]]]) -> None:
    """A totals row would pass for data. `foot` is the first column of the table's last blocks."""
    last_rows = [(cells, locate, row) for cells, locate in foot for row in range(len(cells))[-3:]][-3:]
    for cells, locate, row in last_rows:
        cell = cells[row] or ""
        # A word that also occurs above is a label.
        if _TOTALS.fullmatch(folded(cell)) and sum((part == cell).sum() for part, _ in foot) == 1:
            raise InputError(
                f"{locate(row)} looks like a totals row ({cell!r}), which is not data. Delete that row."
            )
