"""Names as labels that fit a width, of which no two read the same. Widths are in ems."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count, zip_longest

from steelyard.drawing.fonts import ems

_WIDE = "\u2e80-\ud7af\uff00-\uffef"
# A line may end after a separator or a Chinese character, but not within a number or before a closing mark.
_PIECE = re.compile(
    rf".+?(?:[ _/\\]+|[-.,:](?!\d)|(?<=[{_WIDE}])|(?=[{_WIDE}])|$)(?![，。、：；）”])", re.DOTALL
)
_MOST_DIFFERENCES = 3


def labels_for(names: Sequence[str], width: float, lines: int) -> list[str]:
    """A label for each name. One that is too long for its lines keeps its ends and the parts that differ."""
    return told_apart([_label(name, names, width, lines) for name in names])


def told_apart(labels: Sequence[str]) -> list[str]:
    """Number any label that would read the same as an earlier one, as "a" and "a " do."""
    taken, seen, distinct = set(map(_as_read, labels)), set(), []
    for label in labels:
        own = label
        if _as_read(label) in seen:
            own = next(each for number in count(2) if _as_read(each := f"{label} ({number})") not in taken)
            taken.add(_as_read(own))
        seen.add(_as_read(label))
        distinct.append(own)
    return distinct


def wrapped(text: str, width: float) -> str:
    """Break a text into lines, between words where it has them."""
    if ems(text) <= width:
        return text
    lines = []
    for paragraph in text.split("\n"):
        line, used = "", 0.0
        for piece in _pieces(paragraph, width):
            if line and used + ems(piece.rstrip()) > width:
                lines.append(line.rstrip())
                line, used = "", 0.0
            line, used = line + piece, used + ems(piece)
        lines.append(line)
    return "\n".join(lines)


def balanced(text: str, width: float) -> str:
    """Wrap a text into lines of like length, so that the last is not one word."""
    lines = line_count(wrapped(text, width))
    narrower = range(int(ems(text) / lines) + 1, int(width)) if lines > 1 else ()
    return wrapped(text, next((each for each in narrower if breaks_cleanly(text, each, lines)), width))


def line_count(text: str) -> int:
    return text.count("\n") + 1


def breaks_cleanly(text: str, width: float, lines: int) -> bool:
    """Whether a text fits these lines with no word split."""
    longest = max((ems(piece.rstrip()) for piece in _PIECE.findall(text)), default=0)
    return longest <= width and line_count(wrapped(text, width)) <= lines


def _as_read(label: str) -> str:
    return " ".join(unicodedata.normalize("NFC", label).split())


def _pieces(text: str, width: float) -> Iterator[str]:
    for piece in _PIECE.findall(text):
        yield from [piece] if ems(piece.rstrip()) <= width else piece


def _label(name: str, names: Sequence[str], width: float, lines: int) -> str:
    if ems(name) <= width * lines and line_count(wrapped(name, width)) <= lines:
        return balanced(name, width)
    # Each other name first differs from this one somewhere. The later places part it from those most like it.
    differences = sorted({_first_difference(name, other) for other in names if other != name})
    anchors = [0, *differences[-_MOST_DIFFERENCES:], len(name) - 1]
    distances = [min(abs(at - anchor) for anchor in anchors) for at in range(len(name))]

    def within(reach: int) -> str:
        kept = "".join(letter if far <= reach else "\0" for letter, far in zip(name, distances, strict=True))
        return wrapped(re.sub("\0+", "…", kept), width)

    reach = 0
    while reach < len(name) and line_count(within(reach + 1)) <= lines:
        reach += 1
    return within(reach)


def _first_difference(one: str, other: str) -> int:
    return next(at for at, (left, right) in enumerate(zip_longest(one, other)) if left != right)
