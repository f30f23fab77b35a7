"""The truth that scores are judged against: which class is positive, and which class each column is for."""

from typing import Any

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.jit import LONG_BLOCK
from steelyard.metrics.errors import warn
from steelyard.metrics.reading import (
    Pair,
    Values,
    by_name,
    coded_labels,
    finite_numbers,
    in_order,
    listed,
    one_a_row,
)
from steelyard.rows.codes import recode
from steelyard.rows.column import Array, Column, Floats, Label
from steelyard.rows.numbers import EXACT_FLOATS, within
from steelyard.rows.observed import TableHeader
from steelyard.rows.probabilities import column_labels
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.ties import counted_ties


class TrueClasses:
    """A column of classes, with its `labels` sorted."""

    def __init__(self, column: Column) -> None:
        self._codes, self._by_code = coded_labels(column)
        self.labels = in_order(self._by_code.values())

    def marks(self, positive: object) -> Array:
        """1 for each row of this class, and 0 for the others."""
        if positive == 1 and self._by_code == {0: 0, 1: 1} and self._codes.dtype == np.uint8:
            return self._codes
        return recode(self._codes, self._by_code, {label: int(label == positive) for label in self.labels}, 2)

    @property
    def conventional(self) -> bool:
        """Whether the labels are 0/1, -1/1 or booleans, where 1 is the positive class."""
        return {0, 1}.issuperset(self.labels) or {-1, 1}.issuperset(self.labels)

    def positive(self, pos_label: Any) -> Any:
        if pos_label is None and not self.conventional:
            raise InputError(
                f"Which class is positive? The labels are {listing(self.labels)}. Name it with `pos_label=`."
            )
        return 1 if pos_label is None else pos_label

    def check_two(self, name: str) -> None:
        if len(self.labels) > 2:
            raise InputError(
                f"{name} has one number a row, which suits two classes, but the labels are "
                f"{listing(self.labels)}."
            )

    def match_columns(
        self, output: Column, labels: Values, must_be_sorted: bool = False
    ) -> tuple[Array, Column]:
        """Each row's code among the sorted classes, and `output` with its columns in that order."""
        given = self.labels if labels is None else listed(labels)
        classes = in_order(given)
        width = 2 if output.values.ndim == 1 else output.values.shape[1]
        if len(classes) != width:
            raise InputError(
                f"{output.name} stands for {width} classes, but the labels are {listing(classes)}. Give a "
                "column for each class and, where y_true lacks some, list them all in `labels=`."
            )
        named = _by_header(output, classes)
        if named != classes:
            output = by_name(output, named, classes)
        elif classes != given and output.headers != classes:
            advice = f"The columns of {output.name} are taken in the order {listing(classes)}."
            if must_be_sorted:
                raise InputError(f"`labels=` must be sorted, with each class once. {advice}")
            warn(f"`labels=` is not sorted. {advice}")
        code_of = {label: code for code, label in enumerate(classes)}
        if unlisted := [label for label in self.labels if label not in code_of]:
            raise InputError(
                f"`labels=` leaves out {listing(unlisted)}, which y_true holds. List every class."
            )
        return recode(self._codes, self._by_code, code_of), output


def _by_header(table: Column, classes: list[Label]) -> list[Label]:
    """The class of each column: by name where a frame's columns are named after them, else by position."""
    if table.headers is None:
        return classes
    if set(table.headers) == set(classes):
        return table.headers
    try:
        return column_labels(TableHeader.of(table), classes, listed=True)
    except InputError:
        warn(f"Only some columns of {table.name} are named after a class, so all are taken by position.")
        return classes


def orderable(column: Column) -> tuple[Array, Array | None]:
    """Finite scores. Whole numbers that floats would merge become places in their distinct values."""
    scores = finite_numbers(column)
    if scores.dtype.kind == "f" or within(scores, 1 - EXACT_FLOATS, EXACT_FLOATS - 1):
        return scores, None
    levels, places = np.unique(scores, return_inverse=True)
    return places.reshape(scores.shape), levels


def ranks_of(marks: Array, scores: Array, weight_sum: Floats | None, has_zeros: bool) -> Ranks:
    """The scores sorted by class. A row of no weight is left out, so that it sets no threshold."""
    if has_zeros and weight_sum is not None:
        kept = np.flatnonzero(weight_sum)
        marks, scores, weight_sum = marks[kept], scores[kept], weight_sum[kept]
    if weight_sum is None and len(scores) > LONG_BLOCK and (entries := counted_ties(marks, scores)):
        marks, scores, weight_sum = entries
    return Ranks.of_entries(marks, scores, 2, weight_sum, None)


def binary_ranks(pair: Pair, marks: Array) -> Ranks:
    return ranks_of(marks, orderable(one_a_row(pair.output))[0], pair.weight_sum, pair.has_zeros)
