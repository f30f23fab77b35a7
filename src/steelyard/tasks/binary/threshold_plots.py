"""Plots along the score: metrics and cost at each threshold, KS, and the scores of each class."""

import math
from functools import partial
from typing import Any

import numpy as np

from steelyard.drawing.colours import GREY, Style, ink, line_styles
from steelyard.drawing.panel import Panel
from steelyard.drawing.readout import Fields
from steelyard.drawing.subject import Subject
from steelyard.formulas.counts import f_score, fpr, precision, recall
from steelyard.results.result import ModelResult
from steelyard.rows.column import Floats
from steelyard.tasks.binary.cost_curve import cost_curve, is_priced
from steelyard.tasks.classification.sweep import Sweep, negative_and_positive, sweep_of
from steelyard.wording.numbers import cutoff, level, number, percent, share


def _steps(panel: Panel, sweep: Sweep, values: Floats, label: str | None, **style: Any) -> None:
    """Draw values as steps, since each holds from its threshold to the next that flags more."""
    reached = sweep.counts.predicted > 0
    # One score alone would leave no line to see.
    lone = {"marker": "o"} if reached.sum() == 1 else {}
    panel.line(sweep.thresholds[reached], values[reached], label, drawstyle="steps-post", **lone | style)


def _name_steps(panel: Panel, name: str, sweep: Sweep, fields: Fields) -> None:
    """Let a page name the points of curves along the threshold, of which `fields` has the values."""
    reached = np.where(sweep.counts.predicted > 0, sweep.thresholds, np.nan)
    at = {panel.say("axis.threshold"): (sweep.thresholds, cutoff)}
    panel.readout(name, reached, [values for values, _ in fields.values()], {**at, **fields})


def _mark_threshold(panel: Panel, model: ModelResult) -> None:
    if model.threshold:
        label = panel.say("key.threshold", value=cutoff(model.threshold.printed))
        panel.upright(model.threshold.value, label)


def threshold(panel: Panel, subject: Subject) -> None:
    model = subject.first.model
    sweep, prevalence = sweep_of(model), subject.result.prevalence
    counts = sweep.restated(prevalence).counts
    lines = [
        ("precision", precision(counts), "--"),
        ("recall", recall(counts), "-."),
        ("f1", f_score(counts), "-"),
    ]
    for (key, values, dashes), style in zip(lines, line_styles(panel.ax, len(lines)), strict=True):
        _steps(panel, sweep, values, subject.view.metric_title(key), **style | {"linestyle": dashes})
    named = {subject.view.metric_title(key): (values, share) for key, values, _ in lines}
    _name_steps(panel, subject.first.label, sweep, named)
    _mark_threshold(panel, model)
    population = "" if prevalence is None else panel.say("axis.restated", share=level(prevalence))
    panel.axis_labels(panel.say("axis.threshold"), population)
    panel.ax.set_ylim(-0.02, 1.02)


def cost(panel: Panel, subject: Subject) -> None:
    priced = any(is_priced(series.model) for series in subject.series)
    title = panel.say("axis.cost" if priced else "axis.mistakes")
    for series in subject.series:
        sweep = sweep_of(series.model)
        assert series.model.curves.score is not None
        costs = cost_curve(series.model, series.model.curves.score, subject.result.prevalence)
        _steps(panel, sweep, costs, series.label, **series.style)
        _name_steps(panel, series.label, sweep, {title: (costs, partial(number, has_unit=True))})
        if series.model.threshold:
            at = sweep.thresholds == series.model.threshold.value
            panel.dots(sweep.thresholds[at], costs[at], color=series.colour)
    if any(series.model.threshold for series in subject.series):
        panel.dots([], [], panel.say("key.operating_point"), color=ink())
    panel.axis_labels(panel.say("axis.threshold"), title)
    panel.ax.set_ylim(bottom=0)


def _sides(panel: Panel, subject: Subject) -> list[tuple[str, Style]]:
    """The negatives' name and style, then the positives'."""
    negative, positive = panel.legend_names(negative_and_positive(subject.result))
    return [
        (panel.say("key.negatives", name=negative), {"color": GREY, "linestyle": "-"}),
        (panel.say("key.positives", name=positive), {"color": subject.first.colour, "linestyle": "-"}),
    ]


def ks(panel: Panel, subject: Subject) -> None:
    series = subject.first
    sweep = sweep_of(series.model)
    rates = fpr(sweep.counts), recall(sweep.counts)
    sides = list(zip(_sides(panel, subject), rates, strict=True))
    for (label, style), rate in sides:
        _steps(panel, sweep, rate, label, **style)
    _name_steps(panel, series.label, sweep, {label: (rate, percent) for (label, _), rate in sides})
    at = int(np.argmax(np.abs(rates[1] - rates[0])))
    stated = series.model.metrics.get("ks")
    label = f"KS {number(stated.value)}" if stated else panel.say("key.widest")
    ends = [rate[at] for rate in rates]
    panel.line(
        [sweep.thresholds[at]] * 2, ends, label, color=ink(), linestyle="--", marker="_", linewidth=1.2
    )
    panel.axis_labels(panel.say("axis.threshold"), panel.say("axis.above"))
    panel.ax.set_ylim(-0.02, 1.02)
    panel.percent(panel.ax.yaxis)


def scores(panel: Panel, subject: Subject) -> None:
    series = subject.first
    sweep = sweep_of(series.model)
    # Under `lower_is_positive`, the curve's steps are those of the negated scores.
    sign = -1 if subject.result.lower_is_positive else 1
    sweep = sweep._replace(thresholds=sign * sweep.thresholds)
    edges = _score_edges(sweep, bins=10 if subject.result.rows < 300 else 25)
    # The last bin holds its upper edge too.
    above = np.append(np.searchsorted(-sweep.thresholds, -edges[:-1], "right"), 0)
    sides = zip(_sides(panel, subject), (sweep.counts.fp, sweep.counts.tp), strict=True)
    for (label, style), flagged in sides:
        if flagged[-1]:
            shares = -np.diff(np.append(0, flagged)[above]) / flagged[-1]
            panel.histogram(sign * edges, shares, label, fill=True, **style)
            heights = {panel.say("axis.of_class"): (shares, percent)}
            panel.name_bins(label, panel.say("axis.score"), sign * edges, heights)
    _mark_threshold(panel, series.model)
    panel.axis_labels(panel.say("axis.score"), panel.say("axis.of_class"))
    panel.ax.set_ylim(bottom=0)
    panel.percent(panel.ax.yaxis)


def _score_edges(sweep: Sweep, bins: int) -> Floats:
    """The edges of the score's bins. They lie on the curve's even steps, where its counts are exact."""
    low, high = sweep.thresholds[-1], sweep.thresholds[sweep.counts.predicted > 0][0]
    if low >= 0 and high <= 1 and not 0 < high - low <= 0.5:
        low, high = 0, 1
    elif math.isclose(low, high):
        low, high = low - max(0.5, abs(low) / 10), high + max(0.5, abs(low) / 10)
    steps = np.arange(bins + 1) / bins
    edges: Floats = low * (1 - steps) + high * steps
    return edges
