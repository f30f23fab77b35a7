"""Whether a saved report can stand as the champion, and which of its figures can be compared.

From week to week a pipeline may change the rows, the names of columns and models, the threshold, the level
and the language, and the mix of classes may drift. What changes the meaning of a figure is refused.
"""

import math

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.families.metric import Definition, Metric
from steelyard.inference.estimate import Estimate
from steelyard.inference.intervals.critical import student
from steelyard.messages import Message
from steelyard.results.champion import GivenChampion
from steelyard.results.result import Incomparable, ModelResult, Result
from steelyard.tasks.registry import view_of

# Classes differ beyond chance where two samples of one population would differ so in 100,000 times.
_CHANCE = 1e-5
# The classes that one sample may lack by chance hold at most this share of the other.
_RARE_CLASSES = 0.05
# The mix is another where the odds of classes that hold a tenth of the rows moved by half or more.
_ODDS_RATIO, _MOVED_SHARE = 1.5, 0.1
# A column of costs holds other amounts where its mean moved beyond chance, and by this factor or more.
_AMOUNTS_RATIO = 1.1
# A truth is on another scale where even guessing is this many times as far off, by every measure.
_SCALE_RATIO = 4.0
# The method of the only figures that release 0.1.0 restated for a prevalence.
_RESTATED_METHOD = "koopman"


def saved_model(given: GivenChampion, saved: Result, result: Result) -> str:
    """The champion within a saved report: the one named, its only model, or the namesake of today's."""
    name = given.saved_model
    if name is None:
        name = next(
            (next(iter(models)) for models in (saved.models, result.models) if len(models) == 1), None
        )
    if name is not None and name in saved.models:
        return name
    raise InputError(
        "The champion's report holds {models}. Say which is the champion, as in `champion={example!r}`, or "
        "give a Report and the model's name as a pair.",
        models=listing(list(saved.models)),
        example=f"{given.path.name if given.path else 'last.json'}:{next(iter(saved.models))}",
    )


def check_same_population(saved: Result, result: Result) -> None:
    """Refuse a saved report none of whose figures mean what this report's do."""
    if saved.task != result.task:
        raise InputError(
            "The champion's report is of another task: {saved}, and this one is {task}. Give a report of the "
            "same task.",
            saved=saved.task,
            task=result.task,
        )
    if saved.positive != result.positive:
        raise InputError(
            "The champion's report has another positive class: {saved!r}, and this one has {positive!r}. "
            "Give both the same `positive=`.",
            saved=saved.positive,
            positive=result.positive,
        )
    if how := _other_classes(saved, result) or _other_sampling(saved, result) or _other_scale(saved, result):
        raise InputError(
            "The champion's report is of another population. {how} To compare on these rows instead, give "
            "the champion's predictions as one of the models.",
            how=how,
        )


def _other_classes(saved: Result, result: Result) -> str:
    """A rare class may be absent from one sample by chance, unless each class is a column of its own."""
    are_columns = any(model.labels for model in result.models.values())
    for one, other in ((saved, result), (result, saved)):
        shared = set(other.labels)
        shares = [share for label, share in zip(one.labels, _shares(one), strict=True) if label not in shared]
        own, units = one.independent_units, one.independent_units + other.independent_units
        is_chance = sum(shares) <= _RARE_CLASSES and (own / units) ** (max(shares, default=0) * own) > _CHANCE
        if shares and (are_columns or not is_chance):
            return Message(
                "It has the classes {saved}, and this report has {labels}.",
                saved=listing(saved.labels),
                labels=listing(result.labels),
            )
    return ""


def _other_sampling(saved: Result, result: Result) -> str:
    if saved.prevalence != result.prevalence:
        return Message(
            "It was made with `prevalence={saved}`, and this report with `prevalence={prevalence}`.",
            saved=saved.prevalence,
            prevalence=result.prevalence,
        )
    if (saved.effective_rows is None) != (result.effective_rows is None):
        if saved.effective_rows is None:
            return Message("Its rows have no `weight=`, and these have.")
        return Message("Its rows have a `weight=`, and these have none.")
    return ""


