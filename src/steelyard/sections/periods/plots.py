"""Each model's main metric by period, in time order."""

import math
from functools import partial

import numpy as np

from steelyard.drawing.labels import labels_for
from steelyard.drawing.panel import Panel
from steelyard.drawing.reach import reach
from steelyard.drawing.readout import Fields
from steelyard.drawing.subject import PlotKind, Subject
from steelyard.sections.periods.changes import DROP
from steelyard.sections.periods.section import dated
from steelyard.wording.inert import plain
from steelyard.wording.numbers import amount

_MOST_TICKS = 6
_MOST_MARKED = 60


def trend(panel: Panel, subject: Subject) -> None:
    """A band shows each period's interval, and an upright line the start of a drop."""
    result, names = subject.result, list(subject.result.periods)
    assert result.time is not None
    drops = {found.model: str(found.details["since"]) for found in dated(result, DROP)}
    places, title = np.arange(len(names)), subject.view.metric_title(result.primary)
    intervals: list[tuple[float, float, float]] = []
    for series in subject.series:
        estimates = [
            period.models[series.name].estimate(result.primary) for period in result.periods.values()
        ]
        values, low, high = np.array([(each.value, each.low, each.high) for each in estimates]).T
        intervals += zip(low, values, high, strict=True)
        label = series.label if subject.view.several else None
        marks = {"marker": series.marker if len(names) <= _MOST_MARKED else "none", "markersize": 4.5}
        panel.line(places, values, label, **series.style | marks)
        panel.ax.fill_between(places, low, high, color=series.colour, alpha=0.16, linewidth=0)
        fields: Fields = {
            panel.say("readout.period"): (names, plain),
            title: (estimates, partial(subject.view.interval, key=result.primary)),
            panel.say("readout.rows"): ([period.rows for period in result.periods.values()], amount),
        }
        panel.readout(series.label, places, values, fields)
    _limit(panel, intervals, subject.view.definition(result.primary).has_unit)
    for since in dict.fromkeys(drops[series.name] for series in subject.series if series.name in drops):
        first, *others = (series for series in subject.series if drops.get(series.name) == since)
        # A drop of one model among several has that model's colour.
        colour = {"color": first.colour} if subject.view.several and not others else {}
        panel.upright(names.index(since) - 0.5, panel.say("key.worse_since", since=plain(since)), **colour)
    step = math.ceil(len(names) / _MOST_TICKS)
    labels = labels_for(list(map(plain, names[::step])), panel.name_width, 1)
    panel.ticks(panel.ax.xaxis, labels, step, rotation=30, ha="right", rotation_mode="anchor")
    panel.ax.set_xlim(-0.5, len(names) - 0.5)
    panel.axis_labels(panel.column(result.time.column), title)


def _limit(panel: Panel, intervals: list[tuple[float, float, float]], has_unit: bool) -> None:
    """Let a band that would flatten the lines run past the axes, and say so."""
    low, high = reach(intervals, has_unit)
    if any(start < low or high < end for start, _, end in intervals):
        panel.ax.set_ylim(low - (high - low) / 20, high)
        panel.notes.append(panel.say("note.band_cut"))


PLOTS = {"trend": PlotKind(trend, "`time=`", lambda result, _: result.time and result.periods, most=4)}
