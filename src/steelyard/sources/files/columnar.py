"""Parquet and Arrow, which have types of their own."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import polars as pl

from steelyard.errors import InputError
from steelyard.messages import Message
from steelyard.rows.names import untyped
from steelyard.sources.files.arrow_types import as_cells, read_as
from steelyard.sources.files.file import File
from steelyard.sources.files.source import CellBlock, Places, Source, lists_as_text
from steelyard.sources.files.vectors import holds_vectors

BLOCK_ROWS = 1 << 19
_BLOCK_CELLS = 1 << 21


class Columnar(Source):
    """A file that Polars scans. Its numbers and booleans keep their type, and other values become text."""

    def __init__(self, file: File, scan: Callable[[], pl.LazyFrame]) -> None:
        self.files, self.name = [file], file.name
        with self._reading():
            self.frame = scan()
            schema = self.frame.collect_schema()
        self.stored_names = schema.names()
        self.types = [*map(read_as, schema.dtypes())] + [pl.String()] * (len(self.names) - len(schema))

    def flat_names(self) -> list[str]:
        return [name for name, dtype in zip(self.names, self.types, strict=True) if not dtype.is_nested()]

    def has_numbers_at(self, position: int) -> bool:
        return self.types[position].is_numeric() or self.types[position] == pl.Boolean

    def stored_blocks(self, positions: Sequence[int], numeric: Sequence[int]) -> Iterator[CellBlock]:
        kinds = (pl.List, pl.Array, pl.Struct) if self.is_copied else (pl.List, pl.Array)
        lists = [at for at in positions if at in self.label_lists and self.types[at] in kinds]
        for at in sorted(set(positions) - set(lists)):
            if self.types[at].is_nested() and not (at in numeric and holds_vectors(self.types[at])):
                raise InputError(
                    "Column {name!r} of {file} holds several values a row. Save each as a column of its own.",
                    name=self.names[at],
                    file=self.name,
                )
        with self._reading():
            total, start = self.frame.select(pl.len()).collect().item(), 0
            for batch in self.frame.select(pl.nth(positions)).collect_batches(
                chunk_size=min(BLOCK_ROWS, _BLOCK_CELLS // len(positions))
            ):
                if batch.height:
                    places = Places("row", [self.name], range(start + 1, start + batch.height + 1))
                    start += batch.height
                    cells = dict(zip(positions, map(as_cells, batch), strict=True))
                    cells |= {at: lists_as_text(cells[at].to_list()) for at in lists}
                    yield CellBlock(cells, places, start / total)
        if start != total:  # A failure in one of Polars' threads ends the batches without an error.
            raise self._unreadable(
                Message("only {start:,} of {total:,} rows could be read", start=start, total=total)
            )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise self._unreadable(str(error).partition("\n")[0]) from None

    def _unreadable(self, reason: str) -> InputError:
        return InputError(
            "{name} has a type of column that Polars cannot read, or is damaged or cut off ({reason!r}). "
            "Save the columns that you need again.",
            name=self.name,
            reason=reason,
        )


class Parquet(Columnar):
    """A Parquet file, whose metadata may hold Spark's description of its columns."""

    def __init__(self, file: File, stored: Path | bytes) -> None:
        super().__init__(file, lambda: pl.scan_parquet(stored, glob=False, hive_partitioning=False))
        self._stored = stored

    def indexed_labels(self, position: int) -> list[str] | None:
        """Find the column that StringIndexer made from this one, and return the labels that it records."""
        if position >= len(self.stored_names):
            return None
        with self._reading(), suppress(ValueError, LookupError, TypeError):
            metadata = pl.read_parquet_metadata(self._stored)
            for at, field in enumerate(
                json.loads(metadata["org.apache.spark.sql.parquet.row.metadata"])["fields"]
            ):
                labels = field["metadata"].get("ml_attr", {}).get("vals")
                if labels and at != position:
                    pairs = self.frame.select(pl.nth(position, at)).drop_nulls().unique().collect().rows()
                    if pairs and all(untyped(labels[int(index)]) == untyped(own) for own, index in pairs):
                        return [label for label in labels if label != "__unknown"]
        return None
