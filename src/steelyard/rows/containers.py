"""Any container of users' values as a `Column`, without copying where possible."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.rows.arrays import from_numpy, from_sequence
from steelyard.rows.column import Column
from steelyard.rows.frames import FrameColumns
from steelyard.rows.lists import without_tensors
from steelyard.rows.series import from_arrow, from_pandas, from_polars


def as_column(values: Any, name: str) -> Column:
    """Read one value for each row. A table of one column counts as that column. `name` is for messages."""
    column = as_table(values, name)
    if column.values.ndim == 1:
        return column
    if column.values.shape[1:] != (1,):
        raise InputError(
            "{name} must hold one value a row, but its shape is {shape}.",
            name=name,
            shape=column.values.shape,
        )
    column.values = column.values[:, 0]
    return column


def as_table(values: Any, name: str) -> Column:
    """Read values of any shape: a matrix stays a matrix, and a data frame becomes one."""
    if isinstance(values, np.ndarray):
        return from_numpy(values, name)
    if isinstance(values, list | tuple):
        return from_sequence(values, name)
    if isinstance(values, Column):
        return values
    # Libraries are told by their types' attributes, so none is imported. A series has its labels as well.
    kind = type(values)
    if kind.__module__.startswith("pyspark."):
        raise InputError(
            "{name} is held by Spark. Pass its frame as `data=`, and name the columns.", name=name
        )
    if hasattr(kind, "factorize"):
        return from_pandas(values, name)
    if hasattr(kind, "chunk_lengths"):
        return from_polars(values, name)
    if hasattr(kind, "known_divisions"):
        raise InputError(
            "{name} is held by Dask. Pass its frame as `data=`, and name the columns.", name=name
        )
    if is_frame(values):
        return _from_frame(values, name)
    if hasattr(kind, "coords") and hasattr(kind, "ndim"):
        return _from_xarray(values, name)
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        return from_arrow(values, name)
    if hasattr(kind, "tocoo"):
        raise InputError(
            '{name} is a sparse matrix. If a row may have several labels, pass `task="multilabel"`. '
            "Otherwise make it dense, with `.toarray()`.",
            name=name,
        )
    if hasattr(values, "detach"):
        return from_numpy(without_tensors(values), name)
    if hasattr(values, "__array__"):
        return from_numpy(np.asarray(values), name)
    if isinstance(values, str):
        raise InputError(
            "{name} is the text {values!r}. To read a column of that name, pass `data=` too.",
            name=name,
            values=values,
        )
    if isinstance(values, Iterable) and not isinstance(values, Mapping | Set | bytes):
        return from_sequence(list(values), name)
    raise InputError(
        "{name} must be a list, an array or a column, not {kind}.", name=name, kind=type(values).__name__
    )


def without_time_of_day(values: Any) -> Any:
    """A container of timestamps as the days on its own clock. Other containers stay as they are.

    Timestamps are mostly distinct, and would otherwise be read as labels one by one.
    """
    dtype = getattr(values, "dtype", None)
    if type(dtype).__name__ == "Datetime":  # Polars
        return values.dt.date()
    if getattr(dtype, "kind", None) != "M":
        return values
    if getattr(dtype, "tz", None) is not None:  # pandas
        values = getattr(values, "dt", values).tz_localize(None)
    stamps = np.asarray(values)
    is_fine = stamps.dtype.kind == "M" and np.datetime_data(stamps.dtype)[0] not in ("Y", "M")
    return stamps.astype("M8[D]") if is_fine and not np.ma.isMaskedArray(values) else values


def is_frame(values: object) -> bool:
    """Whether this is a data frame or a table of any library."""
    return hasattr(values, "columns")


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
            "The table has several columns named {repeated}. Rename them, or select the columns that you "
            "need first.",
            repeated=listing(repeated),
        ) from None
    except (TypeError, ValueError) as error:
        raise InputError(
            "This {kind} cannot be read as a table: {error}", kind=type(frame).__name__, error=error
        ) from None
    return FrameColumns(table)


def _from_frame(frame: Any, name: str) -> Column:
    columns = frame_columns(frame)
    if len(columns) == 1:
        return as_table(next(iter(columns.values())), name)
    table = from_numpy(np.asarray(frame), name)
    table.headers = list(columns)
    return table


def _from_xarray(array: Any, name: str) -> Column:
    """The coordinate along a matrix's second dimension names its columns, as a frame's headers would."""
    column = from_numpy(np.asarray(array), name)
    if array.ndim == 2 and array.dims[1] in array.coords:
        column.headers = array.coords[array.dims[1]].values.tolist()
    return column
