"""A user's `CountMetric` in a multilabel task, where it is the mean over the labels."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from steelyard.families.counts import CountMetric, confusion_of
from steelyard.families.metric import GateQuestion, Metric, estimate_metrics
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.influence import ModelRows
from steelyard.inference.influence.gradients import Gradients
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.model import SufficientStatistics
from steelyard.tasks.multilabel.over_labels import MeanOverLabels
from steelyard.tasks.multilabel.summary import decisions_of, sum_over_labels

# The truth and the prediction of each of a label's four cells.
_CELLS = np.divmod(np.arange(4), 2)


def over_labels(metric: Metric) -> Metric:
    """A `CountMetric` as its mean over the labels. Any other metric reads the matrices itself."""
    if not isinstance(metric, CountMetric):
        return metric
    return MeanOfOwnCounts(
        metric.key, metric, higher_is_better=metric.higher_is_better, low=metric.low, high=metric.high,
        has_unit=metric.has_unit,
    )  # fmt: skip


@dataclass(eq=False)
class MeanOfOwnCounts(MeanOverLabels):
    """The formula has no known range, so the mean and its interval omit the labels without a value."""

    of_label: CountMetric

    skips_undefined: ClassVar[bool] = True
    moves_in_steps: ClassVar[bool] = True

    def by_label(self, statistics: SufficientStatistics) -> SufficientStatistics:
        return decisions_of(statistics).by_label

    def values(self, statistics: SufficientStatistics) -> Floats:
        return statistics.once(
            self, lambda: np.array([self.of_label.value(label) for label in _labels(statistics)], float)
        )

    def each_label(self, statistics: SufficientStatistics, settings: Settings, design: Design) -> Any:
        each = [
            estimate_metrics([self.of_label], label, settings, {self.key: design})[self.key]
            for label in _labels(statistics)
        ]
        fields: Any = np.array([(own.value, own.low, own.high, own.se) for own in each]).T
        return Estimate(*fields)

    def bounds_of_mean(self, low: float, high: float, known: int, labels: int) -> tuple[float, float]:
        return low / known, high / known

    def share_of_classes(self, question: GateQuestion) -> float:
        return float(np.isfinite(self.values(question.statistics)).mean())

    def is_total(self, statistics: SufficientStatistics) -> bool:
        return any(map(self.of_label.is_total, _labels(statistics)))

    def _gradients(self, statistics: SufficientStatistics) -> Floats:
        """How each label's value moves with one more row in each of its cells, as [label, cell]."""

        def of(label: SufficientStatistics, value: float) -> Floats:
            if math.isnan(value):
                return np.zeros(4)
            return Gradients.of(self.of_label.formula_on(label), confusion_of(label).counts).at(*_CELLS)

        return statistics.once(
            (self, "gradients"), lambda: np.array(list(map(of, _labels(statistics), self.values(statistics))))
        )

    def summed_influence(self, statistics: SufficientStatistics) -> Floats:
        return sum_over_labels(decisions_of(statistics).cells, self._gradients(statistics))

    def step(self, model: ModelRows) -> float:
        gradients = self._gradients(model.statistics)
        flips = gradients[:, [0, 3]] - gradients[:, [1, 2]]
        return math.sqrt(np.mean(flips**2)) / self._count(model.statistics)


def _labels(statistics: SufficientStatistics) -> list[SufficientStatistics]:
    """Each label's counts as the statistics of a binary task, since a `CountMetric` takes no groups."""

    def split() -> list[SufficientStatistics]:
        sums, squared = decisions_of(statistics).sums
        tables = [
            Confusion.of_table(own, 2, None if squared is None else squared[at])
            for at, own in enumerate(sums)
        ]
        return [SufficientStatistics("binary", table, has_positive_class=True) for table in tables]

    return statistics.once(_labels, split)
