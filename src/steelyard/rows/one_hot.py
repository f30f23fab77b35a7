"""Labels that come as a matrix, with a column for each class and a single 1 in each row."""

from dataclasses import replace

import numpy as np

from steelyard.errors import InputError
from steelyard.messages import Message
from steelyard.rows.arrays import from_codes
from steelyard.rows.classes import Labels, listed_labels
from steelyard.rows.column import Array, Column, Label, TaskName
from steelyard.rows.dropping import has_label
from steelyard.rows.inputs import Inputs
from steelyard.rows.names import untyped
from steelyard.rows.numbers import as_numbers, holds_text, missing_rows, refuse
from steelyard.rows.observed import TableHeader
from steelyard.rows.probabilities import header_stems, unknown_first_label


def without_one_hot(columns: Inputs, task: TaskName | None, labels: Labels | None) -> Inputs:
    """The inputs with one label a row in place of each matrix in the truth and in `pred`."""
    truth, outcomes = columns.truth, [columns.truth, *columns.pred.values()]
    if not (matrices := [column for column in outcomes if column.values.ndim > 1]):
        return columns
    for matrix in matrices:
        _check_zeros_and_ones(matrix, task)
    # One label a row, or probabilities that sum to 1, show that a row cannot have several labels.
    is_one_label = len(matrices) < len(outcomes) or (columns.proba and not columns.logits)
    if task is None and not is_one_label:
        raise InputError(
            "{truth} is a matrix of 0 and 1, which could be one-hot or multilabel. If each row has one "
            'class, pass `task="multiclass"`. If it may have several, pass `task="multilabel"`.',
            truth=truth.name,
        )
    classes = _classes_of(matrices[0], labels)

    def decode(option: str, _key: str, column: Column) -> Column:
        if option not in ("truth", "pred", "proba") or column.values.ndim != 2:
            return column
        is_numbered = TableHeader.of(column).is_numbered
        width = column.values.shape[1]
        if option == "proba":  # Unnamed columns follow those of the truth, and so name every class.
            follows = is_numbered and labels is None and truth.values.ndim == 2 and width == len(classes)
            return replace(column, headers=[f"class_{label}" for label in classes]) if follows else column
        if is_numbered and width != len(classes):
            raise InputError(
                "{column} has {width:,} columns, but there are {count:,} classes. Give it one column for "
                "each class.",
                column=column.name,
                width=width,
                count=len(classes),
            )
        if is_numbered and labels is None and truth.values.ndim == 1 and _may_count_from_one(truth, width):
            raise unknown_first_label(column.name, width)
        return _decoded(column, classes if is_numbered else _classes_of(column, labels))

    return columns.map(decode)


def _may_count_from_one(truth: Column, width: int) -> bool:
    """Whether the labels fit `width` unnamed columns both as 0 to `width` - 1 and as 1 to `width`."""
    return width > 2 and not has_label(truth, [0, width]).any() and bool(has_label(truth, range(width)).any())


def _cells(matrix: Column) -> Array:
    return matrix.values if matrix.categories is None else as_numbers(matrix)


def _check_zeros_and_ones(matrix: Column, task: TaskName | None) -> None:
    """Refuse a matrix that cannot be one-hot, such as one of several targets."""
    if matrix.values.ndim == 2 and task != "regression" and not holds_text(matrix):
        cells = _cells(matrix)
        if ((cells == 0) | (cells == 1) | np.isnan(cells)).all():
            return
    raise InputError(
        "{matrix} must hold one value a row, but its shape is {shape}. A one-hot matrix holds only 0 and 1. "
        "For a batch of sequences, name the padding label in `ignore=`.",
        matrix=matrix.name,
        shape=matrix.values.shape,
    )


def _classes_of(matrix: Column, labels: Labels | None) -> list[Label]:
    """The class of each column: by its name, or else its place in `labels=`, or else its number."""
    header = TableHeader.of(matrix)
    if header.is_numbered:
        return list(range(len(header.headers)) if labels is None else _as_listed(labels))
    stems = header_stems(header.headers)
    numbers = list(map(untyped, stems))
    return list(stems) if any(isinstance(label, str) for label in numbers) else numbers


def _as_listed(labels: Labels) -> list[Label]:
    """The labels as text if any is a word, since `labels=` may list "1" beside "other"."""
    listed = list(listed_labels(labels, []))
    return list(map(str, labels)) if any(isinstance(label, str) for label in listed) else listed


def _decoded(matrix: Column, classes: list[Label]) -> Column:
    ones, absent = _cells(matrix) == 1, missing_rows(matrix)
    faulty = ones.sum(axis=1) != 1
    mend = Message(
        'A one-hot row holds a single 1. If a row may have any number of labels, pass `task="multilabel"`.'
    )
    refuse(matrix, faulty if absent is None else faulty & ~absent, Message("bad row"), mend)
    return replace(from_codes(matrix.name, ones.argmax(axis=1), classes), absent=absent, locate=matrix.locate)
