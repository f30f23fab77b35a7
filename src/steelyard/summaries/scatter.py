"""What the plots of a regression are drawn from."""

import operator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from steelyard.jit import in_blocks
from steelyard.rows.column import Floats
from steelyard.rows.weights import Weights
from steelyard.summaries.histogram import Histogram

MOST_PAIRS = 2_000
# Small enough to stay in cache, and large enough that merging the grids costs little.
_BLOCK = 1 << 18


@dataclass(frozen=True)
class Scatter:
    """The truth and the residual, each against the prediction; and the rows themselves while they are few."""

    truth: Histogram
    residuals: Histogram
    pairs: Floats | None

    @classmethod
    def of(cls, truth: Floats, predicted: Floats, weights: Weights) -> "Scatter":
        def block(rows: slice) -> Scatter:
            across, up, mass = predicted[rows], truth[rows], weights.take(rows).mass
            return cls(Histogram.of(across, up, mass), Histogram.of(across, up - across, mass), None)

        grids: Scatter = reduce(operator.add, in_blocks(block, len(truth), _BLOCK))
        if weights.count(len(truth)) > MOST_PAIRS:
            return grids
        repeats = 1 if weights.frequency is None else weights.frequency.astype(int)
        pairs = np.repeat(np.column_stack([truth, predicted]), repeats, axis=0)
        return cls(grids.truth, grids.residuals, _in_order(pairs))

    def __add__(self, other: "Scatter") -> "Scatter":
        mine, theirs, pairs = self.pairs, other.pairs, None
        if mine is not None and theirs is not None and len(mine) + len(theirs) <= MOST_PAIRS:
            pairs = _in_order(np.concatenate([mine, theirs]))
        return Scatter(self.truth + other.truth, self.residuals + other.residuals, pairs)


def _in_order(pairs: Floats) -> Floats:
    """Sorted, so that a report tells nothing of the rows' order."""
    return pairs[np.lexsort(pairs.T[::-1])]
