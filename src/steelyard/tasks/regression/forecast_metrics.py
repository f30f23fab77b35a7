"""The metrics of a quantile forecast. Each is the mean of one value a row."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from steelyard.families.means import MeanOverRows
from steelyard.families.metric import Metric
from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.estimate import Design, Estimate, Settings, estimate_of
from steelyard.inference.influence import ByRow, ModelRows
from steelyard.inference.intervals.critical import critical
from steelyard.inference.intervals.means import Mean, estimate_loss, estimate_mean_error
from steelyard.inference.intervals.proportions import share_bounds
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.moments import Moments
from steelyard.tasks.regression import forecast_summary as summary


@dataclass(eq=False)
class ForecastMean(MeanOverRows):
    """The mean of a `score` that cannot be negative, whose moments the summary holds under `name`."""

    name: str
    score: summary.RowScore

    takes_groups = True

    @property
    def reads(self) -> str:
        return "quantiles"

    def applies(self, statistics: SufficientStatistics) -> bool:
        return self.name in statistics.means

    def moments(self, statistics: SufficientStatistics) -> Moments:
        return statistics.mean_of(self.name)

    def by_row(self, model: ModelRows) -> ByRow:
        return summary.by_row(self.score, model.rows, model.name)

    def baseline(self, statistics: SufficientStatistics) -> float:
        return math.nan

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        return estimate_mean_error(self.moments(statistics), 1.0, settings.level, design)


@dataclass(eq=False)
class ForecastLoss(ForecastMean):
    """A loss at some levels, which `pick` takes from all the forecast's.

    At an extreme level much of it comes from the few truths beyond the quantile, and a sample may lack the
    far ones. So the upper bound allows for unseen rows that each cost what such a truth does.
    """

    pick: Callable[[list[float]], list[float]]

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        usual = super().interval(statistics, value, settings, design)
        tail = np.mean([min(level, 1 - level) for level in self.pick(summary.levels_in(statistics.means))])
        miss = value * corrections.LOSS_BEYOND_QUANTILE / tail
        with_misses = estimate_loss(Mean.of(self.moments(statistics)), settings.level, design, miss)
        return estimate_of(value, usual.low, np.fmax(usual.high, with_misses.high), usual.se, usual.method)


@dataclass(eq=False)
class ForecastShare(ForecastMean):
    """The share of the rows whose `score` is 1, with Wilson's interval."""

    moves_in_steps: ClassVar[bool] = True
    heavy_tailed: ClassVar[bool] = False

    def step(self, model: ModelRows) -> float:
        return 1 / model.total

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        moments = self.moments(statistics)
        share = np.clip(value, 0, 1)
        # The rows are worth less than their effective size where the rarer outcome has the heavy weights.
        shown = ratio(share * (1 - share) * moments.weight_sum**2, moments.sums[..., 1, 2])
        size = np.where((share > 0) & (share < 1), np.fmin(moments.size, shown), moments.size)
        low, high, se = share_bounds(share, size, critical(settings.level, design))
        return estimate_of(value, low, high, se * design.design_effect**0.5, "wilson")


_SIZE: dict[str, Any] = {"high": math.inf, "has_unit": True}

# Neither coverage nor width has a better direction: either is improved by giving up the other.
OF_FORECASTS = [
    ForecastLoss("pinball", summary.PINBALL, summary.pinball, list, higher_is_better=False, **_SIZE),
    ForecastShare("coverage", summary.COVERAGE, summary.is_covered, higher_is_better=None),
    ForecastMean("interval_width", summary.WIDTH, summary.width, higher_is_better=None, **_SIZE),
    ForecastLoss(
        "interval_score",
        summary.SCORE,
        summary.interval_score,
        lambda levels: [levels[0], levels[-1]],
        higher_is_better=False,
        **_SIZE,
    ),
]


def pinball_at(key: str, level: float) -> Metric | None:
    if not 0 < level < 1:
        return None
    return ForecastLoss(
        key, summary.PINBALL_AT.format(level), partial(summary.pinball_at, level), lambda _: [level],
        higher_is_better=False, topic="pinball_at", parameter=level, **_SIZE,
    )  # fmt: skip


def shares_under(level: float) -> list[Metric]:
    """The share of the truths below a quantile, and the share at or below it."""
    return [
        ForecastShare(name.format(level), name.format(level), partial(summary.compared, comparison, level))
        for name, comparison in ((summary.BELOW, np.less), (summary.AT_OR_BELOW, np.less_equal))
    ]
