"""Small batches wait as rows and are tallied together, since a tally costs much whatever its size."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from steelyard.rows.column import Column
from steelyard.rows.dropping import Dropped
from steelyard.rows.inputs import Inputs
from steelyard.rows.weights import read_weights
from steelyard.summaries.batches.batch import tally_batch
from steelyard.summaries.batches.setup import Setup
from steelyard.summaries.batches.tally import Tally

# Copying a longer batch costs more than its own tally would.
_MOST_ROWS = 1 << 14
# How much may wait in all.
MOST_BATCHES, MOST_VALUES = 256, 1 << 20


class Waiting(NamedTuple):
    """A copy of one batch's rows that count. `size` is how many values it holds."""

    columns: Inputs
    dropped: Dropped
    size: int

    @classmethod
    def of(cls, columns: Inputs, dropped: Dropped) -> "Waiting | None":
        """None for a batch that is worth a tally of its own."""
        size = sum(column.values.size + len(column.categories or ()) for _, _, column in columns.items())
        small = len(columns.truth) <= _MOST_ROWS and size < MOST_VALUES
        return cls(columns.map(_copied), dropped, size) if small else None

    @property
    def rows(self) -> int:
        return read_weights(None, self.columns.extras.get("frequency")).count(len(self.columns.truth))


def _copied(_option: str, _key: str, column: Column) -> Column:
    return Column(
        column.name, column.values.copy(), column.categories,
        nominal=column.nominal, headers=column.headers, ordered=column.ordered,
    )  # fmt: skip


def tally_together(batches: Iterable[Waiting], setup: Setup) -> Iterator[Tally]:
    """A tally for each kind of batch, so that no column is cast to another type."""
    kinds: dict[Hashable, list[Waiting]] = defaultdict(list)
    for batch in batches:
        kind = tuple((option, key, _kind(column)) for option, key, column in batch.columns.items())
        kinds[kind].append(batch)
    for alike in kinds.values():
        dropped = sum((batch.dropped for batch in alike), Dropped())
        yield tally_batch(_joined([batch.columns for batch in alike]), dropped, setup)


def _kind(column: Column) -> Hashable:
    form = column.values.dtype, column.values.shape[1:], tuple(column.headers or ())
    types = None if column.categories is None else frozenset(map(type, column.categories))
    return form, types, column.nominal, column.ordered


def _joined(batches: list[Inputs]) -> Inputs:
    parts = defaultdict(list)
    for batch in batches:
        for option, key, column in batch.items():
            parts[option, key].append(column)
    return batches[0].map(lambda option, key, _: _stacked(parts[option, key]))


def _stacked(parts: Sequence[Column]) -> Column:
    first = parts[0]
    if all(part.categories == first.categories for part in parts):
        return replace(first, values=np.concatenate([part.values for part in parts]))
    labels = list(dict.fromkeys(label for part in parts for label in part.categories or ()))
    code_of = {label: code for code, label in enumerate(labels)}
    codes = [np.array([code_of[label] for label in part.categories or ()])[part.values] for part in parts]
    return replace(first, values=np.concatenate(codes), categories=labels)
