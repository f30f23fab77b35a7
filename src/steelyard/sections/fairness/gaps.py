"""One model's gaps between the groups of one column, at any level."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from steelyard.batches.in_memory import RowGroups
from steelyard.errors import InputError, listing
from steelyard.families.catalogue import GAP, RATIO
from steelyard.families.linearized import LinearizedMetric
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import Estimate
from steelyard.inference.influence import ModelRows
from steelyard.inference.intervals.between_groups import difference, ratio, with_exact_tails
from steelyard.results.estimator import MetricEstimator
from steelyard.results.groups import GroupBatch
from steelyard.rows.column import Array, Floats
from steelyard.rows.crossing import SIGN
from steelyard.rows.fairness import groups_key
from steelyard.rows.groups import numbered
from steelyard.rows.slice_names import MISSING_SLICE
from steelyard.sections.groups import GroupEstimator
from steelyard.sections.section import Evaluation
from steelyard.summaries.group_axis import stacked

# Estimates by key, each of arrays with one place for each group.
ByGroup = dict[str, Estimate]


def compared_metrics(evaluation: Evaluation, name: str) -> MetricEstimator:
    """A model's estimator with the metrics that get a gap: its task's, and then those that the user named."""
    whole = evaluation.models[name].estimator
    usual = {each.key: each for each in evaluation.task.metrics.gaps if each.applies(whole.statistics)}
    named = {key: whole.metrics[key] for key in evaluation.options.named if key in whole.metrics}
    primary = evaluation.selection.primary
    return replace(whole, metrics=usual | named or {primary: whole.metrics[primary]})


@dataclass(frozen=True)
class GroupGaps:
    """The groups of the column `title` against their reference. `ratios` has the keys that get a ratio."""

    title: str
    groups: GroupEstimator
    given_reference: str | None
    ratios: list[str]

    @classmethod
    def of_each_column(cls, evaluation: Evaluation, name: str) -> Iterator["GroupGaps"]:
        summaries, whole = evaluation.summaries, compared_metrics(evaluation, name)
        for title, reference in summaries.fairness.items():
            groups = GroupEstimator(whole, summaries.slices[groups_key(title)], name)
            yield cls(title, groups, reference, list(evaluation.task.metrics.ratios))

    @cached_property
    def rows(self) -> dict[str, int]:
        """The number of rows in each group, in the groups' order."""
        return {group: self.groups.rows(group) for group in self.groups.groups}

    @cached_property
    def reference(self) -> str:
        return _find_reference(self.title, self.given_reference, self.rows)

    @cached_property
    def batches(self) -> list[GroupBatch]:
        return list(self.groups.batches())

    def values(self, level: float | None = None) -> ByGroup:
        """Each group's own metrics."""
        keys = list(self.groups.whole.metrics)
        return stacked([own for batch in self.batches for own in batch.estimates(keys, level)])

    def gaps(self, values: ByGroup) -> ByGroup:
        """Each group less the reference, and over it. The reference's own place means nothing."""
        at, found = list(self.rows).index(self.reference), {}
        for key, own in values.items():
            reference = Estimate(own.value[at], own.low[at], own.high[at], own.se[at])  # type: ignore[index]
            correlation = self._correlations.get(key, 0.0)
            found[key + GAP] = difference(own, reference, correlation)
            if key in self.ratios:
                found[key + RATIO] = ratio(own, reference, correlation)
        return found

    def exact_gaps(self, level: float) -> ByGroup:
        """The gaps with intervals that keep their level even far out in the tails."""
        return self.gaps({key: with_exact_tails(own, level) for key, own in self.values(level).items()})

    @cached_property
    def _correlations(self) -> dict[str, Floats]:
        """How each group's value moves with the reference's, through the clusters that they share.

        Where each vacancy has one winner, a group's luck is another's loss, and that widens their gap.
        """
        if not self.groups.whole.designs or (ids := self._clusters_by_group()) is None:
            return {}
        members = [member for batch in self.batches for member in batch.members]
        at, found = list(self.rows).index(self.reference), {}
        for key in self.groups.whole.metrics:
            sums = [_unit_influences(member, key, own) for member, own in zip(members, ids, strict=True)]
            reference = np.zeros(max(own.max() for own in ids) + 1)
            reference[ids[at]] = sums[at]
            found[key] = np.array([own @ reference[places] for own, places in zip(sums, ids, strict=True)])
        return found

    def _clusters_by_group(self) -> list[Array] | None:
        """For each group, the numbers that its clusters have among those of all the groups."""
        groups = self.groups.groups
        if isinstance(groups, RowGroups):
            clusters = groups.rows.clusters
            return (
                None
                if clusters is None
                else [numbered(clusters[groups.members[own]])[1] for own in self.rows]
            )
        blocks = groups[self.reference].models[self.groups.name].blocks
        numbering = blocks and blocks.source.numbering(blocks.group)
        return [np.arange(numbering.size)] * len(self.rows) if numbering else None


@np.errstate(all="ignore")
def _unit_influences(member: MetricEstimator, key: str, ids: Array) -> Floats:
    """Each cluster's influence on a group's metric, scaled to length 1. They are 0 where it is not known."""
    metric, statistics = member.metrics[key], member.behind(key).statistics
    if not (isinstance(metric, LinearizedMetric) and metric.is_defined(statistics)):
        return np.zeros(len(ids))
    effects = ClusterEffects.on(ModelRows.of(statistics))
    sums = effects.sums_of(metric.design_job(effects.model))[0]
    # A group's influences add up to zero, so in a single cluster only rounding is left of them.
    is_known = sums[0] @ sums[0] > 1e-12 * sums[1].sum()
    return sums[0] / np.linalg.norm(sums[0]) if is_known else np.zeros(len(ids))


def _find_reference(title: str, given: str | None, rows: Mapping[str, int]) -> str:
    """The group that the user named, or else the largest that is not that of missing values."""
    if len(rows) < 2:
        raise InputError(
            "`fairness=` compares groups, but {title!r} has only {rows}. Name another column.",
            title=title,
            rows=listing(list(rows)),
        )
    if given is None:
        return max(rows, key=lambda group: (MISSING_SLICE not in group, rows[group]))
    matches = [given] if given in rows else [group for group in rows if _folded(group) == _folded(given)]
    if len(matches) != 1:
        raise InputError(
            "`fairness=` names the reference {given!r}, but the groups of {title!r} are {rows}. Choose one "
            "of them.",
            given=given,
            title=title,
            rows=listing(list(rows), 20),
        )
    return matches[0]


def _folded(name: str) -> str:
    """A group's name without its case and spaces, and with a crossing's sign as users type it."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).replace("×", SIGN)
