"""A result on pooled out-of-fold predictions, corrected by what the folds show one by one."""

import math
from dataclasses import replace

import numpy as np

from steelyard.batches.in_memory import RowGroups
from steelyard.families.catalogue import GAP
from steelyard.inference.answers import Comparison
from steelyard.inference.crossvalidation import FoldAucs, across_folds
from steelyard.inference.estimate import Estimate
from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import Check, Fairness, Finding, ModelResult, Result, Slice
from steelyard.rows.groups import Slicing
from steelyard.rows.refits import Refits
from steelyard.sections.gate.checks import HOLDS
from steelyard.sections.groups import GroupEstimator
from steelyard.sections.section import Evaluation
from steelyard.tasks.registry import DIAGNOSTICS, TASKS, view_of


def values_by_group(evaluation: Evaluation, groups: Slicing, name: str) -> dict[str, list[float | None]]:
    """Each of a model's metrics in each fold or run, at the thresholds of the whole. None is undefined."""
    assert evaluation.rows is not None
    whole = _without_intervals(evaluation.estimators[name])
    parts = RowGroups(replace(evaluation.rows, clusters=None), groups, evaluation.options.row_values)
    keys = list(whole.metrics)
    found = [each for batch in GroupEstimator(whole, parts, name).batches() for each in batch.estimates(keys)]
    return {key: [one[key].value if math.isfinite(one[key].value) else None for one in found] for key in keys}


def _without_intervals(estimator: MetricEstimator) -> MetricEstimator:
    unscaled = estimator.unscaled and _without_intervals(estimator.unscaled)
    settings = replace(estimator.settings, interval="none")
    return replace(estimator, settings=settings, designs={}, unscaled=unscaled)


class _Folds:
    """One model's value of each metric in each fold, and what follows for the pooled estimates."""

    def __init__(self, name: str, evaluation: Evaluation, folds: Slicing) -> None:
        assert evaluation.rows is not None
        model, sizes = evaluation.models[name], np.bincount(folds.codes, evaluation.rows.weights.frequency)
        metrics = model.estimator.metrics.values()
        self.values = values_by_group(evaluation, folds, name)
        of_ranks = [metric for metric in metrics if metric.ranks_rows]
        self.aucs = {
            metric.key: FoldAucs(value, self.values[metric.key], sizes.astype(int).tolist())
            for metric in of_ranks
            if metric.is_share_of_pairs and not math.isnan(value := model.result.metrics[metric.key].value)
        }
        # The metrics to which pooling the folds' rows gives a wrong value. A user's function of all the
        # scores at once may rank them too.
        self.spoilt: set[str] = set()
        if not all(auc.can_be_pooled for auc in self.aucs.values()):
            opaque = [metric for metric in metrics if metric.needs_rows and metric.reads != "pred"]
            self.spoilt = {metric.key for metric in (*of_ranks, *opaque)}
        # A fold of positives alone has an average precision of 1 whatever the model, which says nothing.
        if first := next(iter(self.aucs), None):
            for key in self.values.keys() & {metric.key for metric in of_ranks}:
                pairs = zip(self.values[first], self.values[key], strict=True)
                self.values[key] = [None if auc is None else value for auc, value in pairs]

    def corrected(self, key: str, pooled: Estimate, level: float) -> Estimate:
        """The estimate to report in place of the pooled one."""
        if key in self.aucs:
            return self.aucs[key].estimate(pooled, level)
        figure = DIAGNOSTICS.get(key)
        if figure is not None and figure.rescales in self.aucs:
            width = figure.high - figure.low
            auc = self.corrected(figure.rescales, _scaled(pooled, 1 / width, -figure.low / width), level)
            return _scaled(auc, width, figure.low)
        return Estimate() if {key, key.removesuffix(GAP)} & self.spoilt else pooled


def _scaled(estimate: Estimate, factor: float, shift: float) -> Estimate:
    value, low, high = (shift + factor * each for each in (estimate.value, estimate.low, estimate.high))
    return Estimate(value, low, high, factor * estimate.se, estimate.method)


