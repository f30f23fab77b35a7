"""The results of each period, with the threshold and the metrics of the whole."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from steelyard.inference.clusters import design_of
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, split_estimate
from steelyard.inference.intervals.means import estimate_mean
from steelyard.results.groups import GroupBatch
from steelyard.rows.column import Label
from steelyard.rows.weights import effective_size
from steelyard.sections.groups import GroupEstimator
from steelyard.sections.periods.outputs import estimate_share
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

    @classmethod
    def of(cls, evaluation: Evaluation, name: str, keys: list[str]) -> "ModelByPeriod":
        whole, found = evaluation.estimators[name], cls()
        for batch in GroupEstimator(whole, evaluation.summaries.periods, name).batches():
            found.metrics.update(zip(batch.names, batch.estimates(keys), strict=True))
            found.truth.update(zip(batch.names, _truths(batch, evaluation), strict=True))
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
    if classes is None:
        assert statistics.errors is not None
        truth = statistics.errors.truth
        design = Design(*np.transpose([_design(batch, at, None) for at in range(count)]))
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
            classes.labels[code]: estimate_share(sums[:, code], whole, settings, _design(batch, at, code))
            for code in codes
        }
        return Truth(float(effective_size(*whole)), shares, None)

    return list(map(of_period, range(count)))


def _design(batch: GroupBatch, at: int, code: int | None) -> Design:
    """What clusters do to one period's share of the class `code`, or without one to its mean truth."""
    kept = batch.members[at].sample.statistics.kept if batch.members else None
    if kept is None or (rows := kept[0]).clusters is None:
        return INDEPENDENT
    values = rows.truth if code is None else rows.truth == code
    return design_of(rows, values - np.average(values, weights=rows.weights.weight_sum), np.ones(len(values)))
