"""True and predicted labels, ready to count: one label a row, or a table of several."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.metrics.errors import warn
from steelyard.metrics.reading import (
    Values,
    check_shapes,
    coded_labels,
    in_order,
    indicators,
    is_sparse_table,
    listed,
    read,
    read_pair,
    read_weight,
)
from steelyard.rows.codes import recode
from steelyard.rows.column import Array, Column, Floats, Label
from steelyard.rows.names import folded, untyped
from steelyard.summaries.confusion import Counts, count_cells


@dataclass
class ClassOutcomes:
    """Each row's true and predicted class, as codes into the sorted `labels`.

    For `metric_at_thresholds`, an entry is a cell of the matrix, and `weight_sum` is [threshold, cell].
    """

    labels: list[Label]
    truth: Array
    predicted: Array
    weight_sum: Floats | None
    integer_weights: bool
    weighted: bool
    in_truth: list[Label]

    @classmethod
    def of(
        cls, truth: Column, predicted: Column, weight_sum: Floats | None, integer_weights: bool
    ) -> "ClassOutcomes":
        (true_codes, true), (output_codes, output) = coded_labels(truth), coded_labels(predicted)
        labels = in_order([*true.values(), *output.values()])
        _check_spellings(list(true.values()), list(output.values()))
        code_of = {label: code for code, label in enumerate(labels)}
        codes = recode(true_codes, true, code_of), recode(output_codes, output, code_of)
        return cls(labels, *codes, weight_sum, integer_weights, weight_sum is not None, list(true.values()))

    def matrix(self) -> Floats:
        size = len(self.labels)
        if self.weight_sum is None or self.weight_sum.ndim == 1:
            return count_cells(self.truth, self.predicted, size, self.weight_sum).reshape(size, size)
        # The thresholds stay innermost in memory, where NumPy is quick.
        matrices = np.zeros((size, size, len(self.weight_sum)))
        matrices[self.truth, self.predicted] = self.weight_sum.T
        return matrices.transpose(2, 0, 1)

    def counts(self, labels: list[Label] | None = None) -> Counts:
        """Each of these classes against all other rows."""
        if self.weight_sum is None or self.weight_sum.ndim == 1:
            counts = Counts.of(self.truth, self.predicted, len(self.labels), self.weight_sum)
        else:
            counts = Counts.of_matrix(self.matrix())
        if labels is None:
            return counts
        code_of = {label: code for code, label in enumerate(self.labels)}
        codes = [code_of.get(label, -1) for label in labels]
        if -1 in codes:  # To a class that no row has, every row is a true negative.
            total = counts.actual.sum(axis=-1, keepdims=True)
            unseen = (*[np.zeros_like(total)] * 3, total)
            counts = Counts(*(np.concatenate(pair, axis=-1) for pair in zip(counts, unseen, strict=True)))
        return Counts(*(cell[..., codes] for cell in counts))

    def agreement(self) -> tuple[Floats, Floats]:
        """The sum of the weights of the rows that are right, and of those that are wrong."""
        counts = self.counts()
        return counts.tp.sum(axis=-1), counts.fn.sum(axis=-1)

    def among(self, labels: Values) -> "ClassOutcomes":
        """Only the rows whose two labels are both listed, with the classes in the listed order."""
        if labels is None:
            return self
        chosen = listed(labels)
        if set(chosen).isdisjoint(self.in_truth):
            raise InputError(f"`labels=` lists none of the true labels, which are {listing(self.in_truth)}.")
        if chosen == self.labels:
            return self
        code_of = {label: code for code, label in enumerate(chosen)}
        known = dict(enumerate(self.labels))
        # An unlisted label takes a code of its own, past the listed ones.
        codes = {label: code_of.get(label, len(chosen)) for label in self.labels}
        truth, predicted = (
            recode(part, known, codes, len(chosen) + 1) for part in (self.truth, self.predicted)
        )
        weight_sum = self.weight_sum
        if len(chosen) in codes.values():
            kept = np.flatnonzero(np.maximum(truth, predicted) < len(chosen))
            truth, predicted, weight_sum = (
                truth[kept],
                predicted[kept],
                None if weight_sum is None else weight_sum[..., kept],
            )
        return replace(self, labels=chosen, truth=truth, predicted=predicted, weight_sum=weight_sum)


def _check_spellings(true: list[Label], predicted: list[Label]) -> None:
    """Warn where the two sides spell one label differently, as in "1" and "1.0"."""
    if not isinstance(true[0], str):
        return
    only_true, only_predicted = set(true).difference(predicted), set(predicted).difference(true)
    # Case and spaces may tell real classes apart, so they count as spelling only where no label is shared.
    plain = folded if len(only_true) == len(set(true)) else str
    by_meaning = {untyped(plain(label)): label for label in true if label in only_true}
    for label in predicted:
        if label in only_predicted and (twin := by_meaning.get(untyped(plain(label)))) is not None:
            warn(
                f"The truth has the label {twin!r} and the predictions have {label!r}, which count as two "
                "classes. If they are one, spell them alike."
            )
            return


@dataclass
class MultilabelOutcomes:
    """Two boolean tables with a column for each label, both dense or both sparse."""

    truth: Any
    predicted: Any
    weight_sum: Floats | None
    integer_weights: bool

    @property
    def weighted(self) -> bool:
        return self.weight_sum is not None

    @property
    def labels(self) -> list[Label]:
        return list(range(self.truth.shape[1]))

    def counts(self, labels: list[Label] | None = None, by_row: bool = False) -> Counts:
        """The counts of each label or, with `by_row`, the unweighted counts of each row."""
        truth, predicted = self.truth, self.predicted
        if labels is not None:
            if not set(labels) <= set(self.labels):
                raise InputError(f"`labels=` must list columns, from 0 to {truth.shape[1] - 1}.")
            columns = np.array(labels, int)
            truth, predicted = truth[:, columns], predicted[:, columns]
        missed = truth > predicted
        tables = (truth > missed, predicted > truth, missed)
        if by_row:
            tables = (tables[0].T, tables[1].T, tables[2].T)
        length = tables[0].shape[0]
        tp, fp, fn = (_column_sums(table, None) for table in tables)
        tn = length - tp - fp - fn
        if self.weight_sum is None or by_row:
            return Counts(tp, fp, fn, tn)
        tp, fp, fn = (_column_sums(table, self.weight_sum) for table in tables)
        # Subtracting weights would leave rounding in an empty cell.
        return Counts(tp, fp, fn, np.maximum(self.weight_sum.sum() - tp - fp - fn, 0) * (tn > 0))

    def agreement(self) -> tuple[Floats, Floats]:
        """As `ClassOutcomes.agreement`. A row is right only where all its labels are."""
        wrong = _column_sums((self.truth != self.predicted).T, None) > 0
        right, mistaken = count_cells(
            np.zeros(len(wrong), np.uint8), wrong.view(np.uint8), 2, self.weight_sum
        )[:2]
        return right, mistaken


def _column_sums(table: Any, weight_sum: Floats | None) -> Floats:
    weights = np.ones(table.shape[0]) if weight_sum is None else weight_sum
    sums: Floats = np.einsum("i,ij->j", weights, table) if isinstance(table, np.ndarray) else weights @ table
    return sums


def read_outcomes(
    y_true: Values, y_pred: Values, sample_weight: Values, names: tuple[str, str] = ("y_true", "y_pred")
) -> ClassOutcomes | MultilabelOutcomes:
    if type(y_true) is ClassOutcomes:  # `metric_at_thresholds` has counted already.
        return y_true
    if is_sparse_table(y_true) or is_sparse_table(y_pred):
        return _read_sparse(y_true, y_pred, sample_weight)
    truth, predicted, weight_sum, integer_weights, _ = read_pair(
        y_true, y_pred, sample_weight, names[1], names[0]
    )
    if truth.values.ndim == predicted.values.ndim == 1:
        return ClassOutcomes.of(truth, predicted, weight_sum, integer_weights)
    check_shapes(truth.values, predicted.values, names[1])
    return MultilabelOutcomes(indicators(truth), indicators(predicted), weight_sum, integer_weights)


def one_label_each(outcomes: ClassOutcomes | MultilabelOutcomes) -> ClassOutcomes:
    if isinstance(outcomes, MultilabelOutcomes):
        raise InputError("This metric takes one label a row. For one-hot rows, pass `.argmax(axis=1)`.")
    return outcomes


def _read_sparse(y_true: Values, y_pred: Values, sample_weight: Values) -> MultilabelOutcomes:
    truth, predicted = _sparse_indicators(y_true, "y_true"), _sparse_indicators(y_pred, "y_pred")
    check_shapes(truth, predicted, "y_pred")
    if not truth.shape[0]:
        raise InputError("y_true has no rows. Give at least one row to evaluate.")
    if sample_weight is None:
        return MultilabelOutcomes(truth, predicted, None, True)
    return MultilabelOutcomes(
        truth, predicted, *read_weight(sample_weight, Column("y_true", truth.indptr[1:]))[:2]
    )


def _sparse_indicators(values: Values, name: str) -> Any:
    from scipy.sparse import csr_array

    if not is_sparse_table(values):
        return csr_array(indicators(read(values, name)))
    table = csr_array(values, copy=True)
    table.sum_duplicates()
    table.data = indicators(Column(name, table.data))
    return table


def float_or_array(value: Any) -> Any:
    """One number as a Python float; anything longer as it is."""
    return value if isinstance(value, np.ndarray) and value.ndim else float(value)


def as_counted(amounts: Floats, integer_weights: bool) -> Array:
    """The amounts as integers, where the weights are whole numbers and their sums fit."""
    return amounts.astype(np.int64) if integer_weights and amounts.max() < 2.0**63 else amounts
