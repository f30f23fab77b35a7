"""Metrics of a regression's errors."""

import math

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.summaries.errors import Errors
from steelyard.summaries.group_axis import Numbers, plain_numbers
from steelyard.summaries.quantiles import quantile
from steelyard.summaries.ranks import Ranking


def mse(errors: Errors) -> Numbers:
    return errors.squared.mean


def truth_variance(errors: Errors) -> Numbers:
    """The MSE of always guessing the mean."""
    return plain_numbers(errors.truth.sums[..., 0, 2] / errors.truth.weight_sum)


def r2(errors: Errors) -> Numbers:
    """The share of the mean's squared error that the model removes. Undefined for a constant truth."""
    return skill(mse(errors), truth_variance(errors))


def skill(
    loss: Numbers, baseline: Numbers, if_perfect: float = math.nan, if_imperfect: float = math.nan
) -> Numbers:
    """The share of a baseline's loss that a model removes: R² and every D².

    Where the baseline has no loss, it is `if_perfect` or `if_imperfect`, by whether the model has any.
    """
    otherwise = np.where(loss, if_imperfect, if_perfect)
    return plain_numbers(np.where(baseline, 1 - ratio(loss, baseline), otherwise))


def median_absolute_error(sizes: Ranking) -> Numbers:
    return quantile(sizes, 0.5)
