"""Metrics that are a ratio of two sums over the rows, so that a row's labels count as one observation."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from steelyard.families.linearized import LinearizedMetric
from steelyard.inference import corrections
from steelyard.inference.estimate import Design, Estimate, Settings, estimate_of
from steelyard.inference.influence import ByRow, ModelRows
from steelyard.inference.intervals.critical import critical
from steelyard.inference.intervals.proportions import variance_scale, wilson
from steelyard.rows.column import Floats
from steelyard.summaries.model import SufficientStatistics
from steelyard.tasks.multilabel.summary import LabelRows, RowCounts, decisions_of, of_labels

# For each row, its hits and its trials. The hits are from 0 up to the trials.
Parts = Callable[[RowCounts], tuple[Floats, Floats]]


@dataclass(eq=False)
class RatioOverRows(LinearizedMetric):
    """The hits of all the rows over their trials. `best_constant` gives its baseline."""

    parts: Parts
    best_constant: Callable[[LabelRows], float] | None = None

    moves_in_steps: ClassVar[bool] = True

    @property
    def reads(self) -> str:
        return "pred"

    def applies(self, statistics: SufficientStatistics) -> bool:
        return self.reads in statistics.row_outputs

    def _parts(self, statistics: SufficientStatistics) -> tuple[Floats, Floats]:
        return statistics.once(self, lambda: self.parts(decisions_of(statistics).by_row))

    def value(self, statistics: SufficientStatistics) -> float:
        hits, trials = map(of_labels(statistics).rows.total, self._parts(statistics))
        return hits / trials if trials else math.nan

    def baseline(self, statistics: SufficientStatistics) -> float:
        return self.best_constant(of_labels(statistics).rows) if self.best_constant else math.nan

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        """Wilson's interval at the size that gives the variance between rows (Korn and Graubard, 1998).

        Where few rows show an error, that size moves towards the one at which a row's trials all agree.
        """
        rows, (hits, trials) = of_labels(statistics).rows, self._parts(statistics)
        total = rows.total(trials)
        fewest = total**2 / rows.squared_total(trials)
        variance = rows.squared_total(hits - value * trials) / total**2
        binomial = value * (1 - value) / fewest
        errors = min(_effective_size(rows, hits), _effective_size(rows, trials - hits)) / design.design_effect
        size = fewest / variance_scale(variance, binomial, errors, corrections.UNSEEN_WHOLE_ROWS)
        low, high = wilson(value, size, critical(settings.level, design))
        return estimate_of(value, low, high, math.sqrt(variance * design.design_effect), "wilson-rows")

    def influence(self, model: ModelRows) -> ByRow:
        hits, trials = self._parts(model.statistics)
        total = of_labels(model.statistics).rows.total(trials)
        return ((hits - self.value(model.statistics) * trials) / total).__getitem__

    def leverage(self, model: ModelRows) -> ByRow:
        return self._parts(model.statistics)[1].__getitem__

    def step(self, model: ModelRows) -> float:
        """One label of one row moves a pooled metric by this much, and a mean over rows by up to this."""
        return 1 / of_labels(model.statistics).rows.total(self._parts(model.statistics)[1])

    def bootstrap(self, model: ModelRows, settings: Settings) -> Estimate:
        parts = list(self._parts(model.statistics))
        return self.percentile_interval(model, settings, lambda drawn: np.divide(*drawn.means(parts)))


def _effective_size(rows: LabelRows, amounts: Floats) -> float:
    """How many rows, in effect, these amounts are spread over."""
    total = rows.total(amounts)
    return total**2 / rows.squared_total(amounts) if total else 0.0


def mean_of_rows(parts: Parts) -> Parts:
    """Each row's own ratio as one trial. A row without trials scores 0, as in scikit-learn."""

    def own(counts: RowCounts) -> tuple[Floats, Floats]:
        hits, trials = parts(counts)
        return hits / np.maximum(trials, 1), np.ones(len(hits))

    return own
