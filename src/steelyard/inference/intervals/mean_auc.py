"""The interval of a multiclass ROC AUC, which is a mean of AUCs over pairs of classes."""

import numpy as np

from steelyard.inference.estimate import Design, Estimate
from steelyard.inference.intervals.auc import score_interval
from steelyard.inference.intervals.proportions import effective_size
from steelyard.summaries.class_pairs import ClassPairs

# Assumed between a row's placements in other classes' columns, which the summaries do not hold.
_CORRELATION = 0.1


def estimate_mean_auc(
    value: float, pairs: ClassPairs, against_rest: bool, level: float, design: Design
) -> Estimate:
    """The one-against-rest AUC or the one-against-one AUC, with its interval.

    A row counts as a positive in its own class's column and as a negative in the others. Those two parts add
    as if they were perfectly correlated, which errs on the wide side.
    """
    sums = pairs.against_rest if against_rest else pairs.one_against_one
    sizes = effective_size(pairs.weight_sum, pairs.squared_weight_sum)
    as_negative = _CORRELATION * sums.se_as_negative**2 + (1 - _CORRELATION) * sums.variance_as_negative
    by_class = (sums.se_as_positive + np.sqrt(as_negative)) ** 2
    # A class of one row shows no variance, so it takes Newcombe's.
    single_row = (sums.share_as_positive + sums.share_as_negative) ** 2 * value * (1 - value) / 3
    variance = float(np.where(sizes < 1 + 1e-9, single_row, by_class).sum())
    sizes = sizes[pairs.weight_sum > 0]
    half = max(float(len(sizes) ** 2 / (1 / sizes).sum()) / 2, 1.0)
    return score_interval(value, variance, half, half, level, design)
