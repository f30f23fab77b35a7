"""Each slice by the rules of the whole."""

import math
from collections.abc import Iterator
from dataclasses import replace

from steelyard.inference.clusters import ClusterEffects
from steelyard.results.counts import with_counts
from steelyard.results.fit import Fit
from steelyard.results.result import Detail, Finding, ModelResult, Slice
from steelyard.results.selection import Selection
from steelyard.results.weak import Candidate, weak_slices
from steelyard.rows.classes import Classes
from steelyard.rows.groups import numbered
from steelyard.rows.rows import Rows
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.summaries import Summaries

_MOST_CLASSES_SHOWN = 20

Fits = dict[str, Fit]


def judge_slices(
    summaries: Summaries, rows: Rows | None, wholes: Fits, selection: Selection
) -> tuple[dict[str, dict[str, Slice]], list[Finding]]:
    """The slices of each `by` column, and their findings. `wholes` has each model on all the rows."""
    tests = len(wholes) * sum(map(len, summaries.slices.values()))
    by_column: dict[str, dict[str, Slice]] = {}
    findings: list[Finding] = []
    for column, parts in summaries.slices.items():
        fits = dict(_fits(column, parts, rows, wholes))
        slices = by_column[column] = {
            value: Slice(rows=part.rows, models=_results(fits[value], selection, summaries.classes))
            for value, part in parts.items()
        }
        for name in wholes:
            findings += _mark_weak(column, name, selection.for_slices, slices, fits, tests)
        findings += _undefined(column, selection.for_slices, slices)
    return by_column, findings


def _fits(
    column: str, parts: dict[str, Summaries], rows: Rows | None, wholes: Fits
) -> Iterator[tuple[str, Fits]]:
    members = {} if rows is None or rows.clusters is None else rows.slicings[column].members()
    for value, part in parts.items():
        own = None
        if rows is not None and members:  # Only clusters need a slice's own rows.
            own = rows.take(members[value])
            assert own.clusters is not None
            own = replace(own, clusters=numbered(own.clusters)[0])
        yield value, {name: _like(wholes[name], part.models[name], own, name) for name in wholes}


def _like(whole: Fit, part: ModelSummary, rows: Rows | None, name: str) -> Fit:
    statistics = part.statistics(whole.statistics.cutoff, whole.statistics.probabilities is not None)
    return Fit(statistics, whole.settings, whole.prevalence).clustered(
        ClusterEffects.of(rows, name, statistics)
    )


def _results(fits: Fits, selection: Selection, classes: Classes | None) -> dict[str, ModelResult]:
    results = {}
    for name, fit in fits.items():
        model = ModelResult(metrics=fit.estimates(selection.shown[name]))
        results[name] = with_counts(model, fit, classes, _MOST_CLASSES_SHOWN)
    return results


def _mark_weak(
    column: str, name: str, key: str, slices: dict[str, Slice], fits: dict[str, Fits], tests: int
) -> Iterator[Finding]:
    """Add the model to the `weak` of each slice where it is, with a finding."""
    candidates = [
        Candidate(value, part.rows, fits[value][name], part.models[name].metrics[key])
        for value, part in slices.items()
    ]
    for weak, others in weak_slices(candidates, key, tests):
        slices[weak.name].weak.append(name)
        where = {"column": column, "slice": weak.name, "metric": key}
        details: dict[str, Detail] = {**where, "value": weak.estimate.value, "others": others}
        yield Finding(code="weak-slice", model=name, details=details)


def _undefined(column: str, key: str, slices: dict[str, Slice]) -> Iterator[Finding]:
    def lacks_a_value(part: Slice) -> bool:
        return any(math.isnan(model.metrics[key].value) for model in part.models.values())

    if count := sum(map(lacks_a_value, slices.values())):
        details: dict[str, Detail] = {"metrics": [key], "reason": "slices", "column": column, "count": count}
        yield Finding(code="undefined-metric", details=details)
