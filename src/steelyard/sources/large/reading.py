"""The one pass over a partition: bounded sums for the driver, and sorted runs of scores that stay behind."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.column import Floats
from steelyard.sources.large.engine import Block, Engine
from steelyard.summaries.batches.pile import Pile
from steelyard.summaries.batches.rankings import as_ranks
from steelyard.summaries.batches.setup import Setup
from steelyard.summaries.batches.tally import Coding, Key, Tally
from steelyard.summaries.ranks import Ranks

# With this many scores drawn from each part, parts come out within a few percent of their planned size.
DRAWS_PER_PART = 512


class Run(NamedTuple):
    labels: Coding
    ranks: dict[Key, Ranks]


@dataclass
class Note:
    """`tally` lacks the rankings kept as runs. `sizes` counts their entries; `draws` samples them."""

    tally: Tally
    sizes: Counter[Key] = field(default_factory=Counter)
    draws: dict[Key, list[Floats]] = field(default_factory=lambda: defaultdict(list))
    partitions: int = 1


@dataclass(frozen=True)
class Reader:
    """`room` is how many entries of rankings may be held at once.

    A regression's rows are kept for its scatter plot only `with_pairs`, once all are known to be few.
    """

    setup: Setup
    tally_of: Callable[[Block], Tally]
    room: int
    with_pairs: bool = False

    def __call__(
        self, partition: int, blocks: Iterable[Block], keep: Callable[[Run], None]
    ) -> Note | InputError:
        """Bad input is returned, since an engine would try again and then bury the message."""
        try:
            return self._read(blocks, keep, np.random.default_rng(partition))
        except InputError as error:
            return error.with_traceback(None)

    def combine(self, notes: Iterable[Note | InputError]) -> Note | InputError:
        whole, pile = Note(Tally(self.setup), partitions=0), Pile(self.setup)
        try:
            for note in notes:
                if isinstance(note, InputError):
                    return note
                pile += Pile.of(note.tally)
                whole.partitions += note.partitions
                whole.sizes.update(note.sizes)
                for key, draws in note.draws.items():
                    whole.draws[key] += draws
            return replace(whole, tally=pile.whole())
        except InputError as error:
            return error.with_traceback(None)

    def _read(self, blocks: Iterable[Block], keep: Callable[[Run], None], rng: np.random.Generator) -> Note:
        note, pile = Note(Tally(self.setup)), Pile(self.setup)

        def put_away(tally: Tally) -> Tally:
            if self.setup.bins is not None or not tally.ranks:
                return tally
            run = Run(tally.labels, {key: as_ranks(ranking) for key, ranking in tally.ranks.items()})
            keep(run)
            step = max(self.room // DRAWS_PER_PART, 1)
            for key, ranks in run.ranks.items():
                note.sizes[key] += len(ranks.scores)
                if len(draws := ranks.scores[rng.integers(step) :: step]):
                    note.draws[key].append(draws.copy())
            return replace(tally, ranks={})

        for block in blocks:
            pile += Pile.of(self.tally_of(block))
            if pile.entries >= self.room:
                pile = Pile.of(pile.whole())
                if 2 * pile.entries >= self.room:  # Else ties have made room.
                    pile = Pile.of(put_away(pile.whole()))
        note.tally = put_away(pile.whole())
        if not self.with_pairs:
            _drop_pairs(note.tally)
        return note


def _drop_pairs(tally: Tally) -> None:
    for group in tally.groups.values():
        for name, model in group.models.items():
            if model.scatter is not None:
                group.models[name] = replace(model, scatter=replace(model.scatter, pairs=None))


def read(engine: Engine, reader: Reader) -> Note:
    """The notes of all partitions as one."""
    note = reader.combine(engine.read(reader, reader.combine))
    if isinstance(note, InputError):
        raise note
    return note
