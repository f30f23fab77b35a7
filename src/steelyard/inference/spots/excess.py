"""One model's excess loss row by row: as a signal to search, and as a test of a region."""

from collections.abc import Sequence

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.estimate import Design
from steelyard.inference.excess_loss import OWN_VARIANCE_SHARE, ExcessLoss, RowLosses
from steelyard.inference.spots.halves import Half
from steelyard.rows.column import Array, Floats

# With a loss for each class, a mistake shows in two of them.
_MOST_REPEATS = 2


def excess_signal(losses: Sequence[RowLosses], half: Half) -> Floats:
    """Each row's weighted excess beyond what is too small to matter, and its variance."""
    excess, variance = np.zeros((2, len(half.rows)))
    weights = half.weight_sum, half.squared_weight_sum
    for loss in losses:
        own = loss.take(half.rows)
        (sums,) = own.sums(np.zeros(len(half.rows), np.uint8), 1, *weights)
        mean = ratio(sums[2], sums[0])
        pooled = ratio(sums[4] - mean * (2 * sums[3] - mean * sums[1]), sums[1]).clip(0)
        expected = mean.take(own.bands)
        excess += own.values - (1 + corrections.MATERIAL_EXCESS_LOSS) * expected
        variance += OWN_VARIANCE_SHARE * (own.values - expected) ** 2
        variance += ((1 - OWN_VARIANCE_SHARE) * pooled).take(own.bands)
    return np.column_stack([weights[0] * excess, weights[1] * variance * min(len(losses), _MOST_REPEATS)])


def excess_in(
    losses: Sequence[RowLosses], half: Half, inside: Array, clusters: Array | None
) -> tuple[ExcessLoss, Design]:
    """The excess loss of the half's rows that are `inside`, and the design that its test has to allow for."""
    weights = half.weight_sum, half.squared_weight_sum
    sums, terms = [], np.zeros(len(inside))
    for loss in losses:
        own = loss.take(half.rows)
        outer, inner = own.sums(inside.view(np.uint8), 2, *weights)
        sums.append([inner, whole := outer + inner])
        if clusters is not None:
            share, mean = ratio(inner[0], whole[0]), ratio(whole[2], whole[0])
            terms += (inside - share.take(own.bands)) * (own.values - mean.take(own.bands))
    excess, effect = ExcessLoss.of(*np.concatenate(sums, axis=2)), min(len(losses), _MOST_REPEATS)
    if clusters is None or not excess.variance > 0:
        return excess, Design(effect)
    totals = np.bincount(clusters[half.rows], weights[0] * terms)
    sizes = np.bincount(clusters[half.rows], weights[0] * inside)
    return excess, Design(
        max(effect, totals @ totals / excess.variance), sizes.sum() ** 2 / (sizes @ sizes) - 1
    )
