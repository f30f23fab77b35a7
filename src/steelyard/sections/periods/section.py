"""The periods in words and in a table, in time order."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from steelyard.results.result import Finding, Period, Result, Time
from steelyard.sections.periods.changes import DROP, POPULATION, PREVALENCE
from steelyard.sections.periods.judging import with_periods
from steelyard.sections.periods.outputs import FLAGGED, PSI
from steelyard.sections.section import Evaluation, GroupResult, Section, need
from steelyard.wording import cells, numbers
from steelyard.wording.cells import Cell
from steelyard.wording.findings import Wording, fill
from steelyard.wording.inert import plain
from steelyard.wording.phrases import capital, paragraph
from steelyard.wording.table import Table, diagnostic_tables, part_columns, part_title
from steelyard.wording.verdict import Line, Priority, Statements
from steelyard.wording.view import View

if TYPE_CHECKING:
    from steelyard.drawing.subject import PlotKind

_CODES = (DROP, PREVALENCE, POPULATION)
_MOST_NAMED = 3


def dated(result: Result, code: str) -> list[Finding]:
    """The findings of one kind of change."""
    return [found for found in result.findings if found.code == code and "since" in found.details]


def _shift_of_truth(view: View, details: dict[str, Any]) -> str:
    since = plain(details["since"])
    if "label" not in details:
        before, after = numbers.alike([details["before"], details["after"]], has_unit=True)
        return view.say("periods.mean", since=since, before=before, after=after)
    before, after = numbers.percents_apart(details["before"], details["after"])
    return view.say(
        "periods.share", label=view.class_name(details["label"]), since=since, before=before, after=after
    )


def _span(view: View, details: dict[str, Any]) -> str:
    since, until = details["since"], details.get("until")
    form = "since" if until is None else "in" if until == since else "until"
    return view.say(f"periods.span.{form}", since=plain(since), until=plain(until))


def _size(view: View, details: dict[str, Any]) -> str:
    if PSI in details:
        form = "index" if details["worst"] == details["since"] else "index_in"
        return view.say(f"periods.{form}", psi=view.number(details[PSI], PSI), worst=plain(details["worst"]))
    has_unit = view.definition(details["metric"]).has_unit
    before, after = numbers.alike([details["before"], details["after"]], has_unit)
    return view.say("periods.from_to", before=before, after=after)


def _change(view: View, code: str, brief: bool = False) -> str:
    """One sentence for all the models that share a kind of change. A `brief` one omits several sizes."""
    found = sorted(dated(view.result, code), key=lambda one: view.ranked.index(one.model) if one.model else 0)
    if code == PREVALENCE:
        return _shift_of_truth(view, found[0].details)
    spans, sizes = ([word(view, one.details) for one in found] for word in (_span, _size))
    form = "apart" if len(set(spans)) > 1 else "brief" if brief and len(found) > 1 else "shared"
    if form == "apart":
        sizes = [
            view.say("periods.sized_span", size=size, span=span)
            for size, span in zip(sizes, spans, strict=True)
        ]
    if view.several:
        sizes = [
            view.say("periods.of_model", model=view.quoted(one.model), size=size)
            for one, size in zip(found, sizes, strict=True)
        ]
    subject = view.metric_name(str(found[0].details["metric"])) if code == DROP else _outputs(view)
    words = {"subject": subject, "span": spans[0], "sizes": view.listed(sizes, _MOST_NAMED, "also")}
    return view.say(f"periods.{code}.{form}", **words)


def _outputs(view: View) -> str:
    """What PSI is of."""
    scored = all(model.curves.score for model in view.result.models.values())
    return view.say(f"periods.what.{'scores' if scored else 'predictions'}")


def _word_change(view: View, finding: Finding) -> str:
    if "since" not in finding.details:  # This is a shift of all the scores together, from `reference=`.
        return fill(view, finding)
    advice = "mean" if finding.code == PREVALENCE and "label" not in finding.details else finding.code
    return paragraph(
        [_change(view, finding.code, brief=True), view.say(f"periods.advice.{advice}")], view.lang
    )


def _decay(view: View, time: Time) -> Line:
    """Which models have got worse, and when, or else how far that could be tested."""
    result = view.result
    spans = {found.model: _span(view, found.details) for found in dated(result, DROP)}
    if fallen := [name for name in view.ranked if name in spans]:
        names = [name for name in fallen if spans[name] == spans[fallen[0]]]
        subject = view.model_list(names) if view.several else view.model_name(names[0])
        text = view.say("periods.decay", subject=subject, count=len(names), span=spans[names[0]])
        return Line(Priority.SERIOUS, text)
    if len(result.periods) == 1:
        text = view.say("periods.single", period=plain(*result.periods))
    elif DROP not in time.tested:
        text = view.say("periods.untested") if view.has_intervals else ""
    elif time.tested_until:
        text = view.say("periods.untested_after", period=plain(time.tested_until))
    else:
        text = view.say("periods.no_decay")
    return Line(Priority.NOTE, text)


class Periods(Section):
    part = "periods"
    wordings: ClassVar[Mapping[str, Wording]] = dict.fromkeys(_CODES, _word_change)

    def add(self, result: Result, evaluation: Evaluation) -> Result:
        timeline = evaluation.summaries.timeline
        return result if timeline is None else with_periods(result, evaluation, timeline)

    def groups(self, result: Result) -> Iterator[GroupResult]:
        column = result.time.column if result.time else None
        return (
            GroupResult(column, name, period.rows, period.models) for name, period in result.periods.items()
        )

    def check(self, result: Result) -> None:
        need((result.time is None) == (not result.periods), "its periods lack their column")
        dated = [finding.details for finding in result.findings if "since" in finding.details]
        need(all(str(details["since"]) in result.periods for details in dated), "a change has no period")

    def verdict(self, view: View) -> Statements:
        """Lines on whether the model has got worse. The details have each change, and what stayed steady."""
        result, time = view.result, view.result.time
        if time is None:
            return []
        sentences = [_change(view, code) for code in _CODES if dated(result, code)]
        subjects = {
            PREVALENCE: view.say(f"periods.what.{'mix' if result.labels else 'mean'}"),
            POPULATION: _outputs(view),
        }
        steady = [code for code in _CODES if code in time.tested and not dated(result, code)]
        shifts = view.listed([subjects[code] for code in steady if code != DROP], last="either")
        metric = view.metric_name(time.metric or result.primary)
        if steady:
            form = "shift" if DROP not in steady else "both" if shifts else "drop"
            sentences.append(view.say(f"periods.steady.{form}", metric=metric, shifts=shifts))
        pending = view.say("periods.pending", count=time.pending) if time.pending else ""
        return [_decay(view, time), Line(Priority.NOTE, pending), *sentences]

    def tables(self, view: View) -> Iterator[Table]:
        """Of too many periods, the latest are shown."""
        result, time = view.result, view.result.time
        if time is None:
            return
        names = list(result.periods)
        drops = {found.model: names.index(str(found.details["since"])) for found in dated(result, DROP)}
        columns = part_columns(view)[: None if view.full or view.several else 2]
        having = {
            key
            for period in result.periods.values()
            for name in view.featured
            for key in period.models[name].diagnostics
        }
        # On a screen, several models leave room for these only where they have something to tell.
        is_telling = dated(result, POPULATION) or any(period.unlabelled for period in result.periods.values())
        figures = [
            key for key in (FLAGGED, PSI) if key in having and (view.full or is_telling or not view.several)
        ]
        truth = _truth_heading(view)
        rows = []
        for at, (period, part) in list(enumerate(result.periods.items()))[-2 * view.most_rows :]:
            fallen = [name for name, since in drops.items() if part.rows and at >= since]
            metrics = [
                cells.flagged(view.cell(part.models[name], key), name in fallen and key == result.primary)
                for _, name, key in columns
            ]
            outputs = [_figures(view, part, key) for key in figures]
            rows.append(
                [
                    plain(period),
                    cells.amount(part.rows + part.unlabelled),
                    *[_truth(view, part)] * bool(truth),
                    *metrics,
                    *outputs,
                ]
            )
        header = [
            view.column_name(time.column),
            view.say("tables.column.rows"),
            *filter(None, [truth]),
            *(title for title, _, _ in columns),
        ]
        header += [view.say(f"periods.column.{key}") for key in figures]
        notes = _notes(view, time, bool(drops.keys() & view.featured), PSI in figures) + view.cut_note(
            "periods", len(rows), len(names)
        )
        if figures and view.several:
            notes.append(view.say("periods.note.each_model"))
        yield (table := Table("periods", part_title(view, "periods"), header, rows, notes))
        yield from diagnostic_tables(
            view, table, {name: result.periods[name].models for name in names[-len(rows) :]}
        )

    def page_tables(self, view: View) -> Iterator[Table]:
        return map(Table.folded_if_long, self.tables(view))

    def plots(self) -> Mapping[str, "PlotKind"]:
        from steelyard.sections.periods.plots import PLOTS

        return PLOTS


def _followed_class(result: Result) -> Any:
    """The class whose share the table shows: the positive one, or one that has shifted."""
    return next((found.details.get("label") for found in dated(result, PREVALENCE)), result.positive)


def _truth_heading(view: View) -> str:
    if not view.result.labels:
        has_truth = any(period.mean_truth for period in view.result.periods.values())
        return view.say("periods.column.mean") if has_truth else ""
    label = _followed_class(view.result)
    if label is None or label == view.result.positive:
        return "" if label is None else view.say("periods.column.positives")
    return capital(view.class_name(label))


def _truth(view: View, period: Period) -> str:
    if period.mean_truth is not None:
        return cells.number(period.mean_truth.value, has_unit=True)
    share = period.shares.get(str(_followed_class(view.result)))
    return numbers.UNDEFINED if share is None else Cell(f"{share.value:.1%}", share.value)


def _figures(view: View, period: Period, key: str) -> str:
    """A figure of the models' outputs. Several models share the cell, which then holds only text."""
    figures = [_figure(view, period, name, key) for name in view.featured]
    return " / ".join(figures) if view.several else figures[0]


def _figure(view: View, period: Period, name: str, key: str) -> str:
    value = period.models[name].estimate(key).value
    return (
        Cell(f"{value:.1%}", value, key)
        if key == FLAGGED and not math.isnan(value)
        else view.number(value, key)
    )


def _notes(view: View, time: Time, fallen: bool, has_psi: bool) -> list[str]:
    notes = [view.say("periods.note.fallen")] if fallen else []
    if time.reference and has_psi:
        ends = dict.fromkeys([time.reference[0], time.reference[-1]])
        notes.append(view.say("periods.note.reference", periods=plain(" – ".join(ends))))
    if unlabelled := sum(period.unlabelled for period in view.result.periods.values()):
        notes.append(view.say("periods.note.unlabelled", count=unlabelled))
    if time.untested:
        notes.append(view.say("periods.note.untested", periods=view.listed(list(map(plain, time.untested)))))
    if view.has_intervals:
        notes.append(
            view.say(f"periods.note.{'blocks' if time.blocks else 'no_blocks'}", count=time.blocks or 0)
        )
    return notes
