"""Intervals and tests that allow for how training runs vary, as well as for the test rows.

The two sources are independent, so their margins add in squares (Zou and Donner's 2008 method of variance
estimates recovery). Each keeps its own quantile, and so two runs that agree by chance cannot look precise.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import scipy

from steelyard.inference.answers import Comparison
from steelyard.inference.comparisons.tests import holm
from steelyard.inference.estimate import Estimate
from steelyard.inference.intervals.critical import student

# The p-value is searched for down to this, at which Student's quantile is still finite.
_LEAST_P = 1e-100


class RunSpread(NamedTuple):
    """The mean of a figure over the runs that have a value, their variance, and how many they are."""

    mean: float
    variance: float
    runs: int

    @classmethod
    def of(cls, values: Sequence[float | None]) -> "RunSpread":
        known = [value for value in values if value is not None]
        variance = float(np.var(known, ddof=1)) if len(known) > 1 else 0.0
        return cls(float(np.mean(known)) if known else math.nan, variance, len(known))

    @property
    def se(self) -> float:
        return math.sqrt(self.variance / max(self.runs, 1))

    def margin(self, level: float) -> float:
        """Half the width of Student's interval for the mean."""
        return float(student(level, self.runs - 1)) * self.se


def over_runs(on_rows: Estimate, value: float, spread: RunSpread, level: float) -> Estimate:
    """The interval that allows for the rows, moved to `value` and widened for the runs."""
    if math.isnan(on_rows.low) or not math.isfinite(value):
        return Estimate(value)
    below, above = (
        math.hypot(end - on_rows.value, spread.margin(level)) for end in (on_rows.low, on_rows.high)
    )
    method = "runs" if spread.runs > 1 else on_rows.method
    return Estimate(value, value - below, value + above, math.hypot(on_rows.se, spread.se), method)


def across_runs(
    on_rows: Sequence[Comparison],
    differences: Sequence[float],
    spreads: Sequence[tuple[RunSpread, RunSpread]],
    level: float,
    units: float,
) -> list[Comparison]:
    """Each paired test on the rows, moved to its new difference and widened for the two models' runs.

    `units` is how many independent rows or clusters the tests rest on.
    """
    tests = [_widened(*each, level, units) for each in zip(on_rows, differences, spreads, strict=True)]
    adjusted: list[Comparison] = []
    for _, group in groupby(tests, lambda test: test.metric):
        pairs = list(group)
        every_p = holm(np.array([pair.p for pair in pairs])).tolist()
        adjusted += [replace(pair, p_adjusted=p) for pair, p in zip(pairs, every_p, strict=True)]
    return adjusted


def _widened(
    test: Comparison, difference: float, spreads: tuple[RunSpread, RunSpread], level: float, units: float
) -> Comparison:
    se, degrees_of_freedom = _of_difference(*spreads)

    def margin(end: float, p: float) -> float:
        rows, runs = scipy.special.stdtrit([units - 1, degrees_of_freedom], p / 2)
        return math.hypot((end - test.difference) * rows / student(level, units - 1), se * runs)

    def past_zero(log_p: float) -> float:
        return margin(test.low if difference > 0 else test.high, math.exp(log_p)) - abs(difference)

    least = math.log(_LEAST_P)
    if math.isnan(past_zero(least)):
        p = math.nan
    elif past_zero(0.0) >= 0:
        p = 1.0
    else:
        p = math.exp(scipy.optimize.brentq(past_zero, least, 0.0)) if past_zero(least) > 0 else 0.0
    low, high = difference - margin(test.low, 1 - level), difference + margin(test.high, 1 - level)
    return replace(test, difference=difference, low=low, high=high, p=p, method="runs-t", rows_needed=None)


def _of_difference(first: RunSpread, second: RunSpread) -> tuple[float, float]:
    """The standard error of the difference of two means over runs, and its degrees of freedom."""
    fewer, more = sorted([first, second], key=lambda spread: spread.runs)
    if fewer.runs < 2:  # One run shows no spread, so it is taken to vary as the other model's runs do.
        return math.sqrt(more.variance + more.se**2), max(more.runs - 1, 1)
    se = math.hypot(fewer.se, more.se)
    # Welch's degrees of freedom are too many where the smaller sample is the one that agrees by chance.
    if fewer.runs < more.runs or not se:
        return se, fewer.runs - 1
    return se, (fewer.runs - 1) / ((fewer.se / se) ** 4 + (more.se / se) ** 4)
