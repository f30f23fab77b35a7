"""A regression's arguments, one row of numbers for each output, and how outputs are combined."""

from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.metrics.errors import ArgumentError, check_choice, warn_undefined
from steelyard.metrics.reading import (
    Values,
    check_shapes,
    finite_numbers,
    read,
    read_pair,
    unchecked_numbers,
)
from steelyard.rows.column import Array, Column, Floats
from steelyard.summaries.totals import MeanLoss


class RegressionOutputs:
    """`truth` and `predicted` are [output, row]. Whether they are finite is checked by what reads them."""

    def __init__(self, y_true: Values, y_pred: Values, sample_weight: Values) -> None:
        first, second, self.weight_sum, _, _ = read_pair(y_true, y_pred, sample_weight)
        self.columns = first, second
        truth, predicted = unchecked_numbers(first), unchecked_numbers(second)
        if truth.ndim == predicted.ndim == 1:
            self.truth, self.predicted = truth[None], predicted[None]
        else:
            check_shapes(truth, predicted, "y_pred")
            self.truth, self.predicted = truth.T, predicted.T

    def means(self, loss: MeanLoss, *options: float) -> Floats:
        means = loss.means(self.truth, self.predicted, self.weight_sum, *options)
        if not np.isfinite(means).all():
            self.check_finite()
        return means

    def residuals(self) -> Floats:
        """A new array of truth − prediction."""
        self.check_finite()
        residuals: Floats = np.subtract(self.truth, self.predicted, dtype=np.float64, order="C")
        return residuals

    def check_finite(self) -> None:
        for column in self.columns:
            finite_numbers(column)

    def only(self) -> tuple[Array, Array]:
        if len(self.truth) > 1:
            raise InputError(f"This metric takes one output, but y_true has {len(self.truth)} columns.")
        return self.truth[0], self.predicted[0]


def combined(values: Floats, multioutput: Values, variances: Floats | None = None) -> Any:
    """The outputs' values as `multioutput=` asks: each by itself, or a mean."""
    if isinstance(multioutput, str):
        by_variance = () if variances is None else ("variance_weighted",)
        check_choice("multioutput", multioutput, ("uniform_average", "raw_values", *by_variance))
        if multioutput == "raw_values":
            return values
        weights = variances if multioutput in by_variance else None
        if weights is not None and not weights.any():  # Every output is constant.
            weights = None
    elif multioutput is None:
        weights = None
    else:
        weights = finite_numbers(read(multioutput, "multioutput"))
        if len(values) == 1 or weights.shape != (len(values),) or not weights.sum():
            raise ArgumentError(
                f"`multioutput=` must give each of several outputs a weight, but y_true has {len(values)} "
                f"and the weights are {weights.tolist()}."
            )
    with np.errstate(invalid="ignore"):
        return float(np.average(values, weights=weights))


def too_few_rows(truth: Column) -> bool:
    if len(truth.values) < 2:
        warn_undefined("A score against the best constant guess is undefined for a single row.")
    return len(truth.values) < 2
