"""Small batches wait as rows and are tallied together, since a tally costs much whatever its size."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from steelyard.limits import MAX_CLASSES, MAX_MAGNITUDE, MAX_SLICES
from steelyard.rows.classes import listed_labels, tidy
from steelyard.rows.codes import factorize
from steelyard.rows.column import Column
from steelyard.rows.inputs import Inputs
from steelyard.rows.numbers import as_numbers, within
from steelyard.rows.task import is_fractional
from steelyard.rows.weights import read_weights
from steelyard.summaries.batches.batch import is_nominal, read_batch, tally_batch
from steelyard.summaries.batches.census import in_order
from steelyard.summaries.batches.setup import Setup
from steelyard.summaries.batches.tally import Coding, Tally


class Waiting(NamedTuple):
    """A copy of one batch's rows that count. `size` is how many values it holds."""

    columns: Inputs
    dropped: int
    size: int

    @classmethod
    def of(cls, columns: Inputs, dropped: int) -> "Waiting":
        size = sum(column.values.size + len(column.categories or ()) for _, _, column in columns.items())
        return cls(columns.map(_copied), dropped, size)

    @property
    def rows(self) -> int:
        return read_weights(None, self.columns.extras.get("frequency")).count(len(self.columns.truth))


def _copied(_option: str, _key: str, column: Column) -> Column:
    return Column(
        column.name, column.values.copy(), column.categories,
        nominal=column.nominal, headers=column.headers, ordered=column.ordered,
    )  # fmt: skip


def check_batch(columns: Inputs, setup: Setup) -> Coding:
    """Refuse now what tallying would refuse later. Returns the classes of the columns of `proba`."""
    if columns.proba:
        return read_batch(columns, setup).head.labels
    if not _has_plain_outcomes(columns, setup) or (columns.by and len(columns.truth) > MAX_SLICES):
        read_batch(columns, setup)
    for column in (*columns.score.values(), *(by for by in columns.by.values() if not is_nominal(by))):
        as_numbers(column)
    if columns.extras:
        read_weights(columns.extras.get("weight"), columns.extras.get("frequency"))
    return ()


def _has_plain_outcomes(columns: Inputs, setup: Setup) -> bool:
    """Whether the truth and `pred` are surely fine, which is quicker told than they are read."""
    outcomes = [columns.truth, *columns.pred.values()]
    numbers = all(
        column.categories is None and within(column.values, -MAX_MAGNITUDE, MAX_MAGNITUDE)
        for column in outcomes
    )
    if setup.task == "regression" or (numbers and setup.leaves_task_open):
        return numbers and not setup.implies_classes
    if numbers and any(map(is_fractional, outcomes)):
        return False
    most, listed = 2 if setup.score else MAX_CLASSES, setup.reading.labels
    if numbers and listed is None and all(within(column.values, 0, most - 1) for column in outcomes):
        return True
    labels = set().union(*(factorize(column)[1].values() for column in outcomes))
    if len(labels) > most or not (numbers or set(map(type, labels)) == {str}):
        return False
    if listed is not None:
        listed_labels(listed, in_order(map(tidy, labels)))
    return True


def tally_together(batches: Iterable[Waiting], setup: Setup) -> Iterator[Tally]:
    """A tally for each kind of batch, so that no column is cast to another type."""
    kinds: dict[Hashable, list[Waiting]] = defaultdict(list)
    for batch in batches:
        kind = tuple((option, key, _kind(column)) for option, key, column in batch.columns.items())
        kinds[kind].append(batch)
    for alike in kinds.values():
        dropped = sum(batch.dropped for batch in alike)
        yield tally_batch(_joined([batch.columns for batch in alike]), dropped, setup)


def _kind(column: Column) -> Hashable:
    form = column.values.dtype, column.values.shape[1:], tuple(column.headers or ())
    return form, column.categories is None, column.nominal, column.ordered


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
