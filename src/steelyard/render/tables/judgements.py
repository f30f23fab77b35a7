"""Tables of judgements: model against model, and model against requirement."""

from collections.abc import Iterator

from steelyard.inference.answers import Comparison
from steelyard.inference.estimate import Estimate
from steelyard.render import numbers
from steelyard.render.facts import direction, ranked, winner
from steelyard.render.inert import plain
from steelyard.render.phrases import capital, metric_name, metric_title, paragraph, requirement
from steelyard.render.tables.table import Table, View
from steelyard.render.words import say


def comparisons(view: View) -> Iterator[Table]:
    result = view.result
    rank = {name: place for place, name in enumerate(ranked(result))}
    ordered = sorted(result.comparisons, key=lambda test: test.metric != result.primary)
    # Past two models, the pairs of one metric are enough to take in at a glance.
    shown = [test for test in ordered if view.full or len(rank) == 2 or test.metric == ordered[0].metric]
    if len(shown) > view.most_rows:
        shown.sort(key=lambda test: (test.metric != result.primary, sorted([rank[test.a], rank[test.b]])))
    rows = [_comparison(view, test) for test in shown[: view.most_rows]]
    header = view.header("metric", "pair", "better", "difference", "p_adjusted")
    if view.full:
        header += view.header("p", "rows_needed")
    notes = [view.say("note.comparisons", alpha=f"{1 - result.level:.6g}")]
    notes += view.cut_note("comparisons", len(rows), len(ordered))
    yield Table("comparisons", view.say("title.comparisons"), header, rows, notes, labels=3)


def _comparison(view: View, test: Comparison) -> list[str]:
    better = winner(test, view.result)
    row = [
        metric_title(test.metric, view.lang),
        f"{plain(test.a)} − {plain(test.b)}",
        plain(better) if better else view.say("word.unclear") if direction(view.result, test.metric) else "",
        numbers.interval(Estimate(test.difference, test.low, test.high), test.metric),
        numbers.p_value(test.p_adjusted),
    ]
    needed = numbers.amount(test.rows_needed) if test.rows_needed else ""
    return [*row, numbers.p_value(test.p), needed] if view.full else row


def checks(view: View) -> Iterator[Table]:
    result = view.result
    rows = [
        [
            *([plain(check.model)] if view.several else []),
            capital(requirement(check, view.lang)),
            view.say("word.passed" if check.passed else "word.failed"),
            numbers.alike(check.metric, check.bound, check.target)[0],
        ]
        for check in result.checks
    ]
    header = view.header(*["model"] * view.several, "check", "outcome", "bound")
    notes = [view.say("note.checks", level=numbers.level(result.level))]
    doubts = dict.fromkeys((check.doubt, check.metric) for check in result.checks if check.doubt)
    notes += [
        paragraph([say(f"gate.doubt.{doubt}", view.lang, metric=metric_name(key, view.lang))], view.lang)
        for doubt, key in doubts
    ]
    yield Table("checks", view.say("title.checks"), header, rows, notes, labels=len(header) - 1)
