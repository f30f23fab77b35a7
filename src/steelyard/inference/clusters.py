"""What clusters of related rows do to each metric's variance."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from steelyard.formulas import counts
from steelyard.formulas.registry import METRICS
from steelyard.inference.estimate import INDEPENDENT, Design
from steelyard.inference.influence import EVERY_ROW, Influences
from steelyard.inference.influence.slopes import Slopes
from steelyard.jit import kernel
from steelyard.rows.codes import hash_codes
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.model import Evidence

# The worst case, that the rows of a cluster are all alike, counts as the evidence of this many clusters.
CAUTION = 1.0
# A share this small is rounding.
_NOISE = 1e-12


@kernel
def _add_up(codes: Array, values: Floats, mass: Floats | None, square: Floats | None, sums: Floats) -> None:
    for row in range(len(codes)):
        amount = 1.0 if mass is None else mass[row]
        sums[codes[row], 0] += amount * values[row]
        sums[codes[row], 1] += (amount if square is None else square[row]) * values[row] * values[row]


@dataclass(frozen=True)
class Clusters:
    """Each line's cluster, mass and squared weights (see `Weights`). Some of the `count` may be empty."""

    codes: Array
    count: int
    mass: Floats | None
    square: Floats | None

    @classmethod
    def of(cls, rows: Rows) -> "Clusters":
        assert rows.clusters is not None
        codes, distinct = _numbered(rows.clusters)
        return cls(codes, len(distinct), rows.weights.mass, rows.weights.square)

    def take(self, lines: Array) -> "Clusters":
        mass, square = (None if part is None else part[lines] for part in (self.mass, self.square))
        return Clusters(self.codes[lines], self.count, mass, square)

    def by_class(self, classes: Array, count: int) -> tuple["Clusters", Array]:
        """Each cluster split by its lines' classes, and the class of each part."""
        codes, parts = _numbered(self.codes.astype(np.int64) * count + classes)
        return Clusters(codes, len(parts), self.mass, self.square), parts % count

    def sums(self, values: Floats) -> Floats:
        """For each cluster, Σwx and Σ(wx)² over its rows."""
        sums = np.zeros((self.count, 2))
        _add_up(self.codes, values, self.mass, self.square, sums)
        return sums.T


def _numbered(names: Array) -> tuple[Array, Array]:
    """Codes and what they stand for. Numbers that are few enough are their own codes."""
    count = int(names.max()) + 1
    if count > len(names):
        return hash_codes(names)
    return names.astype(np.int32, copy=False), np.arange(count)


class _Cells(NamedTuple):
    """All that a metric of counts needs: the rows or, where fewer, each cluster's confusion cells."""

    truth: Array
    predicted: Array
    clusters: Clusters

    @classmethod
    def of(cls, model: Influences, clusters: Clusters) -> "_Cells":
        truth, predicted, classes = model.rows.truth, model.predicted, len(model.counts.tp)
        if (size := clusters.count * classes * classes) > len(truth):
            return cls(truth, predicted, clusters)
        codes = (clusters.codes * np.int32(classes) + truth) * np.int32(classes) + predicted
        mass, square = Clusters(codes, size, clusters.mass, clusters.square).sums(np.ones(len(codes)))
        (filled,) = mass.nonzero()
        owners, *cell = np.unravel_index(filled, (clusters.count, classes, classes))
        truth, predicted = (side.astype(truth.dtype) for side in cell)
        of_cells = Clusters(owners.astype(np.int32), clusters.count, mass[filled], square[filled])
        return cls(truth, predicted, of_cells)

    def sums(self, slopes: Slopes) -> Floats:
        return self.clusters.sums(slopes.at(self.truth, self.predicted))


