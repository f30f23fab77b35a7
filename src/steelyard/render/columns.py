"""Fitting text and tables to a terminal's width, in cells, so that Chinese lines up and no number is cut."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len, chop_cells
from rich.text import Text

from steelyard.render.tables import Table

_GAP = 2
_NARROWEST_LABEL = 14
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

    def lines(self, text: str) -> list[str]:
        return [text] if cell_len(text) <= self.width else wrap(text, self.width)

    def padded(self, text: str, is_cell: bool) -> Text:
        padding = " " * (self.width - cell_len(text))
        line = Text(padding + text if self.numeric else text + padding, self.style if is_cell else "bold")
        if self.numeric and is_cell:
            line.highlight_regex(r"\[.*\]", "dim")
            line.highlight_regex(r"\*", "bold yellow")
        return line


def _number_column(heading: str, cells: list[str]) -> _Column:
    """Values line up on the right, and their intervals follow."""
    parts = [text.partition(" ") for text in cells]
    left, right = max(len(value) for value, _, _ in parts), max(len(gap + rest) for _, gap, rest in parts)
    aligned = [value.rjust(left) + (gap + rest).ljust(right) for value, gap, rest in parts]
    width = max(left + right, min(cell_len(heading), _NARROWEST_LABEL + 4))
    return _Column(heading, aligned, width, numeric=True)


def _span(columns: list[_Column]) -> int:
    return sum(column.width + _GAP for column in columns) - _GAP


def _narrow(labels: list[_Column], room: int) -> None:
    """Take cells from the widest labels, which then wrap, until they fit or are as narrow as reads well."""
    while (
        _span(labels) > room
        and (widest := max(labels, key=lambda label: label.width)).width > _NARROWEST_LABEL
    ):
        widest.width -= 1


def _blocks(table: Table, width: int) -> Iterator[list[_Column]]:
    """Columns that do not fit side by side go on below, with the labels repeated."""
    columns = [(heading, list(cells)) for heading, *cells in zip(table.header, *table.rows, strict=True)]
    labels = [
        _Column(heading, cells, min(width, max(map(cell_len, [heading, *cells]))))
        for heading, cells in columns[: table.labels]
    ]
    numbers = [_number_column(heading, cells) for heading, cells in columns[table.labels :]]
    _narrow(labels, width - _span(numbers) - _GAP)
    spare = width - _span(labels + numbers) - _GAP
    if table.remarks and spare >= _NARROWEST_REMARK:
        numbers.append(_Column("", table.remarks, min(spare, max(map(cell_len, table.remarks))), style="dim"))
    block = list(labels)
    for column in numbers:
        if len(block) > len(labels) and _span([*block, column]) > width:
            yield block
            block = list(labels)
        block.append(column)
    yield block


def _line(columns: list[_Column], texts: list[str], is_cell: bool) -> Iterator[Text]:
    for pieces in zip_longest(*map(_Column.lines, columns, texts), fillvalue=""):
        line = Text(" " * _GAP).join(
            column.padded(piece, is_cell) for column, piece in zip(columns, pieces, strict=True)
        )
        line.rstrip()
        yield line


def table_lines(table: Table, width: int) -> Iterator[Text]:
    for at, columns in enumerate(_blocks(table, width)):
        if at:
            yield Text()
        yield from _line(columns, [column.heading for column in columns], is_cell=False)
        yield Text("─" * _span(columns), "dim")
        for cells in zip(*(column.cells for column in columns), strict=True):
            yield from _line(columns, list(cells), is_cell=True)
