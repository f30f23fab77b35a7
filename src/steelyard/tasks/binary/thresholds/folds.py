"""Cross-fitting, in which each row is judged by the threshold that the other folds would have chosen.

No rule can tell apart the rows of a class that lie between two candidate thresholds. So folds are drawn from
the totals of those cells, without going back to the rows.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from steelyard.inference.influence import ModelRows
from steelyard.inference.influence.passes import Request, Work, answer
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.ranks import Flagged, Ranking
from steelyard.tasks.binary.cost_columns import ByClass, CostWeighted, column_costs
from steelyard.tasks.binary.thresholds.rules import Tuning

_FOLDS = 10
_REPEATS = 10
# Clusters are assigned once to this many groups, and each repeat assigns the groups to folds.
_CLUSTER_GROUPS = 60

_CellsAndCosts = Callable[[ModelRows], tuple[Array, Floats]]


def optimism(
    tuning: Tuning,
    ranking: Ranking,
    cost_weighted: CostWeighted | None,
    clustered: ModelRows | None,
    seed: int,
) -> Floats:
    """Estimate how much more weight a threshold flags in the rows that chose it than in new rows.

    The result is scaled to the whole sample, and has the shape that `amounts_at` gives for one threshold.
    `clustered` has the rows, if they lie in clusters.
    """
    rng = np.random.default_rng(seed)
    if clustered is None:
        folds = _folds_of_rows(tuning.cuts, ranking, cost_weighted, rng)
    else:
        folds = _folds_of_clusters(tuning.cuts, clustered, cost_weighted, rng)
    # The axes are: weights or squared weights, channel, repeat, fold, cut.
    held = folds.cumsum(axis=-1)
    training = held.sum(axis=3, keepdims=True) - held
    held, training = (part.reshape(2, 4, -1, len(tuning.cuts)) for part in (held, training))
    choices = tuning.choose(Flagged(*training))
    held, training = (part[:, :, np.arange(len(choices)), choices].sum(axis=-1) for part in (held, training))
    excess: Floats = training / max(len(choices) - _REPEATS, 1) - held / _REPEATS
    return excess


def amounts_at(cuts: Floats, ranking: Ranking, cost_weighted: CostWeighted | None) -> Floats:
    """The flagged sums, as an array of [weights or squared weights, channel, threshold].

    The channels are the negatives, the positives, and the same two weighted by any column of costs.
    """
    flagged = np.array(ranking.flagged(cuts))
    return np.concatenate(
        [flagged, flagged if cost_weighted is None else cost_weighted.flagged(cuts)], axis=1
    )


def _folds_of_rows(
    cuts: Floats, ranking: Ranking, cost_weighted: CostWeighted | None, rng: np.random.Generator
) -> Floats:
    """Split each cell at random among the folds, as that many equal rows as its effective size."""
    cells = np.diff(amounts_at(cuts, ranking, cost_weighted), prepend=0)
    sizes = np.nan_to_num(effective_size(*cells), nan=1).round(6).round().clip(1, 2.0**53)
    sizes[:2] = np.where(cells[0, 2:] > 0, np.minimum(sizes[:2], sizes[2:]), sizes[:2])
    assigned = rng.multinomial(
        sizes[:2].astype(np.int64), np.full(_FOLDS, 1 / _FOLDS), (_REPEATS, 2, len(cuts))
    )
    shares = (assigned / sizes[:2, :, None]).transpose(1, 0, 3, 2)[[0, 1, 0, 1]]
    folds: Floats = cells[:, :, None, None] * shares
    return folds


def _folds_of_clusters(
    cuts: Floats, model: ModelRows, cost_weighted: CostWeighted | None, rng: np.random.Generator
) -> Floats:
    """Split each cell among the folds so that every cluster stays whole."""
    cells = partial(_cells_and_costs, cuts, None if cost_weighted is None else cost_weighted.by_row)

    def summed(work: Work) -> Any:
        return answer(Request(work, [model], work))

    group_of, groups = _group_clusters(summed(partial(_signatures, cells, rng.random(2 * len(cuts)))), rng)
    table = summed(partial(_by_group, cells, group_of, (2, len(cuts), groups)))
    fold_count = min(_FOLDS, groups)
    fold_of = rng.permuted(np.tile(np.arange(groups) % fold_count, (_REPEATS, 1)), axis=1)
    folds: Floats = np.moveaxis(np.tensordot(table, np.eye(fold_count)[fold_of], (3, 1)), 2, -1)
    return folds


def _cells_and_costs(cuts: Floats, by_row: ByClass | None, model: ModelRows) -> tuple[Array, Floats]:
    rows, score = model.rows, model.scores
    costs = np.ones(len(score)) if by_row is None else column_costs(model, by_row)
    return (rows.truth.astype(np.int64) + 1) * len(cuts) - np.searchsorted(cuts[::-1], score, "right"), costs


def _signatures(cells: _CellsAndCosts, marks: Floats, models: Sequence[ModelRows]) -> Array:
    """A sum for each cluster that depends on its rows' cells and weights, and not on its code."""
    (cell, costs), rows, numbering = cells(models[0]), models[0].rows, models[0].totals.numbering
    assert rows.clusters is not None
    assert numbering is not None
    amounts = marks[cell] * rows.weights.filled(len(cell))[0] * (1 + costs * rows.truth)
    return np.bincount(rows.clusters.astype(np.intp), amounts, numbering.size)


def _group_clusters(signatures: Floats, rng: np.random.Generator) -> tuple[Array, int]:
    """Assign the clusters to groups at random. Return each cluster's group, and the number of groups.

    Clusters are first ordered by their `signatures`, since their codes depend on the order of the rows.
    """
    present = np.flatnonzero(signatures)
    groups = min(_CLUSTER_GROUPS, len(present))
    group_of = np.zeros(len(signatures), np.int64)
    group_of[present[np.argsort(signatures[present])]] = rng.permutation(len(present)) % groups
    return group_of, groups


def _by_group(
    cells: _CellsAndCosts, group_of: Array, shape: tuple[int, int, int], models: Sequence[ModelRows]
) -> Floats:
    """Sums as [weights or squared weights, channel, cut, group]. `shape` is [class, cut, group]."""
    (cell, costs), rows = cells(models[0]), models[0].rows
    weight_sum, squared_weight_sum = rows.weights.filled(len(cell))
    place = cell * shape[2] + group_of[rows.clusters]

    def by_cell(amounts: Floats) -> Array:
        return np.bincount(place, amounts, math.prod(shape)).reshape(shape)

    return np.array(
        [
            [*by_cell(weight_sum), *by_cell(weight_sum * costs)],
            [*by_cell(squared_weight_sum), *by_cell(squared_weight_sum * costs**2)],
        ]
    )
