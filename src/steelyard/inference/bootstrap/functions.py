"""The bootstrap of a user's function, which is called on resampled rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from steelyard.errors import InputError
from steelyard.inference.bootstrap.units import Units
from steelyard.inference.comparisons.tests import Outcome, studentised
from steelyard.inference.estimate import Estimate, Settings
from steelyard.inference.influence import ModelRows
from steelyard.inference.intervals.critical import student, unseen_share, within
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import Weights

# The function's value on the truth and the weights of some rows, and the predictions of (as a rule) the same.
Statistic = Callable[[Array, Array], float]

# A function is given every row, so `frequency=` is spelled out for it.
_MOST_EXPANDED_ROWS = 100_000_000


def expanded_lines(weights: Weights, length: int) -> Array:
    """Every row by the index of its line, so that a line with a frequency repeats."""
    if (count := weights.count(length)) > _MOST_EXPANDED_ROWS:
        raise InputError(
            "`frequency=` adds up to {count:,} rows, and a function can be given {limit:,}. A metric named "
            "by text, such as 'f1', has no such limit.",
            count=count,
            limit=_MOST_EXPANDED_ROWS,
        )
    return np.repeat(np.arange(length), 1 if weights.frequency is None else weights.frequency.astype(int))


@dataclass(frozen=True)
class RowSample:
    """The rows to draw from, in an order that only their contents decide.

    `lines` is as from `expanded_lines`, and `ordered` holds the same, cluster by cluster. `cluster_sizes` is
    None for independent rows.
    """

    lines: Array
    ordered: Array
    cluster_sizes: Array | None

    @classmethod
    def of(cls, columns: Sequence[Array], weights: Weights, clusters: Array | None) -> "RowSample":
        lines, units = expanded_lines(weights, len(columns[0])), Units.of(columns, weights, clusters)
        ordered = lines[np.lexsort([units.contents[lines], units.codes[lines]])]
        return cls(lines, ordered, None if clusters is None else np.bincount(units.codes[lines]))

    @classmethod
    def of_models(cls, models: Sequence[ModelRows], reads: str) -> "RowSample":
        rows = models[0].rows
        return cls.of([rows.truth, *(model.output(reads) for model in models)], rows.weights, rows.clusters)

    @property
    def units(self) -> int:
        """How many independent rows or clusters there are."""
        return len(self.lines if self.cluster_sizes is None else self.cluster_sizes)

    def replicates(
        self, statistics: Sequence[Statistic], count: int, rng: np.random.Generator, mismatched: float = 0.0
    ) -> Floats:
        """The statistics on the same resamples, by [replicate, statistic], and NaN where undefined.

        A share of the rows, `mismatched`, gets the prediction of a random other row.
        """
        values = np.empty((count, len(statistics)))
        for replicate in values:
            drawn = rng.integers(self.units, size=self.units)
            rows = predicted = self.ordered[drawn if self.cluster_sizes is None else self._members(drawn)]
            if mismatched:
                others = self.ordered[rng.integers(len(self.ordered), size=len(rows))]
                predicted = np.where(rng.random(len(rows)) < mismatched, others, rows)
            replicate[:] = [value_or_nan(statistic, rows, predicted) for statistic in statistics]
        return values

    def _members(self, clusters: Array) -> Array:
        """The places in `ordered` of the rows of these clusters."""
        assert self.cluster_sizes is not None
        lengths = self.cluster_sizes[clusters]
        ends = np.cumsum(lengths)
        members: Array = np.arange(ends[-1]) + np.repeat(
            np.cumsum(self.cluster_sizes)[clusters] - ends, lengths
        )
        return members


def value_or_nan(statistic: Statistic, rows: Array, predicted: Array) -> float:
    """A function may refuse some rows, as an AUC does those of one class."""
    try:
        value = statistic(rows, predicted)
    except (ValueError, ZeroDivisionError):
        return math.nan
    return value if math.isfinite(value) else math.nan


def _defined(values: Floats) -> Floats:
    """The replicates that have a value, unless most of them have none."""
    defined: Floats = values[~np.isnan(values)]
    return defined if 2 * len(defined) > len(values) else np.full(2, math.nan)


def bootstrap_function(statistic: Statistic, sample: RowSample, settings: Settings) -> Estimate:
    value = statistic(sample.lines, sample.lines)
    if not math.isfinite(value):
        return Estimate(value)
    units, rng = sample.units, np.random.default_rng(settings.seed)
    values = _defined(sample.replicates([statistic], settings.replicates, rng)[:, 0])
    critical = student(settings.level, units - 1) * math.sqrt(units / max(units - 1, 1))
    low, high = _bounds(value, values, critical)
    se, method = float(values.std(ddof=1)), "bootstrap"
    if math.isclose(low, high):
        # A flawless sample resamples flawlessly, so mismatched rows stand for the errors it may have missed.
        z = student(settings.level)
        flawed = sample.replicates([statistic], settings.replicates, rng, unseen_share(units, z))[:, 0]
        low, high = np.quantile(_defined(flawed), scipy.special.ndtr([-z, z]), method="weibull")
        method = "bootstrap-widened"
    if math.isnan(low) or math.isclose(low, high):
        return Estimate(value)
    return within(Estimate(value, low, high, se, method), min(low, value), max(high, value))


def _bounds(value: float, values: Floats, critical: float) -> tuple[float, float]:
    """The wider of the percentiles and Efron's BCa, whose acceleration is a sixth of the replicates' skew."""
    if not (spread := values.std()) > 0:
        return values[0], values[0]
    below = (np.sum(values < value) + np.sum(values <= value) + 1) / (2 * len(values) + 2)
    bias, acceleration = scipy.special.ndtri(below), np.mean(((values - values.mean()) / spread) ** 3) / 6
    ends = np.array([-critical, critical])
    corrected = bias + (bias + ends) / np.maximum(1 - acceleration * (bias + ends), 1e-9)
    bounds = np.quantile(values, scipy.special.ndtr(np.concatenate([ends, corrected])), method="weibull")
    return float(bounds.min()), float(bounds.max())


def paired_bootstrap(
    statistics: Sequence[Statistic], differences: Floats, sample: RowSample, settings: Settings
) -> tuple[Floats, Outcome]:
    """Each pair's variance over resamples that the two share, and Student's t-test with that variance."""
    values = sample.replicates(statistics, settings.replicates, np.random.default_rng(settings.seed))
    variances, skews = np.zeros((2, len(differences)))
    for pair, (first, second) in enumerate(zip(*np.triu_indices(len(statistics), 1), strict=True)):
        deviations = _defined(values[:, first] - values[:, second])
        deviations -= deviations.mean()
        variances[pair] = np.mean(deviations**2) * sample.units / max(sample.units - 1, 1)
        skews[pair] = np.mean((deviations / math.sqrt(variances[pair])) ** 3) if variances[pair] else 0.0
    degrees_of_freedom = np.full(len(differences), max(min(sample.units, settings.replicates) - 1, 1))
    # A difference that never varies may yet be one row's doing, and no difference at all has no evidence.
    se = np.maximum(np.sqrt(variances), np.maximum(np.abs(differences) / sample.units, np.finfo(float).tiny))
    return variances, studentised(differences, se, skews, degrees_of_freedom, settings.level)
