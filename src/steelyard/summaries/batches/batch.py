"""From one batch's columns to a `Tally`. Only what no further rows could mend is refused here."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from steelyard.errors import InputError
from steelyard.limits import MAX_CLASSES, MAX_SLICES
from steelyard.rows.classes import choose_classes, listed_labels, tidy
from steelyard.rows.codes import factorize, recode
from steelyard.rows.column import Array, Column, Label
from steelyard.rows.dropping import Dropped, usable_rows
from steelyard.rows.groups import Slicing, is_nominal
from steelyard.rows.inputs import Inputs
from steelyard.rows.numbers import as_numbers, holds_text
from steelyard.rows.rows import Missing, Reading, Rows, read_rows
from steelyard.rows.scores import check_fit_floats
from steelyard.rows.task import is_fractional
from steelyard.summaries.batches.census import Seen, in_order
from steelyard.summaries.batches.rankings import merge_rankings
from steelyard.summaries.batches.setup import Setup
from steelyard.summaries.batches.tally import (
    Coding,
    Group,
    Key,
    ManyNumbersError,
    Place,
    Tally,
    View,
    check_slices,
    coding_of,
)
from steelyard.summaries.summaries import summarize_rows

# Where rows can be read again, finding the quartiles first is quicker than a slice for each of more numbers.
_MOST_NUMBERS_TO_TRY = 20


def counting_rows(columns: Inputs, missing: Missing) -> tuple[Inputs | None, Dropped]:
    """The rows that count, if any do, and how many were dropped for a missing value."""
    columns, _, _, dropped = usable_rows(columns, missing, may_be_empty=True)
    for column in columns.score.values():
        check_fit_floats(column, "in batches")
    return columns if len(columns.truth) else None, dropped


class Batch(NamedTuple):
    """A batch that was read: its tally without the sums, its rows in each view, and those of each slice."""

    head: Tally
    views: dict[View, Rows]
    slices: dict[str, dict[Label, Array]]


def tally_batch(
    columns: Inputs | None, dropped: Dropped, setup: Setup,
    *, rereadable: bool = False, known: list[Label] | None = None,
) -> Tally:  # fmt: skip
    """From what `counting_rows` gives. The options are those of `read_batch`."""
    if columns is None:
        return Tally(setup, dropped)
    head, views, slices = read_batch(columns, setup, rereadable, known)
    tally = replace(head, dropped=dropped)
    for view, rows in views.items():
        for place, part in _places(view, rows, slices):
            _add(tally, place, part)
    return tally


def read_batch(
    columns: Inputs, setup: Setup, rereadable: bool = False, known: list[Label] | None = None
) -> Batch:
    """Rows that are `rereadable` are read in the likeliest way only.

    `known` are the labels of all batches, where an earlier pass has found them.
    """
    outcomes = [columns.truth, *columns.pred.values()]
    maybe_quantities = setup.leaves_task_open and not any(map(holds_text, outcomes))
    surely_quantities = setup.task == "regression" or (maybe_quantities and any(map(is_fractional, outcomes)))
    seen = [(Seen.quantities_of if surely_quantities else Seen.labels_of)(column) for column in outcomes]
    labels = in_order(label for column in seen for label in column.values)

    views: dict[View, Rows] = {}
    unsliced = replace(columns, by={})
    if not (surely_quantities or (maybe_quantities and len(labels) > MAX_CLASSES)):
        reading = (
            replace(setup.reading, labels=known) if known else _provisional(columns, setup, seen, labels)
        )
        views["classes"] = read_rows(unsliced, reading)
    if not views or (maybe_quantities and not rereadable and not isinstance(labels[0], bool)):
        views["quantities"] = read_rows(unsliced, replace(setup.reading, task="regression"))

    nominal = {
        by: list(column.categories or []) if column.ordered else []
        for by, column in columns.by.items()
        if is_nominal(column)
    }
    slices = {by: _members(by, column, by in nominal, rereadable) for by, column in columns.by.items()}
    head = Tally(
        setup, Dropped(), seen[0], dict(zip(columns.pred, seen[1:], strict=True)),
        {name: _headers(table) for name, table in columns.proba.items()}, nominal,
        _coding(views.get("classes"), setup, labels),
    )  # fmt: skip
    return Batch(head, views, slices)


def _provisional(columns: Inputs, setup: Setup, seen: list[Seen], labels: list[Label]) -> Reading:
    """A reading under which the batch's own labels are all there is to know."""
    if setup.proba:
        width = next(iter(columns.proba.values())).values.shape[-1]
        numbered = all(_headers(table) == list(map(str, range(width))) for table in columns.proba.values())
        if setup.labels is None and numbered and width > 2 and set(labels) <= set(range(width)):
            return replace(setup.reading, labels=range(width))
        return setup.reading
    if len(labels) > (2 if setup.score else MAX_CLASSES) or any(column.has_fraction for column in seen):
        return setup.reading
    listed = setup.reading.labels
    named = {label: str(label) for label in labels} if listed is None else listed_labels(listed, labels)
    if not setup.score:
        return Reading("multiclass", labels)
    with suppress(InputError):  # The positive class may come in a later batch, or be named at the end.
        if (positive := choose_classes(named, setup.positive, None, True).positive) in labels:
            return Reading(None, labels, positive)
    pair = [*labels, f"not {labels[0]}"][:2]
    return Reading(None, pair, pair[1])


def _headers(table: Column) -> list[str]:
    return [str(header) for header in table.headers or range(table.values.shape[-1])]


def _coding(rows: Rows | None, setup: Setup, labels: list[Label]) -> Coding:
    if rows is None or rows.classes is None:
        return ()
    held = set(labels)
    return [label if setup.proba or label in held else None for label in rows.classes.labels]


def _members(by: str, column: Column, nominal: bool, rereadable: bool) -> dict[Label, Array]:
    """The rows with each value. Numbers are not cut at their quartiles until all are known."""
    if not nominal:
        as_numbers(column)
    codes, labels = factorize(column)
    code_of = {value: code for code, value in enumerate(dict.fromkeys(labels.values()))}
    if not nominal and len(code_of) > (_MOST_NUMBERS_TO_TRY if rereadable else MAX_SLICES):
        raise ManyNumbersError(by)
    check_slices(by, len(code_of), nominal)
    slicing = Slicing(recode(codes, labels, code_of), list(map(str, code_of.values())))
    return dict(zip(map(tidy, code_of), slicing.members().values(), strict=True))


def _places(view: View, rows: Rows, slices: dict[str, dict[Label, Array]]) -> Iterator[tuple[Place, Rows]]:
    yield Place(view), rows
    for by, members in slices.items():
        yield from ((Place(view, by, value), rows.take(part)) for value, part in members.items())


def _add(tally: Tally, place: Place, rows: Rows) -> None:
    models = {}
    for name, model in summarize_rows(rows, for_plots=place.by is None).models.items():
        if tally.setup.bins is not None and model.scores_are_probabilities:
            model = replace(model, probabilities=model.statistics(None, True).probabilities)
        for column, ranking in enumerate(model.rankings):
            classes = len(coding_of(place.view, tally.labels))
            own = [(np.arange(classes), ranking)]
            tally.ranks[Key(place, name, column)] = merge_rankings(own, classes, tally.setup.bins)
        models[name] = replace(model, rankings=[])
    tally.groups[place] = Group(rows.count, models)
