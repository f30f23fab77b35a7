"""The slices in which a model does worse than its own predictions lead one to expect."""

import math
from collections.abc import Mapping

from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import Detail, Finding
from steelyard.tasks.registry import TASKS
from steelyard.tasks.slices import ModelInSlice, SlicedModel


def weak_slices(
    model: str, column: str, slices: Mapping[str, ModelInSlice], whole: MetricEstimator, key: str, tests: int
) -> Finding | None:
    """One finding for all of a model's weak slices in a column, which it lists worst first.

    The report's level is shared among all its `tests` (Bonferroni).
    """
    judged = {name: part for name, part in slices.items() if math.isfinite(part.estimate.high)}
    if len(judged) < 2:
        return None
    if whole.metrics[key].is_total(whole.statistics):
        return Finding(
            code="left-out", model=model, details={"what": "total", "column": column, "metric": key}
        )
    level = 1 - (1 - whole.settings.level) / tests
    sign, overall = 1 if whole.metrics[key].higher_is_better else -1, whole.estimates([key])[key].value
    behind = {name for name, part in judged.items() if sign * part.estimate.value < sign * overall}
    weak = TASKS[whole.statistics.task].weak_slices(SlicedModel(slices, whole, behind, sign, level))
    if weak is None:
        return Finding(code="left-out", model=model, details={"what": "weak-slices", "column": column})
    if not weak:
        return None
    worst, *others = sorted(weak, key=lambda name: sign * slices[name].estimate.value)
    details: dict[str, Detail] = {"column": column, "slice": worst, "slices": [worst, *others], "metric": key}
    details |= {"value": slices[worst].estimate.value, "overall": overall}
    return Finding(code="weak-slice", model=model, details=details | weak[worst])
