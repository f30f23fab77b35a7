"""Quotes in delimited text: mend loose ones, and find where rows end."""

import re

import numpy as np

from steelyard.rows.column import Array

_QUOTE, _LINE_FEED = b'"\n'
_INSIDE_QUOTES = rb'(?:[^"]++|"")*+'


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


def row_ends(text: bytes) -> tuple[Array, Array]:
    """For each row of mended text, the offset past its end and the number of lines up to there."""
    codes = np.frombuffer(text, np.uint8)
    feeds = np.flatnonzero(codes == _LINE_FEED)
    outside = np.flatnonzero(np.searchsorted(np.flatnonzero(codes == _QUOTE), feeds) % 2 == 0)
    return feeds[outside] + 1, outside + 1


def first_rows(text: bytes, separator: str, most: int) -> list[list[str]]:
    """The first few rows of mended text, however uneven they are."""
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
    """Whether quotes open only at the start of a field and close only at its end."""
    codes = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    may_adjoin = np.zeros(256, bool)
    may_adjoin[[_QUOTE, _LINE_FEED, ord(separator)]] = True
    # The text ends in a line feed, which also serves as the byte before its first.
    return bool(may_adjoin[codes[quotes[::2] - 1]].all() and may_adjoin[codes[quotes[1::2] + 1]].all())
