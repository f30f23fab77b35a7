"""The intervals of average precision and of KS. Both estimates run high, so their lower bounds move down."""

import numpy as np

from steelyard.inference import corrections
from steelyard.inference.estimate import Design, Estimate, estimate_of
from steelyard.inference.intervals.auc import class_sizes
from steelyard.inference.intervals.critical import critical
from steelyard.inference.intervals.proportions import variance_scale, wilson
from steelyard.summaries.group_axis import Numbers
from steelyard.summaries.walk import RankSums


@np.errstate(all="ignore")
def estimate_average_precision(value: Numbers, sums: RankSums, level: float, design: Design) -> Estimate:
    """Average precision with Wilson's interval, at the size that gives the variance of the influences."""
    z = critical(level, design)
    of_positive = sums.outranked.squared_weight_sum / sums.positives
    of_negative = sums.outranking.squared_weight_sum / sums.negatives
    # Where negatives weigh more, each one that the sample missed near the top costs more precision.
    positives = sums.positives / (of_positive + value * np.fmax(of_negative - of_positive, 0))
    influences = sums.positive_pull.around(value - sums.gain) + sums.negative_pull.around(sums.loss)
    variance, binomial = influences / sums.positives**2, value * (1 - value) / positives
    errors = positives / design.design_effect * np.minimum(value, 1 - value)
    size = positives / variance_scale(variance, binomial, errors, corrections.BINOMIAL_PRIOR_ERRORS)
    # Each positive counts itself in the precision at its own score.
    bias = np.minimum(sums.gain / positives * design.design_effect, value)
    low, high = wilson(value - bias, size, z)[0], wilson(value, size, z)[1]
    # This is what one more heavy negative above every score would cost, to the first order.
    cost = np.fmax(of_negative - of_positive, 0) * sums.loss / sums.positives
    low = low / (1 + corrections.UNSEEN_TOP_NEGATIVE * np.fmax(cost * (1 - value) / value, 0))
    return estimate_of(value, low, high, np.sqrt(variance * design.design_effect), "ap-score")


@np.errstate(all="ignore")
def estimate_ks(value: Numbers, sums: RankSums, level: float, design: Design) -> Estimate:
    """KS with Newcombe's (1998) interval for the difference of the two rates at the peak."""
    rates, sizes = (sums.gap_tp / sums.positives, sums.gap_fp / sums.negatives), class_sizes(sums)
    (under, over), (under_size, over_size) = (
        np.where(rates[0] < rates[1], pair, pair[::-1]) for pair in (rates, sizes)
    )
    # Where the rates are equal, the smaller class counts as the lower one, whichever is positive.
    under_size, over_size = np.where(under == over, np.sort(sizes, axis=0), (under_size, over_size))
    variance = abs(over * (1 - over)) / over_size + abs(under * (1 - under)) / under_size
    se, z = np.sqrt(variance * design.design_effect), critical(level, design)
    # The peak was chosen for being high. That bias fades as the cube root of the noise over the signal.
    wider = z + corrections.KS_PEAK * np.fmin(se / value, 1.0) ** (1 / 3) * design.design_effect**0.5
    below = np.hypot(over - wilson(over, over_size, wider)[0], wilson(under, under_size, wider)[1] - under)
    above = np.hypot(wilson(over, over_size, z)[1] - over, under - wilson(under, under_size, z)[0])
    return estimate_of(value, value - below, value + above, se, "ks-score")
