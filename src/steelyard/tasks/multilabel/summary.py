"""One multilabel model's summary, which keeps its rows, and the statistics that its metrics read."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from steelyard.jit import kernel, summing_kernel
from steelyard.rows.classes import Classes
from steelyard.rows.column import Array, Floats, Label
from steelyard.rows.predictions import Predictions
from steelyard.rows.probabilities import HIGHEST_PROBABILITY, LOWEST_PROBABILITY
from steelyard.rows.rows import Rows
from steelyard.rows.weights import Weights
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.group_axis import Numbers
from steelyard.summaries.kept_rows import KeptRows
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.ranks import Flagged
from steelyard.tasks.multilabel.ranking import LabelRankings, rank_labels


@summing_kernel
def _cell_sums(cells: Array, amounts: Floats | None) -> Floats:
    """For each label, the sum of the rows' amounts in each of the four cells."""
    sums = np.empty((len(cells), 4))
    for label in range(len(cells)):
        tn = fp = fn = tp = 0.0
        for row in range(cells.shape[1]):
            amount, cell = 1.0 if amounts is None else amounts[row], cells[label, row]
            tn += amount * (cell == 0)
            fp += amount * (cell == 1)
            fn += amount * (cell == 2)
            tp += amount * (cell == 3)
        sums[label, 0], sums[label, 1], sums[label, 2], sums[label, 3] = tn, fp, fn, tp
    return sums


@kernel
def sum_over_labels(cells: Array, values: Floats) -> Floats:
    """For each row, the sum over the labels of `values[label, cell]`."""
    sums = np.zeros(cells.shape[1])
    for label in range(len(cells)):
        for row in range(cells.shape[1]):
            sums[row] += values[label, cells[label, row]]
    return sums


def cell_sums(cells: Array, weights: Weights) -> tuple[Floats, Floats | None]:
    """The sums of weights as [label, cell], and of squared weights where they differ."""
    squared = weights.squared_weight_sum
    return _cell_sums(cells, weights.weight_sum), None if squared is None else _cell_sums(cells, squared)


class RowCounts(NamedTuple):
    """For each row, how many labels it has, how many were predicted, and how many are both."""

    actual: Floats
    predicted: Floats
    hits: Floats
    labels: int


@dataclass(frozen=True, eq=False)
class LabelRows:
    """One model's rows, with each matrix as [label, row]. What does not depend on a threshold is kept."""

    kept: KeptRows

    def _matrix(self, option: str, dtype: type | None) -> Array | None:
        matrix = self.kept.matrices.get(option)
        return None if matrix is None else np.ascontiguousarray(matrix.T, dtype)

    @cached_property
    def truth(self) -> Array:
        return np.ascontiguousarray(self.kept.matrices["truth"].T, np.uint8)

    @cached_property
    def pred(self) -> Array | None:
        return self._matrix("pred", np.uint8)

    @cached_property
    def score(self) -> Array | None:
        given = self.kept.matrices.get("score")
        return self._matrix("score", np.float32 if given is not None and given.dtype.char in "ef" else float)

    @property
    def labels(self) -> list[Label]:
        return list(self.kept.headers)

    @property
    def weights(self) -> Weights:
        return self.kept.weights

    @cached_property
    def totals(self) -> tuple[float, float]:
        """The sums of the rows' weights and of their squared weights."""
        return self.total(np.ones(len(self.kept))), self.squared_total(np.ones(len(self.kept)))

    def total(self, values: Floats) -> float:
        """Σw·x over the rows."""
        amounts = self.weights.weight_sum
        return float(values.sum() if amounts is None else np.einsum("i,i", amounts, values))

    def squared_total(self, values: Floats) -> float:
        """Σw²·x² over the rows, which is a variance where x is an influence."""
        amounts = self.weights.squared_weight_sum
        return self.total(values * values) if amounts is None else float(np.einsum("i,i", amounts, values**2))

    @cached_property
    def positives(self) -> Flagged:
        """The sums of weights and of squared weights of the rows that have each label."""
        sums, squared = cell_sums(self.truth, self.weights)
        return Flagged(sums[:, 1], (sums if squared is None else squared)[:, 1])

    @cached_property
    def rankings(self) -> LabelRankings:
        assert self.score is not None
        return rank_labels(self.truth, self.score, self.weights)

    def one_label(self, at: int, name: str, rows: Rows | None) -> Rows:
        """One label as the rows of a binary task, with the clusters and the costs that `rows` have."""
        pred, score = (None if matrix is None else matrix[at] for matrix in (self.pred, self.score))
        classes, models = Classes([0, 1], ["0", "1"], [0, 1], 1), {name: Predictions(pred, score)}
        own = Rows("binary", self.truth[at], classes, models, self.weights)
        if rows is None:
            return own
        return replace(own, clusters=rows.clusters, time_blocks=rows.time_blocks, costs=rows.costs)


