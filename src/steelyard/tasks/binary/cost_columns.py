"""Sums of the columns of costs, whether the rows are at hand or are read again in blocks."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from steelyard.inference.goal import Costs
from steelyard.inference.influence import ModelRows
from steelyard.inference.influence.passes import Request, answer
from steelyard.jit import in_blocks, kernel
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import COSTS
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.ranks import Flagged

# Whether each negative has its own cost, and whether each positive has.
ByClass = tuple[bool, bool]
_SEARCHES_AT_ONCE = 256


def column_costs(model: ModelRows, by_row: ByClass) -> Floats:
    """What getting each row wrong would cost, or 1 in a class whose rows all cost the same."""
    rows = model.rows
    of_alarm, of_miss = (
        rows.costs[option] if own else 1.0 for option, own in zip(COSTS, by_row, strict=True)
    )
    return model.once((column_costs, by_row), lambda: np.where(rows.truth, of_miss, of_alarm))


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
    flagged = models[0].predicted
    return _sums(models[0], by_row, lambda span: flagged[span].astype(np.intp), 2)


def _between_cuts(by_row: ByClass, rising: Floats, models: Sequence[ModelRows]) -> Floats:
    scores = models[0].scores
    return _sums(
        models[0],
        by_row,
        lambda span: _reached(rising, np.ascontiguousarray(scores[span], float)),
        len(rising) + 1,
    )


def _sums(model: ModelRows, by_row: ByClass, bands: Callable[[slice], Array], count: int) -> Floats:
    """The sums of weight times cost, and of its square, as [plain or squared, truth, band]."""
    rows, costs = model.rows, column_costs(model, by_row)

    def of_block(span: slice) -> Floats:
        own, cells = costs[span], rows.truth[span].astype(np.intp) * count + bands(span)
        weight_sum, squared_weight_sum = rows.weights.take(span).filled(len(own))
        amounts = weight_sum * own, squared_weight_sum * own**2
        return np.array([np.bincount(cells, each, 2 * count).reshape(2, count) for each in amounts])

    sums: Floats = np.sum(in_blocks(of_block, len(costs)), axis=0)
    return sums


@kernel
def _reached(rising: Floats, scores: Floats) -> Array:
    """How many of the cuts each score reaches, as `rising.searchsorted(scores, "right")` gives.

    Searches that step together and without branches are several times faster.
    """
    reached = np.zeros(len(scores), np.intp)
    for start in range(0, len(scores), _SEARCHES_AT_ONCE):
        some, at = scores[start : start + _SEARCHES_AT_ONCE], reached[start : start + _SEARCHES_AT_ONCE]
        left = len(rising)
        while left:
            step = (left + 1) // 2
            for row in range(len(some)):
                at[row] += step * (rising[np.uint64(at[row] + step - 1)] <= some[row])
            left //= 2
    return reached
