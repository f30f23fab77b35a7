"""What clusters of related rows do to each metric's variance."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from steelyard.formulas import counts
from steelyard.formulas.registry import METRICS
from steelyard.inference.estimate import Design
from steelyard.inference.influence import EVERY_ROW, Influences
from steelyard.jit import kernel
from steelyard.rows.codes import hash_codes
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Rows
from steelyard.rows.weights import Weights
from steelyard.summaries.model import Evidence

# The worst case, that the rows of a cluster are all alike, counts as the evidence of this many clusters.
CAUTION = 1.0
# An influence this small beside its rows' reach is rounding.
_NOISE = 1e-12


@kernel
def _add_up(codes: Array, values: Floats, mass: Floats | None, square: Floats | None, sums: Floats) -> None:
    for row in range(len(codes)):
        amount = 1.0 if mass is None else mass[row]
        sums[codes[row], 0] += amount * values[row]
        sums[codes[row], 1] += (amount if square is None else square[row]) * values[row] * values[row]


@dataclass(frozen=True)
class Clusters:
    """Each row's cluster, numbered without gaps."""

    codes: Array
    count: int
    weights: Weights

    @classmethod
    def of(cls, names: Array, weights: Weights) -> "Clusters":
        codes, distinct = hash_codes(names)
        return cls(codes, len(distinct), weights)

    def by_class(self, classes: Array, count: int) -> tuple["Clusters", Array]:
        """Each cluster split by its rows' classes, and the class of each part."""
        codes, parts = hash_codes(self.codes.astype(np.int64) * count + classes)
        return Clusters(codes, len(parts), self.weights), parts % count

    def sums(self, values: Floats) -> Floats:
        """For each cluster, Σwx and Σ(wx)² over its rows."""
        sums = np.zeros((self.count, 2))
        _add_up(self.codes, values, self.weights.mass, self.weights.square, sums)
        return sums.T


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
        return np.nan_to_num(1 / self.total(self.shares(values) ** 2))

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
        seen = np.maximum(1 + np.nan_to_num(counts.ratio(shared, independent)), 1)
        # A few errors cannot show whether errors come in clusters, so the worst case has its say.
        witnesses = np.maximum(np.minimum(self.worth(squares), self.units) - 1, 0)
        doubt = CAUTION / (CAUTION + witnesses)
        inflation = seen ** (1 - doubt) * self.worst**doubt
        # Only the variance that rows share is estimated from the clusters.
        estimated = 1 - 1 / self.worst
        freedom = np.where(estimated > _NOISE, np.maximum((self.units - 1) / estimated, 1), np.inf)
        return list(map(Design, np.atleast_1d(inflation).tolist(), np.atleast_1d(freedom).tolist()))


def cluster_designs(rows: Rows, name: str, evidence: Evidence, keys: Iterable[str]) -> dict[str, Design]:
    """The design of each metric that has a value and an influence."""
    assert rows.clusters is not None
    model, clusters = Influences(rows, name, evidence), Clusters.of(rows.clusters, rows.weights)
    keys = list(filter(model.exists, keys))
    layouts: dict[str, Layout] = {}
    by_formula: dict[Any, Design] = {}
    with np.errstate(divide="ignore", invalid="ignore"):
        for key in keys:
            if (kind := model.reach_kind(key)) not in layouts:
                layouts[kind] = Layout(*clusters.sums(model.reach(key)(EVERY_ROW)))
            if (formula := METRICS[key].formula) not in by_formula:
                influence = model.on(key)(EVERY_ROW)
                size = np.abs(influence).max()
                # Where a metric is perfect, rounding must not pass for evidence.
                perfect = size * model.total <= _NOISE * abs(METRICS[key].value(evidence))
                (by_formula[formula],) = layouts[kind].designs(
                    *clusters.sums(influence * (0 if perfect else 1 / size))
                )
    return {key: by_formula[METRICS[key].formula] for key in keys}


def class_designs(rows: Rows, name: str, evidence: Evidence) -> dict[str, list[Design]]:
    """The designs of `precision`, `recall` and `f1`, each as a list by class code."""
    model = Influences(rows, name, evidence)
    truth, predicted = rows.truth, model.predicted
    every, (wrong,) = np.arange(len(truth)), (truth != predicted).nonzero()
    # The rows that are each proportion's trials, and the class that each is a trial of.
    trials = {
        "precision": (counts.precision, every, predicted),
        "recall": (counts.recall, every, truth),
        "f1": (counts.jaccard, np.concatenate([every, wrong]), np.concatenate([truth, predicted[wrong]])),
    }
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            key: _proportion_designs(
                rows, members, classes, (truth == predicted)[members], share(model.counts)
            )
            for key, (share, members, classes) in trials.items()
        }


def _proportion_designs(
    rows: Rows, members: Array, classes: Array, hit: Array, shares: Floats
) -> list[Design]:
    assert rows.clusters is not None
    (present,) = (~np.isnan(shares)).nonzero()
    whole = Clusters.of(rows.clusters[members], rows.weights.take(members))
    clusters, owners = whole.by_class(classes, len(shares))
    reach, squares = clusters.sums(np.ones(len(members)))
    layout = Layout(reach, squares, np.searchsorted(present, owners))
    designs = dict(zip(present.tolist(), layout.designs(*clusters.sums(hit - shares[classes])), strict=True))
    return [designs.get(code, Design()) for code in range(len(shares))]
