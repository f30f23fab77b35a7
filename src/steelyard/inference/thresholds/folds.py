"""Cross-fitting: each row is judged by the threshold that the other folds would have chosen.

Rows between two candidate thresholds are alike to every rule, so folds are drawn on those cells.
"""

import numpy as np

from steelyard.inference.intervals.proportions import effective_size
from steelyard.inference.thresholds.rules import Tuning
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.ranks import Flagged, Ranking

_FOLDS = 10
_REPEATS = 10
# Clusters are dealt once into this many hands, and each repeat deals the hands into folds.
_HANDS = 60


def optimism(
    tuning: Tuning, ranking: Ranking, priced: Ranking | None, rows: Rows | None, name: str, seed: int
) -> Floats:
    """How much more a threshold flags of the rows that chose it than of others, at the size of all rows.

    It has the shape of `amounts_at` one cut.
    """
    rng = np.random.default_rng(seed)
    if rows is None or rows.clusters is None:
        folds = _folds_of_rows(tuning.cuts, ranking, priced, rng)
    else:
        folds = _folds_of_clusters(tuning.cuts, rows, name, priced is not None, rng)
    # The axes are: mass or square, channel, repeat, fold, cut.
    held = folds.cumsum(axis=-1)
    training = held.sum(axis=3, keepdims=True) - held
    held, training = (part.reshape(2, 3, -1, len(tuning.cuts)) for part in (held, training))
    picks = tuning.pick(Flagged(*training))
    held, training = (part[:, :, np.arange(len(picks)), picks].sum(axis=-1) for part in (held, training))
    excess: Floats = training / max(len(picks) - _REPEATS, 1) - held / _REPEATS
    return excess


def amounts_at(cuts: Floats, ranking: Ranking, priced: Ranking | None) -> Floats:
    """The flagged mass and squares, by channel (negatives, positives, what missing these costs) and cut."""
    flagged = np.array(ranking.flagged(cuts))
    gained = flagged if priced is None else np.array(priced.flagged(cuts))
    return np.concatenate([flagged, gained[:, 1:]], axis=1)


def _folds_of_rows(
    cuts: Floats, ranking: Ranking, priced: Ranking | None, rng: np.random.Generator
) -> Floats:
    """Each cell counts as the number of equal rows that has its mass and its squared weights."""
    cells = np.diff(amounts_at(cuts, ranking, priced), prepend=0)
    sizes = np.nan_to_num(effective_size(*cells), nan=1).round(6).round().clip(1, 2.0**53)
    sizes[1] = np.where(cells[0, 2] > 0, sizes[1:].min(axis=0), sizes[1])
    dealt = rng.multinomial(sizes[:2].astype(np.int64), np.full(_FOLDS, 1 / _FOLDS), (_REPEATS, 2, len(cuts)))
    shares = (dealt / sizes[:2, :, None]).transpose(1, 0, 3, 2)[[0, 1, 1]]
    folds: Floats = cells[:, :, None, None] * shares
    return folds


def _folds_of_clusters(cuts: Floats, rows: Rows, name: str, priced: bool, rng: np.random.Generator) -> Floats:
    score, weight_sum = rows.models[name].score, rows.weights.weight_sum
    assert score is not None
    assert rows.clusters is not None
    weight_sum = np.ones(len(score)) if weight_sum is None else weight_sum
    squared_weight_sum = (
        weight_sum if rows.weights.squared_weight_sum is None else rows.weights.squared_weight_sum
    )
    costs = rows.miss_costs if priced and rows.miss_costs is not None else np.ones(len(score))
    cell = (rows.truth.astype(np.int64) + 1) * len(cuts) - np.searchsorted(cuts[::-1], score, "right")
    hand, hands = _deal(
        rows.clusters, rng.random(2 * len(cuts))[cell] * weight_sum * (1 + costs * rows.truth), rng
    )
    place = cell * hands + hand

    def tally(amounts: Floats) -> Array:
        return np.bincount(place, amounts, 2 * len(cuts) * hands).reshape(2, len(cuts), hands)

    table = np.array(
        [
            [*tally(weight_sum), tally(weight_sum * costs)[1]],
            [*tally(squared_weight_sum), tally(squared_weight_sum * costs**2)[1]],
        ]
    )
    fold_count = min(_FOLDS, hands)
    fold_of = rng.permuted(np.tile(np.arange(hands) % fold_count, (_REPEATS, 1)), axis=1)
    folds: Floats = np.moveaxis(np.tensordot(table, np.eye(fold_count)[fold_of], (3, 1)), 2, -1)
    return folds


def _deal(clusters: Array, marks: Floats, rng: np.random.Generator) -> tuple[Array, int]:
    """Each row's hand. Clusters line up by what they hold, since their codes follow the rows' order."""
    codes = clusters.astype(np.intp)
    totals = np.bincount(codes, marks)
    present = np.flatnonzero(totals)
    hands = min(_HANDS, len(present))
    hand_of = np.zeros(len(totals), np.int64)
    hand_of[present[np.argsort(totals[present])]] = rng.permutation(len(present)) % hands
    return hand_of[codes], hands
