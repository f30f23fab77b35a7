"""Lists, NumPy, pandas, Polars, Arrow and tensors, each to a `Column`, without copying where possible."""

import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.rows.codes import code_type, hash_codes, shared_objects
from steelyard.rows.column import Array, Column, Label
from steelyard.rows.frames import FrameColumns
from steelyard.rows.lists import as_array
from steelyard.rows.numbers import EXACT_FLOATS, rows_with, within
from steelyard.rows.polars_text import text_codes

_SECOND = np.timedelta64(1, "s")
# A database's decimals have at most 38 digits.
_LONGEST_DECIMAL = 1e38
# What libraries print of a moment that says nothing: midnight, and a zero fraction of a second.
_IDLE_DIGITS = re.compile(r" 00:00(:00(\.0+)?)?$|\.0+(?![0-9])")


# `hasattr` for a container's type. Asked of a Series itself, it is slow and finds the index's labels too.
offers: Callable[[type, str], bool] = lru_cache(maxsize=256)(hasattr)


def is_frame(values: object) -> bool:
    return hasattr(values, "columns")


def is_sequence(value: object) -> bool:
    """Whether it holds values, where a label is one. `np.ndim` would copy a list to tell."""
    is_sized = offers(type(value), "__len__")
    return is_sized and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def as_column(values: Any, name: str) -> Column:
    """One value a row. A table of one column counts as that column."""
    column = as_table(values, name)
    if column.values.ndim == 1:
        return column
    if column.values.shape[1:] != (1,):
        raise InputError(f"{name} must hold one value a row, but its shape is {column.values.shape}.")
    column.values = column.values[:, 0]
    return column


def as_table(values: Any, name: str) -> Column:
    """A column of any shape: a matrix stays a matrix, and a frame becomes one."""
    if isinstance(values, np.ndarray):
        return _from_numpy(values, name)
    if isinstance(values, list | tuple):
        return _from_sequence(values, name)
    if isinstance(values, Column):
        return values
    kind = type(values)
    if kind.__module__.startswith("pyspark."):
        raise InputError(f"{name} is held by Spark. Pass its frame as `data=`, and name the columns.")
    if offers(kind, "factorize"):
        return _from_pandas(values, name)
    if offers(kind, "chunk_lengths"):
        return _from_polars(values, name)
    if offers(kind, "known_divisions"):
        raise InputError(f"{name} is held by Dask. Pass its frame as `data=`, and name the columns.")
    if is_frame(values):
        return _from_frame(values, name)
    if offers(kind, "coords") and offers(kind, "ndim"):
        return _from_xarray(values, name)
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        import polars as pl

        return _from_polars(pl.Series(values), name)
    if hasattr(values, "detach"):
        return _from_numpy(_without_tensors(values), name)
    if hasattr(values, "__array__"):
        return _from_numpy(np.asarray(values), name)
    if isinstance(values, str):
        raise InputError(f"{name} is the text {values!r}. To read a column of that name, pass `data=` too.")
    if isinstance(values, Iterable) and not isinstance(values, Mapping | Set | bytes):
        return _from_sequence(list(values), name)
    raise InputError(f"{name} must be a list, an array or a column, not {type(values).__name__}.")


def _without_tensors(value: Any) -> Any:
    """Turn a tensor, or each one in a list, into an array. It may have gradients, or a type NumPy lacks."""
    if isinstance(value, list | tuple):
        return [_without_tensors(item) for item in value]
    if not hasattr(value, "detach"):
        return value
    tensor = value.detach()
    return np.asarray(tensor.float() if "bfloat" in str(tensor.dtype) else tensor)


