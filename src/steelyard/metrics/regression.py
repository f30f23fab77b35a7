"""A regression's errors. `multioutput` is "uniform_average", "raw_values" or a weight for each output."""

import math
from functools import partial
from typing import Any

import numpy as np

from steelyard.metrics.errors import ArgumentError, check_number, warn
from steelyard.metrics.outputs import Outputs, combined
from steelyard.metrics.reading import Values, numbers_within
from steelyard.rows.column import Floats
from steelyard.rows.numbers import LARGEST, has_zero
from steelyard.summaries import losses
from steelyard.summaries.quantiles import quantile, ranked_near
from steelyard.summaries.totals import ABSOLUTE, PERCENTAGE, PINBALL, SQUARED, largest_error, mean_of

_EPSILON = 2.0**-52
_ABOVE_ZERO = math.ulp(0)
_ABOVE_MINUS_ONE = math.nextafter(-1, 0)
_NEEDS_POSITIVE = "This deviance needs values above 0."


def mean_squared_error(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """The mean of (truth − prediction)².

    >>> mean_squared_error([1, 2, 4, 5], [1, 2, 3, 8])
    2.5
    """
    return combined(Outputs(y_true, y_pred, sample_weight).means(SQUARED), multioutput)


def root_mean_squared_error(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """The square root of each output's mean squared error, in the truth's own unit."""
    return combined(np.sqrt(Outputs(y_true, y_pred, sample_weight).means(SQUARED)), multioutput)


def mean_absolute_error(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """The mean of |truth − prediction|.

    >>> mean_absolute_error([1, 2, 4, 5], [1, 2, 3, 8])
    1.0
    """
    return combined(Outputs(y_true, y_pred, sample_weight).means(ABSOLUTE), multioutput)


def mean_absolute_percentage_error(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """The mean of |truth − prediction| / |truth|, as a share. A truth of zero counts as 2⁻⁵², and warns."""
    outputs = Outputs(y_true, y_pred, sample_weight)
    means = outputs.means(PERCENTAGE, _EPSILON)
    if has_zero(outputs.truth):
        warn("y_true has zeros, of which a percentage means nothing. Use mean_absolute_error.")
    return combined(means, multioutput)


def mean_pinball_loss(
    y_true: Values,
    y_pred: Values,
    *,
    sample_weight: Values = None,
    alpha: float = 0.5,
    multioutput: Values = "uniform_average",
) -> Any:
    """The loss of forecasting the `alpha` quantile: `alpha` for each unit too low, 1 − `alpha` too high."""
    alpha = check_number("alpha", alpha, 0, 1)
    return combined(Outputs(y_true, y_pred, sample_weight).means(PINBALL, alpha), multioutput)


def median_absolute_error(
    y_true: Values, y_pred: Values, *, multioutput: Values = "uniform_average", sample_weight: Values = None
) -> Any:
    """The median of |truth − prediction|."""
    outputs = Outputs(y_true, y_pred, sample_weight)
    errors = outputs.residuals()
    rankings = (ranked_near(sizes, 0.5, outputs.weight_sum) for sizes in np.abs(errors, out=errors))
    return combined(np.array([quantile(ranking, 0.5) for ranking in rankings]), multioutput)


def max_error(y_true: Values, y_pred: Values) -> float:
    """The largest |truth − prediction|."""
    outputs = Outputs(y_true, y_pred, None)
    largest = largest_error(*outputs.only())
    if not math.isfinite(largest):
        outputs.check_finite()
    return largest


def mean_squared_log_error(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """The mean of (ln(1 + truth) − ln(1 + prediction))²."""
    return combined(_squared_log_errors(Outputs(y_true, y_pred, sample_weight)), multioutput)


def root_mean_squared_log_error(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """The square root of each output's mean squared log error."""
    return combined(np.sqrt(_squared_log_errors(Outputs(y_true, y_pred, sample_weight))), multioutput)


def _squared_log_errors(outputs: Outputs) -> Floats:
    for column in outputs.columns:
        numbers_within(column, _ABOVE_MINUS_ONE, LARGEST, "low value", "A log error needs values above -1.")
    pairs = zip(outputs.truth, outputs.predicted, strict=True)
    return np.array([mean_of(losses.squared_log_error, outputs.weight_sum, *pair) for pair in pairs])


def mean_tweedie_deviance(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, power: float = 0
) -> float:
    """The mean deviance where variance grows as mean^`power`: 0 is the MSE, 1 Poisson's, 2 the gamma's."""
    return deviance_of(Outputs(y_true, y_pred, sample_weight), power)


def mean_poisson_deviance(y_true: Values, y_pred: Values, *, sample_weight: Values = None) -> float:
    """The mean of 2·(truth·ln(truth / prediction) − truth + prediction)."""
    return deviance_of(Outputs(y_true, y_pred, sample_weight), 1)


def mean_gamma_deviance(y_true: Values, y_pred: Values, *, sample_weight: Values = None) -> float:
    """The mean of 2·(ln(prediction / truth) + truth / prediction − 1)."""
    return deviance_of(Outputs(y_true, y_pred, sample_weight), 2)


def deviance_of(outputs: Outputs, power: float) -> float:
    power = check_number("power", power, -LARGEST, LARGEST)
    if 0 < power < 1:
        raise ArgumentError(f"No Tweedie distribution has `power={power}`. Choose 0 or less, or 1 or more.")
    truth, predicted = outputs.only()
    if power == 0:
        return float(outputs.means(SQUARED)[0])
    lowest = -LARGEST if power < 0 else 0.0 if power < 2 else _ABOVE_ZERO
    needs = "This deviance needs values of 0 or more." if power < 2 else _NEEDS_POSITIVE
    numbers_within(outputs.columns[0], lowest, LARGEST, "low value", needs)
    numbers_within(outputs.columns[1], _ABOVE_ZERO, LARGEST, "low value", _NEEDS_POSITIVE)
    return mean_of(partial(losses.deviance, power=power), outputs.weight_sum, truth, predicted)
