"""Which classes were taken for which."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from steelyard.jit import LONG_BLOCK, in_blocks, kernel, summing_kernel
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import UNWEIGHTED, Weights

# A table of every pair of classes is used only while it is this small, or smaller than the rows.
_SMALL_TABLE = 1 << 16
_FEW_CLASSES = 32


class Counts(NamedTuple):
    """Each class against the rest: the last axis is the class, and any axes may lead it."""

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
        """From rows or cells, in memory that grows only with the classes."""
        cells = np.zeros((4, classes))
        if classes <= _FEW_CLASSES and len(truth) > classes * classes:
            truth, predicted, weight_sum = *_every_cell(classes), tally(truth, predicted, classes, weight_sum)
        _margins(truth, predicted, weight_sum, cells)
        return cls(cells[0], cells[1], cells[2], cells[3])

    @classmethod
    def of_matrix(cls, matrix: Floats) -> "Counts":
        """From confusion matrices in the last two axes."""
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


@summing_kernel
def _tally_two(truth: Array, predicted: Array, weight_sum: Floats | None, table: Floats) -> None:
    tn = fp = fn = tp = 0.0
    for row in range(len(truth)):
        amount, cell = 1.0 if weight_sum is None else weight_sum[row], 2 * truth[row] + predicted[row]
        tn += amount if cell == 0 else 0.0
        fp += amount if cell == 1 else 0.0
        fn += amount if cell == 2 else 0.0
        tp += amount if cell == 3 else 0.0
    table[0], table[1], table[2], table[3] = tn, fp, fn, tp


@kernel
def _tally_many(
    truth: Array, predicted: Array, classes: int, weight_sum: Floats | None, table: Floats
) -> None:
    for row in range(len(truth)):
        table[np.uint64(truth[row] * classes + predicted[row])] += (
            1.0 if weight_sum is None else weight_sum[row]
        )


def tally(truth: Array, predicted: Array, classes: int, weight_sum: Floats | None) -> Floats:
    """The whole confusion matrix, flattened, with the truth in its rows."""
    if len(truth) > LONG_BLOCK and classes * classes <= _SMALL_TABLE:
        parts = in_blocks(
            lambda rows: tally(
                truth[rows], predicted[rows], classes, None if weight_sum is None else weight_sum[rows]
            ),
            len(truth),
        )
        return sum(parts[1:], parts[0])
    table = np.zeros(classes * classes)
    if classes == 2:
        _tally_two(truth, predicted, weight_sum, table)
    else:
        _tally_many(truth, predicted, classes, weight_sum, table)
    return table


@dataclass(frozen=True)
class Confusion:
    """The cells of the confusion matrix that hold rows, in row-major order. Exact, and bounded in size.

    Each cell has its `weight_sum`. Its `squared_weight_sum` is None without sampling weights.
    """

    classes: int
    truth: Array
    predicted: Array
    weight_sum: Floats
    squared_weight_sum: Floats | None = None

    @classmethod
    def of(cls, truth: Array, predicted: Array, classes: int, weights: Weights = UNWEIGHTED) -> "Confusion":
        return cls.of_cells(truth, predicted, classes, weights.weight_sum, weights.squared_weight_sum)

    @classmethod
    def of_cells(
        cls,
        truth: Array,
        predicted: Array,
        classes: int,
        weight_sum: Floats | None,
        squared_weight_sum: Floats | None,
    ) -> "Confusion":
        """From rows, or from cells that may repeat."""
        if classes * classes <= max(_SMALL_TABLE, len(truth)):
            table = tally(truth, predicted, classes, weight_sum)
            squared_weight_sums = (
                None if squared_weight_sum is None else tally(truth, predicted, classes, squared_weight_sum)
            )
            return cls.of_table(table, classes, squared_weight_sums)
        keys = truth.astype(np.int64) * classes + predicted
        if weight_sum is None:
            cells, repeats = np.unique(keys, return_counts=True)
            return cls(classes, *np.divmod(cells, classes), repeats.astype(np.float64))
        cells, cell_of = np.unique(keys, return_inverse=True)
        squared_weight_sums = (
            None
            if squared_weight_sum is None
            else np.bincount(cell_of, squared_weight_sum).astype(np.float64)
        )
        weight_sums = np.bincount(cell_of, weight_sum).astype(np.float64)
        return cls(classes, *np.divmod(cells, classes), weight_sums, squared_weight_sums)

    @classmethod
    def of_table(
        cls, weight_sum: Floats, classes: int, squared_weight_sum: Floats | None = None
    ) -> "Confusion":
        """From a whole matrix, flattened, with the truth in its rows."""
        (cells,) = weight_sum.nonzero()
        squared_weight_sums = None if squared_weight_sum is None else squared_weight_sum[cells]
        return cls(classes, *np.divmod(cells, classes), weight_sum[cells], squared_weight_sums)

    @property
    def squared_weight_sums(self) -> Floats:
        return self.weight_sum if self.squared_weight_sum is None else self.squared_weight_sum

    @cached_property
    def counts(self) -> Counts:
        return self.counts_of(self.weight_sum)

    @cached_property
    def squared_weight_counts(self) -> Counts:
        """The counts of the squared weights."""
        return self.counts if self.squared_weight_sum is None else self.counts_of(self.squared_weight_sum)

    def counts_of(self, cells: Floats) -> Counts:
        """The counts that other amounts in the same cells, such as `squares`, would give."""
        return Counts.of(self.truth, self.predicted, self.classes, cells)

    def dense(self) -> Floats:
        matrix = np.zeros((self.classes, self.classes))
        matrix[self.truth, self.predicted] = self.weight_sum
        return matrix
