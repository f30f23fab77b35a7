"""Rows of like score, gathered into bands for calibration and for credit scoring."""

from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from steelyard.inference.answers import Amount
from steelyard.jit import summing_kernel
from steelyard.rows.column import Array, Floats
from steelyard.summaries.quantiles import ROUNDING
from steelyard.summaries.ranks import Flagged, Ranking, Ranks

_TENTHS = np.arange(1, 11) / 10


class Bands(NamedTuple):
    """Sums by class and then by band, from the highest scores down. `scored` sums weight times score."""

    weight_sum: Floats
    squared_weight_sum: Floats
    scored: Floats


def tenths_of(ranking: Ranking) -> Floats:
    """The sum of weights at the end of each tenth of the rows, less what rounding could have added."""
    tenths: Floats = (_TENTHS - ROUNDING) * ranking.whole.weight_sum.sum()
    return tenths


def around_tenths(ranking: Ranking) -> Floats:
    """The score at which each tenth of the rows ends, and then the next float above each of those."""
    edges = np.append(ranking.cutoffs(tenths_of(ranking))[:-1], ranking.extent[0])
    return np.concatenate([edges, np.nextafter(edges, np.inf)])


def decile_edges(ranking: Ranking) -> Floats:
    """The lowest score of each tenth of the rows, falling. Equal scores stay together, so there may be fewer.

    A tie that runs far past the end of a tenth begins a band of its own.
    """
    total = ranking.whole.weight_sum.sum()
    slack = ROUNDING * total
    around = around_tenths(ranking)
    edges, (through, above) = (
        around[: len(_TENTHS)],
        np.split(ranking.flagged(around).weight_sum.sum(axis=0), 2),
    )
    overrun = (through > (_TENTHS + 0.05) * total + slack) & (above > (_TENTHS - 0.1) * total + slack)
    if overrun.any():
        edges = np.concatenate([edges, ranking.cutoffs(above[overrun] - slack)])
    return np.array(sorted(set(edges.tolist()), reverse=True))


def bands_from(ranking: Ranking, edges: Floats) -> Bands:
    """Sum the rows in each band. `edges` fall, and each is the lowest score that its band may hold."""
    return Bands(*reduce(np.add, ranking.map(partial(bands_within, edges))))


def amounts(weight_sums: Floats, whole: Flagged) -> list[Amount]:
    """Sums of weights as a list, of whole numbers unless the rows are weighted."""
    weighted = (
        whole.squared_weight_sum is not whole.weight_sum
        and whole.squared_weight_sum.tolist() != whole.weight_sum.tolist()
    )
    listed: list[Amount] = (weight_sums if weighted else weight_sums.round().astype(np.int64)).tolist()
    return listed


def bands_within(edges: Floats, part: Ranks) -> Floats:
    return _sums(part.scores, part.starts, part.weight_sum, part.squared_weight_sum, edges)


@summing_kernel
def _sums(
    scores: Floats, starts: Array, weight_sum: Floats | None, squared_weight_sum: Floats | None, edges: Floats
) -> Floats:
    sums = np.zeros((3, 2, len(edges)))
    for code in range(2):
        stop = starts[code + 1]
        for band in range(len(edges)):
            start, end = starts[code], stop
            while start < end:
                middle = (start + end) >> 1
                start, end = (middle + 1, end) if scores[middle] < edges[band] else (start, middle)
            weight_sums = squared_weight_sums = scored = 0.0
            for entry in range(np.uint64(start), np.uint64(stop)):
                amount = 1.0 if weight_sum is None else weight_sum[entry]
                weight_sums += amount
                squared_weight_sums += amount if squared_weight_sum is None else squared_weight_sum[entry]
                scored += amount * scores[entry]
            sums[0, code, band], sums[1, code, band], sums[2, code, band] = (
                weight_sums,
                squared_weight_sums,
                scored,
            )
            stop = start
    return sums
