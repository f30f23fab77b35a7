"""A regression's errors by the size of the prediction, so that a slice can be set against like rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from steelyard.jit import kernel
from steelyard.rows.column import Floats
from steelyard.rows.weights import Weights
from steelyard.summaries.sorting import sort_key

# A bin is named by a float's sign, its exponent and four more bits, so its predictions differ by under 7%.
_BIN_BITS = 16


@dataclass(frozen=True)
class ErrorProfile:
    """Sums over the rows in each bin of the prediction. The bins are fixed, so profiles merge exactly.

    Attributes:
        table: A line for each bin that holds rows, in rising order. Its columns are the bin's number, then
            Σw, Σw², Σw·r², Σw²·r², Σw²·r⁴ and Σw·r, for weights w and residuals r.
    """

    table: Floats

    @classmethod
    def of(cls, predicted: Floats, residuals: Floats, weights: Weights) -> "ErrorProfile":
        table = _sum_by_bin(predicted, residuals, weights.weight_sum, weights.squared_weight_sum)
        return cls(table[table[:, 0].argsort()])

    @classmethod
    def merged(cls, parts: Sequence["ErrorProfile"]) -> "ErrorProfile":
        lines = np.concatenate([part.table for part in parts])
        bins, places = np.unique(lines[:, 0], return_inverse=True)
        return cls(np.column_stack([bins, *(np.bincount(places, column) for column in lines.T[1:])]))


@kernel
def _bin_number(predicted: float) -> np.int64:
    return (sort_key(predicted) >> (64 - _BIN_BITS)) + (1 << (_BIN_BITS - 1))


@kernel
def bin_numbers(predicted: Floats) -> Floats:
    """The bin of each prediction, as the first column of a profile's table has it."""
    return np.array([float(_bin_number(value)) for value in predicted])


@kernel
def _sum_by_bin(
    predicted: Floats, residuals: Floats, weight_sum: Floats | None, squared_weight_sum: Floats | None
) -> Floats:
    # Line 0 is never used, so that 0 can mark a bin that has no line yet.
    line_of, lines = np.zeros(1 << _BIN_BITS, np.uint16), 1
    table = np.empty((min(len(predicted), 1 << _BIN_BITS) + 1, 7))
    for row in range(len(predicted)):
        number = _bin_number(predicted[row])
        if not line_of[number]:
            line_of[number], table[lines], table[lines, 0] = lines, 0.0, number
            lines += 1
        line, squared = line_of[number], residuals[row] * residuals[row]
        weight = 1.0 if weight_sum is None else weight_sum[row]
        squared_weight = weight if squared_weight_sum is None else squared_weight_sum[row]
        table[line, 1] += weight
        table[line, 2] += squared_weight
        table[line, 3] += weight * squared
        table[line, 4] += squared_weight * squared
        table[line, 5] += squared_weight * squared * squared
        table[line, 6] += weight * residuals[row]
    return table[1:lines]
