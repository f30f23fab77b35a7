"""A regression's scores against the best constant guess: 1 is perfect, and 0 is no better than it."""

import math
from functools import partial
from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.formulas.regression import skill
from steelyard.metrics.complaints import check_flag, check_number
from steelyard.metrics.outputs import Outputs, combined, too_few_rows
from steelyard.metrics.reading import Values
from steelyard.metrics.regression import deviance_of
from steelyard.summaries import losses
from steelyard.summaries.quantiles import quantile
from steelyard.summaries.totals import PINBALL, SQUARED, mean_of, means_of, variances_of


def _skills(errors: list[float], baselines: list[float], force_finite: bool = True) -> list[float]:
    """Against a constant truth, a model is either perfect or not."""
    perfect, imperfect = (1.0, 0.0) if force_finite else (math.nan, -math.inf)
    return [
        skill(error, baseline) if baseline else imperfect if error else perfect
        for error, baseline in zip(errors, baselines, strict=True)
    ]


def r2_score(
    y_true: Values,
    y_pred: Values,
    *,
    sample_weight: Values = None,
    multioutput: Values = "uniform_average",
    force_finite: bool = True,
) -> Any:
    """1 − MSE / the truth's variance. For a constant truth: 1 if perfect and else 0, by `force_finite`.

    >>> r2_score([1, 2, 3, 4], [1, 2, 3, 5])
    0.8
    """
    check_flag("force_finite", force_finite)
    outputs = Outputs(y_true, y_pred, sample_weight)
    errors = outputs.means(SQUARED)
    if too_few_rows(outputs.columns[0]):
        return math.nan
    variances = variances_of(outputs.truth, outputs.weight_sum)
    return combined(_skills(errors, variances, force_finite), multioutput, variances)


def explained_variance_score(
    y_true: Values,
    y_pred: Values,
    *,
    sample_weight: Values = None,
    multioutput: Values = "uniform_average",
    force_finite: bool = True,
) -> Any:
    """1 − the residuals' variance / the truth's: as `r2_score`, but blind to a constant offset."""
    check_flag("force_finite", force_finite)
    outputs = Outputs(y_true, y_pred, sample_weight)
    errors = variances_of(outputs.residuals(), outputs.weight_sum)
    variances = variances_of(outputs.truth, outputs.weight_sum)
    return combined(_skills(errors, variances, force_finite), multioutput, variances)


def d2_pinball_score(
    y_true: Values,
    y_pred: Values,
    *,
    sample_weight: Values = None,
    alpha: float = 0.5,
    multioutput: Values = "uniform_average",
) -> Any:
    """1 − pinball loss / that of always guessing the truth's `alpha` quantile."""
    alpha = check_number("alpha", alpha, 0, 1)
    outputs = Outputs(y_true, y_pred, sample_weight)
    errors = outputs.means(PINBALL, alpha)
    if too_few_rows(outputs.columns[0]):
        return math.nan
    guesses = np.array(
        [quantile(truth.astype(np.float64), alpha, outputs.weight_sum) for truth in outputs.truth]
    )
    return combined(
        _skills(errors, PINBALL.means(outputs.truth, guesses, outputs.weight_sum, alpha)), multioutput
    )


def d2_absolute_error_score(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, multioutput: Values = "uniform_average"
) -> Any:
    """1 − MAE / that of always guessing the truth's median."""
    return d2_pinball_score(y_true, y_pred, sample_weight=sample_weight, multioutput=multioutput)


def d2_tweedie_score(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, power: float = 0
) -> float:
    """1 − Tweedie deviance / that of always guessing the truth's mean."""
    outputs = Outputs(y_true, y_pred, sample_weight)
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
    return _skills([error], [baseline])[0]
