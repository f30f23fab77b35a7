"""How much the difference between two models would vary from sample to sample."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.clusters.leverage import ClusterLeverage, centred
from steelyard.inference.clusters.sums import Clusters
from steelyard.inference.comparisons.differences import BLOCK, difference_powers
from steelyard.inference.comparisons.small_classes import hidden_variance
from steelyard.inference.influence import ByRow, Influence, ModelRows
from steelyard.inference.influence.gradients import Gradients
from steelyard.inference.influence.passes import Request, answer
from steelyard.jit import in_blocks, in_threads
from steelyard.rows.column import Floats
from steelyard.rows.weights import effective_size

# A variance this small, beside that of one row's disagreement, is rounding.
_NOISE = 1e-18
# The square of a smaller step could round to zero, and a difference with no variance would look certain.
_SMALLEST_STEP = 1e-150


class Linearized(Protocol):
    """A metric to first order. `LinearizedMetric` describes these members."""

    key: str
    needs_ranking: ClassVar[bool]

    def influence(self, model: ModelRows) -> Influence: ...
    def leverage(self, model: ModelRows) -> Influence: ...
    def step(self, model: ModelRows) -> float: ...
    def class_terms(self, model: ModelRows) -> Floats | None: ...
    def class_scales(self, model: ModelRows) -> Floats | None: ...


class PairSpread(NamedTuple):
    """The sampling distribution of each pair's difference. Each field has a value for each pair."""

    variance: Floats
    skew: Floats
    effective_terms: Floats
    """How many rows or clusters, in effect, the variance comes from; 0 where there is none."""
    degrees_of_freedom: Floats
    unseen: Floats
    """The variance that one more disagreement in favour of each model would add."""


class PairedRows:
    """One metric of several models on the same rows."""

    def __init__(self, metric: Linearized, models: Sequence[ModelRows]) -> None:
        self._metric, self._models, first = metric, models, models[0]
        steps = np.array([metric.step(model) for model in models])
        # A perfect model has no step of its own, and borrows another's.
        self._steps = np.where(steps > 0, steps, steps.max() or 1 / first.total).clip(_SMALLEST_STEP)
        # Measured in the largest step, fourth powers stay in range whatever the data's own unit.
        self._unit = float(self._steps.max())
        self._by_class = metric.class_scales(first)
        self._class_terms = [terms for model in models if (terms := metric.class_terms(model)) is not None]

    @property
    def request(self) -> Request:
        """The sums over the rows that `spread` needs."""
        metric = self._metric
        work = (
            partial(_sums_by_cluster, metric, bool(self._class_terms))
            if self._models[0].clustered
            else partial(_sums_over_rows, metric, self._unit, self._by_class)
        )
        return Request(("paired", type(metric), metric.key), self._models, work, metric.needs_ranking)

    def spread(self) -> PairSpread:
        first, by_class = self._models[0], None
        typical_weight = first.totals.squared_weight_sum / first.total
        unseen = self._of_pairs(np.add, (self._steps * typical_weight) ** 2)
        if first.clustered:
            influences, leverages, by_class = answer(self.request)
            spread = self._over_clusters(influences, leverages, unseen)
        else:
            powers, leverages = answer(self.request)
            spread = self._over_rows(powers, leverages or self._leverages_by_cell(), unseen)
        if not self._class_terms:
            return spread
        return spread._replace(variance=spread.variance + hidden_variance(first, self._class_terms, by_class))

    def _leverages_by_cell(self) -> list[Floats]:
        """The `_leverage_powers` of leverages that depend on a row's confusion cell alone."""
        found = []
        for model, leverage in _leverages(self._metric, self._models):
            cells = model.statistics.confusion
            assert cells is not None
            assert isinstance(leverage, Gradients)
            shares = leverage.at(cells.truth, cells.predicted) ** 2
            found.append(np.array([cells.weight_sum @ shares, cells.squared_weight_sums @ shares**2]))
        return found

    def _over_rows(self, powers: Floats, leverages: list[Floats], unseen: Floats) -> PairSpread:
        # How many rows, in effect, a variance rests on: after Satterthwaite for classes, Kish for weights.
        sizes = [float(effective_size(*sums)) for sums in leverages]
        spread = self._from_powers(powers, self._of_pairs(np.minimum, sizes), unseen)
        if self._by_class is not None:
            return spread
        return spread._replace(variance=spread.variance * (1 + 1 / spread.degrees_of_freedom))

    def _over_clusters(self, totals: list[Floats], leverages: list[Floats], unseen: Floats) -> PairSpread:
        first = self._models[0]
        by_model = [ClusterLeverage(sums[0], sums[1], None, first.totals.hashed_into) for sums in leverages]
        if self._metric.needs_ranking and first.statistics.blocks is not None:
            totals = [centred(total, leverages[0][0]) for total in totals]
        scale = np.sqrt(np.max([each.variance_correction for each in by_model], axis=0)) / self._unit
        powers = difference_powers(
            [total.__getitem__ for total in totals], len(scale), scale.__getitem__, None
        )
        sizes = self._of_pairs(np.minimum, [each.effective_clusters for each in by_model])
        spread = self._from_powers(powers, sizes, unseen)
        # Where few clusters show a disagreement, the next one might fill a whole cluster.
        worst = self._of_pairs(np.maximum, [each.worst_design_effect for each in by_model])
        prior = corrections.WORST_CASE_CLUSTERS
        power = np.nan_to_num(2 * ratio(prior, prior + spread.effective_terms))
        return spread._replace(unseen=spread.unseen * worst**power)

    def _from_powers(self, powers: Floats, sizes: Floats, unseen: Floats) -> PairSpread:
        squares, cubes, fourths = powers.T
        seen = squares > _NOISE
        skew = np.where(seen, ratio(cubes, squares**1.5), 0)
        effective_terms = np.where(seen, effective_size(squares, fourths), 0)
        variance = squares * seen * self._unit**2
        return PairSpread(variance, skew, effective_terms, np.maximum(sizes - 1, 1), unseen)

    def _of_pairs(self, combine: np.ufunc, values: Sequence[float] | Floats) -> Floats:
        table = combine.outer(*[np.broadcast_to(values, len(self._models))] * 2)
        pairs: Floats = table[~np.tri(len(self._models), dtype=bool)]
        return pairs


