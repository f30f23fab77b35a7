"""How much the difference between two models would vary from sample to sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.formulas.registry import METRICS
from steelyard.inference.clusters import CAUTION, Clusters, Layout
from steelyard.inference.comparisons.gaps import gap_powers
from steelyard.inference.influence import EVERY_ROW, ByRow, Influences
from steelyard.jit import in_blocks
from steelyard.rows.column import Floats
from steelyard.rows.weights import Weights


class Spread(NamedTuple):
    """For each pair: the `variance` and `skew` seen, and the variance of a disagreement yet `unseen`."""

    variance: Floats
    skew: Floats
    freedom: Floats
    unseen: Floats


def over_rows(models: Sequence[Influences], key: str) -> Spread:
    rows = models[0].rows
    weights, classes = rows.weights, _class_corrections(models[0]) if key == "roc_auc" else None

    def scale(span: slice) -> Floats:
        weight = np.ones(1) if weights.weight is None else weights.weight[span]
        return weight if classes is None else weight * classes.take(rows.truth[span])

    steps = _steps(models, key)
    unit = steps.max()  # Measured in it, fourth powers stay in range whatever the data's own unit.
    influences = [model.on(key) for model in models]
    squares, cubes, _ = gap_powers(
        influences, len(rows.truth), lambda span: scale(span) / unit, weights.frequency
    ).T
    units = _of_pairs(
        np.minimum,
        [_units(model.reach(key), weights, len(rows.truth)) for model in _distinct(models, key)],
        len(models),
    )
    freedom = np.maximum(units - 1, 1)
    variance = squares * unit**2 * (1 if classes is not None else 1 + 1 / freedom)
    return Spread(variance, _skew(squares, cubes), freedom, _unseen(models, steps))


def over_clusters(models: Sequence[Influences], key: str, clusters: Clusters) -> Spread:
    layouts = [Layout(*clusters.sums(model.reach(key)(EVERY_ROW))) for model in _distinct(models, key)]
    steps = _steps(models, key)
    unit = steps.max()
    scale = 1 / np.sqrt(1 - np.max([layout.leverage for layout in layouts], axis=0)) / unit
    totals = [clusters.sums(model.on(key)(EVERY_ROW))[0].copy() for model in models]
    squares, cubes, fourths = gap_powers(
        [total.__getitem__ for total in totals], clusters.count, scale.__getitem__, None
    ).T
    units = _of_pairs(np.minimum, [layout.units for layout in layouts], len(models))
    worst = _of_pairs(np.maximum, [layout.worst for layout in layouts], len(models))
    # Where few clusters show a disagreement, the next one might fill a whole cluster.
    size = worst ** (CAUTION / (CAUTION + np.nan_to_num(ratio(squares**2, fourths))))
    return Spread(
        squares * unit**2, _skew(squares, cubes), np.maximum(units - 1, 1), _unseen(models, steps) * size**2
    )


def _skew(squares: Floats, cubes: Floats) -> Floats:
    return np.nan_to_num(ratio(cubes, squares**1.5))


def _distinct(models: Sequence[Influences], key: str) -> Sequence[Influences]:
    """As many of the models as differ in their reach."""
    return models if models[0].reach_kind(key) == key else models[:1]


def _of_pairs(combine: np.ufunc, values: Sequence[float] | Floats, models: int) -> Floats:
    each = np.broadcast_to(values, models)
    first, second = np.triu_indices(models, 1)
    combined: Floats = combine(each[first], each[second])
    return combined


def _units(reach: ByRow, weights: Weights, rows: int) -> float:
    """How many rows, in effect, a variance rests on (Satterthwaite)."""

    def block(span: slice) -> tuple[float, float]:
        shares = (reach(span) if weights.weight is None else reach(span) * weights.weight[span]) ** 2
        repeated = shares if weights.frequency is None else shares * weights.frequency[span]
        return repeated.sum(), np.einsum("i,i", repeated, shares)

    squares, fourths = np.sum(in_blocks(block, rows, 1 << 15), axis=0)
    return float(squares**2 / fourths)


def _class_corrections(model: Influences) -> Floats:
    """DeLong divides each class's sum of squares by one less than its rows."""
    mass, square = model.evidence.rankings[0].whole
    corrections: Floats = (1 - np.minimum(square / mass**2, 0.5)) ** -0.5
    return corrections


def _unseen(models: Sequence[Influences], steps: Floats) -> Floats:
    """One more row in favour of each model."""
    weights = models[0].rows.weights
    typical_weight = 1.0 if weights.square is None else weights.square.sum() / models[0].total
    return _of_pairs(np.add, (steps * typical_weight) ** 2, len(models))


def _steps(models: Sequence[Influences], key: str) -> Floats:
    steps = np.array([_step(model, key) for model in models])
    return steps if steps.all() else np.where(steps > 0, steps, steps.max() or 1 / models[0].total)


def _step(model: Influences, key: str) -> float:
    """About how far the metric moves when one row turns from wrong to right."""
    metric = METRICS[key]
    if metric.reads == "counts":
        return float(np.sqrt(np.mean(model.slopes(key).flips(model.counts) ** 2)))
    if metric.reads == "ranks":
        sizes = model.class_masses[model.class_masses > 0]
        averaged = 1 if model.rows.task == "binary" else len(sizes)
        return float(np.sqrt(np.mean(sizes**-2.0))) / averaged
    if metric.reads == "error_sizes" and (step := model.median_step()):
        return step
    return abs(metric.value(model.evidence) - metric.higher_is_better) / model.total
