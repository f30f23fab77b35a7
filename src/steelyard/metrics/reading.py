"""scikit-learn's arguments as checked columns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.limits import MAX_MAGNITUDE
from steelyard.metrics.errors import ArgumentError, warn
from steelyard.rows.alignment import check_lengths, reordered_message, reordered_pair
from steelyard.rows.classes import mixed_message
from steelyard.rows.codes import factorize
from steelyard.rows.column import Array, Column, Floats, Label
from steelyard.rows.containers import as_table
from steelyard.rows.names import folded, untyped
from steelyard.rows.numbers import as_numbers, for_kernels, missing_rows, refuse, within
from steelyard.rows.scalars import plain
from steelyard.rows.weights import read_weights

# A list, an array, a tensor, a column or a frame; for multilabel input, a sparse matrix too.
Values = Any


class Pair(NamedTuple):
    """The truth and a model's output, row by row, with each row's weight.

    `integer_weights` says that the weights are whole numbers, and `has_zeros` that some may be zero.
    """

    truth: Column
    output: Column
    weight_sum: Floats | None = None
    integer_weights: bool = True
    has_zeros: bool = False


def read_pair(
    y_true: Values, output: Values, sample_weight: Values, name: str = "y_pred", truth_name: str = "y_true"
) -> Pair:
    truth, predicted = read(y_true, truth_name), read(output, name)
    check_lengths([truth, predicted])
    if hasattr(type(y_true), "iloc") or hasattr(type(output), "iloc"):
        _check_order({truth_name: y_true, name: output, "sample_weight": sample_weight})
    if truth.headers and predicted.headers and set(truth.headers) == set(predicted.headers):
        predicted = by_name(predicted, predicted.headers, truth.headers)
    if sample_weight is None:
        return Pair(truth, predicted)
    return Pair(truth, predicted, *read_weight(sample_weight, truth))


def read(values: Values, name: str) -> Column:
    """A column or a table. A table of one column counts as that column."""
    if hasattr(type(values), "tocsr"):
        raise ArgumentError(f"{name} is sparse, which only multilabel indicators may be. Use `.toarray()`.")
    has_rows = hasattr(values, "__len__") or hasattr(values, "__array__")
    if isinstance(values, str | dict | set) or not has_rows:
        raise ArgumentError(f"{name} must be a list, an array or a column, not {type(values).__name__}.")
    is_listed = isinstance(values, list | tuple) or (isinstance(values, np.ndarray) and values.ndim > 0)
    if is_listed and len(values) and isinstance(values[0], bytes):
        raise ArgumentError(f"{name} holds bytes. Decode them to text.")
    column = as_table(values, name)
    shape = column.values.shape
    if len(shape) > 2 or shape[1:] == (0,):
        raise InputError(f"{name} must be a column or a table, but its shape is {shape}.")
    if shape[1:] == (1,):
        column.values = column.values[:, 0]
    if column.absent is not None:
        refuse_missing(column)
    return column


def by_name(table: Column, names: list[Label], wanted: list[Label]) -> Column:
    """The table, whose columns have these names, with them in the wanted order."""
    if names == wanted:
        return table
    place = {name: column for column, name in enumerate(names)}
    return replace(table, values=table.values[:, [place[name] for name in wanted]], headers=wanted)


def _check_order(containers: dict[str, Values]) -> None:
    """Refuse pandas objects with the same ids in different orders. A default index only gets a warning."""
    containers = {name: values for name, values in containers.items() if hasattr(values, "index")}
    while pair := reordered_pair(containers):
        numbered = [name for name in pair if _is_default(containers[name].index)]
        if not numbered:
            raise InputError(reordered_message(*pair))
        warn(f"{pair[0]} and {pair[1]} have the same index in another order. Rows are matched by position.")
        del containers[numbered[0]]


def _is_default(index: Any) -> bool:
    return bool(np.array_equal(index, np.arange(len(index))))


def read_weight(sample_weight: Values, truth: Column) -> tuple[Floats | None, bool, bool]:
    """The weights, whether they are whole numbers, and whether some may be zero."""
    column = read(sample_weight, "sample_weight")
    values = one_a_row(column).values
    check_lengths([truth, column])
    integer_weights = values.dtype.kind != "f" and column.categories is None
    if column.categories is None and within(values, 1 / MAX_MAGNITUDE, MAX_MAGNITUDE):
        return values.astype(np.float64, copy=False), integer_weights, False
    refuse_missing(column)
    weights = read_weights(column, None).weight
    if weights is None or not weights.any():
        raise InputError("sample_weight is zero in every row. Give at least one row a weight.")
    return weights, integer_weights, True


def one_a_row(column: Column) -> Column:
    if column.values.ndim != 1:
        raise InputError(f"{column.name} must hold one value a row, but its shape is {column.values.shape}.")
    return column


def check_shapes(truth: Any, output: Any, name: str) -> None:
    if truth.shape != output.shape:
        raise InputError(
            f"y_true has the shape {truth.shape} but {name} has {output.shape}. They must match."
        )


def refuse_missing(column: Column) -> None:
    if (missing := missing_rows(column)) is not None:
        refuse(column, missing, "missing value", "Fill or drop such rows first.")


def unchecked_numbers(column: Column) -> Array:
    """The column's numbers, for a caller that will itself notice a value that is not finite."""
    return for_kernels(column.values) if column.categories is None else as_numbers(column)


