"""The results of each period, with the threshold and the metrics of the whole."""

from dataclasses import dataclass, field

from steelyard.inference.estimate import Design, Estimate
from steelyard.results.groups import GroupBatch
from steelyard.rows.column import Array
from steelyard.rows.predictions import Predictions
from steelyard.sections.groups import GroupEstimator
from steelyard.sections.section import Evaluation
from steelyard.summaries.ranks import Ranking, Ranks
from steelyard.summaries.time_summary import by_group
from steelyard.tasks.groups import GroupTruth, designs_in_groups


@dataclass
class ModelByPeriod:
    """One model in each period that has labelled rows. `scores` is empty for a model without a score."""

    metrics: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    scores: dict[str, Ranking] = field(default_factory=dict)
    truth: dict[str, GroupTruth] = field(default_factory=dict)
    designs: dict[str, Design] = field(default_factory=dict)
    """What clusters do to the mean of the model's outputs."""
    diagnostics: list[str] = field(default_factory=list)
    """The keys of the diagnostics, whose estimates lie among the `metrics`."""

    @classmethod
    def of(cls, evaluation: Evaluation, name: str, keys: list[str]) -> "ModelByPeriod":
        whole, found = evaluation.estimators[name], cls()
        groups = GroupEstimator(whole, evaluation.summaries.periods, name)
        figures = evaluation.task.metrics.for_groups(whole.metrics.values())
        groups, found.diagnostics = groups.with_diagnostics(figures)
        for batch in groups.batches():
            found.metrics.update(zip(batch.names, batch.estimates(keys + found.diagnostics), strict=True))
            truths = evaluation.task.group_truths(batch, evaluation.sample)
            found.truth.update(zip(batch.names, truths, strict=True))
            designs = designs_in_groups(batch, [lambda rows: _output(rows.models[name])])
            found.designs.update((period, own) for period, (own,) in zip(batch.names, designs, strict=True))
            if whole.statistics.score is not None:
                found.scores.update(zip(batch.names, _scores(batch), strict=True))
        return found


def _scores(batch: GroupBatch) -> list[Ranking]:
    if batch.members:
        return [member.sample.statistics.rankings[0] for member in batch.members]
    together = batch.estimator.sample.statistics.rankings[0]
    assert isinstance(together, Ranks)
    return [*by_group(together)]


def _output(model: Predictions) -> Array:
    """One value a row. Several, as of a row's labels, are averaged."""
    output = next(each for each in (model.score, model.predicted) if each is not None)
    return output if output.ndim == 1 else output.mean(axis=1)
