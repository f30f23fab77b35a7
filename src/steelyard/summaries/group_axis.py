"""Summaries with a leading axis, which has one place for each group of rows.

Formulas and intervals are written for any leading axes. So the same code gives one number for all the rows,
and an array of numbers for many groups.
"""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np

from steelyard.rows.column import Array

# A float for one set of rows, or an array with one float for each group.
Numbers: TypeAlias = Any
Summary = TypeVar("Summary")


def plain_numbers(values: Any) -> Numbers:
    """A Python scalar in place of an array that has no axis. Other arrays stay as they are."""
    array = np.asarray(values)
    return array if array.ndim else array.item()


def group_codes(codes: Array, classes: int, starts: Array | None) -> Array:
    """Class codes that run through one group's classes after another. Each group is a run of rows."""
    if starts is None:
        return codes
    firsts = classes * np.arange(len(starts) - 1, dtype=np.int32)
    numbered: Array = firsts.repeat(np.diff(starts)) + codes
    return numbered


def sums_by_group(rows: Array, amounts: Array, starts: Array | None) -> Numbers:
    """The sum of the amounts of a few `rows` or, with `starts`, the sum within each group's run."""
    if starts is None:
        return amounts.sum().item()
    return np.bincount(starts[1:].searchsorted(rows, "right"), amounts, len(starts) - 1)


def stacked(parts: Sequence[Summary]) -> Summary:
    """One summary for each group, as one with a group axis. Records and dicts are stacked field by field."""
    first: Any = parts[0]
    whole: Any
    if first is None:
        whole = None
    elif is_dataclass(first):
        names = [each.name for each in fields(first)]
        whole = first.__class__(**{name: stacked([getattr(part, name) for part in parts]) for name in names})
    elif isinstance(first, tuple):
        whole = type(first)(*map(stacked, zip(*parts, strict=True)))
    elif isinstance(first, dict):
        whole = {key: stacked([part[key] for part in parts]) for key in first}  # type: ignore[index]
    else:
        whole = np.array(parts)
    return whole  # type: ignore[no-any-return]
