"""A table as the page lays it out, with the widths at which the style sheet changes its form.

A wide screen has each interval and mark beside its value. A narrower one has them under it. Where even that
would not fit, each row becomes a block: its names, and then its numbers, each under its heading.
"""

import math
import re
from typing import NamedTuple

from steelyard.drawing.fonts import ems
from steelyard.render.page.marks import mark_styles
from steelyard.wording import numbers
from steelyard.wording.cells import Cell
from steelyard.wording.table import Table
from steelyard.wording.view import View

# Lengths are in CSS pixels, and match tables.css.
_FONT, _SMALL_FONT = 14, 12.5
_GAP, _ARROW = 14, 12
_MARK, _MARK_UNDER = 98, 56
_NARROWEST_NAME, _WIDEST_WORD, _WIDEST_NAME = 104, 180, 340
_REMARK, _ROOMY_REMARK = 250, 420
_NARROWEST_PAGE = 280
# A longer name heads its column of a matrix as a number, which its row shows too.
_WIDEST_MATRIX_HEADING = 640
# What stays on one line: a word or three Chinese characters, and in a heading, a piece of a long name.
_WORD = re.compile(r"[\u2e80-\uffef]{1,3}|[^\s\u2e80-\uffef]+")
_PIECE = re.compile(r"[\u2e80-\uffef]{1,3}|[^\s_./\u2e80-\uffef]+[_./]?")


class Figure(NamedTuple):
    """One cell of a column of numbers. `style` draws its mark, whose `kind` is empty if it has none."""

    value: str
    bounds: str
    emphasis: str
    kind: str
    style: str


class PageTable(NamedTuple):
    """`figures` has the numbers of each row, and `widths` the least width of each column.

    `style` has the lengths that the style sheet needs, and `keys` what the marks mean, by their class.
    """

    table: Table
    figures: list[list[Figure]]
    widths: list[int]
    style: str
    keys: dict[str, str]
    stacks: bool = False
    is_matrix: bool = False
    is_numbered: bool = False


def lay_out(view: View, table: Table) -> PageTable:
    table = _without_empty_columns(table)
    styles = mark_styles(view, table)

    def figure(row: int, column: int) -> Figure:
        cell = table.rows[row][column]
        emphasis = cell.emphasis if isinstance(cell, Cell) else ""
        value, bracket, bounds = (cell.removesuffix(" *") if emphasis == "flagged" else cell).partition(" [")
        style = styles.get((row, column), "")
        kind = table.marks[column].kind if style else ""
        # The star goes first, so that the values stay aligned.
        return Figure("* " * (emphasis == "flagged") + value, bracket[1:] + bounds, emphasis, kind, style)

    columns = range(table.labels, len(table.header))
    figures = [[figure(row, column) for column in columns] for row in range(len(table.rows))]
    if any(mark.kind == "shade" for mark in table.marks.values()):
        return _matrix(view, table, figures)
    least, roomy = zip(*_name_widths(table), *_figure_widths(table, figures), strict=True)
    needed, wanted = (math.ceil(sum(widths)) + _GAP * len(widths) for widths in (least, roomy))
    # Marks grow only into the room that is left once no name wraps.
    longest = (_FONT * max(ems(row[at]) for row in table.rows) for at in range(table.labels))
    unwrapped = wanted + sum(max(0, whole - given) for whole, given in zip(longest, roomy, strict=False))
    style = f"--needed:{needed}px;--wanted:{wanted}px;--unwrapped:{unwrapped:.0f}px"
    style += f";--marks:{len(table.marks) or 1}"
    widths = list(map(math.ceil, least))
    return PageTable(table, figures, widths, style, _keys(view, table, figures), needed > _NARROWEST_PAGE)


def _without_empty_columns(table: Table) -> Table:
    figures = range(table.labels, len(table.header))
    return table.without([at for at in figures if not any(row[at] for row in table.rows)])


def _longest_word(text: str, words: re.Pattern[str]) -> float:
    return min(_WIDEST_WORD, _FONT * max(map(ems, words.findall(text)), default=0))


def _name_widths(table: Table) -> list[tuple[float, float]]:
    """For each column of text, the least width that reads well, and the width at which it hardly wraps."""
    widths = []
    for column in range(table.labels):
        texts = {table.header[column], *(row[column] for row in table.rows)}
        longest = _FONT * max(map(ems, texts))
        word = max(_longest_word(text, _WORD if column else _PIECE) for text in texts)
        heading = _longest_word(table.header[column], _PIECE) + _ARROW
        least = max(word, heading, min(longest, _NARROWEST_NAME))
        widths.append((least, max(least, min(longest, _WIDEST_NAME / math.sqrt(table.labels)))))
    if any(table.remarks):
        widths[0] = _REMARK, _ROOMY_REMARK
    return widths


def _figure_widths(table: Table, figures: list[list[Figure]]) -> list[tuple[float, float]]:
    """For each column of numbers, its width with intervals and marks under the values, and beside them."""
    widths = []
    for at, column in enumerate(zip(*figures, strict=True), table.labels):
        # Digits are all of one width, so the longest text is near enough the widest.
        value = _FONT * ems(max((figure.value for figure in column), key=len))
        bounds = _SMALL_FONT * ems(max((figure.bounds for figure in column), key=len))
        heading, is_marked = _longest_word(table.header[at], _PIECE) + _ARROW, at in table.marks
        whole_heading = min(_FONT * ems(table.header[at]) + _ARROW, _NARROWEST_NAME)
        under = max(value, bounds, heading, _MARK_UNDER * is_marked)
        widths.append((under, max(value + bounds + 8 + _MARK * is_marked, heading, whole_heading)))
    return widths


def _matrix(view: View, table: Table, figures: list[list[Figure]]) -> PageTable:
    """A matrix keeps its form, and its type shrinks to fit. Its width is in multiples of that type's size."""
    names = table.header[1:]
    is_numbered = _FONT * sum(max(map(ems, names)) + 1 for _ in names) > _WIDEST_MATRIX_HEADING
    headings = [str(at) for at in range(1, len(names) + 1)] if is_numbered else names
    columns = zip(headings, *([figure.value for figure in row] for row in figures), strict=True)
    width = min(max(map(ems, names)), 9) + 3 + sum(max(map(ems, column)) + 0.8 for column in columns)
    keys = {
        "shade": view.say("page.key.shade"),
        **({"": view.say("page.key.numbered")} if is_numbered else {}),
    }
    return PageTable(table, figures, [], f"--ems:{width:.1f}", keys, is_matrix=True, is_numbered=is_numbered)


def _keys(view: View, table: Table, figures: list[list[Figure]]) -> dict[str, str]:
    every = [figure for row in figures for figure in row]
    keys = {}
    if any(figure.kind == "interval" and figure.bounds for figure in every):
        keys["interval"] = view.say("page.key.interval", level=numbers.level(view.result.level))
    for mark in table.marks.values():
        if mark.line and math.isfinite(mark.reference):
            keys["line"] = view.say(f"page.key.{mark.line}")
    if any(figure.emphasis == "best" for figure in every):
        keys["best"] = view.say("page.key.best")
    return keys
