"""How many standard errors an interval reaches, and what every interval promises."""

import math
from functools import lru_cache
from statistics import NormalDist

import scipy  # It loads `scipy.special` on first use, and the plots need only the normal quantile.

from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings


@lru_cache(maxsize=4096)
def student(level: float, degrees_of_freedom: float = math.inf) -> float:
    """The two-sided quantile of Student's t, which is the normal one at infinite freedom."""
    tail = min((1 - level) / 2, 0.5 - 1e-9)  # A level near 0 must not round to a quantile of 0.
    if degrees_of_freedom == math.inf:
        return -NormalDist().inv_cdf(tail)
    return -float(scipy.special.stdtrit(max(degrees_of_freedom, 1.0), tail))


def critical(level: float, design: Design = INDEPENDENT, degrees_of_freedom: float = math.inf) -> float:
    """The reach of an interval, in the standard errors that independent rows would have."""
    return student(level, min(degrees_of_freedom, design.degrees_of_freedom)) * math.sqrt(
        design.design_effect
    )


def student_or_nan(settings: Settings, degrees_of_freedom: float = math.inf) -> float:
    """NaN where no interval is wanted, so that bounds made from it are NaN too."""
    return math.nan if settings.interval == "none" else student(settings.level, degrees_of_freedom)


def unseen_share(size: float, z: float) -> float:
    """The share of rows that a sample of this size may have missed altogether: Wilson's bound at zero."""
    return z * z / (size + z * z)


def within(estimate: Estimate, lowest: float, highest: float) -> Estimate:
    """The estimate with an interval that holds it, stays in the range and, despite rounding, has a width."""
    value = estimate.value
    low = min(estimate.low, math.nextafter(value, -math.inf))
    high = max(estimate.high, math.nextafter(value, math.inf))
    low, high = max(low, min(lowest, value)), min(high, max(highest, value))
    return Estimate(value, float(low), float(high), float(estimate.se), estimate.method)
