"""The metrics of how one score orders positives and negatives."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from steelyard.families.metric import GateQuestion
from steelyard.families.ranks import FunctionOfRanks
from steelyard.formulas import counts, ranking
from steelyard.inference import corrections
from steelyard.inference.answers import Doubt
from steelyard.inference.bootstrap import Resampler
from steelyard.inference.comparisons.spread import PairSpread
from steelyard.inference.comparisons.tests import Outcome, paired_t
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.influence import ByRow, ModelRows, RowTotals
from steelyard.inference.influence.gradients import Gradients
from steelyard.inference.intervals.auc import estimate_auc
from steelyard.inference.intervals.ranking import estimate_average_precision, estimate_ks
from steelyard.inference.intervals.roc_region import (
    NEGATIVE,
    POSITIVE,
    PartialArea,
    RocPoint,
    estimate_rate_at,
    nearby_points,
)
from steelyard.rows.column import Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.confusion import Counts
from steelyard.summaries.group_axis import Numbers, plain_numbers
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.quantiles import ROUNDING
from steelyard.summaries.ranks import Ranking, Ranks
from steelyard.summaries.walk import RankSums


def _sums(statistics: SufficientStatistics) -> RankSums:
    assert isinstance(statistics.ranks, RankSums)
    return statistics.ranks


class RocAuc(FunctionOfRanks):
    """The area under the ROC curve. Two models are compared by DeLong's test."""

    takes_groups = True
    is_share_of_pairs = True

    def value(self, statistics: SufficientStatistics) -> Numbers:
        return plain_numbers(ranking.roc_auc(_sums(statistics)))

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        return estimate_auc(value, _sums(statistics), settings, design)

    def influence(self, model: ModelRows) -> ByRow:
        placements = model.placements()
        gradients = placements.auc_gradients(self.value(model.statistics))
        return lambda span: placements.at(gradients, span)

    def class_scales(self, model: ModelRows) -> Floats:
        """DeLong divides each class's sum of squares by one less than its rows."""
        sizes = effective_size(*model.statistics.rankings[0].whole)
        scales: Floats = (1 - np.minimum(1 / sizes, 0.5)) ** -0.5
        return scales

    def test(
        self, differences: Floats, spread: PairSpread, totals: RowTotals, settings: Settings
    ) -> tuple[str, Outcome]:
        if spread.degrees_of_freedom[0] <= (
            1 if settings.interval == "delong" else corrections.DELONG_DEGREES_OF_FREEDOM
        ):
            return super().test(differences, spread, totals, settings)
        normal = spread._replace(skew=0 * spread.skew, degrees_of_freedom=np.full_like(spread.skew, np.inf))
        return "delong", paired_t(differences, normal, settings.level)

    def replicates(self, model: ModelRows, resampler: Resampler) -> Floats:
        return resampler.walks(model.placements(), 1, lambda sums: ranking.roc_auc(sums)[:, 0])


class AveragePrecision(FunctionOfRanks):
    takes_groups = True
    heavy_tailed: ClassVar[bool] = True

    def value(self, statistics: SufficientStatistics) -> Numbers:
        return plain_numbers(ranking.average_precision(_sums(statistics)))

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        return estimate_average_precision(value, _sums(statistics), settings.level, design)

    def influence(self, model: ModelRows) -> ByRow:
        placements = model.placements()
        gradients = placements.precision_gradients(self.value(model.statistics))
        return lambda span: placements.at(gradients, span)

    def replicates(self, model: ModelRows, resampler: Resampler) -> Floats:
        return resampler.walks(
            model.placements(), 1, lambda sums: ranking.average_precision(sums)[:, 0], with_precision=True
        )


class KolmogorovSmirnov(FunctionOfRanks):
    takes_groups = True
    moves_in_steps: ClassVar[bool] = True

    def value(self, statistics: SufficientStatistics) -> Numbers:
        return plain_numbers(ranking.ks(_sums(statistics)))

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        return estimate_ks(value, _sums(statistics), settings.level, design)

    def influence(self, model: ModelRows) -> ByRow:
        """KS is the size of Youden's index at the threshold where that is largest."""
        sums = _sums(model.statistics)
        tp, fp = sums.gap_tp, sums.gap_fp
        cells = Counts.binary(tp, fp, sums.positives - tp, sums.negatives - fp)
        gradients = Gradients.of(lambda both: abs(counts.youden(both.of_class(1))), cells)
        (cutoff,) = model.statistics.rankings[0].cutoffs(np.array([tp + fp - ROUNDING * model.total]))
        flagged = model.flagged(cutoff)
        return lambda span: gradients.at(model.rows.truth[span], flagged[span])

    def supported(self, bound: float, question: GateQuestion) -> tuple[float, Doubt | None]:
        """A wide gap is no merit where the negatives lie above the positives."""
        sums = _sums(question.statistics)
        if question.at_least and sums.gap_tp * sums.negatives < sums.gap_fp * sums.positives:
            return 0.0, "reversed"
        return bound, None

    def percentiles_mislead(self, statistics: SufficientStatistics) -> bool:
        """A maximum is biased upward at any size, and its replicates are more so."""
        return True

    def replicates(self, model: ModelRows, resampler: Resampler) -> Floats:
        return resampler.walks(model.placements(), 1, lambda sums: ranking.ks(sums)[:, 0], with_gap=True)


