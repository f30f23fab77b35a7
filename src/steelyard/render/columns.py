"""Fitting text and tables to a terminal's width, in cells, so that Chinese lines up and no number is cut."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len, chop_cells
from rich.text import Text

from steelyard.render.tables import Table

_GAP = 2
_NARROWEST_LABEL = 14
_WIDEST_HEADING = 18
_NARROWEST_REMARK = 44
_WIDE = "\u2e80-\u9fff\uff00-\uffef"
_CLOSING = "，。；：、）”！？"
# Lines break after a space or a Chinese character, but not before closing punctuation or inside an option.
_UNBREAKABLE = re.compile(rf"[（“]*(?:`[^`]{{1,30}}`[.,]?|[{_WIDE}]|[^ {_WIDE}]+)[{_CLOSING}]* *| +")


def wrap(text: str, width: int) -> list[str]:
    lines = [""]
    for word in _UNBREAKABLE.findall(text):
        for piece in chop_cells(word, width) if cell_len(word.rstrip()) > width else [word]:
            if lines[-1] and cell_len(lines[-1] + piece.rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return [line.rstrip() for line in lines]


@dataclass
class _Column:
    heading: str
    cells: list[str]
    width: int
    numeric: bool = False
    style: str = ""

    def lines(self, text: str, is_cell: bool) -> list[str]:
        if self.numeric and is_cell:
            return text.split("\n")
        if cell_len(text) <= self.width:
            return [text]
        # What runs on is indented, so that it does not pass for a row of its own.
        first = wrap(text, self.width)[0]
        return [first, *(f" {line}" for line in wrap(text[len(first) :].lstrip(), self.width - 1) if line)]

    def padded(self, text: str, is_cell: bool) -> Text:
        padding = " " * (self.width - cell_len(text))
        line = Text(padding + text if self.numeric else text + padding, self.style if is_cell else "bold")
        if self.numeric and is_cell:
            line.highlight_regex(r"\[.*\]", "dim")
            line.highlight_regex(r"\*", "bold yellow")
        return line


def _number_column(heading: str, cells: list[str], stacked: bool) -> _Column:
    """Values line up on the right, and their intervals follow or, if `stacked`, stand below them."""
    if stacked:
        cells = [text.replace(" [", "\n[") for text in cells]
    else:
        parts = [text.partition(" ") for text in cells]
        right = max(len(gap + rest) for _, gap, rest in parts)
        cells = [value + (gap + rest).ljust(right) for value, gap, rest in parts]
    widest = max(len(line) for text in cells for line in text.split("\n"))
    return _Column(heading, cells, max(widest, min(cell_len(heading), _WIDEST_HEADING), 2), numeric=True)


def _span(columns: list[_Column]) -> int:
    return sum(column.width + _GAP for column in columns) - _GAP


def _fitted(table: Table, width: int, stacked: bool) -> list[_Column]:
    """The widest labels give up cells, and wrap, until all fits or they are as narrow as reads well."""
    columns = [
        _Column(heading, cells, min(width, max(map(cell_len, [heading, *cells]))))
        if at < table.labels
        else _number_column(heading, cells, stacked)
        for at, (heading, *cells) in enumerate(zip(table.header, *table.rows, strict=True))
    ]
    while _span(columns) > width:
        widest = max(columns[: table.labels], key=lambda label: label.width)
        if widest.width <= _NARROWEST_LABEL:
            break
        widest.width -= 1
    spare = width - _span(columns) - _GAP
    if table.remarks and spare >= _NARROWEST_REMARK:
        columns.append(_Column("", table.remarks, min(spare, max(map(cell_len, table.remarks))), style="dim"))
    return columns


def _blocks(table: Table, width: int) -> Iterator[list[_Column]]:
    """Columns that do not fit side by side, even stacked, go on below with the labels repeated."""
    columns = _fitted(table, width, stacked=False)
    if _span(columns) > width:
        columns = _fitted(table, width, stacked=True)
    block = columns[: table.labels + 1]
    for column in columns[table.labels + 1 :]:
        if _span([*block, column]) > width:
            yield block
            block = columns[: table.labels]
        block.append(column)
    yield block


def _line(columns: list[_Column], texts: Iterable[str], is_cell: bool) -> Iterator[Text]:
    wrapped = (column.lines(text, is_cell) for column, text in zip(columns, texts, strict=True))
    for pieces in zip_longest(*wrapped, fillvalue=""):
        line = Text(" " * _GAP).join(
            column.padded(piece, is_cell) for column, piece in zip(columns, pieces, strict=True)
        )
        line.rstrip()
        yield line


def table_lines(table: Table, width: int) -> Iterator[Text]:
    for at, columns in enumerate(_blocks(table, width)):
        if at:
            yield Text()
        yield from _line(columns, (column.heading for column in columns), is_cell=False)
        yield Text("─" * _span(columns), "dim")
        for cells in zip(*(column.cells for column in columns), strict=True):
            yield from _line(columns, cells, is_cell=True)
