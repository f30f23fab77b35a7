"""The results of each period, with the threshold and the metrics of the whole."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from steelyard.inference.clusters import design_of
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings, estimate_of, split_estimate
from steelyard.inference.intervals.critical import critical, within
from steelyard.inference.intervals.means import estimate_mean
from steelyard.inference.intervals.proportions import share_bounds
from steelyard.results.groups import GroupBatch
from steelyard.rows.column import TASKS_WITHOUT_TRUTH, Array, Floats, Label
from steelyard.rows.predictions import Predictions
from steelyard.rows.rows import Rows
from steelyard.rows.weights import effective_size
from steelyard.sections.groups import GroupEstimator
from steelyard.sections.section import Evaluation
from steelyard.summaries.ranks import Ranking, Ranks
from steelyard.summaries.time_summary import by_group

# Of more classes than this, only the commonest have their shares followed.
_MOST_CLASSES = 20


class Truth(NamedTuple):
    """What the truth of one period shows: its effective size, and its classes' shares or else its mean."""

    size: float
    shares: dict[Label, Estimate]
    mean: Estimate | None


@dataclass
class ModelByPeriod:
    """One model in each period that has labelled rows. `scores` is empty for a model without a score."""

    metrics: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    scores: dict[str, Ranking] = field(default_factory=dict)
    truth: dict[str, Truth] = field(default_factory=dict)
    designs: dict[str, Design] = field(default_factory=dict)
    """What clusters do to the mean of the model's outputs."""

    @classmethod
    def of(cls, evaluation: Evaluation, name: str, keys: list[str]) -> "ModelByPeriod":
        whole, found = evaluation.estimators[name], cls()
        for batch in GroupEstimator(whole, evaluation.summaries.periods, name).batches():
            found.metrics.update(zip(batch.names, batch.estimates(keys), strict=True))
            found.truth.update(zip(batch.names, _truths(batch, evaluation), strict=True))
            for at, period in enumerate(batch.names):
                found.designs[period] = _design(batch, at, lambda rows: _output(rows.models[name]))
            if whole.statistics.score is not None:
                found.scores.update(zip(batch.names, _scores(batch), strict=True))
        return found


def _scores(batch: GroupBatch) -> list[Ranking]:
    if batch.members:
        return [member.sample.statistics.rankings[0] for member in batch.members]
    together = batch.estimator.sample.statistics.rankings[0]
    assert isinstance(together, Ranks)
    return [*by_group(together)]


def _truths(batch: GroupBatch, evaluation: Evaluation) -> list[Truth]:
    statistics, classes = batch.estimator.sample.statistics, evaluation.summaries.classes
    settings, count = evaluation.options.settings, len(batch.names)
    if evaluation.summaries.task in TASKS_WITHOUT_TRUTH:
        return [Truth(size, {}, None) for size in np.ravel(statistics.effective_rows).tolist()]
    if classes is None:
        assert statistics.errors is not None
        truth = statistics.errors.truth
        design = Design(*np.transpose([_design(batch, at, lambda rows: rows.truth) for at in range(count)]))
        means = split_estimate(estimate_mean(truth, settings.level, design), (count,))
        means = [Estimate(mean.value) for mean in means] if settings.interval == "none" else means
        return [
            Truth(size, {}, mean) for size, mean in zip(np.ravel(truth.size).tolist(), means, strict=True)
        ]
    commonest = set(
        np.argsort(-evaluation.sample.by_class.weight_sum, kind="stable")[:_MOST_CLASSES].tolist()
    )
    codes = [code for code in classes.order if code in commonest]
    totals = [member.sample.statistics.by_class for member in batch.members]
    by_class = np.swapaxes(totals, 0, 1) if totals else np.reshape(statistics.by_class, (2, count, -1))

    def of_period(at: int) -> Truth:
        sums = by_class[:, at]
        whole = sums.sum(axis=1)
        shares = {
            classes.labels[code]: estimate_share(
                sums[:, code], whole, settings, _design(batch, at, partial(_is_of_class, code))
            )
            for code in codes
        }
        return Truth(float(effective_size(*whole)), shares, None)

    return list(map(of_period, range(count)))


def _is_of_class(code: int, rows: Rows) -> Array:
    return np.equal(rows.truth, code)


def _output(model: Predictions) -> Array:
    return next(each for each in (model.score, model.predicted) if each is not None)


def _design(batch: GroupBatch, at: int, of: Callable[[Rows], Array]) -> Design:
    """What clusters do to the mean of some value of the rows, in one period."""
    kept = batch.members[at].sample.statistics.kept if batch.members else None
    if kept is None or (rows := kept[0]).clusters is None:
        return INDEPENDENT
    values = of(rows).astype(float)
    return design_of(rows, values - np.average(values, weights=rows.weights.weight_sum), np.ones(len(values)))


def estimate_share(part: Floats, whole: Floats, settings: Settings, design: Design) -> Estimate:
    """A share with Wilson's interval. `part` and `whole` are sums of weights and of squared weights."""
    share = min(float(part[0] / whole[0]), 1.0)
    if settings.interval == "none":
        return Estimate(share)
    variance = (part[1] * (1 - share) ** 2 + (whole[1] - part[1]) * share**2) / whole[0] ** 2
    size = share * (1 - share) / variance if variance > 0 else whole[0] ** 2 / whole[1]
    low, high, se = share_bounds(share, size, critical(settings.level, design))
    return within(estimate_of(share, low, high, se * design.design_effect**0.5, "wilson"), 0.0, 1.0)
