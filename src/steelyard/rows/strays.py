"""Scores outside the range from 0 to 1, which keep the other scores from being read as probabilities."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from steelyard.rows.column import Column, Floats
from steelyard.rows.numbers import as_numbers, within
from steelyard.rows.probabilities import HIGHEST_PROBABILITY, LOWEST_PROBABILITY

_MOST_STRAY_SHARE = 0.05


class Strays(NamedTuple):
    """How many rows have such a score, and the value and the place of the first."""

    rows: int
    value: float
    where: str

    def are_few(self, total: int) -> bool:
        """Whether they look like slips among probabilities, and not like scores on another scale."""
        return self.rows <= max(_MOST_STRAY_SHARE * total, 1) and 4 * self.rows <= total


def find_strays(scores: Mapping[str, Column], frequency: Floats | None) -> dict[str, Strays]:
    """The strays of each model that has any."""
    found = {}
    for name, column in scores.items():
        if column.values.ndim > 1:
            continue
        values = column.values if column.categories is None else as_numbers(column)
        if values.dtype.kind == "f" and within(values, LOWEST_PROBABILITY, HIGHEST_PROBABILITY):
            continue
        outside = (values < LOWEST_PROBABILITY) | (values > HIGHEST_PROBABILITY)
        if rows := int(np.count_nonzero(outside) if frequency is None else frequency @ outside):
            first = int(outside.argmax())
            found[name] = Strays(rows, float(str(values[first])), str(column.locate(first)))
    return found


def merge_strays(earlier: dict[str, Strays], later: dict[str, Strays]) -> dict[str, Strays]:
    counted = {
        name: first._replace(rows=first.rows + later[name].rows) if name in later else first
        for name, first in earlier.items()
    }
    return later | counted
