"""From sorted runs to parts that cover disjoint ranges of the score, packed into buckets of like size."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from steelyard.rows.column import Array, Floats
from steelyard.sources.large.reading import Note, Run
from steelyard.summaries.batches.settling import Layout
from steelyard.summaries.batches.tally import Key
from steelyard.summaries.merging import compacted, even_edges, merge_ranks, split_ranks
from steelyard.summaries.ranks import Ranks

# A ranking, and the number of one of its ranges from the lowest up.
PartId = tuple[Key, int]
Piece = list[tuple[PartId, Array, Ranks]]
Bucket = dict[PartId, Ranks]


class Ranges(NamedTuple):
    """The rising edges between a ranking's parts, and the bucket of each part."""

    edges: Floats
    buckets: list[int]


@dataclass(frozen=True)
class Plan:
    layout: Layout
    ranges: dict[Key, Ranges]
    buckets: int

    @classmethod
    def of(cls, note: Note, layout: Layout, room: int) -> "Plan":
        sizes = Counter[Key]()
        draws: dict[Key, list[Floats]] = defaultdict(list)
        for key, size in note.sizes.items():
            if final := layout.key(key):
                sizes[final] += size
                draws[final] += note.draws.get(key, [])
        # As many buckets as there were partitions keep all workers busy, unless they would be tiny.
        needed = sizes.total() / room
        each = math.ceil(sizes.total() / max(math.ceil(needed), min(note.partitions, math.ceil(4 * needed))))
        ranges, bucket, filled = {}, 0, 0.0
        order = {place: at for at, place in enumerate(layout.places.values())}
        for key in sorted(sizes, key=lambda key: order[key.place]):
            edges, buckets = even_edges(draws[key], math.ceil(sizes[key] / each)), []
            share = sizes[key] / (len(edges) + 1)
            for _ in range(len(edges) + 1):
                if filled and filled + share > each:
                    bucket, filled = bucket + 1, 0.0
                filled += share
                buckets.append(bucket)
            ranges[key] = Ranges(edges, buckets)
        return cls(layout, ranges, bucket + 1)

    def cut(self, run: Run) -> Iterator[tuple[int, Piece]]:
        table, pieces = self.layout.recoding(run.labels), defaultdict(list)
        for key, ranks in run.ranks.items():
            if final := self.layout.key(key):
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
        return {part: compacted(merge_ranks(some, len(self.layout.coding))) for part, some in parts.items()}
