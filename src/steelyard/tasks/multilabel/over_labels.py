"""Metrics that are the mean, over the labels, of a binary metric."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from steelyard.families.linearized import LinearizedMetric
from steelyard.families.metric import Metric, estimate_metrics
from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.comparisons.spread import PairSpread
from steelyard.inference.estimate import Design, Estimate, Settings, estimate_of
from steelyard.inference.influence import ByRow, ModelRows
from steelyard.inference.intervals.critical import critical
from steelyard.rows.column import Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.model import SufficientStatistics
from steelyard.tasks.multilabel.summary import LabelRows, decisions_of, of_labels, sum_over_labels


@dataclass(eq=False)
class MeanOverLabels(LinearizedMetric):
    """The macro average of `of_label`. `best_constant` gives its baseline.

    A label without a value counts as 0, as in scikit-learn, unless the metric `skips_undefined` ones.
    """

    of_label: Metric
    best_constant: Callable[[LabelRows], float] | None = None

    skips_undefined: ClassVar[bool] = False

    @abstractmethod
    def by_label(self, statistics: SufficientStatistics) -> SufficientStatistics:
        """What `of_label` reads, with the label as the leading axis."""

    @abstractmethod
    def summed_influence(self, statistics: SufficientStatistics) -> Floats:
        """Each row's influence on the sum of the labels' values."""

    def bias(self, statistics: SufficientStatistics, each: Estimate) -> Any:
        """How far each label's value runs high on few rows. Unlike noise, this does not average out."""
        return 0.0

    def unseen_loss(self, statistics: SufficientStatistics) -> float:
        """How much the sum of the labels' values could fall through a kind of row that the sample lacks."""
        return 0.0

    @property
    def reads(self) -> str:
        return self.of_label.reads

    def applies(self, statistics: SufficientStatistics) -> bool:
        return self.reads in statistics.row_outputs

    @np.errstate(all="ignore")
    def values(self, statistics: SufficientStatistics) -> Floats:
        """Each label's own value, or NaN."""
        return statistics.once(self, lambda: np.asarray(self.of_label.value(self.by_label(statistics))))

    def _count(self, statistics: SufficientStatistics) -> int:
        values = self.values(statistics)
        return int(np.isfinite(values).sum()) if self.skips_undefined else len(values)

    def value(self, statistics: SufficientStatistics) -> float:
        values = self.values(statistics)
        return float(np.nansum(values)) / self._count(statistics) if np.isfinite(values).any() else math.nan

    def baseline(self, statistics: SufficientStatistics) -> float:
        return self.best_constant(of_labels(statistics).rows) if self.best_constant else math.nan

    @np.errstate(all="ignore")
    def each_label(self, statistics: SufficientStatistics, settings: Settings, design: Design) -> Any:
        """The labels' own estimates, as one `Estimate` of arrays."""
        key = self.of_label.key
        return estimate_metrics([self.of_label], self.by_label(statistics), settings, {key: design})[key]

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        """The labels' own margins added in squares (Zou and Donner, 2008), scaled for their correlation."""
        each, labels = self.each_label(statistics, settings, design), len(self.values(statistics))
        known = int(np.isfinite(each.value).sum())
        variance = of_labels(statistics).rows.squared_total(self.summed_influence(statistics))
        if_independent = np.nansum(each.se**2) / design.design_effect
        # Where no label shows any variance, nothing shows that the labels do not all move together.
        correlation = np.clip(variance / if_independent, 1, known) if if_independent > 1e-24 else known
        bias = np.nan_to_num(self.bias(statistics, each)) + 0 * each.value
        least = critical(settings.level, design) * math.sqrt(variance)

        def margin(own: Floats, shift: Floats, unseen: float = 0.0) -> float:
            noise = math.sqrt(correlation * np.nansum(np.maximum(own - shift, 0) ** 2))
            return float(math.hypot(max(noise, least), unseen) + np.nansum(shift))

        total = np.nansum(each.value)
        low = total - margin(each.value - each.low, np.maximum(bias, 0), self.unseen_loss(statistics))
        high = total + margin(each.high - each.value, np.maximum(-bias, 0))
        se = math.sqrt(variance * design.design_effect) / self._count(statistics)
        return estimate_of(value, *self.bounds_of_mean(low, high, known, labels), se, "mover-labels")

    def bounds_of_mean(self, low: float, high: float, known: int, labels: int) -> tuple[float, float]:
        """The bounds, from those of the sum of the `known` values. Any other label may score 0 to 1."""
        return low / labels, (high + labels - known) / labels

    def spread(self, models: Sequence[ModelRows]) -> PairSpread:
        """Influences hide 1/m of the variance of a label with m rows. The labels' differences show it."""
        spread = super().spread(models)
        sizes = np.fmax(effective_size(*of_labels(models[0].statistics).rows.positives), 1)
        values = np.nan_to_num([self.values(model.statistics) for model in models])
        first, second = (values[side] for side in np.triu_indices(len(models), 1))
        offsets = first - second - (first - second).mean(axis=1, keepdims=True)
        hidden = (offsets**2 / sizes).sum(axis=1) / self._count(models[0].statistics) ** 2
        return spread._replace(variance=spread.variance + hidden)

    def influence(self, model: ModelRows) -> ByRow:
        return (self.summed_influence(model.statistics) / self._count(model.statistics)).__getitem__

    def leverage(self, model: ModelRows) -> ByRow:
        """A row counts by the shares that it has of each label's positives and negatives."""
        rows = of_labels(model.statistics).rows
        positives = rows.positives.weight_sum
        shares = np.nan_to_num(ratio(np.ones(1), np.column_stack([rows.totals[0] - positives, positives])))
        return sum_over_labels(rows.truth, np.abs(shares)).__getitem__

    def step(self, model: ModelRows) -> float:
        positives = of_labels(model.statistics).rows.positives.weight_sum
        steps = 1 / positives[positives > 0] if positives.any() else np.ones(1) / model.total
        return math.sqrt(np.mean(steps**2)) / self._count(model.statistics)

    def bootstrap(self, model: ModelRows, settings: Settings) -> Estimate:
        return self.reported(model, settings)


