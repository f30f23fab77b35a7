"""Counts of pairs on a grid, for the plots of a regression."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats

MOST_BINS = 64


@dataclass(frozen=True)
class Axis:
    """Bins that span a range. Their width is a power of two, so wider bins are exact unions of narrower."""

    low: float
    high: float

    @cached_property
    def width(self) -> float:
        finest = max(abs(self.low), abs(self.high), 1e-200) * 2.0**-40
        width = 2.0 ** math.floor(math.log2(max((self.high - self.low) / MOST_BINS, finest)))
        while self.high // width - self.low // width >= MOST_BINS:
            width *= 2
        return width

    def edges(self) -> Floats:
        return np.arange(self.low // self.width, self.high // self.width + 2) * self.width

    def bins_of(self, finer: "Axis") -> Array:
        """The bin here of each bin of an axis within this one."""
        return np.searchsorted(self.edges(), finer.edges()[:-1], "right") - 1

    def __or__(self, other: "Axis") -> "Axis":
        return Axis(min(self.low, other.low), max(self.high, other.high))


@kernel
def _fill(x: Floats, y: Floats, mass: Floats | None, x_edges: Floats, y_edges: Floats) -> Floats:
    grid = np.zeros((len(x_edges) - 1, len(y_edges) - 1))
    x_scale, y_scale = 1 / (x_edges[1] - x_edges[0]), 1 / (y_edges[1] - y_edges[0])
    x_first, y_first = x_edges[0] * x_scale, y_edges[0] * y_scale
    for row in range(len(x)):
        across, up = int(np.floor(x[row] * x_scale) - x_first), int(np.floor(y[row] * y_scale) - y_first)
        grid[across, up] += 1.0 if mass is None else mass[row]
    return grid


@dataclass(frozen=True)
class Histogram:
    """Bounded in size. Its counts are exact, and the same however the rows were batched."""

    x: Axis
    y: Axis
    mass: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats, mass: Floats | None) -> "Histogram":
        across, up = (Axis(float(values.min()), float(values.max())) for values in (x, y))
        return cls(across, up, _fill(x, y, mass, across.edges(), up.edges()))

    def __add__(self, other: "Histogram") -> "Histogram":
        x, y = self.x | other.x, self.y | other.y
        return Histogram(x, y, self._regridded(x, y) + other._regridded(x, y))

    def _regridded(self, x: Axis, y: Axis) -> Floats:
        """The mass in the bins of axes that hold this one's."""
        across, up = len(x.edges()) - 1, len(y.edges()) - 1
        cells = x.bins_of(self.x)[:, None] * up + y.bins_of(self.y)
        return np.bincount(cells.ravel(), self.mass.ravel(), across * up).reshape(across, up)  # type: ignore[return-value]
