"""All that a regression's metrics need from its rows."""

import operator
from dataclasses import dataclass
from functools import partial, reduce

from steelyard.jit import in_blocks
from steelyard.limits import MAX_MAGNITUDE
from steelyard.rows.column import Floats
from steelyard.rows.weights import Weights
from steelyard.summaries import losses
from steelyard.summaries.moments import BLOCK, Moments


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

        return reduce(operator.add, in_blocks(block, len(truth), BLOCK))

    @classmethod
    def _of_block(cls, truth: Floats, predicted: Floats, weights: Weights) -> "Errors":
        measure = partial(Moments.of, mass=weights.mass, square=weights.square)
        squared = losses.squared_error(truth, predicted)
        square = weights.mass if weights.square is None else weights.square
        (zeros,) = (truth == 0).nonzero()
        return cls(
            measure(truth),
            measure(losses.residual(truth, predicted)),
            measure(squared),
            measure(losses.absolute_error(truth, predicted)),
            measure(losses.percentage_error(truth, predicted, floor=1 / MAX_MAGNITUDE)),
            Moments.of(truth, squared if square is None else squared * square),
            weights.take(zeros).count(len(zeros)),
        )

    def __add__(self, other: "Errors") -> "Errors":
        return Errors(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )
