"""The summaries of some batches, kept open to whatever later batches show."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from steelyard.errors import InputError, listing
from steelyard.limits import MAX_CLASSES, MAX_SLICES
from steelyard.rows.column import Array, Label
from steelyard.summaries.batches.census import Seen, in_order
from steelyard.summaries.batches.setup import Setup
from steelyard.summaries.merging import Coding, compacted, merge_models, merge_ranks, recoding
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.ranks import Ranks

# Whole numbers may be either, so a batch of them can have both views.
View = Literal["classes", "quantities"]
_FAN_IN = 16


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
    dropped: int = 0
    truth: Seen | None = None
    preds: dict[str, Seen] = field(default_factory=dict)
    headers: dict[str, list[str]] = field(default_factory=dict)
    nominal: dict[str, list[Label]] = field(default_factory=dict)
    labels: Coding = ()
    groups: dict[Place, Group] = field(default_factory=dict)
    ranks: dict[Key, Ranks] = field(default_factory=dict)
    batches: int = 1

    @property
    def views(self) -> set[View]:
        return {place.view for place in self.groups}

    @property
    def entries(self) -> int:
        return sum(len(ranks.scores) for ranks in self.ranks.values())

    def check_same(self, other: "Tally") -> None:
        self.setup.check_same(other.setup)
        if self.headers and other.headers and list(self.labels) != list(other.labels):
            raise InputError(
                f"These summaries do not belong together: the columns of `proba=` stand for "
                f"{listing(self.labels)} in one and {listing(other.labels)} in the other. "
                "Give every batch all the classes, in the columns' order, in `labels=`."
            )


def coding_of(view: View, labels: Coding) -> Coding:
    """A regression's errors are ranked in two classes of their own."""
    return labels if view == "classes" else (0, 1)


def merge_tallies(tallies: Sequence[Tally]) -> Tally:
    if len(tallies) == 1:
        return tallies[0]
    setup, dropped = tallies[0].setup, sum(tally.dropped for tally in tallies)
    batches = sum(tally.batches for tally in tallies)
    if not (tallies := [tally for tally in tallies if tally.truth is not None]):
        return Tally(setup, dropped, batches=batches)
    first = tallies[0]
    for tally in tallies[1:]:
        first.check_same(tally)
    labels = first.labels
    if not setup.proba:
        labels = in_order(label for tally in tallies for label in tally.labels if label is not None)
    views = set.intersection(*(tally.views for tally in tallies))
    if len(labels) > MAX_CLASSES:
        views, labels = views - {"classes"}, ()
    truth = Seen.merged([tally.truth for tally in tallies if tally.truth])
    preds = {name: Seen.merged([tally.preds[name] for tally in tallies]) for name in first.preds}
    if views == {"quantities"} and any(seen.has_fraction for seen in (truth, *preds.values())):
        truth, preds = truth.as_quantities(), {name: seen.as_quantities() for name, seen in preds.items()}
    nominal = {
        by: list(dict.fromkeys(value for tally in tallies for value in tally.nominal.get(by, ())))
        for by in setup.by
        if any(by in tally.nominal for tally in tallies)
    }
    merged = Tally(setup, dropped, truth, preds, first.headers, nominal, labels, batches=batches)
    _fill(merged, tallies, views)
    return merged


def _fill(merged: Tally, tallies: Sequence[Tally], views: set[View]) -> None:
    """Give it the groups and the rankings of these views."""
    setup, codings = merged.setup, {view: coding_of(view, merged.labels) for view in views}
    groups, ranks = defaultdict(list), defaultdict(list)
    for tally in tallies:
        tables = {view: recoding(coding_of(view, tally.labels), codings[view]) for view in views}
        for place, group in tally.groups.items():
            if place.view in views:
                groups[place].append((tables[place.view], group))
        for key, part in tally.ranks.items():
            if key.place.view in views:
                ranks[key].append((tables[key.place.view], part))
    for by in setup.by:
        check_slices(by, len({place.value for place in groups if place.by == by}), by in merged.nominal)
    for place, some in groups.items():
        merged.groups[place] = merge_groups(some, len(merged.labels))
    for key, parts in ranks.items():
        merged.ranks[key] = merge_rankings(setup, parts, len(codings[key.place.view]))


def check_slices(by: str, count: int, nominal: bool) -> None:
    if count > MAX_SLICES and not nominal:
        raise ManyNumbersError(by)
    if count > MAX_SLICES:
        raise InputError(f"`by=` {by!r} has over {MAX_SLICES:,} different values, the limit. Is it an id?")


def merge_groups(parts: Sequence[tuple[Array, Group]], classes: int) -> Group:
    models = {
        name: merge_models([(table, group.models[name]) for table, group in parts], classes)
        for name in parts[0][1].models
    }
    return Group(sum(group.rows for _, group in parts), models)


def merge_rankings(setup: Setup, parts: Sequence[tuple[Array, Ranks]], classes: int) -> Ranks:
    return compacted(merge_ranks(parts, classes)) if setup.bins is None else setup.bins.merge(parts, classes)


def piled(tallies: Iterable[Tally]) -> list[Tally]:
    """The same in few tallies. Only those of like size are merged, so that each row is merged but rarely."""
    tiers: dict[int, list[Tally]] = defaultdict(list)
    for tally in tallies:
        while len(tier := tiers[(tally.batches.bit_length() - 1) // 4]) == _FAN_IN - 1:
            tally = merge_tallies([*tier, tally])
            tier.clear()
        tier.append(tally)
    return [tally for _, tier in sorted(tiers.items(), reverse=True) for tally in tier]
