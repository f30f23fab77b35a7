"""The gaps between groups in words and tables. They state what was measured, and pass no judgement."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from steelyard.families.catalogue import GAP, RATIO
from steelyard.results.result import Fairness, Finding, ModelResult, Result
from steelyard.rows.fairness import groups_key
from steelyard.sections.fairness.build import judge_groups
from steelyard.sections.section import Evaluation, GroupResult, Section, need
from steelyard.wording import cells, numbers
from steelyard.wording.findings import Wording
from steelyard.wording.inert import plain
from steelyard.wording.phrases import capital, paragraph
from steelyard.wording.table import Mark, Table
from steelyard.wording.verdict import Line, Priority, Statements
from steelyard.wording.view import View
from steelyard.wording.words import has

if TYPE_CHECKING:
    from steelyard.drawing.subject import PlotKind

_MOST_NAMED = 3


def in_one_unit(view: View, column: Fairness, name: str) -> list[str]:
    """The keys of a model's first metric, and of the others whose gaps can be set beside its gaps."""
    first, *others = column.values[name][column.reference]
    if view.definition(first).has_unit:
        usual = {metric.key for metric in view.catalogue.gaps}
        return [first, *(key for key in others if key in usual)]
    return [first, *(key for key in others if view.definition(key).high <= 1)]


def leading_groups(column: Fairness, names: list[str], most: int) -> list[str]:
    """The groups in which these models have a clear gap, and then the largest. The reference is left out."""
    clear = [group for name in names for group in column.clear[name]]
    by_size = sorted(column.rows, key=lambda group: -column.rows[group])
    return [group for group in dict.fromkeys(clear + by_size) if group != column.reference][:most]


def _not_ruled_out(view: View, column: Fairness, name: str) -> list[str]:
    """For the least certain of the groups without a clear gap, the largest gap that the rows allow."""
    keys, widest = in_one_unit(view, column, name), []
    for group, gaps in column.models[name].items():
        sizes = {key: max(-gaps[key + GAP].low, gaps[key + GAP].high) for key in keys}
        known = [(size, group, key) for key, size in sizes.items() if math.isfinite(size)]
        if known and group not in column.clear[name]:
            widest.append(max(known))
    return [
        view.say(
            "fairness.possible",
            size=view.number(size, key),
            metric=view.metric_name(key),
            group=view.quoted_slice(group),
            count=column.rows[group],
        )
        for size, group, key in sorted(widest, reverse=True)[:_MOST_NAMED]
    ]


def _word_gap(view: View, finding: Finding) -> str:
    details: dict[str, Any] = finding.details
    title, group = details["column"], details["group"]
    column, name = view.result.fairness[title], finding.model or ""
    # Several models share one sentence, which has the first gap of each that differs in the same way.
    keys = column.clear[name][group][: 1 if view.several else None]
    alike = [other for other in view.ranked if _headline(column, other) == _headline(column, name)]

    def figure(key: str) -> str:
        metric = key.removesuffix(GAP)
        gaps = {other: _signed(view, column.models[other][group][key].value, metric) for other in alike}
        each = [
            view.say("fairness.of_model", gap=gap, model=view.quoted(other)) for other, gap in gaps.items()
        ]
        shown = view.listed(each, _MOST_NAMED, "also") if len(alike) > 1 else gaps[name]
        return view.say("fairness.figure", metric=view.metric_name(metric), gap=shown)

    found = view.say(
        "findings.group-gap.first",
        group=view.quoted_slice(group, title),
        reference=view.quoted_slice(details["reference"]),
        figures=view.listed(list(map(figure, keys))),
    )
    rest = [view.quoted_slice(other) for other in details["groups"][1:]]
    also = view.say("findings.group-gap.also", groups=view.listed(rest), count=len(rest)) if rest else ""
    return paragraph([found, also, view.say("findings.group-gap.advice")], view.lang)


def _headline(column: Fairness, name: str) -> tuple[list[str], list[str]]:
    """The groups in which a model has a clear gap, and the first gap of the first of them."""
    clear = column.clear[name]
    return list(clear), next(iter(clear.values()), [])[:1]


def _signed(view: View, value: float, key: str) -> str:
    return "+" * (value > 0) + view.number(value, key)


def _check_groups(column: Fairness, result: Result) -> None:
    others = column.rows.keys() - {column.reference}
    need(others and column.reference in column.rows, "its groups lack their reference")
    for part in (column.models, column.values, column.clear):
        need(part.keys() == result.models.keys(), "its groups lack a model")
    for name, gaps in column.models.items():
        values, clear = column.values[name], column.clear[name]
        need(
            values.keys() == column.rows.keys() and clear.keys() <= gaps.keys() == others,
            "a group is lacking",
        )
        keys = values[column.reference].keys()
        need(keys and all(own.keys() == keys for own in values.values()), "a group lacks a metric")
        needed = {key + GAP for key in keys}
        need(all(needed <= own.keys() for own in gaps.values()), "a group lacks a gap")
        need(all(own and needed.issuperset(own) for own in clear.values()), "a clear gap is unknown")


