"""Batches that were added up, but are merged only as often as keeps their size in check."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from steelyard.errors import InputError, listing
from steelyard.rows.dropping import Dropped
from steelyard.rows.inputs import Inputs
from steelyard.summaries.batches.adding import merge_tallies
from steelyard.summaries.batches.batch import read_batch, tally_batch
from steelyard.summaries.batches.rankings import entries
from steelyard.summaries.batches.setup import Setup
from steelyard.summaries.batches.tally import Coding, Tally
from steelyard.summaries.batches.waiting import MOST_BATCHES, MOST_VALUES, Waiting, tally_together

_FAN_IN_BITS = 4


@dataclass(frozen=True)
class Pile:
    """`proba_labels` are the classes that the columns of `proba` stand for, once a batch has shown them."""

    setup: Setup
    proba_labels: Coding = ()
    tallies: tuple[Tally, ...] = ()
    waiting: tuple[Waiting, ...] = ()
    waiting_values: int = 0

    @classmethod
    def of(cls, tally: Tally) -> "Pile":
        return cls(tally.setup, tally.labels if tally.headers else (), (tally,))

    @classmethod
    def of_batch(cls, columns: Inputs | None, dropped: Dropped, setup: Setup) -> "Pile":
        """From what `counting_rows` gives."""
        if columns is not None and (batch := Waiting.of(columns, dropped)):
            labels = read_batch(columns, setup).head.labels  # Refuses now what tallying would refuse later.
            return cls(setup, labels if columns.proba else (), (), (batch,), batch.size)
        return cls.of(tally_batch(columns, dropped, setup))

    def __add__(self, other: "Pile") -> "Pile":
        self.setup.check_same(other.setup)
        labels = self.proba_labels or other.proba_labels
        if other.proba_labels and list(labels) != list(other.proba_labels):
            raise InputError(
                f"These summaries do not belong together: the columns of `proba=` stand for "
                f"{listing(labels)} in one and {listing(other.proba_labels)} in the other. "
                "Give every batch all the classes, in the columns' order, in `labels=`."
            )
        new, waiting = other.tallies, self.waiting + other.waiting
        values = self.waiting_values + other.waiting_values
        if new and self.waiting:  # Tallied in their turn, since the first batch settles the order of slices.
            new = (*tally_together(self.waiting, self.setup), *new)
            waiting, values = other.waiting, other.waiting_values
        if len(waiting) >= MOST_BATCHES or values >= MOST_VALUES:
            new, waiting, values = (*new, *tally_together(waiting, self.setup)), (), 0
        return Pile(self.setup, labels, _tiered(self.tallies + new) if new else self.tallies, waiting, values)

    @property
    def rows(self) -> int:
        tallied = sum(next(iter(tally.groups.values())).rows for tally in self.tallies if tally.groups)
        return tallied + sum(batch.rows for batch in self.waiting)

    @property
    def entries(self) -> int:
        """Of the rankings."""
        return sum(entries(ranking) for tally in self.tallies for ranking in tally.ranks.values())

    def whole(self) -> Tally:
        tallies = [*self.tallies, *tally_together(self.waiting, self.setup)]
        return replace(merge_tallies(tallies), setup=self.setup) if tallies else Tally(self.setup)


def _tiered(tallies: Iterable[Tally]) -> tuple[Tally, ...]:
    """The same in few tallies. Only those of like size are merged, so that each row is merged but rarely."""
    tiers: dict[int, list[Tally]] = defaultdict(list)
    for tally in tallies:
        while len(tier := tiers[(tally.batches.bit_length() - 1) // _FAN_IN_BITS]) + 1 == 1 << _FAN_IN_BITS:
            tally = merge_tallies([*tier, tally])
            tier.clear()
        tier.append(tally)
    return tuple(tally for _, tier in sorted(tiers.items(), reverse=True) for tally in tier)
