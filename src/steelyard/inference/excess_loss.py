"""Excess loss: how much more a group of rows loses than the other rows that got a like prediction.

A true model has none in any group, however hard the group or large its values, because its prediction
already says how much it expects to lose. The test is Mantel and Haenszel's, with bands of the prediction as
strata. It reads *loss sums*: arrays with a column for each band and five rows, which hold Σw, Σw², Σw·x,
Σw²·x and Σw²·x² over the band's rows, for weights w and losses x.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.estimate import Design
from steelyard.inference.intervals.critical import critical
from steelyard.jit import kernel
from steelyard.rows.codes import code_type
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.error_profile import ErrorProfile, bin_numbers
from steelyard.summaries.ranks import Ranking


class ExcessLoss(NamedTuple):
    """A group's total excess loss and its variance.

    `share` is the part of the group's loss that is excess. `times` is its loss over that of like rows.
    """

    total: float
    variance: float
    share: float
    times: float

    @classmethod
    def of(cls, group: Floats, whole: Floats) -> "ExcessLoss":
        """Work it out from the group's loss sums and those of all the rows, which include the group."""
        outside = 1 - group[0].sum() / whole[0].sum()
        group, whole = group[:, group[0] > 0], whole[:, group[0] > 0]
        mean, inside = whole[2] / whole[0], group[0] / whole[0]
        total = float((group[2] - group[0] * mean).sum())

        def contrast(of_group: Floats, of_whole: Floats) -> Floats:
            return np.asarray((1 - inside) ** 2 * of_group + inside**2 * (of_whole - of_group))

        own, pooled = (sums[4] - mean * (2 * sums[3] - mean * sums[1]) for sums in (group, whole))
        expected = contrast(group[1], whole[1]) * pooled / whole[1]
        own_share = corrections.OWN_VARIANCE_SHARE
        variance = own_share * contrast(own, pooled) + (1 - own_share) * expected
        with np.errstate(divide="ignore", invalid="ignore"):
            share = total / (group[2].sum() * outside)
            times = 1 + total / (inside @ (whole[2] - group[2]))
        return cls(total, float(variance.sum()), float(share), float(times))

    def is_real(self, level: float, design: Design) -> bool:
        """Whether it is beyond chance at this two-sided level, and large enough to matter."""
        margin = critical(level, design) * math.sqrt(max(self.variance, 0))
        return self.share >= corrections.MATERIAL_EXCESS_LOSS and self.total > margin > 0

    def p_value(self, design: Design) -> float:
        """The two-sided p of the test in `is_real`."""
        t = abs(self.total) / math.sqrt(self.variance * design.design_effect)
        return 2 * float(scipy.special.stdtr(max(design.degrees_of_freedom, 1.0), -t))

    @property
    def is_gross(self) -> bool:
        return corrections.GROSS_LOSS_RATIO <= self.times < math.inf


class RowLosses(NamedTuple):
    """Each row's band, of which there are `band_count`, and its loss, which is an error to this `power`.

    The loss of a class's score also has `outcomes`, which marks the rows of that class, and
    `class_differences`, which says for each band how much more such a row loses than any other.
    """

    bands: Array
    band_count: int
    values: Floats
    power: int = 1
    outcomes: Array | None = None
    class_differences: Floats | None = None

    def take(self, rows: Array) -> "RowLosses":
        outcomes = None if self.outcomes is None else self.outcomes.take(rows)
        return self._replace(bands=self.bands.take(rows), values=self.values.take(rows), outcomes=outcomes)

    def sums(self, groups: Array, count: int, weight_sum: Floats, squared_weight_sum: Floats) -> Floats:
        """The loss sums of each of `count` groups, given each row's group."""
        sums = np.zeros((count, self.band_count, 5))
        _add_rows(sums, groups, self.bands, self.values, weight_sum, squared_weight_sum)
        return sums.transpose(0, 2, 1)


@kernel
def _add_rows(
    sums: Floats, groups: Array, bands: Array, losses: Floats, weight_sum: Floats, squared_weight_sum: Floats
) -> None:
    for row in range(len(losses)):
        group, band, loss = groups[row], bands[row], losses[row]
        sums[group, band, 0] += weight_sum[row]
        sums[group, band, 1] += squared_weight_sum[row]
        sums[group, band, 2] += weight_sum[row] * loss
        sums[group, band, 3] += squared_weight_sum[row] * loss
        sums[group, band, 4] += squared_weight_sum[row] * loss * loss


def _loss_sums(weight_sum: Floats, squared_weight_sum: Floats, losses: Floats) -> Floats:
    """The loss sums of arrays given as [kind of row, band], where the rows of one cell lose the same."""
    by_kind = [weight_sum, squared_weight_sum, weight_sum * losses]
    by_kind += [squared_weight_sum * losses, squared_weight_sum * losses**2]
    sums: Floats = np.sum(by_kind, axis=1)
    return sums


