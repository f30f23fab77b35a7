"""From a difference and its spread to an interval and a p-value that agree."""

import math
from typing import Any, NamedTuple

import numpy as np
import scipy

from steelyard.inference import corrections
from steelyard.inference.comparisons.spread import PairSpread
from steelyard.inference.influence import RowTotals
from steelyard.rows.column import Array, Floats

_POWER = 0.8


class Outcome(NamedTuple):
    """What a paired test found: the bounds of the difference and its p, for each pair of models."""

    low: Floats
    high: Floats
    p: Floats

    def fields(self, widest: float) -> list[dict[str, Any]]:
        """The fields of each pair's `Comparison`. No difference is past `widest`, the metric's range."""
        table = np.array([np.maximum(self.low, -widest), np.minimum(self.high, widest), self.p, holm(self.p)])
        return [dict(zip(("low", "high", "p", "p_adjusted"), pair, strict=True)) for pair in table.T.tolist()]


def paired_t(
    differences: Floats, spread: PairSpread, level: float, in_steps: bool = False, heavy_tailed: bool = False
) -> Outcome:
    """Student's t-test on the influences, with room for the disagreements that the sample may have missed."""
    variance, skew, effective_terms, degrees_of_freedom, unseen = spread
    # Counts move in whole steps, of which a sample may show too few. A row or two show little of any metric.
    padded = variance + unseen * np.where(in_steps | (variance == 0), 1, degrees_of_freedom**-2.0)
    se = np.sqrt(padded)
    if heavy_tailed:
        se *= 1 + corrections.HEAVY_TAIL_MARGIN / np.sqrt(np.maximum(effective_terms, 1))
    return studentised(differences, se, skew * (variance / padded) ** 1.5, degrees_of_freedom, level)


def mcnemar_on_rows(
    differences: Floats, spread: PairSpread, totals: RowTotals, level: float
) -> tuple[str, Outcome] | None:
    """McNemar's test of a share of right rows, with its name. It does not apply to unequal weights."""
    count = totals.rows
    if not totals.weigh_alike:
        return None
    lead = np.rint(differences * count)
    discordant = spread.variance / (1 + 1 / spread.degrees_of_freedom) * count**2 + lead**2 / count
    behind = np.rint((discordant - lead) / 2)
    return "mcnemar-midp", mcnemar(behind + lead, behind, count, level)


def studentised(
    difference: Floats, se: Floats, skew: Floats, degrees_of_freedom: Floats, level: float
) -> Outcome:
    """Student's t. Towards a long tail the variance grows, as in a score test."""
    growth = corrections.TAIL_GROWTH * skew
    t = np.abs(difference) / se
    t /= np.sqrt(1 + t * np.maximum(-np.sign(difference) * growth, 0))
    quantile = scipy.special.stdtrit(degrees_of_freedom, (1 + level) / 2)

    def margin(side: int) -> Floats:
        stretch = np.maximum(side * growth, 0) * quantile**2 / 2
        whole: Floats = se * (stretch + np.hypot(stretch, quantile))
        return whole

    p = 2 * scipy.special.stdtr(degrees_of_freedom, -t)
    return Outcome(difference - margin(-1), difference + margin(1), p)


def mcnemar(ahead: Floats, behind: Floats, rows: int, level: float) -> Outcome:
    """The mid-p test on the rows that only one model gets right, and Bonett and Price's adjusted interval."""
    fewer, more = np.minimum(ahead, behind), np.maximum(ahead, behind)
    below = np.where(fewer > 0, scipy.special.betainc(more + 1, fewer, 0.5), 0)
    p = np.where(fewer == more, 1, scipy.special.betainc(more, fewer + 1, 0.5) + below)
    z = scipy.special.ndtri((1 + level) / 2)
    size, centre = (more - fewer) / rows, (more - fewer) / (rows + 2)
    margin = z * np.sqrt(((more + fewer + 2) / (rows + 2) - centre**2) / (rows + 2))
    near, far = np.minimum(centre - margin, size), np.maximum(centre + margin, size)
    # On the borderline the two can differ, and there the test places the nearer bound.
    with np.errstate(divide="ignore", invalid="ignore"):
        by_test = size * (1 - z / np.abs(scipy.special.ndtri(p / 2)))
    near = np.where((near > 0) == (p < 1 - level), near, by_test)
    leads = ahead >= behind
    return Outcome(np.where(leads, near, -far), np.where(leads, far, -near), p)


def holm(p: Floats) -> Floats:
    """Holm's adjustment, which keeps the chance of any false claim among the pairs within the level."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def rows_needed(
    difference: Floats, variance: Floats, undecided: Array, rows: int, level: float
) -> list[int | None]:
    """For each undecided pair, how many rows would tell the two apart if their difference were real."""
    critical = scipy.special.ndtri(1 - (1 - level) / 2 / max(undecided.sum(), 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        seen = np.minimum(np.abs(difference) / np.sqrt(variance), critical)
    wanted = critical + scipy.special.ndtri(_POWER)
    return [
        roughly(rows * (wanted / z) ** 2) if is_open and z > 1e-6 else None
        for z, is_open in zip(seen, undecided, strict=True)
    ]


def roughly(count: float) -> int:
    """Rounded up to two digits, since it is no more exact than that."""
    unit: int = 10 ** max(int(math.log10(count)) - 1, 0)
    return math.ceil(count / unit) * unit
