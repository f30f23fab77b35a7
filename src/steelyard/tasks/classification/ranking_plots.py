"""How well scores set the classes apart: ROC, precision and recall, and gains."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from steelyard.drawing.colours import GREY, Style, ink, line_styles
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import PlotKind, Subject
from steelyard.formulas.counts import fpr, precision, ratio, recall
from steelyard.inference.answers import Threshold
from steelyard.messages import Message
from steelyard.results.result import ModelResult, Result
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Counts
from steelyard.tasks.classification.sweep import Sweep, operating_point, sweep_of
from steelyard.wording.numbers import cutoff, level, number, percent, share
from steelyard.wording.phrases import capital
from steelyard.wording.words import say

_MOST_BANDS = 4
_BAND_POINTS = 150
_Rate = Callable[[Counts], Floats]


class _Trace(NamedTuple):
    """One curve. `point` has the counts that the report uses, and `threshold` their threshold, if any."""

    name: str
    label: str
    sweep: Sweep
    style: Style
    point: Counts | None = None
    threshold: Threshold | None = None


def _traces(panel: Panel, subject: Subject, metric: str = "", short: str = "") -> Iterator[_Trace]:
    """Yield a curve for each model, or for each class of one model against the rest."""
    result = subject.result
    if classes := subject.first.model.curves.classes:
        panel.title = panel.say("title.each_class", title=panel.title)
        names = dict(zip(map(str, result.labels), panel.legend_names(result.names), strict=True))
        styles = dict(zip(classes, line_styles(panel.ax, len(classes)), strict=True))
        drawn = {label: curve for label, curve in classes.items() if curve.tp[-1] and curve.fp[-1]}
        if len(drawn) < len(names):
            panel.notes.append(panel.say("note.classes", count=len(names) - len(drawn)))
        for label, curve in drawn.items():
            yield _Trace(names[label], names[label], Sweep.of(curve), styles[label])
        return
    for series in subject.series:
        label, model = series.label, series.model
        if metric in model.metrics:
            label += f" ({short} {number(model.metrics[metric].value)})"
        sweep = sweep_of(model).restated(result.restated_for)
        yield _Trace(
            series.label, label, sweep, series.style, operating_point(result, model), model.threshold
        )


def _mark_points(
    panel: Panel, trace: _Trace, axes: Mapping[str, _Rate], word: Callable[[float], str]
) -> None:
    """Put a dot at the threshold in use, and let a page name it and the curve's other points."""

    def name_points(counts: Counts, thresholds: ArrayLike | None) -> list[Floats]:
        rates = {title: rate(counts) for title, rate in axes.items()}
        at = {} if thresholds is None else {panel.say("axis.threshold"): (thresholds, cutoff)}
        x, y = rates.values()
        panel.readout(trace.name, x, y, {**at, **{title: (values, word) for title, values in rates.items()}})
        return [x, y]

    if trace.point:
        x, y = name_points(trace.point, [trace.threshold.printed] if trace.threshold else None)
        panel.dots(x, y, color=trace.style["color"])
    name_points(trace.sweep.counts, trace.sweep.thresholds)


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
    for trace in traces:
        _, label, sweep, style, *_ = trace
        panel.line(np.append(0, fpr(sweep.counts)), np.append(0, recall(sweep.counts)), label, **style)
        if banded:
            (left, right), (low, high) = sweep.rate_bounds(subject.result.level)
            upper = np.r_[0, left, 1], np.r_[0, high, 1]
            _band(panel, upper, (np.r_[0, right, 1], np.r_[0, low, 1]), style)
        _mark_points(panel, trace, {panel.say("axis.fpr"): fpr, panel.say("axis.tpr"): recall}, share)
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
    pr_frame(panel, of_sample=subject.result.prevalence != subject.result.restated_for)
    traces = list(_traces(panel, subject, "average_precision", "AP"))
    banded = len(traces) <= _MOST_BANDS and subject.view.has_intervals
    for trace in traces:
        _, label, sweep, style, *_ = trace
        flags = sweep.counts.predicted > 0
        recalls, precisions = np.append(0, recall(sweep.counts)[flags]), precision(sweep.counts)[flags]
        pr_line(panel, recalls[::-1], np.append(precisions[0], precisions)[::-1], label, **style)
        if banded:
            steps = np.repeat(recalls, 2)[1:-1]
            low, high = (np.repeat(bound[flags], 2) for bound in sweep.precision_bounds(subject.result.level))
            _band(panel, (steps, high), (steps, low), style)
        _mark_points(panel, trace, {panel.ax.get_xlabel(): recall, panel.ax.get_ylabel(): precision}, share)
    if subject.first.model.curves.score:
        panel.guide([0, 1], [_share(traces[0].sweep)] * 2, panel.say("key.chance"))
    _shared_keys(panel, subject, traces, banded)
    _say_population(panel, subject)


def _say_population(panel: Panel, subject: Subject) -> None:
    if (prevalence := subject.result.restated_for) is not None:
        panel.title = panel.say("title.restated", title=panel.title, share=level(prevalence))


def _share(sweep: Sweep) -> float:
    return float(sweep.weight_sums[1] / sweep.weight_sums.sum())


def _flagged(counts: Counts) -> Floats:
    return ratio(counts.predicted, counts.actual + counts.fp + counts.tn)


def gains(panel: Panel, subject: Subject) -> None:
    traces = list(_traces(panel, subject))
    for trace in traces:
        _, label, sweep, style, *_ = trace
        panel.line(np.append(0, _flagged(sweep.counts)), np.append(0, recall(sweep.counts)), label, **style)
        axes: dict[str, _Rate] = {panel.say("readout.flagged"): _flagged, panel.say("axis.found"): recall}
        _mark_points(panel, trace, axes, percent)
    panel.guide([0, _share(traces[0].sweep), 1], [0, 1, 1], panel.say("key.perfect"), linestyle=":")
    panel.guide([0, 1], [0, 1], panel.say("key.chance"))
    _shared_keys(panel, subject, traces, banded=False)
    _say_population(panel, subject)
    order = "axis.flagged_lowest" if subject.result.lower_is_positive else "axis.flagged"
    panel.axis_labels(panel.say(order), panel.say("axis.found"))
    panel.unit_square()
    panel.percent(panel.ax.xaxis, panel.ax.yaxis)
    panel.corner = "lower right"


def ranks_both_classes(result: Result, model: ModelResult) -> bool:
    """A curve of rates needs rows of its class and of the rest."""
    curves = [model.curves.score] if model.curves.score else model.curves.classes.values()
    return any(curve.tp[-1] and curve.fp[-1] for curve in curves)


_NEEDS = Message("a `score=`, or `proba=` for up to 20 classes, and rows of more than one class")
ROC, PRECISION_RECALL = (PlotKind(draw, _NEEDS, ranks_both_classes) for draw in (roc, pr))
