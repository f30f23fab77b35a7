"""The slices in words and tables, always with the worst first."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from heapq import nlargest
from typing import TYPE_CHECKING, Any, ClassVar

from steelyard.results.result import Finding, Result, Slice
from steelyard.sections.section import Evaluation, GroupResult, Section
from steelyard.sections.slices.build import judge_slices
from steelyard.wording import cells
from steelyard.wording.findings import Wording, fill
from steelyard.wording.inert import plain
from steelyard.wording.phrases import paragraph
from steelyard.wording.table import (
    Table,
    averaged_over,
    diagnostic_tables,
    part_columns,
    part_marks,
    part_title,
)
from steelyard.wording.verdict import Line, Priority, Statements
from steelyard.wording.view import View

if TYPE_CHECKING:
    from steelyard.drawing.subject import PlotKind

_MOST_NOTES = 5
_MOST_NAMED = 3


def worst_first(view: View) -> list[tuple[str, str, str]]:
    """The model, column and name of every weak slice, ordered by the metric that slices are judged by."""
    judged_by = (found.details.get("metric") for found in view.result.findings if found.code == "weak-slice")
    key = str(next(judged_by, view.result.primary))
    merits = {
        (name, column, value): view.merit(part.models[name], key)
        for column, parts in view.result.slices.items()
        for value, part in parts.items()
        for name in part.weak
        if name in part.models
    }
    return sorted(merits, key=merits.__getitem__)


def _word_weak_slice(view: View, finding: Finding) -> str:
    details: dict[str, Any] = finding.details
    # Release 0.1.0 stored the mean of the other slices as "others".
    form = next((form for form in ("ratio", "others") if form in details), "overall")
    worst = fill(view, finding, form, slice=view.quoted_slice(details["slice"], details["column"]))
    rest = view.listed([view.quoted_slice(name) for name in details.get("slices", [])[1:]])
    also = rest and view.say("findings.weak-slice.also", slices=rest)
    return paragraph([worst, also, view.say("findings.weak-slice.advice")], view.lang)


class Slices(Section):
    part = "slices"
    wordings: ClassVar[Mapping[str, Wording]] = {"weak-slice": _word_weak_slice}

    def add(self, result: Result, evaluation: Evaluation) -> Result:
        slices, findings = judge_slices(evaluation.summaries, evaluation.estimators, evaluation.selection)
        banded = {title: list(names) for title in slices if (names := evaluation.summaries.banded.get(title))}
        return replace(result, slices=slices, banded=banded, findings=result.findings + findings)

    def groups(self, result: Result) -> Iterator[GroupResult]:
        for column, slices in result.slices.items():
            yield from (GroupResult(column, value, part.rows, part.models) for value, part in slices.items())

    def verdict(self, view: View) -> Statements:
        """Models that are weak in the same places share a sentence. The worst place gets the line."""
        places: dict[str, list[str]] = {}
        for name, column, value in worst_first(view):
            places.setdefault(name, []).append(view.quoted_slice(value, column))
        sharing: dict[str, list[str]] = {}
        for name, where in places.items():
            sharing.setdefault(view.listed(where, _MOST_NAMED), []).append(name)
        sentences = [
            view.say(
                "verdict.weak",
                subject=view.model_list(names) if view.several else view.model_name(names[0]),
                count=len(names),
                where=where,
            )
            for where, names in list(sharing.items())[:_MOST_NAMED]
        ]
        return [*(Line(Priority.WEAKNESS, text) for text in sentences[:1]), *sentences[1:]]

    def tables(self, view: View) -> Iterator[Table]:
        """The weak slices come first, from the worst down, and the others follow in their own order."""
        columns, weak = part_columns(view), worst_first(view)
        for column, parts in view.result.slices.items():
            first = list(dict.fromkeys(value for _, by, value in weak if by == column))[: view.most_rows]
            sound = [value for value, part in parts.items() if not part.weak]
            largest = set(nlargest(view.most_rows - len(first), sound, key=lambda value: parts[value].rows))
            shown = {value: parts[value] for value in first + [value for value in sound if value in largest]}
            rows = [
                [
                    plain(view.slice_name(value)),
                    cells.amount(part.rows),
                    *(_marked(view, part, name, key) for _, name, key in columns),
                ]
                for value, part in shown.items()
            ]
            header = [
                view.column_name(column),
                view.say("tables.column.rows"),
                *(heading for heading, _, _ in columns),
            ]
            any_weak = any(name in part.weak for part in shown.values() for name in view.featured)
            notes = [view.say("tables.note.weak")] if any_weak else []
            notes += view.cut_note("slices", len(shown), len(parts)) + _coverage(view, shown)
            if banded := [view.quoted_column(name) for name in view.result.banded.get(column, [])]:
                notes.append(view.say("tables.note.banded", columns=view.listed(banded), count=len(banded)))
            title = part_title(view, "slices", column=view.quoted_column(column))
            yield (table := Table("slices", title, header, rows, notes, marks=part_marks(view, 2)))
            models = {value: part.models for value, part in shown.items()}
            yield from diagnostic_tables(view, table, models, column=view.quoted_column(column))

    def plots(self) -> Mapping[str, "PlotKind"]:
        from steelyard.sections.slices.plots import PLOTS

        return PLOTS


def _marked(view: View, part: Slice, name: str, key: str) -> str:
    weak = name in part.weak and key == view.result.primary
    return cells.flagged(view.cell(part.models.get(name), key), weak)


def _coverage(view: View, parts: dict[str, Slice]) -> list[str]:
    notes = [
        view.say(
            "tables.note.slice_averaged_of_model" if view.several else "tables.note.slice_averaged",
            slice=view.quoted_slice(value),
            model=view.quoted(name),
            classes=covered,
        )
        for value, part in parts.items()
        for name in view.featured
        if name in part.models and (covered := averaged_over(view, part.models[name]))
    ]
    more = len(notes) - _MOST_NOTES
    return notes[:_MOST_NOTES] + ([view.say("tables.note.more_averaged", count=more)] if more > 0 else [])
