"""Why a metric has no value, and which classes an average had to leave out."""

import math
from collections import defaultdict

from steelyard.families.counts import a_class_has_no_rows
from steelyard.families.metric import Details
from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import Finding, ModelResult


def undefined_findings(name: str, model: ModelResult, estimator: MetricEstimator) -> list[Finding]:
    """One finding for each reason, which lists the shown metrics that it concerns."""
    details: dict[str, Details] = {}
    keys: dict[str, list[str]] = defaultdict(list)

    def note(key: str, why: Details) -> None:
        details[why["reason"]] = why
        keys[why["reason"]].append(key)

    for key, estimate in model.metrics.items():
        metric, statistics = estimator.metrics[key], estimator.behind(key).statistics
        if math.isnan(estimate.value):
            lacking = a_class_has_no_rows(statistics) if estimator.behind(key).lacks_population else None
            note(key, lacking or metric.why_undefined(statistics))
    for key in model.metrics:
        statistics = estimator.statistics
        left_out = estimator.metrics[key].classes_left_out(statistics)
        if left_out and left_out[1].any():
            assert statistics.classes is not None
            note(key, {"reason": left_out[0], "labels": statistics.classes.marked(left_out[1])})
    return [
        Finding(code="undefined-metric", model=name, details={"metrics": [*keys[reason]], **why})
        for reason, why in details.items()
    ]
