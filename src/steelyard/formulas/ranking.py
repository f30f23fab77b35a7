"""Metrics of how scores order the rows. Each is NaN where a class that it needs has no rows."""

import math
from typing import Any

import numpy as np

from steelyard.formulas.counts import class_mean, ratio
from steelyard.rows.column import Floats
from steelyard.summaries.class_pairs import ClassPairs, PairSums
from steelyard.summaries.curve import ThresholdCounts, trapezoids
from steelyard.summaries.walk import RankSums, RankTotals


def roc_auc(sums: RankSums | RankTotals) -> Floats:
    """The chance that a positive outranks a negative, ties counting half (Hanley and McNeil, 1982)."""
    pairs: Any = sums.positives * sums.negatives
    return ratio(abs(pairs - sums.misordered), pairs)  # Rounding may leave a zero just below it.


def partial_auc(curve: ThresholdCounts, max_fpr: float) -> float:
    """The area up to a false positive rate, rescaled so that chance scores ½ and the best 1 (McClish)."""
    negatives, positives = float(curve.fp[-1]), float(curve.tp[-1])
    if not (negatives and positives):
        return math.nan
    edge = max_fpr * negatives
    inside = int(curve.fp.searchsorted(edge))
    fp, tp = curve.fp[inside - 1 : inside + 1], curve.tp[inside - 1 : inside + 1]
    last_step = (edge - fp[0]) * (tp[0] + np.interp(edge, fp, tp)) / 2
    area = (trapezoids(curve.fp[:inside], curve.tp[:inside])[0] + last_step) / (negatives * positives)
    return standardized_area(area, max_fpr)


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