def with_folds(pooled: Result, evaluation: Evaluation, refits: Refits, level: float) -> Result:
    """The result to report at `level`, from the `pooled` one at the nominal level."""
    assert refits.folds is not None
    folds = {name: _Folds(name, evaluation, refits.folds) for name in pooled.models}
    test_per_train = len(refits.folds.codes) / len(refits.folds.names) / refits.training_rows
    models = {name: _model(model, folds[name], pooled.level) for name, model in pooled.models.items()}
    lost = {name: _made_undefined(pooled.models[name], model) for name, model in models.items()}
    pairs = [_between(pair, models) for pair in pooled.comparisons]
    comparisons = across_folds(
        [pair for pair in pairs if pair.metric not in lost[pair.a] + lost[pair.b]],
        {name: each.values for name, each in folds.items()},
        test_per_train,
        level,
        pooled.level,
        lambda key: view_of(pooled).definition(key).high - view_of(pooled).definition(key).low,
    )
    findings = [found for found in pooled.findings if _still_holds(found, folds, pooled.level)]
    findings += [
        Finding(code="undefined-metric", model=name, details={"metrics": [*keys], "reason": "folds"})
        for name, keys in lost.items()
        if keys
    ]
    return replace(
        pooled,
        level=level,
        primary=_primary(pooled, lost),
        models=models,
        folds=refits.folds.names,
        comparisons=comparisons,
        slices={
            column: {value: _slice(part, folds) for value, part in parts.items()}
            for column, parts in pooled.slices.items()
        },
        fairness={title: _groups(column, folds) for title, column in pooled.fairness.items()},
        findings=findings,
        checks=[_check(check, folds[check.model], pooled.level) for check in pooled.checks],
    )


def _model(model: ModelResult, folds: _Folds, level: float) -> ModelResult:
    metrics, diagnostics = (
        {key: folds.corrected(key, estimate, level) for key, estimate in estimates.items()}
        for estimates in (model.metrics, model.diagnostics)
    )
    return replace(
        model,
        metrics=metrics,
        diagnostics=diagnostics,
        deciles=[] if folds.spoilt else model.deciles,
        folds={key: folds.values[key] for key in metrics},
    )


def _made_undefined(before: ModelResult, after: ModelResult) -> list[str]:
    had_value = [key for key, estimate in before.metrics.items() if not math.isnan(estimate.value)]
    return [key for key in had_value if math.isnan(after.metrics[key].value)]


def _primary(pooled: Result, lost: dict[str, list[str]]) -> str:
    """The metric for the verdict: the first choice that every model still has a value of."""
    kept = [set(model.metrics).difference(lost[name]) for name, model in pooled.models.items()]
    shown = next(iter(pooled.models.values())).metrics
    choices = [pooled.primary, *TASKS[pooled.task].metrics.primary, *shown]
    return next((key for key in choices if all(key in keys for keys in kept)), pooled.primary)


def _between(pair: Comparison, models: dict[str, ModelResult]) -> Comparison:
    """The pair with the difference of the values that are now shown."""
    if pair.metric not in models[pair.a].metrics:  # The folds change no diagnostic that is compared.
        return pair
    first, second = (models[name].metrics[pair.metric].value for name in (pair.a, pair.b))
    return replace(pair, difference=first - second)


def _slice(part: Slice, folds: dict[str, _Folds]) -> Slice:
    """A slice pools the folds too, so it loses the metrics that pooling spoils."""
    models, weak = dict(part.models), part.weak
    for name, model in part.models.items():
        if spoilt := folds[name].spoilt.intersection(model.metrics):
            models[name] = replace(model, metrics=model.metrics | dict.fromkeys(spoilt, Estimate()))
            weak = [other for other in weak if other != name]
    return replace(part, models=models, weak=weak)


def _groups(column: Fairness, folds: dict[str, _Folds]) -> Fairness:
    """Like a slice, a group loses the metrics that pooling spoils, and with them their gaps."""
    models, values, clear = {}, {}, {}
    for name, own in folds.items():
        lost = own.spoilt.intersection(column.values[name][column.reference])
        no_values, no_gaps = ({key + ending: Estimate() for key in lost} for ending in ("", GAP))
        values[name] = {group: each | no_values for group, each in column.values[name].items()}
        models[name] = {group: each | no_gaps for group, each in column.models[name].items()}
        kept = {
            group: [key for key in keys if key not in no_gaps] for group, keys in column.clear[name].items()
        }
        clear[name] = {group: keys for group, keys in kept.items() if keys}
    return replace(column, models=models, values=values, clear=clear)


def _still_holds(finding: Finding, folds: dict[str, _Folds], level: float) -> bool:
    if finding.model is None:
        return True
    own = folds[finding.model]
    if finding.code == "reversed-score":  # Pooling the folds can by itself put an AUC under one half.
        return all(auc.interval(level)[1] < 0.5 for auc in own.aucs.values())
    return str(finding.details.get("metric")) not in own.spoilt


def _check(check: Check, folds: _Folds, level: float) -> Check:
    """The check with its value, and its one-sided bound, corrected in the same way as an estimate."""
    pooled = Estimate(check.value, check.bound, check.bound)
    corrected = folds.corrected(check.metric, pooled, 2 * level - 1)
    bound = corrected.low if check.operator[0] == ">" else corrected.high
    value = corrected.value if check.group is None else check.value
    return replace(check, value=value, bound=bound, passed=bool(HOLDS[check.operator](bound, check.target)))
