"""Reading 0/1 columns, a matrix or a column of label lists as a matrix with a column for each label.

A matrix that was made from lists is marked `nominal`, since it lacks the labels that no row of it has.
"""

import ast
import json
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.limits import MAX_CLASSES
from steelyard.messages import Message
from steelyard.rows.classes import tidy
from steelyard.rows.column import Array, Column, Label, position
from steelyard.rows.containers import as_table, is_frame
from steelyard.rows.logits import check_log_odds, sigmoid
from steelyard.rows.numbers import as_numbers, holds_text, missing_rows, refuse, rows_with
from steelyard.rows.observed import sorted_labels
from steelyard.rows.scalars import plain

# Each cell takes a few bytes in a report, however sparse the input was.
MAX_CELLS = 1_000_000_000
_SEPARATORS = "|;,"
_BLOCK_CELLS = 1 << 16


def read_matrix(option: str, value: Any, title: str) -> Column:
    """The truth, `pred` or `score` as a matrix of its own, in which each column's cells lie together."""
    if hasattr(value, "tocoo"):
        value = _dense(value, title, option)
    if option == "logits":
        return _probabilities(_scores(as_table(value, title)))
    if option == "score":
        return _scores(as_table(value, title))
    if (cells := _cells_of(value)) is not None and not _are_indicators(cells):
        return _from_lists(cells, title, position)
    column = as_table(value, title)
    if column.values.ndim == 1 and (holds_text(column) or not len(column)):
        return _from_texts(column)
    return _indicators(column)


def check_size(rows: int, labels: int, title: str) -> None:
    if labels > MAX_CLASSES or rows * labels > MAX_CELLS:
        raise InputError(
            "{title} has {rows:,} rows and {labels:,} labels. The limits are {limit:,} labels and "
            "{most_cells:,} rows times labels. Evaluate a sample of the rows, or the commonest labels.",
            title=title,
            rows=rows,
            labels=labels,
            limit=MAX_CLASSES,
            most_cells=MAX_CELLS,
        )


def _dense(matrix: Any, title: str, option: str) -> Array:
    """A SciPy sparse matrix as an array, with a byte for each cell where it holds only 0 and 1."""
    check_size(matrix.shape[0], matrix.shape[-1], title)
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    is_indicator = option in ("truth", "pred") and np.isin(entries.data, (0, 1)).all()
    return np.asarray((entries.astype(np.uint8) if is_indicator else entries).toarray(order="F"))


def _check_matrix(column: Column, wanted: str) -> None:
    if column.values.ndim != 2:
        raise InputError(
            "In a multilabel task {column} needs {wanted}, but its shape is {shape}.",
            column=column.name,
            wanted=wanted,
            shape=column.values.shape,
        )
    check_size(len(column), column.values.shape[1], column.name)


