"""Once every batch is in: the task, the classes and the slices, by the rules for rows in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.classes import Classes
from steelyard.rows.column import Array, Column, Label, Task
from steelyard.rows.groups import read_slicing
from steelyard.rows.inputs import Inputs
from steelyard.rows.rows import Rows, read_rows
from steelyard.summaries.batches.adding import recoding, regrouped
from steelyard.summaries.batches.census import stand_in
from steelyard.summaries.batches.tally import Coding, Key, Place, Tally, View, coding_of
from steelyard.summaries.ranks import Ranking
from steelyard.summaries.summaries import Summaries


class UnforeseenTaskError(InputError):
    """The batches were summarised for another task than all of them make."""

    task: Task


@dataclass(frozen=True)
class Layout:
    """`places` takes each place of the batches to the report's, where a slice's value is its name."""

    task: Task
    classes: Classes | None
    places: dict[Place, Place]

    @property
    def coding(self) -> Coding:
        return coding_of("quantities", ()) if self.classes is None else self.classes.labels

    def recoding(self, labels: Coding) -> Array:
        return recoding(self.coding if self.classes is None else labels, self.coding)

    def key(self, key: Key) -> Key | None:
        return key._replace(place=self.places[key.place]) if key.place in self.places else None


def settle(tally: Tally, band_names: Mapping[str, list[str]] | None = None) -> Layout:
    """`band_names` names the values of `by` columns that were cut beforehand."""
    rows = _stand_in_rows(tally)
    view: View = "quantities" if rows.classes is None else "classes"
    if view not in tally.views:
        error = UnforeseenTaskError(
            f"Together the batches make a {rows.task} task, though some alone do not. "
            f'Summarize each with `task="{rows.task}"`.'
        )
        error.task = rows.task
        raise error
    if tally.setup.proba and rows.classes is not None and rows.classes.labels != list(tally.labels):
        raise InputError(
            "The batches did not show which class each column of `proba=` stands for. "
            "Give every batch all the classes, in the columns' order, in `labels=`."
        )
    places = {Place(view): Place(view)}
    for by in tally.setup.by:
        sizes = {
            place.value: group.rows
            for place, group in tally.groups.items()
            if place.view == view and place.by == by and place.value is not None
        }
        names = _slice_names(by, sizes, tally.nominal.get(by))
        if band_names and by in band_names:
            names = {value: band_names[by][int(value)] for value in names}
        places |= {Place(view, by, value): Place(view, by, name) for value, name in names.items()}
    return Layout(rows.task, rows.classes, places)


def _stand_in_rows(tally: Tally) -> Rows:
    """A few rows with all that was seen, which are read, or refused, as the real ones would be."""
    if tally.truth is None:
        if tally.dropped.rows:
            raise InputError("Every row has a missing value or counts for nothing, so no rows are left.")
        raise InputError("There are no rows to evaluate, or all have a weight or a count of zero.")
    length = max(len(seen.values) for seen in (tally.truth, *tally.preds.values()))
    columns = Inputs(
        tally.setup.models,
        stand_in(tally.truth.name, tally.truth.values, length),
        {name: stand_in(seen.name, seen.values, length) for name, seen in tally.preds.items()},
        {name: Column("score", np.zeros(length)) for name in tally.setup.score},
        {
            name: Column("proba", np.full((length, len(headers)), 1 / len(headers)), headers=[*headers])
            for name, headers in tally.headers.items()
        },
        {},
        {},
    )
    return read_rows(columns, tally.setup.reading)


def _slice_names(by: str, sizes: dict[Label, int], order: list[Label] | None) -> dict[Label, str]:
    """The slice of each value, in the slices' order."""
    values = [value for value in dict.fromkeys([*(order or ()), *sizes]) if value in sizes]
    column = replace(stand_in(by, values, len(values)), nominal=order is not None, ordered=bool(order))
    slicing = read_slicing(column, np.array([sizes[value] for value in values], float))
    return {values[at]: name for name, members in slicing.members().items() for at in members}


def laid_out(tally: Tally, layout: Layout) -> Tally:
    """With the report's places and class codes."""
    return regrouped(replace(tally, labels=layout.coding), [tally], layout.places)


def assemble(tally: Tally, layout: Layout, rankings: Mapping[Key, Ranking]) -> Summaries:
    """From a tally that is `laid_out`."""
    columns = 1 + max((key.column for key in rankings), default=-1)

    def summaries(place: Place) -> Summaries:
        group = tally.groups[place]
        models = {
            name: replace(
                group.models[name],
                task=layout.task,
                rankings=[rankings[Key(place, name, column)] for column in range(columns)],
            )
            for name in tally.setup.models
        }
        return Summaries(layout.task, layout.classes, group.rows, models, weighted=tally.setup.weight)

    whole, *places = dict.fromkeys(layout.places.values())
    slices = {
        by: {str(place.value): summaries(place) for place in places if place.by == by}
        for by in tally.setup.by
    }
    by_class = {} if layout.classes is None else tally.dropped.by_class
    return replace(summaries(whole), slices=slices, dropped=tally.dropped.rows, dropped_by_class=by_class)
