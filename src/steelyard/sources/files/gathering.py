"""Join a reader's blocks into whole columns, or hand them on one at a time."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from steelyard.errors import InputError, rows_changed
from steelyard.rows.column import Column
from steelyard.sources.files.reader import ColumnPiece, RetypedError, TableReader
from steelyard.sources.files.source import Places, Source


class _RowLocator:
    """Says where a row of a whole column stands in the files, from the places of its blocks."""

    def __init__(self) -> None:
        self.starts = [0]
        self.places: list[Places] = []

    def add(self, places: Places) -> None:
        self.places.append(places)
        self.starts.append(self.starts[-1] + len(places.numbers))

    def __call__(self, row: int) -> str:
        block = bisect_right(self.starts, row) - 1
        return self.places[block](row - self.starts[block])


class _ColumnBuffer:
    """The pieces of one column. Floats grow in place, as joining them at the end would double the peak."""

    def __init__(self) -> None:
        self.floats = bytearray()
        self.others: list[ColumnPiece] = []
        self.locate = _RowLocator()

    def add(self, piece: ColumnPiece, places: Places) -> None:
        self.locate.add(places)
        if isinstance(piece, np.ndarray) and piece.dtype == np.float64 and not self.others:
            self.floats += piece.data
        else:
            self.others.append(piece)

    def whole(self, name: str) -> ColumnPiece:
        if not self.others:
            return np.frombuffer(self.floats)
        if isinstance(self.others[0], np.ndarray):
            return np.concatenate(self.others)
        pieces = [np.frombuffer(self.floats), *self.others]
        parts = [pl.Series("", piece, nan_to_null=True) for piece in pieces if len(piece)]
        if len({part.dtype.is_nested() for part in parts}) > 1:
            raise InputError(
                "Column {name!r} holds lists in some files only. Save it alike in all of them.", name=name
            )
        # Large integers stay exact beside a block of small ones that was parsed as floats.
        if any(part.dtype.is_integer() for part in parts) and any(part.dtype.is_float() for part in parts):
            integers = [part.cast(pl.Int128, strict=False) for part in parts]
            parts = integers if all(map(pl.Series.equals, integers, parts)) else parts
        return pl.concat([part.to_frame() for part in parts], how="vertical_relaxed").to_series()


def whole_columns(reader: TableReader) -> dict[str, Column]:
    """Read every row, starting again whenever a column turns out to have another type."""
    while True:
        with suppress(RetypedError):
            return _gather(reader)


def _gather(reader: TableReader) -> dict[str, Column]:
    buffers = {name: _ColumnBuffer() for name in reader.set_of}
    for pieces, places, _ in reader.survey(reader.column_sets):
        for name, piece in pieces.items():
            buffers[name].add(piece, places)
    columns = {}
    for name in reader.set_of:
        buffer = buffers.pop(name)
        if not buffer.locate.places:
            raise _no_rows(
                [each for each, at in zip(reader.sources, reader.positions, strict=True) if name in at]
            )
        columns[name] = reader.column(name, buffer.whole(name), buffer.locate)
    return columns


class ColumnBlocks:
    """Each call yields the rows in blocks. The first learns the types that depend on all a column's cells."""

    def __init__(self, reader: TableReader) -> None:
        self._reader = reader
        self._spellings: list[int] | None = None

    def __call__(self, progress: Callable[[float], None]) -> Iterator[dict[str, Column]]:
        reader, empty = self._reader, True
        done = self._survey(progress) if self._spellings is None else 0.0
        try:
            for pieces, places, share in reader.scan(reader.column_sets):
                if self._count_spellings() != self._spellings:
                    raise RetypedError
                yield {name: reader.column(name, pieces[name], places) for name in pieces}
                progress(done + (1 - done) * share)
                empty = False
        except RetypedError:
            raise rows_changed() from None
        if empty:
            raise _no_rows(reader.sources)
        progress(1.0)

    def _survey(self, progress: Callable[[float], None]) -> float:
        """Learn the labels, and return the share of the work that this counts for."""
        done = 0.0
        # A group that was taken for numbers may yet turn out to be text; other numbers need no first pass.
        while unsure := [
            each
            for each in self._reader.column_sets
            if each.reading == "labels" or (each.role == "group" and each.reading != "typed")
        ]:
            with suppress(RetypedError):
                for _, _, share in self._reader.survey(unsure):
                    progress(done := max(done, share / 3))
                break
        self._spellings = self._count_spellings()
        return done

    def _count_spellings(self) -> list[int]:
        return [len(each.vocabulary) for each in self._reader.column_sets if each.reading == "labels"]


def as_series(name: str, column: Column) -> pl.Series:
    """Turn a column back into a Polars series, with null where a value is missing."""
    if column.categories is None:
        series = pl.Series(name, column.values, nan_to_null=True)
    else:
        series = pl.Series(name, column.categories).gather(column.values)
    return series if column.absent is None else series.scatter(np.flatnonzero(column.absent), None)


def _no_rows(sources: Sequence[Source]) -> InputError:
    if len(sources) == 1:
        return InputError("{name} has column names but no rows.", name=sources[0].name)
    return InputError("The {count} files have column names but no rows.", count=len(sources))
