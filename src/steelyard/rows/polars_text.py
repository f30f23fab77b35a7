"""A Polars column of labels as codes. Polars does the work, since its text is not laid out for NumPy."""

from typing import TYPE_CHECKING

import numpy as np

from steelyard.rows.column import Array

if TYPE_CHECKING:
    import polars as pl


def text_codes(series: "pl.Series") -> tuple[Array, list[str]]:
    """Each row's code and the labels, of any type read as text. A null's code is 0."""
    import polars as pl

    if not isinstance(series.dtype, pl.Enum):
        text = series if isinstance(series.dtype, pl.String) else series.cast(pl.String)
        if len(text) and not text.null_count() and (compared := _two_labels(text)):
            return compared
        series = text.cast(pl.Enum(text.unique().drop_nulls()))
    codes = series.to_physical()
    labels = series.dtype.categories.to_list()  # type: ignore[attr-defined]
    return (codes.fill_null(0) if codes.null_count() else codes).to_numpy(), labels


def _two_labels(text: "pl.Series") -> tuple[Array, list[str]] | None:
    """The codes and labels of a column with at most two labels, else None. Comparing beats hashing."""
    first = text[0]
    is_first = text == first
    second = text[is_first.arg_min() or 0]
    if second == first:
        return np.zeros(len(text), np.uint8), [first]
    is_second = text == second
    if is_first.sum() + is_second.sum() < len(text):
        return None
    # In sorted order, the codes are most often the classes' own.
    return (is_second if first < second else is_first).to_numpy().view(np.uint8), sorted([first, second])
