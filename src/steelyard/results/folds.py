"""A result on pooled out-of-fold predictions, corrected by what the folds show one by one."""

import math
from dataclasses import replace

from steelyard.inference.answers import Comparison
from steelyard.inference.credit import gini
from steelyard.inference.crossvalidation import across_folds, mean_over_folds
from steelyard.inference.estimate import Estimate
from steelyard.results.checks import HOLDS
from steelyard.results.result import Check, Finding, ModelResult, Result, Slice

# Each fold's model has a scale of its own, so an AUC must not rank one fold's scores against another's.
_WITHIN_FOLDS = ("roc_auc", "roc_auc_ovr", "roc_auc_ovo")


def with_folds(pooled: Result, folds: list[Slice], test_per_train: float) -> Result:
    """`folds` have every metric, whichever the result shows."""
    models = {
        name: _with_folds(model, [fold.models[name] for fold in folds], pooled.level)
        for name, model in pooled.models.items()
    }
    pairs = [_between(pair, models) for pair in pooled.comparisons]
    values = {name: model.folds for name, model in models.items()}
    return replace(
        pooled,
        models=models,
        comparisons=across_folds(
            pairs,
            values,
            test_per_train,
            pooled.level,
            lambda key: pooled.definition(key).high - pooled.definition(key).low,
        ),
        findings=[found for found in pooled.findings if _still_holds(found, models)],
        checks=[_moved(check, pooled.models[check.model], models[check.model]) for check in pooled.checks],
    )


def _between(pair: Comparison, models: dict[str, ModelResult]) -> Comparison:
    """The pair with the difference of the values that are now shown."""
    if pair.metric not in _WITHIN_FOLDS:
        return pair
    first, second = (models[name].metrics[pair.metric].value for name in (pair.a, pair.b))
    return replace(pair, difference=first - second)


def _still_holds(finding: Finding, models: dict[str, ModelResult]) -> bool:
    """Pooling folds can by itself put an AUC under one half."""
    if finding.code != "reversed-score" or finding.model is None:
        return True
    return models[finding.model].metrics.get("roc_auc", Estimate()).high < 0.5


def _with_folds(model: ModelResult, folds: list[ModelResult], level: float) -> ModelResult:
    values = {key: [_value(fold, key) for fold in folds] for key in model.metrics}
    within = {
        key: mean_over_folds(model.metrics[key], values[key], level) for key in _WITHIN_FOLDS if key in values
    }
    ginis = {"gini": gini(within["roc_auc"])} if "roc_auc" in within else {}
    return replace(model, metrics=model.metrics | within, diagnostics=model.diagnostics | ginis, folds=values)


def _value(fold: ModelResult, key: str) -> float | None:
    """A fold of positives alone has an average precision of 1 whatever the model, which says nothing."""
    telling = "roc_auc" if key == "average_precision" else key
    return None if math.isnan(fold.metrics[telling].value) else fold.metrics[key].value


def _moved(check: Check, before: ModelResult, after: ModelResult) -> Check:
    """The bound moves as the end of the interval on its side did."""
    old, new = ((model.metrics | model.diagnostics).get(check.metric) for model in (before, after))
    if old is None or new is None or old is new:
        return check
    bound = check.bound + (new.low - old.low if check.operator[0] == ">" else new.high - old.high)
    return replace(check, bound=bound, passed=bool(HOLDS[check.operator](bound, check.target)))
