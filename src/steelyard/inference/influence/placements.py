"""Where each row stands among the positives' scores, which is all that a ranking metric knows of it."""

from dataclasses import dataclass

import numpy as np

from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats
from steelyard.summaries.sorting import sort_with_order

ABOVE, TIED, POSITIVE = range(3)


@kernel
def _place(rising: Floats, positive: Array, amounts: Floats | None, places: Array, masses: Array) -> int:
    steps, top = 0, len(rising)
    while top:
        bottom, has_positive = top - 1, positive[np.uint64(top - 1)]
        while bottom and rising[np.uint64(bottom - 1)] == rising[np.uint64(top - 1)]:
            bottom -= 1
            has_positive |= positive[np.uint64(bottom)]
        while top > bottom:
            top -= 1
            at = np.uint64(top)
            place = np.uint64(3 * steps + has_positive + positive[at])
            places[at] = place
            masses[place] += 1 if amounts is None else amounts[at]
        steps += has_positive
    return steps


@kernel
def _look_up(table: Floats, places: Array, found: Floats) -> None:
    """Twice as fast as `take` where the table outgrows the cache."""
    for row in range(len(places)):
        found[row] = table[np.uint64(places[row])]


@kernel
def _auc_slopes(masses: Array, auc: float, slopes: Floats) -> None:
    positives = negatives = hits = alarms = 0.0
    for step in range(len(masses)):
        positives += masses[step, POSITIVE]
        negatives += masses[step, ABOVE] + masses[step, TIED]
    of_positive, of_negative = 1 / positives, 1 / negatives
    for step in range(len(masses)):
        tied, here = masses[step, TIED], masses[step, POSITIVE]
        alarms += masses[step, ABOVE] + tied
        # DeLong's placement: the share of the other class that a row is in the right order with.
        slopes[step, ABOVE] = (hits / positives - auc) * of_negative
        slopes[step, TIED] = ((hits + here / 2) / positives - auc) * of_negative
        slopes[step, POSITIVE] = (1 - (alarms - tied / 2) / negatives - auc) * of_positive
        hits += here


@kernel
def _precision_slopes(masses: Array, average_precision: float, slopes: Floats) -> None:
    hits = flagged = gain = loss = 0.0
    for step in range(len(masses)):
        here = masses[step, POSITIVE]
        hits += here
        flagged += here + masses[step, ABOVE] + masses[step, TIED]
        slopes[step, POSITIVE], slopes[step, TIED] = hits / flagged, here / flagged
    # A row moves the precision of every positive at or below its score.
    for step in range(len(masses) - 1, -1, -1):
        precision, pull = slopes[step, POSITIVE], slopes[step, TIED]
        gain += pull * (1 - precision)
        loss += pull * precision
        slopes[step, ABOVE] = slopes[step, TIED] = -loss / hits
        slopes[step, POSITIVE] = (precision + gain - average_precision) / hits


@dataclass(frozen=True)
class Placements:
    """A step is a distinct score of the positives, from the highest down; a last, empty one lies below all.

    A row's place is 3·step, plus ABOVE for a negative above the step, TIED for one on it, or POSITIVE.
    `masses` is what lies at each place, as [step, kind].
    """

    places: Array
    masses: Array

    @classmethod
    def of(cls, scores: Array, positive: Array, amounts: Floats | None = None) -> "Placements":
        rising, order = sort_with_order(np.ascontiguousarray(scores, np.float64))
        in_order = np.empty(len(order), np.int32 if 3 * len(order) < 2**31 - 3 else np.int64)
        places = np.empty_like(in_order)
        masses = np.zeros(3 * (np.count_nonzero(positive) + 1), places.dtype if amounts is None else float)
        # Jumps about memory get loops of their own, where many are under way at once: three times as fast.
        amounts = None if amounts is None else amounts.take(order)
        steps = _place(rising, positive.view(np.uint8).take(order), amounts, in_order, masses) + 1
        places[order] = in_order
        return cls(places, masses[: 3 * steps].reshape(steps, 3))

    def at(self, slopes: Floats, span: slice) -> Floats:
        """From slopes by place to those of some rows."""
        places = self.places[span]
        _look_up(slopes.ravel(), places, found := np.empty(len(places)))
        return found

    def auc_slopes(self, auc: float) -> Floats:
        """By place, the influence of a row there."""
        _auc_slopes(self.masses, auc, slopes := np.empty(self.masses.shape))
        return slopes

    def precision_slopes(self, average_precision: float) -> Floats:
        _precision_slopes(self.masses, average_precision, slopes := np.empty(self.masses.shape))
        return slopes
