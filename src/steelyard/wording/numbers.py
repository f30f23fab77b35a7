"""Numbers as people read them. What is undefined shows as a dash."""

import math
import re
from collections.abc import Sequence

from steelyard.inference.estimate import Estimate

UNDEFINED = "–"
_MOST_DECIMALS = 7


def amount(count: float) -> str:
    """A count of rows, which weights may have made fractional."""
    return f"{count:,.0f}" if count == round(count) or count >= 100 else f"{count:.3g}"


def money(value: float) -> str:
    """A total of costs, in whole units unless it is small."""
    return _fixed(value, 0) if not 0 < abs(value) < 99.95 else f"{value:.3g}"


def rough_money(value: float) -> str:
    """A total of costs to three significant digits, for a sentence that says "about"."""
    return money(float(f"{value:.3g}"))


def cutoff(value: float) -> str:
    """A threshold in full, since a rounded one would flag other rows."""
    return repr(float(value)).removesuffix(".0")


def percent(share: float, decimals: int = 1) -> str:
    """A share as a percentage, which is never rounded to 0% or 100% unless it is that."""
    if not math.isfinite(share):
        return _fixed(share, 0)
    while decimals < _MOST_DECIMALS and share not in (0, 1) and round(100 * share, decimals) in (0, 100):
        decimals += 1
    return f"{100 * share:,.{decimals}f}".removesuffix(".0") + "%"


def percents_apart(one: float, other: float) -> tuple[str, str]:
    """Two shares, with as many decimals as it takes to tell them apart."""
    pairs = [(percent(one, decimals), percent(other, decimals)) for decimals in range(1, _MOST_DECIMALS)]
    first, second = next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])
    return re.sub(r"\.0+%", "%", first), re.sub(r"\.0+%", "%", second)


def level(share: float) -> str:
    """A share that the user chose, as they wrote it."""
    return f"{100 * share:.10g}%"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else _fixed(p, 3)


def number(value: float, has_unit: bool = False) -> str:
    return alike([value], has_unit)[0]


def share(value: float) -> str:
    """A share as `number` writes it, but quickly, for the thousands that a page holds."""
    return f"{value:.3f}" if 0.001 < value < 0.999 else number(value)


def interval(estimate: Estimate, has_unit: bool = False) -> str:
    """An estimate as `0.890 [0.861, 0.914]`, or its value alone where it has no bounds."""
    value, low, high = alike([estimate.value, estimate.low, estimate.high], has_unit)
    return value if math.isnan(estimate.low) else f"{value} [{low}, {high}]"


def alike(values: Sequence[float], has_unit: bool = False) -> list[str]:
    """A value and its bounds to the same decimals, with more where rounding would mislead.

    A figure that `has_unit` has no natural scale, and so keeps four significant digits.
    """
    size = max((abs(value) for value in values if math.isfinite(value)), default=0)
    if size >= 1e12 or 0 < size < 1e-5:
        return [f"{value:.3e}" if math.isfinite(value) else _fixed(value, 0) for value in values]
    decimals = 3
    if size >= 10 or (size and has_unit):
        decimals = max(0, 3 - math.floor(math.log10(size)))
    # The bounds must not seem to meet, nor the value to be perfect, nor either to lose its sign.
    pairs = [(values[0], 1), *((value, 0) for value in values), *([values[-2:]] if values[1:] else [])]
    for one, other in pairs:
        telling = range(decimals, _MOST_DECIMALS + 1)
        decimals = next((more for more in telling if round(one, more) != round(other, more)), decimals)
    return [_fixed(value, decimals) for value in values]


def _fixed(value: float, decimals: int) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    return UNDEFINED if math.isnan(value) else f"{value:z,.{decimals}f}"
