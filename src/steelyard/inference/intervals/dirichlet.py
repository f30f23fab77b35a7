"""Intervals of the count metrics that have no closed form, from one set of drawn confusion matrices."""

import math
from collections.abc import Mapping

import numpy as np

from steelyard.formulas.registry import METRICS
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.intervals.cells import draw_counts
from steelyard.inference.intervals.critical import critical, student, unseen_share
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Confusion


def estimate_by_draws(
    confusion: Confusion, values: Mapping[str, float], settings: Settings, design: Design
) -> dict[str, Estimate]:
    z = critical(settings.level, design)
    widening = (z / student(settings.level)) ** 2
    batches = [
        [METRICS[key].formula(counts) for key in values]
        for counts in draw_counts(confusion, widening, settings.replicates, settings.seed)
    ]
    draws = np.sort(np.concatenate(batches, axis=1))
    tail = (1 - settings.level) / 2
    quantiles = _quantiles(draws, [tail, 0.16, 0.5, 0.84, 1 - tail])
    size = float(confusion.mass.sum() ** 2 / confusion.squares.sum())
    sizes = _class_sizes(confusion) / design.inflation
    # Small classes bias a metric, and the draws repeat that, so they lie two biases from the truth. The bound
    # on the other side moves out by up to three, as the prior hides some. Two classes have only the prior's.
    undoing = max(3 - 6 / len(sizes), 1.0)

    estimates = {}
    for (key, value), (low, below, middle, above, high) in zip(values.items(), quantiles, strict=True):
        stretch = _stretch(key, sizes) if len(sizes) > 2 else 1.0
        bias = (middle - value) * undoing if METRICS[key].high < math.inf else 0.0
        low = middle - stretch * (middle - low) - max(bias, 0)
        high = middle + stretch * (high - middle) - min(bias, 0)
        if not high - low > 1e-12 * abs(value) + 1e-15:  # Such as kappa, with one true class.
            low, high = value - unseen_share(size, z), value + unseen_share(size, z)
        # Half the central 68%, since a likelihood ratio's draws may have no variance.
        se = stretch * (above - below) / 2 * math.sqrt(design.inflation / widening)
        estimates[key] = Estimate(value, low, high, se, "dirichlet")
    return estimates


def _quantiles(draws: Floats, shares: list[float]) -> list[list[float]]:
    """Of each sorted row. The k-th of n draws leaves k/(n + 1) below it, on average."""
    count = draws.shape[1]
    places = np.clip(np.array(shares) * (count + 1) - 1, 0, count - 1)
    before = np.minimum(places.astype(np.intp), count - 2)
    lower = draws[:, before]
    quantiles: list[list[float]] = (lower + (places - before) * (draws[:, before + 1] - lower)).tolist()
    return quantiles


def _class_sizes(confusion: Confusion) -> Floats:
    """The effective rows of each true class."""
    mass, square = confusion.counts.actual, confusion.counts_of(confusion.squares).actual
    sizes: Floats = mass[square > 0] ** 2 / square[square > 0]
    return sizes


def _stretch(key: str, sizes: Floats) -> float:
    """Draws of a share of n rows have only about n/(n + 2) of its variance, which shows in small classes."""
    if key.endswith("_weighted"):
        parts = sizes
    elif key.endswith("_macro") or key == "balanced_accuracy":
        parts = 1 / sizes
    else:
        return 1.0
    return math.sqrt(parts.sum() / (parts * sizes / (sizes + 2)).sum())
