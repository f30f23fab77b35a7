"""A result on pooled out-of-fold predictions, corrected by what the folds show one by one."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from steelyard.formulas.registry import METRICS
from steelyard.inference.answers import Comparison
from steelyard.inference.credit import gini
from steelyard.inference.crossvalidation import FoldAucs, across_folds
from steelyard.inference.estimate import Estimate
from steelyard.results.checks import HOLDS
from steelyard.results.result import Check, Finding, ModelResult, Result, Slice

_AUCS = ("roc_auc", "roc_auc_ovr", "roc_auc_ovo")


def _is_auc(key: str) -> bool:
    return key in _AUCS


def _ranks_rows(key: str) -> bool:
    return key in METRICS and METRICS[key].reads == "ranks"


@dataclass(frozen=True)
class _Folds:
    """One model's value of each metric in each fold, with None where a fold has none."""

    values: dict[str, list[float | None]]
    aucs: dict[str, FoldAucs]

    @classmethod
    def of(cls, name: str, by_fold: Sequence[Result]) -> "_Folds":
        values: dict[str, list[float | None]] = {}
        aucs: dict[str, FoldAucs] = {}
        for result in by_fold:
            (folds,) = (list(column.values()) for column in result.slices.values())
            for key, pooled in result.models[name].metrics.items():
                found = [fold.models[name].metrics[key].value for fold in folds]
                values[key] = [None if math.isnan(value) else value for value in found]
                if _is_auc(key) and not math.isnan(pooled.value):
                    aucs[key] = FoldAucs(pooled.value, values[key], [fold.rows for fold in folds])
        # A fold of positives alone has an average precision of 1 whatever the model, which says nothing.
        for auc in [values[key] for key in aucs][:1]:
            for key in filter(_ranks_rows, values):
                values[key] = [None if a is None else b for a, b in zip(auc, values[key], strict=True)]
        return cls(values, aucs)

    def spoils(self, key: str) -> bool:
        """Whether pooling the folds' rows gives this metric a wrong value."""
        return _ranks_rows(key) and not all(auc.can_be_pooled for auc in self.aucs.values())

    def corrected(self, key: str, pooled: Estimate, level: float) -> Estimate:
        """The estimate to report in place of the pooled one."""
        if key in self.aucs:
            return self.aucs[key].estimate(pooled, level)
        if key == "gini" and self.aucs:  # It is 2·AUC − 1.
            (auc,) = self.aucs.values()
            as_auc = Estimate(auc.pooled, (pooled.low + 1) / 2, (pooled.high + 1) / 2, pooled.se / 2)
            return gini(auc.estimate(as_auc, level))
        return Estimate() if self.spoils(key) else pooled


def with_folds(pooled: Result, by_fold: Sequence[Result], test_per_train: float, level: float) -> Result:
    """The result to report at `level`, from the `pooled` one at the nominal level.

    Each of `by_fold` has the folds as its slices. Between them they hold every metric that `pooled` shows,
    and the AUC of each model that has scores.
    """
    folds = {name: _Folds.of(name, by_fold) for name in pooled.models}
    models = {name: _model(model, folds[name], pooled.level) for name, model in pooled.models.items()}
    lost = {
        name: [key for key in model.metrics if _is_lost(key, pooled.models[name], model)]
        for name, model in models.items()
    }
    pairs = [
        _between(pair, models)
        for pair in pooled.comparisons
        if pair.metric not in lost[pair.a] + lost[pair.b]
    ]
    findings = [found for found in pooled.findings if _still_holds(found, folds, pooled.level)]
    checks = [_check(check, folds[check.model], pooled.level) for check in pooled.checks]
    return replace(
        pooled,
        level=level,
        primary=_primary(pooled, lost),
        models=models,
        comparisons=across_folds(
            pairs, {name: each.values for name, each in folds.items()}, test_per_train, level, pooled.level
        ),
        slices={
            column: {value: _slice(part, folds) for value, part in parts.items()}
            for column, parts in pooled.slices.items()
        },
        findings=[*findings, *_reasons(lost)],
        checks=checks,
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
        deciles=[] if any(map(folds.spoils, folds.aucs)) else model.deciles,
        folds={key: folds.values[key] for key in metrics},
    )


def _is_lost(key: str, before: ModelResult, after: ModelResult) -> bool:
    return math.isnan(after.metrics[key].value) and not math.isnan(before.metrics[key].value)


def _reasons(lost: dict[str, list[str]]) -> Iterator[Finding]:
    for name, keys in lost.items():
        if keys:
            yield Finding(
                code="undefined-metric", model=name, details={"metrics": [*keys], "reason": "folds"}
            )


def _primary(pooled: Result, lost: dict[str, list[str]]) -> str:
    """The metric for the verdict: the first choice that every model still has a value of."""
    shown = next(iter(pooled.models.values())).metrics
    choices = [pooled.primary, *(pair.metric for pair in pooled.comparisons), *shown]
    kept = (
        key
        for key in choices
        if all(key in model.metrics and key not in lost[name] for name, model in pooled.models.items())
    )
    return next(kept, pooled.primary)


def _between(pair: Comparison, models: dict[str, ModelResult]) -> Comparison:
    """The pair with the difference of the values that are now shown."""
    first, second = (models[name].metrics[pair.metric].value for name in (pair.a, pair.b))
    return replace(pair, difference=first - second)


def _slice(part: Slice, folds: dict[str, _Folds]) -> Slice:
    """A slice pools the folds too, so it loses the metrics that pooling spoils."""
    models = {
        name: replace(
            model,
            metrics={
                key: Estimate() if folds[name].spoils(key) else each for key, each in model.metrics.items()
            },
        )
        for name, model in part.models.items()
    }
    weak = [name for name in part.weak if models[name].metrics == part.models[name].metrics]
    return replace(part, models=models, weak=weak)


def _still_holds(finding: Finding, folds: dict[str, _Folds], level: float) -> bool:
    if finding.model is None:
        return True
    own = folds[finding.model]
    if finding.code == "reversed-score":  # Pooling the folds can by itself put an AUC under one half.
        return all(auc.estimate(Estimate(0, 0, 0), level).high < 0.5 for auc in own.aucs.values())
    return not own.spoils(str(finding.details.get("metric")))


def _check(check: Check, folds: _Folds, level: float) -> Check:
    """The check with its one-sided bound corrected in the same way as the end of an interval."""
    value = folds.aucs[check.metric].pooled if check.metric in folds.aucs else math.nan
    pooled = Estimate(value, check.bound, check.bound)
    corrected = folds.corrected(check.metric, pooled, 2 * level - 1)
    if corrected is pooled:
        return check
    bound = corrected.low if check.operator[0] == ">" else corrected.high
    return replace(check, bound=bound, passed=bool(HOLDS[check.operator](bound, check.target)))
