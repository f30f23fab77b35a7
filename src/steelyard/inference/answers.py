"""What inference concludes, as plain data. A field that may be undefined defaults to NaN or None."""

from dataclasses import dataclass, field
from math import nan
from typing import Literal

from steelyard.inference.estimate import Estimate
from steelyard.inference.goal import Goal

# A count of rows, which is a float only where rows are weighted.
Amount = int | float
# Why a gate weakened or withdrew a bound.
Doubt = Literal["few-rows", "one-class", "absent-classes", "reversed", "undefined", "no-champion"]


@dataclass(frozen=True, kw_only=True, slots=True)
class Comparison:
    """`difference` is a − b. Where the rows cannot tell, about `rows_needed` could, were the gap real."""

    a: str
    b: str
    metric: str
    difference: float = nan
    low: float = nan
    high: float = nan
    p: float = nan
    p_adjusted: float = nan
    method: str
    rows_needed: int | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Shortfall:
    """Why the rows cannot support a goal: too few of a kind or, where `needed` is None, out of reach."""

    kind: Literal["positives", "negatives", "flagged"]
    have: int
    needed: int | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Threshold:
    """A row is flagged when `score >= value`.

    `expected` is what to expect on new rows, free of the optimism of tuning. Under a budget, `left_tied`
    rows share the next lower score and are left out together, since taking them would overspend.
    `rounded` is a tuned value with fewer digits that flags the same rows.
    """

    value: float
    goal: Goal | None = None
    expected: dict[str, Estimate] = field(default_factory=dict)
    shortfall: Shortfall | None = None
    left_tied: Amount = 0
    rounded: float | None = None

    @property
    def printed(self) -> float:
        return self.value if self.rounded is None else self.rounded


@dataclass(frozen=True, kw_only=True, slots=True)
class ReliabilityBin:
    """Rows of like score: their mean score, and the share that is positive."""

    rows: Amount
    score: float
    observed: Estimate


@dataclass(frozen=True, kw_only=True, slots=True)
class Decile:
    """About a tenth of the rows, from the highest scores down. `gain` and `ks` are cumulative."""

    lowest_score: float
    rows: Amount
    positives: Amount
    rate: float
    lift: float = nan
    gain: float = nan
    ks: float = nan


@dataclass(frozen=True, kw_only=True, slots=True)
class NetBenefit:
    """True positives per row, less false ones at the odds of each threshold; and the same of flagging all."""

    thresholds: list[float]
    model: list[float]
    flag_all: list[float]
