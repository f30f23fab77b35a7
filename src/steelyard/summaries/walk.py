"""One walk down the sorted scores, which gathers the sums behind AUC, average precision and KS."""

import math
from collections.abc import Sequence
from functools import partial, reduce
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from steelyard.jit import inlined_kernel, kernel
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.ranks import Ranking, Ranks
from steelyard.summaries.searching import class_sums

# Of peaks that differ only by rounding the first counts, so that scaled weights find the same one.
_BEYOND_ROUNDING = 1 + 1e-11


class PowerSums(NamedTuple):
    """Σw², Σw²x and Σw²x² of some value x over one class's rows."""

    squared_weight_sum: Floats
    first: Floats
    second: Floats

    def shifted(self, by: Floats) -> "PowerSums":
        """The sums that x would have if `by` were added to it."""
        return PowerSums(
            self.squared_weight_sum,
            self.first + by * self.squared_weight_sum,
            self.second + by * (2 * self.first + by * self.squared_weight_sum),
        )

    def around(self, centre: Floats) -> Floats:
        """The weighted sum of squares about a centre, Σw²(x − centre)²."""
        return np.maximum(self.shifted(-centre).second, 0)

    def plus(self, other: "PowerSums") -> "PowerSums":
        return PowerSums(*map(np.add, self, other))


class RankSums(NamedTuple):
    """Sums over one range of scores, for a positive class against a negative one.

    With several classes the fields have leading axes: [positive class, negative class].
    """

    positives: Floats
    negatives: Floats
    misordered: Floats
    """The weight of the pairs in which the negative outranks the positive; a tie counts half."""
    outranked: PowerSums
    """Sums over the positives of the negatives' weight above each: DeLong's placements, unscaled."""
    outranking: PowerSums
    """Sums over the negatives of the weight of the positives that each outranks."""
    precision_sum: Floats
    """Sums over the positives of the precision at each one's score."""
    gain: Floats
    """How much `precision_sum` grows with one more positive above this whole range."""
    loss: Floats
    """How much it shrinks with one more negative there."""
    positive_pull: PowerSums
    """Sums over the positives of each one's precision less the `gain` above it; add `gain` for influence."""
    negative_pull: PowerSums
    """Sums over the negatives of the `loss` above each; subtract `loss` for influence."""
    gap: Floats
    """The largest distance between the true and false positive rates, met at `gap_tp` and `gap_fp`."""
    gap_tp: Floats
    gap_fp: Floats

    def then(self, lower: "RankSums") -> "RankSums":
        """The sums over this range and the next one down."""
        wider = lower.gap > self.gap * _BEYOND_ROUNDING
        return RankSums(
            self.positives,
            self.negatives,
            self.misordered + lower.misordered,
            self.outranked.plus(lower.outranked),
            self.outranking.plus(lower.outranking),
            self.precision_sum + lower.precision_sum,
            self.gain + lower.gain,
            self.loss + lower.loss,
            self.positive_pull.plus(lower.positive_pull.shifted(-self.gain)),
            self.negative_pull.plus(lower.negative_pull.shifted(self.loss)),
            np.where(wider, lower.gap, self.gap),
            np.where(wider, lower.gap_tp, self.gap_tp),
            np.where(wider, lower.gap_fp, self.gap_fp),
        )

    def delong_variances(self) -> tuple[Floats, Floats]:
        """The variance of AUC due to the positives, and to the negatives (DeLong and others, 1988).

        Both are NaN where a class has no rows.
        """

        def of_class(placements: PowerSums, weight_sum: Floats) -> Floats:
            size: Floats = effective_size(weight_sum, placements.squared_weight_sum)
            squares = placements.around(self.misordered / weight_sum)
            return squares / (self.positives * self.negatives) ** 2 * size / np.maximum(size - 1, 1)

        with np.errstate(divide="ignore", invalid="ignore"):
            return of_class(self.outranked, self.positives), of_class(self.outranking, self.negatives)

    @classmethod
    def of_table(cls, table: Floats) -> "RankSums":
        """Unpack the kernel's output, whose first axis is the field."""
        (positives, negatives, misordered, precision_sum, gain, loss, gap, gap_tp, gap_fp) = table[:9]
        outranked, outranking, positive_pull, negative_pull = (
            PowerSums(*table[at : at + 3]) for at in (9, 12, 15, 18)
        )
        return cls(
            positives, negatives, misordered, outranked, outranking, precision_sum,
            gain, loss, positive_pull, negative_pull, gap, gap_tp, gap_fp,
        )  # fmt: skip


