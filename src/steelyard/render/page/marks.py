"""Where the bars, intervals and shades of a table lie, as the CSS variables that draw them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from steelyard.drawing.reach import reach
from steelyard.inference.estimate import Estimate
from steelyard.wording.cells import Cell
from steelyard.wording.table import Mark, Table
from steelyard.wording.view import View


class Scale(NamedTuple):
    """The values at the two ends of a mark."""

    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float]) -> "Scale":
        finite = [value for value in values if math.isfinite(value)]
        return cls(min(finite, default=0), max(finite, default=0))

    @classmethod
    def of_intervals(
        cls, numbers: Iterable[Cell | Estimate], has_unit: bool, references: Iterable[float]
    ) -> "Scale":
        return cls.around(
            [*reach(((one.low, one.value, one.high) for one in numbers), has_unit), *references]
        )

    def place(self, value: float) -> str:
        """The place of a value, in percent of the scale. An infinite bound lies at the end."""
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return f"{100 * min(1, max(0, share)):.3g}"

    def interval(self, number: Cell | Estimate, reference: float = math.nan) -> str:
        """The places of the value, and of the bounds and the reference where they are defined.

        An interval that runs past an end of the scale fades out there.
        """
        places = {"a": number.low, "b": number.high, "v": number.value, "r": reference}
        styles = [f"--{name}:{self.place(at)}" for name, at in places.items() if not math.isnan(at)]
        fades = {"--fade-a:25%": number.low < self.low, "--fade-b:25%": number.high > self.high}
        return ";".join(styles + [style for style, runs_past in fades.items() if runs_past])

    def bar(self, value: float) -> str:
        return f"--a:{self.place(min(0, value))};--b:{self.place(max(0, value))}"


def mark_styles(view: View, table: Table) -> dict[tuple[int, int], str]:
    """The style that draws the mark of each cell that has one, by the cell's row and column."""
    groups: dict[object, list[tuple[int, int, Cell, Mark]]] = {}
    for row, cells in enumerate(table.rows):
        for column, mark in table.marks.items():
            if isinstance(cell := cells[column], Cell) and math.isfinite(cell.value):
                groups.setdefault(_scale_key(view, row, cell, mark), []).append((row, column, cell, mark))
    styles = {}
    for group in groups.values():
        scale = _scale(view, [cell for *_, cell, _ in group], [mark for *_, mark in group])
        total = sum(cell.value for *_, cell, _ in group)
        for row, column, cell, mark in group:
            if mark.kind == "interval":
                styles[row, column] = scale.interval(cell, mark.reference)
            elif mark.kind == "bar":
                styles[row, column] = scale.bar(cell.value)
            elif cell.value:
                # The root keeps a rare mistake visible beside the diagonal.
                styles[row, column] = f"--v:{100 * math.sqrt(cell.value / total):.0f}"
    return styles


def _scale_key(view: View, row: int, cell: Cell, mark: Mark) -> object:
    """Marks with one key share a scale: the shades of a row, the values of a metric, or all plain rates."""
    if mark.kind == "shade":
        return row
    is_rate = cell.metric and math.isnan(mark.reference) and not view.definition(cell.metric).has_unit
    return mark.kind, None if is_rate else cell.metric


def _scale(view: View, cells: list[Cell], marks: list[Mark]) -> Scale:
    """The scale that these cells share. The line of no difference lies in its middle."""
    if marks[0].kind != "interval":
        return Scale.around([0, *(cell.value for cell in cells)])
    has_unit = bool(cells[0].metric) and view.definition(cells[0].metric).has_unit
    scale = Scale.of_intervals(cells, has_unit, (mark.reference for mark in marks))
    middles = {mark.reference for mark in marks if mark.line == "no_difference"}
    return Scale.around([*scale, *(2 * middle - end for middle in middles for end in scale)])
