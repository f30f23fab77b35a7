"""Joint rows: the columns that paired tests, clusters and costs read together, with equal rows collapsed.

Rows that agree in all these columns become one row with a frequency. So predicted labels take a few rows for
each cell of their joint confusion matrix, however many rows there were. Scores that all differ are all kept.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from steelyard.batches import buffer
from steelyard.batches.hashing import hashed_ids, hashed_rows
from steelyard.batches.partial import SliceValue
from steelyard.batches.setup import Setup
from steelyard.rows.codes import code_type, hash_codes
from steelyard.rows.column import Array, Column, Floats
from steelyard.rows.dropping import Dropped, Usable
from steelyard.rows.inputs import Inputs
from steelyard.rows.periods import TIME
from steelyard.rows.weights import Weights

_NEGLIGIBLE = 1e-40


def joint_rows_of(usable: Usable, slices: Mapping[str, Mapping[SliceValue, Array]], setup: Setup) -> Inputs:
    """The rows' needed columns, not yet collapsed. Clusters are hashed, and `by` has slices and dates."""
    columns, length = usable.columns, len(usable.columns.truth)
    extras = {option: columns.extras[option] for option in setup.costs}
    if setup.clustered:
        cluster = columns.extras["cluster"]
        extras["cluster"] = Column(cluster.name, hashed_ids(cluster))
    by = {title: _coded(title, members, length) for title, members in slices.items() if title != TIME}
    if setup.time is not None:  # Blocks of time are runs of dates, which may be shorter than a period.
        time = columns.extras["time"]
        by[TIME] = _with_used_categories(Column("time", time.values, time.categories))
    return _with_weights(replace(columns, by=by, extras=extras, fairness={}), usable.weights)


def as_usable(joint: Inputs) -> Usable:
    weights = (
        joint.extras[option].values if option in joint.extras else None for option in ("weight", "frequency")
    )
    return Usable(joint, Weights(*weights), None, Dropped())


def merged_joint_rows(parts: Iterable[Inputs]) -> tuple[Inputs, ...]:
    """The joint rows of all the parts, as one table for each combination of column types."""
    return tuple(map(_collapsed, buffer.concatenated(parts)))


def kept_copy(joint: Inputs) -> Inputs:
    """The joint rows in as little memory as is quickly had, sharing none with the user's arrays."""
    return buffer.copied(_collapsed(joint).map(lambda _option, _key, column: _with_used_categories(column)))


def _coded(title: str, members: Mapping[SliceValue, Array], length: int) -> Column:
    codes = np.empty(length, code_type(len(members)))
    for code, rows in enumerate(members.values()):
        codes[rows] = code
    return Column(title, codes, list(members))  # type: ignore[arg-type]


def _with_used_categories(column: Column) -> Column:
    if column.categories is None:
        return column
    used = np.bincount(column.values.ravel(), minlength=len(column.categories)) > 0
    codes = (np.cumsum(used) - 1).astype(code_type(int(used.sum()))).take(column.values)
    return replace(column, values=codes, categories=[column.categories[at] for at in np.flatnonzero(used)])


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


def _collapsed(joint: Inputs) -> Inputs:
    """Collapse equal rows, if many are equal. If each of n has a twin, 4√n of them hold about 8 pairs."""
    length = len(joint.truth)
    sample = np.random.default_rng(0).choice(length, min(4 * math.isqrt(length), length), replace=False)
    if len(sample) - len(np.unique(hashed_rows(_values(joint, sample), len(sample)))) < 8:
        return joint
    codes, distinct = hash_codes(hashed_rows(_values(joint, slice(None)), length))
    examples = np.empty(len(distinct), np.intp)
    examples[codes] = np.arange(length)
    weights = as_usable(joint).weights
    if weights.weight is None:
        cells, joined = (
            np.arange(len(distinct)),
            Weights(None, np.bincount(codes, weights.frequency).astype(float)),
        )
    else:
        cells, joined = _three_weights(codes, weights.weight, weights.frequency)
    return buffer.copied(_with_weights(joint.take(examples[cells]), joined))


def _three_weights(codes: Array, weight: Floats, frequency: Floats | None) -> tuple[Array, Weights]:
    """Up to three rows for each cell, and the cell of each. They keep its count, Σw, Σw², Σw³ and Σw⁴.

    Those sums are all that a test reads of the weights. Gauss's quadrature on two points matches the last
    four. It always falls short of the count, so a third row of negligible weight makes up the rest.
    """
    weight_sum = weight if frequency is None else weight * frequency
    total = np.bincount(codes, weight_sum)
    mean = np.bincount(codes, weight_sum * weight) / total
    offsets = weight / mean[codes] - 1
    variance, third = (np.bincount(codes, weight_sum * offsets**order) / total for order in (2, 3))
    (varied,), (even,) = (variance > 1e-24).nonzero(), (variance <= 1e-24).nonzero()
    variance, centre = variance[varied], third[varied] / variance[varied] / 2
    far = np.abs(centre) + np.sqrt(centre**2 + variance)
    above, below = np.where(centre > 0, [far, variance / far], [variance / far, far])
    cells = np.concatenate([even, varied, varied])
    factors = np.concatenate([np.ones(len(even)), 1 + above, np.maximum(1 - below, 1e-16)])
    shares = np.concatenate([np.ones(len(even)), below / (above + below), above / (above + below)])
    weights = mean[cells] * factors
    repeats = total[cells] * shares / weights
    rest = (np.bincount(codes, frequency) - np.bincount(cells, repeats))[varied].clip(min=_NEGLIGIBLE)
    joined = Weights(np.append(weights, mean[varied] * _NEGLIGIBLE), np.append(repeats, rest))
    return np.append(cells, varied), joined
