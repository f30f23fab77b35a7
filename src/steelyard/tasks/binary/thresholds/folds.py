"""Cross-fitting, in which each row is judged by the threshold that the other folds would have chosen.

No rule can tell apart the rows of a class that lie between two candidate thresholds. So folds are drawn from
the totals of those cells, without going back to the rows.
"""

import numpy as np

from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Rows
from steelyard.rows.weights import effective_size
from steelyard.summaries.ranks import Flagged, Ranking
from steelyard.tasks.binary.cost_columns import CostWeighted, column_costs
from steelyard.tasks.binary.thresholds.rules import Tuning

_FOLDS = 10
_REPEATS = 10
# Clusters are assigned once to this many groups, and each repeat assigns the groups to folds.
_CLUSTER_GROUPS = 60


def optimism(
    tuning: Tuning,
    ranking: Ranking,
    cost_weighted: CostWeighted | None,
    rows: Rows | None,
    name: str,
    seed: int,
) -> Floats:
    """Estimate how much more weight a threshold flags in the rows that chose it than in new rows.

    The result is scaled to the whole sample, and has the shape that `amounts_at` gives for one threshold.
    """
    rng = np.random.default_rng(seed)
    if rows is None or rows.clusters is None:
        folds = _folds_of_rows(tuning.cuts, ranking, cost_weighted, rng)
    else:
        folds = _folds_of_clusters(tuning.cuts, rows, name, cost_weighted, rng)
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
    cuts: Floats, rows: Rows, name: str, cost_weighted: CostWeighted | None, rng: np.random.Generator
) -> Floats:
    """Split each cell among the folds so that every cluster stays whole."""
    score = rows.models[name].score
    assert score is not None
    assert rows.clusters is not None
    weight_sum, squared_weight_sum = rows.weights.filled(len(score))
    costs = np.ones(len(score)) if cost_weighted is None else column_costs(rows, cost_weighted.by_row)
    cell = (rows.truth.astype(np.int64) + 1) * len(cuts) - np.searchsorted(cuts[::-1], score, "right")
    group, groups = _group_clusters(
        rows.clusters, rng.random(2 * len(cuts))[cell] * weight_sum * (1 + costs * rows.truth), rng
    )
    place = cell * groups + group

    def by_cell(amounts: Floats) -> Array:
        return np.bincount(place, amounts, 2 * len(cuts) * groups).reshape(2, len(cuts), groups)

    table = np.array(
        [
            [*by_cell(weight_sum), *by_cell(weight_sum * costs)],
            [*by_cell(squared_weight_sum), *by_cell(squared_weight_sum * costs**2)],
        ]
    )
    fold_count = min(_FOLDS, groups)
    fold_of = rng.permuted(np.tile(np.arange(groups) % fold_count, (_REPEATS, 1)), axis=1)
    folds: Floats = np.moveaxis(np.tensordot(table, np.eye(fold_count)[fold_of], (3, 1)), 2, -1)
    return folds


def _group_clusters(clusters: Array, signatures: Floats, rng: np.random.Generator) -> tuple[Array, int]:
    """Assign the clusters to groups at random. Return each row's group, and the number of groups.

    Clusters are first ordered by the sum of their rows' `signatures`, since their codes depend on row order.
    """
    codes = clusters.astype(np.intp)
    totals = np.bincount(codes, signatures)
    present = np.flatnonzero(totals)
    groups = min(_CLUSTER_GROUPS, len(present))
    group_of = np.zeros(len(totals), np.int64)
    group_of[present[np.argsort(totals[present])]] = rng.permutation(len(present)) % groups
    return group_of[codes], groups
