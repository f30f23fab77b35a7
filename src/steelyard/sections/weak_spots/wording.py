"""Weak spots in words."""

from itertools import groupby
from typing import Any

from steelyard.results.result import Condition, Finding, WeakSpot
from steelyard.wording.inert import plain
from steelyard.wording.phrases import paragraph
from steelyard.wording.view import View
from steelyard.wording.words import say

_SIGNS = {"<=": "≤"}


def clauses(view: View, spot: WeakSpot) -> list[str]:
    """One for each column, such as "channel = broker" or "30 < age ≤ 40"."""
    return [_clause(view, list(own)) for _, own in groupby(spot.where, lambda condition: condition.column)]


def where(view: View, spot: WeakSpot) -> str:
    return say("spots.and", view.lang).join(clauses(view, spot))


def _clause(view: View, conditions: list[Condition]) -> str:
    last = conditions[-1]
    column = plain(last.column)
    if last.value is None:
        return say(
            f"spots.{'missing' if last.operator == 'is missing' else 'present'}", view.lang, column=column
        )
    lower = f"{_value(conditions[0])} < " if len(conditions) > 1 else ""
    return f"{lower}{column} {_SIGNS.get(last.operator, last.operator)} {_value(last)}"


def _value(condition: Condition) -> str:
    """A bound in full, since a rounded one would select other rows. Years and codes get no commas."""
    value = condition.value
    is_amount = condition.operator != "=" and isinstance(value, int | float) and abs(value) >= 10_000
    return f"{value:,}" if is_amount else plain(value)


def word_weak_spot(view: View, finding: Finding) -> str:
    details: dict[str, Any] = finding.details
    spot = dict(enumerate(view.result.weak_spots))[details["spot"]]
    words = {
        "where": view.quoted(where(view, spot)),
        "rows": spot.rows,
        "metric": view.metric_name(spot.metric),
        "value": view.number(spot.value.value, spot.metric),
        "elsewhere": view.number(spot.elsewhere.value, spot.metric),
    }
    if spot.rival is not None and not spot.weak:
        other = view.number(spot.models[spot.rival].value, spot.metric)
        return view.say("findings.weak-spot.lost", rival=view.quoted(spot.rival), other=other, **words)
    others = [name for name in spot.weak if name != spot.model]
    sentences = [
        view.say("findings.weak-spot.worse", **words)
        if spot.ratio is None
        else view.say("findings.weak-spot.ratio", ratio=f"{spot.ratio:,.1f}", **words),
        view.say("findings.weak-spot.also", models=view.model_list(others), count=len(others))
        if others
        else "",
        view.say(
            "findings.weak-spot.rival", rival=view.quoted(spot.rival), leader=view.quoted(view.ranked[0])
        )
        if spot.rival is not None
        else "",
        view.say("findings.weak-slice.advice"),
    ]
    return paragraph(sentences, view.lang)
