"""Intervals of a regression's metrics."""

import math

import numpy as np

from steelyard.formulas.regression import truth_variance
from steelyard.inference.estimate import Design, Estimate
from steelyard.inference.intervals.critical import critical, unseen_share
from steelyard.inference.intervals.means import Mean, estimate_mean_error
from steelyard.summaries.errors import Errors
from steelyard.summaries.ranks import Ranking

# The skewness of squared deviations over their coefficient of variation: 2 if normal, and more with a tail.
_SKEW_OF_SQUARES = 3.75
# On the scale of logarithms. Keeps the bound finite for two clusters at a level near 1.
_FARTHEST = 100.0


def _unit(errors: Errors) -> float:
    """The size of an error that matters, for a sample that shows none."""
    return errors.absolute.mean or math.sqrt(truth_variance(errors)) or abs(errors.truth.mean) or 1.0


def estimate_mae(errors: Errors, level: float, design: Design) -> Estimate:
    return estimate_mean_error(errors.absolute, _unit(errors), level, design)


def estimate_mape(errors: Errors, level: float, design: Design) -> Estimate:
    return estimate_mean_error(errors.percentage, 1.0, level, design)


def estimate_mse(errors: Errors, level: float, design: Design) -> Estimate:
    return estimate_mean_error(errors.squared, _unit(errors) ** 2, level, design)


def estimate_r2(errors: Errors, level: float, design: Design) -> Estimate:
    """1 − R² is a ratio of two means. The reaches of their logarithms add, less what they share."""
    mse, variance = estimate_mse(errors, level, design), truth_variance(errors)
    unexplained = mse.value / variance
    if not mse.low:
        return Estimate(1 - unexplained, 1 - mse.high / variance, 1.0, 0.0, "variance-ratio")
    of_errors, of_truth, shared = _relative_variances(errors, variance)
    size = errors.truth.size
    z, se = critical(level, design), math.sqrt(of_truth)
    _, growth = Mean(1.0, se, size, _SKEW_OF_SQUARES * se * math.sqrt(size)).reaches(level, design)
    apart, together = of_errors + of_truth, max(of_errors + of_truth - 2 * shared, 0.0)
    kept = math.sqrt(together / apart) if apart > 1e-12 / size else 0.0
    least = unseen_share(size, z)
    down = max(kept * math.hypot(math.log(mse.low / mse.value), math.log1p(growth)), least)
    up = max(kept * math.hypot(math.log(mse.high / mse.value), z * se), least)
    low, high = 1 - unexplained * math.exp(min(up, _FARTHEST)), 1 - unexplained * math.exp(-down)
    se = unexplained * kept * math.sqrt(apart * design.design_effect)
    return Estimate(1 - unexplained, low, high, se, "variance-ratio")


def _relative_variances(errors: Errors, variance: float) -> tuple[float, float, float]:
    """The variances of log MSE and of the log of the truth's variance, and their covariance."""
    truth, mse, weight_sum = errors.truth, errors.squared.mean, errors.truth.weight_sum
    squared_weight_sum, _, second, _, fourth = truth.sums[1].tolist()
    of_truth = fourth / variance / variance - 2 * second / variance + squared_weight_sum
    of_errors = float(errors.squared.sums[1, 2]) / mse / mse
    joint = errors.truth_by_error
    both = float(joint.about(truth.mean)[0, 2]) if joint.weight_sum else 0.0
    shared = both / mse / variance - joint.weight_sum / mse - second / variance + squared_weight_sum
    return of_errors / weight_sum**2, max(of_truth, 0.0) / weight_sum**2, shared / weight_sum**2


def estimate_median(value: float, sizes: Ranking, errors: Errors, level: float, design: Design) -> Estimate:
    """Between the order statistics that a sign test would not reject."""
    weight_sum = errors.truth.weight_sum
    size, z = errors.truth.size, critical(level, design)
    half = z / (2 * math.sqrt(size)) + 0.5 / size
    if half < 0.5:
        low, high = sizes.cutoffs(weight_sum * np.array([0.5 + half, 0.5 - half])).tolist()
    else:  # Too few rows to enclose the median.
        low, high = 0.0, errors.absolute.high * (1 + z * z / size)
    se = (high - low) / (2 * z) * math.sqrt(design.design_effect)
    if low == high:
        reach = (value or _unit(errors)) * unseen_share(size, z)
        low, high = value - reach, value + reach
    return Estimate(value, low, high, se, "order-statistics")
