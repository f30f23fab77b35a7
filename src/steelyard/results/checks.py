"""The gate for pipelines: requirements, judged on one-sided bounds."""

import operator
from dataclasses import replace

from steelyard.errors import InputError, listing
from steelyard.formulas.registry import METRICS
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
    estimates = one_sided.metrics | one_sided.diagnostics
    if tuned and one_sided.threshold is not None:
        flattered = [key for key in one_sided.metrics if METRICS[key].reads == "counts"] + [
            "accuracy_gain",
            "cost",
        ]
        estimates = {
            key: each for key, each in estimates.items() if key not in flattered
        } | one_sided.threshold.expected
    if key not in estimates:
        why = (
            "A tuned threshold flatters it, or it does not apply here."
            if tuned
            else "It does not apply here."
        )
        raise InputError(
            f"`require=` cannot judge {key!r}. {why} Choose from {listing(list(estimates), 40)}."
        )
    if not tuned and _PROMISED.get(key) == sign[0]:
        return guaranteed_bound(key, fit.evidence, fit.settings, fit.design(key), fit.prevalence)
    estimate = estimates[key]
    return estimate.value if key == "max_error" else estimate.low if sign[0] == ">" else estimate.high
