"""Columns that sort rows into groups: slices and clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from steelyard.errors import InputError
from steelyard.limits import MAX_SLICES
from steelyard.messages import Message
from steelyard.rows.classes import tidy
from steelyard.rows.codes import code_type, factorize, hash_codes, recode
from steelyard.rows.column import Array, Column, Floats, Label
from steelyard.rows.crossing import Crossed, crossed_name
from steelyard.rows.dates import day_of, key_of
from steelyard.rows.dropping import without_missing
from steelyard.rows.numbers import as_floats, holds_text
from steelyard.rows.observed import FIRST_ROWS
from steelyard.rows.periods import Unit, periods_of_slices
from steelyard.rows.quartiles import MOST_UNCUT_NUMBERS, Quartiles
from steelyard.rows.slice_names import MISSING_SLICE, slice_names

Value = TypeVar("Value")


@dataclass(frozen=True)
class Slicing:
    """The slice of each row, as a code into `names`. `banded` names the columns that were cut into bands."""

    codes: Array
    names: list[str]
    banded: Sequence[str] = ()

    def members(self) -> dict[str, Array]:
        """The rows of each slice that has any."""
        order = np.argsort(self.codes.astype(np.uint16), kind="stable")  # A radix sort, at this width.
        ends = np.cumsum(np.bincount(self.codes, minlength=len(self.names)))
        parts = zip(self.names, np.split(order, ends[:-1]), strict=True)
        return {name: rows for name, rows in parts if len(rows)}


def declared_order(column: Column) -> list[Label] | None:
    """The order that a `by` column's owner gave its values, if any. None for numbers, which may be cut."""
    if not (column.nominal or holds_text(column)) or (column.absent is not None and column.absent.all()):
        return None
    return list(column.categories or []) if column.ordered else []


def has_more_numbers(column: Column, count: int) -> bool:
    """Whether a `by` column holds numbers that may be cut, and more than `count` different ones."""
    if declared_order(column) is not None:
        return False
    values = as_floats(without_missing(column)[0])
    is_many = any(len(np.unique(part)) > count for part in (values[:FIRST_ROWS], values))
    parts = (np.unique(part) for part in (values[:FIRST_ROWS], values))
    return is_many and not all(periods_of_slices(part.tolist(), "year") for part in parts)


def distinct_values(column: Column) -> tuple[Array, list[Label]]:
    """A code for each row, and the value of each code. A missing value counts as one of its own."""
    present, rows = without_missing(column)
    codes, labels = factorize(present) if len(present) else (np.empty(0, np.uint8), {})
    if len(labels) > MOST_UNCUT_NUMBERS and key_of(next(iter(labels.values()))) is not None:
        labels = {code: day_of(label) for code, label in labels.items()}
    check_slice_count(column.name, len(set(labels.values())))
    values = dict.fromkeys(
        [*map(tidy, labels.values()), *([MISSING_SLICE] if len(present) < len(column) else [])]
    )
    code_of = {value: code for code, value in enumerate(values)}
    if len(present) == len(column):
        return recode(codes, labels, code_of), list(values)
    all_codes = np.full(len(column), code_of[MISSING_SLICE], code_type(len(values)))
    if labels:
        all_codes[rows] = recode(codes, labels, code_of)
    return all_codes, list(values)


def check_slice_count(name: str, count: int) -> None:
    if count > MAX_SLICES:
        raise InputError(
            "{name} has over {limit:,} different values, and the limit is {limit:,} slices. Is it an id? A "
            "column that names the independent unit goes in `cluster=`.",
            name=name,
            limit=MAX_SLICES,
        )


def combinations(
    title: str, parts: Sequence[tuple[Array, Sequence[Value]]]
) -> tuple[Array, list[tuple[Value, ...]]]:
    """From the codes and values of several columns: a code for each row, and the combination of each code.

    Only combinations that occur get a code, in the order of the first column and then of the next.
    """
    codes: Array = np.zeros(len(parts[0][0]), np.int32)
    found: list[tuple[Value, ...]] = [()]
    for own, values in parts:
        joint = codes * len(values) + own
        used = np.bincount(joint) > 0
        if used.sum() > MAX_SLICES:
            raise InputError(too_many_combinations(title))
        codes = (np.cumsum(used, dtype=np.int32) - 1)[joint]
        found = [
            (*found[at // len(values)], values[at % len(values)]) for at in np.flatnonzero(used).tolist()
        ]
    return codes.astype(code_type(len(found))), found


def too_many_combinations(title: str) -> str:
    return Message(
        "The columns of {title!r} have over {limit:,} combinations, and the limit is {limit:,} slices. "
        "Cross fewer columns, or group their values first.",
        title=title,
        limit=MAX_SLICES,
    )


def read_slicing(
    column: Column | Crossed, frequency: Floats | None, title: str = "", unit: Unit | None = None
) -> Slicing:
    """One slice for each label and one for missing values, or for each combination of crossed columns.

    Many numbers are cut at their quartiles, and dates into periods of `unit`.
    """
    if isinstance(column, Crossed):
        parts = [read_slicing(part, frequency, name, unit) for name, part in column.parts.items()]
        codes, found = combinations(title, [(part.codes, part.names) for part in parts])
        return Slicing(
            codes, list(map(crossed_name, found)), [name for part in parts for name in part.banded]
        )
    if banded := has_more_numbers(column, MOST_UNCUT_NUMBERS):
        present, rows = without_missing(column)
        column = Quartiles.of_values(as_floats(present), None if frequency is None else frequency[rows]).cut(
            column
        )
    codes, values = distinct_values(column)
    names = slice_names(
        dict(zip(values, np.bincount(codes, frequency).tolist(), strict=True)), declared_order(column), unit
    )
    place = {name: code for code, name in enumerate(dict.fromkeys(names.values()))}
    code_of = {value: place[name] for value, name in names.items()}
    return Slicing(recode(codes, dict(enumerate(values)), code_of, len(place)), list(place), [title] * banded)


def read_clusters(column: Column) -> Array:
    """The cluster of each row, numbered from 0 without gaps."""
    values = column.values
    codes, distinct = hash_codes(values + 0.0) if values.dtype.kind == "f" else numbered(values)
    if len(distinct) < 2:
        raise InputError(
            "{column} has one value only, so it gives no interval. Name a finer unit in `cluster=`.",
            column=column.name,
        )
    return codes


def numbered(ids: Array) -> tuple[Array, Array]:
    """For whole numbers: codes from 0 without gaps, and the id of each code."""
    ids = ids if ids.dtype == np.int32 else ids.astype(np.int64, copy=False)
    lowest, highest = int(ids.min()), int(ids.max())
    if highest - lowest >= min(4 * len(ids), 2**31):
        return hash_codes(ids)
    # Ids that lie close, as serial numbers do, index a table, which is several times faster than hashing.
    places = np.subtract(ids, lowest, out=np.empty(len(ids), np.int32), casting="unsafe")
    used = np.zeros(highest - lowest + 1, bool)
    used[places] = True
    codes = places if used.all() else (np.cumsum(used, dtype=np.int32) - 1).take(places)
    return codes, used.nonzero()[0] + lowest
