"""One model's excess loss row by row: as a signal to search, and as a test of a region."""

from collections.abc import Sequence

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.estimate import Design
from steelyard.inference.excess_loss import ExcessLoss, RowLosses
from steelyard.inference.spots.halves import Half
from steelyard.inference.spots.mix import centred
from steelyard.rows.column import Array, Floats

# With a loss for each class, a mistake shows in two of them.
_MOST_REPEATS = 2


def excess_signal(losses: Sequence[RowLosses], half: Half, gross: bool) -> Floats:
    """Each row's weighted excess beyond the least that matters, and its variance.

    A `gross` excess counts whatever its cause. A smaller one is measured on the centred loss.
    """
    excess, variance = np.zeros((2, len(half.rows)))
    weights, everyone = (half.weight_sum, half.squared_weight_sum), np.zeros(len(half.rows), np.uint8)
    least = corrections.GROSS_LOSS_RATIO - 1 if gross else corrections.MATERIAL_EXCESS_LOSS
    own_share = corrections.OWN_VARIANCE_SHARE
    for loss in losses:
        plain = loss.take(half.rows)
        own = plain if gross else centred(plain, weights[0])
        (sums,), (plain_sums,) = (each.sums(everyone, 1, *weights) for each in (own, plain))
        mean = ratio(sums[2], sums[0])
        pooled = ratio(sums[4] - mean * (2 * sums[3] - mean * sums[1]), sums[1]).clip(0)
        deviations = own.values - mean.take(own.bands)
        excess += deviations - (least * ratio(plain_sums[2], plain_sums[0])).take(own.bands)
        variance += own_share * deviations**2 + ((1 - own_share) * pooled).take(own.bands)
    return np.column_stack([weights[0] * excess, weights[1] * variance * min(len(losses), _MOST_REPEATS)])


def excess_in(
    losses: Sequence[RowLosses], half: Half, inside: Array, clusters: Array | None, gross: bool
) -> tuple[ExcessLoss, Design]:
    """The excess loss of the half's rows that are `inside`, and the design that its test has to allow for."""
    weights, groups = (half.weight_sum, half.squared_weight_sum), inside.view(np.uint8)
    sums, plain_sums, terms = [], [], np.zeros(len(inside))
    for loss in losses:
        plain = loss.take(half.rows)
        own = plain if gross else centred(plain, weights[0])
        plain_sums.append(plain.sums(groups, 2, *weights))
        sums.append(own.sums(groups, 2, *weights))
        if clusters is not None:
            inner, whole = sums[-1][1], sums[-1].sum(axis=0)
            share, mean = ratio(inner[0], whole[0]), ratio(whole[2], whole[0])
            terms += (inside - share.take(own.bands)) * (own.values - mean.take(own.bands))
    (outer, inner), (plain_outer, plain_inner) = (np.concatenate(each, axis=2) for each in (sums, plain_sums))
    # A centred loss has no natural zero, so the size of its excess is judged against the plain loss.
    scale = plain_inner[2].sum() * ratio(outer[0].sum(), (outer + inner)[0].sum())
    excess = ExcessLoss.of(inner, outer + inner)
    excess = excess._replace(
        share=float(ratio(excess.total, scale)),
        times=ExcessLoss.of(plain_inner, plain_outer + plain_inner).times,
    )
    effect = min(len(losses), _MOST_REPEATS)
    if clusters is None or not excess.variance > 0:
        return excess, Design(effect)
    totals = np.bincount(clusters[half.rows], weights[0] * terms)
    sizes = np.bincount(clusters[half.rows], weights[0] * inside)
    return excess, Design(
        max(effect, totals @ totals / excess.variance), sizes.sum() ** 2 / (sizes @ sizes) - 1
    )