class RankTotals(NamedTuple):
    """Those of the `RankSums` that the values need, without their intervals."""

    positives: Floats | float
    negatives: Floats | float
    misordered: Floats | float
    precision_sum: Floats | float
    gap: Floats | float


_FIELDS = 21
Sums = tuple[float, float, float]


@kernel
def _add_powers(sums: Sums, squared_weight_sum: float, value: float) -> Sums:
    return (
        sums[0] + squared_weight_sum,
        sums[1] + squared_weight_sum * value,
        sums[2] + squared_weight_sum * value * value,
    )


@inlined_kernel
def _is_above(score: float, cut: float, with_ties: bool) -> bool:
    return (score > cut) | (with_ties & (score == cut))


@inlined_kernel
def _take(
    scores: Floats, weight_sum: Floats | None, squared_weight_sum: Floats | None,
    top: int, bottom: int, cut: float, with_ties: bool, so_far: float,
) -> tuple[int, float, float]:  # fmt: skip
    """Step down past the scores above `cut`: the new top, the weight so far, and their squared weights."""
    first, squares = top, 0.0
    # With a `break` in this loop, Numba counts references to the arrays at every call: four times slower.
    while top > bottom and _is_above(scores[np.uint64(top - 1)], cut, with_ties):
        top -= 1
        if weight_sum is not None:
            so_far += weight_sum[np.uint64(top)]
            squares += (
                weight_sum[np.uint64(top)]
                if squared_weight_sum is None
                else squared_weight_sum[np.uint64(top)]
            )
    if weight_sum is None:
        return top, so_far + (first - top), float(first - top)
    return top, so_far, squares


@inlined_kernel
def _walk_pair(
    scores: Floats, starts: Array, weight_sum: Floats | None, squared_weight_sum: Floats | None,
    tp: float, fp: float, totals: Floats, positive: int, negative: int, auc_only: bool,
) -> tuple[float, ...]:  # fmt: skip
    """Every field, given the weight above. The compiler drops the sums that a caller leaves unread.

    With `auc_only`, all the positives down to the next negative are one step, which spoils the precisions.
    """
    all_positive, all_negative = totals[positive], totals[negative]
    at, end = starts[positive + 1], starts[positive]
    other, other_end = starts[negative + 1], starts[negative]
    misordered = precision_sum = gain = loss = gap = gap_tp = gap_fp = 0.0
    outranked = outranking = positive_pull = negative_pull = (0.0, 0.0, 0.0)
    while True:
        score = scores[np.uint64(at - 1)] if at > end else -np.inf
        # The negatives strictly between the last positive score and this one.
        other, fp_before, squares = _take(
            scores, weight_sum, squared_weight_sum, other, other_end, score, False, fp
        )
        outranking = _add_powers(outranking, squares, all_positive - tp)
        negative_pull = _add_powers(negative_pull, squares, loss)
        if at == end:
            break
        tp_before = tp
        cut = (scores[np.uint64(other - 1)] if other > other_end else -np.inf) if auc_only else score
        at, tp, positive_squares = _take(
            scores, weight_sum, squared_weight_sum, at, end, cut, cut == score, tp
        )
        other, fp, tied_squares = _take(
            scores, weight_sum, squared_weight_sum, other, other_end, score, True, fp_before
        )
        here, passed = tp - tp_before, (fp + fp_before) / 2
        misordered += here * passed
        outranked = _add_powers(outranked, positive_squares, passed)
        outranking = _add_powers(outranking, tied_squares, all_positive - (tp + tp_before) / 2)
        per_row = 1 / (tp + fp) if tp + fp > 0 else 0.0
        precision = tp * per_row if fp > 0 else 1.0
        precision_sum += here * precision
        positive_pull = _add_powers(positive_pull, positive_squares, precision - gain)
        negative_pull = _add_powers(negative_pull, tied_squares, loss)
        gain += here * (1 - precision) * per_row
        loss += here * precision * per_row
        distance = abs(tp_before * all_negative - fp_before * all_positive)
        if distance > gap * _BEYOND_ROUNDING:
            gap, gap_tp, gap_fp = distance, tp_before, fp_before
        distance = abs(tp * all_negative - fp * all_positive)
        if distance > gap * _BEYOND_ROUNDING:
            gap, gap_tp, gap_fp = distance, tp, fp
    gap /= all_positive * all_negative
    plain = (all_positive, all_negative, misordered, precision_sum, gain, loss, gap, gap_tp, gap_fp)
    return plain + outranked + outranking + positive_pull + negative_pull


