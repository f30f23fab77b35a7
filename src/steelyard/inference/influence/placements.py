"""Where each row stands among the positives' scores, which is all that a ranking metric knows of it."""

from dataclasses import dataclass

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats
from steelyard.summaries.sorting import sort_with_order

ABOVE, TIED, POSITIVE = range(3)


@kernel
def _place(rising: Floats, order: Array, positive: Array, places: Array) -> int:
    steps, top = 0, len(order)
    while top:
        bottom, has_positive = top - 1, positive[order[top - 1]]
        while bottom and rising[bottom - 1] == rising[top - 1]:
            bottom -= 1
            has_positive |= positive[order[bottom]]
        for at in range(bottom, top):
            places[order[at]] = 3 * steps + has_positive + positive[order[at]]
        steps, top = steps + has_positive, bottom
    return steps


@dataclass(frozen=True)
class Placements:
    """A step is a distinct score of the positives, from the highest down; a last, empty one lies below all.

    A row's place is 3·step, plus ABOVE for a negative above the step, TIED for one on it, or POSITIVE.
    """

    places: Array
    steps: int

    @classmethod
    def of(cls, scores: Array, positive: Array) -> "Placements":
        places = np.empty(len(scores), np.int32 if 3 * len(scores) < 2**31 - 3 else np.int64)
        rising, order = sort_with_order(np.ascontiguousarray(scores, np.float64))
        return cls(places, _place(rising, order, positive.view(np.uint8), places) + 1)

    def sums(self, amounts: Floats | None) -> Floats:
        """The rows' amounts by [kind of place, step]."""
        sums = np.bincount(self.places, amounts, 3 * self.steps)
        return np.ascontiguousarray(sums.reshape(-1, 3).T, np.float64)


def _by_place(above: Floats, tied: Floats, positive: Floats) -> Floats:
    return np.stack([above, tied, positive], axis=1).ravel()


def shares_outranked(sums: Floats) -> Floats:
    """By place, DeLong's placement: the share of the other class that a row is in the wrong order with."""
    above, tied, positive = sums
    negatives, positives = np.cumsum(above + tied), np.cumsum(positive)
    below = (positives[-1] - positives) / positives[-1]
    here = positive / positives[-1]
    return _by_place(below + here, below + here / 2, (negatives - tied / 2) / negatives[-1])


def auc_slopes(sums: Floats, auc: float) -> Floats:
    positives = sums[POSITIVE].sum()
    negatives = sums[:POSITIVE].sum()
    slopes: Floats = (1 - auc - shares_outranked(sums)).reshape(-1, 3) / (negatives, negatives, positives)
    return slopes.ravel()


def precision_slopes(sums: Floats, average_precision: float) -> Floats:
    """A row moves the precision of every positive at or below its score."""
    above, tied, positive = sums
    hits = np.cumsum(positive)
    flagged = hits + np.cumsum(above + tied)
    precision, pull = ratio(hits, flagged), ratio(positive, flagged)
    gain, loss = (np.cumsum((pull * share)[::-1])[::-1] for share in (1 - precision, precision))
    slopes: Floats = _by_place(-loss, -loss, precision + gain - average_precision) / hits[-1]
    return slopes
