"""A few weighted rows that stand for many rows that are equal in all but their sampling weights.

A test reads only the number of such rows and the sums Σw, Σw², Σw³ and Σw⁴ of their weights. Gaussian
quadrature gives two weights, each with a frequency, that have the same four sums. Their frequencies always
fall short of the number of rows, so a third row of negligible weight makes up the rest.
"""

import numpy as np

from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import Weights

_NEGLIGIBLE = 1e-40
# Weights whose relative variance is this small are equal but for rounding, and one row stands for them.
_NO_VARIANCE = 1e-24


def collapsed_weights(codes: Array, weight: Floats, frequency: Floats | None) -> tuple[Array, Weights]:
    """Up to three rows for each cell: the cell of each, and their weights. `codes` has each row's cell."""
    weight_sum = weight if frequency is None else weight * frequency
    total = np.bincount(codes, weight_sum)
    mean = np.bincount(codes, weight_sum * weight) / total
    offsets = weight / mean[codes] - 1
    variance, third = (np.bincount(codes, weight_sum * offsets**order) / total for order in (2, 3))
    (varied,), (even,) = (variance > _NO_VARIANCE).nonzero(), (variance <= _NO_VARIANCE).nonzero()

    # The two offsets are centre ± √(centre² + variance). The nearer one comes from their product, -variance,
    # since the difference would lose its digits.
    variance, centre = variance[varied], third[varied] / variance[varied] / 2
    far = np.abs(centre) + np.sqrt(centre**2 + variance)
    above, below = np.where(centre > 0, [far, variance / far], [variance / far, far])

    cells = np.concatenate([even, varied, varied])
    factors = np.concatenate([np.ones(len(even)), 1 + above, np.maximum(1 - below, 1e-16)])
    shares = np.concatenate([np.ones(len(even)), below / (above + below), above / (above + below)])
    weights = mean[cells] * factors
    repeats = total[cells] * shares / weights
    rest = (np.bincount(codes, frequency) - np.bincount(cells, repeats))[varied].clip(min=_NEGLIGIBLE)
    joined = Weights(np.append(weights, mean[varied] * _NEGLIGIBLE), np.append(repeats, rest))
    return np.append(cells, varied), joined
