"""How much the difference between two models would vary from sample to sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.clusters.leverage import ClusterLeverage
from steelyard.inference.clusters.sums import Clusters
from steelyard.inference.comparisons.differences import BLOCK, difference_powers
from steelyard.inference.comparisons.small_classes import hidden_variance
from steelyard.inference.influence import ByRow, Influence, ModelRows
from steelyard.jit import in_blocks, in_threads
from steelyard.rows.column import Floats
from steelyard.rows.rows import Rows
from steelyard.rows.weights import effective_size

# A variance this small, beside that of one row's disagreement, is rounding.
_NOISE = 1e-18
# The square of a smaller step could round to zero, and a difference with no variance would look certain.
_SMALLEST_STEP = 1e-150


class Linearization(NamedTuple):
    """One model's metric to first order. The fields are the methods of `LinearizedMetric`."""

    influence: ByRow
    leverage: Influence
    step: float
    class_terms: Floats | None


class PairSpread(NamedTuple):
    """The sampling distribution of each pair's difference. Each field has a value for each pair."""

    variance: Floats
    skew: Floats
    effective_terms: Floats
    """How many rows or clusters, in effect, the variance comes from; 0 where there is none."""
    degrees_of_freedom: Floats
    unseen: Floats
    """The variance that one more disagreement in favour of each model would add."""


def paired_spread(
    models: Sequence[ModelRows], linearized: Sequence[Linearization], by_class: Floats | None = None
) -> PairSpread:
    """`by_class` scales each true class's influences, in place of the usual correction for few rows."""
    first, steps = models[0], np.array([each.step for each in linearized])
    # A perfect model has no step of its own, and borrows another's.
    steps = np.where(steps > 0, steps, steps.max() or 1 / first.total).clip(_SMALLEST_STEP)
    squared_weights = first.rows.weights.squared_weight_sum
    typical_weight = 1.0 if squared_weights is None else squared_weights.sum() / first.total
    unseen = _of_pairs(np.add, (steps * typical_weight) ** 2, len(models))

    influences = [each.influence for each in linearized]
    leverages = [model.by_row(each.leverage) for model, each in zip(models, linearized, strict=True)]
    if first.depends_on_truth_alone(linearized[0].leverage):
        leverages = leverages[:1]
    # Measured in the largest step, fourth powers stay in range whatever the data's own unit.
    clusters, unit = Clusters.of(first.rows) if first.clustered else None, steps.max()
    if clusters is None:
        spread = _over_rows(first.rows, influences, leverages, unit, unseen, by_class)
    else:
        spread = _over_clusters(clusters, influences, leverages, unit, unseen)
    if class_terms := [each.class_terms for each in linearized if each.class_terms is not None]:
        return spread._replace(variance=spread.variance + hidden_variance(first, class_terms, clusters))
    return spread


def _over_rows(
    rows: Rows,
    influences: Sequence[ByRow],
    leverages: Sequence[ByRow],
    unit: float,
    unseen: Floats,
    by_class: Floats | None,
) -> PairSpread:
    weights = rows.weights

    def scale(span: slice) -> Floats:
        weight: Floats = (np.ones(1) if weights.weight is None else weights.weight[span]) / unit
        return weight if by_class is None else weight * by_class.take(rows.truth[span])

    powers = difference_powers(influences, len(rows.truth), scale, weights.frequency)
    sizes = [_effective_rows(leverage, rows) for leverage in leverages]
    spread = _spread(powers, unit, _of_pairs(np.minimum, sizes, len(influences)), unseen)
    if by_class is not None:
        return spread
    return spread._replace(variance=spread.variance * (1 + 1 / spread.degrees_of_freedom))


def _over_clusters(
    clusters: Clusters, influences: Sequence[ByRow], leverages: Sequence[ByRow], unit: float, unseen: Floats
) -> PairSpread:
    by_model, models = [ClusterLeverage(*clusters.sums(leverage)) for leverage in leverages], len(influences)
    scale = np.sqrt(np.max([each.variance_correction for each in by_model], axis=0)) / unit
    totals = in_threads(lambda influence: clusters.sums(influence)[0].copy(), influences, len(clusters.codes))
    powers = difference_powers(
        [total.__getitem__ for total in totals], clusters.count, scale.__getitem__, None
    )
    spread = _spread(
        powers, unit, _of_pairs(np.minimum, [each.effective_clusters for each in by_model], models), unseen
    )
    # Where few clusters show a disagreement, the next one might fill a whole cluster.
    worst = _of_pairs(np.maximum, [each.worst_design_effect for each in by_model], models)
    prior = corrections.WORST_CASE_CLUSTERS
    power = np.nan_to_num(2 * ratio(prior, prior + spread.effective_terms))
    return spread._replace(unseen=spread.unseen * worst**power)


def _spread(powers: Floats, unit: float, sizes: Floats, unseen: Floats) -> PairSpread:
    squares, cubes, fourths = powers.T
    seen = squares > _NOISE
    skew = np.where(seen, ratio(cubes, squares**1.5), 0)
    effective_terms = np.where(seen, effective_size(squares, fourths), 0)
    return PairSpread(squares * seen * unit**2, skew, effective_terms, np.maximum(sizes - 1, 1), unseen)


def _of_pairs(combine: np.ufunc, values: Sequence[float] | Floats, models: int) -> Floats:
    table = combine.outer(*[np.broadcast_to(values, models)] * 2)
    pairs: Floats = table[~np.tri(models, dtype=bool)]
    return pairs


def _effective_rows(leverage: ByRow, rows: Rows) -> float:
    """How many rows, in effect, a variance rests on: after Satterthwaite for classes, Kish for weights."""

    def block(span: slice) -> tuple[float, float]:
        weights, shares = rows.weights.take(span), leverage(span) ** 2
        first = shares if weights.weight_sum is None else shares * weights.weight_sum
        second = first if weights.weight is None else first * weights.weight
        return first.sum(), np.einsum("i,i", second, shares)

    firsts, seconds = np.sum(in_blocks(block, len(rows.truth), BLOCK), axis=0)
    return float(effective_size(firsts, seconds))
