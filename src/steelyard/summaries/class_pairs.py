"""The sums behind a multiclass ROC AUC, which compares each class, by its own column, with each other class.

There are as many pairs as classes squared, so they are added up for each class a few columns at a time.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from steelyard.jit import in_threads
from steelyard.rows.column import Array, Floats
from steelyard.summaries.ranks import Ranking, Ranks
from steelyard.summaries.walk import walk_columns

_PAIRS_AT_ONCE = 1 << 14
# The work is dealt into this many shares whatever the threads, so that rounding does not depend on them.
_SHARES = 8


class PairSums(NamedTuple):
    """For each class, sums over the pairs in which it is the positive class, or the negative one.

    Each pair counts by its share in the mean AUC. A class without rows is in no pair, and its sums are zero.
    """

    share_as_positive: Floats
    misordered_as_positive: Floats
    """The sum of share × (1 − AUC)."""
    se_as_positive: Floats
    """The sum of share × the part of the pair's standard error that comes from this class's rows."""
    share_as_negative: Floats
    misordered_as_negative: Floats
    se_as_negative: Floats
    variance_as_negative: Floats
    """The sum of the squares of the terms of `se_as_negative`."""


class ClassPairs(NamedTuple):
    """Each class's sum of weights and of squared weights, and its `PairSums` for both ways to average."""

    weight_sum: Floats
    squared_weight_sum: Floats
    against_rest: PairSums
    """Within a column, each other class counts by its rows."""
    one_against_one: PairSums
    """Each pair counts alike."""

    @classmethod
    def of(cls, rankings: Sequence[Ranking], shape: tuple[int, ...] = ()) -> "ClassPairs":
        """Sum the ranking of each class's column. With a `shape`, each ranking holds the groups in turn."""
        classes = len(rankings)
        weight_sum, squared_weight_sum = (part.reshape(*shape, classes) for part in rankings[0].whole)
        present = weight_sum.reshape(-1, classes) > 0
        counts = present.sum(axis=1)
        # Each group's codes, with those that have rows first. The others only fill the line.
        rivals = (
            np.argsort(~present, kind="stable")[:, : counts.max()] + classes * np.arange(len(counts))[:, None]
        )
        columns, groups = (present.T & (counts > 1)).nonzero()
        step = max(_PAIRS_AT_ONCE // rivals.shape[1], 1)
        # Each share has sums of its own, which are large where there are many groups.
        shares = 1 if shape else min(_SHARES, len(groups) // step + 1)

        def of_share(share: int) -> Floats:
            sums = np.zeros((2, len(PairSums._fields), present.size))
            for start in range(share * step, len(groups), shares * step):
                own, codes = groups[start : start + step], columns[start : start + step]
                _add_pairs(sums, rankings, own * classes + codes, rivals[own], counts[own])
            return sums

        # Only rankings in memory are read by several threads.
        entries = len(first.scores) * classes if isinstance(first := rankings[0], Ranks) else 0
        sums = reduce(np.add, in_threads(of_share, range(shares), entries))
        against_rest, one_against_one = sums.reshape(2, -1, *shape, classes)
        return cls(weight_sum, squared_weight_sum, PairSums(*against_rest), PairSums(*one_against_one))


def _add_pairs(
    sums: Floats, rankings: Sequence[Ranking], positives: Array, negatives: Array, counts: Array
) -> None:
    """Add these pairs to `sums`, whose axes are [way to average, field, code]."""
    pairs = walk_columns(rankings, positives, negatives)
    others = (positives[:, None] != negatives) & (pairs.negatives > 0)
    shares = np.stack([others * pairs.negatives, others])
    shares /= shares.sum(axis=-1, keepdims=True) * counts[:, None]
    misordered = shares * (pairs.misordered / np.where(others, pairs.positives * pairs.negatives, 1))
    of_positives, of_negatives = (shares * np.sqrt(np.nan_to_num(part)) for part in pairs.delong_variances())
    for field, terms in enumerate([shares, misordered, of_positives]):
        sums[:, field, positives] = terms.sum(axis=2)
    for field, terms in enumerate([shares, misordered, of_negatives, of_negatives**2], start=3):
        for way in range(2):
            np.add.at(sums[way, field], negatives.ravel(), terms[way].ravel())
