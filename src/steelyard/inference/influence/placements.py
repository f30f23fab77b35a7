"""Where each row stands among the positives' scores, which is all that a ranking metric knows of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from steelyard.jit import in_blocks, inlined_kernel, kernel
from steelyard.rows.column import Array, Floats
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.sorting import sort_key, sort_with_order

ABOVE, TIED, POSITIVE = range(3)
# This many searches take their steps together.
_LANES = 64
# A search starts from a guide, which has an entry for each of this many ranges of the floats.
_RANGES = 1 << 16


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


@inlined_kernel
def _range_of(score: float, low: float, high: float) -> Any:
    """Which range a score lies in. Ranges narrow towards zero as floats do, and never fall as scores rise."""
    first, last = np.float64(sort_key(low + 0.0)), np.float64(sort_key(high + 0.0))
    key = np.float64(sort_key(min(max(score, low), high) + 0.0))
    return np.uint64((key - first) * ((_RANGES - 1) / max(last - first, 1.0)))


@kernel
def _ranges_of(scores: Floats, low: float, high: float) -> Array:
    return np.array([np.int64(_range_of(score, low, high)) for score in scores])


@kernel
def _search(
    rising: Floats, ends: Floats, guide: Array, table: Array, scores: Floats, positive: Array, places: Array
) -> None:
    # Searches that step together and without branches are several times faster than `searchsorted`.
    at, low, high = np.empty(_LANES, np.uint64), ends[0], ends[1]
    for start in range(0, len(scores), _LANES):
        some, left = scores[start : start + _LANES], len(rising) - len(table)
        for lane in range(len(some)):
            at[lane] = guide[_range_of(some[lane], low, high)]
        while left > 1:
            half = np.uint64(left // 2)
            for lane in range(len(some)):
                further = at[lane] + half
                at[lane] = further if rising[further] <= some[lane] else at[lane]
            left -= left // 2
        for lane in range(len(some)):
            places[np.uint64(start + lane)] = table[at[lane], positive[np.uint64(start + lane)]]


@dataclass(frozen=True)
class PlacementTable:
    """The place of a negative and of a positive at each of some `rising` scores, among all the rows.

    The floats between the `ends` are cut into ranges, and `guide` has the last score before each. `rising` is
    padded with as many NaN as a search from there may have to look ahead.
    """

    rising: Floats
    ends: Floats
    guide: Array
    places: Array
    weight_sums: Array

    @classmethod
    def of(cls, ranks: Ranks, code: int, scales: Floats | None) -> "PlacementTable":
        """`ranks` holds all the rows, each at or just below its score. The positives are of class `code`."""
        truth = ranks.truth()
        amounts = ranks.weight_sums() if scales is None else ranks.weight_sums() * scales.take(truth)
        of_all = Placements.of(ranks.scores, truth == code, amounts)
        rising, cell = np.unique(ranks.scores, return_inverse=True)
        places = np.full((len(rising), 2), of_all.places.max(), of_all.places.dtype)
        places[cell, (truth == code).view(np.uint8)] = of_all.places
        # With bins, a row may lie above a score that only the other class has. It takes its own class's next
        # place below, and places fall as scores rise.
        places = np.minimum.accumulate(places)
        ends = rising[[min(2, len(rising) - 1), -1]]  # A lowest score of 0 would waste most of the ranges.
        sizes = np.bincount(_ranges_of(rising, ends[0], ends[1]), minlength=_RANGES)
        guide = np.maximum(sizes.cumsum() - sizes - 1, 0).astype(np.uint32)
        padded = np.append(rising, np.full(sizes.max() + 1, np.nan))
        return cls(padded, ends, guide, places, of_all.weight_sums)

    def of_rows(self, scores: Array, positive: Array) -> Placements:
        """The placements of a block of the rows."""
        scores, marks = np.ascontiguousarray(scores, np.float64), positive.view(np.uint8)
        places = np.empty(len(scores), self.places.dtype)

        def search(span: slice) -> None:
            _search(self.rising, self.ends, self.guide, self.places, scores[span], marks[span], places[span])

        in_blocks(search, len(scores), 1 << 16)
        return Placements(places, self.weight_sums)
