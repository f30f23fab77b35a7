"""Paired tests of the models, their table, and the sentence that says which model is better."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from steelyard.inference.answers import Comparison
from steelyard.inference.estimate import Estimate
from steelyard.results.result import Finding, Result
from steelyard.sections.comparisons.paired import paired_tests, why_unpaired
from steelyard.sections.section import Evaluation, Section
from steelyard.tasks.registry import TASKS
from steelyard.wording import cells
from steelyard.wording.inert import plain
from steelyard.wording.phrases import name_of_test
from steelyard.wording.table import Mark, Table
from steelyard.wording.verdict import (
    Line,
    Priority,
    Statements,
    largest_p,
    names_of_tests,
    rivals_named,
    tests_of,
)
from steelyard.wording.view import View

if TYPE_CHECKING:
    from steelyard.drawing.subject import PlotKind


class Comparisons(Section):
    part = "comparison"

    def add(self, result: Result, evaluation: Evaluation) -> Result:
        if len(result.models) < 2 or evaluation.options.settings.interval == "none":
            return result
        if reason := why_unpaired(evaluation):
            return replace(
                result, findings=[*result.findings, Finding(code="left-out", details={"what": reason})]
            )
        estimators, keys = list(evaluation.estimators.values()), evaluation.selection.compared
        lacking = [key for key in keys if not estimators[0].metrics[key].has_function]
        findings = [Finding(code="left-out", details={"what": "function", "metric": key}) for key in lacking]
        tests = paired_tests(
            estimators, [key for key in keys if key not in lacking], evaluation.options.settings
        )
        return replace(result, comparisons=tests, findings=[*result.findings, *findings])

    def methods(self, result: Result) -> Iterator[tuple[str, str]]:
        return ((test.method, test.metric) for test in result.comparisons)

    def verdict(self, view: View) -> Statements:
        best = view.ranked[0]
        is_defined = not math.isnan(view.standing(best).value)
        said = _contest(view, best) if view.several and is_defined else []
        if len(view.ranked) == 2 and any(map(view.result.is_champion, view.ranked)):
            # The headline has already set these two against each other.
            return [each for each in said if isinstance(each, str)]
        return said

    def tables(self, view: View) -> Iterator[Table]:
        tests, key = view.result.comparisons, view.result.ranked_by
        if tests and not view.full and len(view.ranked) > 2:
            # Past two models, the pairs of one metric are enough to take in at a glance.
            first = min(tests, key=lambda test: test.metric != key)
            tests = [test for test in tests if test.metric == first.metric]
        yield _table(view, tests, len(view.result.comparisons))

    def page_tables(self, view: View) -> Iterator[Table]:
        """Past two models, the best one's tests on the verdict's metric show, and all can be unfolded."""
        (every,) = self.tables(view)
        leading = list(tests_of(view, view.ranked[0], view.result.ranked_by).values())
        if len(view.ranked) > 2 and 0 < len(leading) < len(view.result.comparisons):
            yield _without_repeats(view, _table(view, leading, len(leading)))
            every = replace(every, title=view.say("page.every_test"), page="folded")
        yield _without_repeats(view, every)

    def plots(self) -> Mapping[str, "PlotKind"]:
        from steelyard.sections.comparisons.plots import PLOTS

        return PLOTS


def _table(view: View, tests: list[Comparison], total: int) -> Table:
    """The tests on the verdict's metric come first. Of too many, those of the best models are shown."""
    result, rank = view.result, {name: place for place, name in enumerate(view.ranked)}
    if len(tests) > view.most_rows:
        tests = sorted(tests, key=lambda test: sorted([rank[test.a], rank[test.b]]))
    shown = sorted(tests, key=lambda test: test.metric != result.ranked_by)[: view.most_rows]
    header = view.header("metric", "pair", "better", "difference", "p_adjusted", "test")
    if view.full:
        header += view.header("p", "rows_needed")
    notes = [view.say("tables.note.comparisons", alpha=f"{1 - result.level:.6g}")]
    notes += view.cut_note("comparisons", len(shown), total)
    rows = [_comparison(view, test) for test in shown]
    title, marks = view.say("tables.title.comparisons"), {3: Mark(reference=0, line="no_difference")}
    return Table("comparisons", title, header, rows, notes, labels=3, marks=marks)


def _without_repeats(view: View, table: Table) -> Table:
    """Move the pair of two models to the title, and leave out raw p-values that the adjusted ones repeat."""
    pair, adjusted, raw = map(table.header.index, view.header("pair", "p_adjusted", "p"))
    repeats = [raw] if all(row[raw] == row[adjusted] for row in table.rows) else []
    if len(view.ranked) == 2 and table.rows:
        table = replace(table, title=view.say("page.tests_of_pair", pair=table.rows[0][pair]))
        repeats.append(pair)
    return table.without(repeats)


def _comparison(view: View, test: Comparison) -> list[str]:
    better = view.winner(test)
    row = [
        view.metric_title(test.metric),
        f"{plain(test.a)} − {plain(test.b)}",
        plain(better) if better else view.say("tables.word.unclear") if view.direction(test.metric) else "",
        view.interval(Estimate(test.difference, test.low, test.high), test.metric),
        cells.p_value(test.p_adjusted),
        name_of_test(test.method, view.lang),
    ]
    needed = cells.amount(test.rows_needed) if test.rows_needed else ""
    return [*row, cells.p_value(test.p), needed] if view.full else row


def _contest(view: View, leader: str) -> Statements:
    """The leader against its rivals. It beats only those that the adjusted p says it does."""
    result = view.result
    tests = tests_of(view, leader, result.ranked_by)
    if not tests:
        return [Line(Priority.COMPARISON, view.say("verdict.contest.untested", count=len(result.models)))]
    beaten = [name for name, test in tests.items() if view.winner(test) == leader]
    rivals = [name for name in tests if name not in beaten]
    needed = [tests[name].rows_needed for name in rivals]
    is_known = needed and None not in needed
    words = {
        "leader": view.quoted(leader),
        "metric": view.metric_name(result.ranked_by),
        "beaten": rivals_named(view, beaten),
        "rivals": rivals_named(view, rivals),
        "more": view.say("verdict.contest.more", rows=max(filter(None, needed))) if is_known else "",
    }
    names = names_of_tests(view, [tests[name] for name in rivals])
    undecided = view.say("verdict.contest.open_test", test=names, **words) if rivals else ""
    if not beaten:
        return [Line(Priority.COMPARISON, view.say("verdict.contest.open", **words)), undecided]
    if qualified := TASKS[result.task].qualified_win(view, leader, beaten):
        return [*qualified, undecided]
    return [
        Line(Priority.COMPARISON, view.say(f"verdict.contest.{'partly' if rivals else 'won'}", **words)),
        view.say("verdict.contest.won_test", p=largest_p(view, [tests[name] for name in beaten]), **words),
        undecided,
    ]
