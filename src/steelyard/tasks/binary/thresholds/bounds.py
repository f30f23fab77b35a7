"""The one-sided bound behind both a goal's promise and a gate's check.

It is Clopper and Pearson's. With weights, the hits and the misses are each taken as a gamma variable with the
mean and variance of their sum of weights. The method adds one miss to those seen, which here weighs as much
as a typical row of its class or a typical miss, whichever is more.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy

from steelyard.formulas.counts import ratio
from steelyard.inference.estimate import Design, Settings
from steelyard.inference.margins import class_scales, class_weights, margins
from steelyard.rows.column import Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.ranks import Flagged


class Trials(NamedTuple):
    """Effective counts of hits and misses. `weight_ratio` is a hit's weight over a miss's."""

    hits: Floats
    misses: Floats
    """The misses that were seen, and one more."""
    weight_ratio: Floats

    def bound(self, level: float) -> Floats:
        """The lower bound on the share of hits."""
        share = scipy.special.betaincinv(self.hits, self.misses, 1 - level)
        return np.where(
            self.hits > 0, self.weight_ratio * share / (self.weight_ratio * share + (1 - share)), 0.0
        )

    def p_value(self, target: float) -> Floats:
        """The p-value of the hypothesis that the share of hits is `target` or less."""
        share = target / (target + (1 - target) * self.weight_ratio)
        return np.where(self.hits > 0, scipy.special.betainc(self.hits, self.misses, share), 1.0)


class Sample(NamedTuple):
    """Each class's sums of weights, the clusters' design effect, and the scales for a prevalence."""

    whole: Flagged
    design_effect: float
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
        """The effective size of a class, in independent and unweighted rows."""
        return float(self.whole.weight_sum[code] / self.weights[code] / self.design_effect)

    def trials(self, key: str, flagged: Flagged) -> Trials:
        """The trials behind "recall", "specificity" or "precision" at each threshold."""
        weight_sum, squared_weight_sum = flagged
        if key == "precision":
            # The negatives flagged so far tell best what the next would weigh.
            seen = np.fmax(effective_size(weight_sum[0], squared_weight_sum[0]), 0)
            unseen = (weight_sum[0] + self.weights[0]) / (seen + 1)
            hits, misses, weight_ratio = self._trials(
                (weight_sum[1], squared_weight_sum[1]), (weight_sum[0], squared_weight_sum[0]), unseen
            )
            return Trials(hits, misses, weight_ratio * self.scales[1] / self.scales[0])
        code = int(key == "recall")
        inside = (weight_sum[code], squared_weight_sum[code])
        outside = (
            self.whole.weight_sum[code] - weight_sum[code],
            self.whole.squared_weight_sum[code] - squared_weight_sum[code],
        )
        hit, missed = (inside, outside) if code else (outside, inside)
        return self._trials(hit, missed, self.weights[code])

    def jaccard_trials(self, flagged: Flagged) -> Trials:
        """The true positives as hits and the errors of both kinds as misses, at the sample's own mix."""
        (fp, tp), (squared_fp, squared_tp) = flagged
        fn, squared_fn = np.array(self.whole)[:, 1] - [tp, squared_tp]
        return self._trials((tp, squared_tp), (fp + fn, squared_fp + squared_fn), self.weights.max())

    def _trials(self, hit: tuple[Floats, Floats], missed: tuple[Floats, Floats], unseen: Floats) -> Trials:
        # These may be differences of sums, which rounding can take below zero beside far heavier rows.
        hit, missed = ((np.maximum(sums, 0), np.maximum(squares, 0)) for sums, squares in (hit, missed))
        design_effect, unseen = self.design_effect, np.fmax(unseen, ratio(missed[1], missed[0]))
        miss_sum = missed[0] + design_effect * unseen
        miss_weight = design_effect * (missed[1] + design_effect * unseen**2) / miss_sum
        hit_weight = design_effect * ratio(hit[1], hit[0])
        return Trials(ratio(hit[0], hit_weight), miss_sum / miss_weight, hit_weight / miss_weight)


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
