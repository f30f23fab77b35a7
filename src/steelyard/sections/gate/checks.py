"""The gate for pipelines: requirements, judged on one-sided bounds."""

import math
import operator
from dataclasses import replace

from steelyard.errors import InputError, listing
from steelyard.families.metric import GateQuestion
from steelyard.inference import corrections
from steelyard.inference.answers import Doubt
from steelyard.inference.estimate import Estimate
from steelyard.results.estimator import MetricEstimator
from steelyard.results.options import DROPPED, Requirement
from steelyard.results.result import Check, ModelResult
from steelyard.sections.dropped.section import MOST_DROPPED
from steelyard.sections.fairness.bounds import worst_group
from steelyard.sections.periods.bounds import worst_period
from steelyard.sections.section import Evaluation
from steelyard.sections.weak_spots.section import WEAK_SPOTS
from steelyard.tasks.registry import DIAGNOSTICS, TASKS

HOLDS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
# These aims pick the threshold that looks best on the rows, which flatters the metrics at it.
_FLATTERING = ("maximize", "cost")


def checks(name: str, evaluation: Evaluation, dropped: float, weak_spots: int | None) -> list[Check]:
    """Judge one model. `dropped` is the largest share of a class that was left out for missing values.

    `weak_spots` is how many the model has, or None where no column was searched.
    """
    model, summaries, options = evaluation.models[name], evaluation.summaries, evaluation.options
    if not options.requirements:
        return []
    threshold = model.result.threshold
    tuned = threshold is not None and threshold.goal is not None and threshold.goal.aim in _FLATTERING
    # A guarantee's threshold would move with the level.
    cut = options.cut_for(name) if tuned or threshold is None else threshold.value
    settings = replace(options.settings, level=1 - 2 * _risk(model.estimator))
    one_sided = (
        TASKS[summaries.task]
        .assess(name, summaries, replace(options, settings=settings, threshold=cut), evaluation.rows)
        .result
    )
    requirements = list(options.requirements)
    if dropped > MOST_DROPPED and all(requirement.metric != DROPPED for requirement in requirements):
        requirements.append(Requirement(DROPPED, "<=", MOST_DROPPED))
    found = []
    for requirement in requirements:
        key, sign, target = requirement
        bound, doubt, column, group = dropped, None, None, None
        if options.is_between_groups(key):
            bound, doubt, column, group = worst_group(requirement, name, evaluation, _risk)
        elif worst := worst_period(requirement, name, evaluation):
            bound, column, group = worst
        elif key == WEAK_SPOTS and key not in options.own:
            if weak_spots is None:
                raise InputError(
                    "`require=` counts the weak spots, so it needs columns to search in `explore=`."
                )
            bound = float(weak_spots)
        elif key != DROPPED:
            bound, doubt = _bound(requirement, one_sided, model.estimator, tuned)
        passed = bool(HOLDS[sign](bound, target))
        found.append(
            Check(
                model=name, metric=key, operator=sign, target=target, bound=bound, passed=passed, doubt=doubt,
                column=column, group=group,
            )
        )  # fmt: skip
    return found


def _risk(estimator: MetricEstimator) -> float:
    """The one-sided risk. Errors have no ceiling, and few rows that miss the large ones look too good."""
    statistics, risk = estimator.statistics, 1 - estimator.settings.level
    if not statistics.is_unbounded:
        return risk
    rows = statistics.effective_rows
    return risk * min(rows / corrections.GATE_AMPLE_ROWS, 1) * min(rows / corrections.GATE_FEW_ROWS, 1) ** 3


def _bound(
    requirement: Requirement, one_sided: ModelResult, estimator: MetricEstimator, tuned: bool
) -> tuple[float, Doubt | None]:
    """The one-sided bound, and the reason if it was weakened. An undefined metric has none, and so fails."""
    key, at_least, sample = requirement.metric, requirement.operator[0] == ">", estimator.sample
    estimates = _unflattered(one_sided, estimator) if tuned else one_sided.metrics | one_sided.diagnostics
    if key not in estimates:
        why = "A tuned threshold flatters it, or it" if tuned else "It"
        choices = listing([*estimates, DROPPED], 40)
        raise InputError(
            "`require=` cannot judge {key!r}. {why} does not apply here. Choose from {choices}.",
            key=key,
            why=why,
            choices=choices,
        )
    estimate, metric = estimates[key], estimator.metrics.get(key)
    question = GateQuestion(
        at_least, sample.statistics, estimator.settings, sample.design(key), estimator.prevalence
    )
    bound = estimate.low if at_least else estimate.high
    # At a tuned threshold, the estimate already allows for the tuning.
    if metric is not None and math.isfinite(estimate.value) and not (tuned and metric.reads == "pred"):
        bound = metric.bound(estimate, question)
    if math.isnan(bound):
        return bound, None
    rows = round(sample.statistics.effective_rows / question.design.design_effect, 6)
    if rows < (
        corrections.GATE_FEWEST_ROWS if metric is None else metric.fewest_rows(estimator.settings.level)
    ):
        return math.nan, "few-rows"
    return (bound, None) if metric is None else metric.supported(bound, question)


def _unflattered(model: ModelResult, estimator: MetricEstimator) -> dict[str, Estimate]:
    """What does not depend on a tuned threshold, and what is expected of it on new rows."""
    assert model.threshold is not None
    figures = {key: DIAGNOSTICS.get(key) for key in model.diagnostics}
    unaffected = [key for key, metric in estimator.metrics.items() if metric.reads != "pred"]
    unaffected += [key for key, figure in figures.items() if figure and not figure.needs_threshold]
    estimates = model.metrics | model.diagnostics
    return {key: estimates[key] for key in unaffected} | model.threshold.expected
