"""Where each row stands among the positives' scores, which is all that a ranking metric knows of it."""

from dataclasses import dataclass

import numpy as np

from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats
from steelyard.summaries.fine_quantiles import last_at_or_below
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.sorting import sort_with_order

ABOVE, TIED, POSITIVE = range(3)


@kernel
def _place(rising: Floats, positive: Array, amounts: Floats | None, places: Array, weight_sums: Array) -> int:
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
            weight_sums[place] += 1 if amounts is None else amounts[at]
        steps += has_positive
    return steps


@kernel
def _look_up(table: Floats, places: Array, found: Floats) -> None:
    """Twice as fast as `take` where the table outgrows the cache."""
    for row in range(len(places)):
        found[row] = table[np.uint64(places[row])]


@kernel
def _auc_gradients(weight_sums: Array, auc: float, gradients: Floats) -> None:
    positives = negatives = hits = alarms = 0.0
    for step in range(len(weight_sums)):
        positives += weight_sums[step, POSITIVE]
        negatives += weight_sums[step, ABOVE] + weight_sums[step, TIED]
    of_positive, of_negative = 1 / positives, 1 / negatives
    for step in range(len(weight_sums)):
        tied, here = weight_sums[step, TIED], weight_sums[step, POSITIVE]
        alarms += weight_sums[step, ABOVE] + tied
        # DeLong's placement: the share of the other class that a row is in the right order with.
        gradients[step, ABOVE] = (hits / positives - auc) * of_negative
        gradients[step, TIED] = ((hits + here / 2) / positives - auc) * of_negative
        gradients[step, POSITIVE] = (1 - (alarms - tied / 2) / negatives - auc) * of_positive
        hits += here


@kernel
def _precision_gradients(weight_sums: Array, average_precision: float, gradients: Floats) -> None:
    hits = flagged = gain = loss = 0.0
    for step in range(len(weight_sums)):
        here = weight_sums[step, POSITIVE]
        hits += here
        flagged += here + weight_sums[step, ABOVE] + weight_sums[step, TIED]
        gradients[step, POSITIVE], gradients[step, TIED] = hits / flagged, here / flagged
    # A row moves the precision of every positive at or below its score.
    for step in range(len(weight_sums) - 1, -1, -1):
        precision, pull = gradients[step, POSITIVE], gradients[step, TIED]
        gain += pull * (1 - precision)
        loss += pull * precision
        gradients[step, ABOVE] = gradients[step, TIED] = -loss / hits
        gradients[step, POSITIVE] = (precision + gain - average_precision) / hits


@dataclass(frozen=True)
class Placements:
    """A step is a distinct score of the positives, from the highest down; a last, empty one lies below all.

    A row's place is 3·step, plus ABOVE for a negative above the step, TIED for one on it, or POSITIVE.
    `weight_sums` is what lies at each place, as [step, kind].
    """

    places: Array
    weight_sums: Array

    @classmethod
    def of(cls, scores: Array, positive: Array, amounts: Floats | None = None) -> "Placements":
        rising, order = sort_with_order(np.ascontiguousarray(scores, np.float64))
        in_order = np.empty(len(order), np.int32 if 3 * len(order) < 2**31 - 3 else np.int64)
        places = np.empty_like(in_order)
        weight_sums = np.zeros(
            3 * (np.count_nonzero(positive) + 1), places.dtype if amounts is None else float
        )
        # Jumps about memory get loops of their own, where many are under way at once: three times as fast.
        amounts = None if amounts is None else amounts.take(order)
        steps = _place(rising, positive.view(np.uint8).take(order), amounts, in_order, weight_sums) + 1
        places[order] = in_order
        return cls(places, weight_sums[: 3 * steps].reshape(steps, 3))

    @classmethod
    def among(
        cls, ranks: Ranks, code: int, scales: Floats | None, scores: Array, positive: Array
    ) -> "Placements":
        """The places of some of the rows, where `ranks` holds all the rows at or just below their scores."""
        truth = ranks.truth()
        amounts = ranks.weight_sums() if scales is None else ranks.weight_sums() * scales.take(truth)
        of_all, (rising, cell) = (
            cls.of(ranks.scores, truth == code, amounts),
            np.unique(ranks.scores, return_inverse=True),
        )
        table = np.zeros(2 * len(rising), of_all.places.dtype)
        table[2 * cell + (truth == code)] = of_all.places
        at = last_at_or_below(rising, scores)
        at *= 2
        at += positive
        return cls(table.take(at), of_all.weight_sums)

    def at(self, gradients: Floats, span: slice) -> Floats:
        """The gradient of each row in the span, looked up in a table of gradients by place."""
        places = self.places[span]
        _look_up(gradients.ravel(), places, found := np.empty(len(places)))
        return found

    def auc_gradients(self, auc: float) -> Floats:
        """The influence on ROC AUC of a row at each place."""
        _auc_gradients(self.weight_sums, auc, gradients := np.empty(self.weight_sums.shape))
        return gradients

    def precision_gradients(self, average_precision: float) -> Floats:
        _precision_gradients(
            self.weight_sums, average_precision, gradients := np.empty(self.weight_sums.shape)
        )
        return gradients
