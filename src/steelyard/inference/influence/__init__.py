"""What a metric needs in order to give each row's influence: its derivative by the row's weight.

A metric's variance is the sum of its squared weighted influences, over rows or over whole clusters, and the
influence on a difference between models is the difference of the influences.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference.influence.gradients import Gradients
from steelyard.inference.influence.placements import Placements, PlacementTable
from steelyard.rows.column import Array, ByRow, Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.blocks import Numbering
from steelyard.summaries.confusion import Counts
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.ranks import Ranks, Returned

__all__ = ["EVERY_ROW", "ByRow", "Influence", "ModelRows", "RowTotals"]

EVERY_ROW = slice(None)
# One value for each row. A value that depends only on the row's confusion cell is given by cell.
Influence = ByRow | Gradients


class RowTotals(NamedTuple):
    """What tests need to know of all the rows together. With `by_time`, the clusters are blocks of time."""

    rows: int
    weight_sum: float
    squared_weight_sum: float
    numbering: Numbering | None
    by_time: bool = False

    @property
    def weigh_alike(self) -> bool:
        """Whether all the rows have the same weight, but for rounding."""
        return self.weight_sum**2 >= self.rows * self.squared_weight_sum * (1 - 1e-11)

    @property
    def hashed_into(self) -> int | None:
        """The number of groups that stand in for the clusters, where those are too many."""
        return self.numbering.size if self.numbering and self.numbering.hashed else None


@dataclass(frozen=True)
class ModelRows:
    """One model's rows, together with their sufficient statistics.

    With `of_all`, `rows` is only a block of the rows that the statistics describe, and may be empty.
    """

    rows: Rows
    name: str
    statistics: SufficientStatistics
    of_all: RowTotals | None = None
    _known: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, statistics: SufficientStatistics) -> "ModelRows":
        """The rows that these statistics have kept or, where they are read in blocks, an empty block."""
        if (blocks := statistics.blocks) is None:
            assert statistics.kept is not None
            return cls(*statistics.kept, statistics)
        none, numbering = np.empty(0, np.int32), blocks.source.numbering(blocks.group)
        has_time = blocks.group is None and blocks.source.time_blocks is not None
        rows = Rows(
            statistics.task, none, statistics.classes, {},
            clusters=None if numbering is None else none, time_blocks=none if has_time else None,
        )  # fmt: skip
        sums = statistics.by_class if statistics.errors is None else statistics.errors.truth.sums[:, 0]
        weight_sum, squared_weight_sum = (float(np.sum(each)) for each in sums)
        totals = RowTotals(blocks.rows, weight_sum, squared_weight_sum, numbering)
        return cls(rows, statistics.name, statistics, totals)

    def once(self, key: Hashable, work: Callable[[], Returned]) -> Returned:
        """What `work` gives on these rows, which is remembered under `key`."""
        if (
            key not in self._known
        ):  # Before Python 3.12, `cached_property` would let one model work at a time.
            self._known[key] = work()
        return self._known[key]  # type: ignore[no-any-return]

    @property
    def counts(self) -> Counts:
        assert self.statistics.counts is not None
        return self.statistics.counts

    @property
    def scores(self) -> Array:
        scores = self.rows.models[self.name].score
        assert scores is not None
        return scores

    @cached_property
    def predicted(self) -> Array:
        """The predicted numbers, or the predicted classes at the report's threshold."""
        if self.statistics.cutoff is not None:
            return self.flagged(self.statistics.cutoff)
        predicted = self.rows.models[self.name].predicted
        assert predicted is not None
        return predicted

    def output(self, reads: str) -> Array:
        """The output that a metric reads. With a positive class, the probabilities are that class's alone."""
        if reads == "pred":
            return self.predicted
        table = self.rows.models[self.name].proba
        return self.scores if table is None else table

    def flagged(self, cutoff: float) -> Array:
        flagged: Array = (self.scores >= np.float64(cutoff)).view(np.uint8)
        return flagged

    def placements(self) -> Placements:
        """The place of each row among the scores of the positives."""
        return self.once(Placements, lambda: self.placements_by(self.scores, 1))

    def placements_by(self, scores: Array, code: int, scales: Floats | None = None) -> Placements:
        """The same for the scores of any class. `scales` multiply the weights of each class."""
        truth, weights = self.rows.truth, self.rows.weights.weight_sum
        if self.of_all is not None:
            rankings = self.statistics.rankings
            ranks = rankings[code if len(rankings) > 1 else 0]
            assert isinstance(ranks, Ranks)
            key = PlacementTable, code, scales is None
            table = self.statistics.once(key, lambda: PlacementTable.of(ranks, code, scales))
            return table.of_rows(scores, truth == code)
        if scales is not None:
            weights = scales.take(truth) if weights is None else scales.take(truth) * weights
        return Placements.of(scores, truth == code, weights)

    @cached_property
    def totals(self) -> RowTotals:
        if self.of_all is not None:
            return self.of_all
        rows, weights = self.rows, self.rows.weights
        weight_sum = len(rows.truth) if weights.weight_sum is None else float(weights.weight_sum.sum())
        squared = (
            weight_sum if weights.squared_weight_sum is None else float(weights.squared_weight_sum.sum())
        )
        numbering = None if rows.clusters is None else Numbering(int(rows.clusters.max()) + 1)
        return RowTotals(rows.count, weight_sum, squared, numbering)

    @property
    def total(self) -> float:
        """The sum of all the rows' weights."""
        return self.totals.weight_sum

    @property
    def class_weight_sums(self) -> Floats:
        return self.statistics.by_class.weight_sum

    @property
    def clustered(self) -> bool:
        """Whether any cluster holds more than one row."""
        return self.totals.numbering is not None and self.totals.numbering.size < self.totals.rows

    @cached_property
    def in_time_blocks(self) -> "ModelRows":
        """The same rows with their blocks of time as their clusters."""
        blocked = replace(self, rows=replace(self.rows, clusters=self.rows.time_blocks, time_blocks=None))
        if (blocks := self.statistics.blocks) is not None:
            numbering = Numbering(blocks.source.time_blocks or 0)
            return replace(blocked, of_all=self.totals._replace(numbering=numbering, by_time=True))
        if Placements in self._known:
            blocked.once(Placements, self.placements)
        return blocked

    @cached_property
    def equal_leverage(self) -> Influence:
        """The leverage on a metric in which all rows count alike."""
        truth = self.rows.truth
        if self.statistics.confusion is None:
            return lambda span: np.ones(len(truth[span]))
        return self._by_class(np.ones(self.statistics.confusion.classes))

    @cached_property
    def balanced_leverage(self) -> Influence:
        """The leverage on a metric in which all classes count alike, so that a rare row counts for more."""
        return self._by_class(ratio(np.array(self.total), self.class_weight_sums))

    def depends_on_truth_alone(self, leverage: Influence) -> bool:
        """Whether this leverage is the same for every model."""
        return any(leverage is vars(self).get(name) for name in ("equal_leverage", "balanced_leverage"))

    def by_row(self, influence: Influence) -> ByRow:
        if not isinstance(influence, Gradients):
            return influence
        return lambda span: influence.at(self.rows.truth[span], self.predicted[span])

    def _by_class(self, values: Floats) -> Influence:
        truth = self.rows.truth
        if self.statistics.confusion is None:
            return lambda span: values.take(truth[span])
        return Gradients(values, values, np.zeros(len(values)))
