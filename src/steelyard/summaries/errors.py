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
    """Exact and bounded. `zeros` counts the rows whose truth is zero, where a percentage means nothing."""

    truth: Moments
    residual: Moments
    squared: Moments
    absolute: Moments
    percentage: Moments
    zeros: int

    @classmethod
    def of(cls, truth: Floats, predicted: Floats, weights: Weights) -> "Errors":
        measure = partial(moments_of, mass=weights.mass, square=weights.square)
        zeros = np.flatnonzero(truth == 0)
        return cls(
            measure(np.asarray, truth),
            measure(losses.residual, truth, predicted),
            measure(losses.squared_error, truth, predicted),
            measure(losses.absolute_error, truth, predicted),
            measure(partial(losses.percentage_error, floor=1 / MAX_MAGNITUDE), truth, predicted),
            weights.take(zeros).count(len(zeros)),
        )

    def __add__(self, other: "Errors") -> "Errors":
        return Errors(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )
