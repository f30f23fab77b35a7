"""A region of the search as conditions on the user's columns, and whether two regions say the same."""

from collections.abc import Iterator

import numpy as np

from steelyard.inference.spots.search import Range, Region
from steelyard.results.result import Condition
from steelyard.rows.classes import tidy
from steelyard.rows.column import Array


def conditions(region: Region) -> list[Condition]:
    """Categories come before ranges, and otherwise the columns go by their names."""
    in_order = sorted(region, key=lambda each: (each.start < each.feature.bins, each.feature.name))
    return [condition for each in in_order for condition in _conditions(each)]


def _conditions(own: Range) -> Iterator[Condition]:
    feature, start, stop = own
    name, bins = feature.name, feature.bins
    if start >= bins:
        label = feature.labels[start - bins]
        yield Condition(column=name, operator="is missing" if label is None else "=", value=label)
    elif stop == start + 1 and start in feature.only:
        yield Condition(column=name, operator="=", value=tidy(feature.only[start]))
    elif (start, stop) == (0, bins):
        yield Condition(column=name, operator="is not missing", value=None)
    else:
        if start > 0:
            yield Condition(column=name, operator=">", value=tidy(float(feature.edges[start - 1])))
        if stop < bins:
            yield Condition(column=name, operator="<=", value=tidy(float(feature.edges[stop - 1])))


def overlaps(one: Array, other: Array) -> bool:
    """Whether two sets of rows share over half of the geometric mean of their sizes."""
    return bool(4 * np.count_nonzero(one & other) ** 2 > np.count_nonzero(one) * np.count_nonzero(other))


def continues(one: Region, other: Region) -> bool:
    """Whether each range of the shorter region meets one of the other's, so that it only moves a bound."""
    shorter, longer = sorted((one, other), key=len)
    return all(any(_meet(own, each) for each in longer) for own in shorter)


def _meet(one: Range, other: Range) -> bool:
    if one.feature is not other.feature:
        return False
    if max(one.start, other.start) >= one.feature.bins:
        return one.start == other.start
    return one.start <= other.stop and other.start <= one.stop
