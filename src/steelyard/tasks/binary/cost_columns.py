"""Sums of the columns of costs, whether the rows are at hand or are read again in blocks."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from steelyard.inference.goal import Costs
from steelyard.inference.influence import ModelRows
from steelyard.inference.influence.passes import Request, answer
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import COSTS, Rows
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.ranks import Flagged

# Whether each negative has its own cost, and whether each positive has.
ByClass = tuple[bool, bool]


def column_costs(rows: Rows, by_row: ByClass) -> Floats:
    """What getting each row wrong would cost, or 1 in a class whose rows all cost the same."""
    of_alarm, of_miss = (
        rows.costs[option] if own else 1.0 for option, own in zip(COSTS, by_row, strict=True)
    )
    return np.where(rows.truth, of_miss, of_alarm)


class CostWeighted(NamedTuple):
    """A model's rows, each with its weight multiplied by its `column_costs`."""

    statistics: SufficientStatistics
    by_row: ByClass

    @classmethod
    def of(cls, costs: Costs | None, statistics: SufficientStatistics) -> "CostWeighted | None":
        """None where no cost is a column."""
        return cls(statistics, costs.by_row) if costs is not None and costs.columns else None

    def flagged(self, cuts: Floats) -> Flagged:
        """The sums of each class's rows with `score >= cut`. In blocks, all the cuts share one pass."""
        rising, places = np.unique(cuts, return_inverse=True)
        work = partial(_between_cuts, self.by_row, rising)
        between = answer(Request(("costs between", self.by_row, rising.tobytes()), self._models, work))
        return Flagged(*between[..., :0:-1].cumsum(axis=-1)[..., ::-1][..., places])

    @property
    def in_cells(self) -> Request:
        """The request for the sums in each confusion cell, as [plain or squared, truth, flagged]."""
        return Request(("costs in cells", self.by_row), self._models, partial(_in_cells, self.by_row))

    @property
    def _models(self) -> list[ModelRows]:
        return [ModelRows.of(self.statistics)]


def _in_cells(by_row: ByClass, models: Sequence[ModelRows]) -> Floats:
    return _sums(models[0].rows, by_row, models[0].predicted, 2)


def _between_cuts(by_row: ByClass, rising: Floats, models: Sequence[ModelRows]) -> Floats:
    return _sums(models[0].rows, by_row, rising.searchsorted(models[0].scores, "right"), len(rising) + 1)


def _sums(rows: Rows, by_row: ByClass, bands: Array, count: int) -> Floats:
    """The sums of weight times cost, and of its square, as [plain or squared, truth, band]."""
    costs, cells = column_costs(rows, by_row), rows.truth.astype(np.intp) * count + bands
    weight_sum, squared_weight_sum = rows.weights.filled(len(costs))
    amounts = weight_sum * costs, squared_weight_sum * costs**2
    return np.array([np.bincount(cells, each, 2 * count).reshape(2, count) for each in amounts])
