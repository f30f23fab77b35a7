"""How far a scale must reach to show some values with their intervals."""

import math
from collections.abc import Iterable
from statistics import median_low


def reach(intervals: Iterable[tuple[float, float, float]], has_unit: bool) -> tuple[float, float]:
    """The ends of a scale for some (low, value, high), of which any may be undefined.

    One outlier can give a metric in the data's units an interval so long that it would flatten all the
    others. So the scale passes the values by no more than their own span and a typical interval.
    """
    rows = list(intervals)
    ends = [end for row in rows for end in row if math.isfinite(end)]
    values = [value for _, value, _ in rows if math.isfinite(value)]
    widths = [high - low for low, _, high in rows if 0 < high - low < math.inf]
    if not has_unit or not values or not widths:
        return min(ends, default=0), max(ends, default=0)
    margin = max(values) - min(values) + 2 * median_low(widths)
    return max(min(ends), min(values) - margin), min(max(ends), max(values) + margin)
