"""A ranking of bounded size, in which each score is lowered to one of some thousands of quantiles.

It stands in for the whole ranking where a block of rows must be placed among all the rows.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from steelyard.rows.column import Array, Floats
from steelyard.summaries.questions import Question
from steelyard.summaries.ranks import Ranking, Ranks

# The number of evenly spaced quantiles of a column's own class, and again of the other classes.
QUANTILES, QUANTILES_OF_A_SLICE = 8192, 512
_FEWEST_QUANTILES = 64
# With many classes there are fewer quantiles, so that all of a model's columns have about this many entries.
_MOST_ENTRIES = 1 << 21
# Each quantile is taken this irrational share into its step. No running sum of weights falls exactly there,
# so rounding cannot decide which score it is.
_OFFSET = (3 - 5**0.5) / 2


class Column(NamedTuple):
    """A ranking, the class that it is the score of, and how many quantiles to take."""

    ranking: Ranking
    code: int
    quantiles: int


class AtQuantiles(NamedTuple):
    """A ranking with each score lowered to a quantile. It is `exact` if no score had to move."""

    ranks: Ranks
    exact: bool


def columns_of(rankings: Sequence[Ranking], quantiles: int) -> list[Column]:
    """A model's rankings. A single one is the score of class 1."""
    count = max(min(quantiles, _MOST_ENTRIES // len(rankings) ** 2), _FEWEST_QUANTILES)
    return [Column(ranking, code, count) for code, ranking in enumerate(rankings, len(rankings) == 1)]


def at_quantiles(columns: Sequence[Column], ask: Callable[[Iterable[Question]], None]) -> list[AtQuantiles]:
    """Lower the scores of each ranking to its quantiles. `ask` is told of each round of questions."""
    searches = [_searches(column) for column in columns]
    ask(question for some in searches for question in some)
    edges = [_edges(column.ranking, some) for column, some in zip(columns, searches, strict=True)]
    counts = [Question(own.ranking, partial(_in_cells, at)) for own, at in zip(columns, edges, strict=True)]
    ask(counts)
    return [_lowered(question, at) for question, at in zip(counts, edges, strict=True)]


def totals_alone(ranking: Ranking) -> Ranks:
    """A ranking that tells only the weight of each class."""
    weight_sum, squared_weight_sum = ranking.whole
    return Ranks(np.zeros(len(weight_sum)), np.arange(len(weight_sum) + 1), weight_sum, squared_weight_sum)


def _shares(count: int) -> Floats:
    """Even shares of the rows from the highest score down, and half as many again that crowd the top.

    Precision changes fastest among the highest scores, so a row's influence needs a finer place there.
    """
    even, further = ((np.arange(each) + _OFFSET) / each for each in (count, count // 2))
    return np.sort(np.append(even, further**3 / 4))


def _searches(column: Column) -> list[Question]:
    """The questions that find the quantiles of the column's own class, and those of the other classes."""
    sums, shares = column.ranking.whole.weight_sum, _shares(column.quantiles)
    sides = [column.code], [code for code in range(len(sums)) if code != column.code]
    return [
        Question.cutoffs(column.ranking, shares * sums[side].sum(), side)
        for side in sides
        if sums[side].any()
    ]


def _edges(ranking: Ranking, searches: list[Question]) -> Floats:
    """The lower edge of each cell. A quantile has a cell to itself, since many rows may tie there."""
    found = np.concatenate([np.max(ranking.map(search.work), axis=0) for search in searches])
    quantiles = np.unique(found.clip(min=ranking.extent[0]))
    with np.errstate(over="ignore"):
        return np.unique(np.concatenate([[ranking.extent[0]], quantiles, np.nextafter(quantiles, np.inf)]))


def _in_cells(edges: Floats, part: Ranks) -> tuple[Array, Floats, bool]:
    """The filled cells, numbered by class and then by edge, their sums, and whether rows lie on the edges."""
    cells, sums, exact = [np.empty(0, np.int64)], [np.empty((2, 0))], True
    for code, (scores, *amounts) in enumerate(part.runs()):
        if not len(scores):
            continue
        bounds = np.append(scores.searchsorted(edges), len(scores))
        (filled,) = np.diff(bounds).nonzero()
        firsts, ends = bounds[filled], bounds[filled + 1]
        weight_sum = ends - firsts if amounts[0] is None else np.add.reduceat(amounts[0], firsts)
        squared = weight_sum if amounts[1] is None else np.add.reduceat(amounts[1], firsts)
        cells.append(code * len(edges) + filled)
        sums.append(np.array([weight_sum, squared], float))
        exact = exact and np.array_equal(scores[ends - 1], edges[filled])
    return np.concatenate(cells), np.hstack(sums), exact


def _lowered(question: Question, edges: Floats) -> AtQuantiles:
    cells, sums, exact = zip(*question.ranking.map(question.work), strict=True)
    filled, place = np.unique(np.concatenate(cells), return_inverse=True)
    weight_sum, squared_weight_sum = (np.bincount(place, each).astype(float) for each in np.hstack(sums))
    starts = filled.searchsorted(len(edges) * np.arange(len(question.ranking.whole.weight_sum) + 1))
    return AtQuantiles(Ranks(edges[filled % len(edges)], starts, weight_sum, squared_weight_sum), all(exact))
