"""Spell the values of Arrow's less common types as the text that their users know them by."""

import json
from collections.abc import Callable
from typing import Any
from uuid import UUID

import polars as pl

from steelyard.errors import require_extra
from steelyard.messages import Message

_SPELLED_BY_PANDAS = ("pandas.period", "pandas.interval")


def read_as(dtype: pl.DataType) -> pl.DataType:
    """Return the type that a column is read as, looking through an extension type to what it stores."""
    if dtype == pl.Duration:
        return pl.Float64()
    if not isinstance(dtype, pl.BaseExtension):
        return dtype
    stored = dtype.ext_storage()
    return pl.String() if dtype.ext_name() in _SPELLED_BY_PANDAS else pl.Schema({"": stored})[""]


def as_cells(column: pl.Series) -> pl.Series:
    """Keep numbers, booleans and lists as they are. Durations become seconds, and all else text."""
    dtype = column.dtype
    if isinstance(dtype, pl.BaseExtension):
        column = column.ext.storage()
        if dtype.ext_name() in _SPELLED_BY_PANDAS:
            require_extra(
                "pandas",
                "pandas",
                Message("Column {column!r}, which holds pandas' own type,", column=column.name),
            )
            import pandas as pd

            details = json.loads(dtype.ext_metadata() or "{}")
            if dtype.ext_name() == "pandas.period":
                return _spelled(column, lambda ordinal: pd.Period(ordinal=ordinal, **details))
            return _spelled(column, lambda ends: pd.Interval(**ends, closed=details["closed"]))
    if column.dtype.is_numeric() or column.dtype.is_nested() or column.dtype == pl.Boolean:
        return column
    if column.dtype == pl.Duration:
        return column.dt.total_seconds(fractional=True)
    return _spelled(column, _bytes_as_text) if column.dtype == pl.Binary else column.cast(pl.String)


def _spelled(column: pl.Series, spell: Callable[[Any], object]) -> pl.Series:
    """Call `spell` once for each distinct value."""
    distinct = column.drop_nulls().unique().sort()
    texts = pl.Series([str(spell(value)) for value in distinct], dtype=pl.String)
    return texts.gather(column.rank("dense") - 1)


def _bytes_as_text(value: bytes) -> str:
    """Read bytes as text if they are, else as a UUID, which Polars gives as its 16 bytes."""
    text = value.decode(errors="replace")
    if text.isprintable() and "\ufffd" not in text:
        return text
    return str(UUID(bytes=value)) if len(value) == 16 else value.hex()
