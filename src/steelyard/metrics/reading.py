"""scikit-learn's arguments as checked columns."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.limits import MAX_MAGNITUDE
from steelyard.metrics.complaints import ArgumentError, warn
from steelyard.rows.alignment import check_lengths, reordered_message, reordered_pair
from steelyard.rows.classes import mixed_message
from steelyard.rows.codes import factorize
from steelyard.rows.column import Array, Column, Floats, Label
from steelyard.rows.containers import as_table, offers, plain
from steelyard.rows.numbers import as_numbers, for_kernels, missing_rows, refuse, within
from steelyard.rows.weights import read_weights

# A list, an array, a tensor, a column or a frame; for multilabel input, a sparse matrix too.
Values = Any


class Pair(NamedTuple):
    """The truth and what a model said, row by row.

    `whole` says that the weights are whole numbers, and `has_zeros` that some may be zero.
    """

    truth: Column
    output: Column
    weight_sum: Floats | None = None
    whole: bool = True
    has_zeros: bool = False


def read_pair(
    y_true: Values, output: Values, sample_weight: Values, name: str = "y_pred", truth_name: str = "y_true"
) -> Pair:
    truth, said = read(y_true, truth_name), read(output, name)
    if len(truth.values) != len(said.values) or not len(truth.values):
        check_lengths([truth, said])
    if offers(type(y_true), "iloc") or offers(type(output), "iloc"):
        _check_order({truth_name: y_true, name: output, "sample_weight": sample_weight})
    if truth.headers and said.headers and set(truth.headers) == set(said.headers):
        said = by_name(said, said.headers, truth.headers)
    if sample_weight is None:
        return Pair(truth, said)
    return Pair(truth, said, *read_weight(sample_weight, truth))


def read(values: Values, name: str) -> Column:
    """A column or a table. A table of one column counts as that column."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind != "S":
        column = as_table(values, name)
    else:
        column = _read_container(values, name)
    if column.absent is not None:
        refuse_missing(column)
    return column


def _read_container(values: Values, name: str) -> Column:
    if offers(type(values), "tocsr"):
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
    return column


def by_name(table: Column, names: list[Label], wanted: list[Label]) -> Column:
    """The table, whose columns have these names, with them in the wanted order."""
    if names == wanted:
        return table
    place = {name: column for column, name in enumerate(names)}
    return replace(table, values=table.values[:, [place[name] for name in wanted]], headers=wanted)


def _check_order(containers: dict[str, Values]) -> None:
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
    """The last three fields of a `Pair`."""
    column = read(sample_weight, "sample_weight")
    values = one_a_row(column).values
    if len(values) != len(truth.values):
        check_lengths([truth, column])
    whole = values.dtype.kind != "f" and column.categories is None
    if column.categories is None and within(values, 1 / MAX_MAGNITUDE, MAX_MAGNITUDE):
        return values.astype(np.float64, copy=False), whole, False
    refuse_missing(column)
    return read_weights(column, None).weight_sum, whole, True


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
    """For a pass that will itself notice a value that is not finite."""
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
    """The user's `labels=`."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise ArgumentError(f"`labels=` must be a list of labels, not {labels!r}.")
    given = [plain(label) for label in (labels.tolist() if hasattr(labels, "tolist") else labels)]
    if not given or None in given:
        raise InputError("`labels=` must list at least one class, and no missing value.")
    return [label for label in given if label is not None]


def unknown_positive(pos_label: object, labels: list[Label]) -> InputError:
    return InputError(f"`pos_label={pos_label!r}` is not a label. Choose from {listing(labels)}.")


def is_sparse_table(values: Values) -> bool:
    return offers(type(values), "tocsr") and values.ndim == 2 and values.shape[1] > 1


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
