"""Columns that hold a list of numbers in each row, such as the probability of each class."""

from collections.abc import Callable

import numpy as np
import polars as pl

from steelyard.errors import InputError, counted
from steelyard.rows.column import Column


def holds_vectors(dtype: pl.DataType) -> bool:
    """Tell whether this is a list of numbers, or the struct that Spark saves a vector as."""
    if isinstance(dtype, pl.Struct):
        return [field.name for field in dtype.fields] == ["type", "size", "indices", "values"]
    return isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_numeric()


def as_matrix(cells: pl.Series, name: str, locate: Callable[[int], str]) -> Column:
    """Put the lists one under another. A missing list becomes a row of NaN."""
    if isinstance(cells.dtype, pl.Struct):
        if "indices" in cells.struct.fields and len(
            sparse := cells.struct["indices"].is_not_null().arg_true()
        ):
            raise InputError(
                f"{name} holds a sparse vector in {locate(sparse[0])}. Save it with Spark's vector_to_array."
            )
        cells = cells.struct["values"]
    lists = cells.arr.to_list() if isinstance(cells.dtype, pl.Array) else cells
    lengths = lists.list.len()
    # Where every list is missing, any width will do.
    width = lengths.drop_nulls().mode().max() or 2
    assert isinstance(width, int)
    if len(uneven := (lengths != width).arg_true()):
        raise InputError(
            f"{name} holds {counted(lengths[uneven[0]], 'value')} in {locate(uneven[0])}, and {width:,} in "
            "other rows. Give each row one number for each class."
        )
    values = lists.drop_nulls().explode().head(width * lists.count())
    floats = (values if values.dtype.is_float() else values.cast(pl.Float64)).to_numpy()
    matrix = np.full((len(lists), width), np.nan, floats.dtype)
    matrix[lists.is_not_null().to_numpy()] = floats.reshape(-1, width)
    return Column(name, matrix, locate=locate)
