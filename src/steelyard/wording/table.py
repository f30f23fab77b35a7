"""A table of text and numbers, which the terminal, Markdown and the page each lay out in their own way."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal, NamedTuple

from steelyard.inference.estimate import Estimate
from steelyard.results.result import ModelResult
from steelyard.wording.cells import amount, with_best
from steelyard.wording.inert import plain
from steelyard.wording.view import View

_MOST_OPEN_ROWS = 25


class Mark(NamedTuple):
    """What the page draws with each number of a column: a dot on its interval, or a bar from zero.

    A "shade" colours the cell by its share of the row, as in a confusion matrix. `reference` is a value to
    draw a line at, and `line` says what that value is.
    """

    kind: Literal["interval", "bar", "shade"] = "interval"
    reference: float = math.nan
    line: Literal["", "no_difference", "all_rows"] = ""


@dataclass(frozen=True)
class Table:
    """The first `labels` columns are text and the rest numbers, each of which is a `Cell`.

    `remarks` explain the rows, given room. `model` names the one model that the table is of, if there is one.
    `page` is how the page shows it, and `marks` has what the page draws in a column, by the column's index.
    `part` names the part of the page for it, in place of its section's part or its model's.
    """

    key: str
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    labels: int = 1
    model: str | None = None
    remarks: list[str] = field(default_factory=list)
    page: Literal["open", "folded", "absent"] = "open"
    marks: Mapping[int, Mark] = field(default_factory=dict)
    part: str = ""

    def folded_if_long(self) -> "Table":
        return replace(self, page="folded") if len(self.rows) > _MOST_OPEN_ROWS else self

    def without(self, columns: Collection[int]) -> "Table":
        kept = [at for at in range(len(self.header)) if at not in columns]
        return replace(
            self,
            header=[self.header[at] for at in kept],
            rows=[[row[at] for at in kept] for row in self.rows],
            labels=sum(at < self.labels for at in kept),
            marks={place: self.marks[at] for place, at in enumerate(kept) if at in self.marks},
        )


def estimates_table(
    view: View, key: str, by_model: Mapping[str, Mapping[str, Estimate]], first: Sequence[str] = ()
) -> Table:
    """A table with a figure in each row and a model in each column."""
    figures = dict.fromkeys([*first, *(figure for own in by_model.values() for figure in own)])
    rows = [
        [
            view.metric_title(one),
            *with_best(
                [view.interval(own[one], one) if one in own else "" for own in by_model.values()],
                view.direction(one),
            ),
        ]
        for one in figures
    ]
    header = view.header("metric") + ([*map(plain, by_model)] if view.several else view.header("value"))
    return Table(key, view.say(f"tables.title.{key}"), header, rows)


def across_models(
    view: View, key: str, heading: str, metric: str, parts: Mapping[str, Mapping[str, Estimate]]
) -> Table:
    """One metric with a class or a label in each row, and a model in each column.

    `parts` has the estimates by `str(label)` and then by model, in the order of the rows.
    """
    result = view.result
    places = {str(label): at for at, label in enumerate(result.labels)}
    rows = [
        [
            plain(result.names[places[label]]),
            *with_best(
                [view.interval(own[name], metric) if name in own else "" for name in view.featured], 1
            ),
            amount(result.support[places[label]]),
        ]
        for label, own in islice(parts.items(), view.most_rows)
    ]
    title = view.say(
        "tables.title.across_models",
        title=view.say(f"tables.title.{key}"),
        metric=view.say(f"names.metric.{metric}"),
    )
    header = [heading, *map(plain, view.featured), *view.header("rows")]
    notes = [view.say("tables.note.worst_first", model=view.quoted(view.ranked[0]))]
    notes += view.cut_note(key, len(rows), len(parts))
    marks = dict.fromkeys(range(1, len(header) - 1), Mark())
    return Table(f"{key}_across_models", title, header, rows, notes, marks=marks, part=key)


def part_columns(view: View) -> list[tuple[str, str, str]]:
    """The heading, model and metric of each column, in a table whose lines are parts of the rows.

    They are a few metrics of one model, or the verdict's metric of several.
    """
    if view.several:
        return [(plain(name), name, view.result.primary) for name in view.featured]
    (name,) = view.featured
    return [(view.metric_title(key), name, key) for key in view.headline]


def part_marks(view: View, start: int) -> dict[int, Mark]:
    """The marks of those columns, of which the first is at `start`. A line shows the value on all rows."""
    return {
        at: Mark(reference=view.result.models[name].estimate(key).value, line="all_rows")
        for at, (_, name, key) in enumerate(part_columns(view), start)
    }


def part_title(view: View, key: str, **values: str) -> str:
    """The title of such a table, which names the metric where the columns name the models."""
    entry = f"tables.title.{key}_of_metric" if view.several else f"tables.title.{key}"
    return view.say(entry, metric=view.metric_name(view.result.primary), **values)


def diagnostic_tables(
    view: View, table: Table, parts: Mapping[str, Mapping[str, ModelResult]], **values: str
) -> Iterator[Table]:
    """A table for each diagnostic of the `parts`, which are the lines of a table of slices or periods."""
    for key in (figure.key for figure in view.catalogue.of_groups):
        if any(key in models[name].diagnostics for models in parts.values() for name in view.featured):
            title = view.say(f"tables.title.{table.key}_of_metric", metric=view.metric_name(key), **values)
            names = map(plain, view.featured) if view.several else [view.metric_title(key)]
            rows = [
                [*line[:2], *(view.cell(models[name], key) for name in view.featured)]
                for line, models in zip(table.rows, parts.values(), strict=True)
            ]
            note = view.say(f"tables.note.{key}")
            yield Table(f"{table.key}_{key}", title, [*table.header[:2], *names], rows, [note], page="folded")


def averaged_over(view: View, model: ModelResult) -> str:
    """The classes that a model's averages cover, where that is not all of them."""
    if model.averaged is None or len(model.averaged) == len(view.result.labels):
        return ""
    return view.class_list(model.averaged)
