"""The metrics of a regression."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from steelyard.families.catalogue import Catalogue, Diagnostic
from steelyard.families.means import RootOfMean
from steelyard.families.metric import Details
from steelyard.formulas import regression
from steelyard.inference.intervals import regression as intervals
from steelyard.inference.intervals.means import estimate_mean
from steelyard.messages import Message
from steelyard.rows.column import Floats
from steelyard.summaries import losses
from steelyard.summaries.model import SufficientStatistics
from steelyard.tasks.regression.forecast_metrics import OF_FORECASTS, pinball_at
from steelyard.tasks.regression.forecast_summary import levels_in
from steelyard.tasks.regression.means import (
    ExtraError,
    MeanError,
    MeanSquaredError,
    RSquared,
    Wape,
    errors_of,
)
from steelyard.tasks.regression.quantiles import MaxError, MedianError


def _a_truth_is_zero(statistics: SufficientStatistics) -> Details | None:
    zeros = errors_of(statistics).zeros
    return {"reason": "zero-truth", "count": zeros} if zeros else None


def _symmetric_percentage_error(truth: Floats, predicted: Floats) -> Floats:
    """A row whose truth and prediction are both zero has no error."""
    sizes = np.abs(truth) + np.abs(predicted)
    shares: Floats = 2 * losses.absolute_error(truth, predicted) / np.where(sizes > 0, sizes, 1)
    return shares


def _has_no_logarithm(truth: Floats, predicted: Floats) -> Floats:
    return (np.minimum(truth, predicted) <= -1).astype(np.float64)


_LOSS: dict[str, Any] = {"higher_is_better": False, "high": math.inf}
_LOSS_WITH_UNIT: dict[str, Any] = _LOSS | {"has_unit": True}

MSE = MeanSquaredError(
    "mse", losses.squared_error, lambda errors: errors.squared, intervals.estimate_mse,
    of_the_mean=regression.truth_variance, **_LOSS_WITH_UNIT,
)  # fmt: skip
RMSE = RootOfMean("rmse", MSE, **_LOSS_WITH_UNIT)
MAE = MeanError(
    "mae", losses.absolute_error, lambda errors: errors.absolute, intervals.estimate_mae, **_LOSS_WITH_UNIT
)
MAPE = MeanError(
    "mape", losses.percentage_error, lambda errors: errors.percentage, intervals.estimate_mape,
    rows_without_loss=lambda errors: errors.zeros, undefined_when=[_a_truth_is_zero], **_LOSS,
)  # fmt: skip
_BIAS = MeanError(
    "mean_residual", np.subtract, lambda errors: errors.residual,
    lambda errors, level, design: estimate_mean(errors.residual, level, design),
    higher_is_better=None, low=-math.inf, high=math.inf, has_unit=True,
)  # fmt: skip
_MSLE = ExtraError("rmsle", losses.squared_log_error, out_of_range=_has_no_logarithm, **_LOSS)

METRICS = Catalogue(
    everyday=[
        MSE,
        RMSE,
        MAE,
        RSquared("r2", MSE, low=-math.inf, undefined_when=[lambda _: {"reason": "constant-truth"}]),
        MAPE,
        MedianError("median_absolute_error", **_LOSS_WITH_UNIT),
        MaxError("max_error", **_LOSS_WITH_UNIT),
    ],
    on_request=[
        Wape("wape", MAE, undefined_when=[_a_truth_is_zero], **_LOSS),
        ExtraError("smape", _symmetric_percentage_error, higher_is_better=False, high=2),
        RootOfMean("rmsle", _MSLE, undefined_when=[lambda _: {"reason": "no-logarithm"}], **_LOSS),
        *OF_FORECASTS,
    ],
    with_parameter={"pinball_{}": (pinball_at, "0.9")},
    diagnostics=[
        Diagnostic(
            "mean_residual",
            higher_is_better=None,
            low=-math.inf,
            high=math.inf,
            has_unit=True,
            needs=Message("a regression's `pred=`, or the median among its `quantiles=`"),
        )
    ],
    primary={"pinball": "pinball", "rmse": "rmse"},
    gaps=[MAE, RMSE, _BIAS],
    of_groups=[_BIAS],
    headline=["coverage", "rmse", "mae", "r2"],
    compared=["rmse", "mae", "r2"],
)
# Groups of a forecast that has no prediction are compared by the verdict's metric.
WITHOUT_PREDICTION = replace(METRICS, gaps=[])
# With more levels than this, the loss at one level comes only when it is named.
_MOST_LEVELS_SHOWN = 9


def catalogue_for(statistics: SufficientStatistics) -> Catalogue:
    """The catalogue in which a forecast's own metrics are everyday ones, and come first."""
    if not (levels := levels_in(statistics.means)):
        return METRICS
    shown = levels if len(levels) <= _MOST_LEVELS_SHOWN else []
    by_level = filter(None, (pinball_at(f"pinball_{np.format_float_positional(at)}", at) for at in shown))
    return replace(METRICS, everyday=[*OF_FORECASTS, *by_level, *METRICS.everyday])
