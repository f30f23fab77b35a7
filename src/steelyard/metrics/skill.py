"""A regression's scores against the best constant guess: 1 is perfect, and 0 is no better than it."""

import math
from functools import partial
from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.formulas.regression import skill
from steelyard.metrics.errors import check_flag, check_number
from steelyard.metrics.outputs import RegressionOutputs, combined, too_few_rows
from steelyard.metrics.parameters import EXPLAINED, ONE_OUTPUT, OUTPUTS
from steelyard.metrics.reading import Values
from steelyard.metrics.regression import deviance_of
from steelyard.rows.column import Floats
from steelyard.summaries import losses
from steelyard.summaries.quantiles import quantile, ranked_near
from steelyard.summaries.totals import PINBALL, SQUARED, mean_of, means_of, variances_of


def _skills(errors: Floats, baselines: Floats, force_finite: bool = True) -> Floats:
    """Each output's skill. For a constant truth, it only tells whether the model is perfect."""
    if_constant = (1.0, 0.0) if force_finite else (math.nan, -math.inf)
    pairs = zip(errors.tolist(), baselines.tolist(), strict=True)
    return np.array([skill(error, baseline, *if_constant) for error, baseline in pairs])


@EXPLAINED.fill
def r2_score(
    y_true: Values,
    y_pred: Values,
    *,
    sample_weight: Values = None,
    multioutput: Values = "uniform_average",
    force_finite: bool = True,
) -> Any:
    """R², the coefficient of determination: 1 − mean squared error / the truth's variance.

    Parameters
    ----------
    {y_true, y_pred, sample_weight, multioutput, force_finite}

    Returns
    -------
    float or ndarray of shape (outputs,)
        1 for a perfect model, 0 for one no better than the truth's mean, and negative for a worse one.
        With "raw_values" there is one for each output. It is NaN, with a warning, for a single row.

    Examples
    --------
    >>> r2_score([1, 2, 3, 4], [1, 2, 3, 5])
    0.8
    """
    check_flag("force_finite", force_finite)
    outputs = RegressionOutputs(y_true, y_pred, sample_weight)
    errors = outputs.means(SQUARED)
    if too_few_rows(outputs.columns[0]):
        return math.nan
    variances = variances_of(outputs.truth, outputs.weight_sum)
    return combined(_skills(errors, variances, force_finite), multioutput, variances)


@EXPLAINED.fill
def explained_variance_score(
    y_true: Values,
    y_pred: Values,
    *,
    sample_weight: Values = None,
    multioutput: Values = "uniform_average",
    force_finite: bool = True,
) -> Any:
    """1 − the variance of the errors / that of the truth.

    Unlike `r2_score`, it does not notice a model that is always off by the same amount.

    Parameters
    ----------
    {y_true, y_pred, sample_weight, multioutput, force_finite}

    Returns
    -------
    float or ndarray of shape (outputs,)
        1 for constant errors, 0 for a model no better than a constant, and negative for a worse one.
        With "raw_values" there is one for each output.

    Examples
    --------
    >>> explained_variance_score([1, 2, 3, 4], [11, 12, 13, 14])
    1.0
    """
    check_flag("force_finite", force_finite)
    outputs = RegressionOutputs(y_true, y_pred, sample_weight)
    errors = variances_of(outputs.residuals(), outputs.weight_sum)
    variances = variances_of(outputs.truth, outputs.weight_sum)
    return combined(_skills(errors, variances, force_finite), multioutput, variances)


@OUTPUTS.fill
def d2_pinball_score(
    y_true: Values,
    y_pred: Values,
    *,
    sample_weight: Values = None,
    alpha: float = 0.5,
    multioutput: Values = "uniform_average",
) -> Any:
    """1 − pinball loss / that of always predicting the truth's `alpha` quantile.

    For a constant truth it is 1 if the model is perfect, and else 0.

    Parameters
    ----------
    {y_true, y_pred, sample_weight, alpha, multioutput}

    Returns
    -------
    float or ndarray of shape (outputs,)
        1 for a perfect model, 0 for one no better than that quantile, and negative for a worse one.
        With "raw_values" there is one for each output. It is NaN, with a warning, for a single row.

    Examples
    --------
    >>> round(d2_pinball_score([1, 2, 3, 4], [1, 2, 3, 5], alpha=0.75), 3)
    0.833
    """
    alpha = check_number("alpha", alpha, 0, 1)
    outputs = RegressionOutputs(y_true, y_pred, sample_weight)
    errors = outputs.means(PINBALL, alpha)
    if too_few_rows(outputs.columns[0]):
        return math.nan
    rankings = (ranked_near(truth.astype(np.float64), alpha, outputs.weight_sum) for truth in outputs.truth)
    guesses = np.array([quantile(ranking, alpha) for ranking in rankings])
    return combined(
        _skills(errors, PINBALL.means(outputs.truth, guesses, outputs.weight_sum, alpha)), multioutput
    )


@OUTPUTS.fill
def d2_absolute_error_score(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """1 − mean absolute error / that of always predicting the truth's median.

    For a constant truth it is 1 if the model is perfect, and else 0.

    Parameters
    ----------
    {y_true, y_pred, sample_weight, multioutput}

    Returns
    -------
    float or ndarray of shape (outputs,)
        1 for a perfect model, 0 for one no better than the median, and negative for a worse one.
        With "raw_values" there is one for each output. It is NaN, with a warning, for a single row.

    Examples
    --------
    >>> d2_absolute_error_score([1, 2, 3, 4], [1, 2, 3, 5])
    0.75
    """
    return d2_pinball_score(y_true, y_pred, sample_weight=sample_weight, multioutput=multioutput)


@ONE_OUTPUT.fill
def d2_tweedie_score(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, power: float = 0
) -> float:
    """1 − Tweedie deviance / that of always predicting the truth's mean.

    For a constant truth it is 1 if the model is perfect, and else 0.

    Parameters
    ----------
    {y_true, y_pred, sample_weight, power}

    Returns
    -------
    float
        1 for a perfect model, 0 for one no better than the mean, and negative for a worse one.
        It is NaN, with a warning, for a single row.

    Examples
    --------
    >>> round(d2_tweedie_score([1, 2, 3, 4], [1, 2, 3, 5], power=1), 3)
    0.899
    """
    outputs = RegressionOutputs(y_true, y_pred, sample_weight)
    error = deviance_of(outputs, power)
    if too_few_rows(outputs.columns[0]):
        return math.nan
    baseline = variances_of(outputs.truth, outputs.weight_sum)[0]
    if power and baseline:
        mean = float(means_of(outputs.truth, outputs.weight_sum)[0])
        if mean <= 0:
            raise InputError("This deviance needs the mean of y_true to be above 0.")
        loss = partial(losses.deviance, predicted=mean, power=float(power))
        baseline = mean_of(loss, outputs.weight_sum, outputs.truth[0])
    elif power and (outputs.truth == outputs.predicted).all():  # Powers leave rounding in a zero deviance.
        error = 0.0
    return float(_skills(np.array([error]), np.array([baseline]))[0])
