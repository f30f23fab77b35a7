"""Values as dots on their intervals, one under another."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from steelyard.drawing.panel import Panel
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


def value_axis(panel: Panel, view: View, title: str) -> None:
    if view.has_intervals:
        title = panel.say("axis.with_interval", name=title, level=numbers.level(view.result.level))
    panel.axis_labels(title)
    panel.ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
