"""Sums over the rows of each cluster."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from steelyard.inference.influence import ByRow, Influences
from steelyard.inference.influence.slopes import Slopes
from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats
from steelyard.rows.groups import numbered
from steelyard.rows.rows import Rows
from steelyard.summaries.moments import BLOCK


@kernel
def _add_up(codes: Array, values: Floats, mass: Floats | None, square: Floats | None, sums: Floats) -> None:
    for row in range(len(codes)):
        cluster, amount = np.uint32(codes[row]), 1.0 if mass is None else mass[row]
        sums[cluster, 0] += amount * values[row]
        sums[cluster, 1] += (amount if square is None else square[row]) * values[row] * values[row]


@dataclass(frozen=True)
class Clusters:
    """Each line's cluster, mass and squared weights (see `Weights`)."""

    codes: Array
    count: int
    mass: Floats | None
    square: Floats | None

    @classmethod
    def of(cls, rows: Rows) -> "Clusters":
        assert rows.clusters is not None
        return cls(rows.clusters, int(rows.clusters.max()) + 1, rows.weights.mass, rows.weights.square)

    def take(self, lines: Array | slice) -> "Clusters":
        mass, square = (None if part is None else part[lines] for part in (self.mass, self.square))
        return Clusters(self.codes[lines], self.count, mass, square)

    def by_class(self, classes: Array, count: int) -> tuple["Clusters", Array]:
        """Each cluster split by its lines' classes, and the class of each part."""
        codes, parts = numbered(self.codes.astype(np.int64) * count + classes)
        return Clusters(codes, len(parts), self.mass, self.square), parts % count

    def sums(self, values: ByRow | None = None) -> Floats:
        """For each cluster, Σwx and Σ(wx)² over its rows. Without `values`, each x is 1."""
        sums = np.zeros((self.count, 2))
        for start in range(0, len(self.codes), BLOCK):
            span = slice(start, start + BLOCK)
            part = self.take(span)
            block = np.ones(len(part.codes)) if values is None else values(span)
            _add_up(part.codes, block, part.mass, part.square, sums)
        return sums.T


@kernel
def _add_cells(codes: Array, truth: Array, predicted: Array, amounts: Floats | None, table: Floats) -> None:
    for row in range(len(codes)):
        table[np.uint32(codes[row]), truth[row], predicted[row]] += 1.0 if amounts is None else amounts[row]


class Cells(NamedTuple):
    """All that a metric of counts needs: the rows or, where fewer, each cluster's confusion cells."""

    truth: Array
    predicted: Array
    clusters: Clusters

    @classmethod
    def of(cls, model: Influences, clusters: Clusters) -> "Cells":
        truth, predicted, classes = model.rows.truth, model.predicted, len(model.counts.tp)
        if clusters.count * classes * classes > 2 * len(truth):
            return cls(truth, predicted, clusters)

        def table(amounts: Floats | None) -> Floats:
            sums = np.zeros((clusters.count, classes, classes))
            _add_cells(clusters.codes, truth, predicted, amounts, sums)
            return sums.ravel()

        mass = table(clusters.mass)
        (filled,) = (mass > 0).nonzero()
        square = None if clusters.square is None else table(clusters.square)[filled]
        owners, *cell = np.unravel_index(filled, (clusters.count, classes, classes))
        actual, guess = (side.astype(truth.dtype) for side in cell)
        return cls(actual, guess, Clusters(owners.astype(np.int32), clusters.count, mass[filled], square))

    def sums(self, slopes: Slopes) -> Floats:
        return self.clusters.sums(lambda span: slopes.at(self.truth[span], self.predicted[span]))
