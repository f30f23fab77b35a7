"""Columns that hold a list of numbers in each row, such as the probability of each class."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from steelyard.errors import InputError, counted
from steelyard.rows.column import Column
from steelyard.rows.containers import as_table


def holds_vectors(dtype: pl.DataType) -> bool:
    """Tell whether this is a list of numbers, or the struct that Spark saves a vector as."""
    if isinstance(dtype, pl.Struct):
        return [field.name for field in dtype.fields] == ["type", "size", "indices", "values"]
    return isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_numeric()


def as_matrix(cells: pl.Series, name: str, locate: Callable[[int], str]) -> Column:
    """Put the lists one under another, or name the first row whose list does not fit."""
    if isinstance(cells.dtype, pl.Struct):
        if "indices" in cells.struct.fields and len(
            sparse := cells.struct["indices"].is_not_null().arg_true()
        ):
            raise InputError(
                "{name} holds a sparse vector in {place}. Save it with Spark's vector_to_array.",
                name=name,
                place=locate(sparse[0]),
            )
        cells = cells.struct["values"]
    if isinstance(cells.dtype, pl.List):
        lengths = cells.list.len()
        width = lengths.drop_nulls().mode().first()
        if width is not None and len(uneven := (lengths != width).arg_true()):
            raise InputError(
                "{name} holds {values} in {place}, and {width!r} in other rows. Give each row one number "
                "for each class.",
                name=name,
                values=counted(lengths[uneven[0]], "value"),
                place=locate(uneven[0]),
                width=width,
            )
    return replace(as_table(cells, name), locate=locate)
