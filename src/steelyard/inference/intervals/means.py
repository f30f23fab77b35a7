"""The interval of a mean, studentised and allowing for skew.

A skewed sample that misses its tail has both too low a mean and too low a variance. So, as in Wilson's
interval, each bound uses the variance that would hold there, which moves with the mean as the skew says.
"""

import math
from typing import NamedTuple

from steelyard.inference.estimate import INDEPENDENT, Design, Estimate
from steelyard.inference.intervals.critical import critical, student, unseen_share
from steelyard.summaries.moments import Moments

_MOST_HIDDEN = 3.0
# Where a few rows carry a loss, the skewness beyond that limit counts this many times its relative error.
_FEW_ROWS_TAIL = 3.0


class Mean(NamedTuple):
    """A mean, its standard error for independent rows, their effective number, and their skewness."""

    value: float
    se: float
    size: float
    skewness: float

    @classmethod
    def of(cls, moments: Moments) -> "Mean":
        squared_weight_sum, _, second, third = moments.sums[1, :4].tolist()
        size = moments.size
        if second / squared_weight_sum <= 0:
            return cls(moments.mean, 0.0, size, 0.0)
        se = math.sqrt(second * size / max(size - 1, 1)) / moments.weight_sum
        return cls(moments.mean, se, size, third / second / math.sqrt(second / squared_weight_sum))

    def reaches(
        self, level: float, design: Design, bounded: bool = False, more_hidden: float = 0.0
    ) -> tuple[float, float]:
        """How far the interval goes below the mean, and above it."""
        t = critical(level, design, self.size - 1)
        skewness = abs(self.skewness)
        lean = student(level) ** 2 * design.design_effect * skewness / math.sqrt(self.size) / 2
        # A very skewed sample understates its population's skew, unless the values have a ceiling.
        hidden = 1.0 if bounded else min(max(skewness - 1, 1.0), _MOST_HIDDEN) + more_hidden
        short = self.se * (math.hypot(lean / 2, t) - lean / 2)
        long = self.se * (math.hypot(lean * hidden, t) + lean * hidden)
        return (short, long) if self.skewness >= 0 else (long, short)


def estimate_mean(
    moments: Moments, level: float, design: Design = INDEPENDENT, unit: float = 1.0
) -> Estimate:
    """For values of either sign. Where all are zero, the interval allows for unseen ones of size `unit`."""
    if not moments.weight_sum:
        return Estimate()
    mean = Mean.of(moments)
    below, above = mean.reaches(level, design)
    if not mean.se:
        below = above = (abs(mean.value) or unit) * unseen_share(mean.size, critical(level, design))
    return _estimate(mean, mean.value - below, mean.value + above, design)


def estimate_loss(
    mean: Mean, level: float, design: Design, blunder: float, bounded: bool = False
) -> Estimate:
    """For values that cannot be negative. The interval allows for unseen rows that each cost `blunder`."""
    value = mean.value
    more_hidden = 0.0
    if value and not blunder:
        # With no known cost of a blunder, a loss that rests on a few rows may have missed a far larger one.
        more_hidden = _FEW_ROWS_TAIL * max(mean.skewness - 1 - _MOST_HIDDEN, 0) * mean.se / value
    below, above = mean.reaches(level, design, bounded, more_hidden)
    unseen = unseen_share(mean.size, critical(level, design))
    high = value + max(above, unseen * value, unseen * (blunder - value))
    # Where the lower reach would pass zero, it is as long as the upper one on the scale of logarithms.
    low = max(value - below, value * (value / high)) if high else 0.0
    return _estimate(mean, min(low, value * (1 - unseen)), high, design)


def estimate_mean_error(moments: Moments, unit: float, level: float, design: Design) -> Estimate:
    """For errors with no known worst size. Where all are zero, it allows for unseen ones of size `unit`."""
    return estimate_loss(Mean.of(moments), level, design, blunder=0.0 if moments.mean else unit)


def _estimate(mean: Mean, low: float, high: float, design: Design) -> Estimate:
    return Estimate(mean.value, low, high, mean.se * math.sqrt(design.design_effect), "skew-t")
