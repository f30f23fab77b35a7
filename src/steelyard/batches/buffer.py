"""Small batches wait in a buffer as rows, since summarizing a batch has a high cost whatever its size."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from steelyard.rows.codes import code_type
from steelyard.rows.column import Column
from steelyard.rows.inputs import Inputs
from steelyard.rows.numbers import missing_rows

# Copying a longer batch costs more than summarizing it alone.
_MOST_ROWS = 1 << 14
# The buffer is summarized once it holds this many batches or values. Each summary ranks every class in turn,
# so with a thousand classes it must wait for several thousand rows.
MOST_BATCHES, MOST_VALUES = 256, 1 << 22


def count_values(columns: Inputs) -> int:
    return sum(column.values.size + len(column.categories or ()) for _, _, column in columns.items())


def is_small(columns: Inputs) -> bool:
    return len(columns.truth) <= _MOST_ROWS and count_values(columns) < MOST_VALUES


def copied(columns: Inputs) -> Inputs:
    """A copy that shares nothing with the user's arrays, which a training loop may fill again."""

    def copy(_option: str, _key: str, column: Column) -> Column:
        absent = None if column.absent is None else column.absent.copy()
        return Column(
            column.name, column.values.copy(), column.categories, absent,
            nominal=column.nominal, headers=column.headers, ordered=column.ordered,
        )  # fmt: skip

    return columns.map(copy)


def concatenated(batches: Iterable[Inputs]) -> list[Inputs]:
    """One long batch for each combination of column types, so that no column is cast to another type."""
    by_types: dict[Hashable, list[Inputs]] = defaultdict(list)
    for batch in batches:
        types = tuple((option, key, _type_of(column)) for option, key, column in batch.items())
        by_types[types].append(batch)
    return list(map(joined, by_types.values()))


def _type_of(column: Column) -> Hashable:
    form = column.values.dtype, column.values.shape[1:], tuple(column.headers or ())
    types = None if column.categories is None else frozenset(map(type, column.categories))
    return form, types, column.nominal, column.ordered


def joined(batches: list[Inputs]) -> Inputs:
    """One batch of all the rows. A column that has categories in any batch has them in the whole."""
    parts = defaultdict(list)
    for batch in batches:
        for option, key, column in batch.items():
            parts[option, key].append(column)
    return batches[0].map(lambda option, key, _: _stacked(parts[option, key]))


def _with_categories(column: Column) -> Column:
    labels, codes = np.unique(np.nan_to_num(column.values), return_inverse=True)
    return replace(column, values=codes, categories=labels.tolist(), absent=missing_rows(column))


def _stacked(parts: Sequence[Column]) -> Column:
    if any(part.categories is not None for part in parts):
        parts = [part if part.categories is not None else _with_categories(part) for part in parts]
    first = parts[0]
    if any(part.absent is not None for part in parts):
        absent = [np.zeros(len(part), bool) if part.absent is None else part.absent for part in parts]
        first = replace(first, absent=np.concatenate(absent))
    if all(part.categories == first.categories for part in parts):
        return replace(first, values=np.concatenate([part.values for part in parts]))
    labels = list(dict.fromkeys(label for part in parts for label in part.categories or ()))
    code_of = {label: code for code, label in enumerate(labels)}
    dtype = code_type(len(labels))
    codes = [
        np.array([code_of[label] for label in part.categories or ()], dtype)[part.values] for part in parts
    ]
    return replace(first, values=np.concatenate(codes), categories=labels)
