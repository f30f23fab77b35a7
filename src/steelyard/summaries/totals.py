"""The plain sum of a loss over rows, for a value that needs no interval."""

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


class Fused:
    """Means of an arithmetic loss in one compiled pass. A value that is not finite makes its mean so."""

    def __init__(self, loss: Callable[..., Any]) -> None:
        callable_in_kernels(loss)

        def sums(
            truth: Array, predicted: Array, weight_sum: Floats | None, options: Any, out: Floats
        ) -> float:
            (outputs, rows), whole = truth.shape, 0.0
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
                whole += part
            return whole

        self._sums = summing_kernel(sums)

    def means(
        self, truth: Array, predicted: Array, weight_sum: Floats | None, *options: float
    ) -> list[float]:
        """One mean for each output. Both arrays are [output, row], or `predicted` is one guess an output."""
        outputs, rows = truth.shape
        if truth.size <= LONG_BLOCK:
            totals = np.zeros(outputs)
            whole = self._sums(truth, predicted, weight_sum, options, totals)
            return [total / whole for total in totals.tolist()]

        def block(span: slice) -> tuple[Floats, float]:
            guesses, part = predicted if predicted.ndim == 1 else predicted[:, span], np.zeros(outputs)
            return part, self._sums(truth[:, span], guesses, _part(weight_sum, span), options, part)

        parts, weight_sums = zip(*in_blocks(block, rows, max(LONG_BLOCK // outputs, 64)), strict=True)
        return list(map(float, np.sum(parts, axis=0) / sum(weight_sums)))


RESIDUAL = Fused(losses.residual)
SQUARED = Fused(losses.squared_error)
ABSOLUTE = Fused(losses.absolute_error)
PERCENTAGE = Fused(losses.percentage_error)
PINBALL = Fused(losses.pinball)
HINGE = Fused(losses.hinge)


def means_of(values: Array, weight_sum: Floats | None) -> Floats:
    """The mean of each output. Measured from one of the values, that of a constant is exact."""
    pivots = values[:, 0 if weight_sum is None or weight_sum[0] else weight_sum.argmax()].astype(np.float64)
    return pivots + RESIDUAL.means(values, pivots, weight_sum)


def variances_of(values: Array, weight_sum: Floats | None) -> list[float]:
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
    total = whole = 0.0
    for row in range(len(values)):
        amount = 1.0 if weight_sum is None else weight_sum[row]
        total += amount * values[row]
        whole += amount
    return total, whole


def total_of(
    losses_at: Callable[[slice], Floats], rows: int, weight_sum: Floats | None
) -> tuple[float, float]:
    """The sum of any loss, given for a block of rows at a time, and the rows' mass."""
    if rows <= _CACHED_BLOCK:
        return _weighted_sum(losses_at(slice(None)), weight_sum)
    parts = in_blocks(
        lambda span: _weighted_sum(losses_at(span), _part(weight_sum, span)), rows, _CACHED_BLOCK
    )
    totals, weight_sums = zip(*parts, strict=True)
    return sum(totals), sum(weight_sums)


def mean_of(loss: Callable[..., Floats], weight_sum: Floats | None, *columns: Array) -> float:
    """The mean of a loss with logarithms or powers, which NumPy takes several times faster than Numba."""

    def at(rows: slice) -> Floats:
        return loss(*[column[rows].astype(np.float64, copy=False) for column in columns])

    total, whole = total_of(at, len(columns[0]), weight_sum)
    return total / whole


def _part(weight_sum: Floats | None, span: slice) -> Floats | None:
    return None if weight_sum is None else weight_sum[span]
