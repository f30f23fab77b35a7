"""How often the predicted class is right, in bins of the probability that the model gave to it."""

import numpy as np

from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import Weights

# Bins of equal width, as in Guo and others (2017). They are the same in every batch, so their sums add up.
BINS = 15
SHAPE = (3, 2, BINS)


def confidence_sums(is_right: Array, confidence: Floats, weights: Weights) -> Floats:
    """The sums of weights, of squared weights and of weight times confidence, as [sum, is right, bin].

    A bin includes its upper edge.
    """
    return _sums(is_right.view(np.uint8), confidence, weights.weight_sum, weights.squared_weight_sum)


@kernel
def _sums(
    is_right: Array, confidence: Floats, weight_sum: Floats | None, squared_weight_sum: Floats | None
) -> Floats:
    sums = np.zeros(SHAPE)
    for row in range(len(confidence)):
        # Rounding must not move a confidence such as 0.8, in any float type, off its edge.
        code, at = is_right[row], min(max(int(confidence[row] * BINS - 1e-6), 0), BINS - 1)
        amount = 1.0 if weight_sum is None else weight_sum[row]
        sums[0, code, at] += amount
        sums[1, code, at] += amount if squared_weight_sum is None else squared_weight_sum[row]
        sums[2, code, at] += amount * confidence[row]
    return sums
