"""A partial summary: the summaries of some batches, in a form that later batches can still be merged with."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from steelyard.errors import InputError
from steelyard.limits import MAX_SLICES
from steelyard.messages import Message
from steelyard.rows.codes import code_type
from steelyard.rows.column import Array, Label
from steelyard.rows.inputs import Inputs
from steelyard.rows.observed import Observed
from steelyard.rows.schema import Schema
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.ranks import Ranking

# Whole numbers may be classes or quantities, so a batch of them can have a summary of each kind.
# The kind "rows" is for a task that keeps the rows themselves.
SummaryKind = Literal["classes", "quantities", "rows"]
# The label of each class code. A class that a batch had to assume holds no rows, and may have any label.
Coding = Sequence[Label | None]
SliceValue = Label | tuple[Label, ...]


def summary_kind(schema: Schema) -> SummaryKind:
    return "rows" if schema.keeps_rows else "classes" if schema.coding else "quantities"


class GroupId(NamedTuple):
    """One kind of summary of all the rows or, with `by`, of those with this value of that grouping."""

    kind: SummaryKind
    by: str | None = None
    value: SliceValue | None = None


class RankingId(NamedTuple):
    """One of a model's rankings in one group. `column` is a class code for `proba`, and otherwise 0."""

    group: GroupId
    model: str
    column: int


class GroupSummary(NamedTuple):
    """The number of rows in one group, and each model's summary without its rankings."""

    rows: int
    models: dict[str, ModelSummary]


@dataclass(frozen=True)
class PartialSummary:
    """The summaries of some batches, for each group of rows.

    The rankings are kept apart from the other summaries, since only they grow and may have to be spilled.

    `nominal` has the `by` columns that are never cut at their quartiles, each with the order of its values
    where one was declared. `batches` is how many were merged to make this one.

    `joint_rows` is None unless every batch kept them. `cluster_hashes` has the lowest hashes of the
    clusters' ids, from which the clusters are counted and numbered.
    """

    observed: Observed
    nominal: dict[str, list[Label]]
    coding: Coding
    groups: dict[GroupId, GroupSummary] = field(default_factory=dict)
    rankings: dict[RankingId, Ranking] = field(default_factory=dict)
    batches: int = 1
    joint_rows: tuple[Inputs, ...] | None = None
    cluster_hashes: Array | None = None

    @property
    def kinds(self) -> set[SummaryKind]:
        return {group.kind for group in self.groups}

    def slice_sizes(self, kind: SummaryKind, by: str) -> dict[SliceValue, int]:
        """How many rows have each value of a `by` column."""
        return {
            group.value: summary.rows
            for group, summary in self.groups.items()
            if group[:2] == (kind, by) and group.value is not None
        }


def coding_in(kind: SummaryKind, coding: Coding) -> Coding:
    """The classes of this kind's rankings. A regression ranks its errors in two, by their sign."""
    return coding if kind == "classes" else (0, 1)


def recoding(kind: SummaryKind, source: Coding, target: Coding) -> Array:
    """The target's code for each of the source's codes."""
    source, target = coding_in(kind, source), coding_in(kind, target)
    code_of = {label: code for code, label in enumerate(target)}
    return np.array([code_of.get(label, 0) for label in source], code_type(len(target)))


class QuartilesNeededError(InputError):
    """A `by` column must be cut at the quartiles of all the rows, which no batch knows."""

    def __init__(self, by: str) -> None:
        super().__init__(
            Message(
                "The slices of {by!r} are over {limit:,} different numbers, and batches cannot know their "
                "quartiles. Cut them into bands first, and give those in `by=`.",
                by=by,
                limit=MAX_SLICES,
            )
        )
        self.by = by

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.by,)
