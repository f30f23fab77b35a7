"""The verdict's metric at a glance: each model's value on its interval, on one scale."""

import math
from typing import NamedTuple

from steelyard.inference.estimate import Estimate
from steelyard.render.page.marks import Scale
from steelyard.rows.inputs import UNNAMED_MODEL
from steelyard.wording import numbers
from steelyard.wording.inert import plain
from steelyard.wording.view import View

_MOST_MODELS = 5


class Standing(NamedTuple):
    """One model's line, or the baseline's. `style` draws its mark."""

    name: str
    value: str
    bounds: str
    style: str
    is_baseline: bool


class Scoreboard(NamedTuple):
    title: str
    rows: list[Standing]
    note: str


def scoreboard(view: View) -> Scoreboard:
    result, key = view.result, view.result.ranked_by
    shown = view.ranked[:_MOST_MODELS]
    lines = [(_name(view, name), view.standing(name), False) for name in shown]
    if math.isfinite(guessed := result.baseline.metrics.get(key, math.nan)):
        lines.append((view.say("page.baseline"), Estimate(guessed), True))
    # The scale runs to perfection, so that a mark shows how far there is to go.
    metric = view.definition(key)
    best = metric.high if metric.higher_is_better else metric.low
    scale = Scale.of_intervals(
        (estimate for _, estimate, _ in lines), metric.has_unit, [best if math.isfinite(best) else 0]
    )
    rows = []
    for name, estimate, is_baseline in lines:
        value, _, bounds = view.interval(estimate, key).partition(" ")
        style = scale.interval(estimate) if math.isfinite(estimate.value) else ""
        rows.append(Standing(name, value, bounds, style, is_baseline))
    return Scoreboard(_title(view), rows, "".join(best_note(view, len(shown))))


def best_note(view: View, shown: int) -> list[str]:
    """The note that only the best few models are shown, if that is so."""
    count = len(view.result.models)
    return [view.say("page.best", shown=shown, count=count)] if shown < count else []


def _name(view: View, name: str) -> str:
    return view.say("tables.column.model") if name == UNNAMED_MODEL and not view.several else plain(name)


def _title(view: View) -> str:
    title = view.metric_title(view.result.ranked_by)
    if view.has_intervals:
        title = view.say("page.scale", metric=title, level=numbers.level(view.result.level))
    return view.say("page.lower", scale=title) if view.direction(view.result.ranked_by) < 0 else title
