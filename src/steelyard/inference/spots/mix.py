"""The part of a score's excess loss that is only another mix of classes.

A column that the model underuses makes a class commoner at one end than the scores say. Rows there lose more,
though they are ranked as well as any. Centring the loss takes that out of a region whose scores are like all
the others. What is left comes from an additive logistic model of the outcome on such columns. The score is
its offset, and is recalibrated only at the end: were the two fitted together, the columns could take the
score's place, and explain away the regions where the score is wrong.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.excess_loss import RowLosses
from steelyard.inference.spots.halves import Half
from steelyard.inference.spots.search import sums_by_cell
from steelyard.rows.column import Array, Floats

_SWEEPS = 2
_SMALLEST_CHANCE = 1e-6


def centred(loss: RowLosses, weights: Floats) -> RowLosses:
    """The loss less a constant for one class, so that a shift of the mix at every score adds no excess."""
    if loss.outcomes is None or loss.class_differences is None:
        return loss
    totals, own = (_totals(loss.bands, each, loss.band_count) for each in (weights, weights * loss.outcomes))
    information = np.nan_to_num(ratio(own * (totals - own), totals))
    constant = information @ loss.class_differences / information.sum() if information.any() else 0.0
    return loss._replace(
        values=loss.values - constant * loss.outcomes, class_differences=loss.class_differences - constant
    )


def excess_of_mix(losses: Sequence[RowLosses], half: Half, columns: Sequence[Array]) -> Floats:
    """Each row's weighted, centred excess that shifts of the mix explain. `columns` has the rows' cells."""
    explained, weights = np.zeros(len(half.rows)), half.weight_sum
    for loss in losses:
        bands, _, _, _, outcomes, class_differences = centred(loss.take(half.rows), weights)
        if outcomes is None or class_differences is None:
            continue
        shares = ratio(_totals(bands, weights * outcomes), _totals(bands, weights))
        chances = shares.clip(_SMALLEST_CHANCE, 1 - _SMALLEST_CHANCE).take(bands)
        signal = np.column_stack(
            [weights * (outcomes - chances), half.squared_weight_sum * chances * (1 - chances)]
        )
        if shifting := [cells for cells in columns if _shifts(cells, signal)]:
            fitted = _backfit(chances, outcomes, weights, shifting * _SWEEPS + [bands] * _SWEEPS)
            explained += weights * (fitted - chances) * class_differences.take(bands)
    return explained


def _totals(cells: Array, values: Floats, count: int = 0) -> Floats:
    return np.asarray(np.bincount(cells, values, count), np.float64)


def _shifts(cells: Array, signal: Floats) -> bool:
    table = sums_by_cell(cells, signal)
    residuals, variances = table[table[:, 1] > 0].T
    count = len(residuals)
    return bool(
        (residuals**2 / variances).sum() > count + corrections.MIX_SHIFT_DEVIATIONS * np.sqrt(2 * count)
    )


def _backfit(chances: Floats, outcomes: Array, weights: Floats, columns: Sequence[Array]) -> Floats:
    """The chances after a Newton step on each column in turn. A step is limited, so that none overshoots."""
    logits = scipy.special.logit(chances)
    for cells in columns:
        residuals = _totals(cells, weights * (outcomes - chances))
        information = _totals(cells, weights * chances * (1 - chances))
        logits += np.nan_to_num(ratio(residuals, information)).clip(-1, 1).take(cells)
        chances = scipy.special.expit(logits)
    return chances
