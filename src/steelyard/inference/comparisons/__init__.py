"""Which model is better: paired tests on the same rows, for every pair of models."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import scipy

from steelyard.inference.answers import Comparison
from steelyard.inference.comparisons.tests import Outcome, holm, rows_needed
from steelyard.inference.influence import ModelRows
from steelyard.rows.column import Floats

# A difference this small beside the values is rounding.
_ROUNDING = 1e-13


def pair_differences(values: Floats) -> Floats:
    """The first value less the second, for every pair in order."""
    first, second = (values[side] for side in np.triu_indices(len(values), 1))
    return np.where(np.abs(first - second) > _ROUNDING * np.abs(first), first - second, 0)


def comparisons_of(
    models: Sequence[ModelRows],
    key: str,
    method: str,
    differences: Floats,
    variances: Floats,
    outcome: Outcome,
    level: float,
    *,
    scale: Floats | float = 1.0,
    widest: float = math.inf,
) -> list[Comparison]:
    """The record of each pair's test. The tested differences are `scale` times those of the metric `key`."""
    needed = rows_needed(differences, variances, holm(outcome.p) >= 1 - level, models[0].totals.rows, level)
    low, high = np.sort([outcome.low / scale, outcome.high / scale], axis=0)
    outcomes = Outcome(low, high, outcome.p).fields(widest)
    pairs, shown = combinations([model.name for model in models], 2), (differences / scale + 0.0).tolist()
    return [
        Comparison(a=a, b=b, metric=key, difference=difference, method=method, rows_needed=rows, **fields)
        for (a, b), difference, fields, rows in zip(pairs, shown, outcomes, needed, strict=True)
    ]


def more_cautious(plain: Sequence[Comparison], blocked: Sequence[Comparison]) -> list[Comparison]:
    """For each pair, the larger p and the wider bounds of its own test and of that on blocks of time."""
    p = np.fmax([test.p for test in plain], [test.p for test in blocked])
    return [
        replace(
            one,
            low=float(np.fmin(one.low, other.low)),
            high=float(np.fmax(one.high, other.high)),
            p=larger,
            p_adjusted=adjusted,
            method="time-blocks",
            rows_needed=None,  # It may take more time, and not just more rows.
        )
        for one, other, larger, adjusted in zip(plain, blocked, p.tolist(), holm(p).tolist(), strict=True)
    ]


def allowing_for_bins(tests: Sequence[Comparison], errors: Floats, level: float) -> list[Comparison]:
    """The tests where each model's value may be off by up to its error, in the direction that misleads."""
    slack = np.add.outer(errors, errors)[np.triu_indices(len(errors), 1)]
    difference, low, high, own = np.array(
        [(test.difference, test.low, test.high, test.p) for test in tests]
    ).T
    # The standard error towards zero is read from the interval, so that p and the interval still agree.
    se = np.where(difference > 0, difference - low, high - difference) / scipy.special.ndtri((1 + level) / 2)
    p = np.fmax(own, 2 * scipy.special.ndtr(-np.maximum(np.abs(difference) - slack, 0) / se))
    fields = Outcome(low - slack, high + slack, p).fields(math.inf)
    return [
        replace(test, **own, method="binned-t", rows_needed=None)
        for test, own in zip(tests, fields, strict=True)
    ]
