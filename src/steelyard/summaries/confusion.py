"""Which classes were taken for which."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from steelyard.jit import LONG_BLOCK, in_blocks, kernel, summing_kernel
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import UNWEIGHTED, Weights
from steelyard.summaries.group_axis import group_codes

# A table of every pair of classes is used only while it is this small, or smaller than the rows.
_SMALL_TABLE = 1 << 16
_FEW_CLASSES = 32


class Counts(NamedTuple):
    """The four counts of each class against the rest. The class is the last axis, and others may lead."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats

    @classmethod
    def binary(cls, tp: Floats, fp: Floats, fn: Floats, tn: Floats) -> "Counts":
        """Both classes, the negative first, from the four cells as the positive class sees them."""
        return cls(*(np.stack(pair, axis=-1) for pair in ((tn, tp), (fn, fp), (fp, fn), (tp, tn))))

    @classmethod
    def of(cls, truth: Array, predicted: Array, classes: int, weight_sum: Floats | None) -> "Counts":
        """Count rows, or cells of a matrix, in memory that grows only with the number of classes."""
        cells = np.zeros((4, classes))
        if classes <= _FEW_CLASSES and len(truth) > classes * classes:
            truth, predicted, weight_sum = (
                *_every_cell(classes),
                count_cells(truth, predicted, classes, weight_sum),
            )
        _margins(truth, predicted, weight_sum, cells)
        return cls(cells[0], cells[1], cells[2], cells[3])

    @classmethod
    def of_matrix(cls, matrix: Floats) -> "Counts":
        """The counts of the confusion matrices that lie in the last two axes."""
        others = 1 - np.eye(matrix.shape[-1])
        wrong = matrix * others
        tn = np.stack([(matrix * np.outer(kept, kept)).sum(axis=(-2, -1)) for kept in others], axis=-1)
        return cls(matrix.diagonal(0, -2, -1), wrong.sum(axis=-2), wrong.sum(axis=-1), tn)

    @classmethod
    def from_margins(cls, tp: Floats, fp: Floats, fn: Floats) -> "Counts":
        if tp.shape[-1] == 2:  # Exact, where subtracting weights would leave rounding in an empty cell.
            return cls(tp, fp, fn, tp[..., ::-1])
        return cls(tp, fp, fn, np.maximum((tp + fn).sum(axis=-1, keepdims=True) - tp - fp - fn, 0))

    @property
    def actual(self) -> Floats:
        return self.tp + self.fn

    @property
    def predicted(self) -> Floats:
        return self.tp + self.fp

    def of_class(self, code: int) -> "Counts":
        at = code if self.tp.ndim == 1 else (..., code)  # Plain numbers are quicker than arrays of no axis.
        return Counts(self.tp[at], self.fp[at], self.fn[at], self.tn[at])

    def pooled(self) -> "Counts":
        """The cells summed over the classes, as a micro average takes them."""
        return Counts(*(np.add.reduce(cell, axis=-1) for cell in self))


@cache
def _every_cell(classes: int) -> tuple[Array, Array]:
    truth, predicted = np.indices((classes, classes), np.uint8).reshape(2, -1)
    return truth, predicted


@kernel
def _margins(truth: Array, predicted: Array, weight_sum: Floats | None, cells: Floats) -> None:
    for row in range(len(truth)):
        amount = 1.0 if weight_sum is None else weight_sum[row]
        wrong = amount * (truth[row] != predicted[row])
        cells[0, truth[row]] += amount - wrong
        cells[1, predicted[row]] += wrong
        cells[2, truth[row]] += wrong
    classes, total = cells.shape[1], 0.0
    for code in range(classes):
        total += cells[0, code] + cells[2, code]
    for code in range(classes):
        rest = total - (cells[0, code] + cells[2, code]) - cells[1, code]
        cells[3, code] = cells[0, 1 - code] if classes == 2 else max(rest, 0.0)
    # Subtracting weights leaves rounding in an empty cell. Only a class that is in every row has one.
    first = second = -1
    for row in range(len(truth)):
        if weight_sum is not None and weight_sum[row] == 0:
            continue
        if first == second == -1:
            first, second = truth[row], predicted[row]
        first = first if first in (truth[row], predicted[row]) else -1
        second = second if second in (truth[row], predicted[row]) else -1
        if first == second == -1:
            return
    for code in (first, second):
        if code >= 0:
            cells[3, code] = 0.0


