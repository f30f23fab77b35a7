"""How each label's scores order the rows, and each row's influence on that."""

from typing import NamedTuple

import numpy as np

from steelyard.formulas.ranking import average_precision, roc_auc
from steelyard.inference.influence.placements import ABOVE, POSITIVE, Placements
from steelyard.jit import in_threads, kernel
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import Weights
from steelyard.summaries.group_axis import stacked
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.walk import RankSums, walk

_BUCKETS_A_STEP = 4
# The labels are dealt into this many jobs whatever the threads, so that rounding does not depend on them.
_JOBS = 4


class LabelRankings(NamedTuple):
    """`sums` has the label as its axis. Each influence is a row's on the sum of the labels' values."""

    sums: RankSums
    auc_influence: Floats
    precision_influence: Floats


@kernel
def _place(
    steps: Floats, scores: Array, truth: Array, amounts: Floats | None, places: Array, weight_sums: Floats
) -> None:
    """Fill in `Placements`, given the positives' distinct scores in rising order.

    Most labels are rare, so looking each row up among those few is much faster than sorting all the rows.
    A table of even buckets leaves few steps, and mostly none, to search among.
    """
    count, last = len(steps), _BUCKETS_A_STEP * len(steps) + 1
    lowest = steps[0] / 2
    scale = min((last - 2) / (steps[-1] / 2 - lowest), 1e300)
    firsts = np.zeros(last + 2, np.uint32)
    for step in steps:
        firsts[np.uint64(min((step / 2 - lowest) * scale + 1, last)) + np.uint64(1)] += 1
    for at in range(last + 1):
        firsts[at + 1] += firsts[at]
    for row in range(len(scores)):
        score = np.float64(scores[row])
        bucket = np.uint64(min(max((score / 2 - lowest) * scale + 1, 0.0), last))
        low, high = np.int64(firsts[bucket]), np.int64(firsts[bucket + np.uint64(1)])
        tied = 0
        while low < high:
            middle = (low + high) >> 1
            tied |= steps[np.uint64(middle)] == score
            below = steps[np.uint64(middle)] <= score
            low, high = (middle + 1 if below else low), (high if below else middle)
        place = np.uint64(3 * (count - low) + tied + truth[row])
        places[row] = place
        weight_sums[place] += 1.0 if amounts is None else amounts[row]


@kernel
def _add_influences(places: Array, of_auc: Floats, of_precision: Floats, totals: Floats) -> None:
    for row in range(len(places)):
        totals[0, row] += of_auc[places[row]]
        totals[1, row] += of_precision[places[row]]


@kernel
def _positive_scores(scores: Array, truth: Array, found: Floats) -> int:
    count = 0
    for row in range(len(scores)):
        found[np.uint64(count)] = scores[row]
        count += truth[row]
    return count


def _as_ranks(weight_sums: Floats, squared_weight_sums: Floats | None) -> Ranks:
    """A ranking that orders the two classes as the rows do, with one entry for each place."""
    steps = len(weight_sums)

    def entries(by_place: Floats) -> Floats:
        return np.concatenate([by_place[:, ABOVE:POSITIVE].ravel()[::-1], by_place[-2::-1, POSITIVE]])

    scores = np.concatenate([np.arange(2.0 * steps), np.arange(2.0, 2 * steps, 2)])
    squared = None if squared_weight_sums is None else entries(squared_weight_sums)
    return Ranks(scores, np.array([0, 2 * steps, 3 * steps - 1]), entries(weight_sums), squared)


@np.errstate(all="ignore")
def rank_labels(truth: Array, scores: Array, weights: Weights) -> LabelRankings:
    """From the truth and the scores as [label, row]."""
    rows = truth.shape[1]

    def rank(labels: Array) -> tuple[list[RankSums], Floats]:
        found, totals = [], np.zeros((2, rows))
        places, buffer = np.empty(rows, np.uint32), np.empty(rows)
        for label in labels.tolist():
            steps = np.unique(buffer[: _positive_scores(scores[label], truth[label], buffer)])
            by_place = np.zeros((len(steps) + 1, 3))
            if len(steps):
                _place(steps, scores[label], truth[label], weights.weight_sum, places, by_place.ravel())
            squared: Array | None = None
            if len(steps) and weights.squared_weight_sum is not None:
                squared = np.bincount(places, weights.squared_weight_sum, by_place.size).reshape(-1, 3)
            found.append(sums := walk(_as_ranks(by_place, squared)))
            if np.isfinite(auc := float(roc_auc(sums))):
                placed = Placements(places, by_place)
                of_precision = placed.precision_gradients(float(average_precision(sums)))
                _add_influences(places, placed.auc_gradients(auc).ravel(), of_precision.ravel(), totals)
        return found, totals

    jobs = in_threads(rank, np.array_split(np.arange(len(truth)), min(_JOBS, len(truth))), truth.size)
    auc_influence, precision_influence = np.sum([totals for _, totals in jobs], axis=0)
    return LabelRankings(
        stacked([sums for found, _ in jobs for sums in found]), auc_influence, precision_influence
    )
