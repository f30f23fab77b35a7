"""The errors of a regression."""

import math
from functools import partial
from typing import Any

import numpy as np

from steelyard.metrics.errors import ArgumentError, check_number, warn
from steelyard.metrics.outputs import RegressionOutputs, combined
from steelyard.metrics.parameters import ONE_OUTPUT, OUTPUTS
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


@OUTPUTS.fill
def mean_squared_error(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """The mean of (truth − prediction)².

    Parameters
    ----------
    {y_true, y_pred, sample_weight, multioutput}

    Returns
    -------
    float or ndarray of shape (outputs,)
        The error, in the square of the truth's unit. With "raw_values" there is one for each output.

    Examples
    --------
    >>> mean_squared_error([1, 2, 4, 5], [1, 2, 3, 8])
    2.5
    """
    return combined(RegressionOutputs(y_true, y_pred, sample_weight).means(SQUARED), multioutput)


@OUTPUTS.fill
def root_mean_squared_error(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """The square root of the mean squared error.

    With several outputs, each root is taken before they are combined.

    Parameters
    ----------
    {y_true, y_pred, sample_weight, multioutput}

    Returns
    -------
    float or ndarray of shape (outputs,)
        The error, in the truth's unit. With "raw_values" there is one for each output.

    Examples
    --------
    >>> root_mean_squared_error([1, 2, 4, 5], [1, 2, 4, 9])
    2.0
    """
    return combined(np.sqrt(RegressionOutputs(y_true, y_pred, sample_weight).means(SQUARED)), multioutput)


@OUTPUTS.fill
def mean_absolute_error(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """The mean of abs(truth − prediction).

    Parameters
    ----------
    {y_true, y_pred, sample_weight, multioutput}

    Returns
    -------
    float or ndarray of shape (outputs,)
        The error, in the truth's unit. With "raw_values" there is one for each output.

    Examples
    --------
    >>> mean_absolute_error([1, 2, 4, 5], [1, 2, 3, 8])
    1.0
    """
    return combined(RegressionOutputs(y_true, y_pred, sample_weight).means(ABSOLUTE), multioutput)


@OUTPUTS.fill
def mean_absolute_percentage_error(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """The mean of abs(truth − prediction) / abs(truth).

    A truth nearer to zero than 2⁻⁵² counts as that. So a zero makes the result huge, and gives a warning.

    Parameters
    ----------
    {y_true, y_pred, sample_weight, multioutput}

    Returns
    -------
    float or ndarray of shape (outputs,)
        The error as a share: 0.25 means 25%. With "raw_values" there is one for each output.

    Examples
    --------
    >>> mean_absolute_percentage_error([10, 20], [15, 20])
    0.25
    """
    outputs = RegressionOutputs(y_true, y_pred, sample_weight)
    means = outputs.means(PERCENTAGE, _EPSILON)
    if has_zero(outputs.truth):
        warn("y_true has zeros, of which a percentage means nothing. Use mean_absolute_error.")
    return combined(means, multioutput)


@OUTPUTS.fill
def mean_pinball_loss(
    y_true: Values,
    y_pred: Values,
    *,
    sample_weight: Values = None,
    alpha: float = 0.5,
    multioutput: Values = "uniform_average",
) -> Any:
    """The loss of predicting a quantile.

    Each unit by which a prediction is too low costs `alpha`, and each unit too high costs 1 − `alpha`.

    Parameters
    ----------
    {y_true, y_pred, sample_weight, alpha, multioutput}

    Returns
    -------
    float or ndarray of shape (outputs,)
        The loss, in the truth's unit. With "raw_values" there is one for each output.

    Examples
    --------
    >>> mean_pinball_loss([10, 10], [8, 10], alpha=0.75)
    0.75
    """
    alpha = check_number("alpha", alpha, 0, 1)
    return combined(RegressionOutputs(y_true, y_pred, sample_weight).means(PINBALL, alpha), multioutput)


@OUTPUTS.fill
def median_absolute_error(
    y_true: Values, y_pred: Values, *, multioutput: Values = "uniform_average", sample_weight: Values = None
) -> Any:
    """The median of abs(truth − prediction), which a few large errors do not move.

    Where half the weight ends exactly between two errors, it is their mean.

    Parameters
    ----------
    {y_true, y_pred, multioutput, sample_weight}

    Returns
    -------
    float or ndarray of shape (outputs,)
        The error, in the truth's unit. With "raw_values" there is one for each output.

    Examples
    --------
    >>> median_absolute_error([1, 2, 4, 5], [1, 2, 3, 8])
    0.5
    """
    outputs = RegressionOutputs(y_true, y_pred, sample_weight)
    errors = outputs.residuals()
    rankings = (ranked_near(sizes, 0.5, outputs.weight_sum) for sizes in np.abs(errors, out=errors))
    return combined(np.array([quantile(ranking, 0.5) for ranking in rankings]), multioutput)


@ONE_OUTPUT.fill
def max_error(y_true: Values, y_pred: Values) -> float:
    """The largest abs(truth − prediction).

    Parameters
    ----------
    {y_true, y_pred}

    Returns
    -------
    float
        The error, in the truth's unit.

    Examples
    --------
    >>> max_error([1, 2, 4, 5], [1, 2, 3, 8])
    3.0
    """
    outputs = RegressionOutputs(y_true, y_pred, None)
    largest = largest_error(*outputs.only())
    if not math.isfinite(largest):
        outputs.check_finite()
    return largest


@OUTPUTS.fill
def mean_squared_log_error(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """The mean of (ln(1 + truth) − ln(1 + prediction))², which measures errors as ratios.

    Every value must be above -1.

    Parameters
    ----------
    {y_true, y_pred, sample_weight, multioutput}

    Returns
    -------
    float or ndarray of shape (outputs,)
        The error, which has no unit. With "raw_values" there is one for each output.

    Examples
    --------
    >>> round(mean_squared_log_error([9, 99], [9, 199]), 3)
    0.24
    """
    return combined(_squared_log_errors(RegressionOutputs(y_true, y_pred, sample_weight)), multioutput)


@OUTPUTS.fill
def root_mean_squared_log_error(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """The square root of the mean squared log error.

    Every value must be above -1. With several outputs, each root is taken before they are combined.

    Parameters
    ----------
    {y_true, y_pred, sample_weight, multioutput}

    Returns
    -------
    float or ndarray of shape (outputs,)
        The error, which has no unit. With "raw_values" there is one for each output.

    Examples
    --------
    >>> round(root_mean_squared_log_error([9, 99], [9, 199]), 3)
    0.49
    """
    return combined(
        np.sqrt(_squared_log_errors(RegressionOutputs(y_true, y_pred, sample_weight))), multioutput
    )


def _squared_log_errors(outputs: RegressionOutputs) -> Floats:
    for column in outputs.columns:
        numbers_within(column, _ABOVE_MINUS_ONE, LARGEST, "low value", "A log error needs values above -1.")
    pairs = zip(outputs.truth, outputs.predicted, strict=True)
    return np.array([mean_of(losses.squared_log_error, outputs.weight_sum, *pair) for pair in pairs])


@ONE_OUTPUT.fill
def mean_tweedie_deviance(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, power: float = 0
) -> float:
    """The mean deviance of a Tweedie distribution, for a truth whose variance grows with its mean.

    With the default power it is the mean squared error.

    Parameters
    ----------
    {y_true, y_pred, sample_weight, power}

    Returns
    -------
    float
        The deviance: 0 for a perfect model, and higher for a worse one.

    Examples
    --------
    >>> round(mean_tweedie_deviance([0, 4], [1, 4], power=1.5), 3)
    2.0
    """
    return deviance_of(RegressionOutputs(y_true, y_pred, sample_weight), power)


@ONE_OUTPUT.fill
def mean_poisson_deviance(y_true: Values, y_pred: Values, *, sample_weight: Values = None) -> float:
    """The mean of 2·(truth·ln(truth / prediction) − truth + prediction), a loss for counts.

    The truth may not be negative, and the predictions must be positive.

    Parameters
    ----------
    {y_true, y_pred, sample_weight}

    Returns
    -------
    float
        The deviance: 0 for a perfect model, and higher for a worse one.

    Examples
    --------
    >>> mean_poisson_deviance([0, 4], [1, 4])
    1.0
    """
    return deviance_of(RegressionOutputs(y_true, y_pred, sample_weight), 1)


@ONE_OUTPUT.fill
def mean_gamma_deviance(y_true: Values, y_pred: Values, *, sample_weight: Values = None) -> float:
    """The mean of 2·(ln(prediction / truth) + truth / prediction − 1), a loss of relative errors.

    The truth and the predictions must be positive.

    Parameters
    ----------
    {y_true, y_pred, sample_weight}

    Returns
    -------
    float
        The deviance: 0 for a perfect model, and higher for a worse one.

    Examples
    --------
    >>> round(mean_gamma_deviance([1, 4], [2, 4]), 3)
    0.193
    """
    return deviance_of(RegressionOutputs(y_true, y_pred, sample_weight), 2)


def deviance_of(outputs: RegressionOutputs, power: float) -> float:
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
