"""Values as dots on their intervals, one under another."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from steelyard.drawing.colours import Style, ink
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import Series, Subject
from steelyard.inference.estimate import Estimate
from steelyard.wording import numbers
from steelyard.wording.view import View


def dots_with_intervals(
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


def dots_of_model(
    panel: Panel,
    subject: Subject,
    series: Series,
    rows: Sequence[int],
    estimates: Sequence[Estimate],
) -> list[float]:
    """Draw one of the models that share these rows, a little apart from the others, and return its places."""
    view, count = subject.view, len(subject.series)
    place = [each.name for each in subject.series].index(series.name)
    at = [row + (place - (count - 1) / 2) * 0.75 / count for row in rows]
    dots_with_intervals(
        panel, at, estimates, series.label if view.several else None, series.colour, series.marker
    )
    return at


def models_as_rows(panel: Panel, view: View, models: Sequence[Series]) -> None:
    """Draw each model's value of the verdict's metric in a row of its own."""
    key = view.result.primary
    for at, series in enumerate(models):
        dots_with_intervals(panel, [at], [series.model.metrics[key]], None, series.colour, "o")
    panel.rows(
        panel.names((series.name if view.several else series.label for series in models), len(models)), 2
    )
    value_axis(panel, view, view.metric_title(key))


def rings(panel: Panel, points: Sequence[tuple[float, float]], label: str) -> None:
    if points:
        ring: Style = {"markerfacecolor": "none", "markeredgecolor": ink(), "markeredgewidth": 1.1}
        panel.dots([x for x, _ in points], [y for _, y in points], label, markersize=12.5, **ring)


def value_axis(panel: Panel, view: View, title: str) -> None:
    if view.has_intervals:
        title = panel.say("axis.with_interval", name=title, level=numbers.level(view.result.level))
    panel.axis_labels(title)
    panel.ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
