"""Columns that sort rows into groups: slices and clusters."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from steelyard.errors import InputError
from steelyard.limits import MAX_SLICES
from steelyard.rows.classes import tidy
from steelyard.rows.codes import code_type, factorize, hash_codes, recode
from steelyard.rows.column import Array, Column, Floats, Label
from steelyard.rows.numbers import as_floats, holds_text

_MOST_UNBINNED_NUMBERS = 20
_BIN_SHARES = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Slicing:
    """The slice of each row, as a code into `names`."""

    codes: Array
    names: list[str]

    def members(self) -> dict[str, Array]:
        """The rows of each slice that has any."""
        order = np.argsort(self.codes.astype(np.uint16), kind="stable")  # A radix sort, at this width.
        ends = np.cumsum(np.bincount(self.codes, minlength=len(self.names)))
        parts = zip(self.names, np.split(order, ends[:-1]), strict=True)
        return {name: rows for name, rows in parts if len(rows)}


def is_nominal(column: Column) -> bool:
    """Whether a `by` column is never cut at its quartiles."""
    return column.nominal or holds_text(column)


def read_slicing(column: Column, frequency: Floats | None) -> Slicing:
    """One slice for each label; numbers with many values are cut at their quartiles."""
    if not is_nominal(column):
        values = as_floats(column)
        if any(len(np.unique(part)) > _MOST_UNBINNED_NUMBERS for part in (values[:1000], values)):
            return binned(values, quartile_edges(values, frequency))
    codes, labels = factorize(column)
    if len(labels) > MAX_SLICES:
        raise InputError(
            f"{column.name} has {len(labels):,} different values, and the limit is {MAX_SLICES:,} slices. "
            "Is it an id? A column that names the independent unit goes in `cluster=`."
        )
    ordered = [labels[code] for code in sorted(labels)]
    if not column.ordered:
        ordered.sort(key=_naturally)
    names = list(dict.fromkeys(str(tidy(label)) for label in ordered))
    place = {name: code for code, name in enumerate(names)}
    return Slicing(recode(codes, labels, {label: place[str(tidy(label))] for label in ordered}), names)


def _naturally(label: Label) -> list[tuple[float, str]]:
    """A key that sorts "2 rooms" before "10 rooms"."""
    if not isinstance(label, str):
        return [(label, "")]
    return [
        (float(part), part) if part.isdecimal() else (math.inf, part)
        for part in re.findall(r"\d+|\D+", label)
    ]


def quartile_edges(values: Floats, frequency: Floats | None) -> Floats:
    quartiles = np.quantile(values, _BIN_SHARES, method="inverted_cdf", weights=frequency)
    # An edge at the largest value would leave nothing above it.
    return np.unique(np.minimum(quartiles, values[values < values.max()].max()))


def binned(values: Floats, edges: Floats) -> Slicing:
    """Each bin holds its upper edge. Edges are named with as few digits as keep every row in its bin."""
    codes = np.searchsorted(edges, values).astype(code_type(len(edges) + 1))
    marks = [_short_edge(edge, values[values > edge].min(initial=np.inf)) for edge in edges.tolist()]
    middle = [f"({low}, {high}]" for low, high in pairwise(marks)]
    return Slicing(codes, [f"≤ {marks[0]}", *middle, f"> {marks[-1]}"])


def _short_edge(edge: float, next_value: float) -> str:
    for digits in range(3, 17):
        for candidate in (edge, (edge + next_value) / 2):
            if edge <= (short := float(f"{candidate:.{digits}g}")) < next_value:
                return str(tidy(short))
    return str(edge)


def read_clusters(column: Column) -> Array:
    """The cluster of each row, numbered from 0 without gaps."""
    values = column.values
    codes, distinct = hash_codes(values + 0.0) if values.dtype.kind == "f" else numbered(values)
    if len(distinct) < 2:
        raise InputError(
            f"{column.name} has one value only, so it gives no interval. Name a finer unit in `cluster=`."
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
