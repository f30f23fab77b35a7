"""A number with its interval, and the choices that shape intervals."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, NamedTuple, get_args

from steelyard.errors import InputError, check_choice
from steelyard.limits import MAX_REPLICATES

Interval = Literal["auto", "delong", "none"]
FEWEST_REPLICATES = 20


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value, its confidence interval and its standard error. Whatever is undefined is NaN."""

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
            raise InputError(f"`level=` must lie between 0 and 1, as 0.95 does; {self.level!r} does not.")
        check_choice("interval", self.interval, get_args(Interval))
        replicates = self.replicates
        if not (isinstance(replicates, Integral) and FEWEST_REPLICATES <= replicates <= MAX_REPLICATES):
            raise InputError(
                f"`replicates=` must be a whole number from {FEWEST_REPLICATES} to {MAX_REPLICATES:,}, "
                f"not {replicates!r}."
            )


class Design(NamedTuple):
    """What clusters do to one metric: the factor on its variance, and the degrees of freedom left."""

    design_effect: float = 1.0
    degrees_of_freedom: float = math.inf


INDEPENDENT = Design()
