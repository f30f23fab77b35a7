"""A number with its interval, and the choices that shape intervals."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from steelyard.errors import InputError, check_choice
from steelyard.limits import MAX_REPLICATES
from steelyard.summaries.group_axis import Numbers, plain_numbers

Interval = Literal["auto", "delong", "none"]
FEWEST_REPLICATES = 20


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its confidence interval.

    Whatever is undefined is NaN. `float(estimate)` is the value, and a format applies to it and to both
    bounds.

    Parameters
    ----------
    value : float, default nan
        The metric on the rows at hand.
    low, high : float, default nan
        The bounds of the interval, at the report's `level`.
    se : float, default nan
        The standard error.
    method : str, default "none"
        The name of the method that gave the interval.

    Examples
    --------
    >>> import steelyard as sy
    >>> recall = sy.from_counts(tp=45, fp=20, fn=5, tn=930)["recall"]
    >>> print(f"{recall:.2f}", recall.method)
    0.90 [0.79, 0.96] wilson
    """

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    se: float = math.nan
    method: str = "none"

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        spec = spec or ".4g"
        bounds = "" if math.isnan(self.low) else f" [{self.low:{spec}}, {self.high:{spec}}]"
        return f"{self.value:{spec}}{bounds}"

    def __str__(self) -> str:
        return format(self)


def estimate_of(value: Numbers, low: Numbers, high: Numbers, se: Numbers, method: Any) -> Estimate:
    """An estimate of plain floats or, while many groups are worked on at once, of arrays over the groups."""
    return Estimate(*map(plain_numbers, (value, low, high, se, method)))


def either(condition: Any, estimate: Estimate, otherwise: Estimate) -> Estimate:
    """The estimate for each group where the condition holds, and the other one elsewhere."""
    if not np.ndim(condition):
        return estimate_of(*_parts(estimate if condition else otherwise))
    pairs = zip(_parts(estimate), _parts(otherwise), strict=True)
    return estimate_of(*(np.where(condition, one, other) for one, other in pairs))


def split_estimate(estimate: Estimate, shape: tuple[int, ...]) -> list[Estimate]:
    """An estimate of arrays with this shape as a flat list of plain estimates."""
    return list(map(Estimate, *(np.broadcast_to(part, shape).ravel().tolist() for part in _parts(estimate))))


def _parts(estimate: Estimate) -> tuple[Any, ...]:
    return estimate.value, estimate.low, estimate.high, estimate.se, estimate.method


@dataclass(frozen=True)
class Settings:
    level: float = 0.95
    interval: Interval = "auto"
    replicates: int = 1000
    seed: int = 0
    # Whether the population has no class beyond those that the report lists.
    all_classes_listed: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.level, Real) and 0 < self.level < 1):
            raise InputError(
                "`level=` must lie between 0 and 1, as 0.95 does; {level!r} does not.", level=self.level
            )
        check_choice("interval", self.interval, get_args(Interval))
        replicates = self.replicates
        if not (isinstance(replicates, Integral) and FEWEST_REPLICATES <= replicates <= MAX_REPLICATES):
            raise InputError(
                "`replicates=` must be a whole number from {fewest_replicates} to {limit:,}, not "
                "{replicates!r}.",
                fewest_replicates=FEWEST_REPLICATES,
                limit=MAX_REPLICATES,
                replicates=replicates,
            )


class Design(NamedTuple):
    """What clusters do to one metric: the factor on its variance, and the degrees of freedom left."""

    design_effect: Numbers = 1.0
    degrees_of_freedom: Numbers = math.inf


INDEPENDENT = Design()
