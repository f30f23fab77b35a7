"""Weighted kappa as a metric, with its interval and its paired test."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

import numpy as np

from steelyard.errors import InputError
from steelyard.families.counts import a_class_has_no_rows, always_the_majority, confusion_of
from steelyard.families.linearized import LinearizedMetric
from steelyard.families.metric import Cause
from steelyard.formulas.kappa import Disagreement
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.influence import ByRow, Influence, ModelRows
from steelyard.inference.intervals.means import Mean, estimate_loss
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.moments import Moments


@dataclass(eq=False)
class WeightedKappa(LinearizedMetric):
    """A mistake costs the distance between the two classes, in the report's order, to this `power`."""

    power: int
    _: KW_ONLY
    undefined_when: tuple[Cause, ...] = (a_class_has_no_rows,)

    moves_in_steps: ClassVar[bool] = True
    heavy_tailed: ClassVar[bool] = True

    @property
    def reads(self) -> str:
        return "pred"

    def applies(self, statistics: SufficientStatistics) -> bool:
        return statistics.confusion is not None

    def value(self, statistics: SufficientStatistics) -> float:
        return float(1 - self._disagreement(statistics).relative)

    def baseline(self, statistics: SufficientStatistics) -> float:
        return self.value(always_the_majority(statistics))

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        """1 − kappa is a loss that cannot be negative. A row that is predicted at random costs 1."""
        cells, found = confusion_of(statistics), self._disagreement(statistics)
        terms = found.influence(cells.truth, cells.predicted)
        mean = Mean.of(Moments.of(terms, cells.weight_sum, cells.squared_weight_sum))
        loss = estimate_loss(mean._replace(value=float(found.relative)), settings.level, design, blunder=1.0)
        return Estimate(value, 1 - loss.high, 1 - loss.low, loss.se, loss.method)

    def influence(self, model: ModelRows) -> ByRow:
        found = self._disagreement(model.statistics)
        return lambda span: found.influence(model.rows.truth[span], model.predicted[span]) / -model.total

    def leverage(self, model: ModelRows) -> Influence:
        return model.equal_leverage

    def step(self, model: ModelRows) -> float:
        return 1 / (float(self._disagreement(model.statistics).expected) * model.total)

    def bootstrap(self, model: ModelRows, settings: Settings) -> Estimate:
        places = self._disagreement(model.statistics).places

        def with_weights(weights: Floats) -> float:
            cells = Confusion.of_cells(model.rows.truth, model.predicted, len(places), weights, None)
            return float(1 - Disagreement.of(cells, places, self.power).relative)

        return self.percentile_interval(model, settings, lambda drawn: drawn.one_by_one(with_weights))

    def _disagreement(self, statistics: SufficientStatistics) -> Disagreement:
        classes = statistics.classes
        assert classes is not None
        if isinstance(classes.labels[0], str) and not classes.listed:
            raise InputError(
                "The metric {key!r} needs the order of the classes, which text does not tell. List them "
                "from lowest to highest in `labels=`.",
                key=self.key,
            )
        places = np.argsort(classes.order).astype(np.float64)
        return statistics.once(self, lambda: Disagreement.of(confusion_of(statistics), places, self.power))
