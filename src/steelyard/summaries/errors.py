"""All that a regression's metrics need from its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from steelyard.jit import in_blocks, kernel
from steelyard.limits import MAX_MAGNITUDE
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import Weights
from steelyard.summaries import losses
from steelyard.summaries.group_axis import Numbers, sums_by_group
from steelyard.summaries.moments import BLOCK, Moments

# The fourth power of a larger percentage error would not fit in a float.
_LARGEST_SHARE = MAX_MAGNITUDE**2


@kernel
def _percentage_errors(truth: Floats, predicted: Floats) -> Floats:
    """Each error as a share of its truth, or -1 where the truth is too near zero to have one."""
    shares = np.empty(len(truth))
    for row in range(len(truth)):
        error, size = abs(truth[row] - predicted[row]), abs(truth[row])
        shares[row] = error / size if error < size * _LARGEST_SHARE else -1.0
    return shares


@dataclass(frozen=True)
class Errors:
    """The moments of a regression's truth and of each loss. They merge exactly, and have a fixed size.

    `zeros` counts the rows whose truth is zero, or under 1e-60 of its error, where a percentage means
    nothing. `percentage` is of use only where there are none.

    `truth_by_error` weighs the truth by w²·error², which tells R² how the two spreads move together.
    """

    truth: Moments
    residual: Moments
    squared: Moments
    absolute: Moments
    percentage: Moments
    truth_by_error: Moments
    zeros: Numbers

    @classmethod
    def of(cls, truth: Floats, predicted: Floats, weights: Weights, starts: Array | None = None) -> "Errors":
        """The errors of all the rows or, with `starts`, of each group's run of rows."""
        if starts is not None:
            return cls._of_block(truth, predicted, weights, starts)

        def block(rows: slice) -> Errors:
            return cls._of_block(truth[rows], predicted[rows], weights.take(rows))

        return cls.merged(in_blocks(block, len(truth), BLOCK))

    @classmethod
    def merged(cls, parts: Sequence["Errors"]) -> "Errors":
        if len(parts) == 1:
            return parts[0]
        *moments, zeros = zip(*(vars(part).values() for part in parts), strict=True)
        fields: list[Any] = [*map(Moments.merged, moments), sum(zeros)]
        return cls(*fields)

    @classmethod
    def _of_block(
        cls, truth: Floats, predicted: Floats, weights: Weights, starts: Array | None = None
    ) -> "Errors":
        measure = partial(
            Moments.of,
            weight_sum=weights.weight_sum,
            squared_weight_sum=weights.squared_weight_sum,
            starts=starts,
        )
        shares = _percentage_errors(truth, predicted)
        (zeros,) = (shares < 0).nonzero()
        shares[zeros] = 0
        percentage = measure(shares)
        # One array becomes each loss in turn, since fresh memory costs more than the sums.
        values = losses.residual(truth, predicted)
        residual = measure(values)
        absolute = measure(np.abs(values, out=values))
        squared = measure(np.square(values, out=values))
        if weights.weight_sum is not None:
            values *= weights.filled(len(values))[1]
        repeats = (
            np.ones(len(zeros), int) if weights.frequency is None else weights.frequency[zeros].astype(int)
        )
        by_error, zero_rows = Moments.of(truth, values, starts=starts), sums_by_group(zeros, repeats, starts)
        return cls(measure(truth), residual, squared, absolute, percentage, by_error, zero_rows)
