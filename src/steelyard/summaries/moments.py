"""The mean of a value over rows, and the central sums that its interval needs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import comb

import numpy as np

from steelyard.jit import in_blocks, kernel, summing_kernel
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.group_axis import Numbers, plain_numbers
from steelyard.summaries.sorting import from_key, sort_key

# Rows at a time, so that a loss and its temporaries stay in the processor's cache.
BLOCK = 1 << 16
_ORDERS = np.arange(5)
_BINOMIALS = np.array([[comb(order, lower) for order in _ORDERS] for lower in _ORDERS], float)
_POWERS = np.maximum(_ORDERS - _ORDERS[:, None], 0)


@kernel
def extent(values: Floats) -> tuple[float, float]:
    """The lowest value and the highest. Their keys are compared, since only whole numbers vectorise."""
    low = high = sort_key(values[0])
    for row in range(len(values)):
        low, high = min(low, sort_key(values[row])), max(high, sort_key(values[row]))
    return from_key(low), from_key(high)


@summing_kernel
def _central_sums(
    values: Floats, weight_sum: Floats | None, squared_weight_sum: Floats | None, sums: Floats
) -> tuple[float, float, float]:
    """Fill in `Moments.sums`, and return the mean and the extent."""
    low, high = extent(values)  # Measured from a value, a constant has exactly that mean.
    total = excess = 0.0
    for row in range(len(values)):
        amount = 1.0 if weight_sum is None else weight_sum[row]
        total += amount
        excess += amount * (values[row] - low)
    mean = low + excess / total
    _power_sums(values, weight_sum, mean, sums[0])
    if squared_weight_sum is not None:
        _power_sums(values, squared_weight_sum, mean, sums[1])
    else:
        for order in range(sums.shape[1]):
            sums[1, order] = sums[0, order]
    return mean, low, high


@summing_kernel
def _power_sums(values: Floats, amounts: Floats | None, centre: float, sums: Floats) -> None:
    total = first = second = third = fourth = 0.0
    for row in range(len(values)):
        amount = 1.0 if amounts is None else amounts[row]
        offset = values[row] - centre
        squared = offset * offset
        total += amount
        first += amount * offset
        second += amount * squared
        third += amount * squared * offset
        fourth += amount * squared * squared
    sums[0], sums[1], sums[2], sums[3], sums[4] = total, first, second, third, fourth


@kernel
def _central_sums_of_groups(
    values: Floats, weight_sum: Floats | None, squared_weight_sum: Floats | None, starts: Array, sums: Floats
) -> Floats:
    """Fill in each group's sums, and return the means, the lowest values and the highest."""
    found = np.empty((3, len(sums)))
    for group in range(len(sums)):
        rows = slice(starts[group], starts[group + 1])
        if rows.start == rows.stop:
            each = np.nan, np.inf, -np.inf
        elif weight_sum is None:
            each = _central_sums(values[rows], None, None, sums[group])
        elif squared_weight_sum is None:
            each = _central_sums(values[rows], weight_sum[rows], None, sums[group])
        else:
            each = _central_sums(values[rows], weight_sum[rows], squared_weight_sum[rows], sums[group])
        found[0, group], found[1, group], found[2, group] = each
    return found


def _shifted(sums: Floats, by: Floats) -> Floats:
    """The sums of x + by, over any leading axes."""
    shifted: Floats = sums @ (_BINOMIALS * (by[..., None] ** _ORDERS)[..., _POWERS])
    return shifted


@dataclass(frozen=True)
class Moments:
    """`sums[j, k]` is Σ w^(j+1)·(x − mean)^k over the rows, for k up to 4.

    Moments merge exactly and have a fixed size. Those of many groups have a leading axis.
    """

    mean: Numbers
    sums: Floats
    low: Numbers
    high: Numbers

    @classmethod
    def of(
        cls,
        values: Floats,
        weight_sum: Floats | None = None,
        squared_weight_sum: Floats | None = None,
        starts: Array | None = None,
    ) -> "Moments":
        """The moments of all the values or, with `starts`, of each group's run of them."""
        if starts is not None:
            by_group = np.zeros((len(starts) - 1, 2, len(_ORDERS)))
            means, lows, highs = _central_sums_of_groups(
                values, weight_sum, squared_weight_sum, starts, by_group
            )
            return cls(means, by_group, lows, highs)
        if not len(values):
            return NO_ROWS
        sums = np.empty((2, len(_ORDERS)))
        mean, low, high = _central_sums(values, weight_sum, squared_weight_sum, sums)
        return cls(mean, sums, low, high) if sums[0, 0] else NO_ROWS

    @classmethod
    def merged(cls, parts: Iterable["Moments"]) -> "Moments":
        """Chan, Golub and LeVeque's merge, to the fourth order and of any number of parts at once."""
        held = [part for part in parts if part.sums[..., 0, 0].any()]
        if len(held) < 2:
            return held[0] if held else NO_ROWS
        means, sums = np.array([part.mean for part in held]), np.array([part.sums for part in held])
        weight_sums, least = sums[..., 0, 0], np.fmin.reduce(means)
        means = np.where(weight_sums > 0, means, least)  # A part may have no rows of some groups.
        mean = least + ((means - least) * weight_sums).sum(axis=0) / weight_sums.sum(axis=0)
        low, high = np.min([part.low for part in held], axis=0), np.max([part.high for part in held], axis=0)
        mean, low, high = map(plain_numbers, (mean, low, high))
        return cls(mean, _shifted(sums, means - mean).sum(axis=0), low, high)

    @property
    def weight_sum(self) -> Numbers:
        return plain_numbers(self.sums[..., 0, 0])

    @property
    def squared_weight_sum(self) -> Numbers:
        return plain_numbers(self.sums[..., 1, 0])

    @property
    def size(self) -> Numbers:
        """The effective number of rows."""
        return plain_numbers(effective_size(self.weight_sum, self.squared_weight_sum))

    def about(self, centre: Numbers) -> Floats:
        """The sums of powers of the distance from another centre than the mean."""
        return _shifted(self.sums, np.array(self.mean - centre))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments.merged([self, other])


NO_ROWS = Moments(np.nan, np.zeros((2, 5)), np.inf, -np.inf)


def moments_of(
    loss: Callable[..., Floats],
    *columns: Array,
    weight_sum: Floats | None,
    squared_weight_sum: Floats | None,
    starts: Array | None = None,
) -> Moments:
    """The moments of `loss(*columns)`, computed a block of rows at a time. Groups must fit in one block."""
    if starts is not None:
        return Moments.of(loss(*columns), weight_sum, squared_weight_sum, starts)

    def block(rows: slice) -> Moments:
        losses = loss(*(column[rows] for column in columns))
        return Moments.of(
            losses, *(None if part is None else part[rows] for part in (weight_sum, squared_weight_sum))
        )

    return Moments.merged(in_blocks(block, len(columns[0]), BLOCK))
