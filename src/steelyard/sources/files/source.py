"""What every file format provides: column names, and cells a block at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from steelyard.errors import InputError
from steelyard.rows.column import Array
from steelyard.rows.names import find_column


@dataclass(frozen=True)
class Places:
    """Where a block's rows stand in their file."""

    unit: str
    file: str
    numbers: range | Array

    def __call__(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row]} of {self.file}"


@dataclass(frozen=True)
class Block:
    cells: dict[int, pl.Series]
    """By column position: text, unless the source could tell that they are numbers."""
    places: Places
    done: float
    """The share of the file read so far."""


class Source(ABC):
    """One table in one file."""

    options: tuple[str, ...] = ()
    """The `FileOptions` that this format has a use for."""
    name: str
    names: list[str]
    decimal: str | None = "."
    """The decimal mark of numbers written as text; None until a cell shows it."""
    separator: str | None = None

    @abstractmethod
    def blocks(self, positions: Sequence[int], numeric: Sequence[int]) -> Iterator[Block]:
        """The data rows of these columns, from the start. The `numeric` ones may come as floats."""

    def flat_names(self) -> list[str]:
        """The columns that hold one value a row."""
        return self.names

    def has_numbers_at(self, position: int) -> bool:
        """Whether the format itself stores this column as numbers or booleans."""
        return False

    def position(self, typed: str) -> int:
        try:
            name = find_column(typed, list(dict.fromkeys(self.names)))
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        if self.names.count(name) > 1:
            raise InputError(f"{self.name} has more than one column named {name!r}. Rename all but one.")
        return self.names.index(name)
