"""Each slice by the rules of the whole."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from steelyard.results.counts import with_counts
from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import Detail, Finding, ModelResult, Slice
from steelyard.results.selection import Selection
from steelyard.results.weak import Candidate, weak_slices
from steelyard.rows.classes import Classes
from steelyard.rows.groups import numbered
from steelyard.rows.rows import Rows
from steelyard.summaries.summaries import Summaries

_MOST_CLASSES_SHOWN = 20

Estimators = dict[str, MetricEstimator]


def judge_slices(
    summaries: Summaries, rows: Rows | None, wholes: Estimators, selection: Selection
) -> tuple[dict[str, dict[str, Slice]], list[Finding]]:
    """The slices of each `by` column, and their findings. `wholes` has each model on all the rows."""
    tests = len(wholes) * sum(map(len, summaries.slices.values()))
    by_column: dict[str, dict[str, Slice]] = {}
    weak: list[Finding] = []
    findings: list[Finding] = []
    key = selection.for_slices
    for column, parts in summaries.slices.items():
        estimators = dict(_estimators(column, parts, rows, wholes))
        slices = by_column[column] = {
            value: Slice(rows=part.rows, models=_results(estimators[value], selection, summaries.classes))
            for value, part in parts.items()
        }
        for name, whole in wholes.items():
            candidates = {
                value: Candidate(
                    part.rows,
                    part.models[name],
                    estimators[value][name],
                    slices[value].models[name].metrics[key],
                )
                for value, part in parts.items()
            }
            if found := weak_slices(name, column, candidates, whole, key, tests):
                (weak if found.code == "weak-slice" else findings).append(found)
                for value in cast(list[str], found.details.get("slices", [])):
                    slices[value].weak.append(name)
        findings += _undefined(column, key, slices)
    worst_is_highest = not next(iter(wholes.values())).metrics[key].higher_is_better
    weak.sort(key=lambda found: cast(float, found.details["value"]), reverse=worst_is_highest)
    return by_column, weak + findings


def _estimators(
    column: str, parts: dict[str, Summaries], rows: Rows | None, wholes: Estimators
) -> Iterator[tuple[str, Estimators]]:
    # Only clusters and a user's own function need a slice's rows.
    wanted = rows is not None and (rows.clusters is not None or next(iter(wholes.values())).needs_rows)
    members = rows.slicings[column].members() if rows is not None and wanted else {}
    for value, part in parts.items():
        own = None
        if rows is not None and members:
            own = rows.take(members[value])
        if own is not None and own.clusters is not None:
            own = replace(own, clusters=numbered(own.clusters)[0])
        yield value, {name: wholes[name].on_part(part.models[name], own, name) for name in wholes}


def _results(estimators: Estimators, selection: Selection, classes: Classes | None) -> dict[str, ModelResult]:
    results = {}
    for name, estimator in estimators.items():
        model = ModelResult(metrics=estimator.estimates(selection.shown[name]))
        results[name] = with_counts(model, estimator, classes, _MOST_CLASSES_SHOWN)
    return results


def _undefined(column: str, key: str, slices: dict[str, Slice]) -> Iterator[Finding]:
    def lacks_a_value(part: Slice) -> bool:
        return any(math.isnan(model.metrics[key].value) for model in part.models.values())

    if count := sum(map(lacks_a_value, slices.values())):
        details: dict[str, Detail] = {"metrics": [key], "reason": "slices", "column": column, "count": count}
        yield Finding(code="undefined-metric", details=details)
