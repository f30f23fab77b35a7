"""The intervals of a regression's metrics."""

import numpy as np

from steelyard.formulas.regression import truth_variance
from steelyard.inference import corrections
from steelyard.inference.estimate import Design, Estimate, either, estimate_of
from steelyard.inference.intervals.critical import critical, unseen_share
from steelyard.inference.intervals.means import Mean, estimate_mean_error
from steelyard.rows.column import Floats
from steelyard.summaries.errors import Errors
from steelyard.summaries.group_axis import Numbers
from steelyard.summaries.ranks import Ranking

# The longest margin on the scale of logarithms. It keeps a bound finite for two clusters at a level near 1.
_FARTHEST = 100.0


def _unit(errors: Errors) -> Numbers:
    """The size of an error that matters, for a sample that shows none."""
    sizes = [errors.absolute.mean, np.sqrt(truth_variance(errors)), np.abs(errors.truth.mean)]
    return np.select([np.greater(size, 0) for size in sizes], sizes, 1.0)


def estimate_mae(errors: Errors, level: float, design: Design) -> Estimate:
    return estimate_mean_error(errors.absolute, _unit(errors), level, design)


def estimate_mape(errors: Errors, level: float, design: Design) -> Estimate:
    return estimate_mean_error(errors.percentage, 1.0, level, design)


def estimate_mse(errors: Errors, level: float, design: Design) -> Estimate:
    return estimate_mean_error(errors.squared, _unit(errors) ** 2, level, design)


@np.errstate(all="ignore")
def estimate_r2(errors: Errors, level: float, design: Design) -> Estimate:
    """R² with an interval for the ratio 1 − R², of the MSE to the variance of the truth.

    On the scale of logarithms the margins of the two add in quadrature, less what they have in common.
    """
    mse, variance = estimate_mse(errors, level, design), np.asarray(truth_variance(errors))
    unexplained, size = mse.value / variance, errors.truth.size
    of_errors, of_truth, shared = _relative_variances(errors, variance)
    z, se = critical(level, design), np.sqrt(of_truth)
    _, growth = Mean(1.0, se, size, corrections.SKEW_OF_SQUARES * se * np.sqrt(size)).margins(level, design)
    apart, together = of_errors + of_truth, np.maximum(of_errors + of_truth - 2 * shared, 0.0)
    kept = np.where(apart > 1e-12 / size, np.sqrt(together / apart), 0.0)
    least = unseen_share(size, z)
    down = np.maximum(kept * np.hypot(np.log(np.divide(mse.low, mse.value)), np.log1p(growth)), least)
    up = np.maximum(kept * np.hypot(np.log(np.divide(mse.high, mse.value)), z * se), least)
    low, high = 1 - unexplained * np.exp(np.minimum(up, _FARTHEST)), 1 - unexplained * np.exp(-down)
    se = unexplained * kept * np.sqrt(apart * design.design_effect)
    flawless = estimate_of(1 - unexplained, 1 - mse.high / variance, 1.0, 0.0, "variance-ratio")
    return either(mse.low > 0, estimate_of(1 - unexplained, low, high, se, "variance-ratio"), flawless)


def _relative_variances(errors: Errors, variance: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """The variances of log MSE and of the log of the truth's variance, and their covariance."""
    truth, mse, weight_sum = errors.truth, np.asarray(errors.squared.mean), errors.truth.weight_sum
    squared_weight_sum, _, second, _, fourth = truth.sums[..., 1, :].T
    of_truth = fourth / variance / variance - 2 * second / variance + squared_weight_sum
    of_errors = errors.squared.sums[..., 1, 2] / mse / mse
    joint = errors.truth_by_error
    both = np.where(joint.weight_sum, joint.about(truth.mean)[..., 0, 2], 0.0)
    shared = both / mse / variance - joint.weight_sum / mse - second / variance + squared_weight_sum
    return of_errors / weight_sum**2, np.maximum(of_truth, 0.0) / weight_sum**2, shared / weight_sum**2


def _median_reach(errors: Errors, z: Numbers) -> Numbers:
    """The share of the rows that lies between the median and either end of its interval."""
    return z / (2 * np.sqrt(errors.truth.size)) + 0.5 / errors.truth.size


def median_bounds(errors: Errors, z: Numbers) -> Floats:
    """The sum of weights above the lower end of the median's interval, and that above the upper end."""
    half = _median_reach(errors, z)
    weight_sums: Floats = (errors.truth.weight_sum * np.array([0.5 + half, 0.5 - half]).clip(0, 1)).T
    return weight_sums


def estimate_median(value: Numbers, sizes: Ranking, errors: Errors, level: float, design: Design) -> Estimate:
    """The median error, between the order statistics that a sign test would not reject."""
    size, z = errors.truth.size, critical(level, design)
    half, enclosed = _median_reach(errors, z), sizes.cutoffs(median_bounds(errors, z)).T
    # With too few rows to enclose the median, the interval runs from zero to beyond the largest error.
    low = np.where(half < 0.5, enclosed[0], 0.0)
    high = np.where(half < 0.5, enclosed[1], errors.absolute.high * (1 + z * z / size))
    se = (high - low) / (2 * z) * design.design_effect**0.5
    margin = np.where(value, value, _unit(errors)) * unseen_share(size, z)
    low, high = np.where(low == high, (value - margin, value + margin), (low, high))
    return estimate_of(value, low, high, se, "order-statistics")
