"""The change against the champion: in the result, at the head of the verdict, and in tables."""

import math
from collections.abc import Iterator
from dataclasses import replace

from steelyard.errors import InputError
from steelyard.inference.estimate import Estimate
from steelyard.results.result import Champion, Change, ChangeOutcome, Incomparable, Result
from steelyard.sections.champion.challenge import Challenge
from steelyard.sections.champion.differences import Difference, Identical
from steelyard.sections.gate.against_champion import champion_checks, incomparable
from steelyard.sections.section import Evaluation, Section, need
from steelyard.wording import cells, numbers
from steelyard.wording.inert import plain
from steelyard.wording.table import Mark, Table
from steelyard.wording.verdict import Line, Priority, Statements
from steelyard.wording.view import View

_MOST_TOLD = 3


class AgainstChampion(Section):
    part = "top"

    def conclude(self, result: Result, evaluation: Evaluation) -> Result:
        given = evaluation.options.champion
        if given is None:
            return result
        challenge = Challenge.of(result, evaluation)
        result = replace(result, checks=[*result.checks, *champion_checks(challenge)])
        keys, left_out = _compared(challenge)
        changes = [_change(challenge, result, name, key) for key in keys for name in challenge.challengers]
        # Where a row is predicted several times, a count of predictions would pass for one of rows.
        by_row = {
            name: each if result.predictions is None else replace(each, mended=None, broken=None)
            for name, each in challenge.by_row.items()
        }
        champion = Champion(
            name=challenge.name,
            paired=challenge.is_paired,
            file=given.path.name if given.path and not challenge.is_paired else None,
            rows=challenge.home.rows,
            changes=changes,
            by_row=by_row,
            left_out=left_out,
        )
        return replace(result, champion=champion)

    def methods(self, result: Result) -> Iterator[tuple[str, str]]:
        if result.champion and not result.champion.paired:
            yield from ((change.method, change.metric) for change in result.champion.changes)

    def check(self, result: Result) -> None:
        if champion := result.champion:
            named = {change.model for change in champion.changes} | champion.by_row.keys()
            need(champion.changes and named <= result.models.keys(), "it speaks of a model that it lacks")

    def verdict(self, view: View) -> Statements:
        champion = view.result.champion
        if champion is None:
            return []
        first, *others = leading_changes(view, champion)
        return [
            Line(Priority.CHAMPION, _headline(view, champion, first)),
            Line(Priority.COMPARISON, _mends(view, champion, first.model)),
            *(_detail(view, change) for change in [first, *others][:_MOST_TOLD]),
        ]

    def tables(self, view: View) -> Iterator[Table]:
        if champion := view.result.champion:
            yield _changes_table(view, champion)
            yield _rows_table(view, champion)


def _compared(challenge: Challenge) -> tuple[list[str], dict[str, Incomparable]]:
    """The metrics to show, with those of the rules first, and why others cannot be compared."""
    evaluation = challenge.evaluation
    ruled = [each.metric for each in evaluation.options.requirements if each.versus]
    keys = [*ruled, *evaluation.selection.compared]
    if not challenge.is_paired and not evaluation.options.metrics:
        # The saved report may have been asked for other metrics than the everyday ones.
        saved = challenge.home.models[challenge.name].metrics
        shared = [
            key for key in saved if all(key in each.metrics for each in challenge.result.models.values())
        ]
        keys += [] if saved.keys() & keys else shared
    reasons = {
        key: next(
            filter(None, (challenge.why_incomparable(name, key) for name in challenge.challengers)), None
        )
        for key in keys
    }
    left_out = {key: reason for key, reason in reasons.items() if reason}
    # The verdict leads with the first, so that one must have a better direction.
    kept = sorted(
        reasons.keys() - left_out.keys(), key=lambda key: (_is_neutral(challenge, key), keys.index(key))
    )
    if not kept:
        key, reason = next(iter(left_out.items()))
        raise InputError(
            "No metric can be compared with the champion's. {why}", why=incomparable(challenge, key, reason)
        )
    return kept, left_out


def _is_neutral(challenge: Challenge, key: str) -> bool:
    return challenge.figure(challenge.challengers[0], key).higher_is_better is None


def _change(challenge: Challenge, result: Result, name: str, key: str) -> Change:
    difference = challenge.difference(name, key)
    low, high = difference.bounds(result.level)
    outcome = _outcome(difference, 1 - (1 - result.level) / len(challenge.challengers))
    # The verdict must not contradict the gate, whose test of a fall is one-sided.
    for check in result.checks:
        if (check.model, check.metric, check.versus, check.each) == (name, key, "no_drop", False):
            has_fallen = not check.passed and check.doubt is None
            outcome = "worse" if has_fallen else "unclear" if outcome == "worse" else outcome
    return Change(
        model=name,
        metric=key,
        value=difference.challenger.estimate.value,
        champion=difference.champion.estimate.value,
        difference=difference.value,
        low=low,
        high=high,
        method=difference.method if math.isfinite(low) else "none",
        outcome=outcome,
    )


