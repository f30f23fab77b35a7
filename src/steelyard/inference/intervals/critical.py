"""The critical values of intervals, and the guarantees that every interval keeps."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np
import scipy  # It loads `scipy.special` on first use, and the plots need only the normal quantile.

from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings, either
from steelyard.summaries.group_axis import Numbers, plain_numbers


@lru_cache(maxsize=4096)
def _quantile(level: float, degrees_of_freedom: float) -> float:
    tail = min((1 - level) / 2, 0.5 - 1e-9)  # A level near 0 must not round to a quantile of 0.
    if degrees_of_freedom == math.inf:
        return -NormalDist().inv_cdf(tail)
    return -float(scipy.special.stdtrit(max(degrees_of_freedom, 1.0), tail))


_quantiles = np.frompyfunc(_quantile, 2, 1)


def student(level: float, degrees_of_freedom: Numbers = math.inf) -> Numbers:
    """The two-sided quantile of Student's t. With infinite degrees of freedom it is the normal one."""
    return plain_numbers(np.asarray(_quantiles(level, degrees_of_freedom), float))


def critical(level: float, design: Design = INDEPENDENT, degrees_of_freedom: Numbers = math.inf) -> Numbers:
    """How far an interval extends, counted in the standard errors that independent rows would have."""
    t = student(level, np.minimum(degrees_of_freedom, design.degrees_of_freedom))
    return t * design.design_effect**0.5


def student_or_nan(settings: Settings, degrees_of_freedom: float = math.inf) -> float:
    """Student's quantile, or NaN where no interval is wanted, so that bounds made from it are NaN too."""
    return math.nan if settings.interval == "none" else float(student(settings.level, degrees_of_freedom))


def unseen_share(size: Numbers, z: Numbers) -> Numbers:
    """The share of rows that a sample of this size may have missed altogether: Wilson's bound at zero."""
    return z * z / (size + z * z)


@np.errstate(under="ignore")
def within(estimate: Estimate, lowest: float, highest: float) -> Estimate:
    """The estimate with an interval that holds its value, stays in the range, and has a width.

    A value that is not finite, or has no lower bound, is left without an interval.
    """
    value = estimate.value
    low = np.maximum(np.minimum(estimate.low, np.nextafter(value, -np.inf)), np.minimum(lowest, value))
    high = np.minimum(np.maximum(estimate.high, np.nextafter(value, np.inf)), np.maximum(highest, value))
    bounded = Estimate(value, low, high, estimate.se, estimate.method)
    return either(np.isfinite(value) & ~np.isnan(low), bounded, Estimate(value))
