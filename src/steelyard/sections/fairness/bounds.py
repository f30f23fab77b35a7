"""The bound on which a gate judges a requirement such as "fpr_gap<=0.05"."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.families.catalogue import GAP, split_gap
from steelyard.inference.answers import Doubt
from steelyard.results.estimator import MetricEstimator
from steelyard.results.requirements import Requirement
from steelyard.sections.fairness.gaps import GroupGaps
from steelyard.sections.section import Evaluation

Risk = Callable[[MetricEstimator], float]


class GroupBound(NamedTuple):
    """One group's bound, which is NaN where its rows cannot give one."""

    bound: float
    doubt: Doubt | None
    column: str
    group: str


def worst_group(requirement: Requirement, name: str, evaluation: Evaluation, risk: Risk) -> GroupBound:
    """The group that is furthest from meeting a requirement, among those of every column.

    A gap is judged by its size, with a one-sided bound on each side (two one-sided tests). Every group
    must pass, so their number needs no correction. `risk` gives the one-sided risk to take on some rows.
    """
    if not evaluation.summaries.fairness:
        raise InputError(
            "`require=` judges {metric!r} between groups. Name them in `fairness=`.",
            metric=requirement.metric,
        )
    at_least = requirement.operator[0] == ">"
    if requirement.metric.endswith(GAP) and (at_least or requirement.target < 0):
        raise InputError(
            "`require=` judges the size of a gap, whatever its sign. Give the largest that you accept, as "
            'in `require="{metric}<=0.05"`.',
            metric=requirement.metric,
        )
    bounds = [
        bound
        for groups in GroupGaps.of_each_column(evaluation, name)
        for bound in _bounds(groups, requirement, at_least, risk)
        if bound.group != groups.reference
    ]
    return max(bounds, key=lambda each: (math.isnan(each.bound), -each.bound if at_least else each.bound))


def _bounds(groups: GroupGaps, requirement: Requirement, at_least: bool, risk: Risk) -> list[GroupBound]:
    whole, key = groups.groups.whole, requirement.metric
    level, (stem, ending) = whole.settings.level, split_gap(key)
    smallest = groups.groups.member(min(groups.rows, key=groups.rows.__getitem__))
    gaps = groups.exact_gaps(1 - 2 * risk(smallest))
    if key not in gaps:
        raise InputError(
            "`require=` cannot judge {key!r} here. Choose from {gaps}.", key=key, gaps=listing(list(gaps), 40)
        )
    metric = whole.metrics[stem]
    if ending == GAP and requirement.target > metric.high - metric.low:
        raise InputError(
            "`require=` asks {key} to pass {target:g}, which is out of its range. For a share, write 0.05 "
            "or 5%.",
            key=key,
            target=requirement.target,
        )
    low, high = gaps[key].low, gaps[key].high
    bounds = np.maximum(-low, high) if ending == GAP else np.asarray(low if at_least else high)
    sizes = np.hstack(
        [
            sample.statistics.effective_rows / sample.design(stem).design_effect
            for sample in (batch.estimator.sample for batch in groups.batches)
        ]
    )
    few = sizes.round(6) < metric.fewest_rows(level)
    few |= few[list(groups.rows).index(groups.reference)]
    return [
        GroupBound(math.nan, "few-rows", groups.title, group)
        if is_few or math.isnan(bound)
        else GroupBound(bound, None, groups.title, group)
        for group, bound, is_few in zip(groups.rows, bounds.tolist(), few, strict=True)
    ]
