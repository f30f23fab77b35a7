"""Metrics that have an influence function, from which their paired test and cluster correction follow."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from steelyard.families.metric import Metric
from steelyard.inference.answers import Comparison
from steelyard.inference.bootstrap import Resampler
from steelyard.inference.clusters import ClusterEffects, DesignJob
from steelyard.inference.comparisons import comparisons_of, pair_differences
from steelyard.inference.comparisons.spread import PairedRows, PairSpread
from steelyard.inference.comparisons.tests import Outcome, paired_t
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings
from steelyard.inference.influence import Influence, ModelRows, RowTotals
from steelyard.inference.influence.passes import Request, ranked_by_quantiles
from steelyard.inference.intervals.critical import within
from steelyard.rows.column import Floats
from steelyard.summaries.model import SufficientStatistics


@dataclass(eq=False)
class LinearizedMetric(Metric):
    """A metric that is, to first order, a sum of one influence for each row (Hampel, 1974)."""

    # Whether the value moves in whole steps, of which a sample may show too few.
    moves_in_steps: ClassVar[bool] = False
    # Whether a few rows can hold most of the variance.
    heavy_tailed: ClassVar[bool] = False

    @abstractmethod
    def influence(self, model: ModelRows) -> Influence:
        """The derivative of the metric by each row's weight."""

    @abstractmethod
    def leverage(self, model: ModelRows) -> Influence:
        """How much each row could move the metric, in any unit. A negative row cannot move recall at all."""

    @abstractmethod
    def step(self, model: ModelRows) -> float:
        """About how far the metric moves when one row turns from wrong to right."""

    def class_terms(self, model: ModelRows) -> Floats | None:
        """For an average over classes, how far each class draws the average towards its own value."""
        return None

    def class_scales(self, model: ModelRows) -> Floats | None:
        """What scales each true class's influences in a paired test, in place of the usual correction."""
        return None

    def design_job(self, model: ModelRows) -> DesignJob:
        if model.of_all is not None:
            self.step(model)  # What it remembers of the rankings goes with the statistics to each block.
        return super().design_job(model)

    def design(self, effects: ClusterEffects) -> Design:
        model = effects.model
        with np.errstate(divide="ignore", invalid="ignore"):
            return effects.design(self.influence(model), self.leverage(model), self.value(model.statistics))

    def design_of(self, model: ModelRows) -> Design:
        return INDEPENDENT if model.rows.clusters is None else self.design(ClusterEffects(model))

    def tested_as(self) -> "LinearizedMetric":
        """The metric whose paired test decides for this one, so that RMSE and MSE can never disagree."""
        return self

    def difference_scale(self, values: Floats, statistics: SufficientStatistics) -> Floats | float:
        """For each pair of these values, the difference in `tested_as()` over the difference in this."""
        return 1.0

    def compare(self, models: Sequence[ModelRows], settings: Settings) -> list[Comparison]:
        tested, totals = self.tested_as(), models[0].totals
        differences = pair_differences(np.array([tested.value(model.statistics) for model in models]))
        spread = tested.spread(models)
        if not models[0].clustered:
            method, outcome = tested.test(differences, spread, totals, settings)
        else:
            method = "hashed-clusters-t" if totals.hashed_into else "clustered-t"
            outcome = paired_t(differences, spread, settings.level, tested.moves_in_steps, heavy_tailed=True)
        if tested.needs_ranking and ranked_by_quantiles(models):
            method += "-on-quantiles"
        values = np.array([self.value(model.statistics) for model in models])
        scale = self.difference_scale(values, models[0].statistics)
        return comparisons_of(
            models, self.key, method, differences, spread.variance, outcome, settings.level,
            scale=scale, widest=self.high - self.low,
        )  # fmt: skip

    def spread(self, models: Sequence[ModelRows]) -> PairSpread:
        """How much each pair's difference would vary from sample to sample."""
        return PairedRows(self, models).spread()

    def paired_requests(self, models: Sequence[ModelRows]) -> list[Request]:
        return [PairedRows(self.tested_as(), models).request]

    def test(
        self, differences: Floats, spread: PairSpread, totals: RowTotals, settings: Settings
    ) -> tuple[str, Outcome]:
        """The name and the outcome of the paired test on independent rows."""
        outcome = paired_t(differences, spread, settings.level, self.moves_in_steps, self.heavy_tailed)
        return "paired-t", outcome

    def reported(self, model: ModelRows, settings: Settings) -> Estimate:
        """The estimate that a report gives for these rows."""
        estimate = self.interval(
            model.statistics, self.value(model.statistics), settings, self.design_of(model)
        )
        return within(estimate, self.low, self.high)

    def percentile_interval(
        self,
        model: ModelRows,
        settings: Settings,
        draw: Callable[[Resampler], Floats],
        unreliable: bool = False,
    ) -> Estimate:
        """The percentiles of the drawn replicates, widened to the report's interval where they would fail."""
        resampler = Resampler.of(model, settings)
        values = draw(resampler)
        values = values[np.isfinite(values)]
        tail = (1 - settings.level) / 2
        low, high = np.quantile(values, [tail, 1 - tail], method="weibull")
        method = "bootstrap"
        if unreliable or math.isclose(low, high) or resampler.rests_on_few(self.influence(model)):
            cautious = self.reported(model, settings)
            low, high, method = min(low, cautious.low), max(high, cautious.high), "bootstrap-widened"
        estimate = Estimate(self.value(model.statistics), low, high, values.std(ddof=1), method)
        return within(estimate, self.low, self.high)
