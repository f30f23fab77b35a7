"""Columns as plain floats, and the checks on their values."""

import sys

import numpy as np

from steelyard.errors import InputError, counted
from steelyard.jit import in_blocks, kernel
from steelyard.messages import Message
from steelyard.rows.column import Array, Column, Label

LARGEST = sys.float_info.max
# Floats skip whole numbers from here on.
EXACT_FLOATS = 2.0**53


@kernel
def _within(values: Array, low: float, high: float) -> bool:
    outside = 0
    for row in range(len(values)):
        outside += not (values[row] >= low) & (values[row] <= high)
    return outside == 0


def within(values: Array, low: float = -LARGEST, high: float = LARGEST) -> bool:
    """Whether every value is in the closed range, which NaN never is. By default: whether all are finite."""
    flat = for_kernels(values if values.ndim == 1 else values.ravel("K"))  # A strided column is not copied.
    return all(in_blocks(lambda rows: _within(flat[rows], low, high), len(flat)))


@kernel
def _zeros(values: Array) -> int:
    zeros = 0
    for row in range(len(values)):
        zeros += values[row] == 0
    return zeros


def has_zero(values: Array) -> bool:
    """Whether any value is zero, without the temporary array that NumPy would make."""
    flat = values.ravel("K")
    return any(in_blocks(lambda rows: _zeros(flat[rows]), len(flat)))


def for_kernels(values: Array) -> Array:
    """The values in a type that Numba has, which half and extended floats are not."""
    return values.astype(np.float64) if values.dtype.char in "eg" else values


def rows_with(cells: Array) -> Array:
    """Which rows of a column or a table have a marked cell."""
    return cells if cells.ndim == 1 else np.asarray(cells.reshape(len(cells), -1).any(axis=1))


class BadRowsError(InputError):
    """Some rows hold a bad value. The message counts those that were read, and says where the first is."""


def refuse(column: Column, faulty: Array, what: str, mend: str) -> None:
    """Raise an error if any row is `faulty`, with their count, the first one's place and how to `mend` it."""
    rows = rows_with(faulty)
    if rows.any():
        count, first = np.count_nonzero(rows), column.locate(int(rows.argmax()))
        where = (
            Message("at {first}", first=first) if count == 1 else Message("the first at {first}", first=first)
        )
        raise BadRowsError(
            Message(
                "{column} has {count}, {where}. {mend}",
                column=column.name,
                count=counted(int(count), what),
                where=where,
                mend=mend,
            )
        )


def missing_rows(column: Column) -> Array | None:
    """Which rows hold no value, or None where all do."""
    values, missing = column.values, column.absent
    if values.dtype.kind == "f" and not within(values, -np.inf, np.inf):
        nan = rows_with(np.isnan(values))
        missing = nan if missing is None else missing | nan
    return missing if missing is not None and missing.any() else None


def holds_text(column: Column) -> bool:
    """Whether any of the column's categories is a text."""
    return column.categories is not None and any(isinstance(label, str) for label in column.categories)


def _as_float(label: Label) -> float:
    """A label as a float. Text gives 0, and a whole number beyond the range of floats gives infinity."""
    return 0.0 if isinstance(label, str) else np.inf if abs(label) > LARGEST else float(label)


def as_numbers(column: Column) -> Array:
    """The column's finite numbers, in their own type where it has one."""
    values, categories = column.values, column.categories
    if categories is not None:
        is_text = np.array([isinstance(label, str) for label in categories], bool)[values]
        if is_text.any():
            example = categories[values[is_text][0]]
            refuse(
                column,
                is_text,
                Message("text value"),
                Message("It must hold numbers, and {example!r} is text.", example=example),
            )
        values = np.array(list(map(_as_float, categories)))[values]
    if values.dtype.kind == "f" and not within(values):
        refuse(
            column,
            ~np.isfinite(values),
            Message("infinite value"),
            Message("Replace each with a finite number."),
        )
    return values


def float_type(dtype: np.dtype[np.generic]) -> np.dtype[np.generic]:
    """Return float16 or float32 as it is, and float64 for any other type."""
    return dtype if dtype.char in "ef" else np.dtype(float)


def as_floats(column: Column) -> Array:
    """The column's finite numbers in float64, where nothing wraps or overflows."""
    return as_numbers(column).astype(np.float64, copy=False)