def mistakes(confusion: Confusion) -> Floats:
    """The loss sums of predicted labels: a band is a predicted class, and a wrong row loses 1."""
    counts, squared = confusion.counts, confusion.squared_weight_counts
    return _loss_sums(
        np.array([counts.tp, counts.fp]), np.array([squared.tp, squared.fp]), np.array([[0.0], [1.0]])
    )


def mistakes_by_row(truth: Array, predicted: Array, classes: int) -> RowLosses:
    """Each row's band and loss, as `mistakes` defines them."""
    return RowLosses(predicted, classes, (truth != predicted).astype(np.float64))


class Misranking:
    """The loss of one class's score: the share of the other side that a row is ranked wrongly against.

    Each side's losses are scaled to count alike, so that their mean is twice one less the AUC.
    """

    def __init__(self, whole: Ranking, code: int) -> None:
        totals, squared = whole.whole
        self._inside = np.arange(len(totals)) == code
        size = float(np.nan_to_num(effective_size(totals[code], squared[code])))
        steps = min(math.isqrt(round(size)) + 1, corrections.MOST_BANDS_A_CLASS)
        # The shares avoid round numbers, where rounding in a sum of weights could move an edge.
        shares = (np.arange(steps) + 1 / np.pi) / steps
        edges = [
            whole.cutoffs(shares * totals[side].sum(), np.flatnonzero(side).tolist())
            for side in (self._inside, ~self._inside)
        ]
        self._edges = np.unique(np.concatenate([[-np.inf], *edges]))[::-1].copy()
        weight_sum, squared_weight_sum = self._by_band(whole)
        sides = weight_sum.sum(axis=1, keepdims=True)
        above = ratio(weight_sum.cumsum(axis=1) - weight_sum / 2, sides)
        self._losses = np.nan_to_num(ratio(np.array([above[1], 1 - above[0]]), sides / sides.sum()))
        self.whole = _loss_sums(weight_sum, squared_weight_sum, self._losses)

    def sums(self, group: Ranking) -> Floats:
        weight_sum, squared_weight_sum = self._by_band(group)
        return _loss_sums(weight_sum, squared_weight_sum, self._losses)

    def by_row(self, truth: Array, scores: Array) -> RowLosses:
        count = len(self._edges)
        bands = (count - self._edges[::-1].searchsorted(scores, "right")).astype(code_type(count))
        outcomes, (own, others) = self._inside.take(truth), self._losses
        losses = np.where(outcomes, own.take(bands), others.take(bands))
        return RowLosses(bands, count, losses, outcomes=outcomes, class_differences=own - others)

    def _by_band(self, ranking: Ranking) -> list[Floats]:
        """The sums of weights and of squared weights: of the class and then of the rest, by falling band."""
        return [
            np.diff([flagged[self._inside].sum(axis=0), flagged[~self._inside].sum(axis=0)], prepend=0)
            for flagged in ranking.flagged(self._edges)
        ]


class ScaledErrors:
    """The loss of a regression: the squared error over the variance of the residuals of similar predictions.

    The variance is about the band's own mean residual, since noise excuses an error and bias does not.
    """

    def __init__(self, groups: Sequence[ErrorProfile]) -> None:
        whole = ErrorProfile.merged(groups)
        # Neighbouring bins are joined until they hold enough rows to tell a variance from.
        sizes = effective_size(whole.table[:, 1], whole.table[:, 2])
        rows = corrections.ROWS_A_BAND
        steps = np.minimum(sizes.cumsum() - sizes, sizes.sum() - rows).clip(0) // rows
        self._firsts = whole.table[np.unique(steps, return_index=True)[1], 0]
        weight_sum, _, squares, *_, residuals = self._by_band(whole)
        mean_square = squares / weight_sum
        least = corrections.LEAST_BAND_VARIANCE * mean_square
        variance = np.maximum(mean_square - (residuals / weight_sum) ** 2, least)
        self._variance = np.where(variance > 1e-150, variance, 1) ** np.array([[0], [0], [1], [1], [2]])
        self.whole = self.sums(whole)

    def sums(self, group: ErrorProfile) -> Floats:
        sums: Floats = self._by_band(group)[:5] / self._variance
        return sums

    def by_row(self, predicted: Floats, residuals: Floats) -> RowLosses:
        bands = (self._firsts.searchsorted(bin_numbers(predicted), "right") - 1).astype(np.int32)
        return RowLosses(bands, len(self._firsts), residuals**2 / self._variance[2].take(bands), power=2)

    def _by_band(self, profile: ErrorProfile) -> Floats:
        sums = np.zeros((len(self._firsts), 6))
        np.add.at(sums, self._firsts.searchsorted(profile.table[:, 0], "right") - 1, profile.table[:, 1:])
        return sums.T
