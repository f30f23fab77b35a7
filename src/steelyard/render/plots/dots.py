"""Dots with intervals: the differences between models, and each model in each slice."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from steelyard.inference.answers import Comparison
from steelyard.inference.estimate import Estimate
from steelyard.render.facts import direction, estimate_of, ranked, weak_slices, winner
from steelyard.render.numbers import level
from steelyard.render.phrases import metric_name, metric_title
from steelyard.render.plots.colours import GREY, Style, ink
from steelyard.render.plots.panel import Panel
from steelyard.render.plots.subject import Series, Subject, has_intervals
from steelyard.results.result import Result, Slice

MOST_PAIRS = 10
MOST_SLICES = 16


def _intervals(
    panel: Panel,
    at: Sequence[float],
    estimates: Sequence[Estimate],
    label: str | None,
    colour: str,
    marker: str,
) -> None:
    spans = [(estimate.low, estimate.high, math.nan) for estimate in estimates]
    panel.line(np.ravel(spans), np.repeat(at, 3), color=colour, linestyle="-", marker="none")
    panel.dots([estimate.value for estimate in estimates], at, label, color=colour, marker=marker)


def _value_axis(panel: Panel, result: Result, title: str) -> None:
    if has_intervals(result):
        title = panel.say("axis.with_interval", name=title, level=level(result.level))
    panel.axis_labels(title)
    panel.ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def compare(panel: Panel, subject: Subject) -> None:
    """Paired differences, since overlapping intervals are no test. Without them, each model's own value."""
    result = subject.result
    pairs = _pairs(subject)
    if not pairs:
        for at, series in enumerate(subject.series):
            _intervals(panel, [at], [series.model.metrics[result.primary]], None, series.colour, "o")
        panel.rows([panel.name(series.name) for series in subject.series], 2)
        _value_axis(panel, result, metric_title(result.primary, panel.lang))
        return
    real = [winner(pair, result) is not None for pair in pairs]
    for wanted, key, colour, marker in ((True, "real", ink(), "D"), (False, "unclear", GREY, "o")):
        if rows := [at for at, is_real in enumerate(real) if is_real == wanted]:
            gaps = [Estimate(pairs[at].difference, pairs[at].low, pairs[at].high) for at in rows]
            _intervals(panel, rows, gaps, panel.say(f"key.{key}"), colour, marker)
    panel.upright(0, panel.say("key.no_difference"))
    panel.rows([f"{panel.name(pair.a)}\n− {panel.name(pair.b, 0.9)}" for pair in pairs], 3.2)
    _value_axis(panel, result, panel.say("axis.difference", name=metric_name(result.primary, panel.lang)))
    panel.corner = "outside"


def _pairs(subject: Subject) -> list[Comparison]:
    """Every pair while they are few, else the best model against each of the others."""
    result, names = subject.result, {series.name for series in subject.series}
    pairs = [
        pair for pair in result.comparisons if pair.metric == result.primary and {pair.a, pair.b} <= names
    ]
    best = next(name for name in ranked(result) if name in names)
    return pairs if len(pairs) <= MOST_PAIRS else [pair for pair in pairs if best in (pair.a, pair.b)]


def slices(panel: Panel, subject: Subject) -> None:
    """The weak slices come first, from the worst down. Of too many others, the worst are shown."""
    result, count = subject.result, len(subject.series)
    names = {series.name for series in subject.series}
    every = [
        (column, value, part) for column, parts in result.slices.items() for value, part in parts.items()
    ]
    worst = dict.fromkeys((column, value) for name, column, value in weak_slices(result) if name in names)
    sound = [row for row in every if row[:2] not in worst]
    if len(every) > MOST_SLICES:
        sound.sort(key=lambda row: _lowest(subject, row[2]))
    shown = [*((column, value, result.slices[column][value]) for column, value in worst), *sound][
        :MOST_SLICES
    ]
    if len(result.slices) == 1:
        panel.title = panel.say("title.slices_by", column=panel.name(every[0][0]))
    if len(every) > MOST_SLICES:
        panel.title = panel.say("title.worst_slices", title=panel.title, shown=len(shown), count=len(every))
    parts = [part for _, _, part in shown]
    offsets = (np.arange(count) - (count - 1) / 2) * 0.75 / count
    weak = [
        point
        for series, offset in zip(subject.series, offsets, strict=True)
        for point in _slices_of(panel, result, series, parts, offset)
    ]
    panel.guide([], [], panel.say("key.all_rows"), linestyle=":")
    if weak:
        ring: Style = {
            "markersize": 13,
            "markerfacecolor": "none",
            "markeredgecolor": ink(),
            "markeredgewidth": 1.2,
        }
        panel.dots([x for x, _ in weak], [y for _, y in weak], panel.say("key.weak"), **ring)
    for at in range(1, len(shown), 2):
        panel.ax.axhspan(at - 0.5, at + 0.5, color=GREY, alpha=0.1, linewidth=0, zorder=0)
    labels = [
        panel.name(value) if len(result.slices) == 1 else f"{panel.name(column, 0.6)}: {panel.name(value)}"
        for column, value, _ in shown
    ]
    panel.rows(labels, max(1.7, 0.8 + 0.8 * count))
    _value_axis(panel, result, metric_title(result.primary, panel.lang))
    panel.corner = "outside"


def _lowest(subject: Subject, part: Slice) -> float:
    """The merit of the model that does worst in a slice, or infinity where the metric is undefined."""
    key = subject.result.primary
    merits = [
        direction(subject.result, key) * estimate_of(part.models[series.name], key).value
        for series in subject.series
    ]
    return min(filter(math.isfinite, merits), default=math.inf)


def _slices_of(
    panel: Panel, result: Result, series: Series, parts: list[Slice], offset: float
) -> list[tuple[float, float]]:
    """Draw one model, and tell where its weak slices' dots are."""
    estimates = [estimate_of(part.models[series.name], result.primary) for part in parts]
    rows = [at + offset for at in range(len(parts))]
    label = panel.name(series.name, 2) if len(result.models) > 1 else None
    _intervals(panel, rows, estimates, label, series.colour, series.marker)
    if math.isfinite(whole := series.model.metrics[result.primary].value):
        panel.upright(whole, color=series.colour)
    return [(estimates[at].value, rows[at]) for at, part in enumerate(parts) if series.name in part.weak]
