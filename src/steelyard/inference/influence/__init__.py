"""What a metric needs in order to give each row's influence: its derivative by the row's weight.

A metric's variance is the sum of its squared weighted influences, over rows or over whole clusters, and the
influence on a difference between models is the difference of the influences.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference.influence.gradients import Gradients
from steelyard.inference.influence.placements import Placements
from steelyard.rows.column import Array, ByRow, Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.confusion import Counts
from steelyard.summaries.model import SufficientStatistics

__all__ = ["EVERY_ROW", "ByRow", "Influence", "ModelRows"]

EVERY_ROW = slice(None)
# One value for each row. A value that depends only on the row's confusion cell is given by cell.
Influence = ByRow | Gradients


@dataclass(frozen=True)
class ModelRows:
    """One model's rows, together with their sufficient statistics."""

    rows: Rows
    name: str
    statistics: SufficientStatistics
    _placed: list[Placements] = field(default_factory=list, init=False)

    @classmethod
    def of(cls, statistics: SufficientStatistics) -> "ModelRows":
        """The rows that these statistics have kept."""
        assert statistics.kept is not None
        return cls(*statistics.kept, statistics)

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
        if not self._placed:  # Before Python 3.12, `cached_property` would let one model sort at a time.
            weights = self.rows.weights.weight_sum
            self._placed.append(Placements.of(self.scores, self.rows.truth == 1, weights))
        return self._placed[0]

    @cached_property
    def total(self) -> float:
        """The sum of all the rows' weights."""
        weight_sum = self.rows.weights.weight_sum
        return len(self.rows.truth) if weight_sum is None else float(weight_sum.sum())

    @property
    def class_weight_sums(self) -> Floats:
        return self.statistics.by_class.weight_sum

    @cached_property
    def clustered(self) -> bool:
        """Whether any cluster holds more than one row."""
        return self.rows.clusters is not None and int(self.rows.clusters.max()) + 1 < self.rows.count

    @cached_property
    def in_time_blocks(self) -> "ModelRows":
        """The same rows with their blocks of time as their clusters."""
        blocked = replace(self, rows=replace(self.rows, clusters=self.rows.time_blocks, time_blocks=None))
        blocked._placed.extend(self._placed)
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
