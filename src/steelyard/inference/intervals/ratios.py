"""The interval of a ratio of two means over the same rows, neither of which can be negative."""

import math

from steelyard.inference.estimate import Design, Estimate
from steelyard.inference.intervals.critical import critical, unseen_share
from steelyard.inference.intervals.means import Mean, estimate_mean_error
from steelyard.summaries.moments import Moments


def estimate_ratio(top: Moments, bottom: Moments, sums: Moments, level: float, design: Design) -> Estimate:
    """The two means' own intervals, combined on the scale of logarithms (Zou and Donner, 2008).

    `sums` are the moments of each row's two values added up, from which their correlation follows.
    """
    above, below = (estimate_mean_error(part, bottom.mean, level, design) for part in (top, bottom))
    value = top.mean / bottom.mean
    if not value:
        return Estimate(0.0, 0.0, above.high / below.low, 0.0, "ratio-of-means")
    top_se, bottom_se, sum_se = (Mean.of(part).se for part in (top, bottom, sums))
    covariance = (sum_se**2 - top_se**2 - bottom_se**2) / 2
    correlation = min(max(covariance / (top_se * bottom_se), -1.0), 1.0) if top_se and bottom_se else 0.0

    def combined(of_top: float, of_bottom: float) -> float:
        return math.sqrt(max(of_top**2 + of_bottom**2 - 2 * correlation * of_top * of_bottom, 0.0))

    least = unseen_share(top.size, critical(level, design))
    down = max(combined(math.log(top.mean / above.low), math.log(below.high / bottom.mean)), least)
    up = max(combined(math.log(above.high / top.mean), math.log(bottom.mean / below.low)), least)
    se = value * combined(above.se / top.mean, below.se / bottom.mean)
    return Estimate(value, value * math.exp(-down), value * math.exp(up), se, "ratio-of-means")