@kernel
def _margins_of_groups(
    truth: Array, predicted: Array, weight_sum: Floats, starts: Array, cells: Floats
) -> None:
    for group in range(len(cells)):
        own = slice(starts[group], starts[group + 1])
        _margins(truth[own], predicted[own], weight_sum[own], cells[group])


@summing_kernel
def _count_two(truth: Array, predicted: Array, weight_sum: Floats | None, table: Floats) -> None:
    tn = fp = fn = tp = 0.0
    for row in range(len(truth)):
        amount, cell = 1.0 if weight_sum is None else weight_sum[row], 2 * truth[row] + predicted[row]
        tn += amount if cell == 0 else 0.0
        fp += amount if cell == 1 else 0.0
        fn += amount if cell == 2 else 0.0
        tp += amount if cell == 3 else 0.0
    table[0], table[1], table[2], table[3] = tn, fp, fn, tp


@kernel
def _count_many(
    truth: Array, predicted: Array, classes: int, weight_sum: Floats | None, table: Floats
) -> None:
    for row in range(len(truth)):
        table[np.uint64(truth[row] * classes + predicted[row])] += (
            1.0 if weight_sum is None else weight_sum[row]
        )


def count_cells(truth: Array, predicted: Array, classes: int, weight_sum: Floats | None) -> Floats:
    """The whole confusion matrix, flattened, with the truth in its rows."""
    if len(truth) > LONG_BLOCK and classes * classes <= _SMALL_TABLE:
        parts = in_blocks(
            lambda rows: count_cells(
                truth[rows], predicted[rows], classes, None if weight_sum is None else weight_sum[rows]
            ),
            len(truth),
        )
        return sum(parts[1:], parts[0])
    table = np.zeros(classes * classes)
    if classes == 2:
        _count_two(truth, predicted, weight_sum, table)
    else:
        _count_many(truth, predicted, classes, weight_sum, table)
    return table


