"""The interface of an engine, which reads rows, shuffles their sorted scores, and runs work on those."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from steelyard.errors import column_named
from steelyard.messages import Message
from steelyard.rows.column import Column, position
from steelyard.rows.containers import as_table

BLOCK_ROWS = 1 << 19
_BLOCK_CELLS = 1 << 21
MOST_RESULTS = 32

Block = Mapping[str, Column]
# A job turns a partition's number and blocks into a small result. Its last argument keeps what is large.
# It returns an `InputError` and never raises one, since an engine would retry and then bury the message.
Job = Callable[[int, Iterable[Block], Callable[[Any], None]], Any]
# These three add up the results of jobs, cut what was kept into numbered pieces, and merge a bucket's pieces.
Combine = Callable[[Iterable[Any]], Any]
Cut = Callable[[Any], Iterable[tuple[int, Any]]]
Merge = Callable[[list[Any]], Any]


class Engine(ABC):
    dumps: Callable[[Any], bytes] | None = None
    """The function that pickles work for other machines. It is None where the work is done here."""
    numbers_classes = False
    """Whether a column of probabilities is known to be in order only for the classes 0, 1, 2 and so on."""

    @abstractmethod
    def read(self, job: Job, combine: Combine) -> list[Any]:
        """Run the job on each partition, and combine the results into `MOST_RESULTS` at most.

        Whatever an earlier job kept is released.
        """

    @abstractmethod
    def shuffle(self, cut: Cut, merge: Merge, buckets: int) -> None:
        """Cut all that was kept into pieces for numbered buckets, and keep each bucket's `merge` instead."""

    @abstractmethod
    def ask(self, works: Mapping[int, Callable[[Any], Any]]) -> dict[int, Any]:
        """Run each work on its bucket. A bucket that got no piece may be left out."""

    @abstractmethod
    def close(self) -> None:
        """Release everything that was kept."""


def block_rows(columns: int) -> int:
    return min(BLOCK_ROWS, _BLOCK_CELLS // columns)


def located(tables: Iterable[Mapping[str, Any]], partition: int | None = None) -> Iterator[Block]:
    """Blocks of any library's columns, whose messages count positions from the first block on."""
    start = 0
    for table in tables:

        def locate(row: int, start: int = start) -> str:
            if partition is None:
                return position(start + row)
            return Message("position {row} of partition {partition}", row=start + row, partition=partition)

        block = {
            name: replace(as_table(values, column_named(name)), locate=locate)
            for name, values in table.items()
        }
        start += len(next(iter(block.values())))
        yield block
