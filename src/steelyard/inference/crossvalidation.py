"""Intervals and tests for models that were fitted again for each fold."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import scipy

from steelyard.inference import corrections
from steelyard.inference.answers import Comparison
from steelyard.inference.comparisons.tests import studentised
from steelyard.inference.estimate import Estimate
from steelyard.inference.intervals.critical import student, within
from steelyard.inference.intervals.proportions import wilson

# Each metric's value in each fold, by model and then by key. None stands for an undefined value.
FoldValues = Mapping[str, Mapping[str, Sequence[float | None]]]


def nominal_level(level: float, features: int, training_rows: float) -> float:
    """The level to ask of methods for independent rows, so that they reach `level` on out-of-fold rows.

    Row i helps to predict row j, and row j helps to predict row i, so their losses are correlated. That
    doubles the variance for a model that has fitted only noise. Least squares is less stable still as the
    number of features nears that of the training rows: the factor is then about 1 / (1 − their ratio).
    """
    fewer, more = sorted([features, training_rows])
    least, most = corrections.CROSS_VALIDATION_DESIGN_EFFECTS
    design_effect = max(1 / max(1 - fewer / more, 1 / most), least)
    reach = student(level) * math.sqrt(design_effect)
    return max(level, min(math.erf(reach / math.sqrt(2)), 1 - 1e-12))


def across_folds(
    on_rows: Sequence[Comparison],
    folds: FoldValues,
    test_per_train: float,
    level: float,
    nominal: float,
    widest: Callable[[str], float],
) -> list[Comparison]:
    """Nadeau and Bengio's (2003) corrected t-test, which allows for overlapping training sets.

    `on_rows` are the paired tests of the pooled predictions, at the `nominal` level. Their variance is a
    floor, since a few folds can agree by chance. It is all there is where the folds are too small to have
    a value. `widest` gives the width of a metric's range.
    """
    comparisons: list[Comparison] = []
    for key, group in groupby(on_rows, lambda pair: pair.metric):
        pairs = list(group)
        differences = [_differences(folds[pair.a][key], folds[pair.b][key]) for pair in pairs]
        counts = np.array([len(each) for each in differences], float)
        se = np.array([pair.high - pair.low for pair in pairs]) / 2 / student(nominal)
        if corrected := counts.min() > 1:
            degrees_of_freedom = counts - 1
            variance = np.array([np.var(each, ddof=1) for each in differences]) * (
                1 / counts + test_per_train
            )
            # The floor is on the interval's width, so it is put on the scale of the t that will multiply it.
            floor = se * student(level) / scipy.special.stdtrit(degrees_of_freedom, (1 + level) / 2)
            se = np.maximum(np.sqrt(variance), floor)
        else:
            se, degrees_of_freedom = se * student(nominal) / student(level), np.full(len(pairs), np.inf)
        difference = np.array([pair.difference for pair in pairs])
        outcomes = studentised(difference, se, np.zeros(len(pairs)), degrees_of_freedom, level)
        comparisons += [
            replace(pair, method="corrected-t" if corrected else pair.method, rows_needed=None, **outcome)
            for pair, outcome in zip(pairs, outcomes.fields(widest(key)), strict=True)
        ]
    return comparisons


def _differences(first: Sequence[float | None], second: Sequence[float | None]) -> list[float]:
    return [a - b for a, b in zip(first, second, strict=True) if a is not None and b is not None]


class FoldAucs:
    """An AUC in each fold that has one, beside the AUC of all the folds' rows pooled.

    Each fold's model has a scale of its own, so only the mean over the folds estimates a model's AUC.
    """

    def __init__(self, pooled: float, values: Sequence[float | None], rows: Sequence[int]) -> None:
        defined = [(value, count) for value, count in zip(values, rows, strict=True) if value is not None]
        self.pooled, self.folds = pooled, len(defined)
        aucs = [value for value, _ in defined]
        self.mean = float(np.mean(aucs)) if self.folds > 1 else math.nan
        self.se = float(np.std(aucs, ddof=1)) / math.sqrt(self.folds) if self.folds > 1 else math.nan
        # An AUC is a share of pairs of rows, and a fold has no more pairs than this.
        self.pairs = sum(count * count // 4 for _, count in defined)

    @property
    def can_be_pooled(self) -> bool:
        """Whether the scores of different folds can be ranked together.

        Taking positives out for a test makes the training part poorer in them, and the model's scores lower.
        With small or uneven folds, that ranks the positives last.
        """
        return self.mean - self.pooled <= corrections.POOLED_AUC_LOSS + self.se

    def interval(self, level: float) -> tuple[float, float]:
        """The bounds of the mean from the folds alone. They have a width even if all the folds agree."""
        z = student(level)
        low, high = wilson(self.mean, self.pairs, z)
        return min(self.mean - z * self.se, low), max(self.mean + z * self.se, high)

    def estimate(self, pooled: Estimate, level: float) -> Estimate:
        """The mean, with the pooled AUC's interval moved there and widened to hold the folds' own."""
        if math.isnan(self.mean) or math.isnan(pooled.low):
            return Estimate(self.mean)
        (low, high), shift = self.interval(level), self.mean - self.pooled
        low, high = min(low, pooled.low + shift), max(high, pooled.high + shift)
        return within(Estimate(self.mean, low, high, max(pooled.se, self.se), "fold-mean"), 0.0, 1.0)
