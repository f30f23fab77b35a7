"""Values and intervals for one point of the ROC curve, and for the area under its first part.

The curve joins its points by straight lines, so rows with equal scores count in proportion, as in pROC.
"""

import math
from typing import NamedTuple

import numpy as np

from steelyard.inference import corrections
from steelyard.inference.estimate import Design, Estimate
from steelyard.inference.intervals.critical import critical
from steelyard.inference.intervals.proportions import variance_scale, wilson
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.moments import Moments
from steelyard.summaries.quantiles import ROUNDING
from steelyard.summaries.ranks import Ranking, Ranks

NEGATIVE, POSITIVE = 0, 1


class RocPoint(NamedTuple):
    """A point that flags all rows above `cutoff`, and the share `tied` of those on it.

    `rates` holds the false and the true positive rate.
    """

    cutoff: Floats
    tied: Floats
    rates: Floats

    @classmethod
    def where(cls, ranking: Ranking, code: int, rates: Floats) -> "RocPoint":
        """The points that flag these shares of one class. Where several do, the best for the other class."""
        totals = ranking.whole.weight_sum
        slack = ROUNDING if code == NEGATIVE else -ROUNDING
        cutoff = ranking.cutoffs(np.clip(rates + slack, ROUNDING, 1 + slack) * totals[code], [code])
        reached = ranking.flagged(np.concatenate([np.nextafter(cutoff, np.inf), cutoff])).weight_sum
        above, through = np.split(reached / totals[:, None], 2, axis=1)
        tied = _share_of_step(rates, above[code], through[code])
        return cls(cutoff, tied, above + tied * (through - above))

    def flags(self, scores: Array) -> Floats:
        """How much of each row the first point flags."""
        flags: Floats = (scores > self.cutoff[0]) + self.tied[0] * (scores == self.cutoff[0])
        return flags


def _share_of_step(rate: Floats | float, start: Floats, end: Floats) -> Floats:
    """How much of the step from `start` to `end` lies below `rate`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        shares: Floats = np.nan_to_num((rate - start) / (end - start)).clip(0, 1)
    return shares


def nearby_points(ranking: Ranking, code: int, rate: float, z: float) -> RocPoint:
    """The point that flags this share of a class, and those at the two ends of that share's interval."""
    size = float(effective_size(*ranking.whole)[code])
    return RocPoint.where(ranking, code, np.array([rate, *wilson(rate, size, z)]))


def estimate_rate_at(ranking: Ranking, code: int, rate: float, level: float, design: Design) -> Estimate:
    """The share flagged of the other class, where `rate` of this class is.

    Two errors add in squares (Zou and Donner, 2008): that of the share itself, and that of the threshold.
    """
    z, sizes = critical(level, design), effective_size(*ranking.whole).tolist()
    # The true threshold lies between the order statistics that a sign test would not reject.
    margin = z * math.sqrt(rate * (1 - rate) / sizes[code])
    rates = np.array([rate, rate - margin - 1 / sizes[code], rate + margin])
    found = RocPoint.where(ranking, code, rates).rates[1 - code]
    value, lower, higher = np.select([rates < 0, rates > 1], [0, 1], found).tolist()
    low, high = wilson(value, sizes[1 - code], z)
    below, above = math.hypot(value - low, value - lower), math.hypot(high - value, higher - value)
    se = (below + above) / (2 * z) * math.sqrt(design.design_effect)
    return Estimate(value, max(value - below, 0), min(value + above, 1), se, "roc-point")


class PartialArea(NamedTuple):
    """The area under the ROC curve up to the false positive rate `limit`, where the curve reaches `end`.

    The area is the positives' mean of one term a row. The negatives' terms tell how each moves it.
    """

    ranking: Ranking
    limit: float
    end: RocPoint

    @classmethod
    def of(cls, ranking: Ranking, limit: float) -> "PartialArea":
        return cls(ranking, limit, RocPoint.where(ranking, NEGATIVE, np.array([limit])))

    def terms(self, part: Ranks, truth: Array, scores: Floats) -> Floats:
        """The term of each of these rows, whose scores lie within this part of the ranking."""
        terms, (inside,) = np.zeros(len(scores)), (scores >= self.end.cutoff[0]).nonzero()
        above, through = (
            (part.flagged_here(cutoffs).weight_sum + part.weight_above[:, None]) / part.weight_in_all[:, None]
            for cutoffs in (np.nextafter(scores[inside], np.inf), scores[inside])
        )
        share = _share_of_step(self.limit, above[NEGATIVE], through[NEGATIVE])
        fpr, tpr = above + share * (through - above) / 2
        terms[inside] = share * np.where(truth[inside], self.limit - fpr, tpr - self.end.rates[POSITIVE])
        return terms

    def moments(self) -> list[Moments]:
        """The moments of the terms of the negatives, and of the positives."""
        # Without its ranking, the work is small enough to send to an engine.
        alone = self._replace(ranking=None)  # type: ignore[arg-type]

        def of_part(part: Ranks) -> list[Moments]:
            return [
                Moments.of(alone.terms(part, np.full(len(scores), code), scores), *weights)
                for code, (scores, *weights) in enumerate(part.runs())
            ]

        return list(map(Moments.merged, zip(*self.ranking.map(of_part), strict=True)))

    def estimate(self, level: float, design: Design) -> Estimate:
        """Wilson's interval for the curve's mean height, at the size that gives the variance of the terms."""
        negatives, positives = self.moments()
        height = min(positives.mean / self.limit, 1.0)
        variance = sum(
            part.sums[1, 2] / (part.weight_sum * self.limit) ** 2 for part in (negatives, positives)
        )
        rows = 1 / (1 / positives.size + 1 / (negatives.size * self.limit))
        binomial = height * (1 - height) / rows
        errors = rows / design.design_effect * min(height, 1 - height)
        size = rows / variance_scale(variance, binomial, errors, corrections.BINOMIAL_PRIOR_ERRORS)
        low, high = wilson(height, size, critical(level, design))
        se = math.sqrt(variance * design.design_effect)
        return Estimate(*(self.limit * np.array([height, low, high, se])).tolist())
