"""Joint rows: the columns that paired tests, clusters and costs read together, with equal rows collapsed.

Rows that agree in all these columns become one row with a frequency. So predicted labels take a few rows for
each cell of their joint confusion matrix, however many rows there were. Scores that all differ are all kept.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from steelyard.batches import buffer
from steelyard.batches.categories import with_used_categories
from steelyard.batches.collapsed_weights import collapsed_weights
from steelyard.batches.hashing import hashed_ids, hashed_rows
from steelyard.batches.partial import SliceValue
from steelyard.batches.setup import Setup
from steelyard.rows.codes import code_type, hash_codes
from steelyard.rows.column import Array, Column
from steelyard.rows.dropping import Dropped, Usable
from steelyard.rows.inputs import Inputs
from steelyard.rows.periods import TIME
from steelyard.rows.weights import Weights

# Collapsing this few rows costs too little to ask first whether it is worth it.
_ALWAYS_COLLAPSED = 1024


def joint_rows_of(usable: Usable, slices: Mapping[str, Mapping[SliceValue, Array]], setup: Setup) -> Inputs:
    """A batch's joint rows, not yet collapsed.

    The ids of clusters are replaced by their hashes. `by` has each row's slices, and its date under `TIME`.
    """
    columns, length = usable.columns, len(usable.columns.truth)
    extras = {option: columns.extras[option] for option in setup.costs}
    if setup.clustered:
        cluster = columns.extras["cluster"]
        extras["cluster"] = Column(cluster.name, hashed_ids(cluster))
    by = {title: _coded(title, members, length) for title, members in slices.items() if title != TIME}
    if setup.time is not None:  # Blocks of time are runs of dates, which may be shorter than a period.
        time = columns.extras["time"]
        by[TIME] = with_used_categories(Column("time", time.values, time.categories))
    return _with_weights(replace(columns, by=by, extras=extras, fairness={}), usable.weights)


def as_usable(joint: Inputs) -> Usable:
    """Joint rows in the form of a validated batch, from which nothing is left to drop."""
    weights = (
        joint.extras[option].values if option in joint.extras else None for option in ("weight", "frequency")
    )
    return Usable(joint, Weights(*weights), None, Dropped())


def merged_joint_rows(parts: Iterable[Inputs]) -> tuple[Inputs, ...]:
    """The joint rows of all the parts, as one table for each combination of column types."""
    return tuple(map(_collapsed, buffer.concatenated(parts)))


def collapsed_copy(joint: Inputs) -> Inputs:
    """The joint rows for a summary to keep: collapsed, and sharing no memory with the user's arrays."""
    return buffer.copied(_collapsed(joint).map(lambda _option, _key, column: with_used_categories(column)))


def _coded(title: str, members: Mapping[SliceValue, Array], length: int) -> Column:
    codes = np.empty(length, code_type(len(members)))
    for code, rows in enumerate(members.values()):
        codes[rows] = code
    return Column(title, codes, list(members))  # type: ignore[arg-type]


def _with_weights(joint: Inputs, weights: Weights) -> Inputs:
    amounts = {"weight": weights.weight, "frequency": weights.frequency}
    extras = {option: column for option, column in joint.extras.items() if option not in amounts}
    extras |= {option: Column(option, values) for option, values in amounts.items() if values is not None}
    return replace(joint, extras=extras)


def _values(joint: Inputs, rows: Array | slice) -> Iterator[Array]:
    for option, _, column in joint.items():
        if option not in ("weight", "frequency"):
            values = column.values[rows]
            yield from values.reshape(len(values), -1).T


def _has_many_equal_rows(joint: Inputs) -> bool:
    """Judge from a sample. If each of n rows has a twin, 4√n of them hold about 8 pairs."""
    length = len(joint.truth)
    sample = np.random.default_rng(0).choice(length, 4 * math.isqrt(length), replace=False)
    return len(sample) - len(np.unique(hashed_rows(_values(joint, sample), len(sample)))) >= 8


def _collapsed(joint: Inputs) -> Inputs:
    """Collapse equal rows, unless the rows are many and few of them are equal."""
    length = len(joint.truth)
    if length > _ALWAYS_COLLAPSED and not _has_many_equal_rows(joint):
        return joint
    codes, distinct = hash_codes(hashed_rows(_values(joint, slice(None)), length))
    examples = np.empty(len(distinct), np.intp)
    examples[codes] = np.arange(length)
    weights = as_usable(joint).weights
    if weights.weight is None:
        cells = np.arange(len(distinct))
        joined = Weights(None, np.bincount(codes, weights.frequency).astype(float))
    else:
        cells, joined = collapsed_weights(codes, weights.weight, weights.frequency)
    return buffer.copied(_with_weights(joint.take(examples[cells]), joined))
