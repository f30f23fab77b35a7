"""A regression's metrics that are a quantile of the absolute errors: the median and the largest."""

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from steelyard.families.linearized import LinearizedMetric
from steelyard.families.metric import GateQuestion, Metric
from steelyard.formulas import regression
from steelyard.inference.answers import Comparison
from steelyard.inference.bootstrap import Resampler
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.influence import ByRow, Influence, ModelRows
from steelyard.inference.intervals.proportions import fewest_hits
from steelyard.inference.intervals.regression import estimate_median
from steelyard.rows.column import Floats
from steelyard.summaries import losses
from steelyard.summaries.group_axis import Numbers
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.quantiles import ROUNDING
from steelyard.summaries.ranks import Ranking
from steelyard.tasks.regression.means import OfErrors, errors_of


def _sizes(statistics: SufficientStatistics) -> Ranking:
    assert statistics.error_sizes is not None
    return statistics.error_sizes


class MedianError(OfErrors, LinearizedMetric):
    moves_in_steps: ClassVar[bool] = True

    def value(self, statistics: SufficientStatistics) -> Numbers:
        return regression.median_absolute_error(_sizes(statistics))

    def baseline(self, statistics: SufficientStatistics) -> float:
        return math.nan

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        return estimate_median(value, _sizes(statistics), errors_of(statistics), settings.level, design)

    def influence(self, model: ModelRows) -> ByRow:
        (median, lean, crossing), truth = self._middle(model), model.rows.truth
        sides = (np.array([0, lean, 1]) - 0.5) * crossing

        def by_side(span: slice) -> Floats:
            sizes = losses.absolute_error(truth[span], model.predicted[span])
            influences: Floats = sides.take(np.sign(sizes - median).astype(np.intp) + 1)
            return influences

        return by_side

    def leverage(self, model: ModelRows) -> Influence:
        return model.equal_leverage

    def step(self, model: ModelRows) -> float:
        median, _, crossing = self._middle(model)
        return crossing or median / model.total

    def bootstrap(self, model: ModelRows, settings: Settings) -> Estimate:
        sizes = losses.absolute_error(model.rows.truth, model.predicted)

        def draw(resampler: Resampler) -> Floats:
            return resampler.rankings(np.zeros(len(sizes), np.uint8), sizes, regression.median_absolute_error)

        return self.percentile_interval(model, settings, draw)

    def _middle(self, model: ModelRows) -> tuple[float, float, float]:
        """The median, the share of the rows at it that count as above it, and the `_crossing`."""

        def find() -> tuple[float, float, float]:
            median = float(self.value(model.statistics))
            # Rows at the median itself lean whichever way balances the rest.
            around = _sizes(model.statistics).flagged(np.array([median, np.nextafter(median, np.inf)]))
            from_median, past = around.weight_sum.sum(axis=0)
            lean = (model.total / 2 - past) / (from_median - past) if from_median > past else 0.5
            return median, lean, self._crossing(model)

        return model.statistics.once(self, find)

    def _crossing(self, model: ModelRows) -> float:
        """How far one row moves the median by crossing it, from the quantiles around it (Woodruff, 1952)."""
        sizes, total = _sizes(model.statistics), model.total
        half_width = min(math.sqrt(sizes.whole.squared_weight_sum.sum()), 0.45 * total)
        high, low = sizes.cutoffs(total / 2 + np.array([-1, 1]) * half_width * (1 + 1e3 * ROUNDING))
        return float(high - low) / (2 * half_width)


class MaxError(OfErrors, Metric):
    """No sample bounds the largest error that is yet to come, so it has no interval and no test."""

    def value(self, statistics: SufficientStatistics) -> Numbers:
        return errors_of(statistics).absolute.high

    def baseline(self, statistics: SufficientStatistics) -> float:
        return math.nan

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        return Estimate(value)

    def fewest_rows(self, level: float) -> int:
        """The largest of 59 errors is, with 95% confidence, above 95% of all errors."""
        return fewest_hits(level, 1 - level)

    def bound(self, estimate: Estimate, question: GateQuestion) -> float:
        return estimate.value

    def design(self, effects: ClusterEffects) -> Design:
        """That of the mean absolute error, which tells a gate how many independent rows there are."""
        model, mean = effects.model, errors_of(effects.model.statistics).absolute.mean
        return effects.on_mean(lambda span: abs(model.rows.truth[span] - model.predicted[span]) - mean)

    def compare(self, models: Sequence[ModelRows], settings: Settings) -> list[Comparison]:
        return []

    def bootstrap(self, model: ModelRows, settings: Settings) -> Estimate:
        return Estimate(self.value(model.statistics))
