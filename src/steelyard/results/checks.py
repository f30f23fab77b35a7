"""The gate for pipelines: requirements, judged on one-sided bounds."""

import operator
from dataclasses import replace

from steelyard.errors import InputError, listing
from steelyard.formulas.registry import METRICS
from steelyard.inference.estimate import Estimate
from steelyard.inference.thresholds import guaranteed_bound
from steelyard.results.fit import Fit
from steelyard.results.model import Assessed, assess
from steelyard.results.options import Options, Requirement
from steelyard.results.result import Check, ModelResult
from steelyard.rows.rows import Rows
from steelyard.summaries.summaries import Summaries

HOLDS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
# Where a goal can promise a metric, the gate uses the goal's own bound, so that the two agree.
_PROMISED = {"recall": ">", "precision": ">", "specificity": ">", "fpr": "<"}
# These aims pick the threshold that looks best on the rows, which flatters the metrics at it.
_FLATTERING = ("maximize", "cost")


def checks(
    name: str, model: Assessed, summaries: Summaries, options: Options, rows: Rows | None
) -> list[Check]:
    """An undefined metric has no bound, and so fails."""
    if not options.requirements:
        return []
    threshold = model.result.threshold
    tuned = threshold is not None and threshold.goal is not None and threshold.goal.aim in _FLATTERING
    # A guarantee's threshold would move with the level.
    cut = options.cut_for(name) if tuned or threshold is None else threshold.value
    settings = replace(options.settings, level=2 * options.settings.level - 1)
    one_sided = assess(name, summaries, replace(options, settings=settings, threshold=cut), rows).result
    found = []
    for requirement in options.requirements:
        key, sign, target = requirement
        bound = _bound(requirement, one_sided, model.fit, tuned)
        passed = bool(HOLDS[sign](bound, target))
        found.append(Check(model=name, metric=key, operator=sign, target=target, bound=bound, passed=passed))
    return found


def _bound(requirement: Requirement, one_sided: ModelResult, fit: Fit, tuned: bool) -> float:
    key, sign, _ = requirement
    estimates = _unflattered(one_sided) if tuned else one_sided.metrics | one_sided.diagnostics
    if key not in estimates:
        why = "A tuned threshold flatters it, or it" if tuned else "It"
        choices = listing(list(estimates), 40)
        raise InputError(
            f"`require=` cannot judge {key!r}. {why} does not apply here. Choose from {choices}."
        )
    if not tuned and _PROMISED.get(key) == sign[0]:
        return guaranteed_bound(key, fit.statistics, fit.settings, fit.design(key), fit.prevalence)
    estimate = estimates[key]
    if key == "max_error":  # It has no interval.
        return estimate.value
    return estimate.low if sign[0] == ">" else estimate.high


def _unflattered(model: ModelResult) -> dict[str, Estimate]:
    """What does not depend on a tuned threshold, and what is expected of it on new rows."""
    assert model.threshold is not None
    flattered = {"accuracy_gain", "cost", *(key for key in model.metrics if METRICS[key].reads == "counts")}
    estimates = model.metrics | model.diagnostics
    return {key: estimates[key] for key in estimates if key not in flattered} | model.threshold.expected
