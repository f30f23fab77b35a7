"""Whether probabilities can be taken at their word, and what acting on them gains."""

from steelyard.drawing.panel import Panel
from steelyard.drawing.readout import Fields
from steelyard.drawing.subject import Subject
from steelyard.wording.numbers import number


def net_benefit(panel: Panel, subject: Subject) -> None:
    curves = [curve for series in subject.series if (curve := series.model.curves.net_benefit)]
    for series, curve in zip(subject.series, curves, strict=True):
        panel.line(curve.thresholds, curve.model, series.label, **series.style)
        fields: Fields = {
            panel.say("axis.threshold"): (curve.thresholds, "{:.6g}".format),
            panel.say("axis.net_benefit"): (curve.model, number),
        }
        panel.readout(series.label, curve.thresholds, curve.model, fields)
    panel.guide(curves[0].thresholds, curves[0].flag_all, panel.say("key.flag_all"))
    panel.guide([0, 1], [0, 0], panel.say("key.flag_none"), linestyle=":")
    # Harm has no floor, and would flatten the part that matters.
    top = max(0.001, *curves[0].flag_all, *(max(curve.model) for curve in curves))
    panel.ax.set(xlim=(-0.02, 1.02), ylim=(-0.2 * top, 1.1 * top))
    panel.axis_labels(panel.say("axis.threshold"), panel.say("axis.net_benefit"))
