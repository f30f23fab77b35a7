"""Numbers as people and spreadsheets write them."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from steelyard.errors import InputError, counted
from steelyard.rows.column import Floats
from steelyard.rows.numbers import EXACT_FLOATS, within
from steelyard.sources.files.source import Source

SPREADSHEET_ERROR = r"^#(N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!)$"
TOOL_MARKERS = ["na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", r"\n", "?"]
"""What R, SQL, pandas and Weka write for a missing value."""
_MISSING = [*TOOL_MARKERS, "", "none", "nil", "missing", ".", "-", "--", "–", "—", "缺失"]
_PATTERNS = {
    ".": r"^[+-]?(([0-9]*|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.[0-9]*)?(e[+-]?[0-9]+)?|inf|infinity)$",
    ",": r"^[+-]?(([0-9]*|[1-9][0-9]{0,2}(\.[0-9]{3})+)(,[0-9]*)?(e[+-]?[0-9]+)?|inf|infinity)$",
}
_OTHER_MARK = {".": ",", ",": "."}


class NotANumberError(InputError):
    pass


def means_missing(cells: pl.Series) -> pl.Series:
    """Which cells stand for a missing value, where they stand among numbers."""
    cells = cells.str.strip_chars()
    return (cells.str.to_lowercase().is_in(_MISSING) | cells.str.contains(SPREADSHEET_ERROR)).fill_null(True)


def tidy(cells: pl.Series) -> pl.Series:
    """Numbers down to their sign, digits, points, commas and exponent."""
    return (
        cells.str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_many(["−", "\u200b", "\ufeff"], ["-", "", ""])
        .str.strip_chars()
        .replace({"true": "1", "false": "0"})
        .str.replace(r"^\((.+)\)$", "-${1}")
        .str.replace(r"^([0-9][0-9.,]*)-$", "-${1}")
        .str.replace(r"^([+-]?)\p{Sc} ?| ?\p{Sc}$", "${1}")
        .str.replace_all(r"\b[ '’]([0-9]{3})\b", "${1}")
        .str.replace(r" ?%$", "e-2")
    )


def values_with(mark: str, tidied: pl.Series) -> pl.Series:
    """Each cell's value with this decimal mark, or null where it has none."""
    plain = tidied.str.replace_all(_OTHER_MARK[mark], "", literal=True).str.replace(mark, ".", literal=True)
    return plain.cast(pl.Float64, strict=False).set(
        ~tidied.str.contains(_PATTERNS[mark]).fill_null(False), None
    )


def as_serials(cells: pl.Series) -> pl.Series | None:
    """The cells as whole numbers, if each is empty or spelled in the one plain way: `007` is not `7`."""
    texts = cells.cast(pl.String)
    serials = texts.cast(pl.Int64, strict=False)
    return serials if serials.cast(pl.String).eq_missing(texts).all() else None


def may_be_rounded(values: Floats) -> bool:
    """Whether these could be 64-bit whole numbers that lost digits by being read as floats."""
    if within(values, -EXACT_FLOATS + 1, EXACT_FLOATS - 1):
        return False
    sizes = np.abs(values[~np.isnan(values)])
    return bool(EXACT_FLOATS <= sizes.max(initial=0) <= 2.0**64 and (sizes == np.floor(sizes)).all())


def as_integers(cells: pl.Series) -> pl.Series | None:
    """The cells as whole numbers with all their digits, unless one is another kind of number."""
    texts = cells.cast(pl.String).str.strip_chars()
    integers = texts.cast(pl.Int128, strict=False)
    return integers if means_missing(texts.filter(integers.is_null())).all() else None


def settle_decimal(source: Source, columns: Sequence[pl.Series], locate: Callable[[int], str]) -> None:
    """Fix a file's decimal mark by the first block that shows one."""
    votes, doubt = {".": 0, ",": 0}, None
    for cells in columns:
        rows = cells.str.contains("[.,．，]").arg_true()
        tidied = tidy(cells.gather(rows))
        point, comma = values_with(".", tidied).is_not_null(), values_with(",", tidied).is_not_null()
        votes["."] += int((point & ~comma).sum())
        votes[","] += int((comma & ~point).sum())
        either = point & comma
        # Where semicolons separate, a point often marks thousands; elsewhere it is a decimal point.
        doubtful = either if source.separator == ";" else either & tidied.str.contains(",", literal=True)
        if doubtful.any():
            row = rows[doubtful.arg_true()[0]]
            doubt = doubt or f"{cells[row]!r} in {locate(row)}"
        elif either.any():
            source.decimal = "."
    if any(votes.values()):
        source.decimal = max(votes, key=votes.__getitem__)
    elif doubt:
        raise InputError(
            f"{doubt} may have three decimals or a thousands separator. "
            'Say which sign marks decimals: `decimal="."` or `decimal=","`.'
        )


def leniently(cells: pl.Series, mark: str) -> pl.Series:
    """Each cell's value, or null where it has none."""
    # Most cells are plain, and only the others need tidying.
    plain = cells if mark == "." else cells.str.replace_many([".", ","], ["_", "."])
    values = plain.cast(pl.Float64, strict=False)
    if values.null_count() == cells.null_count():
        return values
    rows = values.is_null().arg_true()
    return values.scatter(rows, values_with(mark, tidy(cells.gather(rows))))


def to_floats(cells: pl.Series, mark: str, name: str, locate: Callable[[int], str], advice: str) -> Floats:
    """NaN where a cell is missing."""
    if cells.dtype != pl.String:
        return cells.cast(pl.Float64).to_numpy()
    values = leniently(cells, mark)
    unread = values.is_null().arg_true()
    if len(wrong := unread.filter(~means_missing(cells.gather(unread)))):
        cell = cells[wrong[0]]
        if values_with(_OTHER_MARK[mark], tidy(pl.Series([cell]))).item() is not None:
            advice = f" Other numbers in the file have {mark!r} as their decimal mark; use one throughout."
        more = f" (nor {'is' if len(wrong) == 2 else 'are'} {counted(len(wrong) - 1, 'cell')} below it)"
        raise NotANumberError(
            f"{cell[:60]!r} in {name}, {locate(wrong[0])}, is not a number"
            f"{more if len(wrong) > 1 else ''}. Correct it, or empty it to mark it missing.{advice}"
        )
    return values.to_numpy()
