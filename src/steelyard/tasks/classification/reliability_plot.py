"""The reliability curve: how often something happened, against the probability that it was given."""

from functools import partial

import numpy as np

from steelyard.drawing.panel import Panel
from steelyard.drawing.readout import Fields
from steelyard.drawing.subject import PlotKind, Subject
from steelyard.wording.numbers import amount, interval, number


def reliability_plot(needs: str, x_axis: str, y_axis: str) -> PlotKind:
    """The axes are named by their keys in the catalogue of sentences."""
    return PlotKind(partial(_draw, x_axis, y_axis), needs, lambda _, model: model.reliability)


def _draw(x_axis: str, y_axis: str, panel: Panel, subject: Subject) -> None:
    for series in subject.series:
        bins = series.model.reliability
        means = [one.score for one in bins]
        if len(subject.series) <= 4:
            spans = np.ravel([(one.observed.low, one.observed.high, np.nan) for one in bins])
            panel.line(np.repeat(means, 3), spans, color=series.colour, linestyle="-", linewidth=1, alpha=0.6)
        observed = [one.observed.value for one in bins]
        panel.dots(means, observed, series.label, marker=series.marker, markersize=6, **series.style)
        fields: Fields = {
            panel.say(x_axis): (means, number),
            panel.say(y_axis): ([one.observed for one in bins], interval),
            panel.say("readout.rows"): ([one.rows for one in bins], amount),
        }
        panel.readout(series.label, means, observed, fields)
    # The probabilities of a rare class all lie in one corner.
    top = min(1.0, 1.1 * max(panel.ax.dataLim.max)) or 1.0
    panel.guide([0, top], [0, top], panel.say("key.perfect"))
    panel.ax.set(xlim=(-0.03 * top, 1.03 * top), ylim=(-0.03 * top, 1.03 * top))
    panel.axis_labels(panel.say(x_axis), panel.say(y_axis))
