"""Metrics of a regression's errors."""

import math

import numpy as np

from steelyard.summaries.errors import Errors
from steelyard.summaries.ranks import Ranking

# Sums of weights that should be equal may differ by rounding, though never by this share of the total.
_ROUNDING = 1e-12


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
    return float(errors.truth.sums[0, 2] / errors.truth.mass)


def r2(errors: Errors) -> float:
    """The share of the mean's squared error that the model removes. Undefined for a constant truth."""
    variance = truth_variance(errors)
    return 1 - mse(errors) / variance if variance else math.nan


def median_absolute_error(sizes: Ranking) -> float:
    """Midway between the two middle errors, where half the mass ends exactly between them."""
    halves = sizes.whole.mass.sum() * np.array([0.5 - _ROUNDING, 0.5 + _ROUNDING])
    return float(sizes.cutoffs(halves).mean())
