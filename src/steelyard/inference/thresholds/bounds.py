"""The one-sided bound behind both a goal's promise and a gate's check.

It is Clopper and Pearson's. With weights, hits and misses are each taken as a gamma variable with their
own mass and squared weights, and the one miss that the method adds weighs as much as a typical
row of its class or, if that is more, a typical miss.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy

from steelyard.formulas.counts import ratio
from steelyard.inference.estimate import Design, Settings
from steelyard.inference.intervals.proportions import effective_size
from steelyard.inference.margins import class_scales, class_weights, margins
from steelyard.rows.column import Floats
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.ranks import Flagged


class Trials(NamedTuple):
    """Hits and misses in independent rows; `worth` is a hit's weight over a miss's."""

    hits: Floats
    misses: Floats
    """With one more than was seen."""
    worth: Floats

    def bound(self, level: float) -> Floats:
        """The lower bound on the share of hits."""
        share = scipy.special.betaincinv(self.hits, self.misses, 1 - level)
        return np.where(self.hits > 0, self.worth * share / (self.worth * share + (1 - share)), 0.0)

    def risk(self, target: float) -> Floats:
        """The p-value against a share of `target` or less: under 1 − level where `bound` is above it."""
        share = target / (target + (1 - target) * self.worth)
        return np.where(self.hits > 0, scipy.special.betainc(self.hits, self.misses, share), 1.0)


class Sample(NamedTuple):
    """Each class in all, the factor by which clusters shrink it, and what restates its mass."""

    whole: Flagged
    shrinkage: float
    scales: Floats

    @classmethod
    def of(cls, whole: Flagged, design: Design, level: float, prevalence: float | None) -> "Sample":
        # Few clusters count as fewer rows still, as Korn and Graubard do for survey proportions.
        widening = 1.0
        if math.isfinite(design.degrees_of_freedom) and level != 0.5:
            widening = float(
                scipy.special.stdtrit(design.degrees_of_freedom, level) / scipy.special.ndtri(level)
            )
        return cls(whole, design.design_effect * widening**2, class_scales(whole.weight_sum, prevalence))

    @property
    def weights(self) -> Floats:
        return class_weights(self.whole)

    def rows(self, code: int) -> float:
        """What a class is worth in independent rows."""
        return float(self.whole.weight_sum[code] / self.weights[code] / self.shrinkage)

    def trials(self, key: str, flagged: Flagged) -> Trials:
        """Of "recall", "specificity" or "precision", at each threshold."""
        weight_sum, squared_weight_sum = flagged
        if key == "precision":
            # The negatives flagged so far tell best what the next would weigh.
            seen = np.fmax(effective_size(weight_sum[0], squared_weight_sum[0]), 0)
            unseen = (weight_sum[0] + self.weights[0]) / (seen + 1)
            hits, misses, worth = self._trials(
                (weight_sum[1], squared_weight_sum[1]), (weight_sum[0], squared_weight_sum[0]), unseen
            )
            return Trials(hits, misses, worth * self.scales[1] / self.scales[0])
        code = int(key == "recall")
        inside = (weight_sum[code], squared_weight_sum[code])
        outside = (
            self.whole.weight_sum[code] - weight_sum[code],
            self.whole.squared_weight_sum[code] - squared_weight_sum[code],
        )
        hit, missed = (inside, outside) if code else (outside, inside)
        return self._trials(hit, missed, self.weights[code])

    def jaccard_trials(self, flagged: Flagged) -> Trials:
        """True positives against mistakes of either kind, for a sample that needs no restating."""
        (fp, tp), (squared_fp, squared_tp) = flagged
        fn, squared_fn = np.array(self.whole)[:, 1] - [tp, squared_tp]
        return self._trials((tp, squared_tp), (fp + fn, squared_fp + squared_fn), self.weights.max())

    def _trials(self, hit: tuple[Floats, Floats], missed: tuple[Floats, Floats], unseen: Floats) -> Trials:
        # These may be differences of sums, which rounding can take below zero beside far heavier rows.
        hit, missed = ((np.maximum(sums, 0), np.maximum(squares, 0)) for sums, squares in (hit, missed))
        shrinkage, unseen = self.shrinkage, np.fmax(unseen, ratio(missed[1], missed[0]))
        miss_sum = missed[0] + shrinkage * unseen
        miss_weight = shrinkage * (missed[1] + shrinkage * unseen**2) / miss_sum
        hit_weight = shrinkage * ratio(hit[1], hit[0])
        return Trials(ratio(hit[0], hit_weight), miss_sum / miss_weight, hit_weight / miss_weight)


def fewest_hits(target: float, risk: float) -> int:
    """The fewest rows that show a share to be above `target`, if every one is a hit."""
    return math.floor(math.log(risk) / math.log(target)) + 1


def guaranteed_bound(
    key: str, statistics: SufficientStatistics, settings: Settings, design: Design, prevalence: float | None
) -> float:
    """The lower bound on recall, specificity or precision, or the upper on fpr. NaN where undefined."""
    if key == "fpr":
        return 1 - guaranteed_bound("specificity", statistics, settings, design, prevalence)
    assert statistics.confusion is not None
    whole, flagged = margins(statistics.confusion)
    if not (flagged.weight_sum.any() if key == "precision" else whole.weight_sum[int(key == "recall")]):
        return math.nan
    sample = Sample.of(whole, design, settings.level, prevalence)
    return float(sample.trials(key, flagged).bound(settings.level))


def guaranteed_f1(statistics: SufficientStatistics, settings: Settings, design: Design) -> float:
    """The lower bound on F1, which is 2J/(1 + J) of the share J = TP/(TP + FP + FN)."""
    assert statistics.confusion is not None
    whole, flagged = margins(statistics.confusion)
    trials = Sample.of(whole, design, settings.level, None).jaccard_trials(flagged)
    share = float(trials.bound(settings.level))
    return 2 * share / (1 + share)
