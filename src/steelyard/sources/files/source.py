"""What every file format provides: column names, and cells a block at a time."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import polars as pl

from steelyard.errors import InputError
from steelyard.messages import Message
from steelyard.rows.column import Array
from steelyard.rows.names import find_column
from steelyard.sources.files.file import File


@dataclass(frozen=True)
class Places:
    """Where a block's rows stand in their files. Calling it with a row gives words for a message."""

    unit: Literal["line", "row"]
    files: Sequence[str]
    numbers: range | Array
    owners: Array | None = None
    """The file of each row, where there are several."""

    def __call__(self, row: int) -> str:
        file = self.files[0 if self.owners is None else self.owners[row]]
        if self.unit == "line":
            return Message("line {number} of {file}", number=self.numbers[row], file=file)
        return Message("row {number} of {file}", number=self.numbers[row], file=file)


@dataclass(frozen=True)
class CellBlock:
    """Some consecutive rows of a source, before their columns are typed."""

    cells: dict[int, pl.Series]
    """The columns by position. They are text, unless the source could tell that they are numbers."""
    places: Places
    done: float
    """The share of the source read so far."""


def lists_as_text(cells: Sequence[object]) -> pl.Series:
    texts = [cell if isinstance(cell, str | None) else json.dumps(cell, default=str) for cell in cells]
    return pl.Series(texts, dtype=pl.String)


class Source(ABC):
    """One table, which is nearly always one file. Folders such as `month=1/` add columns to it."""

    options: tuple[str, ...] = ()
    """The `FileOptions` that this format has a use for."""
    name: str
    files: list[File]
    stored_names: list[str]
    """The columns that the file itself holds."""
    decimal: str | None = "."
    """The decimal mark of numbers written as text, or None until a cell shows it."""
    separator: str | None = None
    label_lists: frozenset[int] = frozenset()
    """The positions of the columns whose lists are to come as the text of their JSON."""
    is_copied = False
    """Whether every cell is wanted: any nested value may come as JSON, and a lone column keeps its blanks."""

    @abstractmethod
    def stored_blocks(self, positions: Sequence[int], numeric: Sequence[int]) -> Iterator[CellBlock]:
        """Do the work of `blocks` for the columns that the file itself holds."""

    @cached_property
    def names(self) -> list[str]:
        return self.stored_names + [key for key in self.files[0].partitions() if key not in self.stored_names]

    def blocks(self, positions: Sequence[int], numeric: Sequence[int]) -> Iterator[CellBlock]:
        """Yield the data rows of these columns, from the start. The `numeric` ones may come as numbers."""
        stored = [at for at in positions if at < len(self.stored_names)]
        by_file = {
            at: pl.Series([file.partitions()[self.names[at]] for file in self.files], dtype=pl.String)
            for at in positions
            if at not in stored
        }
        for block in self.stored_blocks(stored or [0], [at for at in numeric if at in stored]):
            for at, values in by_file.items():
                owners, height = block.places.owners, len(block.places.numbers)
                block.cells[at] = (
                    values.new_from_index(0, height) if owners is None else values.gather(owners)
                )
            yield block

    def flat_names(self) -> list[str]:
        """Return the columns that hold one value a row."""
        return self.names

    def has_numbers_at(self, position: int) -> bool:
        """Tell whether the format itself stores this column as numbers or booleans."""
        return False

    def indexed_labels(self, position: int) -> list[str] | None:
        """Return this column's labels in the order that Spark numbered them, where the file records it."""
        return None

    def position(self, typed: str) -> int:
        try:
            name = find_column(typed, list(dict.fromkeys(self.names)))
        except InputError as error:
            raise InputError("{name}: {error}", name=self.name, error=error) from None
        if self.names.count(name) > 1:
            raise InputError(
                "{file} has more than one column named {name!r}. Rename all but one.",
                file=self.name,
                name=name,
            )
        return self.names.index(name)
