"""From a difference and its spread to an interval and a p-value that agree."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from steelyard.rows.column import Floats

_POWER = 0.8


class Outcome(NamedTuple):
    """Each field has a value for each pair."""

    low: Floats
    high: Floats
    p: Floats


def studentised(difference: Floats, se: Floats, skew: Floats, freedom: Floats, level: float) -> Outcome:
    """Student's t, or the same after Hall's (1992) transformation for skew, whichever claims less."""
    bend, t = skew / 3, difference / se
    straightened = t + bend * t**2 + bend**2 * t**3 / 3 + bend / 2
    weaker = np.maximum(np.minimum(np.abs(t), straightened * np.sign(t)), 0)
    quantile = special.stdtrit(freedom, (1 + level) / 2)

    def margin(side: int) -> Floats:
        target = side * quantile - bend / 2
        root = np.cbrt(1 + 3 * bend * target)
        widest: Floats = se * np.maximum(side * 3 * target / (root**2 + root + 1), quantile)
        return widest

    return Outcome(difference - margin(1), difference + margin(-1), 2 * special.stdtr(freedom, -weaker))


def mcnemar(ahead: Floats, behind: Floats, rows: int, level: float) -> Outcome:
    """The mid-p test on the rows that only one model gets right, and Bonett and Price's adjusted interval."""
    fewer, more = np.minimum(ahead, behind), np.maximum(ahead, behind)
    below = np.where(fewer > 0, special.betainc(more + 1, fewer, 0.5), 0)
    p = np.where(fewer == more, 1, special.betainc(more, fewer + 1, 0.5) + below)
    z, size, centre = special.ndtri((1 + level) / 2), (more - fewer) / rows, (more - fewer) / (rows + 2)
    margin = z * np.sqrt(((more + fewer + 2) / (rows + 2) - centre**2) / (rows + 2))
    near, far = np.minimum(centre - margin, size), np.maximum(centre + margin, size)
    # On the borderline the two can differ, and there the test places the nearer bound.
    with np.errstate(divide="ignore", invalid="ignore"):
        near = np.where((near > 0) == (p < 1 - level), near, size * (1 - z / _z_of(p)))
    leads = ahead >= behind
    return Outcome(np.where(leads, near, -far), np.where(leads, far, -near), p)


def _z_of(p: Floats) -> Floats:
    z: Floats = -special.ndtri(p / 2)
    return z


def holm(p: Floats) -> Floats:
    """Holm's adjustment, which keeps the chance of any false claim among the pairs within the level."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def rows_needed(p: Floats, adjusted: Floats, rows: int, level: float) -> list[int | None]:
    """For each pair that these rows cannot tell apart: how many would, were the gap real."""
    undecided = adjusted >= 1 - level
    wanted = special.ndtri(1 - (1 - level) / 2 / max(undecided.sum(), 1)) + special.ndtri(_POWER)
    return [
        _roughly(rows * (wanted / z) ** 2) if is_open and z > 1e-6 else None
        for z, is_open in zip(_z_of(p).tolist(), undecided, strict=True)
    ]


def _roughly(count: float) -> int:
    """Rounded up to two digits, since it is no more exact than that."""
    unit: int = 10 ** max(int(math.log10(count)) - 1, 0)
    return math.ceil(count / unit) * unit