def _influences(metric: Linearized, models: Sequence[ModelRows]) -> list[ByRow]:
    rows = len(models) * len(models[0].rows.truth)
    return in_threads(lambda model: model.by_row(metric.influence(model)), models, rows)


def _leverages(metric: Linearized, models: Sequence[ModelRows]) -> list[tuple[ModelRows, Influence]]:
    """Each model with its leverage, or the first alone where all have the same."""
    first = models[0], metric.leverage(models[0])
    others = [] if models[0].depends_on_truth_alone(first[1]) else models[1:]
    return [first, *((model, metric.leverage(model)) for model in others)]


def _sums_over_rows(
    metric: Linearized, unit: float, by_class: Floats | None, models: Sequence[ModelRows]
) -> list[Any]:
    """The `difference_powers` of each pair, and any `_leverage_powers` that the cells cannot give."""
    rows = models[0].rows
    weights = rows.weights

    def scale(span: slice) -> Floats:
        weight: Floats = (np.ones(1) if weights.weight is None else weights.weight[span]) / unit
        return weight if by_class is None else weight * by_class.take(rows.truth[span])

    powers = difference_powers(_influences(metric, models), len(rows.truth), scale, weights.frequency)
    leverages = _leverages(metric, models)
    by_cell = all(isinstance(leverage, Gradients) for _, leverage in leverages)
    return [powers, [] if by_cell else [_leverage_powers(*each) for each in leverages]]


def _leverage_powers(model: ModelRows, leverage: Influence) -> Floats:
    """Σ w·x² and Σ w²·x⁴ over the rows, where x is a row's leverage."""
    by_row, rows = model.by_row(leverage), model.rows

    def block(span: slice) -> tuple[float, float]:
        weights, shares = rows.weights.take(span), by_row(span) ** 2
        first = shares if weights.weight_sum is None else shares * weights.weight_sum
        second = first if weights.weight is None else first * weights.weight
        return first.sum(), np.einsum("i,i", second, shares)

    def of_all() -> Floats:
        return np.sum(in_blocks(block, len(rows.truth), BLOCK), axis=0)  # type: ignore[no-any-return]

    return model.once(id(leverage), of_all) if model.depends_on_truth_alone(leverage) else of_all()


def _sums_by_cluster(metric: Linearized, by_class: bool, models: Sequence[ModelRows]) -> list[Any]:
    """For each cluster: each model's influence and leverage and, if asked, the weight of each class."""
    first = models[0]
    clusters, influences = Clusters.of(first.rows, first.totals), _influences(metric, models)
    return [
        in_threads(lambda influence: clusters.sums(influence)[0].copy(), influences, len(clusters.codes)),
        [clusters.sums(model.by_row(leverage)) for model, leverage in _leverages(metric, models)],
        clusters.split(first.rows.truth, len(first.class_weight_sums)) if by_class else None,
    ]
