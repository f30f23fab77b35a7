"""A result on the pooled predictions of several training runs, corrected by how the runs vary."""

import math
from dataclasses import replace

from steelyard.batches.in_memory import RowGroups, summarize_rows
from steelyard.families.metric import Definition
from steelyard.inference.answers import Comparison
from steelyard.inference.estimate import Estimate
from steelyard.inference.intervals.critical import within
from steelyard.inference.runs import RunSpread, across_runs, over_runs
from steelyard.results.result import Check, ModelResult, Result
from steelyard.rows.groups import Slicing
from steelyard.rows.refits import Refits
from steelyard.sections.folds.build import values_by_group
from steelyard.sections.gate.checks import HOLDS
from steelyard.sections.section import Evaluation
from steelyard.tasks.registry import DIAGNOSTICS, view_of
from steelyard.wording.view import View


class _Runs:
    """One model's value of each figure in each run, and what follows for the pooled estimates."""

    def __init__(self, name: str, evaluation: Evaluation, refits: Refits, view: View) -> None:
        assert refits.runs is not None
        self.names, self.view = refits.run_names[name], view
        whole = evaluation.models[name].result
        self.pooled = whole.diagnostics | whole.metrics
        values = _diagnostics(name, evaluation, refits.runs) | values_by_group(evaluation, refits.runs, name)
        self.values = {key: each[: len(self.names)] for key, each in values.items()}
        self.spreads = {key: RunSpread.of(each) for key, each in self.values.items()}
        # Under cross-validation a run's own value would pool its folds, which the folds' mean avoids.
        rescaled = [key for key in whole.diagnostics if key in DIAGNOSTICS and DIAGNOSTICS[key].rescales]
        self.averaged = {*whole.metrics, *rescaled} if refits.folds is None else set()

    def corrected(self, key: str, pooled: Estimate) -> Estimate:
        if key not in self.spreads:
            return pooled
        value = self.spreads[key].mean if key in self.averaged else pooled.value
        estimate = over_runs(pooled, value, self.spreads[key], self.view.result.level)
        figure = self.view.definition(key)
        return within(estimate, figure.low, figure.high)

    def model(self, pooled: ModelResult) -> ModelResult:
        metrics, diagnostics = (
            {key: self.corrected(key, estimate) for key, estimate in estimates.items()}
            for estimates in (pooled.metrics, pooled.diagnostics)
        )
        runs = {run: {key: self.values[key][at] for key in metrics} for at, run in enumerate(self.names)}
        threshold = pooled.threshold
        if threshold is not None:
            level = self.view.result.level
            expected = {
                key: within(over_runs(each, each.value, self.spreads[key], level), figure.low, figure.high)
                for key, each in threshold.expected.items()
                if key in self.spreads and (figure := self.view.definition(key))
            }
            threshold = replace(threshold, expected=threshold.expected | expected)
        return replace(pooled, metrics=metrics, diagnostics=diagnostics, threshold=threshold, runs=runs)

    def check(self, check: Check) -> Check:
        """The check with its one-sided bound widened in the same way as the end of an interval."""
        key, side = check.metric, -1 if check.operator[0] == ">" else 1
        if key not in self.spreads or key not in self.pooled:
            return check
        margin, pooled = self.spreads[key].margin(2 * self.view.result.level - 1), self.pooled[key].value
        if check.column is None and side * (check.bound - pooled) >= 0:
            value = self.spreads[key].mean if key in self.averaged else pooled
            bound = value + side * math.hypot(check.bound - pooled, margin)
        else:  # The bound is not one around the pooled value, as with the worst group's.
            bound = check.bound + side * margin
        figure = self.view.definition(key)
        bound = bound if math.isnan(bound) else min(max(bound, figure.low), figure.high)
        if check.value == pooled and key in self.averaged:
            check = replace(check, value=self.spreads[key].mean)
        return replace(check, bound=bound, passed=bool(HOLDS[check.operator](bound, check.target)))


def _diagnostics(name: str, evaluation: Evaluation, runs: Slicing) -> dict[str, list[float | None]]:
    """Each diagnostic in each run. Only a task can work them out, so each run is assessed on its own."""
    keys, rows, options = evaluation.models[name].result.diagnostics, evaluation.rows, evaluation.options
    assert rows is not None
    options = replace(options, settings=replace(options.settings, interval="none"), requirements=[])
    own = replace(rows, models={name: rows.models[name]}, clusters=None)
    parts = map(own.take, RowGroups(own, runs).members.values()) if keys else ()
    results = [
        evaluation.task.assess(name, summarize_rows(part, options.row_values), options, part).result
        for part in parts
    ]
    values = {key: [result.estimate(key).value for result in results] for key in keys}
    return {key: [value if math.isfinite(value) else None for value in each] for key, each in values.items()}


def _difference(pair: Comparison, models: dict[str, ModelResult]) -> float:
    """The difference between the means over the runs. A diagnostic keeps its pooled one."""
    first, second = (models[name].metrics.get(pair.metric) for name in (pair.a, pair.b))
    return first.value - second.value if first and second else pair.difference


def _in_range(pair: Comparison, metric: Definition) -> Comparison:
    widest = metric.high - metric.low
    return replace(pair, low=max(pair.low, -widest), high=min(pair.high, widest))


def with_runs(pooled: Result, evaluation: Evaluation, refits: Refits) -> Result:
    """The result for the mean over each model's runs, as if other rows and other seeds could have come."""
    view = view_of(pooled)
    runs = {name: _Runs(name, evaluation, refits, view) for name in pooled.models}
    models = {name: runs[name].model(model) for name, model in pooled.models.items()}
    pairs = pooled.comparisons
    comparisons = across_runs(
        pairs,
        [_difference(pair, models) for pair in pairs],
        [(runs[pair.a].spreads[pair.metric], runs[pair.b].spreads[pair.metric]) for pair in pairs],
        pooled.level,
        pooled.independent_units,
    )
    comparisons = [_in_range(pair, view.definition(pair.metric)) for pair in comparisons]
    checks = [runs[check.model].check(check) for check in pooled.checks]
    return replace(pooled, models=models, comparisons=comparisons, checks=checks)
