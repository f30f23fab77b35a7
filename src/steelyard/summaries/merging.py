"""Merging, compacting and splitting the sorted runs of rankings."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from steelyard.jit import in_threads, kernel
from steelyard.rows.column import Array, Floats
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.searching import amounts_from
from steelyard.summaries.sorting import sort_with_weights

# So many entries are sorted within the processor's cache, which is several times quicker than all at once.
_CACHED = 1 << 15
# Up to this many entries, an insertion sort takes less time than a call to NumPy.
_SHORT_CELL = 32
_DRAW_EVERY = _CACHED // 32


def merge_ranks(parts: Sequence[tuple[Array, Ranks]], classes: int) -> Ranks:
    """Merge rankings into one. Each comes with a table of the merged code for each of its classes.

    The entries are dealt into cells, by class and then by range of the score, and each cell is sorted.
    """
    if len(parts) == 1 and keeps_codes(parts[0][0], classes):
        return parts[0][1]
    rankings = [part for _, part in parts]
    total = sum(len(part.scores) for part in rankings)
    edges = even_edges([part.scores[::_DRAW_EVERY] for part in rankings], total // (classes * _CACHED))
    ranges = len(edges) + 1
    bounds = [_bounds(part, edges) for part in rankings]
    sizes = np.diff(np.concatenate(bounds))
    cells = np.concatenate([table for table, _ in parts], dtype=np.int64)[:, None] * ranges + np.arange(
        ranges
    )
    starts = np.zeros(classes * ranges + 1, np.int64)
    np.add.at(starts, cells + 1, sizes)
    starts = starts.cumsum()

    columns = [[part.scores for part in rankings]]
    if any(part.weight_sum is not None for part in rankings):
        columns.append([part.weight_sums() for part in rankings])
    if squared_weight_sums := [
        part.squared_weight_sum for part in rankings if part.squared_weight_sum is not None
    ]:
        columns.append(squared_weight_sums)
    # These are allocated here, since a thread's own heap would keep the memory after it is freed.
    scores, *amounts = merged = [np.empty(total) for _ in columns]

    def deal(column: int) -> None:
        cursors = starts.copy()
        for (table, _), own, values in zip(parts, bounds, columns[column], strict=True):
            _deal(values, own, table, cursors, merged[column])

    in_threads(deal, range(len(columns)), total)
    if len(parts) > 1:
        _sort_cells(Ranks(scores, starts, *amounts))
    return Ranks(scores, _shared_starts(starts[::ranges].tobytes()), *amounts)


@lru_cache(maxsize=1)
def _shared_starts(starts: bytes) -> Array:
    """One array for the columns of `proba`, which are merged in turn. One each would take classes² memory."""
    return np.frombuffer(starts, np.int64).copy()


def keeps_codes(table: Array, classes: int) -> bool:
    return np.array_equal(table, np.arange(classes))


def even_edges(draws: list[Floats], ranges: int) -> Floats:
    """The rising edges that cut scores into this many ranges of like size, judged from a sample of them."""
    if ranges < 2 or not draws:
        return np.empty(0)
    rising = np.sort(np.concatenate(draws))
    return np.unique(rising[np.arange(1, ranges) * len(rising) // ranges])


def _bounds(ranks: Ranks, edges: Floats) -> Array:
    """For each class, where its entries begin, where they reach each edge, and where they end."""
    above = amounts_from(ranks.scores, ranks.starts, None, np.concatenate([[-np.inf], edges, [np.inf]]))
    return ranks.starts[1:, None] - above.astype(np.int64)


@kernel
def _deal(values: Floats, bounds: Array, table: Array, cursors: Array, out: Floats) -> None:
    ranges = bounds.shape[1] - 1
    for code in range(len(bounds)):
        for at in range(ranges):
            cell, start, stop = table[code] * ranges + at, bounds[code, at], bounds[code, at + 1]
            source, target = values[start:stop], out[cursors[cell] :]
            for entry in range(len(source)):
                target[entry] = source[entry]
            cursors[cell] += len(source)


@kernel
def _sort_short_cells(scores: Floats, starts: Array) -> None:
    for cell in range(len(starts) - 1):
        first, end = starts[cell], starts[cell + 1]
        for entry in range(first + 1, end if end - first <= _SHORT_CELL else 0):
            at, score = entry, scores[entry]
            while at > first and scores[at - 1] > score:
                scores[at] = scores[at - 1]
                at -= 1
            scores[at] = score


def _sort_cells(cells: Ranks) -> None:
    """Sort each cell in place. `cells` has a class for each cell, and small ones are sorted together."""

    def sort(block: tuple[int, int]) -> None:
        starts = cells.starts[block[0] : block[1] + 1]
        if cells.weight_sum is None:
            _sort_short_cells(cells.scores, starts)
            for cell in np.flatnonzero(np.diff(starts) > _SHORT_CELL).tolist():
                cells.scores[starts[cell] : starts[cell + 1]].sort()
            return
        span = slice(starts[0], starts[-1])
        scores, weight_sum = cells.scores[span], cells.weight_sum[span]
        squared_weight_sum = None if cells.squared_weight_sum is None else cells.squared_weight_sum[span]
        scores[:], weight_sum[:], squared_weight_sums = sort_with_weights(
            scores, None, starts - starts[0], weight_sum, squared_weight_sum
        )
        if squared_weight_sum is not None:
            squared_weight_sum[:] = squared_weight_sums

    firsts = np.flatnonzero(np.diff(cells.starts[:-1] // _CACHED, prepend=-1)).tolist()
    in_threads(sort, pairwise([*firsts, cells.classes]), len(cells.scores))


def compacted(ranks: Ranks) -> Ranks:
    """Join tied scores into one entry each, if that saves memory or one tie would crowd a range."""
    scores, crowd = ranks.scores, max(len(ranks.scores) >> 10, 64)
    ties = np.count_nonzero(scores[1:] == scores[:-1])
    worthwhile = len(scores) // 2 if ranks.weight_sum is None else 0
    if ties <= worthwhile and (ties < crowd or not (scores[crowd:] == scores[:-crowd]).any()):
        return ranks
    firsts = group_starts(scores, ranks.starts)
    return grouped(ranks, firsts, scores[firsts])


def group_starts(values: Floats, starts: Array) -> Array:
    """Where each run of equal values within one class begins."""
    if len(values) < len(starts):  # Grouping would save less than the new `starts` that it needs.
        return np.arange(len(values))
    begins = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:-1])
    begins[starts] = True
    return np.flatnonzero(begins[:-1])


def grouped(ranks: Ranks, firsts: Array, scores: Floats) -> Ranks:
    """Join the entries from each of `firsts` to the next into one, which gets a new score."""
    squared_weight_sum = (
        None if ranks.squared_weight_sum is None else np.add.reduceat(ranks.squared_weight_sum, firsts)
    )
    return Ranks(
        scores,
        ranks.starts if len(firsts) == len(ranks.scores) else firsts.searchsorted(ranks.starts),
        np.add.reduceat(ranks.weight_sums(), firsts),
        squared_weight_sum,
    )


def split_ranks(ranks: Ranks, edges: Floats) -> list[Ranks]:
    """Split a ranking into a part for the scores below each rising edge, and one for the rest."""
    if not len(edges):
        return [ranks]

    def part(lows: Array, highs: Array) -> Ranks:
        spans = list(map(slice, lows.tolist(), highs.tolist()))

        def cut(values: Floats) -> Floats:
            return np.concatenate([values[span] for span in spans])

        weight_sum, squared_weight_sum = (
            None if values is None else cut(values) for values in (ranks.weight_sum, ranks.squared_weight_sum)
        )
        return Ranks(cut(ranks.scores), np.append(0, np.cumsum(highs - lows)), weight_sum, squared_weight_sum)

    return [part(lows, highs) for lows, highs in pairwise(_bounds(ranks, edges).T)]
