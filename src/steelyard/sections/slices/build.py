"""The results of each slice of each `by` column, with the threshold and the metrics of the whole."""

import math
from collections.abc import Iterator
from functools import partial
from typing import cast

from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import Detail, Finding, ModelResult, Slice
from steelyard.sections.groups import GroupEstimator
from steelyard.sections.section import Selection
from steelyard.sections.slices.weak import weak_slices
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.registry import TASKS
from steelyard.tasks.slices import ModelInSlice
from steelyard.tasks.task import Task

Estimators = dict[str, MetricEstimator]


def judge_slices(
    summaries: Summaries, wholes: Estimators, selection: Selection
) -> tuple[dict[str, dict[str, Slice]], list[Finding]]:
    """The slices of each `by` column, and their findings. `wholes` has each model on all the rows."""
    tests = len(wholes) * sum(map(len, summaries.by.values()))
    by_column: dict[str, dict[str, Slice]] = {}
    weak: list[Finding] = []
    findings: list[Finding] = []
    key = selection.for_slices
    for column, parts in summaries.by.items():
        slices: dict[str, Slice] = {}
        by_column[column] = slices
        for name, whole in wholes.items():
            groups = GroupEstimator(whole, parts, name)
            candidates = _add_model(slices, groups, selection.shown[name], key, TASKS[summaries.task])
            if found := weak_slices(name, column, candidates, whole, key, tests):
                (weak if found.code == "weak-slice" else findings).append(found)
                for value in cast(list[str], found.details.get("slices", [])):
                    slices[value].weak.append(name)
        findings += _undefined(column, key, slices)
    worst_is_highest = not next(iter(wholes.values())).metrics[key].higher_is_better
    weak.sort(key=lambda found: cast(float, found.details["value"]), reverse=worst_is_highest)
    return by_column, weak + findings


def _add_model(
    slices: dict[str, Slice], groups: GroupEstimator, shown: list[str], key: str, task: Task
) -> dict[str, ModelInSlice]:
    """Add one model's result to every slice, and return what the search for weak slices needs of each."""
    candidates: dict[str, ModelInSlice] = {}
    groups, figures = groups.with_diagnostics(task.metrics.for_groups(groups.whole.metrics.values()))
    for batch in groups.batches():
        counts = task.group_fields(batch.estimator)
        for value, metrics, fields in zip(batch.names, batch.estimates(shown + figures), counts, strict=True):
            if value not in slices:
                slices[value] = Slice(rows=groups.rows(value), models={})
            diagnostics = {figure: metrics.pop(figure) for figure in figures}
            slices[value].models[groups.name] = ModelResult(
                metrics=metrics, diagnostics=diagnostics, **fields
            )
        estimates = [slices[value].models[groups.name].metrics[key] for value in batch.names]
        designs = [member.designs for member in batch.members] or [{}] * len(batch.names)
        parts = zip(batch.names, task.comparable(batch, key, estimates), designs, batch.profiles, strict=True)
        for value, estimate, own, profile in parts:
            candidates[value] = ModelInSlice(
                groups.rows(value), estimate, own, profile, partial(groups.member, value)
            )
    return candidates


def _undefined(column: str, key: str, slices: dict[str, Slice]) -> Iterator[Finding]:
    def lacks_a_value(part: Slice) -> bool:
        return any(math.isnan(model.metrics[key].value) for model in part.models.values())

    if count := sum(map(lacks_a_value, slices.values())):
        details: dict[str, Detail] = {"metrics": [key], "reason": "slices", "column": column, "count": count}
        yield Finding(code="undefined-metric", details=details)
