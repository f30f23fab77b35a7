"""The summaries of some batches, kept open to whatever later batches show."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from steelyard.errors import InputError
from steelyard.limits import MAX_SLICES
from steelyard.rows.column import Label
from steelyard.rows.dropping import Dropped
from steelyard.summaries.batches.census import Seen
from steelyard.summaries.batches.setup import Setup
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.ranks import Ranking

# Whole numbers may be either, so a batch of them can have both views.
View = Literal["classes", "quantities"]
# The label of each code. None stands for a class that the batch had to assume, and that holds no rows.
Coding = Sequence[Label | None]


class Place(NamedTuple):
    """All the rows or, with `by`, those that have this value in that column."""

    view: View
    by: str | None = None
    value: Label | None = None


class Key(NamedTuple):
    """One of a model's `rankings`."""

    place: Place
    model: str
    column: int


class Group(NamedTuple):
    """The rows of one place. Its models have no `rankings`."""

    rows: int
    models: dict[str, ModelSummary]


class ManyNumbersError(InputError):
    """A `by` column needs cutting at the quartiles of all rows, which no batch knows."""

    def __init__(self, by: str) -> None:
        super().__init__(by)
        self.by = by

    def __str__(self) -> str:
        return (
            f"The slices of {self.by!r} are over {MAX_SLICES:,} different numbers, and batches cannot know "
            "their quartiles. Cut them into bands first, and give those in `by=`."
        )


@dataclass(frozen=True)
class Tally:
    """`seen` has the truth and then each `pred` by model; `headers` names each `proba`'s columns.

    `nominal` has the `by` columns that are never cut at their quartiles, each with the order of its values
    where one was declared. Without rows, all of these are empty.
    """

    setup: Setup
    dropped: Dropped = field(default_factory=Dropped)
    truth: Seen | None = None
    preds: dict[str, Seen] = field(default_factory=dict)
    headers: dict[str, list[str]] = field(default_factory=dict)
    nominal: dict[str, list[Label]] = field(default_factory=dict)
    labels: Coding = ()
    groups: dict[Place, Group] = field(default_factory=dict)
    ranks: dict[Key, Ranking] = field(default_factory=dict)
    batches: int = 1

    @property
    def views(self) -> set[View]:
        return {place.view for place in self.groups}


def coding_of(view: View, labels: Coding) -> Coding:
    """A regression's errors are ranked in two classes of their own."""
    return labels if view == "classes" else (0, 1)


def check_slices(by: str, count: int, nominal: bool) -> None:
    if count > MAX_SLICES and not nominal:
        raise ManyNumbersError(by)
    if count > MAX_SLICES:
        raise InputError(f"`by=` {by!r} has over {MAX_SLICES:,} different values, the limit. Is it an id?")
