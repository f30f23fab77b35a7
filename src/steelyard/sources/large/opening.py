"""Choose the engine for data that is read in blocks: Dask, Spark, or this machine's disk."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from steelyard.errors import require_extra
from steelyard.messages import Message
from steelyard.sources.files import open_blocks
from steelyard.sources.large.disk import Disk
from steelyard.sources.large.engine import Block, Engine, block_rows, located
from steelyard.sources.large.lazy import count_rows, library_of, selected
from steelyard.sources.tables import DataSource
from steelyard.sources.wanted import Wanted


def engine_opener(table: DataSource, wanted: Wanted) -> Callable[[], Engine]:
    """A function that opens an engine on the rows. Files are found, and a pipe is copied, only once."""
    library = library_of(table.data)
    if library == "dask":
        require_extra("pyarrow", '"dask[dataframe]"', Message("A Dask frame"))
        from steelyard.sources.large.on_dask import Dask

        return partial(Dask, table.data, wanted.names)
    if library == "pyspark":
        for module in ("pyarrow", "pandas"):
            require_extra(module, "pandas pyarrow", Message("A Spark frame"))
        from steelyard.sources.large.on_spark import Spark

        return partial(Spark, table.data, wanted)
    if table.paths is None:
        return partial(Disk, partial(_lazy_blocks, selected(table.data, wanted.names)))
    return partial(Disk, open_blocks(table.paths, wanted, table.options))


def _lazy_blocks(lazy: Any, progress: Callable[[float], None]) -> Iterator[Block]:
    rows, done = count_rows(lazy), 0
    batches = lazy.collect_batches(chunk_size=block_rows(len(lazy.collect_schema())))
    for block in located(batch.to_dict() for batch in batches):
        yield block
        done += len(next(iter(block.values())))
        progress(done / max(rows, 1))
