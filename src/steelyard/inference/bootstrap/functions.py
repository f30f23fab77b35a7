"""The bootstrap of a user's function, which is called on resampled rows."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, ndtri

from steelyard.inference.bootstrap.units import Units
from steelyard.inference.estimate import Estimate, Settings
from steelyard.inference.intervals.critical import student, unseen_share, within
from steelyard.rows.column import Array, Floats

# The function's value on the truth and the weights of some rows, and the predictions of (as a rule) the same.
Statistic = Callable[[Array, Array], float]


def bootstrap_function(
    statistic: Statistic, lines: Array, units: Units, clustered: bool, settings: Settings
) -> Estimate:
    """`lines` lists every row by its line, so that a line with a frequency repeats."""
    value = statistic(lines, lines)
    if not math.isfinite(value):
        return Estimate(value)
    lines = lines[np.lexsort([units.contents[lines], units.codes[lines]])]
    sizes = np.bincount(units.codes[lines]) if clustered else None
    count, rng = len(lines if sizes is None else sizes), np.random.default_rng(settings.seed)

    def replicates(mismatched: float) -> Floats:
        values = np.empty(settings.replicates)
        for at in range(len(values)):
            drawn = rng.integers(count, size=count)
            rows = predicted = lines[drawn if sizes is None else _members(drawn, sizes)]
            if mismatched:
                others = lines[rng.integers(len(lines), size=len(rows))]
                predicted = np.where(rng.random(len(rows)) < mismatched, others, rows)
            try:
                values[at] = statistic(rows, predicted)
            except (ValueError, ZeroDivisionError):  # Undefined here, as an AUC is with one class.
                values[at] = math.nan
        defined = values[np.isfinite(values)]
        return defined if 2 * len(defined) > len(values) else np.full(2, math.nan)

    values = replicates(0.0)
    critical = student(settings.level, count - 1) * math.sqrt(count / max(count - 1, 1))
    low, high = _bounds(value, values, critical)
    se, method = float(values.std(ddof=1)), "bootstrap"
    if math.isclose(low, high):
        # A flawless sample resamples flawlessly, so mismatched rows stand for the errors it may have missed.
        z = student(settings.level)
        low, high = np.quantile(replicates(unseen_share(count, z)), ndtr([-z, z]), method="weibull")
        method = "bootstrap-widened"
    if math.isnan(low) or math.isclose(low, high):
        return Estimate(value)
    return within(Estimate(value, low, high, se, method), min(low, value), max(high, value))


def _members(clusters: Array, sizes: Array) -> Array:
    """The rows of these clusters, where all rows lie in the order of their clusters."""
    lengths = sizes[clusters]
    ends = np.cumsum(lengths)
    members: Array = np.arange(ends[-1]) + np.repeat(np.cumsum(sizes)[clusters] - ends, lengths)
    return members


def _bounds(value: float, values: Floats, critical: float) -> tuple[float, float]:
    """The wider of the percentiles and Efron's BCa, whose acceleration is a sixth of the replicates' skew."""
    if not (spread := values.std()) > 0:
        return values[0], values[0]
    below = (np.sum(values < value) + np.sum(values <= value) + 1) / (2 * len(values) + 2)
    bias, acceleration = ndtri(below), np.mean(((values - values.mean()) / spread) ** 3) / 6
    ends = np.array([-critical, critical])
    corrected = bias + (bias + ends) / np.maximum(1 - acceleration * (bias + ends), 1e-9)
    bounds = np.quantile(values, ndtr(np.concatenate([ends, corrected])), method="weibull")
    return float(bounds.min()), float(bounds.max())
