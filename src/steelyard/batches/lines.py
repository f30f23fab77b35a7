"""The columns that paired tests, clusters and costs read, with the values of each row side by side.

A line stands for all the rows that agree in these columns. So predicted labels take a few lines for each
cell of their joint confusion matrix, however many rows there are, and scores that all differ take one a row.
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


def lines_of(usable: Usable, slices: Mapping[str, Mapping[SliceValue, Array]], setup: Setup) -> Inputs:
    """A line for each row. Clusters are hashed, and `by` has the value of each slice and period."""
    columns, length = usable.columns, len(usable.columns.truth)
    extras = {option: columns.extras[option] for option in setup.costs}
    if setup.clustered:
        cluster = columns.extras["cluster"]
        extras["cluster"] = Column(cluster.name, hashed_ids(cluster))
    by = {title: _coded(title, members, length) for title, members in slices.items()}
    return _with_weights(replace(columns, by=by, extras=extras, fairness={}), usable.weights)


def as_usable(lines: Inputs) -> Usable:
    weights = (
        lines.extras[option].values if option in lines.extras else None for option in ("weight", "frequency")
    )
    return Usable(lines, Weights(*weights), None, Dropped())


def merged_lines(parts: Iterable[Inputs]) -> tuple[Inputs, ...]:
    """The lines of all the parts, as one table for each combination of column types."""
    return tuple(map(_without_repeats, buffer.concatenated(parts)))


def kept_copy(lines: Inputs) -> Inputs:
    """The lines in as little memory as is quickly had, sharing none with the user's arrays."""
    return buffer.copied(_without_repeats(lines).map(_with_used_categories))


def _coded(title: str, members: Mapping[SliceValue, Array], length: int) -> Column:
    codes = np.empty(length, code_type(len(members)))
    for code, rows in enumerate(members.values()):
        codes[rows] = code
    return Column("time" if title == TIME else title, codes, list(members))  # type: ignore[arg-type]


def _with_used_categories(_option: str, _key: str, column: Column) -> Column:
    if column.categories is None:
        return column
    used = np.bincount(column.values.ravel(), minlength=len(column.categories)) > 0
    codes = (np.cumsum(used) - 1).astype(code_type(int(used.sum()))).take(column.values)
    return replace(column, values=codes, categories=[column.categories[at] for at in np.flatnonzero(used)])


def _with_weights(lines: Inputs, weights: Weights) -> Inputs:
    amounts = {"weight": weights.weight, "frequency": weights.frequency}
    extras = {option: column for option, column in lines.extras.items() if option not in amounts}
    extras |= {option: Column(option, values) for option, values in amounts.items() if values is not None}
    return replace(lines, extras=extras)


def _values(lines: Inputs, rows: Array | slice) -> Iterator[Array]:
    for option, _, column in lines.items():
        if option not in ("weight", "frequency"):
            values = column.values[rows]
            yield from values.reshape(len(values), -1).T


def _without_repeats(lines: Inputs) -> Inputs:
    """Equal lines joined, if many are equal. If each of n has a twin, a sample of 4√n holds about 8 pairs."""
    length = len(lines.truth)
    sample = np.random.default_rng(0).choice(length, min(4 * math.isqrt(length), length), replace=False)
    if len(sample) - len(np.unique(hashed_rows(_values(lines, sample), len(sample)))) < 8:
        return lines
    codes, distinct = hash_codes(hashed_rows(_values(lines, slice(None)), length))
    examples = np.empty(len(distinct), np.intp)
    examples[codes] = np.arange(length)
    weights = as_usable(lines).weights
    if weights.weight is None:
        cells, joined = (
            np.arange(len(distinct)),
            Weights(None, np.bincount(codes, weights.frequency).astype(float)),
        )
    else:
        cells, joined = _three_weights(codes, weights.weight, weights.frequency)
    return buffer.copied(_with_weights(lines.take(examples[cells]), joined))


def _three_weights(codes: Array, weight: Floats, frequency: Floats | None) -> tuple[Array, Weights]:
    """Up to three lines for each cell, and the cell of each. They keep its rows, Σw, Σw², Σw³ and Σw⁴.

    Those sums are all that a test reads of the weights. Gauss's quadrature on two points matches the last
    four. It always falls short of the rows, so a third line of no weight to speak of makes up the rest.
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
