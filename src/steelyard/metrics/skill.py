"""A regression's scores against the best constant guess: 1 is perfect, and 0 is no better than it."""

import math
from functools import partial
from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.formulas.regression import skill
from steelyard.metrics.errors import check_flag, check_number
from steelyard.metrics.outputs import Outputs, combined, too_few_rows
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
    rankings = (ranked_near(truth.astype(np.float64), alpha, outputs.weight_sum) for truth in outputs.truth)
    guesses = np.array([quantile(ranking, alpha) for ranking in rankings])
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
    return float(_skills(np.array([error]), np.array([baseline]))[0])