@kernel
def _walk(
    scores: Floats, starts: Array, weight_sum: Floats | None, squared_weight_sum: Floats | None,
    above: Floats, totals: Floats, positives: Array, negatives: Array, every_field: bool | None,
) -> Floats:  # fmt: skip
    table = np.zeros((_FIELDS, len(negatives)))
    for column, negative in enumerate(negatives):
        positive = positives[column * len(positives) // len(negatives)]
        tp, fp = above[positive], above[negative]
        sums = _walk_pair(
            scores,
            starts,
            weight_sum,
            squared_weight_sum,
            tp,
            fp,
            totals,
            positive,
            negative,
            every_field is None,
        )
        if every_field is None:  # The compiler then drops the other sums.
            for field, value in enumerate(sums[:3]):
                table[field, column] = value
            for field, value in enumerate(sums[9:15]):
                table[9 + field, column] = value
        else:
            for field, value in enumerate(sums):
                table[field, column] = value
    return table


@kernel
def _walk_totals(
    scores: Floats, starts: Array, weight_sum: Floats | None, with_gap: bool | None
) -> tuple[float, ...]:
    sums = _walk_pair(scores, starts, weight_sum, None, 0.0, 0.0, class_sums(weight_sum, starts), 1, 0, False)
    return sums[0], sums[1], sums[2], sums[3], np.nan if with_gap is None else sums[6]


def walk_part(positives: Array, negatives: Array, part: Ranks, auc_only: bool = False) -> Floats:
    """The sums of `walk_against` within one part of a ranking, as a table."""
    entries = (part.scores, part.starts, part.weight_sum, part.squared_weight_sum)
    pairs = positives.ravel(), negatives.ravel()
    table = _walk(*entries, part.weight_above, part.weight_in_all, *pairs, None if auc_only else True)
    return table.reshape(_FIELDS, *negatives.shape)


def walk_against(
    ranking: Ranking, positives: Array | int, negatives: Array, auc_only: bool = False
) -> RankSums:
    """Each of the `positives` against its own line of the `negatives`, whose shape the fields take.

    With `auc_only`, the sums that neither the AUC nor its variance reads are left at zero.
    """
    work = partial(walk_part, np.array(positives), np.array(negatives))
    tables = ranking.map(partial(work, auc_only=True) if auc_only else work)
    return reduce(RankSums.then, map(RankSums.of_table, tables))


def walk(ranking: Ranking, shape: tuple[int, ...] = ()) -> RankSums:
    """Class 1 against class 0. With a `shape` of groups, the ranking holds each one's classes in turn."""
    negatives = 2 * np.arange(math.prod(shape)).reshape(shape)
    return walk_against(ranking, negatives + 1, negatives)


def walk_totals(ranks: Ranks, with_gap: bool = False) -> RankTotals:
    """The totals of a whole ranking in memory. KS's `gap` is costly, so it is NaN unless asked for."""
    return RankTotals(*_walk_totals(ranks.scores, ranks.starts, ranks.weight_sum, with_gap or None))


def walk_columns(rankings: Sequence[Ranking], positives: Array, negatives: Array) -> RankSums:
    """Each of the `positives`, by its own class's column, against its line of `negatives`, for the AUC.

    The positives come in the order of their columns. In rankings of many groups, a code is the group's number
    times the number of columns, plus the class.
    """
    columns, firsts = np.unique(positives % len(rankings), return_index=True)
    spans = starmap(slice, pairwise([*firsts.tolist(), len(positives)]))
    rows = [
        walk_against(rankings[column], positives[span], negatives[span], auc_only=True)
        for column, span in zip(columns.tolist(), spans, strict=True)
    ]
    joined: list[Any] = [
        PowerSums(*map(np.concatenate, zip(*field, strict=True)))
        if isinstance(field[0], PowerSums)
        else np.concatenate(field)
        for field in zip(*rows, strict=True)
    ]
    return RankSums(*joined)
