"""Intervals of ROC AUC: Newcombe's (2006) score interval, scaled to DeLong's variance."""

import math

from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.intervals.critical import critical
from steelyard.inference.intervals.proportions import effective_size, wilson
from steelyard.rows.column import Floats
from steelyard.summaries.walk import RankSums

# Up to this many rows in the smaller class, a sample may well hold none of the hard cases.
_FEW = 100


def class_sizes(sums: RankSums) -> tuple[Floats, Floats]:
    """The effective numbers of positives and of negatives."""
    return (
        effective_size(sums.positives, sums.outranked.squared_weight_sum),
        effective_size(sums.negatives, sums.outranking.squared_weight_sum),
    )


def estimate_auc(value: float, sums: RankSums, settings: Settings, design: Design) -> Estimate:
    positives, negatives = map(float, class_sizes(sums))
    variance = float(sum(sums.delong_variances()))
    if min(positives, negatives) < 1 + 1e-9:  # One row shows no spread.
        variance = value * (1 - value) / _binomial_size(value, positives, negatives)
    elif settings.interval == "delong" and variance > 1e-30:
        reach = critical(settings.level, design) * math.sqrt(variance)
        return Estimate(
            value, value - reach, value + reach, math.sqrt(variance * design.design_effect), "delong"
        )
    return score_interval(value, variance, positives, negatives, settings.level, design)


def _binomial_size(auc: float, positives: float, negatives: float) -> float:
    """The n at which auc·(1 − auc)/n is Newcombe's variance."""
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return positives * negatives / (1 + max((positives + negatives) / 2 - 1, 0) * shape)


def score_interval(
    value: float, variance: float, positives: float, negatives: float, level: float, design: Design
) -> Estimate:
    auc, z = max(value, 1 - value), critical(level, design)
    fewer = min(positives, negatives) / design.design_effect
    doubt = min(_FEW / fewer, 1.0)
    modelled = auc * (1 - auc) / _binomial_size(auc, positives, negatives)
    found = variance / modelled if modelled > 0 else 1.0
    # The variance found counts by the errors that it rests on, and is never talked down by the model.
    errors = fewer * (1 - auc)
    scale = max((errors * found + doubt) / (errors + doubt), found)
    low = high = auc
    for _ in range(6):  # The size hardly changes with the bound, so this settles at once.
        low = wilson(auc, _binomial_size(low, positives, negatives) / scale, z)[0]
        high = wilson(auc, _binomial_size(high, positives, negatives) / scale, z)[1]
    # The smaller class may hold this share of rows that score like the other class, and show none.
    hard = 1 - ((1 - level) / 2) ** (1 / fewer)
    low = min(low, auc - math.hypot(z * math.sqrt(variance), doubt * hard * (auc - 0.5)))
    if value < 0.5:
        low, high = 1 - high, 1 - low
    return Estimate(value, low, high, math.sqrt(variance * design.design_effect), "auc-score")
