"""Cutting a numeric `by` column at its quartiles."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from steelyard.rows.classes import tidy
from steelyard.rows.column import Column, Floats, Label
from steelyard.rows.dropping import without_missing
from steelyard.rows.numbers import as_floats

# A column with more distinct numbers than this is cut.
MOST_UNCUT_NUMBERS = 20


@dataclass(frozen=True)
class Quartiles:
    """The rising edges between the slices, and the name of each slice. A slice includes its upper edge."""

    edges: Floats
    names: list[Label]

    @classmethod
    def of(
        cls, rows: float, value_at: Callable[[Floats], Floats], rows_up_to: Callable[[Floats], Floats]
    ) -> "Quartiles":
        """From values that may lie anywhere, given the two directions of their cumulative count.

        `value_at(n)` is the lowest value with n rows or more at or below it, and `rows_up_to` counts those.
        """
        # An edge at the largest value would leave nothing above it.
        below_largest = rows_up_to(np.nextafter(value_at(np.array([rows])), -np.inf))
        edges = np.unique(value_at(np.minimum(rows * np.array([0.25, 0.5, 0.75]), below_largest)))
        marks = list(map(_short_edge, edges.tolist(), value_at(rows_up_to(edges) + 0.5).tolist()))
        middle = [f"({low}, {high}]" for low, high in pairwise(marks)]
        return cls(edges, [f"≤ {marks[0]}", *middle, f"> {marks[-1]}"])

    @classmethod
    def of_values(cls, values: Floats, frequency: Floats | None) -> "Quartiles":
        if frequency is None:
            rising, reached = np.sort(values), np.arange(len(values) + 1.0)
        else:
            order = np.argsort(values)
            rising, reached = values[order], np.append(0.0, np.cumsum(frequency[order]))
        return cls.of(
            reached[-1],
            lambda rows: rising[reached[1:].searchsorted(rows)],
            lambda edges: reached[rising.searchsorted(edges, "right")],
        )

    def cut(self, column: Column) -> Column:
        """The column with the name of its slice in place of each number. Missing values stay missing."""
        present, rows = without_missing(column)
        codes, absent = np.zeros(len(column), np.uint8), np.ones(len(column), bool)
        codes[rows], absent[rows] = self.edges.searchsorted(as_floats(present)), False
        return replace(column, values=codes, categories=self.names, absent=absent, nominal=True, ordered=True)


def _short_edge(edge: float, next_value: float) -> str:
    """The edge with as few digits as keep every row in its slice."""
    for digits in range(3, 17):
        for candidate in (edge, (edge + next_value) / 2):
            if edge <= (short := float(f"{candidate:.{digits}g}")) < next_value:
                return str(tidy(short))
    return str(edge)
