"""What a report says of the change from the champion: the head of the verdict, and two tables."""

import math

from steelyard.inference.estimate import Estimate
from steelyard.results.result import Champion, Change
from steelyard.wording import cells, numbers
from steelyard.wording.inert import plain
from steelyard.wording.table import Mark, Table
from steelyard.wording.verdict import Line, Priority, Statements
from steelyard.wording.view import View
from steelyard.wording.words import has

_MOST_DETAILED = 3


def champion_lines(view: View, champion: Champion) -> Statements:
    changes = _leading_changes(view, champion)
    warnings = [
        f"champion.warning.{each.code}" for each in view.result.findings if each.model == champion.name
    ]
    return [
        Line(Priority.CHAMPION, _headline(view, champion, changes[0])),
        *(Line(Priority.CHAMPION, view.say(entry)) for entry in warnings if champion.paired and has(entry)),
        Line(Priority.COMPARISON, _mends(view, champion, changes[0].model)),
        *(_detail(view, change) for change in changes[:_MOST_DETAILED]),
    ]


def _leading_changes(view: View, champion: Champion) -> list[Change]:
    """Each challenger's change in the first metric that was tested, from the best down."""
    key = min(champion.changes, key=lambda change: change.outcome == "untested").metric

    def loss(change: Change) -> float:
        return math.inf if math.isnan(change.difference) else -view.direction(key) * change.difference

    return sorted((change for change in champion.changes if change.metric == key), key=loss)


def _called(view: View, champion: Champion) -> str:
    if champion.paired:
        return view.say("champion.called.model", name=view.quoted(champion.name))
    if champion.file is None:
        return view.say("champion.called.report")
    return view.say("champion.called.file", file=view.quoted(champion.file))


def _headline(view: View, champion: Champion, change: Change) -> str:
    result, direction = view.result, view.direction(change.metric)
    outcome: str = change.outcome
    if outcome == "unclear":
        lead = direction * change.difference
        outcome = "ahead" if lead > 0 else "behind" if lead < 0 else "level"
    names = {"subject": view.model_name(change.model), "champion": _called(view, champion)}
    entry = f"champion.money.{'paired' if champion.paired else 'saved'}.{outcome}"
    if change.metric == result.decisive and has(entry):
        amount = numbers.rough_money(abs(change.difference) * result.rows)
        return view.say(entry, amount=amount, rows=result.rows, **names)
    new, old = numbers.alike([change.value, change.champion], view.definition(change.metric).has_unit)
    return view.say(
        f"champion.headline.{outcome}",
        measure=view.say(f"champion.measure.{'main' if change.metric == result.primary else 'other'}"),
        figures=view.say(f"champion.figures.{'lower' if direction < 0 else 'higher'}", new=new, old=old),
        **names,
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


def changes_table(view: View, champion: Champion) -> Table:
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


def rows_table(view: View, champion: Champion) -> Table:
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
