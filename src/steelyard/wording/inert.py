"""Users' text, made safe to show."""

import re

from steelyard.errors import abridged

# Controls, line breaks, bidi overrides, invisible spaces, surrogates and noncharacters. Joiners stay, since
# emoji and several scripts need them.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff\ufeff\ufffe\uffff]"
)
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def plain(value: object) -> str:
    """Write a label or a name for people to read: printable, and cut if it is very long."""
    return printable(abridged(str(value)))


def printable(value: object) -> str:
    """Write a value whole, on one line. A control character shows as its escape, as in `\\n` or `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(value))


def as_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula. Numbers stay numbers."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