def _outcome(difference: Difference, level: float) -> ChangeOutcome:
    low, high = difference.bounds(level)
    if isinstance(difference, Identical):
        return "same"
    if math.isnan(low) or difference.figure.higher_is_better is None:
        return "untested"
    if low <= 0 <= high:
        return "unclear"
    return "better" if (low > 0) == difference.figure.higher_is_better else "worse"


def leading_changes(view: View, champion: Champion) -> list[Change]:
    """Each challenger's change in the metric that the verdict leads with, from the best down."""
    key = champion.changes[0].metric

    def loss(change: Change) -> float:
        return math.inf if math.isnan(change.difference) else -view.direction(key) * change.difference

    return sorted((change for change in champion.changes if change.metric == key), key=loss)


def _called(view: View, champion: Champion) -> str:
    if champion.paired:
        return view.say("champion.called.model", name=view.quoted(champion.name))
    if champion.file is None:
        return view.say("champion.called.report")
    return view.say("champion.called.file", file=view.quoted(champion.file))


def _size(view: View, change: Change) -> str:
    return numbers.number(abs(change.difference), view.definition(change.metric).has_unit)


def _headline(view: View, champion: Champion, change: Change) -> str:
    outcome: str = change.outcome
    if outcome == "unclear":
        lead = view.direction(change.metric) * change.difference
        outcome = "ahead" if lead > 0 else "behind" if lead < 0 else "level"
    return view.say(
        f"champion.headline.{outcome}",
        subject=view.model_name(change.model),
        champion=_called(view, champion),
        size=_size(view, change),
    )


def _mends(view: View, champion: Champion, name: str) -> str:
    rows = champion.by_row.get(name)
    if rows is None or rows.mended is None or rows.identical:
        return ""
    entry = "champion.rows.by_size" if rows.by_size else "champion.rows.right_or_wrong"
    return view.say(entry, subject=view.quoted(name), mended=rows.mended, broken=rows.broken)


def _detail(view: View, change: Change) -> str:
    if math.isnan(change.low) or change.outcome == "same":
        return ""
    has_unit = view.definition(change.metric).has_unit
    difference, low, high = numbers.alike([change.difference, change.low, change.high], has_unit)
    return view.say(
        "champion.detail",
        subject=view.model_name(change.model),
        metric=view.metric_name(change.metric),
        difference=difference,
        low=low,
        high=high,
        level=numbers.level(view.result.level),
    )


def _changes_table(view: View, champion: Champion) -> Table:
    several = len({change.model for change in champion.changes}) > 1
    shown = champion.changes[: view.most_rows]
    rows = [
        [
            *[plain(change.model)] * several,
            view.metric_title(change.metric),
            cells.stressed(view.say(f"champion.outcome.{change.outcome}"), change.outcome == "worse"),
            view.number(change.champion, change.metric),
            view.number(change.value, change.metric),
            view.interval(Estimate(change.difference, change.low, change.high), change.metric),
        ]
        for change in shown
    ]
    header = view.header(*["model"] * several, "metric", "outcome", "champion", "challenger", "change")
    entry = "champion.note.paired" if champion.paired else "champion.note.unpaired"
    notes = [view.say(entry, rows=champion.rows, name=view.quoted(champion.name))]
    notes += view.cut_note("comparisons", len(shown), len(champion.changes))
    for reason in dict.fromkeys(champion.left_out.values()):
        names = [view.metric_name(key) for key, own in champion.left_out.items() if own == reason]
        notes.append(view.say(f"champion.left_out.{reason}", metrics=view.listed(names)))
    title = view.say("champion.title.changes", champion=_called(view, champion))
    last = len(header) - 1
    marks = {last: Mark(reference=0, line="no_difference")}
    return Table("champion", title, header, rows, notes, labels=last - 2, marks=marks)


def _rows_table(view: View, champion: Champion) -> Table:
    rows = [
        [plain(name), cells.amount(each.mended), cells.amount(each.broken)]
        for name, each in champion.by_row.items()
        if each.mended is not None and each.broken is not None
    ]
    by_size = any(each.by_size for each in champion.by_row.values())
    notes = [view.say("champion.note.by_size" if by_size else "champion.note.right_or_wrong")]
    if view.result.effective_rows is not None or view.result.prevalence is not None:
        notes.append(view.say("champion.note.unweighted"))
    header = view.header("model", "mended", "broken")
    return Table("champion_rows", view.say("champion.title.rows"), header, rows, notes)
