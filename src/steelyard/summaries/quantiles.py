"""Weighted quantiles."""

import math

import numpy as np

from steelyard.rows.column import Floats
from steelyard.summaries.group_axis import Numbers, plain_numbers
from steelyard.summaries.ranks import Ranking, Ranks

# Sums of weights that should be equal may differ by rounding, though never by this share of the total.
ROUNDING = 1e-12


def quantile(ranking: Ranking, share: float) -> Numbers:
    """The score with this share of the weight below it. Where that falls between two scores, their mean."""
    return plain_numbers(ranking.cutoffs(weights_above(ranking, share)).mean(axis=-1))


def weights_above(ranking: Ranking, share: float) -> Floats:
    """The sum of weights above a quantile, moved down and up by what rounding could do to it."""
    total = ranking.whole.weight_sum.sum(axis=-1, keepdims=True)
    above: Floats = total * (1 - share + np.array([-ROUNDING, ROUNDING]))
    return above.clip(math.ulp(0), total)


def ranked_near(values: Floats, share: float, weight_sum: Floats | None) -> Ranks:
    """A ranking that gives this one `quantile` of the values. It may reorder them.

    Where rows count alike, a selection finds the two values beside the quantile, which stand for the rest.
    """
    rows = len(values)
    if weight_sum is not None:
        return Ranks.of_entries(np.zeros(rows, np.uint8), values, 2, weight_sum, None)
    below = min(int(share * rows), rows - 1)
    values.partition(below)
    neighbours = np.array([values[: max(below, 1)].max(), values[below]])
    return Ranks(neighbours, np.array([0, 2, 2]), np.array([below, rows - below], np.float64))
