"""Why a metric has no value, and which classes an average had to leave out."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from steelyard.results.result import Detail, Finding, ModelResult
from steelyard.rows.classes import Classes
from steelyard.summaries.confusion import Counts
from steelyard.summaries.model import SufficientStatistics

Details = dict[str, Detail]

_NEED_TRUE_ROWS = ("recall_macro", "roc_auc_ovr", "roc_auc_ovo")
_NEED_PREDICTED_ROWS = ("precision_macro", "precision_weighted")


def undefined_findings(
    name: str, model: ModelResult, statistics: SufficientStatistics, classes: Classes | None
) -> list[Finding]:
    found = list(_without_value(model, statistics))
    if classes is not None and statistics.counts is not None and statistics.task == "multiclass":
        found += _partial_averages(model, statistics.counts, classes)
    return [Finding(code="undefined-metric", model=name, details=details) for details in found]


def _without_value(model: ModelResult, statistics: SufficientStatistics) -> Iterator[Details]:
    by_reason: dict[str, list[str]] = defaultdict(list)
    for key, estimate in model.metrics.items():
        if math.isnan(estimate.value):
            by_reason[_reason(key, statistics)].append(key)
    for reason, keys in by_reason.items():
        details: Details = {"metrics": [*keys], "reason": reason}
        if reason == "zero-truth" and statistics.errors is not None:
            details["count"] = statistics.errors.zeros
        yield details


def _reason(key: str, statistics: SufficientStatistics) -> str:
    if statistics.task == "regression":
        return "zero-truth" if key == "mape" else "constant-truth"
    weight_sum, counts = statistics.by_class.weight_sum, statistics.counts
    if statistics.task == "multiclass":
        return "one-class" if np.count_nonzero(weight_sum) < 2 else "one-prediction"
    # The MCC needs both classes in the truth too, and their lack is the deeper reason.
    of_flags = key in ("precision", "npv") or (key == "mcc" and weight_sum.all())
    if of_flags and counts is not None and not counts.predicted.all():
        return "all-flagged" if counts.predicted[1] else "none-flagged"
    if not weight_sum.all():
        return "no-negatives" if weight_sum[1] else "no-positives"
    return "no-false-positives" if key == "lr_positive" else "no-true-negatives"


def _partial_averages(model: ModelResult, counts: Counts, classes: Classes) -> Iterator[Details]:
    absent = counts.actual == 0
    for reason, left_out, keys in (
        ("absent-classes", absent, _NEED_TRUE_ROWS),
        ("unpredicted-classes", (counts.predicted == 0) & ~absent, _NEED_PREDICTED_ROWS),
    ):
        if left_out.any() and (shown := [key for key in keys if key in model.metrics]):
            yield {"metrics": [*shown], "reason": reason, "labels": classes.marked(left_out)}
