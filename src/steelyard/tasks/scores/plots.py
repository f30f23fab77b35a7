"""Each model's mean score, and how its scores are spread."""

import math

import numpy as np

from steelyard.drawing.dots import models_as_rows
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import PlotKind, Subject, never
from steelyard.messages import Message
from steelyard.results.result import ModelResult, Result, ScoreDistribution
from steelyard.rows.column import Floats
from steelyard.wording.numbers import percent

_MOST_BARS = 12


def means(panel: Panel, subject: Subject) -> None:
    ranked = sorted(subject.series, key=lambda series: subject.view.ranked.index(series.name))
    models_as_rows(panel, subject.view, ranked)


def distribution(panel: Panel, subject: Subject) -> None:
    """Bars side by side for a few whole numbers, and otherwise histograms over one another."""
    models = [series.model.distribution for series in subject.series if series.model.distribution]
    low, high = min(model.lowest for model in models), max(model.highest for model in models)
    as_bars = all(model.whole for model in models) and high - low < _MOST_BARS
    edges = np.arange(low, high + 2) if as_bars else _shared_edges(models, subject.result.rows)
    for at, (series, model) in enumerate(zip(subject.series, models, strict=True)):
        shares = np.histogram(model.edges[:-1], edges, weights=model.counts)[0] / sum(model.counts)
        label = series.label if subject.view.several else None
        title, heights = panel.say("axis.item_score"), {panel.say("axis.share_of_items"): (shares, percent)}
        if as_bars:
            width = 0.8 / len(models)
            places = edges[:-1] - 0.4 + (at + 0.5) * width
            panel.ax.bar(places, shares, width, color=series.colour)
            panel.readout(series.label, places, shares, {title: (edges, "{:z.0f}".format), **heights})
            panel.dots([], [], label, marker="s", color=series.colour, markersize=9)
        else:
            panel.histogram(edges, shares, label, fill=len(models) <= 3, **series.style)
            panel.name_bins(series.label, title, edges, heights)
    if as_bars:
        panel.ax.set_xticks(edges[:-1])
        panel.corner = "outside"
    panel.ax.set_ylim(bottom=0)
    panel.percent(panel.ax.yaxis)
    panel.axis_labels(panel.say("axis.item_score"), panel.say("axis.share_of_items"))


def _shared_edges(models: list[ScoreDistribution], rows: int) -> Floats:
    """Each model's bins are a power of two wide, so these hold whole ones of every model."""
    low, high = min(model.edges[0] for model in models), max(model.edges[-1] for model in models)
    width = max(model.edges[1] - model.edges[0] for model in models)
    while (high - low) / width > min(24, max(10, 2 * math.sqrt(rows))):
        width *= 2
    return np.arange(math.floor(low / width), math.ceil(high / width) + 1, dtype=float) * width


def _has_scores(result: Result, model: ModelResult) -> bool:
    return model.distribution is not None


PLOTS = {
    "means": PlotKind(means, Message("scored answers"), _has_scores, on_page=never),
    "score_distribution": PlotKind(distribution, Message("scored answers"), _has_scores),
}
