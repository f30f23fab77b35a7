"""A pandas or Polars series, or an Arrow array, as a `Column`."""

from typing import Any

import numpy as np

from steelyard.rows.arrays import from_codes, from_numpy, from_sequence, from_shared
from steelyard.rows.column import Column, Label
from steelyard.rows.numbers import EXACT_FLOATS
from steelyard.rows.polars_text import text_codes
from steelyard.rows.scalars import tidy_time


def from_arrow(array: Any, name: str) -> Column:
    """Read anything that exports an Arrow array or stream."""
    import polars as pl

    return from_polars(pl.Series(array), name)


def from_pandas(series: Any, name: str) -> Column:
    """Read a pandas series, index or extension array."""
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biufcm":
        return from_numpy(series.to_numpy(), name)
    if hasattr(dtype, "pyarrow_dtype") and (dtype.kind == "m" or dtype.type is list):
        return from_arrow(series.array.__arrow_array__(), name)
    if dtype.name == "category":
        categorical = getattr(series, "array", series)
        column = from_codes(name, categorical.codes, categorical.categories.tolist(), nominal=True)
        column.ordered = dtype.ordered
        return column
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        absent = np.asarray(series.isna())
        filled = series.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return Column(name, filled, absent=absent if absent.any() else None)
    if isinstance(dtype, np.dtypes.ObjectDType) and len(series):
        objects = series.to_numpy()
        if isinstance(objects[0], str) and (shared := from_shared(objects, name)):
            return shared
        if hasattr(objects[0], "detach"):
            return from_sequence(objects.tolist(), name)
    try:
        codes, distinct = series.factorize()
    except TypeError:  # Each cell holds a list.
        return from_sequence(series.tolist(), name)
    return from_codes(name, codes, distinct.tolist())


def from_polars(series: Any, name: str) -> Column:
    """Read a Polars series. Types that NumPy lacks go through a list, so that no digit is lost."""
    dtype = series.dtype
    kind = type(dtype).__name__
    if kind in ("List", "Array") and dtype.inner.is_numeric() and (table := _from_lists(series, name)):
        return table
    long_decimals = kind == "Decimal" and (series.cast(float).abs() >= EXACT_FLOATS).any()
    if kind in ("Object", "Int128", "UInt128") or dtype.is_nested() or long_decimals:
        return from_sequence(series.to_list(), name)
    if kind == "Duration":
        return from_numpy(series.to_numpy(), name)
    absent = series.is_null().to_numpy() if series.null_count() else None
    if kind == "Boolean" or dtype.is_numeric():
        numbers = series.cast(float) if kind == "Decimal" else series
        filled = numbers if absent is None else numbers.fill_null(strategy="zero")
        return Column(name, filled.to_numpy(), absent=absent)
    codes, texts = text_codes(series)
    categories: list[Label] = [*(map(tidy_time, texts) if kind == "Datetime" else texts)]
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
