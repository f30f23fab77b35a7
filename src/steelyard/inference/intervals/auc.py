"""The interval of ROC AUC: Newcombe's (2006) score interval, scaled to DeLong's variance."""

import numpy as np

from steelyard.inference import corrections
from steelyard.inference.estimate import Design, Estimate, Settings, either, estimate_of
from steelyard.inference.intervals.critical import critical
from steelyard.inference.intervals.proportions import variance_scale, wilson
from steelyard.rows.column import Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.group_axis import Numbers
from steelyard.summaries.walk import RankSums


def class_sizes(sums: RankSums) -> tuple[Floats, Floats]:
    """The effective numbers of positives and of negatives."""
    return (
        effective_size(sums.positives, sums.outranked.squared_weight_sum),
        effective_size(sums.negatives, sums.outranking.squared_weight_sum),
    )


@np.errstate(all="ignore")
def estimate_auc(value: Numbers, sums: RankSums, settings: Settings, design: Design) -> Estimate:
    """The AUC with the score interval, or with DeLong's where that is asked for and has a width."""
    positives, negatives = class_sizes(sums)
    # A class of one row shows no variance, so Newcombe's stands in.
    single_row = np.minimum(positives, negatives) < 1 + 1e-9
    newcombe = newcombe_variance(value, positives, negatives)
    variance = np.where(single_row, newcombe, sum(sums.delong_variances()))
    score = score_interval(value, variance, positives, negatives, settings.level, design)
    if settings.interval != "delong":
        return score
    margin = critical(settings.level, design) * np.sqrt(variance)
    delong = estimate_of(value, value - margin, value + margin, score.se, "delong")
    return either(~single_row & (variance > 1e-30), delong, score)


def newcombe_variance(auc: Numbers, positives: Numbers, negatives: Numbers) -> Numbers:
    """The variance of an AUC, modelled from its value and the sizes of the classes alone."""
    return auc * (1 - auc) / _binomial_size(auc, positives, negatives)


def _binomial_size(auc: Numbers, positives: Numbers, negatives: Numbers) -> Numbers:
    """The n at which auc·(1 − auc)/n is Newcombe's variance."""
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return positives * negatives / (1 + np.maximum((positives + negatives) / 2 - 1, 0) * shape)


@np.errstate(all="ignore")
def score_interval(
    value: Numbers, variance: Numbers, positives: Numbers, negatives: Numbers, level: float, design: Design
) -> Estimate:
    """The score interval of an AUC with this variance. One under ½ is mirrored."""
    auc, z = np.maximum(value, 1 - value), critical(level, design)
    fewer = np.minimum(positives, negatives) / design.design_effect
    doubt = np.minimum(corrections.AUC_SMALL_CLASS / fewer, 1.0)
    newcombe = newcombe_variance(auc, positives, negatives)
    scale = variance_scale(variance, newcombe, fewer * (1 - auc), doubt)
    low = high = auc
    for _ in range(6):  # The size hardly changes with the bound, so this settles at once.
        low = wilson(auc, _binomial_size(low, positives, negatives) / scale, z)[0]
        high = wilson(auc, _binomial_size(high, positives, negatives) / scale, z)[1]
    # The smaller class may hold this share of rows that score like the other class, and show none.
    hard = 1 - ((1 - level) / 2) ** (1 / fewer)
    low = np.minimum(low, auc - np.hypot(z * np.sqrt(variance), doubt * hard * (auc - 0.5)))
    low, high = np.where(value < 0.5, (1 - high, 1 - low), (low, high))
    return estimate_of(value, low, high, np.sqrt(variance * design.design_effect), "auc-score")
