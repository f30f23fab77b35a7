"""Metrics of a regression's errors."""

import math

import numpy as np

from steelyard.summaries.errors import Errors
from steelyard.summaries.quantiles import ROUNDING
from steelyard.summaries.ranks import Ranking


def mse(errors: Errors) -> float:
    return errors.squared.mean


def rmse(errors: Errors) -> float:
    return math.sqrt(errors.squared.mean)


def mae(errors: Errors) -> float:
    return errors.absolute.mean


def mape(errors: Errors) -> float:
    """As a share, not a percentage. Undefined where a truth is zero."""
    return math.nan if errors.zeros else errors.percentage.mean


def max_error(errors: Errors) -> float:
    return errors.absolute.high


def truth_variance(errors: Errors) -> float:
    """The MSE of always guessing the mean."""
    return float(errors.truth.sums[0, 2] / errors.truth.weight_sum)


def r2(errors: Errors) -> float:
    """The share of the mean's squared error that the model removes. Undefined for a constant truth."""
    return skill(mse(errors), truth_variance(errors))


def skill(loss: float, baseline: float) -> float:
    """The share of a baseline's loss that a model removes: R² and every D². Undefined where it has none."""
    return 1 - loss / baseline if baseline else math.nan


def median_absolute_error(sizes: Ranking) -> float:
    """Midway between the two middle errors, where half the mass ends exactly between them."""
    halves = sizes.whole.weight_sum.sum() * np.array([0.5 - ROUNDING, 0.5 + ROUNDING])
    return float(sizes.cutoffs(halves).mean())
