"""One pass over a partition: an accumulator for the driver, and sorted runs of scores that stay behind."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from steelyard.batches.accumulator import Accumulator
from steelyard.batches.checksums import Checksums
from steelyard.batches.partial import Coding, GroupId, RankingId
from steelyard.batches.rankings import as_ranks, entries
from steelyard.batches.setup import Setup
from steelyard.errors import InputError
from steelyard.rows.column import Floats
from steelyard.rows.crossing import single_columns
from steelyard.rows.dropping import without_missing
from steelyard.rows.inputs import Inputs
from steelyard.rows.numbers import BadRowsError, as_floats
from steelyard.sources.large.engine import Block, Engine
from steelyard.summaries.merging import compacted
from steelyard.summaries.ranks import Ranks

# With this many scores drawn from each part, parts come out within a few percent of their planned size.
DRAWS_PER_PART = 512
# The one ranking that a `ValueReader` makes.
VALUES = RankingId(GroupId("quantities"), "", 0)


class Spill(NamedTuple):
    """Sorted rankings that were taken out of an accumulator, with the label of each of their class codes."""

    coding: Coding
    rankings: dict[RankingId, Ranks]


@dataclass
class Scan:
    """What the driver learns of some partitions.

    The accumulator lacks the rankings that were spilled. `sizes` counts their entries, and `draws` is a
    sample of their scores. There are `checksums` only if the rows will be read again.
    """

    accumulator: Accumulator
    sizes: Counter[RankingId] = field(default_factory=Counter)
    draws: dict[RankingId, list[Floats]] = field(default_factory=lambda: defaultdict(list))
    partitions: int = 1
    checksums: Checksums = field(default_factory=Checksums)

    def add(self, other: "Scan") -> None:
        self.accumulator = self.accumulator.merge(other.accumulator)
        self.partitions += other.partitions
        self.sizes.update(other.sizes)
        self.checksums += other.checksums
        for key, draws in other.draws.items():
            self.draws[key] += draws


@dataclass(frozen=True)
class Reader:
    """The job that reads one partition. It holds about `capacity` entries of rankings at most."""

    setup: Setup
    inputs: Inputs
    capacity: int

    def read(self, engine: Engine) -> Scan:
        """Read every partition."""
        scan = self.combine(engine.read(self, self.combine))
        if isinstance(scan, BadRowsError):
            raise InputError("{scan} Reading stopped near there, so there may be more.", scan=scan)
        if isinstance(scan, InputError):
            raise scan
        return scan

    def __call__(
        self, partition: int, blocks: Iterable[Block], keep: Callable[[Spill], None]
    ) -> Scan | InputError:
        scan, rng = Scan(Accumulator(self.setup)), np.random.default_rng(partition)
        step = max(self.capacity // DRAWS_PER_PART, 1)
        try:
            for spill in self._spills(scan, map(self.inputs.as_columns, blocks)):
                keep(spill)
                for key, ranks in spill.rankings.items():
                    scan.sizes[key] += len(ranks.scores)
                    if len(draws := ranks.scores[rng.integers(step) :: step]):
                        scan.draws[key].append(draws.copy())
                del spill, ranks  # Their memory is needed for the next blocks.
        except InputError as error:
            return error.with_traceback(None)
        return scan

    def combine(self, scans: Iterable[Scan | InputError]) -> Scan | InputError:
        whole = Scan(Accumulator(self.setup), partitions=0)
        try:
            for scan in scans:
                if isinstance(scan, InputError):
                    return scan
                whole.add(scan)
            return replace(whole, accumulator=whole.accumulator.compacted())
        except InputError as error:
            return error.with_traceback(None)

    def _spills(self, scan: Scan, batches: Iterable[Inputs]) -> Iterator[Spill]:
        """Add the batches to the scan's accumulator, and take its rankings out whenever it is full."""
        for columns in batches:
            scan.accumulator = scan.accumulator.update(columns)
            if self.setup.needs_joint_rows:
                scan.checksums += Checksums.of(columns)
            if _entries(scan.accumulator) >= self.capacity:
                scan.accumulator = scan.accumulator.compacted()
                if 2 * _entries(scan.accumulator) >= self.capacity:  # Otherwise ties have shrunk it enough.
                    yield from self._emptied(scan)
        yield from self._emptied(scan)

    def _emptied(self, scan: Scan) -> Iterator[Spill]:
        scan.accumulator = scan.accumulator.compacted()
        if self.setup.bins is None and _entries(scan.accumulator):  # Bins are small enough for the driver.
            whole = scan.accumulator.whole()
            scan.accumulator = replace(scan.accumulator, partials=(replace(whole, rankings={}),))
            yield Spill(whole.coding, {key: as_ranks(ranking) for key, ranking in whole.rankings.items()})


def _entries(accumulator: Accumulator) -> int:
    return sum(entries(ranking) for part in accumulator.partials for ranking in part.rankings.values())


@dataclass(frozen=True)
class ValueReader(Reader):
    """The job that sorts the numbers of one `by` column. It negates them, as rankings count downwards."""

    by: str

    def _spills(self, scan: Scan, batches: Iterable[Inputs]) -> Iterator[Spill]:
        values: list[Floats] = []
        counts: list[Floats] = []
        reading = self.setup.reading
        for batch in batches:
            columns, weights, _, _ = reading.usable(reading.one_label_a_row(batch), may_be_empty=True)
            column, rows = without_missing(single_columns(columns.by)[self.by])
            if len(column):
                values.append(-as_floats(column))
                counts += [] if weights.frequency is None else [weights.frequency[rows]]
            if sum(map(len, values)) >= self.capacity:
                yield _sorted(values, counts)
                values, counts = [], []
        if values:
            yield _sorted(values, counts)


def _sorted(values: list[Floats], counts: list[Floats]) -> Spill:
    joined, frequency = np.concatenate(values), np.concatenate(counts) if counts else None
    ranks = Ranks.of_entries(np.zeros(len(joined), np.uint8), joined, 2, frequency, None)
    return Spill((), {VALUES: compacted(ranks)})