@dataclass(eq=False)
class PartOfRocCurve(FunctionOfRanks):
    """A metric that reads the ROC curve at, or up to, one `rate`."""

    rate: float

    @abstractmethod
    def of_ranking(self, scores: Ranking) -> float:
        """The metric, where both classes have rows."""

    def value(self, statistics: SufficientStatistics) -> float:
        scores = statistics.rankings[0]
        if not scores.whole.weight_sum.all():
            return math.nan
        return statistics.once(self, lambda: self.of_ranking(scores))

    def replicates(self, model: ModelRows, resampler: Resampler) -> Floats:
        return resampler.rankings(model.rows.truth, model.scores, self.of_ranking)


class PartialAuc(PartOfRocCurve):
    """The area up to a false positive rate, scaled so that chance scores ½ and the best 1 (McClish)."""

    heavy_tailed: ClassVar[bool] = True

    def of_ranking(self, scores: Ranking) -> float:
        return ranking.partial_auc(scores, self.rate)

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        area = PartialArea.of(statistics.rankings[0], self.rate).estimate(settings.level, design)
        low, high = (ranking.standardized_area(end, self.rate) for end in (area.low, area.high))
        return Estimate(value, low, high, area.se * self._slope, "partial-area")

    def influence(self, model: ModelRows) -> ByRow:
        scores, truth = model.statistics.rankings[0], model.rows.truth
        assert isinstance(scores, Ranks)
        area = PartialArea.of(scores, self.rate)
        means, scales = (
            np.array([part.mean for part in area.moments()]),
            self._slope / model.class_weight_sums,
        )
        terms = area.terms(scores, truth, model.scores.astype(np.float64, copy=False))
        return lambda span: (terms[span] - means[truth[span]]) * scales[truth[span]]

    def step(self, model: ModelRows) -> float:
        sizes = model.class_weight_sums * [self.rate, 1]
        return float(np.sqrt(np.mean(sizes**-2.0))) * self.rate * self._slope

    @property
    def _slope(self) -> float:
        return ranking.standardized_area(1, self.rate) - ranking.standardized_area(0, self.rate)


@dataclass(eq=False)
class RecallAtSpecificity(PartOfRocCurve):
    """The true positive rate where the false positive rate is `rate`."""

    moves_in_steps: ClassVar[bool] = True
    heavy_tailed: ClassVar[bool] = True
    needs_ranking = False  # One point of the curve is all that it reads.
    fixed_class: ClassVar[int] = NEGATIVE

    def of_ranking(self, scores: Ranking) -> float:
        point = RocPoint.where(scores, self.fixed_class, np.array([self.rate]))
        return float(point.rates[1 - self.fixed_class, 0])

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        return estimate_rate_at(statistics.rankings[0], self.fixed_class, self.rate, settings.level, design)

    def influence(self, model: ModelRows) -> ByRow:
        point, gradients = self._gradients(model)
        truth, rates = model.rows.truth, point.rates[:, 0]
        return lambda span: (point.flags(model.scores[span]) - rates[truth[span]]) * gradients[truth[span]]

    def step(self, model: ModelRows) -> float:
        return float(np.sqrt(np.mean(self._gradients(model)[1] ** 2)))

    def _gradients(self, model: ModelRows) -> tuple[RocPoint, Floats]:
        """The point, and what flagging one more row of each class does. One of the fixed class moves it."""
        return model.statistics.once((self, "gradients"), lambda: self._find_gradients(model))

    def _find_gradients(self, model: ModelRows) -> tuple[RocPoint, Floats]:
        fixed = self.fixed_class
        point = nearby_points(model.statistics.rankings[0], fixed, self.rate, corrections.ROC_SLOPE_BANDWIDTH)
        change = point.rates[:, 2] - point.rates[:, 1]
        gradients = 1 / model.class_weight_sums
        gradients[fixed] *= -change[1 - fixed] / change[fixed]
        return point, gradients


class SpecificityAtRecall(RecallAtSpecificity):
    """One less the false positive rate where the true positive rate is `rate`."""

    fixed_class: ClassVar[int] = POSITIVE

    def of_ranking(self, scores: Ranking) -> float:
        return 1 - super().of_ranking(scores)

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        fpr = super().interval(statistics, 1 - value, settings, design)
        return Estimate(value, 1 - fpr.high, 1 - fpr.low, fpr.se, fpr.method)

    def influence(self, model: ModelRows) -> ByRow:
        on_fpr = super().influence(model)
        return lambda span: -on_fpr(span)
