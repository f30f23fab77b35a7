"""The interval of a ratio of two means over the same rows, neither of which can be negative."""

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference.estimate import Design, Estimate, either, estimate_of
from steelyard.inference.intervals.critical import critical, unseen_share
from steelyard.inference.intervals.means import Mean, estimate_mean_error
from steelyard.summaries.group_axis import Numbers
from steelyard.summaries.moments import Moments


@np.errstate(all="ignore")
def estimate_ratio(top: Moments, bottom: Moments, sums: Moments, level: float, design: Design) -> Estimate:
    """The two means' own intervals, combined on the scale of logarithms (Zou and Donner, 2008).

    `sums` are the moments of each row's two values added up, from which their correlation follows.
    """
    above, below = (estimate_mean_error(part, bottom.mean, level, design) for part in (top, bottom))
    value = ratio(top.mean, bottom.mean)
    top_se, bottom_se, sum_se = (Mean.of(part).se for part in (top, bottom, sums))
    covariance = (sum_se**2 - top_se**2 - bottom_se**2) / 2
    correlation = np.nan_to_num(ratio(covariance, top_se * bottom_se)).clip(-1, 1)

    def combined(of_top: Numbers, of_bottom: Numbers) -> Numbers:
        return np.sqrt(np.maximum(of_top**2 + of_bottom**2 - 2 * correlation * of_top * of_bottom, 0.0))

    def log_ratio(larger: Numbers, smaller: Numbers) -> Numbers:
        return np.log(ratio(larger, smaller))

    least = unseen_share(top.size, critical(level, design))
    down = np.maximum(combined(log_ratio(top.mean, above.low), log_ratio(below.high, bottom.mean)), least)
    up = np.maximum(combined(log_ratio(above.high, top.mean), log_ratio(bottom.mean, below.low)), least)
    se = value * combined(ratio(above.se, top.mean), ratio(below.se, bottom.mean))
    flawless = estimate_of(value, 0.0, ratio(above.high, below.low), 0.0, "ratio-of-means")
    return either(
        value, estimate_of(value, value * np.exp(-down), value * np.exp(up), se, "ratio-of-means"), flawless
    )
