"""Comparing models that were fitted again for each fold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from scipy import special

from steelyard.formulas.registry import METRICS
from steelyard.inference.answers import Comparison
from steelyard.inference.comparisons.tests import holm, studentised

FoldValues = Mapping[str, Mapping[str, Sequence[float | None]]]


def across_folds(
    on_rows: Sequence[Comparison], folds: FoldValues, test_per_train: float, level: float
) -> list[Comparison]:
    """Nadeau and Bengio's (2003) corrected t-test, which allows for overlapping training sets.

    `on_rows` are the paired tests of the pooled predictions, which take the fitted models as given. Their
    variance is a floor, since a few folds can agree by chance.
    """
    comparisons = []
    for key, alike in groupby(on_rows, lambda pair: pair.metric):
        gaps = {pair: _gaps(folds[pair.a][key], folds[pair.b][key]) for pair in alike}
        pairs = [pair for pair in gaps if len(gaps[pair]) > 1]
        if not pairs:
            continue
        counts = np.array([len(gaps[pair]) for pair in pairs], float)
        corrected = np.array([np.var(gaps[pair], ddof=1) for pair in pairs]) * (1 / counts + test_per_train)
        # The floor is a half-width, so it is put on the scale of the t that will multiply it.
        floor = (
            np.array([pair.high - pair.low for pair in pairs])
            / 2
            / special.stdtrit(counts - 1, (1 + level) / 2)
        )
        difference, se = np.array([pair.difference for pair in pairs]), np.maximum(np.sqrt(corrected), floor)
        low, high, p = studentised(difference, se, np.zeros(len(pairs)), counts - 1, level)
        widest = METRICS[key].high - METRICS[key].low
        numbers = np.array([np.maximum(low, -widest), np.minimum(high, widest), p, holm(p)]).T.tolist()
        comparisons += [
            replace(
                pair, low=low, high=high, p=p, p_adjusted=adjusted, method="corrected-t", rows_needed=None
            )
            for pair, (low, high, p, adjusted) in zip(pairs, numbers, strict=True)
        ]
    return comparisons


def _gaps(first: Sequence[float | None], second: Sequence[float | None]) -> list[float]:
    return [a - b for a, b in zip(first, second, strict=True) if a is not None and b is not None]
