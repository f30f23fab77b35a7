"""The interval of a mean, studentised and allowing for skew.

A skewed sample that misses its tail has both too low a mean and too low a variance. So, as in Wilson's
interval, each bound uses the variance that would hold there, which moves with the mean as the skew says.
"""

from typing import NamedTuple

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, either, estimate_of
from steelyard.inference.intervals.critical import critical, student, unseen_share
from steelyard.summaries.group_axis import Numbers
from steelyard.summaries.moments import Moments


class Mean(NamedTuple):
    """A mean, its standard error for independent rows, their effective number, and their skewness."""

    value: Numbers
    se: Numbers
    size: Numbers
    skewness: Numbers

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, moments: Moments) -> "Mean":
        squared_weight_sum, _, second, third, _ = moments.sums[..., 1, :].T
        size, variance = moments.size, second / squared_weight_sum
        se = np.sqrt(second * size / np.maximum(size - 1, 1)) / moments.weight_sum
        se, skewness = (
            np.where(variance > 0, each, 0.0) for each in (se, third / second / np.sqrt(variance))
        )
        return cls(moments.mean, se, size, skewness)

    def margins(
        self, level: float, design: Design, bounded: bool = False, longer_tail: Numbers = 0.0
    ) -> tuple[Numbers, Numbers]:
        """How far the interval goes below the mean, and how far above it."""
        t, skewness = critical(level, design, self.size - 1), abs(self.skewness)
        shift = (
            corrections.SKEW_SHIFT
            * student(level) ** 2
            * design.design_effect
            * skewness
            / np.sqrt(self.size)
        )
        # A very skewed sample understates its population's skew, unless the values have a ceiling.
        hidden = 1.0 if bounded else np.clip(skewness - 1, 1.0, corrections.HIDDEN_SKEW) + longer_tail
        short = self.se * (np.hypot(shift / 2, t) - shift / 2)
        long = self.se * (np.hypot(shift * hidden, t) + shift * hidden)
        return np.where(self.skewness >= 0, short, long), np.where(self.skewness >= 0, long, short)


def estimate_mean(moments: Moments, level: float, design: Design = INDEPENDENT) -> Estimate:
    """The mean of values of either sign. If all are zero, it allows for unseen ones of size 1."""
    mean = Mean.of(moments)
    unseen = np.where(mean.value, abs(mean.value), 1.0) * unseen_share(mean.size, critical(level, design))
    below, above = np.where(mean.se, mean.margins(level, design), unseen)
    return either(
        moments.weight_sum > 0, _estimate(mean, mean.value - below, mean.value + above, design), Estimate()
    )


@np.errstate(all="ignore")
def estimate_loss(
    mean: Mean, level: float, design: Design, blunder: Numbers, bounded: bool = False
) -> Estimate:
    """The mean of values that cannot be negative. It allows for unseen rows that each cost `blunder`."""
    value = mean.value
    # With no known cost of a blunder, a loss that rests on a few rows may have missed a far larger one.
    excess_skew = np.maximum(mean.skewness - 1 - corrections.HIDDEN_SKEW, 0)
    longer_tail = np.where(
        blunder, 0.0, np.fmax(corrections.FEW_ROWS_TAIL * excess_skew * ratio(mean.se, value), 0)
    )
    below, above = mean.margins(level, design, bounded, longer_tail)
    unseen = unseen_share(mean.size, critical(level, design))
    high = value + np.maximum(above, unseen * np.maximum(value, blunder - value))
    # Where the lower margin would pass zero, it is as long as the upper one on the scale of logarithms.
    low = np.fmax(value - below, value * ratio(value, high))
    return _estimate(mean, np.minimum(low, value * (1 - unseen)), high, design)


def estimate_mean_error(moments: Moments, unit: Numbers, level: float, design: Design) -> Estimate:
    """The mean size of an error. If all are zero, it allows for unseen errors of the size `unit`."""
    return estimate_loss(Mean.of(moments), level, design, blunder=np.where(moments.mean, 0.0, unit))


def _estimate(mean: Mean, low: Numbers, high: Numbers, design: Design) -> Estimate:
    return estimate_of(mean.value, low, high, mean.se * design.design_effect**0.5, "skew-t")
