"""A table of text and numbers, which the terminal, Markdown and the page each lay out in their own way."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from steelyard.inference.estimate import Estimate
from steelyard.results.result import ModelResult
from steelyard.wording.cells import with_best
from steelyard.wording.inert import plain
from steelyard.wording.view import View

_MOST_OPEN_ROWS = 25


class Mark(NamedTuple):
    """What the page draws with each number of a column: a bar from zero, or a dot on its interval.

    The marks of one metric in a table share a scale. `reference` is a value to draw a line at, such as zero.
    """

    kind: Literal["bar", "interval"] = "interval"
    reference: float = math.nan


@dataclass(frozen=True)
class Table:
    """The first `labels` columns are text and the rest numbers, each of which is a `Cell`.

    `remarks` explain the rows, given room. `model` names the one model that the table is of, if there is one.
    `page` is how the page shows it, and `marks` has what the page draws in a column, by the column's index.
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

    def folded_if_long(self) -> "Table":
        return replace(self, page="folded") if len(self.rows) > _MOST_OPEN_ROWS else self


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
        at: Mark(reference=view.result.models[name].estimate(key).value)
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
            yield Table(f"{table.key}_{key}", title, [*table.header[:2], *names], rows, [note])


def averaged_over(view: View, model: ModelResult) -> str:
    """The classes that a model's averages cover, where that is not all of them."""
    if model.averaged is None or len(model.averaged) == len(view.result.labels):
        return ""
    return view.class_list(model.averaged)
