"""A challenger's value of a metric less the champion's, with bounds at any level.

Bounds are rescaled from the intervals that the report has, so they allow for whatever those do: clusters,
time, folds and training runs.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import scipy

from steelyard.families.metric import Definition
from steelyard.inference.estimate import Estimate
from steelyard.inference.intervals.critical import student

_LARGEST_POWER = 700


class Reported(NamedTuple):
    """An estimate as a report has it: at this `level`, from this many independent rows or clusters.

    `share_of_risk` is under 1 where so few rows may lack the large errors, and so look too good.
    """

    estimate: Estimate
    level: float
    units: float
    share_of_risk: float = 1.0

    def stretch(self, level: float) -> float:
        """How many times as wide the interval would be at another level."""
        return float(student(level, self.units - 1) / student(self.level, self.units - 1))

    def margins(self, level: float, figure: Definition) -> tuple[float, float]:
        """How far the interval at `level` reaches below and above the value."""
        strict, value = 1 - (1 - level) * self.share_of_risk, self.estimate.value
        below, above = (strict, level) if figure.higher_is_better else (level, strict)
        low = _stretched(value, self.estimate.low, self.stretch(below), figure)
        return value - low, _stretched(value, self.estimate.high, self.stretch(above), figure) - value


def _stretched(value: float, end: float, stretch: float, figure: Definition) -> float:
    """An interval's end, moved on the scale where intervals are most nearly symmetric: log-odds or log."""
    scale: tuple[Callable[[float], float], Callable[[float], float]] = float, float
    if (figure.low, figure.high) == (0, 1) and 0 < min(value, end) <= max(value, end) < 1:
        scale = scipy.special.logit, scipy.special.expit
    elif (figure.low, figure.high) == (0, math.inf) and min(value, end) > 0:
        scale = math.log, lambda power: math.exp(min(power, _LARGEST_POWER))
    there, back = scale
    return min(
        max(float(back(there(value) + stretch * (there(end) - there(value)))), figure.low), figure.high
    )


@dataclass(frozen=True)
class Difference(ABC):
    """The challenger's estimate and the champion's, of the metric `figure`."""

    figure: Definition
    challenger: Reported
    champion: Reported

    @property
    def value(self) -> float:
        return self.challenger.estimate.value - self.champion.estimate.value

    @property
    @abstractmethod
    def method(self) -> str:
        """The name of the method behind the bounds."""

    @abstractmethod
    def bounds(self, level: float) -> tuple[float, float]:
        """The two-sided interval, which is NaN where there is none."""

    def champion_margin(self, level: float, at_least: bool) -> float:
        """The margin that would be left on one side, however many rows the challenger were judged on."""
        return 0.0


class Identical(Difference):
    """Two models that give every row the same output."""

    method = "none"

    def bounds(self, level: float) -> tuple[float, float]:
        return self.value, self.value


@dataclass(frozen=True)
class Paired(Difference):
    """Two models on the same rows. `test` is the interval of their paired test, and `p` its p-value."""

    test: Estimate
    p: float

    @property
    def method(self) -> str:
        return self.test.method

    def bounds(self, level: float) -> tuple[float, float]:
        value, stretch = self.value, self.challenger.stretch(level)
        low, high = (value + stretch * (end - self.test.value) for end in (self.test.low, self.test.high))
        near = low if value > 0 else high
        # On the borderline the rescaled interval and the test can differ, and the test then decides.
        is_tested = math.isclose(value, self.test.value) and 0 < self.p < 1
        if is_tested and value and (near * value > 0) != (self.p < 1 - level):
            near = value * (1 - float(student(level)) / -float(scipy.special.ndtri(self.p / 2)))
        low, high = (near, high) if value > 0 else (low, near)
        widest = self.figure.high - self.figure.low
        return max(low, -widest), min(high, widest)


class Unpaired(Difference):
    """Two models on other rows, whose margins add in squares (Zou and Donner, 2008)."""

    method = "unpaired"

    def bounds(self, level: float) -> tuple[float, float]:
        own, other = (side.margins(level, self.figure) for side in (self.challenger, self.champion))
        return self.value - math.hypot(own[0], other[1]), self.value + math.hypot(own[1], other[0])

    def champion_margin(self, level: float, at_least: bool) -> float:
        return self.champion.margins(level, self.figure)[at_least]