def _by_column(matrix: Array, dtype: Any, change: Callable[[Array], Array] = np.asarray) -> Array:
    """A changed copy in column order. A block of rows at a time stays in the processor's cache."""
    copy = np.empty(matrix.shape, dtype, order="F")
    step = max(len(matrix) if matrix.flags.f_contiguous else _BLOCK_CELLS // matrix.shape[1], 1)
    for start in range(0, len(matrix), step):
        copy[start : start + step] = change(matrix[start : start + step])
    return copy


def _scores(column: Column) -> Column:
    if not len(column):
        return column
    _check_matrix(column, Message("one number for each label"))
    values = column.values if column.categories is None else as_numbers(column)
    dtype = values.dtype if values.dtype.char in "ef" or values.dtype.kind in "iu" else np.float64
    return replace(column, values=_by_column(values, dtype), categories=None)


def _probabilities(logits: Column) -> Column:
    """Each label has its own logit, so the probabilities of a row need not sum to 1."""
    check_log_odds(logits.name, logits.values)
    return replace(logits, values=sigmoid(logits.values.astype(np.float64, copy=False)))


def _indicators(column: Column) -> Column:
    _check_matrix(column, Message("a column of 0 and 1 for each label, or a list of labels in each row"))
    values = column.values if column.categories is None else as_numbers(column)
    # Any other value than 0 and 1 becomes 2.
    marks = _by_column(values, np.uint8, lambda block: (block != 0) * (2 - (block == 1).view(np.uint8)))
    absent = column.absent
    if marks.max(initial=0) > 1:
        absent = missing_rows(column)
        faulty = rows_with(marks > 1)
        mend = Message(
            "A matrix of labels holds only 0 and 1. Scores go in `score=`, and lists of labels in sets."
        )
        refuse(column, faulty if absent is None else faulty & ~absent, Message("bad row"), mend)
    return replace(column, values=marks, categories=None, absent=absent, nominal=False)


def _is_collection(cell: object) -> bool:
    return isinstance(cell, list | tuple | Set) or (isinstance(cell, np.ndarray) and cell.ndim == 1)


def _cells_of(value: Any) -> list[Any] | None:
    """The rows of a column that holds a collection in each, or None for any other container."""
    if is_frame(value) or isinstance(value, Column | str | Mapping) or getattr(value, "ndim", 1) != 1:
        return None
    lister = next((name for name in ("to_pylist", "to_list", "tolist") if hasattr(value, name)), None)
    cells = getattr(value, lister)() if lister else value
    return list(cells) if isinstance(cells, list | tuple) and any(map(_is_collection, cells)) else None


def _are_indicators(cells: list[Any]) -> bool:
    """Whether these rows are those of a matrix: numbers, as many in each, that are 0 and 1 or that repeat."""
    rows = list(filter(_is_collection, cells))
    if any(isinstance(row, Set) or len(row) != len(rows[0]) for row in rows) or len(rows[0]) < 2:
        return False
    values = set(map(plain, set(chain.from_iterable(rows)))) - {None}
    if any(isinstance(value, str) for value in values):
        return False
    has_fraction = any(isinstance(value, float) and not value.is_integer() for value in values)
    return values <= {0, 1} or has_fraction or any(len(set(row)) < len(row) for row in rows)


def _from_lists(cells: Sequence[Any], title: str, locate: Callable[[int], str]) -> Column:
    listed = np.array([*map(_is_collection, cells)], bool)
    column = Column(title, listed, locate=locate, nominal=True)
    lone = np.array([not _is_collection(cell) and plain(cell) is not None for cell in cells], bool)
    refuse(
        column,
        lone,
        Message("bare label"),
        Message("Give each row a list of its labels, even if there is only one."),
    )
    lengths = [len(cell) if _is_collection(cell) else 0 for cell in cells]
    entries = list(chain.from_iterable(filter(_is_collection, cells)))
    try:
        label_of = {entry: plain(entry) for entry in dict.fromkeys(entries)}
    except TypeError:
        raise InputError(
            "{title} holds lists within its lists. Give each row one list of labels.", title=title
        ) from None
    known = {entry: tidy(label) for entry, label in label_of.items() if label is not None}
    labels = sorted_labels(known.values())
    check_size(len(cells), len(labels), title)
    place = {label: at for at, label in enumerate(labels)}
    code_of = {entry: place[known[entry]] if entry in known else -1 for entry in label_of}
    codes = np.fromiter(map(code_of.__getitem__, entries), np.intp, len(entries))
    owners = np.arange(len(cells)).repeat(lengths)
    marks = np.zeros((len(cells), len(labels)), np.uint8, order="F")
    marks[owners[codes >= 0], codes[codes >= 0]] = 1
    absent = ~listed
    absent[owners[codes < 0]] = True
    return replace(column, values=marks, headers=labels, absent=absent if absent.any() else None)


def _from_texts(column: Column) -> Column:
    """Read cells such as "a|b", or `["a", "b"]` as JSON and Python write a list. Each text is parsed once."""
    texts = [str(text).strip() for text in column.categories or ()]
    separators = [sign for sign in _SEPARATORS if any(sign in text for text in texts if text[:1] != "[")]
    if len(separators) > 1:
        raise InputError(
            "The labels of {column} could be separated by any of {separators}. Write each row as a list, "
            'such as ["a", "b"].',
            column=column.name,
            separators=listing(separators),
        )
    lists = [_parsed(text, "".join(separators) or _SEPARATORS[0]) for text in texts]
    codes = column.values.astype(np.intp, copy=False)
    faulty = np.array([each is None for each in lists], bool)[codes]
    refuse(column, faulty, Message("broken list"), Message('Write a list as ["a", "b"], or as a|b.'))
    used = set((codes if column.absent is None else codes[~column.absent]).tolist())
    cells = [each if at in used else None for at, each in enumerate(lists)]
    if used and _are_indicators(cells):
        rows = [cells[code] if code in used else None for code in codes.tolist()]
        matrix = replace(as_table(rows, column.name), locate=column.locate)
        return _indicators(matrix if column.absent is None else replace(matrix, absent=column.absent))
    distinct = _from_lists([each or [] for each in cells], column.name, position)
    check_size(len(codes), distinct.values.shape[1], column.name)
    absent = column.absent
    if distinct.absent is not None:
        absent = distinct.absent[codes] if absent is None else absent | distinct.absent[codes]

    def locate(row: int) -> str:
        if column.absent is None or not column.absent[row]:
            return column.locate(row)
        return Message("{place} (write [] for a row that has no label)", place=column.locate(row))

    return replace(distinct, values=distinct.values.T.take(codes, axis=1).T, absent=absent, locate=locate)


def _parsed(text: str, separator: str) -> list[Label] | None:
    if text[:1] != "[":
        return [label for part in text.split(separator) if (label := part.strip())]
    parsers: list[Callable[[str], Any]] = [json.loads, ast.literal_eval]
    # NumPy prints ['a' 'b'], which Python would read as the one label "ab".
    for parse in parsers[: 1 if "' '" in text else 2]:
        try:
            return labels if isinstance(labels := parse(text), list) else None
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None
