"""Which classes were taken for which."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import UNWEIGHTED, Weights

# A table of every pair of classes is used only while it is this small, or smaller than the rows.
_SMALL_TABLE = 1 << 16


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
        return Counts(*(cell[..., code] for cell in self))

    def pooled(self) -> "Counts":
        """The cells summed over the classes, as a micro average takes them."""
        return Counts(*(cell.sum(axis=-1) for cell in self))


@kernel
def _tally(truth: Array, predicted: Array, classes: int, mass: Floats | None) -> Floats:
    # Four tables in turn, so that a run of equal rows does not wait on one counter.
    lanes = 4 if classes <= 32 else 1
    tables = np.zeros((lanes, classes * classes))
    for row in range(len(truth)):
        tables[row & (lanes - 1), truth[row] * classes + predicted[row]] += 1.0 if mass is None else mass[row]
    for lane in range(1, lanes):
        for cell in range(classes * classes):
            tables[0, cell] += tables[lane, cell]
    return tables[0]  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Confusion:
    """The cells of the confusion matrix that hold rows, in row-major order. Exact, and bounded in size.

    `mass` is each cell's sum of weights; `square`, its sum of squared weights, is None without weights.
    """

    classes: int
    truth: Array
    predicted: Array
    mass: Floats
    square: Floats | None = None

    @classmethod
    def of(cls, truth: Array, predicted: Array, classes: int, weights: Weights = UNWEIGHTED) -> "Confusion":
        return cls.of_cells(truth, predicted, classes, weights.mass, weights.square)

    @classmethod
    def of_cells(
        cls, truth: Array, predicted: Array, classes: int, mass: Floats | None, square: Floats | None
    ) -> "Confusion":
        """From rows, or from cells that may repeat."""
        if classes * classes <= max(_SMALL_TABLE, len(truth)):
            table = _tally(truth, predicted, classes, mass)
            squares = None if square is None else _tally(truth, predicted, classes, square)
            return cls.of_table(table, classes, squares)
        keys = truth.astype(np.int64) * classes + predicted
        if mass is None:
            cells, repeats = np.unique(keys, return_counts=True)
            return cls(classes, *np.divmod(cells, classes), repeats.astype(np.float64))
        cells, cell_of = np.unique(keys, return_inverse=True)
        squares = None if square is None else np.bincount(cell_of, square).astype(np.float64)
        return cls(
            classes, *np.divmod(cells, classes), np.bincount(cell_of, mass).astype(np.float64), squares
        )

    @classmethod
    def of_table(cls, mass: Floats, classes: int, square: Floats | None = None) -> "Confusion":
        """From a whole matrix, flattened, with the truth in its rows."""
        (cells,) = mass.nonzero()
        return cls(
            classes, *np.divmod(cells, classes), mass[cells], None if square is None else square[cells]
        )

    def __add__(self, other: "Confusion") -> "Confusion":
        weighted = self.square is not None or other.square is not None
        return Confusion.of_cells(
            np.concatenate([self.truth, other.truth]),
            np.concatenate([self.predicted, other.predicted]),
            self.classes,
            np.concatenate([self.mass, other.mass]),
            np.concatenate([self.squares, other.squares]) if weighted else None,
        )

    @property
    def squares(self) -> Floats:
        return self.mass if self.square is None else self.square

    @cached_property
    def counts(self) -> Counts:
        return self.counts_of(self.mass)

    def counts_of(self, cells: Floats) -> Counts:
        """The counts that other amounts in the same cells, such as `squares`, would give."""
        right = cells * (self.truth == self.predicted)
        wrong = cells - right
        margins = ((self.truth, right), (self.predicted, wrong), (self.truth, wrong))
        tp, fp, fn = (np.bincount(codes, part, self.classes).astype(np.float64) for codes, part in margins)
        return Counts.from_margins(tp, fp, fn)

    def dense(self) -> Floats:
        matrix = np.zeros((self.classes, self.classes))
        matrix[self.truth, self.predicted] = self.mass
        return matrix
