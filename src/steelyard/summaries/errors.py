"""All that a regression's metrics need from its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from steelyard.jit import in_blocks, kernel
from steelyard.limits import MAX_MAGNITUDE
from steelyard.rows.column import Floats
from steelyard.rows.weights import Weights
from steelyard.summaries import losses
from steelyard.summaries.moments import BLOCK, Moments

# Compiled, it needs no temporaries.
_percentage_error = kernel(losses.percentage_error)


@dataclass(frozen=True)
class Errors:
    """Exact and bounded. `zeros` counts the rows whose truth is zero, where a percentage means nothing.

    `truth_by_error` weighs the truth by w²·error², which tells R² how the two spreads move together.
    """

    truth: Moments
    residual: Moments
    squared: Moments
    absolute: Moments
    percentage: Moments
    truth_by_error: Moments
    zeros: int

    @classmethod
    def of(cls, truth: Floats, predicted: Floats, weights: Weights) -> "Errors":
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
    def _of_block(cls, truth: Floats, predicted: Floats, weights: Weights) -> "Errors":
        measure = partial(
            Moments.of, weight_sum=weights.weight_sum, squared_weight_sum=weights.squared_weight_sum
        )
        (zeros,) = (truth == 0).nonzero()
        percentage = measure(_percentage_error(truth, predicted, 1 / MAX_MAGNITUDE))
        # One array becomes each loss in turn, since fresh memory costs more than the sums.
        values = losses.residual(truth, predicted)
        residual = measure(values)
        absolute = measure(np.abs(values, out=values))
        squared = measure(np.square(values, out=values))
        if weights.weight_sum is not None:
            values *= weights.weight_sum if weights.squared_weight_sum is None else weights.squared_weight_sum
        by_error, zero_rows = Moments.of(truth, values), weights.take(zeros).count(len(zeros))
        return cls(measure(truth), residual, squared, absolute, percentage, by_error, zero_rows)
