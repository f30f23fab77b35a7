"""Each model in each weak spot, beside its value on all the rows."""

import math

from steelyard.drawing.dots import dots_of_model, value_axis
from steelyard.drawing.labels import told_apart
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import PlotKind, Subject, never
from steelyard.messages import Message
from steelyard.sections.weak_spots.wording import clauses


def weak_spots(panel: Panel, subject: Subject) -> None:
    """One axis has one metric, which is that of the worst spot."""
    view, count = subject.view, len(subject.series)
    key = subject.result.weak_spots[0].metric
    spots = [spot for spot in subject.result.weak_spots if spot.metric == key]
    if len(spots) < (found := len(subject.result.weak_spots)):
        panel.notes.append(panel.say("note.spots", shown=len(spots), count=found))
    for series in subject.series:
        estimates = [spot.models[series.name] for spot in spots]
        dots_of_model(panel, subject, series, range(len(spots)), estimates)
        if math.isfinite(whole := series.model.estimate(key).value):
            panel.upright(whole, color=series.colour)
    panel.guide([], [], panel.say("key.all_rows"), linestyle=":")
    panel.stripe(range(1, len(spots), 2))
    each = [clauses(view, spot) for spot in spots]
    every = list(dict.fromkeys(clause for own in each for clause in own))
    labels = dict(zip(every, panel.names(every, len(spots) * max(map(len, each))), strict=True))
    rows = told_apart(["\n".join(labels[clause] for clause in own) for own in each])
    panel.rows(rows, max(3.2, 0.8 + 0.8 * count))
    value_axis(panel, view, view.metric_title(key))
    panel.corner = "outside"


PLOTS = {
    "weak_spots": PlotKind(
        weak_spots,
        Message("a weak spot, which `explore=` looks for"),
        lambda result, _: result.weak_spots,
        most=4,
        on_page=never,
    )
}
