"""What is asked of a place that holds rows: to read them, shuffle what was kept, and work on that."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from steelyard.rows.column import Column
from steelyard.rows.containers import as_table

BLOCK_ROWS = 1 << 19
_BLOCK_CELLS = 1 << 21
MOST_RESULTS = 32

Block = Mapping[str, Column]
# From one partition's number and blocks to a small result. It hands whatever is large to its last argument.
Job = Callable[[int, Iterable[Block], Callable[[Any], None]], Any]
Combine = Callable[[Iterable[Any]], Any]
Cut = Callable[[Any], Iterable[tuple[int, Any]]]
Merge = Callable[[list[Any]], Any]


class Engine(ABC):
    dumps: Callable[[Any], bytes] | None = None
    """Pickles a function, where work is sent elsewhere and so is worth gathering and remembering."""
    numbers_classes = False
    """Whether a column of probabilities is known to be in order only for the classes 0, 1, 2 and so on."""

    @abstractmethod
    def read(self, job: Job, combine: Combine) -> list[Any]:
        """The partitions' results, combined into `MOST_RESULTS` at most. What was kept before is let go."""

    @abstractmethod
    def shuffle(self, cut: Cut, merge: Merge, buckets: int) -> None:
        """Cut all that was kept into pieces for numbered buckets, and keep each bucket's `merge` instead."""

    @abstractmethod
    def ask(self, works: Mapping[int, Callable[[Any], Any]]) -> dict[int, Any]:
        """Each work on its bucket. A bucket that got no piece may be left out."""

    @abstractmethod
    def close(self) -> None:
        """Let go of everything."""


def block_rows(columns: int) -> int:
    return min(BLOCK_ROWS, _BLOCK_CELLS // columns)


def located(tables: Iterable[Mapping[str, Any]], partition: int | None = None) -> Iterator[Block]:
    """Blocks of any library's columns, whose messages count positions from the first block on."""
    start = 0
    within = "" if partition is None else f" of partition {partition}"
    for table in tables:

        def locate(row: int, start: int = start) -> str:
            return f"position {start + row}{within}"

        block = {
            name: replace(as_table(values, f"column {name!r}"), locate=locate)
            for name, values in table.items()
        }
        start += len(next(iter(block.values())))
        yield block
