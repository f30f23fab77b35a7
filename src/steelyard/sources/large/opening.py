"""The engine for whatever `data=` is."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from steelyard.errors import require_extra
from steelyard.rows.names import find_column
from steelyard.sources.large.disk import Disk
from steelyard.sources.large.engine import Block, Engine, block_rows, located
from steelyard.sources.large.kinds import library_of
from steelyard.sources.large.sizes import count_rows
from steelyard.sources.tables import Table
from steelyard.sources.wanted import Wanted


def open_engine(table: Table, wanted: Wanted) -> Engine:
    library = library_of(table.data)
    if library == "dask":
        require_extra("pyarrow", '"dask[dataframe]"', "A Dask frame")
        from steelyard.sources.large.on_dask import Dask

        return Dask(table.data, wanted.names)
    if library == "pyspark":
        for module in ("pyarrow", "pandas"):
            require_extra(module, '"pyspark[sql]"', "A Spark frame")
        from steelyard.sources.large.on_spark import Spark

        return Spark(table.data, wanted.names)
    if table.paths is None:
        return Disk(partial(_lazy_blocks, selected(table.data, wanted.names)))
    from steelyard.sources.files import formats, gathering, plan

    # Opened once, since a pipe cannot be opened again for a second pass.
    sources = formats.open_sources(table.paths, table.options, wanted.names)
    return Disk(lambda progress: gathering.column_blocks(plan.Plan(sources, wanted), progress))


def selected(lazy: Any, names: list[str]) -> Any:
    """These columns of a Polars LazyFrame, under the names that they were asked for by."""
    import polars as pl

    available = lazy.collect_schema().names()
    return lazy.select(pl.nth(available.index(find_column(name, available))).alias(name) for name in names)


def _lazy_blocks(lazy: Any, progress: Callable[[float], None]) -> Iterator[Block]:
    rows, done = count_rows(lazy), 0
    batches = lazy.collect_batches(chunk_size=block_rows(len(lazy.collect_schema())))
    for block in located(batch.to_dict() for batch in batches):
        yield block
        done += len(next(iter(block.values())))
        progress(done / max(rows, 1))
