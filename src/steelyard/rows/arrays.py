"""NumPy arrays and Python lists as a `Column`. The other containers come down to these."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.codes import code_type, hash_codes, shared_objects
from steelyard.rows.column import Array, Column, Label
from steelyard.rows.lists import as_array
from steelyard.rows.numbers import EXACT_FLOATS, rows_with, within
from steelyard.rows.scalars import SECOND, is_sequence, plain


def from_numpy(array: Array, name: str) -> Column:
    """Read an array of any shape and type. Numbers are not copied, and labels become codes."""
    if array.ndim == 0:
        raise InputError(
            "{name} is the single value {array!r}. Give one value a row.", name=name, array=array.item()
        )
    if type(array) is not np.ndarray:
        column = from_numpy(np.asarray(array), name)
        if isinstance(array, np.ma.MaskedArray) and array.mask.any():
            masked = rows_with(np.ma.getmaskarray(array))
            column.absent = masked if column.absent is None else masked | column.absent
        return column
    kind = array.dtype.kind
    if kind in "biuf":
        return Column(name, array if array.dtype.isnative else array.astype(array.dtype.newbyteorder()))
    if kind == "m":
        return Column(name, _in_seconds(array, name))
    if kind in "cV":
        raise InputError(
            "{name} holds {dtype} values. Give real numbers or labels.", name=name, dtype=array.dtype
        )
    if kind in "OT":
        cells = array.ravel()
        column = (from_shared(cells, name) if kind == "O" else None) or _from_objects(cells.tolist(), name)
        if array.ndim == 1:
            return column
        # Coded again, so that the missing cells mark whole rows.
        codes = column.values
        if column.absent is not None:
            codes = np.where(column.absent, -1, codes.astype(int))
        return from_codes(name, codes.reshape(array.shape), column.categories or [])
    codes, distinct = hash_codes(array.ravel())
    return from_codes(name, codes.reshape(array.shape), list(distinct))


def from_sequence(values: Sequence[Any], name: str) -> Column:
    """Read a list of values, or of rows of values, without rounding a number or making it text."""
    if len(values) and isinstance(values[0], str):
        return _from_objects(values, name)
    try:
        array = as_array(values)
    except ValueError:
        return _from_objects(values, name)
    # NumPy turns a mixed list into text, and large whole numbers beside a float into floats.
    large = array.dtype.kind == "f" and not within(array, 1 - EXACT_FLOATS, EXACT_FLOATS - 1)
    if array.dtype.kind in "US" or (large and (abs(array) >= EXACT_FLOATS).any()):
        array = np.array(values, object)
    return from_numpy(array, name)


def from_codes(name: str, codes: Array, distinct: Sequence[object], nominal: bool = False) -> Column:
    """A column from codes into raw values, where -1 or a missing value's code marks a missing row."""
    labels = [plain(value) for value in distinct]
    categories = list(dict.fromkeys(label for label in labels if label is not None))
    if len(categories) < len(labels):
        code_of: dict[Label | None, int] = {label: code for code, label in enumerate(categories)}
        codes = np.array([code_of.get(label, -1) for label in [*labels, None]])[codes]
    if codes.dtype.kind == "u" or codes.min(initial=0) >= 0:
        return Column(name, codes, categories, nominal=nominal)
    absent = rows_with(codes < 0)
    return Column(name, np.maximum(codes, 0), categories or [0], absent, nominal=nominal)


def from_shared(objects: Array, name: str) -> Column | None:
    """Read an array whose rows point to a few objects, by reading each once. None if they are many."""
    if not (shared := shared_objects(objects)):
        return None
    rows, few = shared[0], _from_objects(shared[1].tolist(), name)
    if few.absent is None and len(few.categories or ()) == len(few.values):
        return Column(name, rows, few.categories)
    return Column(name, few.values[rows], few.categories, None if few.absent is None else few.absent[rows])


def _from_objects(values: Sequence[Any], name: str) -> Column:
    try:
        code_of = {value: code for code, value in enumerate(dict.fromkeys(values))}
    except TypeError:  # Some cells are lists.
        present = [value for value in values if is_sequence(value) or plain(value) is not None]
        if len(present) < len(values) and is_sequence(present[0]):
            blank = [math.nan] * len(present[0])
            return from_sequence(
                [row if is_sequence(row) or plain(row) is not None else blank for row in values], name
            )
        raise InputError(
            "The rows of {name} are not all of one length. Give each row as many values. If they are lists "
            'of labels, pass `task="multilabel"`.',
            name=name,
        ) from None
    codes = np.fromiter(map(code_of.__getitem__, values), code_type(len(code_of)), len(values))
    return from_codes(name, codes, list(code_of))


def _in_seconds(durations: Array, name: str) -> Array:
    """Durations as numbers of seconds, with NaN where one is missing."""
    if np.datetime_data(durations.dtype)[0] in ("Y", "M"):
        raise InputError(
            "{name} holds months or years, which have no one length. Give them as numbers.", name=name
        )
    seconds: Array = durations / SECOND
    return seconds
