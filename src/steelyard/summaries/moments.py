"""The mean of a value over rows, and the central sums that its interval needs."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from math import comb

import numpy as np

from steelyard.jit import in_blocks, summing_kernel
from steelyard.rows.column import Array, Floats

# Rows at a time, so that a loss and its temporaries stay in the processor's cache.
BLOCK = 1 << 15
_ORDERS = np.arange(5)
_BINOMIALS = np.array([[comb(order, lower) for order in _ORDERS] for lower in _ORDERS], float)
_POWERS = np.maximum(_ORDERS - _ORDERS[:, None], 0)


@summing_kernel
def _power_sums(
    values: Floats, amounts: Floats | None, centre: float
) -> tuple[float, float, float, float, float]:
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
    return total, first, second, third, fourth


@dataclass(frozen=True)
class Moments:
    """`sums[j, k]` is Σ w^(j+1)·(x − mean)^k over the rows, for k up to 4. Exact and bounded."""

    mean: float
    sums: Floats
    low: float
    high: float

    @classmethod
    def of(cls, values: Floats, mass: Floats | None = None, square: Floats | None = None) -> "Moments":
        if not len(values):
            return NO_ROWS
        low, high = float(values.min()), float(values.max())
        # Measured from one of the values, a constant column has exactly that mean and no spread.
        total, offset, *_ = _power_sums(values, mass, low)
        if not total:
            return NO_ROWS
        mean = low + offset / total
        sums = _power_sums(values, mass, mean)
        return cls(
            mean, np.array([sums, sums if square is None else _power_sums(values, square, mean)]), low, high
        )

    @property
    def mass(self) -> float:
        return float(self.sums[0, 0])

    @property
    def square(self) -> float:
        return float(self.sums[1, 0])

    def about(self, centre: float) -> Floats:
        """The sums around another centre."""
        shift: Floats = _BINOMIALS * (self.mean - centre) ** _POWERS
        return self.sums @ shift

    def __add__(self, other: "Moments") -> "Moments":
        """Chan, Golub and LeVeque's merge, to the fourth order."""
        if not (self.mass and other.mass):
            return self if self.mass else other
        mean = self.mean + (other.mean - self.mean) * other.mass / (self.mass + other.mass)
        return Moments(
            mean, self.about(mean) + other.about(mean), min(self.low, other.low), max(self.high, other.high)
        )


NO_ROWS = Moments(np.nan, np.zeros((2, 5)), np.inf, -np.inf)


def moments_of(
    loss: Callable[..., Floats], *columns: Array, mass: Floats | None, square: Floats | None
) -> Moments:
    """The moments of `loss(*columns)`, computed a block of rows at a time."""

    def block(rows: slice) -> Moments:
        losses = loss(*(column[rows] for column in columns))
        return Moments.of(losses, *(None if part is None else part[rows] for part in (mass, square)))

    return reduce(operator.add, in_blocks(block, len(columns[0]), BLOCK))
