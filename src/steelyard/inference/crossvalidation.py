"""Comparing models that were fitted again for each fold."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import scipy

from steelyard.inference.answers import Comparison
from steelyard.inference.comparisons.tests import studentised
from steelyard.inference.estimate import Estimate
from steelyard.inference.intervals.critical import within

FoldValues = Mapping[str, Mapping[str, Sequence[float | None]]]


def across_folds(
    on_rows: Sequence[Comparison],
    folds: FoldValues,
    test_per_train: float,
    level: float,
    widest: Callable[[str], float],
) -> list[Comparison]:
    """Nadeau and Bengio's (2003) corrected t-test, which allows for overlapping training sets.

    `on_rows` are the paired tests of the pooled predictions, which take the fitted models as given. Their
    variance is a floor, since a few folds can agree by chance. `widest` gives the width of a metric's range.
    """
    comparisons: list[Comparison] = []
    for key, alike in groupby(on_rows, lambda pair: pair.metric):
        gaps = {pair: _gaps(folds[pair.a][key], folds[pair.b][key]) for pair in alike}
        pairs = [pair for pair in gaps if len(gaps[pair]) > 1]
        if len(pairs) < len(gaps):  # Folds too small for this metric leave only the test on the rows.
            comparisons += gaps
            continue
        counts = np.array([len(gaps[pair]) for pair in pairs], float)
        corrected = np.array([np.var(gaps[pair], ddof=1) for pair in pairs]) * (1 / counts + test_per_train)
        # The floor is a half-width, so it is put on the scale of the t that will multiply it.
        half_widths = np.array([pair.high - pair.low for pair in pairs]) / 2
        floor = half_widths / scipy.special.stdtrit(counts - 1, (1 + level) / 2)
        difference, se = np.array([pair.difference for pair in pairs]), np.maximum(np.sqrt(corrected), floor)
        outcomes = studentised(difference, se, np.zeros(len(pairs)), counts - 1, level).fields(widest(key))
        comparisons += [
            replace(pair, method="corrected-t", rows_needed=None, **outcome)
            for pair, outcome in zip(pairs, outcomes, strict=True)
        ]
    return comparisons


def mean_over_folds(pooled: Estimate, values: Sequence[float | None], level: float) -> Estimate:
    """The folds' mean of a share, with the pooled interval moved there and widened to the folds' spread.

    Where most folds are too small to have a value, the pooled estimate is all there is.
    """
    defined = [value for value in values if value is not None]
    if 2 * len(defined) <= len(values):
        return pooled
    mean = float(np.mean(defined))
    if math.isnan(pooled.low):
        return Estimate(mean)
    se = float(np.std(defined, ddof=1)) / math.sqrt(len(defined))
    spread = float(scipy.special.ndtri((1 + level) / 2)) * se
    low, high = mean - max(pooled.value - pooled.low, spread), mean + max(pooled.high - pooled.value, spread)
    return within(Estimate(mean, low, high, max(pooled.se, se), "fold-mean"), 0.0, 1.0)


def _gaps(first: Sequence[float | None], second: Sequence[float | None]) -> list[float]:
    return [a - b for a, b in zip(first, second, strict=True) if a is not None and b is not None]
