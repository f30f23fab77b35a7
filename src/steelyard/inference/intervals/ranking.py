"""Intervals of average precision and of KS. Both estimates run high, so their lower bounds reach further."""

import math

from steelyard.inference.estimate import Design, Estimate
from steelyard.inference.intervals.auc import class_sizes
from steelyard.inference.intervals.critical import critical
from steelyard.inference.intervals.proportions import wilson
from steelyard.summaries.walk import RankSums

# The binomial variance counts as much as this many errors do for the variance that the rows show.
_PRIOR_ERRORS = 3.0
# Takes z to about Kolmogorov's critical value where the classes do not differ.
_PEAK_ALLOWANCE = 1.5


def estimate_average_precision(value: float, sums: RankSums, level: float, design: Design) -> Estimate:
    """Wilson's interval, at the size that gives the variance of the rows' influences."""
    weight_sum, z = float(sums.positives), critical(level, design)
    of_positive = float(sums.outranked.squared_weight_sum) / weight_sum
    of_negative = float(sums.outranking.squared_weight_sum / sums.negatives) if sums.negatives else 0.0
    # Where negatives weigh more, each one that the sample missed near the top costs more precision.
    positives = weight_sum / (of_positive + value * max(of_negative - of_positive, 0))
    pulls = sums.positive_pull.around(value - sums.gain) + sums.negative_pull.around(sums.loss)
    variance = float(pulls) / weight_sum**2
    binomial = value * (1 - value) / positives
    found = variance / binomial if binomial > 0 else 1.0
    errors = positives / design.design_effect * min(value, 1 - value)
    size = positives / max((errors * found + _PRIOR_ERRORS) / (errors + _PRIOR_ERRORS), found)
    # Each positive counts itself in the precision at its own score.
    bias = min(float(sums.gain) / positives * design.design_effect, value)
    low, high = wilson(value - bias, size, z)[0], wilson(value, size, z)[1]
    return Estimate(value, low, high, math.sqrt(variance * design.design_effect), "ap-score")


def estimate_ks(value: float, sums: RankSums, level: float, design: Design) -> Estimate:
    """Newcombe's (1998) interval for the difference of the two rates at the peak."""
    rates = float(sums.gap_tp / sums.positives), float(sums.gap_fp / sums.negatives)
    (under, under_size), (over, over_size) = sorted(zip(rates, map(float, class_sizes(sums)), strict=True))
    variance = abs(over * (1 - over)) / over_size + abs(under * (1 - under)) / under_size
    se, z = math.sqrt(variance * design.design_effect), critical(level, design)
    # The peak was chosen for being high. That bias fades as the cube root of the noise over the signal.
    noise = min(se / value, 1.0) if value else 1.0
    wider = z + _PEAK_ALLOWANCE * noise ** (1 / 3) * math.sqrt(design.design_effect)
    below = math.hypot(over - wilson(over, over_size, wider)[0], wilson(under, under_size, wider)[1] - under)
    above = math.hypot(wilson(over, over_size, z)[1] - over, under - wilson(under, under_size, z)[0])
    return Estimate(value, value - below, value + above, se, "ks-score")
