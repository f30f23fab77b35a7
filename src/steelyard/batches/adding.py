"""Merging partial summaries, whose batches may have coded their classes differently."""

import operator
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from steelyard.batches.hashing import lowest_hashes
from steelyard.batches.joint_rows import merged_joint_rows
from steelyard.batches.partial import (
    Coding,
    GroupId,
    GroupSummary,
    PartialSummary,
    QuartilesNeededError,
    coding_in,
    recoding,
)
from steelyard.batches.rankings import merge_rankings
from steelyard.batches.setup import Setup
from steelyard.errors import InputError
from steelyard.limits import MAX_CLASSES, MAX_SLICES
from steelyard.rows.column import Array
from steelyard.rows.groups import check_slice_count, too_many_combinations
from steelyard.rows.observed import Observed
from steelyard.rows.periods import TIME, check_date_count
from steelyard.rows.slice_names import MISSING_SLICE
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.error_profile import ErrorProfile
from steelyard.summaries.errors import Errors
from steelyard.summaries.histogram import Histogram
from steelyard.summaries.kept_rows import KeptRows
from steelyard.summaries.merging import keeps_codes
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.moments import Moments
from steelyard.summaries.scatter import Scatter

Merged = TypeVar("Merged")


def merge_partials(parts: Sequence[PartialSummary], setup: Setup) -> PartialSummary:
    """One partial summary of all the rows, of the kinds that every part has."""
    if len(parts) == 1:
        return parts[0]
    observed = Observed.merged([part.observed for part in parts])
    kinds = set.intersection(*(part.kinds for part in parts))
    coding: Coding = parts[0].coding if setup.proba else observed.labels
    # The columns of `proba` cannot be recoded, so all batches must have taken them for the same classes.
    agreed = not setup.proba or all(list(part.coding) == list(coding) for part in parts)
    if not agreed or len(coding) > MAX_CLASSES or "classes" not in kinds:
        kinds, coding = kinds - {"classes"}, ()
    observed = observed.bounded(as_quantities=kinds == {"quantities"} and observed.has_fraction)
    nominal = {
        by: list(dict.fromkeys(value for part in parts for value in part.nominal.get(by, ())))
        for title in setup.by
        for by in setup.columns_of(title).values()
        if any(by in part.nominal for part in parts)
    }
    groups = {group: group for part in parts for group in part.groups if group.kind in kinds}
    for by in setup.by:
        count = len({group.value for group in groups if group.by == by} - {MISSING_SLICE})
        if count > MAX_SLICES and by in setup.crossed:
            raise InputError(too_many_combinations(by))
        if count > MAX_SLICES and by not in nominal:
            raise QuartilesNeededError(by)
        check_slice_count(f"`by=` {by!r}", count)
    check_date_count(len({group.value for group in groups if group.by == TIME}), "`time=`")
    head = PartialSummary(
        observed,
        nominal,
        coding,
        batches=sum(part.batches for part in parts),
        joint_rows=_merged(parts, "joint_rows", lambda each: merged_joint_rows(chain.from_iterable(each))),
        cluster_hashes=_merged(parts, "cluster_hashes", lowest_hashes),
    )
    return regrouped(head, parts, groups, setup)


def regrouped(
    head: PartialSummary, parts: Sequence[PartialSummary], targets: Mapping[GroupId, GroupId], setup: Setup
) -> PartialSummary:
    """`head` with the rows of the parts, in its coding. A group without a target is left out."""
    groups, rankings, kinds = defaultdict(list), defaultdict(list), {group.kind for group in targets}
    for part in parts:
        tables = {kind: recoding(kind, part.coding, head.coding) for kind in kinds}
        for group, summary in part.groups.items():
            if group in targets:
                groups[targets[group]].append((tables[group.kind], summary))
        for key, ranking in part.rankings.items():
            # With more than two classes a score is a confidence, which is not ranked.
            if key.group in targets and not (setup.score and len(head.coding) > 2):
                rankings[key._replace(group=targets[key.group])].append((tables[key.group.kind], ranking))

    def merged(group: GroupId, pieces: list[tuple[Array, Merged]], merge: Callable[..., Merged]) -> Merged:
        classes = len(coding_in(group.kind, head.coding))
        return (
            pieces[0][1]
            if len(pieces) == 1 and keeps_codes(pieces[0][0], classes)
            else merge(pieces, classes)
        )

    merge_ranks = partial(merge_rankings, bins=setup.bins)
    return replace(
        head,
        groups={group: merged(group, pieces, _merge_groups) for group, pieces in groups.items()},
        rankings={key: merged(key.group, pieces, merge_ranks) for key, pieces in rankings.items()},
    )


def _merge_groups(parts: Sequence[tuple[Array, GroupSummary]], classes: int) -> GroupSummary:
    tables, groups = zip(*parts, strict=True)
    models = {
        name: _merge_models([group.models[name] for group in groups], tables, classes)
        for name in groups[0].models
    }
    return GroupSummary(sum(group.rows for group in groups), models)


def _merge_models(models: list[ModelSummary], tables: Sequence[Array], classes: int) -> ModelSummary:
    added = partial(reduce, operator.add)
    return replace(
        models[0],
        confusion=_merged(models, "confusion", partial(_merge_confusions, tables, classes)),
        probabilities=_merged(models, "probabilities", added),
        errors=_merged(models, "errors", Errors.merged),
        scatter=_merged(models, "scatter", Scatter.merged),
        confidence=_merged(models, "confidence", added),
        tempering=_merged(models, "tempering", added),
        profile=_merged(models, "profile", ErrorProfile.merged),
        kept=_merged(models, "kept", KeptRows.merged),
        means={
            name: Moments.merged(model.means[name] for model in models)
            for name in models[0].means
            if all(name in model.means for model in models)
        },
        histograms={
            name: Histogram.merged([model.histograms[name] for model in models])
            for name in models[0].histograms
        },
        score_type=np.result_type(*{model.score_type for model in models}).name,
    )


def _merged(summaries: Sequence[object], field: str, merge: Callable[[list[Any]], Any]) -> Any:
    """One field of the summaries merged, or None unless they all have it."""
    parts = [getattr(summary, field) for summary in summaries]
    return None if any(part is None for part in parts) else merge(parts)


def _merge_confusions(tables: Sequence[Array], classes: int, parts: list[Confusion]) -> Confusion:
    cells = [
        (table[part.truth], table[part.predicted], part.weight_sum, part.squared_weight_sums)
        for table, part in zip(tables, parts, strict=True)
    ]
    truth, predicted, weight_sum, squared_weight_sums = map(np.concatenate, zip(*cells, strict=True))
    return Confusion.of_cells(
        truth,
        predicted,
        classes,
        weight_sum,
        None if parts[0].squared_weight_sum is None else squared_weight_sums,
    )