def finite_numbers(column: Column) -> Array:
    values = unchecked_numbers(column)
    if not within(values):
        refuse_missing(column)
        as_numbers(column)
    return values


def numbers_within(column: Column, low: float, high: float, what: str, mend: str) -> Array:
    values = unchecked_numbers(column)
    if not within(values, low, high):
        wide = finite_numbers(column).astype(np.float64)
        refuse(column, (wide < low) | (wide > high), what, mend)
    return values


def coded_labels(column: Column) -> tuple[Array, dict[int, Label]]:
    """As `factorize`, for a column that must hold classes."""
    values = one_a_row(column).values
    if values.dtype.kind == "f":  # A look at the first rows spares hashing a column of scores.
        _check_whole(column, values[:16].tolist())
    codes, labels = factorize(column)
    if values.dtype.kind == "f" or column.categories is not None:
        _check_whole(column, labels.values())
    return codes, labels


def _check_whole(column: Column, labels: Iterable[Label]) -> None:
    for label in labels:
        if isinstance(label, float) and not label.is_integer():
            refuse_missing(column)
            raise InputError(
                f"{column.name} must hold classes, but it has the value {label!r}. "
                "Turn scores into classes first, as in `scores >= 0.5`."
            )


def in_order(labels: Iterable[Label]) -> list[Label]:
    distinct = list(dict.fromkeys(labels))
    try:
        return sorted(distinct)
    except TypeError:
        raise ArgumentError(mixed_message(distinct)) from None


def listed(labels: Values) -> list[Label]:
    """The user's `labels=`, checked, as a list of plain Python values."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise ArgumentError(f"`labels=` must be a list of labels, not {labels!r}.")
    given = [plain(label) for label in (labels.tolist() if hasattr(labels, "tolist") else labels)]
    if not given or None in given:
        raise InputError("`labels=` must list at least one class, and no missing value.")
    return [label for label in given if label is not None]


def check_names_order(option: str, names: Iterable[object], labels: Sequence[object]) -> None:
    """Warn where the names to show are the labels in another order, which mislabels the classes."""
    shown, actual = ([untyped(folded(name)) for name in some] for some in (names, labels))
    if shown != actual and set(shown) == set(actual):
        warn(
            f"`{option}=` lists the labels in another order than {listing(labels)}. Names are matched by "
            "position, so some classes are shown under another's name. To choose the order, use `labels=`."
        )


def unknown_positive(pos_label: object, labels: list[Label]) -> InputError:
    return InputError(f"`pos_label={pos_label!r}` is not a label. Choose from {listing(labels)}.")


def is_sparse_table(values: Values) -> bool:
    return hasattr(type(values), "tocsr") and values.ndim == 2 and values.shape[1] > 1


def indicators(column: Column) -> Array:
    """A multilabel table as booleans."""
    values = unchecked_numbers(column)
    if values.dtype.kind == "b":
        return values
    marked: Array = values == 1
    unmarked = values.size - np.count_nonzero(marked)
    if np.count_nonzero(values == 0) != unmarked and np.count_nonzero(values == -1) != unmarked:
        refuse_missing(column)
        raise InputError(
            f"{column.name} has several columns, so it must mark each row's labels with 0 and 1."
        )
    return marked