def _other_scale(saved: Result, result: Result) -> str:
    view, before, now = view_of(result), saved.baseline.metrics, result.baseline.metrics
    keys = [key for key in now if key in before and view.definition(key).has_unit and not result.labels]
    sizes = [sorted([abs(before[key]), abs(now[key])]) for key in keys]
    if not sizes or not all(0 < small * _SCALE_RATIO < large for small, large in sizes):
        return ""
    return Message(
        "Its truth is on another scale: always guessing has {key} {before:.4g} there and {now:.4g} here.",
        key=keys[0],
        before=before[keys[0]],
        now=now[keys[0]],
    )


def _shares(result: Result) -> list[float]:
    total = sum(result.support) or 1
    return [count / total for count in result.support]


def has_other_mix(saved: Result, result: Result) -> bool:
    """Whether the classes' shares moved beyond chance, and by enough to move a metric such as precision."""
    if result.prevalence is not None or not result.labels:
        return False
    earlier = dict(zip(saved.labels, _shares(saved), strict=True))
    before, now = np.array([earlier.get(label, 0.0) for label in result.labels]), np.array(_shares(result))
    sizes = [saved.independent_units, result.independent_units]
    pooled = np.average([before, now], axis=0, weights=sizes)
    se = np.sqrt(pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1]))
    is_clear = abs(now - before) > student(1 - _CHANCE / len(now)) * se
    odds = np.sort([before * (1 - now), now * (1 - before)], axis=0)
    return bool(pooled[is_clear & (odds[1] > _ODDS_RATIO * odds[0])].sum() >= _MOVED_SHARE)


def has_other_amounts(saved: Result, champion: str, result: Result, challenger: str) -> bool:
    """Whether the mean of a column of costs has changed, for two models that both have costs."""
    before, now = _log_means(saved, champion), _log_means(result, challenger)
    for option in before.keys() & now.keys():
        one, other = before[option], now[option]
        by_chance = student(1 - _CHANCE) * math.hypot(one.se, other.se)
        if abs(one.value - other.value) > max(by_chance, math.log(_AMOUNTS_RATIO)):
            return True
    return False


def _log_means(result: Result, name: str) -> dict[str, Estimate]:
    """The log of each cost column's mean, with a conservative standard error by the delta method.

    It allows for clusters whose rows all cost the same. A small sample often lacks the large amounts, so the
    coefficient of variation is taken to be at least 1.
    """
    costs, means = result.models[name].costs, {}
    assert costs is not None
    assert result.positive is not None
    units, positives = result.independent_units, _shares(result)[result.labels.index(result.positive)]
    design_effect = max((result.effective_rows or result.rows) / units, 1)
    for option, mean in costs.column_means.items():
        if mean.value > 0:
            share = positives if option == "cost_fn" else 1 - positives
            variance = max(design_effect * (mean.se / mean.value) ** 2, 1 / (units * share))
            means[option] = Estimate(math.log(mean.value), se=math.sqrt(variance))
    return means


def why_incomparable(figure: Definition, saved: Result, name: str, result: Result) -> Incomparable | None:
    """Why one figure of the saved model `name` cannot be set against this report's, if it cannot."""
    model, key = saved.models[name], figure.key
    if key not in model.metrics | model.diagnostics:
        return "absent"
    is_own = key in result.own_metrics
    same_direction = view_of(saved).definition(key).higher_is_better == figure.higher_is_better
    if is_own != (key in saved.own_metrics) or not same_direction:
        return "redefined"
    if isinstance(figure, Metric) and figure.reads == "quantiles" and figure.parameter is None:
        return "quantiles" if _levels(model) != _levels(next(iter(result.models.values()))) else None
    if isinstance(figure, Metric) and not figure.depends_on_class_mix:
        return None
    estimate = model.estimate(key)
    restated = saved.all_restated or estimate.method == _RESTATED_METHOD or math.isnan(estimate.value)
    if saved.prevalence is not None and not restated:
        return "unrestated"
    return "mix" if has_other_mix(saved, result) else None


def _levels(model: ModelResult) -> list[float]:
    return [each.level for each in model.quantiles]