@dataclass(eq=False, kw_only=True)
class MeanOfCounts(MeanOverLabels):
    """`trials` has what a true negative, a false positive, a miss and a hit add to a label's denominator."""

    trials: tuple[int, int, int, int]

    moves_in_steps: ClassVar[bool] = True

    def by_label(self, statistics: SufficientStatistics) -> SufficientStatistics:
        return decisions_of(statistics).by_label

    def summed_influence(self, statistics: SufficientStatistics) -> Floats:
        def work() -> Floats:
            decisions, trials = decisions_of(statistics), np.array(self.trials, float)
            excess = trials * (np.array([0, 0, 0, 1]) - self.values(statistics)[:, None])
            gradients = ratio(excess, (decisions.sums[0] @ trials)[:, None])
            return sum_over_labels(decisions.cells, np.nan_to_num(gradients))

        return statistics.once((self, "influence"), work)


@dataclass(eq=False, kw_only=True)
class MeanF1(MeanOfCounts):
    def bias(self, statistics: SufficientStatistics, each: Estimate) -> Any:
        """F1 is a concave function of a share, so it runs low by half its curvature times the variance."""
        return -(each.se**2) / (2 - each.value)


@dataclass(eq=False)
class MeanOfRanks(MeanOverLabels):
    ranks_rows = True

    def by_label(self, statistics: SufficientStatistics) -> SufficientStatistics:
        sums = of_labels(statistics).rows.rankings.sums
        return SufficientStatistics("binary", ranks=sums, has_positive_class=True, shape=sums.positives.shape)


class MeanAuc(MeanOfRanks):
    is_share_of_pairs = True
    skips_undefined: ClassVar[bool] = True

    def summed_influence(self, statistics: SufficientStatistics) -> Floats:
        return of_labels(statistics).rows.rankings.auc_influence


class MeanAveragePrecision(MeanOfRanks):
    def summed_influence(self, statistics: SufficientStatistics) -> Floats:
        return of_labels(statistics).rows.rankings.precision_influence

    def bias(self, statistics: SufficientStatistics, each: Estimate) -> Any:
        """Each positive counts itself in the precision at its own score."""
        sums = of_labels(statistics).rows.rankings.sums
        first_order = ratio(sums.gain * sums.outranked.squared_weight_sum, sums.positives**2)
        return np.minimum(corrections.MACRO_PRECISION_BIAS * first_order, each.value)

    def unseen_loss(self, statistics: SufficientStatistics) -> float:
        """One more row could be a negative above every score, on all the labels at once."""
        rows = of_labels(statistics).rows
        sums, typical_weight = rows.rankings.sums, rows.totals[1] / rows.totals[0]
        return (
            corrections.UNSEEN_TOP_ROW * typical_weight * float(np.nansum(ratio(sums.loss, sums.positives)))
        )
