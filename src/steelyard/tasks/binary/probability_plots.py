"""Whether probabilities can be taken at their word, and what acting on them gains."""

import numpy as np

from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import Subject


def net_benefit(panel: Panel, subject: Subject) -> None:
    curves = [curve for series in subject.series if (curve := series.model.curves.net_benefit)]
    for series, curve in zip(subject.series, curves, strict=True):
        panel.line(curve.thresholds, curve.model, panel.name(series.name, 2), **series.style)
    panel.guide(curves[0].thresholds, curves[0].flag_all, panel.say("key.flag_all"))
    panel.guide([0, 1], [0, 0], panel.say("key.flag_none"), linestyle=":")
    # Harm has no floor, and would flatten the part that matters.
    top = max(0.001, *curves[0].flag_all, *(max(curve.model) for curve in curves))
    panel.ax.set(xlim=(-0.02, 1.02), ylim=(-0.2 * top, 1.1 * top))
    panel.axis_labels(panel.say("axis.threshold"), panel.say("axis.net_benefit"))


def calibration(panel: Panel, subject: Subject) -> None:
    for series in subject.series:
        bins = series.model.reliability
        means = [one.score for one in bins]
        if len(subject.series) <= 4:
            spans = np.ravel([(one.observed.low, one.observed.high, np.nan) for one in bins])
            panel.line(np.repeat(means, 3), spans, color=series.colour, linestyle="-", linewidth=1, alpha=0.6)
        observed, label = [one.observed.value for one in bins], panel.name(series.name, 2)
        panel.dots(means, observed, label, marker=series.marker, markersize=6, **series.style)
    # The probabilities of a rare class all lie in one corner.
    top = min(1.0, 1.1 * max(panel.ax.dataLim.max)) or 1.0
    panel.guide([0, top], [0, top], panel.say("key.perfect"))
    panel.ax.set(xlim=(-0.03 * top, 1.03 * top), ylim=(-0.03 * top, 1.03 * top))
    panel.axis_labels(panel.say("axis.probability"), panel.say("axis.observed"))