@dataclass(frozen=True)
class Confusion:
    """The cells of the confusion matrix that hold rows, in row-major order. Exact, and bounded in size.

    Each cell has its `weight_sum`. Its `squared_weight_sum` is None without sampling weights. With `starts`,
    these are the matrices of many groups, one after another, and the counts have a leading axis.
    """

    classes: int
    truth: Array
    predicted: Array
    weight_sum: Floats
    squared_weight_sum: Floats | None = None
    starts: Array | None = None

    @classmethod
    def of(
        cls,
        truth: Array,
        predicted: Array,
        classes: int,
        weights: Weights = UNWEIGHTED,
        starts: Array | None = None,
    ) -> "Confusion":
        """The matrix of all the rows or, with `starts`, one for each group's run of rows."""
        if starts is None:
            return cls.of_cells(truth, predicted, classes, weights.weight_sum, weights.squared_weight_sum)
        keys = group_codes(truth, classes, starts).astype(np.int64) * classes + predicted
        cells, *sums = _sums_by_key(keys, weights.weight_sum, weights.squared_weight_sum)
        return cls._of_numbered(cells, classes, (len(starts) - 1,), *sums)

    @classmethod
    def of_cells(
        cls,
        truth: Array,
        predicted: Array,
        classes: int,
        weight_sum: Floats | None,
        squared_weight_sum: Floats | None,
    ) -> "Confusion":
        """The matrix of some rows, or of cells of which several may be the same."""
        if classes * classes <= max(_SMALL_TABLE, len(truth)):
            table = count_cells(truth, predicted, classes, weight_sum)
            squared_weight_sums = (
                None
                if squared_weight_sum is None
                else count_cells(truth, predicted, classes, squared_weight_sum)
            )
            return cls.of_table(table, classes, squared_weight_sums)
        cells, *sums = _sums_by_key(
            truth.astype(np.int64) * classes + predicted, weight_sum, squared_weight_sum
        )
        return cls._of_numbered(cells, classes, (), *sums)

    @classmethod
    def of_table(
        cls, weight_sum: Floats, classes: int, squared_weight_sum: Floats | None = None
    ) -> "Confusion":
        """Keep the filled cells of a flattened matrix whose rows are the truth. A group axis may lead."""
        cells = np.flatnonzero(weight_sum)
        squared_weight_sums = None if squared_weight_sum is None else squared_weight_sum.take(cells)
        return cls._of_numbered(
            cells, classes, weight_sum.shape[:-1], weight_sum.take(cells), squared_weight_sums
        )

    @classmethod
    def _of_numbered(
        cls,
        cells: Array,
        classes: int,
        shape: tuple[int, ...],
        weight_sum: Floats,
        squared_weight_sum: Floats | None,
    ) -> "Confusion":
        """Build it from rising cell numbers, which run through one group's matrix after another."""
        truth, predicted = np.divmod(cells, classes)
        starts = truth.searchsorted(classes * np.arange(shape[0] + 1)) if shape else None
        return cls(classes, truth % classes, predicted, weight_sum, squared_weight_sum, starts)

    @classmethod
    def stacked(cls, parts: Sequence["Confusion"]) -> "Confusion":
        """Join one matrix for each group into one that has a group axis."""
        truth, predicted, weight_sum, squared_weight_sum = map(
            np.concatenate,
            zip(
                *((part.truth, part.predicted, part.weight_sum, part.squared_weight_sums) for part in parts),
                strict=True,
            ),
        )
        weighted = any(part.squared_weight_sum is not None for part in parts)
        starts = np.cumsum([0, *(len(part.truth) for part in parts)])
        return cls(
            parts[0].classes, truth, predicted, weight_sum, squared_weight_sum if weighted else None, starts
        )

    def of_group(self, group: int) -> "Confusion":
        """One group's matrix. A matrix without a group axis is its own group 0."""
        if self.starts is None:
            return self
        own = slice(self.starts[group], self.starts[group + 1])
        squared_weight_sum = None if self.squared_weight_sum is None else self.squared_weight_sum[own]
        return Confusion(
            self.classes, self.truth[own], self.predicted[own], self.weight_sum[own], squared_weight_sum
        )

    def scaled(self, factors: Floats) -> "Confusion":
        """The same rows with the weights in each cell multiplied by that cell's factor."""
        squared = self.squared_weight_sums * factors**2
        return replace(self, weight_sum=self.weight_sum * factors, squared_weight_sum=squared)

    @property
    def squared_weight_sums(self) -> Floats:
        return self.weight_sum if self.squared_weight_sum is None else self.squared_weight_sum

    @cached_property
    def counts(self) -> Counts:
        return self.counts_of(self.weight_sum)

    @cached_property
    def squared_weight_counts(self) -> Counts:
        """The four counts of each class, with squared weights in place of the weights."""
        return self.counts if self.squared_weight_sum is None else self.counts_of(self.squared_weight_sum)

    def counts_of(self, cells: Floats) -> Counts:
        """The counts that other amounts in the same cells, such as squared weights, would give."""
        if self.starts is None:
            return Counts.of(self.truth, self.predicted, self.classes, cells)
        margins = np.zeros((len(self.starts) - 1, 4, self.classes))
        _margins_of_groups(self.truth, self.predicted, cells, self.starts, margins)
        return Counts(*margins.swapaxes(0, 1))

    def dense(self) -> Floats:
        sizes = np.diff([0, len(self.truth)] if self.starts is None else self.starts)
        matrices = np.zeros((len(sizes), self.classes, self.classes))
        matrices[np.repeat(np.arange(len(sizes)), sizes), self.truth, self.predicted] = self.weight_sum
        return matrices[0] if self.starts is None else matrices


def _sums_by_key(
    keys: Array, weight_sum: Floats | None, squared_weight_sum: Floats | None
) -> tuple[Any, ...]:
    """The distinct keys in rising order, with each one's sum of weights and of squared weights."""
    if weight_sum is None:
        distinct, repeats = np.unique(keys, return_counts=True)
        return distinct, repeats.astype(np.float64), None
    distinct, place = np.unique(keys, return_inverse=True)
    squared_weight_sums = None if squared_weight_sum is None else np.bincount(place, squared_weight_sum)
    return distinct, np.bincount(place, weight_sum), squared_weight_sums
