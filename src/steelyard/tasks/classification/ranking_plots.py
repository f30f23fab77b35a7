"""How well scores set the classes apart: ROC, precision and recall, and gains."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.lines import Line2D

from steelyard.drawing.colours import GREY, Style, ink, line_styles
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import PlotKind, Subject
from steelyard.formulas.counts import fpr, precision, recall
from steelyard.results.result import ModelResult, Result
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Counts
from steelyard.tasks.classification.sweep import Sweep, operating_point, sweep_of
from steelyard.wording.numbers import level, number
from steelyard.wording.phrases import capital
from steelyard.wording.words import say

_MOST_BANDS = 4
_BAND_POINTS = 150


class _Trace(NamedTuple):
    label: str | None
    sweep: Sweep
    style: Style
    point: Counts | None = None


def _traces(panel: Panel, subject: Subject, metric: str = "", short: str = "") -> Iterator[_Trace]:
    """Yield a curve for each model, or for each class of one model against the rest."""
    result = subject.result
    if classes := subject.first.model.curves.classes:
        panel.title = panel.say("title.each_class", title=panel.title)
        names = dict(zip(map(str, result.labels), result.names, strict=True))
        for (label, curve), style in zip(classes.items(), line_styles(panel.ax, len(classes)), strict=True):
            if curve.tp[-1] and curve.fp[-1]:
                yield _Trace(panel.name(names[label], 2), Sweep.of(curve), style)
        return
    for series in subject.series:
        label = panel.name(series.name, 2)
        if metric in series.model.metrics:
            label += f" ({short} {number(series.model.metrics[metric].value)})"
        sweep = sweep_of(series.model).restated(result.restated_for)
        yield _Trace(label, sweep, series.style, operating_point(result, series.model))


def _band(panel: Panel, upper: tuple[Floats, Floats], lower: tuple[Floats, Floats], style: Style) -> None:
    there, back = (_thinned(np.column_stack(edge)) for edge in (upper, lower))
    panel.shade(np.concatenate([there, back[::-1]]), style["color"], 0.16)


def _thinned(points: Floats) -> Floats:
    """Keep points at even distances along a line, and both ends of every long step."""
    points = points[np.isfinite(points).all(axis=1)]
    steps = np.abs(np.diff(points, axis=0)).sum(axis=1)
    passes = np.diff(np.floor(np.cumsum(steps) * _BAND_POINTS / 2), prepend=0) > 0
    kept: Floats = points[np.append(passes, True) | np.insert(passes, 0, True)]
    return kept


def _shared_keys(panel: Panel, subject: Subject, traces: list[_Trace], banded: bool) -> None:
    if any(trace.point for trace in traces):
        panel.dots([], [], panel.say("key.operating_point"), color=ink())
    if banded:
        label = panel.say("key.band", level=level(subject.result.level))
        panel.dots([], [], label, marker="s", markersize=10, color=GREY, alpha=0.35)


def roc_frame(panel: Panel) -> None:
    panel.axis_labels(panel.say("axis.fpr"), panel.say("axis.tpr"))
    panel.unit_square()
    panel.corner = "lower right"


def roc(panel: Panel, subject: Subject) -> None:
    traces = list(_traces(panel, subject, "roc_auc", "AUC"))
    banded = len(traces) <= _MOST_BANDS and subject.view.has_intervals
    for label, sweep, style, point in traces:
        panel.line(np.append(0, fpr(sweep.counts)), np.append(0, recall(sweep.counts)), label, **style)
        if banded:
            (left, right), (low, high) = sweep.rate_bounds(subject.result.level)
            upper = np.r_[0, left, 1], np.r_[0, high, 1]
            _band(panel, upper, (np.r_[0, right, 1], np.r_[0, low, 1]), style)
        if point:
            panel.dots(fpr(point), recall(point), color=style["color"])
    panel.guide([0, 1], [0, 1], panel.say("key.chance"))
    _shared_keys(panel, subject, traces, banded)
    roc_frame(panel)


def pr_frame(panel: Panel, of_sample: bool = False) -> None:
    side = (
        panel.say("axis.sample_precision")
        if of_sample
        else capital(say("names.metric.precision", panel.lang))
    )
    panel.axis_labels(capital(say("names.metric.recall", panel.lang)), side)
    panel.unit_square()


def pr_line(panel: Panel, recalls: Floats, precisions: Floats, label: str | None, **style: Any) -> Line2D:
    """Draw precision against falling recall as steps, the area under which is the average precision."""
    return panel.line(recalls, precisions, label, **{"drawstyle": "steps-post"} | style)


def pr(panel: Panel, subject: Subject) -> None:
    traces = list(_traces(panel, subject, "average_precision", "AP"))
    banded = len(traces) <= _MOST_BANDS and subject.view.has_intervals
    for label, sweep, style, point in traces:
        flags = sweep.counts.predicted > 0
        recalls, precisions = np.append(0, recall(sweep.counts)[flags]), precision(sweep.counts)[flags]
        pr_line(panel, recalls[::-1], np.append(precisions[0], precisions)[::-1], label, **style)
        if banded:
            steps = np.repeat(recalls, 2)[1:-1]
            low, high = (np.repeat(bound[flags], 2) for bound in sweep.precision_bounds(subject.result.level))
            _band(panel, (steps, high), (steps, low), style)
        if point:
            panel.dots(recall(point), precision(point), color=style["color"])
    if subject.first.model.curves.score:
        panel.guide([0, 1], [_share(traces[0].sweep)] * 2, panel.say("key.chance"))
    _shared_keys(panel, subject, traces, banded)
    pr_frame(panel, of_sample=subject.result.prevalence != subject.result.restated_for)
    _say_population(panel, subject)


def _say_population(panel: Panel, subject: Subject) -> None:
    if (share := subject.result.restated_for) is not None:
        panel.title = panel.say("title.restated", title=panel.title, share=level(share))


def _share(sweep: Sweep) -> float:
    return float(sweep.weight_sums[1] / sweep.weight_sums.sum())


def gains(panel: Panel, subject: Subject) -> None:
    traces = list(_traces(panel, subject))
    for label, sweep, style, point in traces:
        rows = sweep.weight_sums.sum()
        panel.line(
            np.append(0, sweep.counts.predicted / rows), np.append(0, recall(sweep.counts)), label, **style
        )
        if point:
            panel.dots(point.predicted / rows, recall(point), color=style["color"])
    panel.guide([0, _share(traces[0].sweep), 1], [0, 1, 1], panel.say("key.perfect"), linestyle=":")
    panel.guide([0, 1], [0, 1], panel.say("key.chance"))
    _shared_keys(panel, subject, traces, banded=False)
    _say_population(panel, subject)
    panel.axis_labels(panel.say("axis.flagged"), panel.say("axis.found"))
    panel.unit_square()
    panel.percent(panel.ax.xaxis, panel.ax.yaxis)
    panel.corner = "lower right"


def ranks_both_classes(result: Result, model: ModelResult) -> bool:
    """A curve of rates needs rows of its class and of the rest."""
    curves = [model.curves.score] if model.curves.score else model.curves.classes.values()
    return any(curve.tp[-1] and curve.fp[-1] for curve in curves)


_NEEDS = "a `score=`, or `proba=` for up to 20 classes, and rows of more than one class"
ROC, PRECISION_RECALL = (PlotKind(draw, _NEEDS, ranks_both_classes) for draw in (roc, pr))
