"""All that a regression's metrics need from its rows."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from steelyard.limits import MAX_MAGNITUDE
from steelyard.rows.column import Floats
from steelyard.rows.weights import Weights
from steelyard.summaries import losses
from steelyard.summaries.moments import Moments, moments_of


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
        measure = partial(moments_of, mass=weights.mass, square=weights.square)
        zeros = np.flatnonzero(truth == 0)
        square = weights.mass if weights.square is None else weights.square
        squared = losses.squared_error(truth, predicted)
        return cls(
            measure(np.asarray, truth),
            measure(losses.residual, truth, predicted),
            measure(losses.squared_error, truth, predicted),
            measure(losses.absolute_error, truth, predicted),
            measure(partial(losses.percentage_error, floor=1 / MAX_MAGNITUDE), truth, predicted),
            moments_of(np.asarray, truth, mass=squared if square is None else squared * square, square=None),
            weights.take(zeros).count(len(zeros)),
        )

    def __add__(self, other: "Errors") -> "Errors":
        return Errors(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )
