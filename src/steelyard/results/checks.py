"""The gate for pipelines: requirements, judged on one-sided bounds."""

import math
import operator
from dataclasses import replace

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.formulas.registry import METRICS
from steelyard.inference.estimate import Estimate
from steelyard.inference.thresholds import guaranteed_bound
from steelyard.inference.thresholds.bounds import fewest_hits
from steelyard.results.dropped import MOST_DROPPED
from steelyard.results.fit import Fit
from steelyard.results.model import Assessed, assess
from steelyard.results.options import DROPPED, Options, Requirement
from steelyard.results.result import Check, Doubt, ModelResult
from steelyard.rows.rows import Rows
from steelyard.summaries.summaries import Summaries
from steelyard.summaries.walk import RankSums

HOLDS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
# Where a goal can promise a metric, the gate uses the goal's own bound, so that the two agree.
_PROMISED = {"recall": ">", "precision": ">", "specificity": ">", "fpr": "<"}
# These aims pick the threshold that looks best on the rows, which flatters the metrics at it.
_FLATTERING = ("maximize", "cost")
# The interval of a mean rests on the spread that the rows show, and fewer than this show too little of it.
_FEWEST_ROWS = 10
# With one class in the truth no prediction of it can be wrong, so these look perfect for any model.
_NEED_TWO_CLASSES = ("precision", "npv", "f1", "average_precision", "precision_weighted", "f1_weighted")
# Averages in which each class counts alike, and whether a class needs true rows, predicted rows, or either.
_CLASS_AVERAGES = {
    "balanced_accuracy": "true",
    "recall_macro": "true",
    "roc_auc_ovr": "true",
    "roc_auc_ovo": "true",
    "precision_macro": "predicted",
    "f1_macro": "either",
}


def checks(
    name: str, model: Assessed, summaries: Summaries, options: Options, rows: Rows | None, dropped: float
) -> list[Check]:
    """Judge one model. `dropped` is the largest share of a class that was left out for missing values."""
    if not options.requirements:
        return []
    threshold = model.result.threshold
    tuned = threshold is not None and threshold.goal is not None and threshold.goal.aim in _FLATTERING
    # A guarantee's threshold would move with the level.
    cut = options.cut_for(name) if tuned or threshold is None else threshold.value
    settings = replace(options.settings, level=2 * options.settings.level - 1)
    one_sided = assess(name, summaries, replace(options, settings=settings, threshold=cut), rows).result
    requirements = list(options.requirements)
    if dropped > MOST_DROPPED and all(requirement.metric != DROPPED for requirement in requirements):
        requirements.append(Requirement(DROPPED, "<=", MOST_DROPPED))
    found = []
    for requirement in requirements:
        key, sign, target = requirement
        bound, doubt = dropped, None
        if key != DROPPED:
            bound, doubt = _supported(requirement, _bound(requirement, one_sided, model.fit, tuned), model)
        passed = bool(HOLDS[sign](bound, target))
        found.append(
            Check(
                model=name, metric=key, operator=sign, target=target, bound=bound, passed=passed, doubt=doubt
            )
        )
    return found


def _bound(requirement: Requirement, one_sided: ModelResult, fit: Fit, tuned: bool) -> float:
    """The one-sided bound. An undefined metric has none, and so fails."""
    key, sign, _ = requirement
    estimates = _unflattered(one_sided) if tuned else one_sided.metrics | one_sided.diagnostics
    if key not in estimates:
        why = "A tuned threshold flatters it, or it" if tuned else "It"
        choices = listing([*estimates, DROPPED], 40)
        raise InputError(
            f"`require=` cannot judge {key!r}. {why} does not apply here. Choose from {choices}."
        )
    estimate, sample = estimates[key], fit.sample
    if math.isnan(estimate.value):
        return math.nan
    if not tuned and _PROMISED.get(key) == sign[0]:
        return guaranteed_bound(key, sample.statistics, fit.settings, sample.design(key), fit.prevalence)
    if key == "max_error":  # It has no interval.
        return estimate.value
    return estimate.low if sign[0] == ">" else estimate.high


def _unflattered(model: ModelResult) -> dict[str, Estimate]:
    """What does not depend on a tuned threshold, and what is expected of it on new rows."""
    assert model.threshold is not None
    flattered = {"accuracy_gain", "cost", *(key for key in model.metrics if METRICS[key].reads == "counts")}
    estimates = model.metrics | model.diagnostics
    return {key: estimates[key] for key in estimates if key not in flattered} | model.threshold.expected


def _supported(requirement: Requirement, bound: float, model: Assessed) -> tuple[float, Doubt | None]:
    """The bound, weakened or withdrawn where the rows cannot support it, and the reason for that."""
    key, at_least, fit = requirement.metric, requirement.operator[0] == ">", model.fit.sample
    if math.isnan(bound):
        return bound, None
    if _effective_rows(fit, key) < _rows_needed(key, fit.settings.level):
        return math.nan, "few-rows"
    if key in _NEED_TWO_CLASSES and np.count_nonzero(fit.statistics.by_class.weight_sum) < 2:
        return math.nan, "one-class"
    if key == "ks" and at_least and _peaks_reversed(fit):
        return 0.0, "reversed"
    if key in _CLASS_AVERAGES and (covered := _share_covered(key, fit)) < 1:
        # The classes that the average lacks could score anything from 0 to 1.
        return covered * bound + (0 if at_least else 1 - covered), "absent-classes"
    return bound, None


def _rows_needed(key: str, level: float) -> int:
    if key == "max_error":
        # The largest of 59 errors is, with 95% confidence, above 95% of all errors.
        return fewest_hits(level, 1 - level)
    return 0 if key in METRICS and METRICS[key].reads in ("counts", "ranks") else _FEWEST_ROWS


def _effective_rows(fit: Fit, key: str) -> float:
    if (errors := fit.statistics.errors) is not None:
        size, design = errors.truth.size, fit.designs.get(key) or fit.design("mae")
    else:
        weight_sum, squared_weight_sum = fit.statistics.by_class
        size, design = weight_sum.sum() ** 2 / squared_weight_sum.sum(), fit.design(key)
    return round(float(size) / design.design_effect, 6)


def _peaks_reversed(fit: Fit) -> bool:
    """Whether the widest gap between the classes has the negatives above the positives."""
    sums = fit.statistics.ranks
    assert isinstance(sums, RankSums)
    return bool(sums.gap_tp * sums.negatives < sums.gap_fp * sums.positives)


def _share_covered(key: str, fit: Fit) -> float:
    """The share of the known classes, or of their pairs, that an average covers. There are at least two."""
    covered, counts = fit.statistics.by_class.weight_sum > 0, fit.statistics.counts
    if counts is not None and _CLASS_AVERAGES[key] != "true":
        covered = (counts.predicted > 0) | (covered & (_CLASS_AVERAGES[key] == "either"))
    present, known = int(covered.sum()), max(len(covered), 2)
    return math.comb(present, 2) / math.comb(known, 2) if key == "roc_auc_ovo" else present / known
