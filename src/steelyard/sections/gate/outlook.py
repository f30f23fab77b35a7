"""Whether more rows could pass a check that failed, and about how many."""

import math
from dataclasses import replace

from steelyard.inference import corrections
from steelyard.inference.comparisons.tests import roughly
from steelyard.inference.intervals.critical import student
from steelyard.results.result import Check

# The normal quantile for a pass in four trials of five.
_POWER = float(student(0.6))
_MOST_ROWS = 1e12


def with_outlook(
    check: Check, rows: int | None, risk: float, ample_risk: float, champion_margin: float = 0.0
) -> Check:
    """The check with its outlook, supposing that more rows would show the same value.

    Its bound was made on this many `rows`, at the one-sided `risk`, which on ample rows is `ample_risk`.
    With None for `rows`, the margin does not shrink as the root of the rows, and no number is given.
    `champion_margin` is the margin of a saved champion, which more of these rows would not shrink.
    """
    if check.passed or check.doubt not in (None, "few-rows") or math.isnan(check.value):
        return check
    if math.isnan(check.bound):
        return replace(check, outlook="more-rows") if check.doubt else check
    slack = (check.value - check.target) * (1 if check.operator[0] == ">" else -1)
    if slack <= 0 or check.versus == "no_drop":
        return replace(check, outlook="falls-short")
    if slack <= champion_margin:
        return replace(check, outlook="champion-rows")
    margin = abs(check.value - check.bound)
    if rows is None or not champion_margin < margin < math.inf:
        return replace(check, outlook="more-rows")
    se, z = math.sqrt(margin**2 - champion_margin**2) / student(1 - 2 * risk), student(1 - 2 * ample_risk)
    # The standard error x at which slack - _POWER * x = hypot(z * x, champion_margin).
    room = slack**2 - champion_margin**2
    wanted = room / (slack * _POWER + math.sqrt((slack * _POWER) ** 2 + (z**2 - _POWER**2) * room))
    needed = rows * (se / wanted) ** 2
    if risk < ample_risk:  # A regression gets the whole risk only from this many rows on.
        needed = max(needed, corrections.GATE_AMPLE_ROWS)
    return replace(check, outlook="more-rows", rows_needed=roughly(needed) if needed < _MOST_ROWS else None)
