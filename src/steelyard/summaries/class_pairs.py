"""The sums behind a multiclass ROC AUC, which compares each class, by its own column, with each other class.

There are as many pairs as classes squared, so they are added up for each class a few columns at a time.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from steelyard.rows.column import Array, Floats
from steelyard.summaries.ranks import Ranking
from steelyard.summaries.walk import walk_columns

_PAIRS_AT_ONCE = 1 << 14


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
    def of(cls, rankings: Sequence[Ranking]) -> "ClassPairs":
        """From the ranking of each class's column."""
        weight_sum, squared_weight_sum = rankings[0].whole
        (present,) = weight_sum.nonzero()
        sums = np.zeros((2, len(PairSums._fields), len(weight_sum)))
        if len(present) > 1:
            step = max(_PAIRS_AT_ONCE // len(present), 1)
            for start in range(0, len(present), step):
                _add_columns(sums, rankings, present[start : start + step], present)
        return cls(weight_sum, squared_weight_sum, PairSums(*sums[0]), PairSums(*sums[1]))


def _add_columns(sums: Floats, rankings: Sequence[Ranking], columns: Array, present: Array) -> None:
    """Add the pairs of these columns to `sums`, whose axes are [way to average, field, class]."""
    pairs = walk_columns(rankings, columns, present)
    others = columns[:, None] != present
    shares = np.stack([others * pairs.negatives, others])
    shares /= shares.sum(axis=-1, keepdims=True) * len(present)
    misordered = shares * (pairs.misordered / (pairs.positives * pairs.negatives))
    of_positives, of_negatives = (shares * np.sqrt(np.nan_to_num(part)) for part in pairs.delong_variances())
    for field, terms in enumerate([shares, misordered, of_positives]):
        sums[:, field, columns] = terms.sum(axis=2)
    for field, terms in enumerate([shares, misordered, of_negatives, of_negatives**2], start=3):
        sums[:, field, present] += terms.sum(axis=1)
