"""Intervals of the count metrics that have no closed form, from one set of drawn confusion matrices."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from steelyard.formulas.counts import CountFormula
from steelyard.inference.estimate import FEWEST_REPLICATES, Design, Estimate, Settings
from steelyard.inference.intervals.cells import draw_counts
from steelyard.inference.intervals.critical import critical, student, unseen_share
from steelyard.inference.intervals.proportions import effective_size
from steelyard.inference.intervals.unseen_classes import (
    allow_for_unseen,
    unseen_share_of_classes,
    unseen_share_of_rows,
)
from steelyard.rows.column import Array, Floats
from steelyard.summaries.confusion import Confusion

# Over more classes than this a metric is near normal, and its mean and spread need few draws.
_MANY_CLASSES = 200


Average = Literal["macro", "weighted"] | None


class Drawn(NamedTuple):
    """A metric to draw: its formula and value, whether it has a ceiling, and how it averages the classes."""

    formula: CountFormula
    value: float
    bounded: bool
    average: Average = None


def estimate_by_draws(
    confusion: Confusion, metrics: Mapping[str, Drawn], settings: Settings, design: Design
) -> dict[str, Estimate]:
    z = critical(settings.level, design)
    widening = (z / student(settings.level)) ** 2
    sizes = _class_sizes(confusion) / design.design_effect
    many = len(sizes) > _MANY_CLASSES
    replicates = max(settings.replicates // 8, FEWEST_REPLICATES) if many else settings.replicates
    batches = [
        [metric.formula(counts) for metric in metrics.values()]
        for counts in draw_counts(confusion, widening, replicates, settings.seed)
    ]
    draws = np.concatenate(batches, axis=1)
    quantiles = (_normal_quantiles if many else _quantiles)(draws, settings.level).tolist()
    size = float(confusion.weight_sum.sum() ** 2 / confusion.squared_weight_sums.sum())
    # Small classes bias a metric, and the draws repeat that, so they lie two biases from the truth. The bound
    # on the other side moves out by up to three, as the prior hides some. Two classes have only the prior's.
    undoing = max(3 - 6 / len(sizes), 1.0)

    estimates = {}
    for (key, (_, value, bounded, average)), (low, below, middle, above, high) in zip(
        metrics.items(), quantiles, strict=True
    ):
        stretch = _stretch(average, sizes) if len(sizes) > 2 else 1.0
        bias = (middle - value) * undoing if bounded else 0.0
        low = middle - stretch * (middle - low) - max(bias, 0)
        high = middle + stretch * (high - middle) - min(bias, 0)
        if not high - low > 1e-12 * abs(value) + 1e-15:  # Such as kappa, with one true class.
            low, high = value - unseen_share(size, z), value + unseen_share(size, z)
        if share := _unseen_part(average, confusion, settings):
            low, high = map(float, allow_for_unseen(*np.array([min(low, value), max(high, value), share])))
        # Half the central 68%, since a likelihood ratio's draws may have no variance.
        se = stretch * (above - below) / 2 * math.sqrt(design.design_effect / widening)
        estimates[key] = Estimate(value, low, high, se, "dirichlet")
    return estimates


def _quantiles(draws: Floats, level: float) -> Floats:
    """Of each row: the lower bound, 16%, the median, 84% and the upper bound."""
    draws.sort()
    before, beyond = _places(draws.shape[1], level)
    lower = draws[:, before]
    quantiles: Floats = lower + beyond * (draws[:, before + 1] - lower)
    return quantiles


@lru_cache(maxsize=16)
def _places(count: int, level: float) -> tuple[Array, Floats]:
    """The k-th of n draws leaves k/(n + 1) below it, on average."""
    shares = np.array([(1 - level) / 2, 0.16, 0.5, 0.84, (1 + level) / 2])
    places = np.clip(shares * (count + 1) - 1, 0, count - 1)
    before = np.minimum(places.astype(np.intp), count - 2)
    return before, places - before


def _normal_quantiles(draws: Floats, level: float) -> Floats:
    t = student(level, draws.shape[1] - 1)
    quantiles: Floats = draws.mean(axis=1)[:, None] + np.outer(draws.std(axis=1, ddof=1), [-t, -1, 0, 1, t])
    return quantiles


def _class_sizes(confusion: Confusion) -> Floats:
    """The effective rows of each true class."""
    weight_sum, squared_weight_sum = confusion.counts.actual, confusion.squared_weight_counts.actual
    sizes: Floats = effective_size(weight_sum, squared_weight_sum)[squared_weight_sum > 0]
    return sizes


def _unseen_part(average: Average, confusion: Confusion, settings: Settings) -> float:
    """The share of an average over classes that belongs to classes without a row."""
    weight_sums = confusion.counts.actual
    sizes = np.nan_to_num(effective_size(weight_sums, confusion.squared_weight_counts.actual))
    if average == "weighted":
        return float(unseen_share_of_rows(sizes, weight_sums, settings.all_classes_listed))
    if average == "macro":
        return float(unseen_share_of_classes(sizes, settings.all_classes_listed))
    return 0.0


def _stretch(average: Average, sizes: Floats) -> float:
    """Draws of a share of n rows have only about n/(n + 2) of its variance, which shows in small classes."""
    if average == "weighted":
        parts = sizes
    elif average == "macro":
        parts = 1 / sizes
    else:
        return 1.0
    return math.sqrt(parts.sum() / (parts * sizes / (sizes + 2)).sum())
