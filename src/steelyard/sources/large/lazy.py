"""Lazy frames, told apart without importing their libraries."""

from typing import Any

from steelyard.rows.names import find_column
from steelyard.sources.files.forking import refuse_forked

_FRAMES = {"dask": "DataFrame", "pyspark": "DataFrame", "polars": "LazyFrame"}


def library_of(data: object) -> str | None:
    """Name the library of a lazy frame, or return None for any other data."""
    for kind in type(data).__mro__:
        library = kind.__module__.partition(".")[0]
        if _FRAMES.get(library) == kind.__name__:
            return library
    return None


def is_lazy(data: object) -> bool:
    return library_of(data) is not None


def nested_columns(lazy: Any) -> list[str]:
    """Name the columns of a lazy frame whose type is a list, a map, a struct or a vector."""
    if library_of(lazy) == "polars":
        return [name for name, kind in lazy.collect_schema().items() if kind.is_nested()]
    kinds = dict(lazy.dtypes)  # Spark gives the names of its types, and Dask may have those of Arrow.
    nested = ("array", "map", "struct", "vector", "list", "large_list", "fixed_size_list")
    return [str(name) for name, kind in kinds.items() if str(kind).startswith(nested)]


def selected(lazy: Any, names: list[str]) -> Any:
    """Select these columns of a Polars LazyFrame, under the names that they were asked for by."""
    import polars as pl

    refuse_forked()
    available = lazy.collect_schema().names()
    return lazy.select(pl.nth(available.index(find_column(name, available))).alias(name) for name in names)


def count_rows(lazy: Any) -> int:
    """Count the rows of a Polars LazyFrame. One that cannot be read gives 0, and reading it will say why."""
    import polars as pl

    refuse_forked()
    try:
        return int(lazy.select(pl.len()).collect(engine="streaming").item())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        return 0
