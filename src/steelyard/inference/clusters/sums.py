"""Sums over the rows of each cluster."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from steelyard.inference.influence import ByRow, ModelRows, RowTotals
from steelyard.inference.influence.gradients import Gradients
from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats
from steelyard.rows.groups import numbered
from steelyard.rows.rows import Rows
from steelyard.summaries.moments import BLOCK


@kernel
def _add_up(
    codes: Array, values: Floats, weight_sum: Floats | None, squared_weight_sum: Floats | None, sums: Floats
) -> None:
    for row in range(len(codes)):
        cluster, amount = np.uint32(codes[row]), 1.0 if weight_sum is None else weight_sum[row]
        sums[cluster, 0] += amount * values[row]
        sums[cluster, 1] += (
            (amount if squared_weight_sum is None else squared_weight_sum[row]) * values[row] * values[row]
        )


@dataclass(frozen=True)
class SparseSums:
    """The sum of weights and of squared weights under each key that has rows, as [sum, key]."""

    keys: Array
    sums: Floats

    def __add__(self, other: "SparseSums") -> "SparseSums":
        places, keys = numbered(np.concatenate([self.keys, other.keys]))
        return SparseSums(
            keys, np.array([np.bincount(places, each) for each in np.hstack([self.sums, other.sums])])
        )


@dataclass(frozen=True)
class Clusters:
    """The cluster of each line, with the line's sum of weights and of squared weights (see `Weights`).

    A line is a row, or the rows of one cluster that share a cell of the confusion matrix.
    """

    codes: Array
    count: int
    weight_sum: Floats | None
    squared_weight_sum: Floats | None

    @classmethod
    def of(cls, rows: Rows, totals: RowTotals | None = None) -> "Clusters":
        """The clusters of these rows. `totals` tells their number, which a block of rows may not show."""
        assert rows.clusters is not None
        return cls(
            rows.clusters,
            totals.numbering.size if totals and totals.numbering else int(rows.clusters.max()) + 1,
            rows.weights.weight_sum,
            rows.weights.squared_weight_sum,
        )

    def take(self, lines: Array | slice) -> "Clusters":
        weight_sum, squared_weight_sum = (
            None if part is None else part[lines] for part in (self.weight_sum, self.squared_weight_sum)
        )
        return Clusters(self.codes[lines], self.count, weight_sum, squared_weight_sum)

    def by_class(self, classes: Array, count: int) -> tuple["Clusters", Array]:
        """Each cluster split by its lines' classes, and `cluster * count + class` for each part."""
        codes, parts = numbered(self.codes.astype(np.int64) * count + classes)
        return Clusters(codes, len(parts), self.weight_sum, self.squared_weight_sum), parts

    def split(self, classes: Array, count: int) -> SparseSums:
        """The weights of the parts that `by_class` gives, in a form that blocks of rows can add up."""
        parts, keys = self.by_class(classes, count)
        return SparseSums(keys, parts.sums())

    def sums(self, values: ByRow | None = None) -> Floats:
        """For each cluster, Σwx and Σ(wx)² over its rows. Without `values`, each x is 1."""
        sums = np.zeros((self.count, 2))
        for start in range(0, len(self.codes), BLOCK):
            span = slice(start, start + BLOCK)
            part = self.take(span)
            block = np.ones(len(part.codes)) if values is None else values(span)
            _add_up(part.codes, block, part.weight_sum, part.squared_weight_sum, sums)
        return sums.T


@kernel
def _add_cells(codes: Array, truth: Array, predicted: Array, amounts: Floats | None, table: Floats) -> None:
    for row in range(len(codes)):
        table[np.uint32(codes[row]), truth[row], predicted[row]] += 1.0 if amounts is None else amounts[row]


class Cells(NamedTuple):
    """The lines that a metric of counts reads: the rows or, if fewer, each cluster's confusion cells."""

    truth: Array
    predicted: Array
    clusters: Clusters

    @classmethod
    def of(cls, model: ModelRows, clusters: Clusters) -> "Cells":
        truth, predicted, classes = model.rows.truth, model.predicted, len(model.counts.tp)
        if clusters.count * classes * classes > 2 * len(truth):
            return cls(truth, predicted, clusters)

        def table(amounts: Floats | None) -> Floats:
            sums = np.zeros((clusters.count, classes, classes))
            _add_cells(clusters.codes, truth, predicted, amounts, sums)
            return sums.ravel()

        weight_sum = table(clusters.weight_sum)
        (filled,) = (weight_sum > 0).nonzero()
        squared_weight_sum = (
            None if clusters.squared_weight_sum is None else table(clusters.squared_weight_sum)[filled]
        )
        owners, *cell = np.unravel_index(filled, (clusters.count, classes, classes))
        actual, guess = (side.astype(truth.dtype) for side in cell)
        return cls(
            actual,
            guess,
            Clusters(owners.astype(np.int32), clusters.count, weight_sum[filled], squared_weight_sum),
        )

    @classmethod
    def of_sums(cls, cells: SparseSums, clusters: int, classes: int) -> "Cells":
        """The lines of `Clusters.split`, where each line's class is its place in the confusion matrix."""
        owners, truth, predicted = np.unravel_index(cells.keys, (clusters, classes, classes))
        weight_sum, squared_weight_sum = map(np.ascontiguousarray, cells.sums)
        return cls(
            truth.astype(np.int32),
            predicted.astype(np.int32),
            Clusters(owners.astype(np.int32), clusters, weight_sum, squared_weight_sum),
        )

    def sums(self, gradients: Gradients) -> Floats:
        """The `Clusters.sums` of a value that depends only on a row's cell."""
        return self.clusters.sums(lambda span: gradients.at(self.truth[span], self.predicted[span]))
