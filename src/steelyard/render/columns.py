"""Fitting text and tables to a terminal's width, so that Chinese wraps well and no number is cut."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from rich import box
from rich.cells import cell_len, chop_cells
from rich.console import Console, ConsoleOptions
from rich.measure import Measurement
from rich.table import Table as RichTable
from rich.text import Text

from steelyard.wording.cells import Cell
from steelyard.wording.table import Table

# Widths are in terminal cells, of which a Chinese character takes two.
_GAP = 2
_NARROWEST_LABEL = 14
_WIDEST_HEADING = 18
_NARROWEST_REMARK = 44
_WIDE = "\u2e80-\u9fff\uff00-\uffef"
_CLOSING = "，。；：、）”！？"
# Lines break after a space or a Chinese character, but not before closing punctuation or inside an option.
_UNBREAKABLE = re.compile(rf"[（“]*(?:`[^`]{{1,30}}`[.,]?|[{_WIDE}]|[^ {_WIDE}]+)[{_CLOSING}]* *| +")


def wrap(text: str, width: int) -> list[str]:
    """Break text into lines. Rich breaks only at spaces where it can, which leaves Chinese ragged."""
    lines = [""]
    for word in _UNBREAKABLE.findall(text):
        for piece in chop_cells(word, width) if cell_len(word.rstrip()) > width else [word]:
            if lines[-1] and cell_len(lines[-1] + piece.rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return [line.rstrip() for line in lines]


@dataclass
class _Words:
    """A cell of text. The lines after its first are indented, so that none passes for a row of its own."""

    text: str

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(1, cell_len(self.text))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        first = wrap(self.text, options.max_width)[0]
        rest = wrap(self.text[len(first) :].lstrip(), options.max_width - 1)
        yield Text("\n ".join([first, *filter(None, rest)]))


@dataclass
class _Numbers:
    """A column of numbers, which is never narrowed."""

    heading: str
    cells: list[str]
    widest_heading: int = _WIDEST_HEADING

    @property
    def width(self) -> int:
        widest = max(cell_len(line) for cell in self.cells for line in cell.split("\n"))
        return max(widest, min(cell_len(self.heading), self.widest_heading), 2)


def _aligned(cells: list[str]) -> list[str]:
    """Pad the intervals, so that the values before them line up on the right."""
    parts = [cell.partition(" ") if isinstance(cell, Cell) else (cell, "", "") for cell in cells]
    right = max(len(gap + rest) for _, gap, rest in parts)
    return [value + (gap + rest).ljust(right) for value, gap, rest in parts]


def _span(columns: list[_Numbers]) -> int:
    return sum(column.width + _GAP for column in columns)


def _blocks(columns: list[list[str]], width: int) -> list[list[_Numbers]]:
    """Group the columns to fit: in one block, else with each interval under its value, else in several."""
    for widest_heading in (width, _WIDEST_HEADING):
        side_by_side = [_Numbers(heading, _aligned(cells), widest_heading) for heading, *cells in columns]
        if _span(side_by_side) <= width:
            return [side_by_side]
    blocks: list[list[_Numbers]] = [[]]
    for heading, *cells in columns:
        column = _Numbers(heading, [cell.replace(" [", "\n[") for cell in cells])
        if blocks[-1] and _span([*blocks[-1], column]) > width:
            blocks.append([])
        blocks[-1].append(column)
    return blocks


def _styled(number: str, width: int) -> Text:
    # Rich would strip the padding that lines the values up before it moved them to the right.
    text = Text(
        "\n".join(" " * (width - cell_len(line)) + line for line in number.split("\n")), justify="left"
    )
    text.highlight_regex(r"\[.*\]", "dim")
    text.highlight_regex(r"\*", "bold yellow")
    return text


def table_lines(table: Table, width: int) -> Iterator[Text]:
    """Lay out a table. Numbers that do not fit side by side go on below, with the labels repeated."""
    columns = [list(column) for column in zip(table.header, *table.rows, strict=True)]
    labels = columns[: table.labels]
    widths = [max(map(cell_len, column)) for column in labels]
    narrowest = sum(min(each, _NARROWEST_LABEL) + _GAP for each in widths) - _GAP
    for at, block in enumerate(_blocks(columns[table.labels :], width - narrowest)):
        grid = RichTable(
            box=box.SIMPLE_HEAD, border_style="dim", show_edge=False, padding=(0, 1, 0, 0), pad_edge=False
        )
        for heading, *_ in labels:
            grid.add_column(_Words(heading))
        for column in block:
            grid.add_column(_Words(column.heading), justify="right", width=column.width)
        cells: list[list[_Words | Text]] = [list(map(_Words, column[1:])) for column in labels]
        cells += [[_styled(cell, column.width) for cell in column.cells] for column in block]
        if table.remarks and width - sum(widths) - _GAP * len(widths) - _span(block) >= _NARROWEST_REMARK:
            grid.add_column(style="dim")
            cells.append(list(map(_Words, table.remarks)))
        for row in zip(*cells, strict=True):
            grid.add_row(*row)
        if at:
            yield Text()
        yield from _rendered(grid, max(width, narrowest + _span(block)))


def _rendered(grid: RichTable, width: int) -> Iterator[Text]:
    """Draw a table as lines with no trailing spaces, whatever the terminal of this process is."""
    console = Console(file=io.StringIO(), legacy_windows=False)
    for segments in console.render_lines(grid, console.options.update(width=width), pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        yield line
