"""The intervals of a difference and of a ratio between two groups, made from each group's own interval.

This is the method of variance estimates recovery (Zou and Donner, 2008). From Wilson's intervals it gives
Newcombe's (1998) interval for a difference of shares. The estimates may be arrays over many groups.
"""

from dataclasses import replace

import numpy as np
import scipy

from steelyard.inference.estimate import Estimate, either, estimate_of
from steelyard.summaries.group_axis import Numbers

WILSON = "wilson"


def _combined(one: Numbers, other: Numbers, correlation: Numbers) -> Numbers:
    """The margin of a difference, from the margins of its two terms."""
    plain = np.hypot(one, other)
    cosines = np.nan_to_num(one / plain * (other / plain))
    return plain * np.sqrt(np.maximum(1 - 2 * correlation * cosines, 0))


@np.errstate(all="ignore")
def difference(group: Estimate, reference: Estimate, correlation: Numbers = 0.0) -> Estimate:
    """The group's value less the reference's. `correlation` is that of the two values over samples."""
    value = np.subtract(group.value, reference.value)
    below = _combined(group.value - group.low, reference.high - reference.value, correlation)
    above = _combined(group.high - group.value, reference.value - reference.low, correlation)
    method = np.where(group.method == WILSON, "newcombe", "mover")
    se = _combined(group.se, reference.se, correlation)
    return _where_bounded(estimate_of(value, value - below, value + above, se, method))


@np.errstate(all="ignore")
def ratio(group: Estimate, reference: Estimate, correlation: Numbers = 0.0) -> Estimate:
    """The group's share over the reference's (Donner and Zou, 2012). It is undefined where that is zero.

    Each bound is the ratio r at which the interval of `group - r * reference` just reaches zero.
    """
    top, bottom = np.asarray(group.value), np.asarray(reference.value)

    def bound(of_top: Numbers, of_bottom: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        """The terms of that quadratic equation in r, from the two bounds that it rests on."""
        square, constant = of_bottom * (2 * bottom - of_bottom), of_top * (2 * top - of_top)
        middle = top * bottom - correlation * abs((top - of_top) * (bottom - of_bottom))
        return square, middle + np.sqrt(np.maximum(middle**2 - square * constant, 0)), constant

    _, total, constant = bound(group.low, reference.high)
    low = np.where(top > 0, constant / total, 0 * group.low)
    square, total, _ = bound(group.high, reference.low)
    value = np.where(bottom > 0, top / bottom, np.nan)
    se = _combined(group.se, value * reference.se, correlation) / bottom
    return _where_bounded(estimate_of(value, low, total / square, se, "mover-ratio"))


def _where_bounded(estimate: Estimate) -> Estimate:
    """Remove the interval where a bound is undefined, and the value where it is not finite."""
    value: Numbers = np.where(np.isfinite(estimate.value), estimate.value, np.nan)
    return either(np.isnan(value + estimate.low) | np.isnan(estimate.high), Estimate(value), estimate)


@np.errstate(all="ignore")
def with_exact_tails(estimate: Estimate, level: float) -> Estimate:
    """Clopper and Pearson's interval in place of each of Wilson's. Any other interval stays as it is.

    Far out in the tails Wilson's interval is too short for a few rows. The effective number of rows is read
    back from its bounds, so that weights and clusters still count (Korn and Graubard, 1998).
    """
    share, tail = np.asarray(estimate.value), (1 - level) / 2
    inner = np.where(share < 0.5, estimate.high, estimate.low)
    size = scipy.special.ndtri(tail) ** 2 * inner * (1 - inner) / (share - inner) ** 2
    hits, misses = share * size, (1 - share) * size
    low: Numbers = np.where(hits > 0, scipy.special.betaincinv(hits, misses + 1, tail), 0.0)
    high: Numbers = np.where(misses > 0, scipy.special.betaincinv(hits + 1, misses, 1 - tail), 1.0)
    return either(estimate.method == WILSON, replace(estimate, low=low, high=high), estimate)
