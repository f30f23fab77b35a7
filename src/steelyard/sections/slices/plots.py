"""Each model in each slice, as dots on their intervals."""

import math

import numpy as np

from steelyard.drawing.colours import GREY, Style, ink
from steelyard.drawing.dots import dots_with_intervals, value_axis
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import PlotKind, Series, Subject, never
from steelyard.results.result import Result, Slice
from steelyard.sections.slices.section import worst_first

MOST_SLICES = 16


def slices(panel: Panel, subject: Subject) -> None:
    """The weak slices come first, from the worst down. Of too many others, the worst are shown."""
    result, count = subject.result, len(subject.series)
    names = {series.name for series in subject.series}
    every = [
        (column, value, part) for column, parts in result.slices.items() for value, part in parts.items()
    ]
    worst = dict.fromkeys(
        (column, value) for name, column, value in worst_first(subject.view) if name in names
    )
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
    named = [(column, subject.view.slice_name(value)) for column, value, _ in shown]
    labels = [
        panel.name(value) if len(result.slices) == 1 else f"{panel.name(column, 0.6)}: {panel.name(value)}"
        for column, value in named
    ]
    panel.rows(labels, max(1.7, 0.8 + 0.8 * count))
    value_axis(panel, subject.view, subject.view.metric_title(result.primary))
    panel.corner = "outside"


def _lowest(subject: Subject, part: Slice) -> float:
    """The merit of the model that does worst in a slice, or infinity where the metric is undefined."""
    key = subject.result.primary
    merits = [subject.view.merit(part.models[series.name], key) for series in subject.series]
    return min(filter(math.isfinite, merits), default=math.inf)


def _slices_of(
    panel: Panel, result: Result, series: Series, parts: list[Slice], offset: float
) -> list[tuple[float, float]]:
    """Draw one model, and tell where its weak slices' dots are."""
    estimates = [part.models[series.name].estimate(result.primary) for part in parts]
    rows = [at + offset for at in range(len(parts))]
    label = panel.name(series.name, 2) if len(result.models) > 1 else None
    dots_with_intervals(panel, rows, estimates, label, series.colour, series.marker)
    if math.isfinite(whole := series.model.metrics[result.primary].value):
        panel.upright(whole, color=series.colour)
    return [(estimates[at].value, rows[at]) for at, part in enumerate(parts) if series.name in part.weak]


PLOTS = {"slices": PlotKind(slices, "`by=`", lambda result, _: result.slices, most=4, on_page=never)}
