"""From sorted runs to parts that cover disjoint ranges of the score, packed into buckets of like size."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from steelyard.batches.arrangement import Arrangement
from steelyard.batches.partial import RankingId, SummaryKind, coding_in, recoding
from steelyard.rows.column import Array, Floats
from steelyard.sources.large.reading import Scan, Spill
from steelyard.summaries.merging import compacted, even_edges, merge_ranks, split_ranks
from steelyard.summaries.ranks import Ranks

# A ranking, and the number of one of its ranges from the lowest up.
PartId = tuple[RankingId, int]
Piece = list[tuple[PartId, Array, Ranks]]
Bucket = dict[PartId, Ranks]


class Ranges(NamedTuple):
    """The rising edges between a ranking's parts, and the bucket of each part."""

    edges: Floats
    buckets: list[int]


@dataclass(frozen=True)
class ShufflePlan:
    """Which bucket each range of each ranking goes to."""

    arrangement: Arrangement
    ranges: dict[RankingId, Ranges]
    buckets: int

    @classmethod
    def of(cls, scan: Scan, arrangement: Arrangement, capacity: int) -> "ShufflePlan":
        sizes = Counter[RankingId]()
        draws: dict[RankingId, list[Floats]] = defaultdict(list)
        for key, size in scan.sizes.items():
            if final := arrangement.ranking(key):
                sizes[final] += size
                draws[final] += scan.draws.get(key, [])
        # One bucket for each partition keeps all workers busy, unless the buckets would be tiny.
        needed = sizes.total() / capacity
        each = math.ceil(sizes.total() / max(math.ceil(needed), min(scan.partitions, math.ceil(4 * needed))))
        ranges, bucket, filled = {}, 0, 0.0
        order = {group: at for at, group in enumerate(arrangement.groups.values())}
        for key in sorted(sizes, key=lambda key: order[key.group]):
            edges, buckets = even_edges(draws[key], math.ceil(sizes[key] / each)), []
            share = sizes[key] / (len(edges) + 1)
            for _ in range(len(edges) + 1):
                if filled and filled + share > each:
                    bucket, filled = bucket + 1, 0.0
                filled += share
                buckets.append(bucket)
            ranges[key] = Ranges(edges, buckets)
        return cls(arrangement, ranges, bucket + 1)

    def cut(self, spill: Spill) -> Iterator[tuple[int, Piece]]:
        table, pieces = recoding(self._view, spill.coding, self.arrangement.coding), defaultdict(list)
        for key, ranks in spill.rankings.items():
            if final := self.arrangement.ranking(key):
                edges, buckets = self.ranges[final]
                for index, part in enumerate(split_ranks(ranks, edges)):
                    if len(part.scores):
                        pieces[buckets[index]].append(((final, index), table, part))
        return iter(pieces.items())

    def merge(self, pieces: list[Piece]) -> Bucket:
        parts = defaultdict(list)
        for piece in pieces:
            for part, table, ranks in piece:
                parts[part].append((table, ranks))
        classes = len(coding_in(self._view, self.arrangement.coding))
        return {part: compacted(merge_ranks(some, classes)) for part, some in parts.items()}

    @property
    def _view(self) -> SummaryKind:
        return next(iter(self.arrangement.groups)).kind
