"""Parquet and Arrow, which have types of their own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from steelyard.errors import InputError
from steelyard.sources.files.source import Block, Places, Source

BLOCK_ROWS = 1 << 19
_BLOCK_CELLS = 1 << 21


class Columnar(Source):
    def __init__(self, name: str, scan: Callable[[], pl.LazyFrame]) -> None:
        self.name = name
        with self._reading():
            frame = scan()
            stored = frame.collect_schema()
            self.frame = frame.with_columns(
                pl.lit(value, pl.String).alias(key)
                for key, value in _partitions(name).items()
                if key not in stored
            )
            schema = self.frame.collect_schema()
        self.names, self.types = schema.names(), schema.dtypes()

    def flat_names(self) -> list[str]:
        return [name for name, dtype in zip(self.names, self.types, strict=True) if not dtype.is_nested()]

    def has_numbers_at(self, position: int) -> bool:
        return self.types[position].is_numeric() or self.types[position] == pl.Boolean

    def blocks(self, positions: Sequence[int], numeric: Sequence[int]) -> Iterator[Block]:
        for at in positions:
            if self.types[at].is_nested() and not (at in numeric and self._has_lists_at(at)):
                raise InputError(
                    f"Column {self.names[at]!r} of {self.name} holds several values a row. "
                    "Save each as a column of its own."
                )
        with self._reading():
            total, start = self.frame.select(pl.len()).collect().item(), 0
            for batch in self.frame.select(map(self._cells, positions)).collect_batches(
                chunk_size=min(BLOCK_ROWS, _BLOCK_CELLS // len(positions))
            ):
                if batch.height:
                    places = Places("row", self.name, range(start + 1, start + batch.height + 1))
                    start += batch.height
                    yield Block(dict(zip(positions, batch, strict=True)), places, start / total)

    def _has_lists_at(self, position: int) -> bool:
        """Of numbers, such as each class's probability."""
        dtype = self.types[position]
        return isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_numeric()

    def _cells(self, position: int) -> pl.Expr:
        typed = self.has_numbers_at(position) or self._has_lists_at(position)
        return pl.nth(position) if typed else pl.nth(position).cast(pl.String)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"{self.name} is damaged or cut off ({reason!r}). Save it again.") from None


def _partitions(path: str) -> dict[str, str | None]:
    """The columns that Hive and Spark keep in the names of folders, as in `month=1/part-0.parquet`."""
    pairs = [folder.split("=", 1) for folder in Path(path).parent.parts if "=" in folder[1:]]
    return {
        unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, value in pairs
    }
