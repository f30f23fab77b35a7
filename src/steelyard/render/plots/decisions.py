"""Where to cut, and whether the probabilities can be taken at their word."""

import numpy as np

from steelyard.formulas.counts import f_score, precision, recall
from steelyard.inference.margins import class_scales
from steelyard.render.numbers import level
from steelyard.render.phrases import metric_title
from steelyard.render.plots.colours import ink, line_styles
from steelyard.render.plots.panel import Panel
from steelyard.render.plots.ranking import along_thresholds, mark_threshold
from steelyard.render.plots.subject import Subject
from steelyard.render.plots.sweep import Sweep, sweep_of
from steelyard.results.result import ModelResult
from steelyard.rows.column import Floats


def threshold(panel: Panel, subject: Subject) -> None:
    model = subject.first.model
    sweep, prevalence = sweep_of(model), subject.result.prevalence
    counts = sweep.restated(prevalence)
    lines = [
        ("precision", precision(counts), "--"),
        ("recall", recall(counts), "-."),
        ("f1", f_score(counts), "-"),
    ]
    for (key, values, dashes), style in zip(lines, line_styles(panel.ax, len(lines)), strict=True):
        along_thresholds(panel, sweep, values, metric_title(key, panel.lang), **style | {"linestyle": dashes})
    mark_threshold(panel, model)
    population = "" if prevalence is None else panel.say("axis.restated", share=level(prevalence))
    panel.axis_labels(panel.say("axis.threshold"), population)
    panel.ax.set_ylim(-0.02, 1.02)


def is_priced(model: ModelResult) -> bool:
    return bool(model.threshold and model.threshold.goal and model.threshold.goal.aim == "cost")


def _costs(model: ModelResult, sweep: Sweep, prevalence: float | None) -> Floats:
    """Per row. Where no goal gave costs, each mistake costs 1."""
    goal = model.threshold.goal if model.threshold and is_priced(model) else None
    alarms, misses = sweep.counts.fp, sweep.counts.fn
    if goal and model.curves.score:
        each = model.curves.score.missed_cost
        alarms, misses = alarms * (goal.cost_fp or 1), np.array(each) if each else misses * goal.cost_fn
    costs: Floats = class_scales(sweep.masses, prevalence) @ [alarms, misses] / sweep.masses.sum()
    return costs


def cost(panel: Panel, subject: Subject) -> None:
    for series in subject.series:
        sweep = sweep_of(series.model)
        costs = _costs(series.model, sweep, subject.result.prevalence)
        along_thresholds(panel, sweep, costs, panel.name(series.name, 2), **series.style)
        if series.model.threshold:
            at = sweep.thresholds == series.model.threshold.value
            panel.dots(sweep.thresholds[at], costs[at], color=series.colour)
    if any(series.model.threshold for series in subject.series):
        panel.dots([], [], panel.say("key.operating_point"), color=ink())
    priced = any(is_priced(series.model) for series in subject.series)
    panel.axis_labels(panel.say("axis.threshold"), panel.say("axis.cost" if priced else "axis.mistakes"))
    panel.ax.set_ylim(bottom=0)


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
