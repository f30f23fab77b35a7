"""The mean of a loss over the rows, for a value that needs no interval."""

from collections.abc import Callable
from typing import Any

import numpy as np

from steelyard.jit import LONG_BLOCK, callable_in_kernels, in_blocks, kernel, summing_kernel
from steelyard.rows.column import Array, Floats
from steelyard.summaries import losses

# Rows at a time for NumPy, so that a loss and its temporaries stay in the processor's cache.
_CACHED_BLOCK = 1 << 15
# Values at a time in a kernel, so that each output of a row is read while the row is in the nearest cache.
_TILE = 2048


class MeanLoss:
    """The mean of an arithmetic loss, in one compiled pass. It is not finite if any value is not."""

    def __init__(self, loss: Callable[..., Any]) -> None:
        callable_in_kernels(loss)

        def sums(
            truth: Array, predicted: Array, weight_sum: Floats | None, options: Any, out: Floats
        ) -> float:
            (outputs, rows), total_weight = truth.shape, 0.0
            tile = max(_TILE // outputs, 16)
            for start in range(0, rows, tile):
                for output in range(outputs):
                    total = part = 0.0
                    for step in range(min(tile, rows - start)):
                        row = np.uint64(start + step)
                        guess = predicted[output] if predicted.ndim == 1 else predicted[output, row]
                        amount = 1.0 if weight_sum is None else weight_sum[row]
                        total += amount * loss(np.float64(truth[output, row]), np.float64(guess), *options)
                        part += amount
                    out[output] += total
                total_weight += part
            return total_weight

        self._sums = summing_kernel(sums)

    def means(self, truth: Array, predicted: Array, weight_sum: Floats | None, *options: float) -> Floats:
        """One mean for each output. Both arrays are [output, row], or `predicted` is one guess an output."""
        outputs, rows = truth.shape

        def block(span: slice) -> tuple[Floats, float]:
            guesses, part = predicted if predicted.ndim == 1 else predicted[:, span], np.zeros(outputs)
            return part, self._sums(truth[:, span], guesses, _part(weight_sum, span), options, part)

        parts, weight_sums = zip(*in_blocks(block, rows, max(LONG_BLOCK // outputs, 64)), strict=True)
        means: Floats = np.sum(parts, axis=0) / sum(weight_sums)
        return means


RESIDUAL = MeanLoss(losses.residual)
SQUARED = MeanLoss(losses.squared_error)
ABSOLUTE = MeanLoss(losses.absolute_error)
PERCENTAGE = MeanLoss(losses.percentage_error)
PINBALL = MeanLoss(losses.pinball)
HINGE = MeanLoss(losses.hinge)


def means_of(values: Array, weight_sum: Floats | None) -> Floats:
    """The mean of each output. Measured from one of the values, that of a constant is exact."""
    pivots = values[:, 0 if weight_sum is None or weight_sum[0] else weight_sum.argmax()].astype(np.float64)
    return pivots + RESIDUAL.means(values, pivots, weight_sum)


def variances_of(values: Array, weight_sum: Floats | None) -> Floats:
    return SQUARED.means(values, means_of(values, weight_sum), weight_sum)


@kernel
def _largest_error_bits(truth: Array, predicted: Array) -> int:
    # The bits of a size sort as it does, with NaN on top, and a maximum of whole numbers vectorises.
    largest = 0
    for row in range(len(truth)):
        size = losses.absolute_error(np.float64(truth[row]), np.float64(predicted[row]))  # type: ignore[arg-type]
        largest = max(largest, np.float64(size).view(np.int64))  # type: ignore[assignment]
    return largest


def largest_error(truth: Array, predicted: Array) -> float:
    bits = max(in_blocks(lambda rows: _largest_error_bits(truth[rows], predicted[rows]), len(truth)))
    return float(np.int64(bits).view(np.float64))


@summing_kernel
def _weighted_sum(values: Floats, weight_sum: Floats | None) -> tuple[float, float]:
    total = total_weight = 0.0
    for row in range(len(values)):
        amount = 1.0 if weight_sum is None else weight_sum[row]
        total += amount * values[row]
        total_weight += amount
    return total, total_weight


def total_of(loss: Callable[..., Floats], weight_sum: Floats | None, *columns: Array) -> tuple[float, float]:
    """The weighted sum of `loss(*columns)`, and the sum of the weights.

    This suits a loss with logarithms or powers, which NumPy takes several times faster than Numba.
    """

    def block(rows: slice) -> tuple[float, float]:
        return _weighted_sum(loss(*(column[rows] for column in columns)), _part(weight_sum, rows))

    totals, weight_sums = zip(*in_blocks(block, len(columns[0]), _CACHED_BLOCK), strict=True)
    return sum(totals), sum(weight_sums)


def mean_of(loss: Callable[..., Floats], weight_sum: Floats | None, *columns: Array) -> float:
    """The weighted mean of `loss(*columns)`, with the columns in float64."""

    def in_float64(*blocks: Array) -> Floats:
        return loss(*(block.astype(np.float64, copy=False) for block in blocks))

    total, total_weight = total_of(in_float64, weight_sum, *columns)
    return total / total_weight


def _part(weight_sum: Floats | None, span: slice) -> Floats | None:
    return None if weight_sum is None else weight_sum[span]
