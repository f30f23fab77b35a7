"""One quantile of some values, by selection where rows count alike."""

import math

import numpy as np

from steelyard.rows.column import Floats
from steelyard.summaries.sorting import sort_with_weights

# Sums of weights that should be equal may differ by rounding, though never by this share of the total.
ROUNDING = 1e-12


def quantile(values: Floats, share: float, weight_sum: Floats | None) -> float:
    """Midway between two values where the share ends exactly between them. Reorders `values`."""
    if weight_sum is not None:
        rising, reached, _ = sort_with_weights(values, None, np.array([0, len(values)]), weight_sum, None)
        np.add.accumulate(reached, out=reached)
        total = float(reached[-1])
        lower = reached.searchsorted(max((share - ROUNDING) * total, math.ulp(0)))
        upper = reached.searchsorted(min((share + ROUNDING) * total, total))
        return float(rising[lower] + rising[upper]) / 2
    place = share * len(values)
    above = min(int(place), len(values) - 1)
    values.partition(above)
    below = np.maximum.reduce(values[:above]) if 0 < above == place else values[above]
    return float(below + values[above]) / 2
