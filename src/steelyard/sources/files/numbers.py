"""Numbers as people and spreadsheets write them."""

from collections.abc import Callable, Sequence

import polars as pl

from steelyard.errors import InputError
from steelyard.messages import Message
from steelyard.rows.numbers import EXACT_FLOATS
from steelyard.sources.files.source import Source

SPREADSHEET_ERROR = r"^#(N/A|NAME\?|(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY)!)$"
TOOL_MARKERS = ["na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", r"\n", "?"]
"""What R, SQL, pandas and Weka write for a missing value."""
MISSING_WORDS = [*TOOL_MARKERS, "", "none", "nil", "missing", ".", "-", "--", "–", "—", "缺失"]
_PATTERNS = {
    ".": r"^[+-]?(([0-9]*|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.[0-9]*)?(e[+-]?[0-9]+)?|inf|infinity)$",
    ",": r"^[+-]?(([0-9]*|[1-9][0-9]{0,2}(\.[0-9]{3})+)(,[0-9]*)?(e[+-]?[0-9]+)?|inf|infinity)$",
}
_OTHER_MARK = {".": ",", ",": "."}


class NotANumberError(InputError):
    pass


def means_missing(cells: pl.Series) -> pl.Series:
    """Mark the cells that stand for a missing value, where they stand among numbers."""
    cells = cells.str.strip_chars()
    return (cells.str.to_lowercase().is_in(MISSING_WORDS) | cells.str.contains(SPREADSHEET_ERROR)).fill_null(
        True
    )


def tidy(cells: pl.Series) -> pl.Series:
    """Reduce numbers to their sign, digits, points, commas and exponent."""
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
    """Return each cell's value with this decimal mark, or null where it has none."""
    plain = tidied.str.replace_all(_OTHER_MARK[mark], "", literal=True).str.replace(mark, ".", literal=True)
    return plain.cast(pl.Float64, strict=False).set(
        ~tidied.str.contains(_PATTERNS[mark]).fill_null(False), None
    )


def as_integers(cells: pl.Series) -> pl.Series | None:
    """Return the cells as integers, or None unless each is empty or spelled plainly: `007` is not `7`."""
    texts = cells.cast(pl.String)
    integers = texts.cast(pl.Int64, strict=False)
    return integers if integers.cast(pl.String).eq_missing(texts).all() else None


def infer_decimal_mark(source: Source, columns: Sequence[pl.Series], locate: Callable[[int], str]) -> None:
    """Set a file's decimal mark from the first block that shows one."""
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
            doubt = doubt or Message("{cell!r} in {place}", cell=cells[row], place=locate(row))
        elif either.any():
            source.decimal = "."
    if any(votes.values()):
        source.decimal = max(votes, key=votes.__getitem__)
    elif doubt:
        raise InputError(
            "{doubt} may have three decimals or a thousands separator. Say which sign marks decimals: "
            '`decimal="."` or `decimal=","`.',
            doubt=doubt,
        )


def floats_or_null(cells: pl.Series, mark: str) -> pl.Series:
    """Parse text as floats, with null for any cell that is no number."""
    # Most cells are plain, and only the others need tidying.
    plain = cells if mark == "." else cells.str.replace_many([".", ","], ["_", "."])
    values = plain.cast(pl.Float64, strict=False)
    if values.null_count() == cells.null_count():
        return values
    rows = values.is_null().arg_true()
    return values.scatter(rows, values_with(mark, tidy(cells.gather(rows))))


def passes_exact_floats(values: pl.Series) -> bool:
    """Tell whether some of these floats are so large that parsing may have rounded a whole number."""
    return any(abs(end) >= EXACT_FLOATS for end in (values.min(), values.max()) if isinstance(end, float))


def to_numbers(
    cells: pl.Series, mark: str, name: str, locate: Callable[[int], str], advice: str
) -> pl.Series:
    """Parse text as floats, or as whole numbers where floats would round them. Missing cells are null."""
    values = floats_or_null(cells, mark)
    unread = values.is_null().arg_true()
    if len(wrong := unread.filter(~means_missing(cells.gather(unread)))):
        cell = cells[wrong[0]]
        if values_with(_OTHER_MARK[mark], tidy(pl.Series([cell]))).item() is not None:
            advice = Message(
                " Other numbers in the file have {mark!r} as their decimal mark; use one throughout.",
                mark=mark,
            )
        more = ""
        if len(wrong) == 2:
            more = Message(" (nor is 1 cell below it)")
        elif len(wrong) > 2:
            more = Message(" (nor are {count:,} cells below it)", count=len(wrong) - 1)
        raise NotANumberError(
            Message(
                "{cell!r} in {name}, {place}, is not a number{more}. Correct it, or empty it to mark it "
                "missing.{advice}",
                cell=cell[:60],
                name=name,
                place=locate(wrong[0]),
                more=more,
                advice=advice,
            )
        )
    if passes_exact_floats(values):
        whole = cells.str.strip_chars().cast(pl.Int128, strict=False)
        return whole if whole.null_count() == values.null_count() else values
    return values
