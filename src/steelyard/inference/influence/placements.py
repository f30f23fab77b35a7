"""Where each row stands among the positives' scores, which is all that a ranking metric knows of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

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


@kernel
def _tally(places: Array, amounts: Floats | None, sums: Floats) -> None:
    for row in range(len(places)):
        sums[places[row]] += 1.0 if amounts is None else amounts[row]


@kernel
def _look_up(table: Floats, places: Array, out: Floats) -> None:
    for row in range(len(places)):
        out[row] = table[np.uint64(places[row])]


# The next two turn each place's mass into its influence where it lies, since there may be one for every row.


@kernel
def _to_auc_slopes(table: Floats, auc: float) -> None:
    positives = negatives = hits = alarms = 0.0
    for step in range(len(table)):
        positives += table[step, POSITIVE]
        negatives += table[step, ABOVE] + table[step, TIED]
    for step in range(len(table)):
        tied, here = table[step, TIED], table[step, POSITIVE]
        alarms += table[step, ABOVE] + tied
        # DeLong's placement: the share of the other class that a row is in the right order with.
        table[step, ABOVE] = (hits / positives - auc) / negatives
        table[step, TIED] = ((hits + here / 2) / positives - auc) / negatives
        table[step, POSITIVE] = (1 - (alarms - tied / 2) / negatives - auc) / positives
        hits += here


@kernel
def _to_precision_slopes(table: Floats, average_precision: float) -> None:
    hits = flagged = gain = loss = 0.0
    for step in range(len(table)):
        here = table[step, POSITIVE]
        hits += here
        flagged += here + table[step, ABOVE] + table[step, TIED]
        table[step, POSITIVE], table[step, TIED] = hits / flagged, here / flagged
    # A row moves the precision of every positive at or below its score.
    for step in range(len(table) - 1, -1, -1):
        precision, pull = table[step, POSITIVE], table[step, TIED]
        gain += pull * (1 - precision)
        loss += pull * precision
        table[step, ABOVE] = table[step, TIED] = -loss / hits
        table[step, POSITIVE] = (precision + gain - average_precision) / hits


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

    def at(self, slopes: Floats, span: slice) -> Floats:
        """From slopes by place to those of some rows."""
        out = np.empty(len(self.places[span]))
        _look_up(slopes, self.places[span], out)
        return out

    def auc_slopes(self, amounts: Floats | None, auc: float) -> Floats:
        """By place, the influence of a row there."""
        return self._slopes(_to_auc_slopes, amounts, auc)

    def precision_slopes(self, amounts: Floats | None, average_precision: float) -> Floats:
        return self._slopes(_to_precision_slopes, amounts, average_precision)

    def _slopes(
        self, convert: Callable[[Floats, float], None], amounts: Floats | None, value: float
    ) -> Floats:
        table = np.zeros(3 * self.steps)
        _tally(self.places, amounts, table)
        convert(table.reshape(-1, 3), value)
        return table
