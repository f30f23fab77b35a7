"""Each slice by the rules of the whole."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from steelyard.formulas.registry import METRICS
from steelyard.results.counts import with_counts
from steelyard.results.fit import Fit
from steelyard.results.result import Detail, Finding, ModelResult, Slice
from steelyard.results.selection import Selection
from steelyard.results.weak import Candidate, weak_slices
from steelyard.rows.classes import Classes
from steelyard.rows.groups import numbered
from steelyard.rows.rows import Rows
from steelyard.summaries.summaries import Summaries

_MOST_CLASSES_SHOWN = 20

Fits = dict[str, Fit]


def judge_slices(
    summaries: Summaries, rows: Rows | None, wholes: Fits, selection: Selection
) -> tuple[dict[str, dict[str, Slice]], list[Finding]]:
    """The slices of each `by` column, and their findings. `wholes` has each model on all the rows."""
    tests = len(wholes) * sum(map(len, summaries.slices.values()))
    by_column: dict[str, dict[str, Slice]] = {}
    weak: list[Finding] = []
    findings: list[Finding] = []
    key = selection.for_slices
    for column, parts in summaries.slices.items():
        fits = dict(_fits(column, parts, rows, wholes))
        slices = by_column[column] = {
            value: Slice(rows=part.rows, models=_results(fits[value], selection, summaries.classes))
            for value, part in parts.items()
        }
        for name, whole in wholes.items():
            candidates = {
                value: Candidate(
                    part.rows, part.models[name], fits[value][name], slices[value].models[name].metrics[key]
                )
                for value, part in parts.items()
            }
            if found := weak_slices(name, column, candidates, whole, key, tests):
                (weak if found.code == "weak-slice" else findings).append(found)
                for value in cast(list[str], found.details.get("slices", [])):
                    slices[value].weak.append(name)
        findings += _undefined(column, key, slices)
    worst_is_highest = not METRICS[key].higher_is_better
    weak.sort(key=lambda found: cast(float, found.details["value"]), reverse=worst_is_highest)
    return by_column, weak + findings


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
        yield value, {name: wholes[name].on_part(part.models[name], own, name) for name in wholes}


def _results(fits: Fits, selection: Selection, classes: Classes | None) -> dict[str, ModelResult]:
    results = {}
    for name, fit in fits.items():
        model = ModelResult(metrics=fit.estimates(selection.shown[name]))
        results[name] = with_counts(model, fit, classes, _MOST_CLASSES_SHOWN)
    return results


def _undefined(column: str, key: str, slices: dict[str, Slice]) -> Iterator[Finding]:
    def lacks_a_value(part: Slice) -> bool:
        return any(math.isnan(model.metrics[key].value) for model in part.models.values())

    if count := sum(map(lacks_a_value, slices.values())):
        details: dict[str, Detail] = {"metrics": [key], "reason": "slices", "column": column, "count": count}
        yield Finding(code="undefined-metric", details=details)
