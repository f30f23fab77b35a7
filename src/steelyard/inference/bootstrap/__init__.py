"""The Bayesian bootstrap of a built-in metric. The rows stay in place, and only their weights are drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.bootstrap.multipliers import (
    LANES,
    Descent,
    Multipliers,
    drawn_sums,
    drawn_walk,
    drawn_weights,
)
from steelyard.inference.bootstrap.units import Units
from steelyard.inference.estimate import Settings
from steelyard.inference.influence import EVERY_ROW, Influence, ModelRows
from steelyard.inference.influence.placements import ABOVE, TIED, Placements
from steelyard.jit import in_threads
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.sorting import class_starts, sort_with_order
from steelyard.summaries.walk import RankTotals

_VALUES_A_BATCH = 1 << 21


@dataclass(frozen=True)
class Resampler:
    """The random weights of one model's rows in every replicate, and the ways in which metrics read them."""

    model: ModelRows
    units: Units
    multipliers: Multipliers
    weights: Floats
    replicates: int

    @classmethod
    def of(cls, model: ModelRows, settings: Settings) -> "Resampler":
        rows, given = model.rows, model.rows.models[model.name]
        output = next(part for part in (given.pred, given.score, given.proba) if part is not None)
        units = Units.of([rows.truth, output], rows.weights, rows.clusters)
        weights, _ = rows.weights.filled(len(rows.truth))
        return cls(model, units, Multipliers.of(units.repeats, settings.seed), weights, settings.replicates)

    def means(self, columns: Sequence[Floats]) -> Floats:
        """The weighted mean of each column, by [column, replicate]."""
        by_unit = [np.bincount(self.units.codes, self.weights * column) for column in (np.ones(1), *columns)]
        table = np.stack(by_unit, 1, dtype=np.float64)
        sums = self._in_batches(lambda first, lanes: drawn_sums(self.multipliers, table, first, lanes))
        return ratio(sums[1:], sums[0])

    def one_by_one(self, value: Callable[[Floats], float], order: Array | slice = EVERY_ROW) -> Floats:
        """Any function of the rows' weights, which it gets in this order."""
        multipliers, weights = self.multipliers.take(self.units.codes[order]), self.weights[order]

        def batch(first: int, lanes: int) -> Floats:
            return np.array([value(drawn) for drawn in drawn_weights(multipliers, weights, first, lanes)])

        return self._in_batches(batch, len(weights))

    def rankings(self, classes: Array, scores: Array, value: Callable[[Ranks], float]) -> Floats:
        """Any function of the ranking of these scores in two classes."""
        rising, order = sort_with_order(np.ascontiguousarray(scores, np.float64))
        by_class, starts = classes[order].argsort(kind="stable"), class_starts(classes, 2)
        rising = rising[by_class]
        return self.one_by_one(lambda weights: value(Ranks(rising, starts, weights)), order[by_class])

    def walks(
        self,
        placements: Placements,
        positive: int,
        value: Callable[[RankTotals], Floats],
        *,
        with_precision: bool = False,
        with_gap: bool = False,
    ) -> Floats:
        """A function of the rank sums of one class against the others, by [replicate, other class]."""
        steps, kinds = np.divmod(placements.places, 3)
        keys, order = sort_with_order(2.0 * steps + (kinds != ABOVE) + 0.5 * (kinds == TIED))
        descent = Descent(
            self.multipliers.take(self.units.codes[order]),
            self.weights[order],
            self.model.rows.truth[order].astype(np.int32),
            np.diff(np.floor(keys), append=np.inf) > 0,
            positive,
        )
        classes = len(self.model.class_weight_sums)

        def batch(first: int, lanes: int) -> Floats:
            totals = np.ones((classes, lanes))
            if with_gap:  # The gap is between two rates, which need the classes' totals beforehand.
                totals = drawn_walk(descent, first, totals, False, False)[0]
            sizes, ordered, precisions, gap = drawn_walk(descent, first, totals, with_precision, with_gap)
            positives = sizes[positive, :, None]
            negatives, ordered = (np.delete(part, positive, axis=0).T for part in (sizes, ordered))
            misordered = positives * negatives - ordered
            return value(RankTotals(positives, negatives, misordered, precisions[:, None], gap[:, None]))

        return self._in_batches(batch, classes)

    def rests_on_few(self, influence: Influence) -> bool:
        """Whether too few rows or clusters, in effect, hold the variance of a metric with this influence."""
        repeats = self.units.repeats
        terms = (
            np.bincount(self.units.codes, self.model.by_row(influence)(EVERY_ROW) * self.weights) / repeats
        )
        if not (largest := np.abs(terms).max()):
            return True
        squares = (terms / largest) ** 2
        return bool(effective_size(squares @ repeats, squares**2 @ repeats) < corrections.BOOTSTRAP_TERMS)

    def _in_batches(self, batch: Callable[[int, int], Floats], values_a_replicate: int = 1) -> Floats:
        """`batch(first, count)` gives `count` replicates along its last axis."""
        lanes = min(max(_VALUES_A_BATCH // values_a_replicate, 1), LANES)
        spans = [(first, min(lanes, self.replicates - first)) for first in range(0, self.replicates, lanes)]
        return np.concatenate(
            in_threads(lambda span: batch(*span), spans, len(self.weights) * lanes), axis=-1
        )
