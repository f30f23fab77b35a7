"""Each model's main metric by period, in time order."""

import math

import numpy as np

from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import PlotKind, Subject
from steelyard.sections.periods.changes import DROP
from steelyard.sections.periods.section import dated

_MOST_TICKS = 6
_MOST_MARKED = 60


def trend(panel: Panel, subject: Subject) -> None:
    """A band shows each period's interval, and an upright line the start of a drop."""
    result, names = subject.result, list(subject.result.periods)
    assert result.time is not None
    drops = {found.model: str(found.details["since"]) for found in dated(result, DROP)}
    places = np.arange(len(names))
    for series in subject.series:
        estimates = [
            period.models[series.name].estimate(result.primary) for period in result.periods.values()
        ]
        values, low, high = np.array([(each.value, each.low, each.high) for each in estimates]).T
        label = panel.name(series.name, 2) if subject.view.several else None
        marks = {"marker": series.marker if len(names) <= _MOST_MARKED else "none", "markersize": 4.5}
        panel.line(places, values, label, **series.style | marks)
        panel.ax.fill_between(places, low, high, color=series.colour, alpha=0.16, linewidth=0)
    for since in dict.fromkeys(drops[series.name] for series in subject.series if series.name in drops):
        panel.upright(names.index(since) - 0.5, panel.say("key.worse_since", since=panel.name(since)))
    step = math.ceil(len(names) / _MOST_TICKS)
    panel.ticks(panel.ax.xaxis, [panel.name(name) for name in names[::step]], step, rotation=30, ha="right")
    panel.ax.set_xlim(-0.5, len(names) - 0.5)
    panel.axis_labels(panel.name(result.time.column, 2), subject.view.metric_title(result.primary))


PLOTS = {"trend": PlotKind(trend, "`time=`", lambda result, _: result.time and result.periods, most=4)}
