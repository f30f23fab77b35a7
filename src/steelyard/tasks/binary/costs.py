"""What the rows in each cell of a confusion matrix would cost, and the interval of a mean of those costs."""

from typing import NamedTuple

import numpy as np
import scipy

from steelyard.families.counts import confusion_of
from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.estimate import Design, Estimate, estimate_of
from steelyard.inference.goal import Costs
from steelyard.inference.influence.passes import answer
from steelyard.inference.intervals.critical import student
from steelyard.inference.margins import class_scales
from steelyard.rows.column import Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.group_axis import Numbers, plain_numbers
from steelyard.summaries.model import SufficientStatistics
from steelyard.tasks.binary.cost_columns import CostWeighted

_CELLS = (-2, -1)


class CellCosts(NamedTuple):
    """Sums over the rows of each cell, as [any groups, truth, flagged].

    A row's cost here is what getting it wrong would cost, whether or not the model does. The methods take
    `signs`, a table of the cells that says whether each one's costs are added (1), subtracted (-1) or left
    out (0). `is_restated` says that the share of positives is given, and so has no sampling error.
    """

    weight_sum: Floats
    squared_weight_sum: Floats
    cost_sum: Floats
    squared_cost_sum: Floats
    unit_costs: Floats
    """The cost of a false alarm, and that of a miss. It is 0 where each row has its own."""
    is_restated: bool = False

    @classmethod
    def of(cls, costs: Costs, confusion: Confusion, cost_weighted: Floats | None = None) -> "CellCosts":
        """With a column of costs, `cost_weighted` has the sums of `CostWeighted.in_cells`."""
        weight_sum, squared_weight_sum = (
            np.stack([np.stack([cells.tn, cells.fp], -1), np.stack([cells.fn, cells.tp], -1)], -2).clip(0)
            for cells in (confusion.counts.of_class(1), confusion.squared_weight_counts.of_class(1))
        )
        factors = np.array(costs.factors, float)[:, None]
        plain, squared = (weight_sum, squared_weight_sum) if cost_weighted is None else cost_weighted
        unit_costs = np.where(np.array(costs.by_row)[:, None], 0.0, factors)
        return cls(weight_sum, squared_weight_sum, plain * factors, squared * factors**2, unit_costs)

    def repriced(self, scales: Floats) -> "CellCosts":
        """The same rows with each class's costs multiplied by its scale."""
        by_class = scales[:, None]
        return self._replace(
            cost_sum=self.cost_sum * by_class,
            squared_cost_sum=self.squared_cost_sum * by_class**2,
            unit_costs=self.unit_costs * by_class,
        )

    def restated(self, prevalence: float | None) -> "CellCosts":
        """The sums in a population with this share of positives. They are NaN if a class has no rows."""
        if prevalence is None:
            return self
        by_class = self.weight_sum.sum(-1)
        scales = class_scales(by_class, prevalence)[:, None] * (1 if by_class.all() else np.nan)
        return CellCosts(
            self.weight_sum * scales, self.squared_weight_sum * scales**2,
            self.cost_sum * scales, self.squared_cost_sum * scales**2, self.unit_costs, is_restated=True,
        )  # fmt: skip

    def mean(self, signs: Floats) -> Numbers:
        """The signed costs of the cells, per row."""
        return plain_numbers((signs * self.cost_sum).sum(_CELLS) / self.weight_sum.sum(_CELLS))

    def variance(self, signs: Floats) -> Numbers:
        """The variance of `mean` on independent rows. With a given prevalence each class varies alone."""
        within = -1 if self.is_restated else _CELLS
        signed = signs * self.cost_sum
        centres = np.nan_to_num(
            ratio(signed.sum(within, keepdims=True), self.weight_sum.sum(within, keepdims=True))
        )
        crossed = signed * np.nan_to_num(ratio(self.squared_weight_sum, self.weight_sum))
        squares = (
            signs**2 * self.squared_cost_sum - 2 * centres * crossed + centres**2 * self.squared_weight_sum
        )
        return np.maximum(squares.sum(_CELLS), 0) / self.weight_sum.sum(_CELLS) ** 2

    def typical(self) -> Floats:
        """The weight times the cost of one more row of each class, as [any groups, truth, 1]."""
        weight_sum, squared_weight_sum, cost_sum, squared_cost_sum = (
            part.sum(-1, keepdims=True) for part in self[:4]
        )
        weight = squared_weight_sum.sum(-2, keepdims=True) / weight_sum.sum(-2, keepdims=True)
        return np.where(cost_sum > 0, ratio(squared_cost_sum, cost_sum), weight * self.unit_costs)

    def _unevenness(self) -> Floats:
        """How many times the costs shrink each class's effective size. It is 1 where all cost the same."""
        sums = [part.sum(-1, keepdims=True) for part in self[:4]]
        return np.fmax(ratio(effective_size(*sums[:2]), effective_size(*sums[2:])), 1)

    def gamma_interval(self, cells: Floats, level: float, design: Design) -> Estimate:
        """The mean cost of some cells, with Fay and Feuer's gamma interval.

        The upper end allows for one more row of the dearest kind than was seen.
        """
        value, total = self.mean(cells), self.weight_sum.sum(_CELLS)
        one_row = np.nan_to_num(ratio((cells * self.squared_cost_sum).sum(_CELLS) / total**2, value))
        variance = design.design_effect * np.maximum(self.variance(cells), one_row**2 / 2)
        share = np.nan_to_num(ratio(self.weight_sum, self.weight_sum.sum(-1, keepdims=True)))
        dearest = self.typical() * (1 + corrections.UNSEEN_DEAR_ROW * share * (self._unevenness() - 1))
        unseen = design.design_effect * (cells * dearest).max(_CELLS) / total
        tail = scipy.special.ndtr(-student(level, design.degrees_of_freedom))
        low = _gamma_quantile(value, variance, tail)
        high = _gamma_quantile(value + unseen, variance + unseen**2, 1 - tail)
        return estimate_of(value, np.minimum(low, value), np.maximum(high, value), np.sqrt(variance), "gamma")

    def difference_interval(self, signs: Floats, level: float, design: Design) -> Estimate:
        """The costs of some cells less those of others, from the two gamma intervals by MOVER."""
        sides = [np.maximum(signs, 0), np.maximum(-signs, 0)]
        gain, loss = (self.gamma_interval(cells, level, design) for cells in sides)
        own, (of_gain, of_loss) = self.variance(signs), map(self.variance, sides)
        correlation = np.nan_to_num(ratio(of_gain + of_loss - own, 2 * np.sqrt(of_gain * of_loss))).clip(
            -1, 1
        )

        @np.errstate(invalid="ignore")
        def margin(one: Numbers, other: Numbers) -> Numbers:
            squared = np.maximum(one**2 + other**2 - 2 * correlation * one * other, 0)
            return np.where(np.isinf(one + other), np.inf, np.sqrt(squared))  # Few clusters give no bound.

        value = gain.value - loss.value
        low = value - margin(gain.value - gain.low, loss.high - loss.value)
        high = value + margin(gain.high - gain.value, loss.value - loss.low)
        return estimate_of(value, low, high, np.sqrt(own * design.design_effect), "gamma-mover")


@np.errstate(divide="ignore", invalid="ignore")
def _gamma_quantile(mean: Numbers, variance: Numbers, share: Numbers) -> Numbers:
    scale = np.divide(variance, mean)
    return np.where(mean > 0, scipy.special.gammaincinv(mean / scale, share) * scale, 0.0)


def cell_costs(costs: Costs, statistics: SufficientStatistics) -> CellCosts:
    """The costs in each cell of a model's confusion matrix."""
    if (weighted := CostWeighted.of(costs, statistics)) is None:
        return CellCosts.of(costs, confusion_of(statistics))
    # It is remembered, since a block of rows cannot work it out for all of them.
    sums = statistics.once(cell_costs, lambda: answer(weighted.in_cells))
    return CellCosts.of(costs, confusion_of(statistics), sums)
