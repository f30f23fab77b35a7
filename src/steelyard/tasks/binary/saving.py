"""The two figures that costs add to a report: what a model's errors cost per row, and what it saves."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import ClassVar

import numpy as np

from steelyard.families.catalogue import DiagnosticMetric
from steelyard.families.means import FunctionOfMeans
from steelyard.inference.comparisons.spread import PairSpread
from steelyard.inference.estimate import Design, Estimate, Settings, estimate_of
from steelyard.inference.goal import Costs
from steelyard.inference.influence import EVERY_ROW, ByRow, ModelRows
from steelyard.inference.influence.passes import Request
from steelyard.inference.intervals.critical import within
from steelyard.rows.column import Floats
from steelyard.summaries.group_axis import Numbers, plain_numbers
from steelyard.summaries.model import SufficientStatistics
from steelyard.tasks.binary.cost_columns import CostWeighted, column_costs
from steelyard.tasks.binary.costs import CellCosts, cell_costs

COST, SAVING = "cost", "saving"

# Each table gives a sign to the cells [[true negatives, false alarms], [misses, true positives]].
ERRORS = np.array([[0.0, 1.0], [1.0, 0.0]])
FLAGGING_NONE = np.array([[0.0, 0.0], [1.0, 1.0]])
FLAGGING_ALL = np.array([[1.0, 1.0], [0.0, 0.0]])


@dataclass(frozen=True, kw_only=True)
class TunedStatistics(SufficientStatistics):
    """The statistics at a threshold that was tuned on these same rows.

    `optimism` is the saving per row that the tuning gained here and will not gain on new rows. It is itself
    estimated, which multiplies a variance by `variance_factor`.
    """

    optimism: float
    variance_factor: float

    @classmethod
    def beside(
        cls, plain: SufficientStatistics, optimism: float, variance_factor: float
    ) -> "TunedStatistics":
        parts = {field.name: getattr(plain, field.name) for field in fields(plain)}
        return cls(**parts, optimism=optimism, variance_factor=variance_factor)


@dataclass(eq=False)
class Priced(DiagnosticMetric, FunctionOfMeans):
    """The least of some means over the rows, each of which adds or subtracts the costs of some cells.

    `scales` multiply the costs of each class.
    """

    costs: Costs
    scales: Floats = field(default_factory=lambda: np.ones(2))

    signs: ClassVar[Sequence[Floats]]
    moves_in_steps: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self.takes_groups = not self.costs.columns

    @property
    def reads(self) -> str:
        return "pred"

    def applies(self, statistics: SufficientStatistics) -> bool:
        return statistics.confusion is not None

    def baseline(self, statistics: SufficientStatistics) -> float:
        return math.nan

    def value_requests(self, statistics: SufficientStatistics) -> list[Request]:
        weighted = CostWeighted.of(self.costs, statistics)
        return [] if weighted is None else [weighted.in_cells]

    def _cells(self, statistics: SufficientStatistics) -> CellCosts:
        return cell_costs(self.costs, statistics).repriced(self.scales)

    def value(self, statistics: SufficientStatistics) -> Numbers:
        return self._value(self._cells(statistics))

    def _value(self, cells: CellCosts) -> Numbers:
        return plain_numbers(np.min([cells.mean(signs) for signs in self.signs], axis=0))

    def interval(
        self, statistics: SufficientStatistics, value: float, settings: Settings, design: Design
    ) -> Estimate:
        return self._interval(self._cells(statistics), settings.level, design)

    @abstractmethod
    def _interval(self, cells: CellCosts, level: float, design: Design) -> Estimate:
        """The estimate with its interval, from the costs in each cell."""

    def of_cells(self, cells: CellCosts, settings: Settings, design: Design) -> Estimate:
        """The estimate from costs that were restated for a prevalence, or corrected for tuning."""
        value = self._value(cells)
        if settings.interval == "none" or math.isnan(value):
            return Estimate(value)
        return within(self._interval(cells, settings.level, design), self.low, self.high)

    def _row_costs(self, model: ModelRows) -> ByRow:
        """What getting each row wrong would cost."""
        rows, factors = model.rows, self.scales * self.costs.factors
        if not self.costs.columns:
            return lambda span: factors.take(rows.truth[span])
        own = column_costs(model, self.costs.by_row)
        return lambda span: factors.take(rows.truth[span]) * own[span]

    def _signed_costs(self, model: ModelRows, signs: Floats) -> ByRow:
        costs, truth, flagged = self._row_costs(model), model.rows.truth, model.predicted
        return lambda span: signs[truth[span], flagged[span]] * costs(span)

    def terms(self, model: ModelRows) -> list[Floats]:
        return [self._signed_costs(model, signs)(EVERY_ROW) for signs in self.signs]

    def from_means(self, *means: Floats) -> Floats:
        least: Floats = np.min(means, axis=0)
        return least

    def influence(self, model: ModelRows) -> ByRow:
        cells = self._cells(model.statistics)
        # Every model is set against the same policy, so that it drops out of their differences.
        signs = self.signs[-1 if cells.mean(FLAGGING_ALL) < cells.mean(FLAGGING_NONE) * (1 - 1e-9) else 0]
        values, mean, share = self._signed_costs(model, signs), cells.mean(signs), 1 / model.total
        return lambda span: (values(span) - mean) * share

    def leverage(self, model: ModelRows) -> ByRow:
        costs, dearest = self._row_costs(model), float(self._cells(model.statistics).typical().max())
        least = 1e-9 * (dearest or 1)  # Some row must have leverage.
        return lambda span: np.maximum(costs(span), least)

    def step(self, model: ModelRows) -> float:
        cells = self._cells(model.statistics)
        return float(np.sqrt(np.mean(cells.typical() ** 2)) / cells.squared_weight_sum.sum())


@dataclass(eq=False)
class Cost(Priced):
    """What the false alarms and the misses cost, per row."""

    signs: ClassVar[Sequence[Floats]] = [ERRORS]

    def _interval(self, cells: CellCosts, level: float, design: Design) -> Estimate:
        found = cells.gamma_interval(ERRORS, level, design)
        dearest = math.inf if self.costs.columns else cells.unit_costs.max()
        return replace(found, high=plain_numbers(np.minimum(found.high, dearest)))


@dataclass(eq=False)
class Saving(Priced):
    """The cost per row of the cheaper of flagging none and flagging all, less the model's.

    The rows may not show which of the two is the cheaper. So the saving against each gets an interval, and
    each end of this one is the lower of those two.

    Attributes
    ----------
    less_optimism
        Whether the value leaves out what a threshold gained by being tuned on these rows.
    """

    less_optimism: bool = False

    signs: ClassVar[Sequence[Floats]] = [FLAGGING_NONE - ERRORS, FLAGGING_ALL - ERRORS]

    def value(self, statistics: SufficientStatistics) -> Numbers:
        if self.less_optimism and isinstance(statistics, TunedStatistics):
            return super().value(statistics) - statistics.optimism
        return super().value(statistics)

    def _interval(self, cells: CellCosts, level: float, design: Design) -> Estimate:
        one, other = (cells.difference_interval(signs, level, design) for signs in self.signs)
        return estimate_of(
            np.minimum(one.value, other.value),
            np.minimum(one.low, other.low),
            np.minimum(one.high, other.high),
            np.where(one.value <= other.value, one.se, other.se),
            one.method,
        )

    def tested_as(self) -> "Saving":
        return replace(self, less_optimism=True)

    def spread(self, models: Sequence[ModelRows]) -> PairSpread:
        """The optimism is itself estimated, which adds to the variance of a pair with a tuned threshold."""
        spread, every = super().spread(models), [model.statistics for model in models]
        factors = np.array(
            [each.variance_factor if isinstance(each, TunedStatistics) else 1 for each in every]
        )
        first, second = (factors[side] for side in np.triu_indices(len(models), 1))
        return spread._replace(variance=spread.variance * np.maximum(first, second))


def priced_metrics(costs: Costs | None, decide: bool = False) -> list[Priced]:
    """The cost and the saving at these costs, if any. With `decide`, the best model saves most."""
    if costs is None:
        return []
    return [
        Cost(COST, costs, higher_is_better=False, high=math.inf, has_unit=True),
        Saving(SAVING, costs, low=-math.inf, high=math.inf, has_unit=True, decides=decide),
    ]