def plain(value: object) -> Label | None:
    """A Python label for any scalar, or None where it stands for a missing value."""
    if isinstance(value, np.generic) and value.dtype.kind not in "Mm":
        value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Decimal) and value.is_finite() and EXACT_FLOATS < abs(value) < _LONGEST_DECIMAL:
        return int(value) if value == int(value) else float(value)
    if isinstance(value, Real | Decimal) and not isinstance(value, np.timedelta64):
        return None if math.isnan(value) else float(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    # pandas' NA will not say whether it equals itself.
    if value is None or value is getattr(sys.modules.get("pandas"), "NA", None) or value != value:
        return None
    if isinstance(value, timedelta | np.timedelta64):
        return float(value / _SECOND)
    return _moment(str(value)) if isinstance(value, datetime | np.datetime64) else str(value)


def _moment(text: str) -> str:
    """A date and time, spelled alike whichever library printed it."""
    return _IDLE_DIGITS.sub("", text.replace("T", " "))


def _coded(name: str, codes: Array, distinct: Sequence[object], nominal: bool = False) -> Column:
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


def _from_objects(values: Sequence[Any], name: str) -> Column:
    try:
        code_of = {value: code for code, value in enumerate(dict.fromkeys(values))}
    except TypeError:  # Some cells are lists.
        present = [value for value in values if is_sequence(value) or plain(value) is not None]
        if len(present) < len(values) and is_sequence(present[0]):
            blank = [math.nan] * len(present[0])
            return _from_sequence(
                [row if is_sequence(row) or plain(row) is not None else blank for row in values], name
            )
        raise InputError(
            f"The rows of {name} are not all of one length. Give each row as many values."
        ) from None
    codes = np.fromiter(map(code_of.__getitem__, values), code_type(len(code_of)), len(values))
    return _coded(name, codes, list(code_of))


def _from_shared(objects: Array, name: str) -> Column | None:
    """An array whose rows point to a few objects, each of which is then read once."""
    if not (shared := shared_objects(objects)):
        return None
    rows, few = shared[0], _from_objects(shared[1].tolist(), name)
    if few.absent is None and len(few.categories or ()) == len(few.values):
        return Column(name, rows, few.categories)
    return Column(name, few.values[rows], few.categories, None if few.absent is None else few.absent[rows])


def _as_array(values: Sequence[Any]) -> Array:
    try:
        return as_array(values)
    except (RuntimeError, TypeError):  # NumPy cannot read a tensor with gradients, or one of bfloat16.
        return np.asarray(_without_tensors(values))


def _from_sequence(values: Sequence[Any], name: str) -> Column:
    if len(values) and isinstance(values[0], str):
        return _from_objects(values, name)
    try:
        array = _as_array(values)
    except ValueError:
        return _from_objects(values, name)
    # NumPy turns a mixed list into text, and large whole numbers beside a float into floats.
    rounded = array.dtype.kind == "f" and not within(array, 1 - EXACT_FLOATS, EXACT_FLOATS - 1)
    if rounded and np.fmax.reduce(abs(array), None) >= EXACT_FLOATS:
        return _from_numpy(np.array(values, object), name)
    return _from_numpy(np.array(values, object) if array.dtype.kind in "US" else array, name)


def _from_numpy(array: Array, name: str) -> Column:
    if array.ndim == 0:
        raise InputError(f"{name} is the single value {array.item()!r}. Give one value a row.")
    if type(array) is not np.ndarray:
        column = _from_numpy(np.asarray(array), name)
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
        raise InputError(f"{name} holds {array.dtype} values. Give real numbers or labels.")
    if kind in "OT":
        cells = array.ravel()
        column = (_from_shared(cells, name) if kind == "O" else None) or _from_objects(cells.tolist(), name)
        if array.ndim == 1:
            return column
        # Coded again, so that the missing cells mark whole rows.
        codes = column.values
        if column.absent is not None:
            codes = np.where(column.absent, -1, codes.astype(int))
        return _coded(name, codes.reshape(array.shape), column.categories or [])
    codes, distinct = hash_codes(array.ravel())
    return _coded(name, codes.reshape(array.shape), list(distinct))


def _in_seconds(durations: Array, name: str) -> Array:
    """Durations as numbers of seconds, with NaN where one is missing."""
    if np.datetime_data(durations.dtype)[0] in ("Y", "M"):
        raise InputError(f"{name} holds months or years, which have no one length. Give them as numbers.")
    seconds: Array = durations / _SECOND
    return seconds


def _from_xarray(array: Any, name: str) -> Column:
    """The coordinate along a matrix's second dimension names its columns, as a frame's headers would."""
    column = _from_numpy(np.asarray(array), name)
    if array.ndim == 2 and array.dims[1] in array.coords:
        column.headers = array.coords[array.dims[1]].values.tolist()
    return column


def _from_pandas(series: Any, name: str) -> Column:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biufcm":
        return _from_numpy(series.to_numpy(), name)
    if hasattr(dtype, "pyarrow_dtype") and (dtype.kind == "m" or dtype.type is list):
        return as_table(series.array.__arrow_array__(), name)
    if dtype.name == "category":
        categorical = getattr(series, "array", series)
        column = _coded(name, categorical.codes, categorical.categories.tolist(), nominal=True)
        column.ordered = dtype.ordered
        return column
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        absent = np.asarray(series.isna())
        filled = series.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return Column(name, filled, absent=absent if absent.any() else None)
    if isinstance(dtype, np.dtypes.ObjectDType) and len(series):
        objects = series.to_numpy()
        if isinstance(objects[0], str) and (shared := _from_shared(objects, name)):
            return shared
        if hasattr(objects[0], "detach"):
            return _from_sequence(objects.tolist(), name)
    try:
        codes, distinct = series.factorize()
    except TypeError:  # Each cell holds a list.
        return _from_sequence(series.tolist(), name)
    return _coded(name, codes, distinct.tolist())


def _from_polars(series: Any, name: str) -> Column:
    dtype = series.dtype
    kind = type(dtype).__name__
    if kind in ("List", "Array") and dtype.inner.is_numeric() and (table := _from_lists(series, name)):
        return table
    long_decimals = kind == "Decimal" and (series.cast(float).abs() >= EXACT_FLOATS).any()
    if kind in ("Object", "Int128", "UInt128") or dtype.is_nested() or long_decimals:  # NumPy has none such.
        return _from_sequence(series.to_list(), name)
    if kind == "Duration":
        return _from_numpy(series.to_numpy(), name)
    absent = series.is_null().to_numpy() if series.null_count() else None
    if kind == "Boolean" or dtype.is_numeric():
        numbers = series.cast(float) if kind == "Decimal" else series
        filled = numbers if absent is None else numbers.fill_null(strategy="zero")
        return Column(name, filled.to_numpy(), absent=absent)
    codes, texts = text_codes(series)
    categories: list[Label] = [*(map(_moment, texts) if kind == "Datetime" else texts)]
    return Column(name, codes, categories or [0], absent, nominal=True)


def _from_lists(series: Any, name: str) -> Column | None:
    """A Polars column of lists of numbers as a matrix, or None unless all rows have the same length."""
    lists = series.arr.to_list() if hasattr(series.dtype, "size") else series
    lengths = lists.list.len()
    if series.null_count() or lengths.n_unique() != 1 or not lengths[0]:
        return None
    cells = lists.explode()
    numbers = cells.cast(float) if cells.dtype.is_decimal() else cells
    return Column(name, numbers.to_numpy().reshape(len(series), -1))


def frame_columns(frame: Any) -> Mapping[Any, Any]:
    """Each column of any data frame, in its library's own type."""
    import narwhals as nw

    if type(frame).__name__ == "RecordBatch":  # Narwhals reads Arrow's tables only.
        import pyarrow as pa

        frame = pa.Table.from_batches([frame])
    try:
        table = nw.from_native(frame, eager_only=True)
    except nw.exceptions.DuplicateError:
        names = Counter(getattr(frame, "column_names", frame.columns))
        repeated = [name for name, count in names.items() if count > 1]
        raise InputError(
            f"The table has several columns named {listing(repeated)}. Rename them, or select the columns "
            "that you need first."
        ) from None
    except (TypeError, ValueError) as error:
        raise InputError(f"This {type(frame).__name__} cannot be read as a table: {error}") from None
    return FrameColumns(table)


def _from_frame(frame: Any, name: str) -> Column:
    columns = frame_columns(frame)
    if len(columns) == 1:
        return as_table(next(iter(columns.values())), name)
    table = _from_numpy(np.asarray(frame), name)
    table.headers = list(columns)
    return table
