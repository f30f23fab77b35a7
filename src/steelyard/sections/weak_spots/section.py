"""Weak spots in the result, the verdict and a table."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from steelyard.results.result import Detail, Exploration, Finding, Result, WeakSpot
from steelyard.sections.section import Evaluation, Section, need
from steelyard.sections.weak_spots.wording import where, word_weak_spot
from steelyard.wording import cells, numbers
from steelyard.wording.cells import Cell
from steelyard.wording.findings import Wording
from steelyard.wording.inert import plain
from steelyard.wording.phrases import paragraph
from steelyard.wording.table import Mark, Table
from steelyard.wording.verdict import Line, Priority, Statements
from steelyard.wording.view import View

if TYPE_CHECKING:
    from steelyard.drawing.subject import PlotKind

# The key by which `require=` counts a model's spots.
WEAK_SPOTS = "weak_spots"


class WeakSpots(Section):
    part = "weak_spots"
    wordings: ClassVar[Mapping[str, Wording]] = {"weak-spot": word_weak_spot}

    def add(self, result: Result, evaluation: Evaluation) -> Result:
        if (explored := evaluation.explored) is None:
            return result
        from steelyard.sections.weak_spots.build import find_weak_spots

        spots = find_weak_spots(evaluation, explored)
        exploration = Exploration(
            columns=list(dict.fromkeys(feature.name for feature in explored.features)),
            skipped=dict(explored.skipped),
            sample=explored.sample.count if explored.sample and explored.sample.count < result.rows else None,
        )
        findings = [_finding(place, spot) for place, spot in enumerate(spots)]
        return replace(result, weak_spots=spots, explored=exploration, findings=result.findings + findings)

    def check(self, result: Result) -> None:
        for spot in result.weak_spots:
            named = {spot.model, *spot.weak, spot.rival or spot.model}
            need(
                spot.where and named <= spot.models.keys() == result.models.keys(), "a weak spot is cut short"
            )

    def verdict(self, view: View) -> Statements:
        """The line names the first spot. Without a table of spots, the details say what was skipped."""
        spots, explored = view.result.weak_spots, view.result.explored
        if explored is None:
            return []
        sample = view.say("spots.verdict.sample", rows=explored.sample) if explored.sample else ""
        if not spots:
            count = len(explored.columns)
            text = view.say(f"spots.verdict.{'none' if count else 'no_columns'}", count=count)
            return [Line(Priority.NOTE, text), *_skipped(view, explored), sample]
        first, names = spots[0], spots[0].weak or [spots[0].model]
        text = view.say(
            "verdict.weak" if first.weak or first.rival is None else "spots.verdict.lost",
            subject=view.model_list(names) if view.several else view.model_name(names[0]),
            count=len(names),
            where=view.quoted(where(view, first)),
            rival=view.quoted(first.rival),
        )
        more = view.say("spots.verdict.more", count=len(spots) - 1) if spots[1:] else ""
        return [Line(Priority.WEAKNESS, paragraph([text, more], view.lang)), sample]

    def tables(self, view: View) -> Iterator[Table]:
        spots, explored = view.result.weak_spots, view.result.explored
        if explored is None:
            return
        rows = []
        for spot in spots:
            named = [spot.model, *(name for name in (*spot.weak, spot.rival) if name and name != spot.model)]
            for name in dict.fromkeys(named):
                first = name == spot.model
                rows.append(
                    [
                        where(view, spot) if first else "",
                        *[plain(name)] * view.several,
                        cells.amount(spot.rows) if first else "",
                        _figure(view, spot, name),
                        view.number(spot.elsewhere.value, spot.metric) if first else "",
                    ]
                )
        keys = list(dict.fromkeys(spot.metric for spot in spots))
        header = [
            view.say("spots.column.where"),
            *view.header(*["model"] * view.several, "rows"),
            view.metric_title(keys[0]) if len(keys) == 1 else view.say("tables.column.value"),
            view.say("spots.column.elsewhere"),
        ]
        p = numbers.p_value(max((spot.p_adjusted for spot in spots), default=1))
        method = view.say(
            "spots.note.method", count=len(explored.columns), p=p.replace("<", "< ") if "<" in p else f"≤ {p}"
        )
        notes = [method, *_skipped(view, explored)]
        notes += [view.say("spots.note.sample", rows=explored.sample)] if explored.sample else []
        labels = len(header) - 3
        marks = {labels + 1: Mark(), labels + 2: Mark()}
        yield Table("weak_spots", view.say("spots.title"), header, rows, notes, labels=labels, marks=marks)

    def page_tables(self, view: View) -> Iterator[Table]:
        """Several models get a column each, so that a row stands alone when the table is sorted."""
        for table in self.tables(view):
            yield _across_models(view, table) if view.several and table.rows else table

    def plots(self) -> Mapping[str, "PlotKind"]:
        from steelyard.sections.weak_spots.plots import PLOTS

        return PLOTS


def count_weak_spots(result: Result, name: str) -> int | None:
    """How many spots a model is weak in, or None where no column was searched."""
    searched = result.explored is not None and result.explored.columns
    return sum(name in spot.weak for spot in result.weak_spots) if searched else None


def _finding(place: int, spot: WeakSpot) -> Finding:
    details: dict[str, Detail] = {
        "spot": place,
        "columns": list(dict.fromkeys(condition.column for condition in spot.where)),
        "rows": spot.rows,
        "metric": spot.metric,
    }
    return Finding(code="weak-spot", model=spot.model, details=details)


def _across_models(view: View, table: Table) -> Table:
    spots = view.result.weak_spots
    named = [name for spot in spots for name in (spot.model, spot.rival) if name]
    names = list(dict.fromkeys([*view.featured, *named]))
    rows = [
        [
            where(view, spot),
            cells.amount(spot.rows),
            *(cells.flagged(_figure(view, spot, name), name in spot.weak) for name in names),
        ]
        for spot in spots
    ]
    key, *others = dict.fromkeys(spot.metric for spot in spots)
    wholes = [math.nan if others else view.result.models[name].estimate(key).value for name in names]
    title = view.say("tables.title.across_models", title=table.title, metric=view.metric_name(key))
    starred = [view.say("page.weak_here")] if any(spot.weak for spot in spots) else []
    return Table(
        table.key,
        table.title if others else title,
        [table.header[0], *view.header("rows"), *map(plain, names)],
        rows,
        starred + table.notes,
        marks={at: Mark(reference=whole, line="all_rows") for at, whole in enumerate(wholes, 2)},
    )


def _figure(view: View, spot: WeakSpot, name: str) -> str:
    """A model's value in a spot, with the metric's name where the spots have different ones."""
    figure = view.interval(spot.models[name], spot.metric)
    is_mixed = any(other.metric != spot.metric for other in view.result.weak_spots)
    named = Cell(f"{view.metric_name(spot.metric)} {figure}", spot.models[name], spot.metric)
    return named if is_mixed else figure


def _skipped(view: View, explored: Exploration) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in explored.skipped.items():
        by_reason.setdefault(reason, []).append(view.quoted(name))
    return [
        view.say(f"spots.skipped.{reason}", columns=view.listed(names), count=len(names))
        for reason, names in by_reason.items()
    ]
