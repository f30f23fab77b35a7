"""The slices in which a model does worse than its own predictions lead one to expect."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from steelyard.inference.estimate import INDEPENDENT, Design, Estimate
from steelyard.inference.excess_loss import ExcessLoss, Misranking, ScaledErrors, mistakes
from steelyard.inference.intervals.critical import student
from steelyard.results.estimator import MetricEstimator
from steelyard.results.groups import GroupBatch, GroupEstimator
from steelyard.results.result import Detail, Finding
from steelyard.summaries.error_profile import ErrorProfile

# Clusters are taken to affect a slice's excess loss as they do these mean losses.
_MEAN_LOSSES = ("accuracy", "brier", "roc_auc", "mse")


class Candidate(NamedTuple):
    """One model in one slice, with its estimate of the metric that slices are judged by.

    `is_varied` says that its truth has more than one class. `estimator` summarizes the slice again, which
    only a suspect needs.
    """

    rows: int
    estimate: Estimate
    is_varied: bool
    design: Design
    profile: ErrorProfile | None
    estimator: Callable[[], MetricEstimator]


def candidates_of(
    groups: GroupEstimator, batch: GroupBatch, key: str, estimates: list[Estimate]
) -> Iterator[tuple[str, Candidate]]:
    """Each slice of a batch by name, given the `estimates` that the report shows of the metric `key`."""
    statistics, settings, count = batch.estimator.statistics, batch.estimator.settings, len(batch.names)
    present = np.ones((count, 2), bool) if statistics.classes is None else statistics.by_class.weight_sum > 0
    varied = present.sum(axis=1) > 1
    if settings.all_classes_listed and not present[varied].all():
        # A slice can be weak on the classes that it has, whatever it would do on those that it lacks.
        unlisted = replace(batch.estimator, settings=replace(settings, all_classes_listed=False))
        estimates = [found[key] for found in batch._replace(estimator=unlisted).estimates([key])]
    designs = [max(map(member.design, _MEAN_LOSSES)) for member in batch.members] or [INDEPENDENT] * count
    for name, estimate, is_varied, design, profile in zip(
        batch.names, estimates, varied, designs, batch.profiles, strict=True
    ):
        yield (
            name,
            Candidate(
                groups.rows(name), estimate, bool(is_varied), design, profile, partial(groups.member, name)
            ),
        )


Candidates = Mapping[str, Candidate]
# Weak slices by name, each with what its finding would add to the usual details.
Weak = Iterator[tuple[str, dict[str, Detail]]]


def weak_slices(
    model: str, column: str, slices: Candidates, whole: MetricEstimator, key: str, tests: int
) -> Finding | None:
    """One finding for all of a model's weak slices in a column, which it lists worst first.

    The report's level is shared among all its `tests` (Bonferroni).
    """
    judged = {name: part for name, part in slices.items() if math.isfinite(part.estimate.high)}
    if len(judged) < 2:
        return None
    level = 1 - (1 - whole.settings.level) / tests
    sign, overall = 1 if whole.metrics[key].higher_is_better else -1, whole.estimates([key])[key].value
    behind = {name for name, part in judged.items() if sign * part.estimate.value < sign * overall}
    if whole.statistics.task == "regression":
        if not all(part.profile for part in slices.values()):  # Release 0.1.0 saved none.
            return Finding(code="left-out", model=model, details={"what": "weak-slices", "column": column})
        weak = dict(_of_regression(slices, behind, level))
    else:
        stretch = student(level) / student(whole.settings.level)
        suspects = [name for name in _below_the_others(judged, sign, stretch) if name in behind]
        weak = dict(_of_classifier({name: judged[name] for name in suspects}, whole, level))
    if not weak:
        return None
    worst, *others = sorted(weak, key=lambda name: sign * slices[name].estimate.value)
    details: dict[str, Detail] = {"column": column, "slice": worst, "slices": [worst, *others], "metric": key}
    details |= {"value": slices[worst].estimate.value, "overall": overall}
    return Finding(code="weak-slice", model=model, details=details | weak[worst])


def _below_the_others(slices: Candidates, sign: int, stretch: float) -> list[str]:
    """The slices whose metric is surely worse than the mean of the others', weighted by their rows.

    Excess loss alone would also name a slice that has only another mix of classes. The whole is no
    yardstick, since pooling slices of unlike base rates lifts its AUC above all of theirs.
    `stretch` takes the intervals' margins to the level of the test.
    """
    varied = {name: part for name, part in slices.items() if part.is_varied}
    if len(varied) < 2:
        return []
    sizes = np.array([part.rows for part in varied.values()], float)
    low, values, high = np.array(
        [(part.estimate.low, part.estimate.value, part.estimate.high) for part in varied.values()]
    ).T
    rest, margins = sizes.sum() - sizes, sizes * (high - low) / 2
    others = (sizes @ values - sizes * values) / rest
    margin_of_others = np.sqrt(np.maximum(margins @ margins - margins**2, 0)) / rest
    margin = np.hypot(margin_of_others, high - values if sign > 0 else values - low)
    return [
        name for name, worse in zip(varied, sign * (others - values) > stretch * margin, strict=True) if worse
    ]


def _of_classifier(suspects: Candidates, whole: MetricEstimator, level: float) -> Weak:
    rankings, confusion = whole.statistics.rankings, whole.statistics.confusion
    # A binary task's one score is that of class 1.
    losses = [
        Misranking(one, code) for code, one in enumerate(rankings if suspects else [], len(rankings) == 1)
    ]
    for name, part in suspects.items():
        design, own = part.design, part.estimator().statistics
        if losses:
            sums = [loss.sums(ranking) for loss, ranking in zip(losses, own.rankings, strict=True)]
            excess = ExcessLoss.of(np.hstack(sums), np.hstack([loss.whole for loss in losses]))
            # With a column for each class, a mistake shows in two of them.
            design = design._replace(design_effect=design.design_effect * min(len(losses), 2))
        else:
            assert confusion is not None
            assert own.confusion is not None
            excess = ExcessLoss.of(mistakes(own.confusion), mistakes(confusion))
        if excess.is_real(level, design):
            yield name, {}


def _of_regression(slices: Candidates, behind: set[str], level: float) -> Weak:
    profiles = {name: part.profile for name, part in slices.items() if part.profile}
    errors = ScaledErrors(list(profiles.values()))
    whole = errors.whole.sum(axis=1, keepdims=True)
    for name, profile in profiles.items():
        sums, part = errors.sums(profile), slices[name]
        if not ExcessLoss.of(sums.sum(axis=1, keepdims=True), whole).is_real(level, part.design):
            continue
        if name in behind:
            yield name, {}
            continue
        # A slice of small values can be weak for its size, though its metric is better than the whole's.
        excess = ExcessLoss.of(sums, errors.whole)
        if excess.is_real(level, part.design) and math.isfinite(excess.times + part.estimate.high):
            yield name, {"ratio": math.sqrt(excess.times)}
