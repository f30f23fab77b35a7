"""Leaving out the rows that have a missing value or no weight, and counting those that were dropped."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Literal, NamedTuple

import numpy as np

from steelyard.errors import InputError
from steelyard.limits import MAX_CLASSES
from steelyard.messages import Message
from steelyard.rows.alignment import check_lengths
from steelyard.rows.classes import tidy
from steelyard.rows.codes import factorize
from steelyard.rows.column import Array, Column, Floats, Label
from steelyard.rows.inputs import Inputs
from steelyard.rows.names import untyped
from steelyard.rows.numbers import as_floats, missing_rows, refuse
from steelyard.rows.weights import UNWEIGHTED, Weights, read_weights

Missing = Literal["error", "drop"]
MEND_MISSING = Message('Fill in what is missing, or leave such rows out with `missing="drop"`.')
ALL_IGNORED = Message("The truth of every row is a label of `ignore=`, so no rows are left to evaluate.")


class Weighed(NamedTuple):
    """How many dropped rows had a known sampling weight, and the sum of those weights."""

    rows: int = 0
    weight_sum: float = 0.0


# By the label of the truth. The key None stands for all the rows.
DroppedWeights = dict[Label | None, Weighed]


@dataclass(frozen=True)
class Dropped:
    """How many rows were dropped for a missing value, in all and for each label of the truth.

    `ignored` counts the rows that `ignore=` left out, which are not among the dropped ones.
    """

    rows: int = 0
    by_class: dict[Label, int] = field(default_factory=dict)
    weights: DroppedWeights = field(default_factory=dict)
    ignored: int = 0

    def __add__(self, other: "Dropped") -> "Dropped":
        if not (other.rows or other.ignored):
            return self
        by_class = Counter(self.by_class) + Counter(other.by_class)
        # More labels than the limit are no classes, and counting them would take memory without bound.
        counted = dict(by_class) if len(by_class) <= MAX_CLASSES else {}
        weights = dict(self.weights)
        for label, (rows, weight_sum) in other.weights.items():
            before = weights.get(label, Weighed())
            weights[label] = Weighed(before.rows + rows, before.weight_sum + weight_sum)
        kept = {label: sums for label, sums in weights.items() if label is None or label in counted}
        return Dropped(self.rows + other.rows, counted, kept, self.ignored + other.ignored)

    def without_classes(self) -> "Dropped":
        return replace(self, by_class={}, weights={None: self.weights[None]} if None in self.weights else {})


class Usable(NamedTuple):
    """The complete rows that have some weight. `kept` is their index in the input, if any were left out."""

    columns: Inputs
    weights: Weights
    kept: Array | None
    dropped: Dropped


def usable_rows(columns: Inputs, missing: Missing, may_be_empty: bool = False) -> Usable:
    """Leave out incomplete and weightless rows. One batch `may_be_empty`, but not a whole evaluation."""
    every = [column for _, _, column in columns.items()]
    if may_be_empty and not any(map(len, every)):
        return Usable(columns, UNWEIGHTED, None, Dropped())
    check_lengths(every)
    kept, dropped = None, Dropped()
    # A missing value in `by` is a slice, so that the figures of the whole never depend on `by`.
    needed = [column for option, _, column in columns.items() if option != "by"]
    if gaps := [(column, gap) for column in needed if (gap := missing_rows(column)) is not None]:
        if missing == "error":
            refuse(*gaps[0], Message("missing value"), MEND_MISSING)
        incomplete = reduce(np.logical_or, [gap for _, gap in gaps])
        kept, dropped = np.flatnonzero(~incomplete), _count_dropped(columns, np.flatnonzero(incomplete))
        columns = columns.take(kept)
        if not len(kept):
            if may_be_empty:
                return Usable(columns, UNWEIGHTED, kept, dropped)
            raise InputError(
                "Every row has a missing value, so no rows are left. Look at {gap} first.",
                gap=gaps[0][0].name,
            )
    weights = read_weights(columns.extras.get("weight"), columns.extras.get("frequency"))
    if weights.weight_sum is None or weights.weight_sum.all():
        return Usable(columns, weights, kept, dropped)
    counting = np.flatnonzero(weights.weight_sum)
    if not (len(counting) or may_be_empty):
        raise InputError("Every row has a weight or a count of zero, so no rows are left to evaluate.")
    kept = counting if kept is None else kept[counting]
    return Usable(columns.take(counting), weights.take(counting), kept, dropped)


def usable_unless_ignored(
    columns: Inputs, missing: Missing, ignored: Sequence[Label], may_be_empty: bool = False
) -> Usable:
    """As `usable_rows`, without the rows whose truth is one of `ignored`, whatever else they hold."""
    if not (ignored and (marks := has_label(columns.truth, ignored)).any()):
        return usable_rows(columns, missing, may_be_empty)
    check_lengths([column for _, _, column in columns.items()])
    if marks.all() and not may_be_empty:
        raise InputError(ALL_IGNORED)
    rest = np.flatnonzero(~marks)
    usable = usable_rows(columns.take(rest), missing, may_be_empty)
    return usable._replace(
        kept=rest if usable.kept is None else rest[usable.kept],
        dropped=replace(usable.dropped, ignored=int(_repeats(columns, np.flatnonzero(marks)).sum())),
    )


def has_label(column: Column, labels: Sequence[Label]) -> Array:
    """Which rows hold one of these labels. The text "-100" and the number -100 match each other."""
    wanted = set(map(untyped, labels))
    if column.categories is None:
        marks = np.isin(column.values, [label for label in wanted if not isinstance(label, str)])
    else:
        marks = np.array([untyped(label) in wanted for label in column.categories], bool)[column.values]
    return marks if column.absent is None else marks & ~column.absent


def _repeats(columns: Inputs, lines: Array) -> Floats:
    """How many rows each of these lines stands for. A line whose frequency is missing stands for one."""
    counts: Floats = np.ones(len(lines))
    if (frequency := columns.extras.get("frequency")) is not None:
        known, rows = without_missing(frequency.take(lines))
        counts[rows] = as_floats(known)
    return counts


def _count_dropped(columns: Inputs, lines: Array) -> Dropped:
    counts = _repeats(columns, lines)
    amounts = np.array([counts, 0 * counts, 0 * counts])  # The rows, those with a weight, and their weight.
    if (weight := columns.extras.get("weight")) is not None:
        known, rows = without_missing(weight.take(lines))
        amounts[1:, rows] = counts[rows], counts[rows] * np.maximum(as_floats(known), 0)
    totals: dict[Label | None, Floats] = {None: amounts.sum(axis=1)}
    truth, labelled = without_missing(columns.truth.take(lines))
    if len(truth) and truth.values.ndim == 1:
        codes, labels = factorize(truth)
        if len(labels) <= MAX_CLASSES:
            by_code = np.array([np.bincount(codes, amount[labelled]) for amount in amounts]).T
            for code, label in labels.items():
                totals[tidy(label)] = totals.get(tidy(label), 0) + by_code[code]
    return Dropped(
        int(counts.sum()),
        {label: int(total[0]) for label, total in totals.items() if label is not None and total[0]},
        {label: Weighed(int(total[1]), float(total[2])) for label, total in totals.items() if total[1]},
    )


def without_missing(column: Column) -> tuple[Column, Array | slice]:
    """The rows of one column that have a value, and their index in it."""
    if (gap := missing_rows(column)) is None:
        return column, slice(None)
    rows = np.flatnonzero(~gap)
    return column.take(rows), rows
