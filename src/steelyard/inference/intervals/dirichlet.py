"""The intervals of count metrics that have no closed form, from one set of drawn confusion matrices."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from steelyard.formulas.counts import CountFormula
from steelyard.inference import corrections
from steelyard.inference.estimate import FEWEST_REPLICATES, Design, Estimate, Settings, estimate_of
from steelyard.inference.intervals.cells import Draws, draw_counts
from steelyard.inference.intervals.critical import critical, student, unseen_share
from steelyard.inference.intervals.unseen_classes import (
    allow_for_unseen,
    unseen_share_of_classes,
    unseen_share_of_rows,
)
from steelyard.jit import in_threads
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.group_axis import Numbers

# Over more classes than this a metric is near normal, and its mean and spread need few draws.
_MANY_CLASSES = 200


class Drawn(NamedTuple):
    """A metric whose interval is drawn: its formula and value, and what kind of figure it is."""

    formula: CountFormula
    value: Numbers
    bounded: bool = True
    average: Literal["macro", "weighted"] | None = None


@np.errstate(all="ignore")
def estimate_by_draws(
    confusion: Confusion, metrics: Mapping[str, Drawn], settings: Settings, design: Design
) -> dict[str, Estimate]:
    """Each metric with the central range of its draws, corrected for small and unseen classes."""
    z = critical(settings.level, design)
    widening = (z / student(settings.level)) ** 2
    weight_sums, squared_weight_sums = confusion.counts.actual, confusion.squared_weight_counts.actual
    sizes, classes = effective_size(weight_sums, squared_weight_sums), (weight_sums > 0).sum(axis=-1)
    formulas = [metric.formula for metric in metrics.values()]
    quantiles = _drawn_quantiles(confusion, formulas, widening, classes > _MANY_CLASSES, settings)
    least = unseen_share(effective_size(weight_sums.sum(axis=-1), squared_weight_sums.sum(axis=-1)), z)
    # Small classes bias a metric, and the draws repeat that, so the bound on the other side moves out.
    biases = np.maximum(corrections.DRAW_BIASES * (1 - 2 / classes), min(corrections.DRAW_BIASES, 1.0))
    independent = sizes / np.expand_dims(design.design_effect, -1)
    stretches = {
        "macro": _stretch(1 / independent, independent),
        "weighted": _stretch(independent, independent),
    }
    unseen = {
        "macro": unseen_share_of_classes(sizes, settings.all_classes_listed),
        "weighted": unseen_share_of_rows(sizes, weight_sums, settings.all_classes_listed),
    }

    estimates = {}
    for (key, metric), (low, below, middle, above, high) in zip(metrics.items(), quantiles, strict=True):
        value = metric.value
        stretch = np.where(classes > 2, stretches[metric.average], 1.0) if metric.average else 1.0
        bias = (middle - value) * biases if metric.bounded else 0.0
        low = middle - stretch * (middle - low) - np.maximum(bias, 0)
        high = middle + stretch * (high - middle) - np.minimum(bias, 0)
        has_width = high - low > 1e-12 * abs(value) + 1e-15  # Kappa has none, with one true class.
        low, high = np.where(has_width, (low, high), (value - least, value + least))
        # Half the central 68%, since a likelihood ratio's draws may have no variance.
        se = stretch * (above - below) / 2 * np.sqrt(design.design_effect / widening)
        estimate = estimate_of(value, low, high, se, "dirichlet")
        estimates[key] = allow_for_unseen(estimate, unseen[metric.average]) if metric.average else estimate
    return estimates


def _drawn_quantiles(
    confusion: Confusion,
    formulas: list[CountFormula],
    widening: Numbers,
    near_normal: Array,
    settings: Settings,
) -> Floats:
    """The lower bound, 16%, the median, 84% and the upper bound, as [formula, quantile, any group]."""
    replicates = np.where(near_normal, max(settings.replicates // 8, FEWEST_REPLICATES), settings.replicates)
    quantiles = np.empty((len(formulas), near_normal.size, 5))

    def fill(draws: Draws) -> None:
        batches = [[formula(counts) for formula in formulas] for counts in draws.batches]
        read = _normal_quantiles if near_normal.flat[draws.groups[0]] else _quantiles
        for at, values in enumerate(zip(*batches, strict=True)):
            quantiles[at, draws.groups] = read(np.concatenate(values, axis=-1), settings.level)

    every = draw_counts(confusion, widening, replicates, settings.seed)
    in_threads(fill, every, int(replicates.sum()) * (len(every) > 1))
    return quantiles.swapaxes(1, 2).reshape(len(formulas), 5, *near_normal.shape)


def _quantiles(draws: Floats, level: float) -> Floats:
    draws.sort()
    before, beyond = _places(draws.shape[1], level)
    lower = draws[:, before]
    quantiles: Floats = lower + beyond * (draws[:, before + 1] - lower)
    return quantiles


@lru_cache(maxsize=16)
def _places(count: int, level: float) -> tuple[Array, Floats]:
    """Where the quantiles lie among sorted draws. The k-th of n leaves k/(n + 1) below it, on average."""
    shares = np.array([(1 - level) / 2, 0.16, 0.5, 0.84, (1 + level) / 2])
    places = np.clip(shares * (count + 1) - 1, 0, count - 1)
    before = np.minimum(places.astype(np.intp), count - 2)
    return before, places - before


def _normal_quantiles(draws: Floats, level: float) -> Floats:
    t = student(level, draws.shape[1] - 1)
    quantiles: Floats = draws.mean(axis=1)[:, None] + np.outer(draws.std(axis=1, ddof=1), [-t, -1, 0, 1, t])
    return quantiles


def _stretch(variances: Floats, sizes: Floats) -> Numbers:
    """The factor that restores an average's spread, from each class's part in its variance."""
    kept = sizes / (sizes + corrections.DRAW_SHORTFALL)
    return np.sqrt(np.nansum(variances, axis=-1) / np.nansum(variances * kept, axis=-1))
