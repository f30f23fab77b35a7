"""Schema inference for `bootstrap`, where the metric says what the two columns are."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from steelyard.batches.in_memory import read_rows
from steelyard.families.counts import FunctionOfCounts
from steelyard.families.metric import Metric
from steelyard.rows.column import Column, TaskName
from steelyard.rows.containers import as_column
from steelyard.rows.inputs import UNNAMED_MODEL, Inputs
from steelyard.rows.numbers import holds_text
from steelyard.rows.observed import is_fractional
from steelyard.rows.rows import Rows
from steelyard.rows.schema import Reading
from steelyard.tasks.registry import tasks_with

# The functions of `steelyard.metrics` that are a report's metrics.
_KEYS = {
    "accuracy_score": "accuracy",
    "balanced_accuracy_score": "balanced_accuracy",
    "precision_score": "precision",
    "recall_score": "recall",
    "f1_score": "f1",
    "matthews_corrcoef": "mcc",
    "cohen_kappa_score": "kappa",
    "roc_auc_score": "roc_auc",
    "average_precision_score": "average_precision",
    "log_loss": "log_loss",
    "brier_score_loss": "brier",
    "mean_squared_error": "mse",
    "root_mean_squared_error": "rmse",
    "mean_absolute_error": "mae",
    "r2_score": "r2",
    "mean_absolute_percentage_error": "mape",
    "median_absolute_error": "median_absolute_error",
    "max_error": "max_error",
}


def key_of_function(function: Callable[..., Any], columns: Inputs) -> str | None:
    ours = str(getattr(function, "__module__", "")).startswith("steelyard.metrics")
    return _KEYS.get(getattr(function, "__name__", "")) if ours and not _has_columns(columns.truth) else None


def _has_columns(column: Column) -> bool:
    return column.values.ndim > 1 and column.values.shape[1] > 1


def read_for_metric(metric: Metric, columns: Inputs, reading: Reading, cut: bool) -> Rows:
    """The rows, with `pred_or_score` in the role that the metric and the values call for."""
    given = columns.pred[UNNAMED_MODEL]
    like_scores = is_fractional(given) and not holds_text(given)
    task: TaskName | None
    if (homes := tasks_with(metric.key)) == ["regression"]:
        role, task = "pred", "regression"
    elif not (homes or cut or isinstance(metric, FunctionOfCounts)) and metric.reads == "pred":
        role, task = "pred", None
    elif _has_columns(given):
        role, task = "proba", _task_of(metric, columns, reading)
    elif metric.reads != "pred" or cut or like_scores:
        role, task = "score", None
    else:
        role, task = "pred", _task_of(metric, columns, reading)
    column = given if role == "proba" else as_column(given, given.name)
    by_role: dict[str, Any] = {"pred": {}, role: {UNNAMED_MODEL: column}}
    columns = replace(columns, truth=as_column(columns.truth, "truth"), **by_role)
    return read_rows(columns, replace(reading, task=reading.task or task))


def _task_of(metric: Metric, columns: Inputs, reading: Reading) -> TaskName | None:
    """The metric says that labels are classes, however many whole numbers they hold."""
    left_open = (
        tasks_with(metric.key) == ["binary"] or reading.positive is not None or is_fractional(columns.truth)
    )
    return None if left_open else "multiclass"
