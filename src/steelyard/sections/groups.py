"""One model on each group of the rows, by the rules of the whole, with many groups worked on at once.

The group is a leading axis of the statistics, so formulas and intervals run once for a batch of groups. Rows
in memory are summarized in one pass for each batch. Summaries that are made group by group, as those of an
accumulator are, get stacked along that axis.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from steelyard.batches.in_memory import RowGroups
from steelyard.families.metric import Metric
from steelyard.results.estimator import MetricEstimator
from steelyard.results.groups import GroupBatch
from steelyard.summaries.group_axis import stacked
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.summaries import Summaries

# Limits on one batch, which keep memory in step with the input: its rows, its values of `proba`, and its
# groups times their classes.
_MOST_ROWS = 1 << 19
_MOST_PROBABILITIES = 1 << 21
_MOST_COUNTS = 1 << 16
# Groups with more rows than this on average are summarized faster one by one, a block of rows at a time.
_LARGE_GROUP = 1 << 14


@dataclass(frozen=True)
class GroupEstimator:
    """The model `name` on each of the `groups`. `whole` is its estimator on all the rows."""

    whole: MetricEstimator
    groups: Mapping[str, Summaries]
    name: str

    def with_diagnostics(self, figures: Sequence[Metric]) -> tuple["GroupEstimator", list[str]]:
        """The same with those of a task's diagnostics for groups that apply to the model, and their keys."""
        applying = {each.key: each for each in figures if each.applies(self.whole.statistics)}
        return replace(self, whole=replace(self.whole, metrics={**self.whole.metrics, **applying})), list(
            applying
        )

    def rows(self, group: str) -> int:
        """How many rows a group has."""
        return self.groups.count(group) if isinstance(self.groups, RowGroups) else self.groups[group].rows

    def member(self, group: str) -> MetricEstimator:
        """The estimator of one group alone."""
        return self._alone(group)[1]

    def batches(self) -> Iterator[GroupBatch]:
        """Every group, in their order."""
        groups, whole = self.groups, self.whole
        in_one_pass = (
            isinstance(groups, RowGroups)
            and len(groups.rows.truth) < _LARGE_GROUP * len(groups)
            and not self._needs_members
        )
        for names in self._names_by_batch(in_one_pass):
            if isinstance(groups, RowGroups) and in_one_pass and len(names) > 1:
                summary = groups.together(names, self.name)
                estimator = whole.on_part(summary, None, self.name)
                yield GroupBatch(names, estimator, [], summary.group_profiles or [None] * len(names))
            else:
                if whole.statistics.blocks:
                    whole.prepare_parts([groups[group].models[self.name] for group in names], self.name)
                summaries, members = zip(*map(self._alone, names), strict=True)
                yield GroupBatch(names, _stacked(members), members, [each.profile for each in summaries])

    @property
    def _needs_members(self) -> bool:
        """Whether there are clusters, or a metric without a group axis. Both read one group at a time."""
        if self.whole.statistics.row_outputs:
            return True
        clustered = isinstance(self.groups, RowGroups) and self.groups.rows.clusters is not None
        return (clustered and bool(self.whole.designs)) or not all(
            each.takes_groups for each in self.whole.metrics.values()
        )

    def _alone(self, group: str) -> tuple[ModelSummary, MetricEstimator]:
        if isinstance(self.groups, RowGroups):
            summary, rows = self.groups.alone(group, self.name)
        else:
            summary, rows = self.groups[group].models[self.name], None
        return summary, self.whole.on_part(summary, rows if self._needs_members else None, self.name)

    def _names_by_batch(self, in_one_pass: bool) -> Iterator[list[str]]:
        classes, columns = self.whole.statistics.classes, len(self.whole.statistics.rankings)
        most_groups = _MOST_COUNTS // (len(classes.labels) if classes else 1)
        most_rows = min(_MOST_ROWS, _MOST_PROBABILITIES // max(columns, 1))
        names: list[str] = []
        held = 0
        for group in self.groups:
            rows = (
                len(self.groups.members[group]) if in_one_pass and isinstance(self.groups, RowGroups) else 0
            )
            if names and (held + rows > most_rows or len(names) >= most_groups):
                yield names
                names, held = [], 0
            names.append(group)
            held += rows
        yield names


def _stacked(members: Sequence[MetricEstimator]) -> MetricEstimator:
    """One estimator for each group, as one with a group axis."""
    first, with_designs = members[0], {key for member in members for key in member.designs}
    # A group whose scores needed no bins has no extremes, so its own statistics stand in.
    count = max(len(member.extremes) for member in members)
    extremes = zip(*(member.extremes or [member.statistics] * count for member in members), strict=True)
    return replace(
        first,
        statistics=SufficientStatistics.stacked([member.statistics for member in members]),
        designs={key: stacked([member.design(key) for member in members]) for key in with_designs},
        class_designs=stacked([member.class_designs for member in members]),
        extremes=list(map(SufficientStatistics.stacked, extremes)),
        unscaled=first.unscaled and _stacked([member.sample for member in members]),
    )
