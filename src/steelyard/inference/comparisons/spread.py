"""How much the difference between two models would vary from sample to sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.formulas.registry import METRICS
from steelyard.inference.clusters.layout import CAUTION, Layout
from steelyard.inference.clusters.sums import Clusters
from steelyard.inference.comparisons.gaps import BLOCK, gap_powers
from steelyard.inference.influence import ByRow, Influences
from steelyard.inference.intervals.proportions import effective_size
from steelyard.jit import in_blocks, in_threads
from steelyard.rows.column import Floats
from steelyard.rows.rows import Rows

# A variance this small, beside that of one row's disagreement, is rounding.
_NOISE = 1e-18


class PairSpread(NamedTuple):
    """Each field has a value for each pair."""

    variance: Floats
    skew: Floats
    effective_terms: Floats
    """How many rows or clusters, in effect, the variance comes from; 0 where there is none."""
    degrees_of_freedom: Floats
    unseen: Floats
    """The variance that one more disagreement in favour of each model would add."""


def over_rows(models: Sequence[Influences], key: str) -> PairSpread:
    rows = models[0].rows
    weights, steps = rows.weights, _steps(models, key)
    unit = steps.max()  # Measured in it, fourth powers stay in range whatever the data's own unit.
    by_class = _class_corrections(models[0]) if key == "roc_auc" else None

    def scale(span: slice) -> Floats:
        weight: Floats = (np.ones(1) if weights.weight is None else weights.weight[span]) / unit
        return weight if by_class is None else weight * by_class.take(rows.truth[span])

    sorted_rows = len(rows.truth) * len(models) * (METRICS[key].reads == "ranks")
    influences = in_threads(lambda model: model.on(key), models, sorted_rows)
    powers = gap_powers(influences, len(rows.truth), scale, weights.frequency)
    units = [_units(model.reach(key), rows) for model in _distinct(models, key)]
    spread = _spread(powers, unit, _of_pairs(np.minimum, units, len(models)), _unseen(models, steps))
    if by_class is not None:
        return spread
    return spread._replace(variance=spread.variance * (1 + 1 / spread.degrees_of_freedom))


def over_clusters(models: Sequence[Influences], key: str, clusters: Clusters) -> PairSpread:
    layouts = [Layout(*clusters.sums(model.reach(key))) for model in _distinct(models, key)]
    steps = _steps(models, key)
    unit = steps.max()
    scale = np.sqrt(np.max([layout.restoring for layout in layouts], axis=0)) / unit
    totals = in_threads(lambda model: clusters.sums(model.on(key))[0].copy(), models, len(clusters.codes))
    powers = gap_powers([total.__getitem__ for total in totals], clusters.count, scale.__getitem__, None)
    units = _of_pairs(np.minimum, [layout.units for layout in layouts], len(models))
    spread = _spread(powers, unit, units, _unseen(models, steps))
    # Where few clusters show a disagreement, the next one might fill a whole cluster.
    worst = _of_pairs(np.maximum, [layout.worst for layout in layouts], len(models))
    return spread._replace(unseen=spread.unseen * worst ** (2 * CAUTION / (CAUTION + spread.effective_terms)))


def _spread(powers: Floats, unit: float, units: Floats, unseen: Floats) -> PairSpread:
    squares, cubes, fourths = powers.T
    seen = squares > _NOISE
    skew = np.where(seen, ratio(cubes, squares**1.5), 0)
    effective_terms = np.where(seen, effective_size(squares, fourths), 0)
    return PairSpread(squares * seen * unit**2, skew, effective_terms, np.maximum(units - 1, 1), unseen)


def _distinct(models: Sequence[Influences], key: str) -> Sequence[Influences]:
    """As many of the models as differ in their reach."""
    return models if models[0].reach_kind(key) == key else models[:1]


def _of_pairs(combine: np.ufunc, values: Sequence[float] | Floats, models: int) -> Floats:
    table = combine.outer(*[np.broadcast_to(values, models)] * 2)
    pairs: Floats = table[~np.tri(models, dtype=bool)]
    return pairs


def _units(reach: ByRow, rows: Rows) -> float:
    """How many rows, in effect, a variance rests on: after Satterthwaite for classes, Kish for weights."""

    def block(span: slice) -> tuple[float, float]:
        weights, shares = rows.weights.take(span), reach(span) ** 2
        first = shares if weights.weight_sum is None else shares * weights.weight_sum
        second = first if weights.weight is None else first * weights.weight
        return first.sum(), np.einsum("i,i", second, shares)

    firsts, seconds = np.sum(in_blocks(block, len(rows.truth), BLOCK), axis=0)
    return float(firsts**2 / seconds)


def _class_corrections(model: Influences) -> Floats:
    """DeLong divides each class's sum of squares by one less than its rows."""
    weight_sum, squared_weight_sum = model.statistics.rankings[0].whole
    corrections: Floats = (1 - np.minimum(squared_weight_sum / weight_sum**2, 0.5)) ** -0.5
    return corrections


def _unseen(models: Sequence[Influences], steps: Floats) -> Floats:
    weights = models[0].rows.weights
    typical_weight = (
        1.0 if weights.squared_weight_sum is None else weights.squared_weight_sum.sum() / models[0].total
    )
    return _of_pairs(np.add, (steps * typical_weight) ** 2, len(models))


def _steps(models: Sequence[Influences], key: str) -> Floats:
    """A perfect model has no step of its own, and borrows another's."""
    steps = np.array([_step(model, key) for model in models])
    return np.where(steps > 0, steps, steps.max() or 1 / models[0].total)


def _step(model: Influences, key: str) -> float:
    """About how far the metric moves when one row turns from wrong to right."""
    metric = METRICS[key]
    if metric.reads == "counts":
        return float(np.sqrt(np.mean(model.gradients(key).flips(model.counts) ** 2)))
    if metric.reads == "ranks":
        sizes = model.class_weight_sums[model.class_weight_sums > 0]
        averaged = 1 if model.rows.task == "binary" else len(sizes)
        return float(np.sqrt(np.mean(sizes**-2.0))) / averaged
    if metric.reads == "error_sizes" and (step := model.median_step()):
        return step
    return abs(metric.value(model.statistics) - metric.higher_is_better) / model.total
