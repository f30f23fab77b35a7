"""Each model in each weak spot, beside its value on all the rows."""

import math

import numpy as np

from steelyard.drawing.colours import GREY
from steelyard.drawing.dots import dots_with_intervals, value_axis
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import PlotKind, Subject, never
from steelyard.sections.weak_spots.wording import clauses


def weak_spots(panel: Panel, subject: Subject) -> None:
    """One axis has one metric, which is that of the worst spot."""
    view, count = subject.view, len(subject.series)
    key = subject.result.weak_spots[0].metric
    spots = [spot for spot in subject.result.weak_spots if spot.metric == key]
    offsets = (np.arange(count) - (count - 1) / 2) * 0.6 / count
    wholes = [series.model.estimate(key).value for series in subject.series]
    for series, offset, whole in zip(subject.series, offsets, wholes, strict=True):
        label = panel.name(series.name, 2) if view.several else None
        estimates = [spot.models[series.name] for spot in spots]
        at = [row + offset for row in range(len(spots))]
        dots_with_intervals(panel, at, estimates, label, series.colour, series.marker)
        if math.isfinite(whole):
            panel.upright(whole, color=series.colour)
    panel.guide([], [], panel.say("key.all_rows"), linestyle=":")
    for row in range(1, len(spots), 2):
        panel.ax.axhspan(row - 0.5, row + 0.5, color=GREY, alpha=0.1, linewidth=0, zorder=0)
    labels = ["\n".join(panel.name(clause, 1.4) for clause in clauses(view, spot)) for spot in spots]
    panel.rows(labels, max(3.2, 0.8 + 0.8 * count))
    value_axis(panel, view, view.metric_title(key))
    panel.corner = "outside"


PLOTS = {
    "weak_spots": PlotKind(
        weak_spots,
        "a weak spot, which `explore=` looks for",
        lambda result, _: result.weak_spots,
        most=4,
        on_page=never,
    )
}
