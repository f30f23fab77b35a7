"""Where the rows of a regression lie in a plot, so that the axes can hold them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from steelyard.results.result import Curves
from steelyard.rows.column import Floats

# A row is wild if it lies this many times the span of the middle 80% beyond that span.
_WILD = 3
# Wild rows are left out only if they would make an axis this many times as long.
_STRETCH = 2.5


class Cloud(NamedTuple):
    """Single rows, or the cells of a grid: their centres as [x, y], their counts, and half a cell's size."""

    centres: Floats
    counts: Floats
    half: Floats

    @classmethod
    def of(cls, curves: Curves, residuals: bool) -> "Cloud | None":
        """The truth, or else the residuals, against the predictions."""
        if curves.pairs:
            truth, guess = np.array(curves.pairs).T
            centres = np.column_stack([guess, truth - guess if residuals else truth])
            return cls(centres, np.ones(len(truth)), np.zeros(2))
        if (grid := curves.residuals if residuals else curves.truth) is None:
            return None
        counts, x, y = np.array(grid.counts, float), np.array(grid.x_edges), np.array(grid.y_edges)
        across, up = counts.nonzero()
        half = np.array([x[1] - x[0], y[1] - y[0]]) / 2
        return cls(np.column_stack([x[across], y[up]]) + half, counts[across, up], half)

    def ends(self, side: int, with_wild: bool) -> tuple[float, float]:
        order = self.centres[:, side].argsort()
        values, half = self.centres[order, side], self.half[side]
        low, high = values[
            np.cumsum(self.counts[order]).searchsorted(self.counts.sum() * np.array([0.1, 0.9]))
        ]
        if (reach := _WILD * (high - low + 2 * half)) and not with_wild:
            values = values[(low - reach <= values) & (values <= high + reach)]
        return values[0] - half, values[-1] + half

    def outside(self, low: Floats, high: Floats) -> float:
        """How many rows lie beyond these corners."""
        beyond = (self.centres + self.half < low) | (self.centres - self.half > high)
        return float(self.counts[beyond.any(axis=1)].sum())


def corners_around(clouds: Sequence[Cloud]) -> Floats:
    """The lower left and the upper right corner of axes for all the clouds."""

    def span(side: int) -> tuple[float, float]:
        whole, tame = (np.array([cloud.ends(side, wild) for cloud in clouds]) for wild in (True, False))
        ends = tame if np.ptp(whole) > _STRETCH * np.ptp(tame) else whole
        return ends.min(), ends.max()

    return np.column_stack([span(0), span(1)])
