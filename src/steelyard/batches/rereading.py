"""Going through the rows again once their schema is known: a summary's joint rows, or an engine's blocks."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from steelyard.batches.hashing import count_distinct
from steelyard.batches.joint_encoding import JointEncoding
from steelyard.errors import rows_changed
from steelyard.rows.inputs import Inputs
from steelyard.rows.periods import TIME
from steelyard.summaries.blocks import Blocks, BlockWork, Group, Numbering, added
from steelyard.summaries.questions import Question

_BLOCK_VALUES = 1 << 21

# A function from some blocks of joint rows to their sums.
Summing = Callable[[Iterable[Inputs]], Any]
# One pass over all the rows. It runs a `Summing` on each partition, and adds up the results. Its second
# argument names the `by` columns that the joint rows must have.
Pass = Callable[[Summing, list[str]], Any]


class Reread(Blocks):
    """Rows that `one_pass` goes through again. `ask` takes questions to rankings that lie on an engine."""

    def __init__(
        self, encoding: JointEncoding, one_pass: Pass, ask: Callable[[Iterable[Question]], None] | None = None
    ) -> None:
        hashes, time_blocks = encoding.cluster_hashes, encoding.time_blocks
        super().__init__(
            clusters=None if hashes is None else count_distinct(hashes),
            time_blocks=max(time_blocks.values()) + 1 if time_blocks else None,
        )
        self._encoding, self._one_pass, self._ask = encoding, one_pass, ask

    def numbering(self, group: Group) -> Numbering | None:
        return self._encoding.numbering(group and group[0])

    def summed(self, works: Sequence[tuple[Group, BlockWork]]) -> list[Any]:
        titles = {group[0] for group, _ in works if group} - {TIME}
        totals: list[Any] = self._one_pass(partial(_sum_up, self._encoding, works), sorted(titles))
        rows, *sums = totals
        if not math.isclose(rows, self._encoding.rows, rel_tol=1e-10):
            raise rows_changed()
        return sums

    def ask(self, questions: Iterable[Question]) -> None:
        if self._ask is not None:
            self._ask(questions)


def through(joint: Sequence[Inputs]) -> Pass:
    """The pass over joint rows in memory, a bounded block at a time."""

    def blocks() -> Iterator[Inputs]:
        for part in joint:
            length = len(part.truth)
            step = max(_BLOCK_VALUES * length // sum(column.values.size for _, _, column in part.items()), 1)
            yield from (part.take(np.arange(at, min(at + step, length))) for at in range(0, length, step))

    return lambda summing, _titles: summing(blocks())


def _sum_up(
    encoding: JointEncoding, works: Sequence[tuple[Group, BlockWork]], parts: Iterable[Inputs]
) -> list[Any]:
    """The number of rows, and then the sum of each work."""
    count, by_group, sums = 0.0, dict(works), dict.fromkeys(group for group, _ in works)
    for joint in parts:
        count += joint.extras["frequency"].values.sum() if "frequency" in joint.extras else len(joint.truth)
        for group, rows in encoding.groups(joint, set(by_group)):
            sums[group] = added(sums[group], by_group[group](rows))
    return [count, *sums.values()]
