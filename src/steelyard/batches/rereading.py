"""Going through the rows again once their schema is known: a summary's joint rows, or an engine's blocks."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from steelyard.batches.arrangement import Arrangement
from steelyard.batches.hashing import count_ids
from steelyard.batches.joint_rows import as_usable
from steelyard.batches.partial import GroupId, PartialSummary, summary_kind
from steelyard.batches.setup import Setup
from steelyard.errors import InputError, rows_changed
from steelyard.rows.column import Array
from steelyard.rows.groups import Slicing
from steelyard.rows.inputs import Inputs
from steelyard.rows.periods import TIME
from steelyard.rows.rows import Batch, Rows
from steelyard.rows.schema import Reading, Schema
from steelyard.summaries.blocks import Blocks, BlockWork, Group, Numbering, added
from steelyard.summaries.questions import Question
from steelyard.summaries.timeline import Timeline
from steelyard.tasks.registry import TASKS

# More clusters than this are hashed into this many groups, so that their sums take bounded memory.
MOST_CLUSTERS = 1 << 14
# The slices of one column share this many groups, though each has at least the second number.
_GROUPS_OF_SLICES, _FEWEST_GROUPS = 1 << 18, 128
_BLOCK_VALUES = 1 << 21

# It turns joint rows into sums. A pass runs it on every part of the rows, and adds up the results.
Summing = Callable[[Iterable[Inputs]], Any]
# Its second argument names the `by` columns that the joint rows must have.
Pass = Callable[[Summing, list[str]], Any]


@dataclass(frozen=True)
class Encoding:
    """How to encode joint rows. For each `by`, `names` has the slice of each value. `ids` are clusters'."""

    reading: Reading
    schema: Schema
    names: dict[str, dict[Any, str]]
    ids: Array | None
    time_blocks: dict[Any, int] | None
    rows: int

    def numbering(self, by: str | None) -> Numbering | None:
        if self.ids is None:
            return None
        most = MOST_CLUSTERS
        if by is not None:
            most = min(most, max(_GROUPS_OF_SLICES // len(set(self.names[by].values())), _FEWEST_GROUPS))
        return Numbering(min(len(self.ids), most), len(self.ids) > most)

    def groups(self, joint: Inputs, wanted: set[Group]) -> Iterator[tuple[Group, Rows]]:
        """Each wanted group's share of these rows."""
        batch = Batch.of(as_usable(joint), self.reading)
        labels = batch.observed.labels if self.schema.coding else []
        values = [value in self.names[by] for by, column in joint.by.items() for value in column.categories]
        if not (set(labels) <= set(self.schema.coding or ()) and all(values)):
            raise rows_changed()
        rows = batch.with_costs(batch.encoded(self.schema, TASKS[self.schema.task].encode))
        if None in wanted:
            yield None, replace(rows, clusters=self._clusters(joint, None), time_blocks=self._blocks(joint))
        for by in {group[0] for group in wanted if group}:
            names, codes = np.unique(self._names(joint, by), return_inverse=True)
            slicing = Slicing(codes.take(joint.by[by].values), names.tolist())
            clustered = replace(rows, clusters=self._clusters(joint, by))
            yield from (
                ((by, name), clustered.take(own))
                for name, own in slicing.members().items()
                if (by, name) in wanted
            )

    def _names(self, joint: Inputs, by: str) -> Array:
        return np.array([self.names[by][value] for value in joint.by[by].categories], object)

    def _clusters(self, joint: Inputs, by: str | None) -> Array | None:
        if self.ids is None or (numbering := self.numbering(by)) is None:
            return None
        hashes = joint.extras["cluster"].values
        codes: Array = hashes % numbering.size if numbering.hashed else self.ids[:-1].searchsorted(hashes)
        return codes.astype(np.int32)

    def _blocks(self, joint: Inputs) -> Array | None:
        if self.time_blocks is None:
            return None
        blocks = np.array([self.time_blocks[key] for key in joint.by[TIME].categories], np.int32)
        return blocks.take(joint.by[TIME].values)  # type: ignore[no-any-return]


class Reread(Blocks):
    """`each_part` makes one pass, and `ask` takes questions to rankings that lie on a cluster."""

    def __init__(
        self, encoding: Encoding, each_part: Pass, ask: Callable[[Iterable[Question]], None] | None = None
    ) -> None:
        ids, blocks = encoding.ids, encoding.time_blocks
        super().__init__(
            None if ids is None else count_ids(ids), max(blocks.values()) + 1 if blocks else None
        )
        self._encoding, self._each_part, self._ask = encoding, each_part, ask

    def numbering(self, group: Group) -> Numbering | None:
        return self._encoding.numbering(group and group[0])

    def summed(self, works: Sequence[tuple[Group, BlockWork]]) -> list[Any]:
        titles = {group[0] for group, _ in works if group} - {TIME}
        totals: list[Any] = self._each_part(partial(_sum_up, self._encoding, works), sorted(titles))
        rows, *sums = totals
        if not math.isclose(rows, self._encoding.rows, rel_tol=1e-10):
            raise rows_changed()
        return sums

    def ask(self, questions: Iterable[Question]) -> None:
        if self._ask is not None:
            self._ask(questions)


def encoding_of(
    whole: PartialSummary, arrangement: Arrangement, schema: Schema, setup: Setup, timeline: Timeline | None
) -> Encoding:
    names: dict[str, dict[Any, str]] = defaultdict(dict)
    for group, final in arrangement.groups.items():
        if group != GroupId(summary_kind(schema)):
            names[str(group.by)][group.value] = str(final.value)
    blocks = None
    if timeline is not None:
        names[TIME], blocks = timeline.name_of_key, timeline.block_of_key
    if whole.cluster_ids is not None and len(whole.cluster_ids) < 2:
        raise InputError(
            "The clusters have one value only, so they give no interval. Name a finer unit in `cluster=`."
        )
    return Encoding(setup.reading, schema, dict(names), whole.cluster_ids, blocks, whole.observed.rows)


def through(joint: Sequence[Inputs]) -> Pass:
    """The pass over joint rows in memory, a bounded block at a time."""

    def blocks() -> Iterator[Inputs]:
        for part in joint:
            length = len(part.truth)
            step = max(_BLOCK_VALUES * length // sum(column.values.size for _, _, column in part.items()), 1)
            yield from (part.take(np.arange(at, min(at + step, length))) for at in range(0, length, step))

    return lambda summing, _titles: summing(blocks())


def _sum_up(
    encoding: Encoding, works: Sequence[tuple[Group, BlockWork]], parts: Iterable[Inputs]
) -> list[Any]:
    """The number of rows, and then the sum of each work."""
    count, by_group, sums = 0.0, dict(works), dict.fromkeys(group for group, _ in works)
    for joint in parts:
        count += joint.extras["frequency"].values.sum() if "frequency" in joint.extras else len(joint.truth)
        for group, rows in encoding.groups(joint, set(by_group)):
            sums[group] = added(sums[group], by_group[group](rows))
    return [count, *sums.values()]
