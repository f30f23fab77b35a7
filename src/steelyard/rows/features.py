"""The columns that `explore=` searches, each binned to one byte a row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from steelyard.jit import in_threads, kernel
from steelyard.rows.classes import tidy
from steelyard.rows.codes import factorize
from steelyard.rows.column import Array, Column, Floats, Label
from steelyard.rows.dropping import without_missing
from steelyard.rows.numbers import EXACT_FLOATS, holds_text
from steelyard.rows.periods import periods_of_slices
from steelyard.rows.rows import Rows

# Why a column was not searched. "unique" stands for ids and free text, whose values seldom repeat.
Skip = Literal["unique", "constant", "unreadable", "varying"]

_MOST_BINS = 240
_MOST_LABELS = 250
# A category with fewer rows cannot be confirmed on half of them.
_FEWEST_ROWS = 20
# Whole numbers are ids if none repeats where chance would have given this many repeats.
_EXPECTED_REPEATS = 10
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|idx))$|[a-z](Id|ID)$|(编号|序号)$")


@dataclass(frozen=True)
class Feature:
    """One column as codes: first the bins of its numbers, in rising order, and then its `labels`.

    Bin k holds the numbers above `edges[k - 1]` and up to `edges[k]`. `reached` is the share of the numbers
    that lie at or below each edge, and `only` has the value of each bin that holds just one. The label None
    stands for a missing value. The code after the last label marks rows that no condition can select.
    """

    name: str
    codes: Array
    labels: list[Label | None]
    edges: Floats = field(default_factory=lambda: np.empty(0))
    reached: Floats = field(default_factory=lambda: np.empty(0))
    only: Mapping[int, float] = field(default_factory=dict)

    @property
    def bins(self) -> int:
        return len(self.edges) and len(self.edges) + 1

    @cached_property
    def digits(self) -> Array:
        """How many significant digits each edge has."""
        mantissas = (f"{abs(edge):.14e}".partition("e")[0] for edge in self.edges.tolist())
        return np.array([len(mantissa.replace(".", "").rstrip("0")) for mantissa in mantissas])

    @property
    def size(self) -> int:
        """How many codes there may be."""
        return self.bins + len(self.labels) + 1


@dataclass(frozen=True)
class Explored:
    """What the search reads. `sample` has the rows of the features, where those are not all the rows."""

    features: list[Feature]
    skipped: dict[str, Skip]
    sample: Rows | None = None

    @classmethod
    def of(cls, columns: Mapping[str, Column], rows: Rows, is_sample: bool = False) -> "Explored":
        """`columns` are as the user gave them, with any rows that `rows` has left out."""

        def read(name: str) -> list[Feature] | Skip:
            column = columns[name]
            return _features(
                name, column if rows.kept is None else column.take(rows.kept), rows.weights.frequency
            )

        found = dict(zip(columns, in_threads(read, columns, len(rows.truth)), strict=True))
        return cls(
            [feature for each in found.values() if isinstance(each, list) for feature in each],
            {name: each for name, each in found.items() if not isinstance(each, list)},
            rows if is_sample else None,
        )


def _features(name: str, column: Column, frequency: Floats | None) -> list[Feature] | Skip:
    present, rows = without_missing(column)
    if not len(present):
        return "constant"
    counts = None if frequency is None else frequency[rows]
    numbers = None if present.nominal or holds_text(present) else _numbers(present)
    found: list[Feature] | Skip = "constant"
    if numbers is not None and not _ID_NAME.search(name):
        found = _of_numbers(name, numbers, counts)
    if found == "constant":  # One value may still differ from a missing one.
        found = _of_labels(name, present, counts)
    if not isinstance(found, list):
        return found
    if len(present) < len(column):
        return [_with_missing(each, rows, len(column), each is found[0]) for each in found]
    return "constant" if found[0].codes.min() == found[0].codes.max() and len(found) == 1 else found


def _numbers(column: Column) -> Array | None:
    """The values as floats, or None where they are booleans or too long to be anything but codes."""
    values = column.values if column.categories is None else np.array(column.categories)[column.values]
    if values.dtype.kind in "iu":
        return (
            values.astype(np.float64) if max(-int(values.min()), int(values.max())) < EXACT_FLOATS else None
        )
    if values.dtype.kind != "f":
        return None
    return values if values.dtype == np.float32 else values.astype(np.float64, copy=False)


def _with_missing(feature: Feature, present: Array | slice, length: int, as_label: bool) -> Feature:
    """The feature on all the rows. Of the features of one column, only one needs the missing values."""
    last = feature.size - 1
    codes = np.full(length, last, np.uint8)
    codes[present] = feature.codes + (as_label & (feature.codes == last))
    return replace(feature, codes=codes, labels=feature.labels + [None] * as_label)


def _of_labels(name: str, column: Column, frequency: Floats | None) -> list[Feature] | Skip:
    """The categories that have enough rows. Where one byte cannot hold them, they make several features."""
    codes, labels = _with_dates_as_periods(*factorize(column))
    sizes = np.bincount(codes, frequency)
    common = np.flatnonzero(sizes >= _FEWEST_ROWS).tolist()
    if 2 * sizes[common].sum() < sizes.sum():
        if len(labels) > _FEWEST_ROWS:
            return "unique"
        common = list(labels)
    common.sort(key=lambda code: repr(labels[code]))  # The order of the rows must not decide the codes.
    features = []
    for start in range(0, len(common), _MOST_LABELS):
        part = common[start : start + _MOST_LABELS]
        table = np.full(len(sizes), len(part), np.uint8)
        table[part] = np.arange(len(part))
        features.append(Feature(name, table.take(codes), [tidy(labels[code]) for code in part]))
    return features


def _with_dates_as_periods(codes: Array, labels: Mapping[int, Label]) -> tuple[Array, Mapping[int, Label]]:
    """Many dates are cut into periods, as in `by=`, since one day seldom has enough rows."""
    is_text = all(isinstance(label, str) for label in labels.values())
    if not (is_text and (periods := periods_of_slices(labels.values(), None))):
        return codes, labels
    names, places = np.unique([periods[label] for label in labels.values()], return_inverse=True)
    table = np.zeros(max(labels) + 1, np.int32)
    table[list(labels)] = places
    return table.take(codes), dict(enumerate(names.tolist()))


def _of_numbers(name: str, values: Array, frequency: Floats | None) -> list[Feature] | Skip:
    """Bins of about equal size, with an edge at the roundest number near each quantile."""
    steps = np.arange(0.5, _MOST_BINS) / _MOST_BINS
    if frequency is None:
        rising = np.sort(values)
        quantiles = rising[(steps * len(values)).astype(np.int64)]
    else:
        order = np.argsort(values)
        rising, running = values[order], np.append(0.0, np.cumsum(frequency[order]))
        quantiles = rising[running[1:].searchsorted(np.floor(steps * running[-1]), "right")]
    if _are_ids(rising):
        return "unique"
    # A threshold is compared in the column's own type, as the user's own code would compare it.
    edges = _round_numbers(np.unique(quantiles[np.isfinite(quantiles)]), rising)
    ends, firsts = np.unique(rising.searchsorted(edges.astype(values.dtype), "right"), return_index=True)
    is_inner = (ends > 0) & (ends < len(values))
    edges, ends = edges[firsts[is_inner]], ends[is_inner]
    if not len(edges):
        return "constant"
    lowest, highest = rising[np.append(0, ends)], rising[np.append(ends, len(values)) - 1]
    only = {
        at: float(str(lowest[at]))
        for at in np.flatnonzero((lowest == highest) & np.isfinite(lowest)).tolist()
    }
    padded = np.full(256, np.inf, values.dtype)
    padded[: len(edges)] = edges
    reached = ends / len(values) if frequency is None else running[ends] / running[-1]
    return [Feature(name, _bin(np.ascontiguousarray(values), padded), [], edges, reached, only)]


def _are_ids(rising: Array) -> bool:
    """Whether sorted numbers are whole and all different, though they lie too close for that to be chance."""
    count = len(rising)
    some = rising[:: count // 100 + 1]
    if not (some == np.floor(some)).all():
        return False
    spread = 2 * (float(rising[3 * count // 4]) - float(rising[count // 4]))
    return count**2 > 2 * _EXPECTED_REPEATS * spread and bool((rising[1:] > rising[:-1]).all())


def _round_numbers(quantiles: Array, rising: Array) -> Floats:
    """For each of these distinct quantiles, the number with the fewest digits from it up to the next."""
    low = np.array(quantiles.astype(str) if quantiles.dtype == np.float32 else quantiles, np.float64)
    high, low = low[1:], low[:-1]
    with np.errstate(all="ignore"):
        units = 10.0 ** (np.floor(np.log10(high - low)) + np.array([[1], [0], [-1]]))
        options = np.ceil(low / units - 1e-9) * units
        best = options[(options < high - 1e-9 * units).argmax(axis=0), np.arange(len(low))]
    edges = [float(f"{edge:.15g}") + 0.0 for edge in best[np.isfinite(best)].tolist()]
    # A value that nearly every row has, such as zero, is set apart from the rare ones on either side.
    if len(quantiles):
        below = max(int(rising.searchsorted(quantiles[0])) - 1, 0)
        ends = [value for value in (rising[below], quantiles[-1]) if np.isfinite(value)]
        edges += [float(str(value)) for value in ends if len(quantiles) < _MOST_BINS // 2]
    return np.array(edges, np.float64)


@kernel
def _bin(values: Array, edges: Array) -> Array:
    """How many of 256 rising edges lie below each value, by a binary search that has no branch."""
    codes = np.empty(len(values), np.uint8)
    for row in range(len(values)):
        code = np.uint64(0)
        for power in range(7, -1, -1):
            step = np.uint64(1) << np.uint64(power)
            code += step * np.uint64(edges[code + step - np.uint64(1)] < values[row])
        codes[row] = code
    return codes