@dataclass(frozen=True)
class Layout:
    """How a metric's reach is spread over the clusters, which does not depend on any row's outcome.

    `reach` and `squares` are `Clusters.sums`. With `owners`, each cluster belongs to one of several metrics.
    """

    reach: Floats
    squares: Floats
    owners: Array | None = None

    def total(self, values: Floats) -> Any:
        return values.sum() if self.owners is None else np.bincount(self.owners, values)

    def shares(self, values: Floats) -> Floats:
        totals = self.total(values)
        return counts.ratio(values, totals if self.owners is None else totals[self.owners])

    def worth(self, values: Floats) -> Any:
        """How many clusters, in effect, share these values; 0 where there are none."""
        return np.fmax(1 / self.total(self.shares(values) ** 2), 0)

    @cached_property
    def worst(self) -> Any:
        """The inflation if the rows of each cluster were all alike."""
        return np.maximum(self.total(self.reach**2) / self.total(self.squares), 1)

    @cached_property
    def units(self) -> Any:
        return self.worth(self.squares)

    @cached_property
    def leverage(self) -> Floats:
        """A cluster pulls the estimate towards itself, and so hides this share of its own variance."""
        return np.minimum(self.shares(self.squares), 1 - 1e-6)

    def designs(self, influence: Floats, squares: Floats) -> list[Design]:
        """From the `Clusters.sums` of the influence."""
        independent = self.total(squares)
        shared = self.total((influence**2 - squares) / (1 - self.leverage))
        seen = np.fmax(1 + counts.ratio(shared, independent), 1)
        # A few errors cannot show whether errors come in clusters, so the worst case has its say.
        witnesses = np.maximum(np.minimum(self.worth(squares), self.units) - 1, 0)
        doubt = CAUTION / (CAUTION + witnesses)
        inflation = seen ** (1 - doubt) * self.worst**doubt
        # Only the variance that rows share is estimated from the clusters.
        estimated = 1 - 1 / self.worst
        freedom = np.where(estimated > _NOISE, np.maximum((self.units - 1) / estimated, 1), np.inf)
        return list(map(Design, np.atleast_1d(inflation).tolist(), np.atleast_1d(freedom).tolist()))


def design_of(rows: Rows, influence: Floats, reach: Floats) -> Design:
    """What clusters do to a mean, from how far each row moves it and how far it could."""
    if not reach.any():
        return INDEPENDENT
    clusters = Clusters.of(rows)
    with np.errstate(divide="ignore", invalid="ignore"):
        return Layout(*clusters.sums(reach)).designs(*clusters.sums(influence))[0]


def cluster_designs(rows: Rows, name: str, evidence: Evidence, keys: Iterable[str]) -> dict[str, Design]:
    """The design of each metric that has a value and an influence."""
    model, clusters = Influences(rows, name, evidence), Clusters.of(rows)
    cells = None if evidence.confusion is None else _Cells.of(model, clusters)
    layouts: dict[str, Layout] = {}

    def design(key: str) -> Design:
        if (kind := model.reach_kind(key)) not in layouts:
            if cells is None:
                layouts[kind] = Layout(*clusters.sums(model.reach(key)(EVERY_ROW)))
            else:
                layouts[kind] = Layout(*cells.sums(model.cell_reach(key)))
        if cells is not None and METRICS[key].reads == "counts":
            influence, squares = cells.sums(model.slopes(key))
        else:
            influence, squares = clusters.sums(model.on(key)(EVERY_ROW))
        # Where a metric is perfect, rounding must not pass for evidence.
        seen = squares.sum() * rows.count > (_NOISE * METRICS[key].value(evidence)) ** 2
        return layouts[kind].designs(influence * seen, squares * seen)[0]

    formulas = {key: METRICS[key].formula for key in keys if model.exists(key)}
    # Accuracy and the micro averages are one formula, which is worked out once.
    distinct = {formula: key for key, formula in formulas.items()}
    with np.errstate(divide="ignore", invalid="ignore"):
        designs = {formula: design(key) for formula, key in distinct.items()}
    return {key: designs[formula] for key, formula in formulas.items()}


def class_designs(rows: Rows, name: str, evidence: Evidence) -> dict[str, list[Design]]:
    """The designs of `precision`, `recall` and `f1`, each as a list by class code."""
    model = Influences(rows, name, evidence)
    truth, predicted, clusters = _Cells.of(model, Clusters.of(rows))
    hit = truth == predicted
    # A mistake is a trial of F1 for both of its classes.
    twice = np.concatenate([np.arange(len(hit)), np.flatnonzero(~hit)])
    both = np.concatenate([truth, predicted[~hit]])
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "precision": _proportion_designs(clusters, predicted, hit, counts.precision(model.counts)),
            "recall": _proportion_designs(clusters, truth, hit, counts.recall(model.counts)),
            "f1": _proportion_designs(clusters.take(twice), both, hit[twice], counts.jaccard(model.counts)),
        }


def _proportion_designs(trials: Clusters, classes: Array, hit: Array, shares: Floats) -> list[Design]:
    parts, owners = trials.by_class(classes, len(shares))
    reach, squares = parts.sums(np.ones(len(hit)))
    designs = Layout(reach, squares, owners).designs(*parts.sums(hit - shares.take(classes)))
    return [INDEPENDENT if math.isnan(share) else designs[code] for code, share in enumerate(shares.tolist())]
