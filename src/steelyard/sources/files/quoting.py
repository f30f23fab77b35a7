"""Quotes in delimited text: mend loose ones, find where rows end, and notice stray ones."""

import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import polars as pl

from steelyard.rows.column import Array
from steelyard.sources.files.decoding import LONGEST_ROW

_QUOTE, _LINE_FEED = b'"\n'
_ROWS_OF_FORMS = 500
_INSIDE_QUOTES = rb'(?:[^"]++|"")*+'
_ESCAPED = rb'(?:[^"\\]++|\\[\s\S])*+'


def mend_quotes(text: bytes, separator: str) -> bytes:
    """Quote as RFC 4180 does, so that `5" disk` and `a, "b, c"` mean what a person reads in them."""
    if b'"' not in text or _quotes_are_regular(text, separator):
        return text
    ends = re.escape(separator.encode()) + rb"\n"
    padding = b"" if separator == " " else b" *+"
    quoted = rb'%b("%b(?:"|\Z))%b(?![^%b])' % (padding, _INSIDE_QUOTES, padding, ends)
    loose = rb'[^%b"]*+"[^%b]*+' % (ends, ends)
    return re.sub(
        rb"(?<![^%b])(?:%b|%b)" % (ends, quoted, loose),
        lambda field: field[1] or b'"%b"' % field[0].replace(b'"', b'""'),
        text,
    )


def without_backslashes(
    chunks: Iterable[tuple[bytes, float]], separator: str
) -> Iterator[tuple[bytes, float]]:
    r"""Respell the `\"` and `\\` that Spark, MySQL and R write inside quotes, as RFC 4180 has them.

    A backslash counts as an escape only once some rows make sense that way and no other, because a quoted
    cell may also end in one, as "C:\data\" does.
    """
    escapes, rest, done = False, b"", 0.0
    for chunk, done in chunks:
        text, rest = rest + chunk, b""
        if escapes or (b"\\" in text and b'\\"' in text and not _is_well_quoted(text, separator)):
            sign = re.escape(separator.encode())
            cell = rb'(?:"%b"|[^"%b\n]*+)' % (_ESCAPED, sign)
            open_row = rb'(?:%b%b)*+"%b' % (cell, sign, _ESCAPED)
            rows = re.fullmatch(rb"((?:%b(?:%b%b)*+\n)*+)(%b)?" % (cell, sign, cell, open_row), text)
            if rows and (escapes or b'\\"' in rows[1] or not rows[1]) and len(text) < LONGEST_ROW:
                escapes = escapes or b'\\"' in rows[1]
                text, rest = re.sub(rb'"%b"' % _ESCAPED, _unescaped, rows[1]), rows[2] or b""
        if text:
            yield text, done
    if rest:
        yield rest, done


def _unescaped(cell: re.Match[bytes]) -> bytes:
    return b"\\".join(part.replace(b'\\"', b'""') for part in cell[0].split(b"\\\\"))


def _is_well_quoted(text: bytes, separator: str) -> bool:
    """Tell whether every quote is in its place by RFC 4180, and none is left open."""
    return text.count(b'"') % 2 == 0 and _quotes_are_regular(text, separator)


def row_ends(text: bytes) -> tuple[Array, Array]:
    """Return, for each row of mended text, the offset past its end and the number of lines up to there."""
    codes = np.frombuffer(text, np.uint8)
    feeds = np.flatnonzero(codes == _LINE_FEED)
    outside = np.flatnonzero(np.searchsorted(np.flatnonzero(codes == _QUOTE), feeds) % 2 == 0)
    return feeds[outside] + 1, outside + 1


def swallowing_row(text: bytes, separator: str, width: int, parse: Callable[[], pl.DataFrame]) -> int | None:
    """Find the first row whose several lines look like rows themselves, as a stray quote causes."""
    codes, (ends, lines) = np.frombuffer(text, np.uint8), row_ends(text)
    feeds, firsts = np.append(-1, np.flatnonzero(codes == _LINE_FEED)), np.append(0, lines[:-1])
    has_width = np.diff(np.searchsorted(np.flatnonzero(codes == ord(separator)), feeds)) == width - 1
    half = np.maximum(np.add.reduceat(np.diff(feeds) > 1, firsts) // 2, 1)
    suspects = np.flatnonzero(np.add.reduceat(has_width, firsts) > half).tolist()
    if not suspects:
        return None
    # Prose has commas too, so the cells must also be like those of the columns that keep to a few forms.
    table = parse()
    forms = [set(map(_form, column.head(_ROWS_OF_FORMS).fill_null(""))) for column in table]
    most = max(2, min(table.height, _ROWS_OF_FORMS) // 2)
    for row in suspects:
        telling = [
            at
            for at, cell in enumerate(table.row(row))
            if len(forms[at]) <= most and "\n" not in (cell or "")
        ]
        spanned = text[feeds[firsts[row]] + 1 : ends[row]].decode(errors="replace").split("\n")
        rows = [cells for line in spanned if len(cells := line.split(separator)) == width]
        if (
            telling
            and sum(all(_form(cells[at]) in forms[at] for at in telling) for cells in rows) > half[row]
        ):
            return int(row)
    return None


def _form(cell: str) -> str:
    """Return the cell with each number in it replaced by 0, so that cells of one kind compare equal."""
    return re.sub(r"-?[.,]?[0-9][0-9.,]*(e[+-]?[0-9]+)?", "0", cell.strip(' "'))


def first_rows(text: bytes, separator: str, most: int) -> list[list[str]]:
    """Split the first few rows of mended text into cells, however uneven the rows are."""
    sign = re.escape(separator)
    field = re.compile(rf'(?:"({_INSIDE_QUOTES.decode()})"|([^{sign}\n"]*+))([{sign}\n])')
    decoded, start = text.decode(errors="replace"), 0
    rows: list[list[str]] = [[]]
    while len(rows) <= most and (match := field.match(decoded, start)):
        rows[-1].append((match[2] if match[1] is None else match[1].replace('""', '"')).strip())
        if match[3] == "\n":
            rows.append([])
        start = match.end()
    return rows[:-1]


def _quotes_are_regular(text: bytes, separator: str) -> bool:
    """Tell whether quotes open only at the start of a field and close only at its end."""
    codes = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    may_adjoin = np.zeros(256, bool)
    may_adjoin[[_QUOTE, _LINE_FEED, ord(separator)]] = True
    # The text ends in a line feed, which also serves as the byte before its first.
    return bool(may_adjoin[codes[quotes[::2] - 1]].all() and may_adjoin[codes[quotes[1::2] + 1]].all())
