"""What the gate says: which rule failed, by how much, and whether more rows could pass it."""

import math
from itertools import groupby

from steelyard.results.result import Check
from steelyard.wording import cells, numbers
from steelyard.wording.cells import Cell
from steelyard.wording.inert import plain
from steelyard.wording.phrases import capital
from steelyard.wording.table import Table
from steelyard.wording.verdict import Line, Priority
from steelyard.wording.view import View

_MOST_NAMED = 2


def _by_rule(checks: list[Check]) -> list[list[Check]]:
    """The checks of each rule and model, from the worst down. With `in each`, every slice has one."""

    def rule(check: Check) -> object:
        where = check.column if check.each else id(check)
        return check.model, check.metric, check.operator, check.target, check.versus, where

    def worst_first(check: Check) -> tuple[bool, bool, float]:
        short_by = _short_by(check, check.bound)
        return check.passed, check.outlook != "falls-short", math.inf if math.isnan(short_by) else -short_by

    return [sorted(group, key=worst_first) for _, group in groupby(checks, rule)]


def _short_by(check: Check, value: float) -> float:
    return check.target - value if check.operator[0] == ">" else value - check.target


def _has_several(view: View) -> bool:
    return len({check.model for check in view.result.checks}) > 1


def gate_lines(view: View) -> list[Line]:
    rules = _by_rule(view.result.checks)
    failed = [own for own in rules if not own[0].passed]
    # One rule that more rows would not pass decides whether to gather them, so it is told first.
    failed.sort(key=lambda own: own[0].outlook != "falls-short")
    if not failed:
        return [Line(Priority.PASSED, view.say("verdict.checks.passed", count=len(rules)))] if rules else []
    if len(failed) > _MOST_NAMED:
        which = view.say("verdict.checks.many_failed", count=len(failed), check=_failure(view, failed[0]))
    else:
        names = view.listed([_failure(view, own) for own in failed], last="also")
        which = view.say("verdict.checks.failed", count=len(failed), checks=names)
    is_alone = sum(not check.passed for check in view.result.checks) == 1
    subject = view.say("verdict.it" if is_alone else "gate.first")
    return [Line(Priority.GATE, which), Line(Priority.GATE, _why(view, failed[0][0], subject))]


def _failure(view: View, own: list[Check]) -> str:
    text = _rule(view, own[0])
    if own[0].each and (others := sum(not check.passed for check in own[1:])):
        text = view.say("gate.rule.and_others", check=text, count=others)
    if _has_several(view):
        return view.say("verdict.checks.of", check=text, model=view.quoted(own[0].model))
    return text


def _why(view: View, check: Check, subject: str) -> str:
    if check.outlook is None or check.doubt is not None:
        return view.say(f"gate.why.{check.doubt}", subject=subject) if check.doubt else ""
    form: str = check.outlook
    measured = check.value if form == "falls-short" else check.bound
    if check.versus == "no_drop":
        form = "fell"
    elif form == "falls-short" and not _short_by(check, measured):
        form = "no-room"
    elif check.rows_needed is not None:
        form = "rows-in-slice" if check.each else "rows"
    size = _number(view, check, abs(_short_by(check, measured)))
    return view.say(f"gate.why.{form}", subject=subject, size=size, rows=check.rows_needed)


def _number(view: View, check: Check, value: float) -> Cell:
    """A number with enough digits to tell it from the target."""
    has_unit = view.definition(check.metric).has_unit
    return Cell(numbers.alike([value, check.target], has_unit)[0], value, check.metric)


def _rule(view: View, check: Check) -> str:
    """The rule in words. One that failed in a group names that group."""
    metric = view.metric_name(check.metric)
    text = f"{metric} {check.operator} {numbers.cutoff(check.target)}"
    if check.versus == "no_drop":
        text = view.say(f"gate.rule.{'no_drop' if check.operator[0] == '>' else 'no_rise'}", metric=metric)
    elif check.versus:
        margin = f" {'+' if check.target > 0 else '-'} {numbers.cutoff(abs(check.target))}"
        text = view.say("gate.rule.champion", metric=metric, sign=check.operator)
        text += margin if check.target else ""
    if check.group is None or (check.passed and not check.each):
        return text
    if check.passed:
        return view.say("gate.rule.in_each", check=text, column=view.quoted_column(check.column or ""))
    entry = "gate.rule.in_slice" if check.each else "fairness.worst"
    return view.say(entry, check=text, group=view.quoted_slice(check.group, check.column))


def checks_table(view: View) -> Table:
    """A rule with `in each` shows its failed slices or, where it passed, the one that came nearest."""
    result, several = view.result, _has_several(view)
    rules = [[check for check in own if not check.passed] or own[:1] for own in _by_rule(result.checks)]
    shown = [check for own in rules for check in own[: view.most_rows]]
    any_failed = not all(check.passed for check in shown)
    rows = [
        [
            *[plain(check.model)] * several,
            capital(_rule(view, check)),
            cells.stressed(
                view.say("tables.word.passed" if check.passed else "tables.word.failed"), not check.passed
            ),
            _number(view, check, check.value),
            _number(view, check, check.bound),
            *[_rows_to_pass(view, check)] * any_failed,
        ]
        for check in shown
    ]
    header = view.header(
        *["model"] * several, "check", "outcome", "value", "bound", *["rows_to_pass"] * any_failed
    )
    notes = _notes(view, shown) + view.cut_note("checks", len(shown), sum(map(len, rules)))
    return Table("checks", view.say("tables.title.checks"), header, rows, notes, labels=2 + several)


def _rows_to_pass(view: View, check: Check) -> str:
    if check.rows_needed is not None:
        return cells.amount(check.rows_needed)
    return view.say(f"gate.outlook.{check.outlook}") if check.outlook else ""


def _notes(view: View, checks: list[Check]) -> list[str]:
    applying = {
        "checks": any(check.versus != "no_drop" for check in checks),
        "checks_champion": any(check.versus for check in checks),
        "checks_no_drop": any(check.versus == "no_drop" for check in checks),
        "checks_each": any(check.each and check.passed for check in checks),
        "checks_dropped": any(check.each for check in checks) and view.result.dropped,
        "checks_rows": any(check.rows_needed for check in checks),
    }
    level = numbers.level(view.result.level)
    notes = [view.say(f"tables.note.{key}", level=level) for key, applies in applying.items() if applies]
    doubts = dict.fromkeys((check.doubt, check.metric) for check in checks if check.doubt)
    return notes + [view.say(f"gate.doubt.{doubt}", metric=view.metric_name(key)) for doubt, key in doubts]
