"""Metrics of a regression's errors."""

import math

from steelyard.summaries.errors import Errors
from steelyard.summaries.quantiles import quantile
from steelyard.summaries.ranks import Ranking


def mse(errors: Errors) -> float:
    return errors.squared.mean


def truth_variance(errors: Errors) -> float:
    """The MSE of always guessing the mean."""
    return float(errors.truth.sums[0, 2] / errors.truth.weight_sum)


def r2(errors: Errors) -> float:
    """The share of the mean's squared error that the model removes. Undefined for a constant truth."""
    return skill(mse(errors), truth_variance(errors))


def skill(
    loss: float, baseline: float, if_perfect: float = math.nan, if_imperfect: float = math.nan
) -> float:
    """The share of a baseline's loss that a model removes: R² and every D².

    Where the baseline has no loss, it is `if_perfect` or `if_imperfect`, by whether the model has any.
    """
    return 1 - loss / baseline if baseline else if_imperfect if loss else if_perfect


def median_absolute_error(sizes: Ranking) -> float:
    return quantile(sizes, 0.5)