@dataclass(frozen=True, eq=False)
class Decisions:
    """What was predicted of each label in each row. `cells` is 2·truth + prediction, as [label, row]."""

    rows: LabelRows
    cells: Array

    @cached_property
    def sums(self) -> tuple[Floats, Floats | None]:
        return cell_sums(self.cells, self.rows.weights)

    @cached_property
    def by_label(self) -> SufficientStatistics:
        """The statistics of a binary task, with the label as their leading axis."""
        confusion = Confusion.of_table(self.sums[0], 2, self.sums[1])
        return SufficientStatistics("binary", confusion, has_positive_class=True, shape=(len(self.cells),))

    @cached_property
    def by_row(self) -> RowCounts:
        counts = np.zeros((3, self.cells.shape[1]), np.uint16)
        for cells in self.cells:
            counts[0] += cells >> 1
            counts[1] += cells & 1
            counts[2] += cells == 3
        actual, predicted, hits = counts.astype(np.float64)
        return RowCounts(actual, predicted, hits, len(self.cells))


@dataclass(frozen=True)
class LabelStatistics(SufficientStatistics):
    """`cutoff` has one value for each label. Scores that have no threshold give no `decisions`."""

    rows: LabelRows = field(kw_only=True)
    decisions: Decisions | None = field(kw_only=True)

    def of(self, classes: Classes | None, rows: Rows | None, name: str) -> "LabelStatistics":
        """Batches hand over no rows, so those of the summary stand in."""
        if rows is None:
            truth, pred, score = map(self.rows.kept.matrices.get, ("truth", "pred", "score"))
            assert truth is not None
            rows = Rows(self.task, truth, None, {name: Predictions(pred, score)}, self.rows.weights)
        return replace(self, kept=(rows, name))

    @cached_property
    def by_class(self) -> Flagged:
        """All the rows as one class."""
        return Flagged(*np.array(self.rows.totals)[:, None])


def of_labels(statistics: SufficientStatistics) -> LabelStatistics:
    assert isinstance(statistics, LabelStatistics)
    return statistics


def decisions_of(statistics: SufficientStatistics) -> Decisions:
    decisions = of_labels(statistics).decisions
    assert decisions is not None
    return decisions


class MultilabelSummary(ModelSummary):
    @classmethod
    def of(cls, rows: Rows, name: str) -> "MultilabelSummary":
        model, weights = rows.models[name], rows.weights
        assert model.headers is not None
        given = {"truth": rows.truth, "pred": model.pred, "score": model.score}
        matrices = {option: matrix for option, matrix in given.items() if matrix is not None}
        # The weights may be the user's own array, which a training loop fills again.
        copied = Weights(
            *(None if part is None else part.copy() for part in (weights.weight, weights.frequency))
        )
        is_narrow = model.score is not None and model.score.dtype.char in "ef"
        return cls(
            rows.task,
            kept=KeptRows(matrices, model.headers, model.open_ended, copied, model.may_count_from_one),
            score_type=matrices["score"].dtype.name if is_narrow else "float64",
        )

    @cached_property
    def rows(self) -> LabelRows:
        assert self.kept is not None
        return LabelRows(self.kept)

    @cached_property
    def within_unit_range(self) -> bool:
        """Whether there are scores, and they lie from 0 to 1 but for rounding."""
        score = self.rows.score
        return score is not None and bool(
            LOWEST_PROBABILITY <= score.min() <= score.max() <= HIGHEST_PROBABILITY
        )

    def statistics(self, cutoff: Numbers, as_probabilities: bool) -> LabelStatistics:
        rows = self.rows
        predicted = rows.pred
        if cutoff is not None:
            predicted = (rows.score >= cutoff[:, None]).view(np.uint8)
        decisions = None if predicted is None else Decisions(rows, rows.truth + rows.truth + predicted)
        outputs = {"pred": predicted, "score": rows.score}
        return LabelStatistics(
            self.task,
            cutoff=cutoff,
            row_outputs=frozenset(kind for kind, output in outputs.items() if output is not None),
            rows=rows,
            decisions=decisions,
        )
