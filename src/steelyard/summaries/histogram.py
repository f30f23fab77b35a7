"""Counts of pairs on a grid, for the plots of a regression."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from steelyard.jit import in_blocks, kernel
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
def _fill(x: Floats, y: Floats, weight_sum: Floats | None, x_edges: Floats, y_edges: Floats) -> Floats:
    grid = np.zeros((len(x_edges) - 1, len(y_edges) - 1))
    x_scale, y_scale = 1 / (x_edges[1] - x_edges[0]), 1 / (y_edges[1] - y_edges[0])
    x_first, y_first = x_edges[0] * x_scale, y_edges[0] * y_scale
    for row in range(len(x)):
        across = np.uint32(np.int32(np.floor(x[row] * x_scale) - x_first))
        up = np.uint32(np.int32(np.floor(y[row] * y_scale) - y_first))
        grid[across, up] += 1.0 if weight_sum is None else weight_sum[row]
    return grid


@dataclass(frozen=True)
class Histogram:
    """Bounded in size. Its counts are exact, and the same however the rows were batched."""

    x: Axis
    y: Axis
    weight_sum: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats, weight_sum: Floats | None, across: Axis, up: Axis) -> "Histogram":
        """Count the points in each bin of the two axes, which must span the values."""
        edges = across.edges(), up.edges()

        def block(rows: slice) -> Floats:
            return _fill(x[rows], y[rows], None if weight_sum is None else weight_sum[rows], *edges)

        return cls(across, up, reduce(np.add, in_blocks(block, len(x))))

    @classmethod
    def merged(cls, parts: Sequence["Histogram"]) -> "Histogram":
        x, y = (
            reduce(Axis.__or__, [part.x for part in parts]),
            reduce(Axis.__or__, [part.y for part in parts]),
        )
        return cls(x, y, reduce(np.add, (part._regridded(x, y) for part in parts)))

    def _regridded(self, x: Axis, y: Axis) -> Floats:
        """The sums of weights in the bins of axes that hold this one's."""
        across, up = len(x.edges()) - 1, len(y.edges()) - 1
        cells = x.bins_of(self.x)[:, None] * up + y.bins_of(self.y)
        return np.bincount(cells.ravel(), self.weight_sum.ravel(), across * up).reshape(across, up)  # type: ignore[return-value]
