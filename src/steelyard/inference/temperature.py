"""Temperature scaling (Guo and others, 2017), from the log loss at a ladder of temperatures."""

from typing import NamedTuple

import numpy as np

from steelyard.rows.column import Floats
from steelyard.summaries.tempering import FACTORS

# From a value and two derivatives at 0 and at 1 to the coefficients of the quintic that has them, rising.
_QUINTIC = np.array(
    [
        [1, 0, 0, 0, 0, 0],
        [0, 1, 0, 0, 0, 0],
        [0, 0, 0.5, 0, 0, 0],
        [-10, -6, -1.5, 10, -4, 0.5],
        [15, 8, 1.5, -15, 7, -1],
        [-6, -3, -0.5, 6, -3, 0.5],
    ]
)
_STEPS = np.linspace(0, 1, 4097)
_POWERS = np.vander(_STEPS, 6, increasing=True)
_LOG_2 = np.log(2)


class Tempered(NamedTuple):
    """The best temperature, and the share of the log loss that would be left with it on new rows."""

    temperature: float
    loss_left: float


def best_temperature(sums: Floats, design_effect: float) -> Tempered | None:
    """The temperature with the least log loss, from `tempering_sums`.

    There is none where the loss falls all along the ladder, as when every prediction is right.
    """
    loss, gradient, curvature, variance = sums
    (rising,) = (gradient > 1e-12 * curvature * FACTORS).nonzero()
    if not len(rising):
        return None
    low = max(int(rising[0]) - 1, 0)
    ends = slice(low, low + 2)
    # Between two rungs, the loss is interpolated in the logarithm of the factor.
    first = gradient[ends] * FACTORS[ends] * _LOG_2
    second = first * _LOG_2 + curvature[ends] * (FACTORS[ends] * _LOG_2) ** 2
    between = _POWERS @ (_QUINTIC @ np.column_stack([loss[ends], first, second]).ravel())
    step = float(_STEPS[between.argmin()])
    # Leaving a row out raises its loss by its squared gradient over the curvature, to first order.
    with np.errstate(all="ignore"):
        optimism = design_effect * np.prod((variance[ends] / curvature[ends]) ** [1 - step, step])
        left = (between.min() + optimism) / loss[FACTORS == 1].item()
    return Tempered(float(1 / (FACTORS[low] * 2**step)), float(left))
