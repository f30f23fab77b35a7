"""The gate's checks in the result, in the verdict and in a table."""

from collections.abc import Iterator
from dataclasses import replace

from steelyard.results.result import Check, Result
from steelyard.sections.dropped.section import dropped_share
from steelyard.sections.gate.checks import checks
from steelyard.sections.section import Evaluation, Section
from steelyard.sections.weak_spots.section import count_weak_spots
from steelyard.wording import numbers
from steelyard.wording.cells import Cell
from steelyard.wording.inert import plain
from steelyard.wording.phrases import capital
from steelyard.wording.table import Table
from steelyard.wording.verdict import Line, Priority, Statements
from steelyard.wording.view import View


class Gate(Section):
    part = "top"

    def add(self, result: Result, evaluation: Evaluation) -> Result:
        dropped = dropped_share(evaluation.summaries, evaluation.sample).share
        by_model = (
            checks(name, evaluation, dropped, count_weak_spots(result, name)) for name in evaluation.models
        )
        return replace(result, checks=[check for own in by_model for check in own])

    def verdict(self, view: View) -> Statements:
        failed = [
            view.say("verdict.checks.of", check=_requirement(view, check), model=view.quoted(check.model))
            if view.several
            else _requirement(view, check)
            for check in view.result.checks
            if not check.passed
        ]
        if failed:
            text = view.say("verdict.checks.failed", count=len(failed), checks=view.listed(failed, 3, "also"))
        else:
            text = view.say("verdict.checks.passed", count=len(view.result.checks))
        return [Line(Priority.GATE, text)] if view.result.checks else []

    def tables(self, view: View) -> Iterator[Table]:
        result = view.result
        rows = [
            [
                *([plain(check.model)] if view.several else []),
                capital(_requirement(view, check)),
                view.say("tables.word.passed" if check.passed else "tables.word.failed"),
                Cell(
                    numbers.alike([check.bound, check.target], view.definition(check.metric).has_unit)[0],
                    check.bound,
                    check.metric,
                ),
            ]
            for check in result.checks
        ]
        header = view.header(*["model"] * view.several, "check", "outcome", "bound")
        notes = [view.say("tables.note.checks", level=numbers.level(result.level))]
        doubts = dict.fromkeys((check.doubt, check.metric) for check in result.checks if check.doubt)
        notes += [view.say(f"gate.doubt.{doubt}", metric=view.metric_name(key)) for doubt, key in doubts]
        yield Table("checks", view.say("tables.title.checks"), header, rows, notes, labels=len(header) - 1)


def _requirement(view: View, check: Check) -> str:
    text = f"{view.metric_name(check.metric)} {check.operator} {numbers.cutoff(check.target)}"
    if check.passed or check.group is None:
        return text
    return view.say("fairness.worst", check=text, group=view.quoted_slice(check.group, check.column))
