"""Metrics of how scores order the rows. Each is NaN where a class that it needs has no rows."""

import math
from functools import partial
from typing import Any

import numpy as np

from steelyard.formulas.counts import class_mean, ratio
from steelyard.rows.column import Floats
from steelyard.summaries.class_pairs import ClassPairs, PairSums
from steelyard.summaries.curve import ThresholdCounts, trapezoids
from steelyard.summaries.ranks import Ranking, Ranks
from steelyard.summaries.walk import RankSums, RankTotals


def roc_auc(sums: RankSums | RankTotals) -> Floats:
    """The chance that a positive outranks a negative, ties counting half (Hanley and McNeil, 1982)."""
    pairs: Any = sums.positives * sums.negatives
    return ratio(abs(pairs - sums.misordered), pairs)  # Rounding may leave a zero just below it.


def partial_auc(ranking: Ranking, max_fpr: float) -> float:
    """The area up to a false positive rate, rescaled so that chance scores ½ and the best 1 (McClish)."""
    pairs = float(ranking.whole.weight_sum.prod())
    return (
        standardized_area(sum(ranking.map(partial(_pairs_up_to, max_fpr))) / pairs, max_fpr)
        if pairs
        else math.nan
    )


def _pairs_up_to(max_fpr: float, part: Ranks) -> float:
    """The area under this part of the curve, in pairs of rows."""
    fp_above, tp_above = part.weight_above
    edge = min(max_fpr * part.weight_in_all[0] - fp_above, part.own.weight_sum[0])
    if edge <= 0:
        return 0.0
    curve = ThresholdCounts.of(part)
    inside = min(int(curve.fp.searchsorted(edge)), len(curve.fp) - 1)
    fp, tp = curve.fp[inside - 1 : inside + 1], curve.tp[inside - 1 : inside + 1]
    last_step = (edge - fp[0]) * (tp[0] + np.interp(edge, fp, tp)) / 2
    return float(trapezoids(curve.fp[:inside], curve.tp[:inside])[0] + last_step + edge * tp_above)


def standardized_area(area: float, max_fpr: float) -> float:
    """An area up to `max_fpr` on McClish's scale, where chance scores ½ and the best 1."""
    chance = max_fpr**2 / 2
    return float(1 + (area - chance) / (max_fpr - chance)) / 2


def average_precision(sums: RankSums | RankTotals) -> Floats:
    """The precision at each positive's score, averaged: a sum of steps, since trapezoids overstate it."""
    return np.minimum(ratio(sums.precision_sum, sums.positives), 1.0)


def ks(sums: RankSums | RankTotals) -> Floats:
    """The Kolmogorov-Smirnov distance between the two classes' scores."""
    return np.minimum(sums.gap, 1)


def class_aucs(sums: PairSums) -> Floats:
    """For each class, the mean AUC of its own column against the other classes."""
    return 1 - np.minimum(ratio(sums.misordered_as_positive, sums.share_as_positive), 1)


def class_aucs_as_negative(sums: PairSums) -> Floats:
    """For each class, the mean AUC of the other classes' columns against it."""
    return 1 - np.minimum(ratio(sums.misordered_as_negative, sums.share_as_negative), 1)


def roc_auc_ovr(pairs: ClassPairs) -> Floats:
    """The mean over the classes of each one's AUC against all other rows."""
    return class_mean(class_aucs(pairs.against_rest))


def roc_auc_ovo(pairs: ClassPairs, class_weights: Floats | None = None) -> Floats:
    """Hand and Till's (2001) mean over all pairs of classes. A pair may count by its two classes' weights."""
    sums = pairs.one_against_one
    return class_mean((class_aucs(sums) + class_aucs_as_negative(sums)) / 2, class_weights)
