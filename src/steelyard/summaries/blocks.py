"""Rows that are not at hand, but can be gone through again a block at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from steelyard.rows.column import Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.questions import Question

# The title of a `by` column and the name of one of its slices, or None for all the rows.
Group = tuple[str, str] | None
# It turns a block of rows into sums that `added` can add to those of other blocks.
BlockWork = Callable[[Rows], Any]


class Numbering(NamedTuple):
    """The clusters have the codes 0 to `size` - 1. If `hashed`, several clusters may share a code."""

    size: int
    hashed: bool = False


class Blocks(ABC):
    """The rows behind a report's summaries. Paired tests and clusters need sums over them.

    Attributes
    ----------
    clusters, time_blocks
        How many clusters and how many blocks of time there are, or None where there are none.
    answers
        The sums that earlier passes gave, by what was asked.
    """

    def __init__(self, clusters: int | None, time_blocks: int | None) -> None:
        self.clusters, self.time_blocks = clusters, time_blocks
        self.answers: dict[Hashable, Any] = {}

    @abstractmethod
    def numbering(self, group: Group) -> Numbering | None:
        """How the clusters of this group's rows are numbered, if there are clusters."""

    @abstractmethod
    def summed(self, works: Sequence[tuple[Group, BlockWork]]) -> list[Any]:
        """The sum of each work over the blocks of its group's rows, all from one pass."""

    @abstractmethod
    def ask(self, questions: Iterable[Question]) -> None:
        """Say what is about to be asked of the rankings, so that Dask or Spark can answer it in one job."""


@dataclass(frozen=True, eq=False)
class GroupBlocks:
    """The blocks of one group, which has this many `rows`. `scales` multiply the weights of each class."""

    source: Blocks
    group: Group
    rows: int
    scales: Floats | None = None


def added(one: Any, other: Any) -> Any:
    """The sum of two blocks' sums. Lists are added item by item, and None stands for no rows."""
    if one is None or other is None:
        return other if one is None else one
    if isinstance(one, list):
        return [added(*pair) for pair in zip(one, other, strict=True)]
    return one + other
