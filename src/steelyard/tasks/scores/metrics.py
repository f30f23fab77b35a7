"""The mean score, with an interval and a paired test that suit the kind of scores."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np
import scipy

from steelyard.families.catalogue import Catalogue
from steelyard.families.means import MeanOverRows
from steelyard.families.metric import GateQuestion
from steelyard.formulas.counts import ratio
from steelyard.inference.comparisons.spread import PairSpread
from steelyard.inference.comparisons.tests import Outcome, mcnemar_on_rows
from steelyard.inference.estimate import Design, Estimate, Settings, either, estimate_of
from steelyard.inference.influence import ByRow, ModelRows, RowTotals
from steelyard.inference.intervals.critical import critical, student, unseen_share
from steelyard.inference.intervals.means import estimate_mean
from steelyard.inference.intervals.proportions import share_bounds
from steelyard.results.result import ScoreDistribution
from steelyard.rows.column import Floats
from steelyard.summaries.group_axis import Numbers
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.moments import Moments
from steelyard.tasks.scores.summary import FRACTIONS, SCORES, is_on_short_scale

KEY = "mean"


@dataclass(eq=False)
class MeanScore(MeanOverRows):
    """The mean of the items' scores."""

    takes_groups = True
    reads = "score"

    def applies(self, statistics: SufficientStatistics) -> bool:
        return SCORES in statistics.means

    def moments(self, statistics: SufficientStatistics) -> Moments:
        return statistics.means[SCORES]

    def by_row(self, model: ModelRows) -> ByRow:
        return model.scores.__getitem__

    def baseline(self, statistics: SufficientStatistics) -> float:
        return math.nan

    def step(self, model: ModelRows) -> float:
        moments = self.moments(model.statistics)
        return float((moments.high - moments.low or abs(moments.mean)) / model.total)

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        moments = self.moments(statistics)
        of_numbers = _estimate_number(moments, settings.level, design)
        with np.errstate(all="ignore"):
            low, high, se = share_bounds(value, _trials(moments), critical(settings.level, design))
        of_passes = estimate_of(value, low, high, se * design.design_effect**0.5, "wilson")
        return either(self._is_share(statistics), of_passes, of_numbers)

    def bound(self, estimate: Estimate, question: GateQuestion) -> float:
        """A share takes Clopper and Pearson's bound, since Wilson's passes too often near 0 and 1."""
        if not self._is_share(question.statistics):
            return super().bound(estimate, question)
        level, share = 2 * question.settings.level - 1, estimate.value
        trials = _trials(self.moments(question.statistics))
        trials *= (student(level) / critical(level, question.design)) ** 2
        hits = trials * (share if question.at_least else 1 - share)
        least = scipy.special.betaincinv(hits, trials - hits + 1, (1 - level) / 2) if hits else 0.0
        return float(least if question.at_least else 1 - least)

    def _is_share(self, statistics: SufficientStatistics) -> Numbers:
        """Whether every score is 0 or 1, on a scale that goes no further."""
        return np.logical_and(self.high == 1, statistics.means[FRACTIONS].high == 0)


@dataclass(eq=False)
class PassRate(MeanScore):
    """The mean where every model's scores are 0 or 1."""

    moves_in_steps: ClassVar[bool] = True
    heavy_tailed: ClassVar[bool] = False

    def step(self, model: ModelRows) -> float:
        return 1 / model.total

    def test(
        self, differences: Floats, spread: PairSpread, totals: RowTotals, settings: Settings
    ) -> tuple[str, Outcome]:
        exact = mcnemar_on_rows(differences, spread, totals, settings.level)
        return exact or super().test(differences, spread, totals, settings)


def _trials(moments: Moments) -> Numbers:
    """How many unweighted rows would give a share this variance. It is never more than Kish's number."""
    variance = moments.sums[..., 1, 2] / moments.weight_sum**2
    return np.fmin(ratio(moments.mean * (1 - moments.mean), variance), moments.size)


def _estimate_number(moments: Moments, level: float, design: Design) -> Estimate:
    """Student's t with skew. On a short scale it also allows for unseen items at either end of the scale.

    Ratings and averaged passes bunch at one end, and a small sample often has none from the other.
    """
    estimate, mean, low, high = estimate_mean(moments, level, design), moments.mean, moments.low, moments.high
    unseen = is_on_short_scale(moments) * unseen_share(moments.size, critical(level, design))
    bottom, top = np.minimum(low, high > 1), np.maximum(high, 1)
    below = np.minimum(estimate.low, mean - unseen * (mean - bottom))
    above = np.maximum(estimate.high, mean + unseen * (top - mean))
    return estimate_of(mean, below, above, estimate.se, estimate.method)


def catalogue_for(models: Iterable[ScoreDistribution]) -> Catalogue:
    """The metric for these models' scores. It ranges from 0 to 1 where all of them do."""
    models = list(models)
    is_bounded = all(0 <= model.lowest <= model.highest <= 1 for model in models)
    return _catalogue(models[0].higher_is_better, is_bounded, all(model.whole for model in models))


@cache
def _catalogue(higher_is_better: bool, is_bounded: bool, whole: bool) -> Catalogue:
    mean = (
        (PassRate if whole else MeanScore)(KEY, higher_is_better=higher_is_better)
        if is_bounded
        else MeanScore(KEY, higher_is_better=higher_is_better, low=-math.inf, high=math.inf, has_unit=True)
    )
    return Catalogue(
        everyday=[mean], on_request=[], diagnostics=[], primary={KEY: KEY}, compared=[KEY], headline=[KEY]
    )


METRICS = _catalogue(True, False, False)