class GroupComparisons(Section):
    part = "fairness"
    wordings: ClassVar[Mapping[str, Wording]] = {"group-gap": _word_gap}

    def add(self, result: Result, evaluation: Evaluation) -> Result:
        if not evaluation.summaries.fairness:
            return result
        columns, findings = judge_groups(evaluation)
        return replace(result, fairness=columns, findings=result.findings + findings)

    def csv_groups(self, result: Result) -> Iterator[GroupResult]:
        for title, column in result.fairness.items():
            for group, count in column.rows.items():
                models = {
                    name: ModelResult(metrics=own[group] | column.models[name].get(group, {}))
                    for name, own in column.values.items()
                }
                yield GroupResult(groups_key(title), group, count, models)

    def methods(self, result: Result) -> Iterator[tuple[str, str]]:
        for column in result.fairness.values():
            for gaps in (gaps for by_group in column.models.values() for gaps in by_group.values()):
                yield from ((gap.method, key) for key, gap in gaps.items())

    def check(self, result: Result) -> None:
        for column in result.fairness.values():
            _check_groups(column, result)

    def verdict(self, view: View) -> Statements:
        """A line for the first column that has a clear gap, and details for each of a few columns."""
        columns = sorted(view.result.fairness.items(), key=lambda item: not any(item[1].clear.values()))
        told = [_statements(view, title, column) for title, column in columns[:_MOST_NAMED]]
        return [*(line for line, _ in told[:1]), *(detail for _, detail in told)]

    def tables(self, view: View) -> Iterator[Table]:
        for title, column in view.result.fairness.items():
            for name in view.featured:
                shown = leading_groups(column, [name], view.most_rows - 1)
                yield _values_table(view, title, column, name, [column.reference, *shown])
                yield _gaps_table(view, title, column, name, shown)

    def plots(self) -> Mapping[str, "PlotKind"]:
        from steelyard.sections.fairness.plots import PLOTS

        return PLOTS


def _statements(view: View, title: str, column: Fairness) -> tuple[Line, str]:
    """The first clear gap of the best model that has one, or else what the rows cannot rule out."""
    name = next((name for name in view.ranked if column.clear[name]), None)
    words = {"column": view.quoted_column(title), "reference": view.quoted_slice(column.reference)}
    if name is None:
        possible = _not_ruled_out(view, column, view.ranked[0])
        if not possible:
            return Line(Priority.NOTE, view.say("fairness.line.untested", **words)), ""
        line = Line(Priority.NOTE, view.say("fairness.line.none", **words))
        return line, view.say("fairness.verdict.none", possible=possible[0], **words)
    group, (gap, *_) = next(iter(column.clear[name].items()))
    key = gap.removesuffix(GAP)
    value, other = (column.values[name][each][key].value for each in (group, column.reference))
    times = column.models[name][group].get(key + RATIO)
    shown = numbers.alike([value, value, other], view.definition(key).has_unit)[1:]
    if times is not None:
        shown = list(numbers.percents_apart(value, other))
    words |= {"subject": view.model_name(name), "group": view.quoted_slice(group, title)}
    # A task may say in plain words what a share means. Any other gap gets a general line.
    entry = f"fairness.share.{key}" if has(f"fairness.share.{key}") else "fairness.line.gap"
    own, others = numbers.percents_apart(value, other)
    return Line(Priority.WEAKNESS, view.say(entry, value=own, other=others, **words)), view.say(
        "fairness.verdict.ratio" if times and math.isfinite(times.value) else "fairness.verdict.gap",
        metric=view.metric_name(key),
        value=shown[0],
        other=shown[1],
        ratio=f"{times.value:,.2f}" if times else "",
        **words,
    )


def _title(view: View, key: str, name: str, **words: str) -> str:
    title = view.say(f"fairness.title.{key}", **words)
    return view.say("tables.title.of_model", title=title, model=plain(name)) if view.several else title


def _values_table(view: View, title: str, column: Fairness, name: str, groups: list[str]) -> Table:
    values = column.values[name]
    header = [
        view.column_name(title),
        *view.header("rows"),
        *map(view.metric_title, values[column.reference]),
    ]
    rows = [
        [
            plain(view.slice_name(group)),
            cells.amount(column.rows[group]),
            *(view.number(own.value, key) for key, own in values[group].items()),
        ]
        for group in groups
    ]
    marks = dict.fromkeys(range(2, len(header)), Mark("bar"))
    return Table(
        "groups",
        _title(view, "values", name, column=view.quoted_column(title)),
        header,
        rows,
        model=name,
        marks=marks,
    )


def _gaps_table(view: View, title: str, column: Fairness, name: str, groups: list[str]) -> Table:
    gaps, clear = column.models[name], column.clear[name]
    header = [view.column_name(title), *(capital(view.metric_name(key)) for key in gaps[groups[0]])]
    rows = [
        [
            plain(view.slice_name(group)),
            *(
                cells.flagged(view.interval(gap, key), key in clear.get(group, ()))
                for key, gap in gaps[group].items()
            ),
        ]
        for group in groups
    ]
    notes = [view.say("fairness.note.clear")] if clear else []
    if possible := _not_ruled_out(view, column, name):
        notes.append(view.say("fairness.note.possible", possible=view.listed(possible, last="either")))
    if any(math.isnan(gap.value) for group in groups for gap in gaps[group].values()):
        notes.append(view.say("fairness.note.undefined"))
    if any(metric.key not in column.values[name][column.reference] for metric in view.catalogue.gaps):
        notes.append(view.say("fairness.note.no_threshold"))
    if len(groups) < len(gaps):
        notes.append(view.say("fairness.note.cut", shown=len(groups) + 1, total=len(column.rows)))
    heading = _title(view, "gaps", name, reference=view.quoted_slice(column.reference, title))
    marks = {
        at: Mark(reference=1 if key.endswith(RATIO) else 0, line="no_difference")
        for at, key in enumerate(gaps[groups[0]], 1)
    }
    return Table("gaps", heading, header, rows, notes, model=name, marks=marks)
