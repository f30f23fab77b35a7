"""A regression's predictions and residuals."""

import math
from typing import Any

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from steelyard.drawing.colours import Style
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import PlotKind, Series, Subject
from steelyard.messages import Message
from steelyard.results.result import Curves, Grid, ModelResult, Result
from steelyard.rows.column import Floats
from steelyard.tasks.regression.clouds import Cloud, corners_around
from steelyard.wording.inert import plain
from steelyard.wording.numbers import amount, number

_DENSITY_LEVELS = 8


def scatter(panel: Panel, truth: Floats, guess: Floats, residuals: bool, **style: Any) -> PathCollection:
    many = len(truth) > 300
    usual: Style = {"s": 15 if many else 24, "alpha": 0.4 if many else 0.7}
    return panel.ax.scatter(guess, truth - guess if residuals else truth, **usual | style)


def frame(panel: Panel, residuals: bool, **style: Any) -> Line2D:
    """Name the axes, and draw where perfect predictions would lie. Call it after drawing the rows."""
    ax = panel.ax
    panel.axis_labels(panel.say("axis.predicted"), panel.say("axis.residual" if residuals else "axis.actual"))
    (left, bottom), (right, top) = ax.dataLim.get_points()
    span = [left, right] if residuals else [min(left, bottom), max(right, top)]
    on_top: Style = {"zorder": 2.5, "linewidth": 1.2}
    return panel.guide(span, [0, 0] if residuals else span, **on_top | style)


def predicted(panel: Panel, subject: Subject, residuals: bool = False) -> None:
    for series in subject.series:
        curves = series.model.curves
        grid = curves.residuals if residuals else curves.truth
        if curves.pairs:
            truth, guess = np.array(curves.pairs).T
            overlaid = len(subject.series) > 1
            style = {"color": series.colour, "marker": series.marker if overlaid else "o", "linewidth": 0}
            points = scatter(panel, truth, guess, residuals, **style)
            panel.key(points, series.label if overlaid else None)
        elif grid:
            _density(panel, grid)
            if _is_coarse(curves, grid):
                _note(panel, subject, series, panel.say("note.coarse"))
    _share_scales(panel, subject, residuals)
    panel.key(frame(panel, residuals), panel.say("key.perfect"))
    panel.corner = "best" if residuals else "upper left"


def _is_coarse(curves: Curves, grid: Grid) -> bool:
    """Whether outliers have made a cell of the grid far larger than a typical error."""
    cell = grid.y_edges[1] - grid.y_edges[0]
    if grid is curves.truth:  # There a cell's width blurs the diagonal as much as its height does.
        cell = max(cell, grid.x_edges[1] - grid.x_edges[0])
    return curves.near_zero is not None and 2 * cell > curves.near_zero.edges[-1]


def _share_scales(panel: Panel, subject: Subject, residuals: bool) -> None:
    """Give every model's plot the same limits, which hold all of their rows but for wild outliers."""
    clouds = [cloud for model in subject.beside if (cloud := Cloud.of(model.curves, residuals))]
    low, high = corners_around(clouds)
    if not residuals:
        low, high = np.full(2, low.min()), np.full(2, high.max())
    panel.ax.dataLim.set_points(np.array([low, high]))
    panel.ax.autoscale_view()
    shown = np.transpose([panel.ax.get_xlim(), panel.ax.get_ylim()])
    for series in subject.series:
        if (cloud := Cloud.of(series.model.curves, residuals)) and (rows := cloud.outside(*shown)):
            _note(panel, subject, series, panel.say("note.outside", rows=amount(rows)))


def _note(panel: Panel, subject: Subject, series: Series, note: str) -> None:
    name = plain(series.name)
    panel.notes.append(panel.say("note.of_model", model=name, note=note) if subject.series[1:] else note)


def residuals(panel: Panel, subject: Subject) -> None:
    predicted(panel, subject, residuals=True)


def _density(panel: Panel, grid: Grid) -> None:
    counts = np.ma.masked_equal(np.array(grid.counts, float).T, 0)
    # The palest shades are left out, so that a lone outlier shows.
    colours = ListedColormap(panel.shades(np.linspace(0.25, 1, _DENSITY_LEVELS)))
    image = panel.ax.imshow(
        counts,
        cmap=colours,
        norm=LogNorm(counts.min(), max(counts.max(), 2 * counts.min())),
        extent=(grid.x_edges[0], grid.x_edges[-1], grid.y_edges[0], grid.y_edges[-1]),
        origin="lower",
        aspect="auto",
        interpolation="none",
        zorder=1.9,
    )
    image.sticky_edges.x.clear()
    image.sticky_edges.y.clear()
    for key, shade in (("key.few_rows", 0.0), ("key.many_rows", 1.0)):
        panel.dots([], [], panel.say(key), marker="s", color=colours(shade), markersize=9)


def residual_histogram(panel: Panel, subject: Subject) -> None:
    bins = [_residual_bins(series.model.curves) for series in subject.series]
    edges = _shared_edges(bins, most=min(64, max(10, 2 * math.sqrt(subject.result.rows))))
    for series, (own, counts) in zip(subject.series, bins, strict=True):
        rows = np.histogram(own[:-1], edges, weights=counts)[0]
        if (near := series.model.curves.near_zero) and near.beyond:
            reach, farthest = (number(value, has_unit=True) for value in (near.edges[-1], near.farthest))
            far = panel.say("note.far", rows=amount(near.beyond), reach=reach, farthest=farthest)
            _note(panel, subject, series, far)
        label = series.label if subject.view.several else None
        panel.histogram(edges, rows, label, fill=len(bins) <= 3, **series.style)
        panel.name_bins(
            series.label, panel.say("axis.residual"), edges, {panel.say("axis.rows"): (rows, amount)}
        )
    panel.upright(0, panel.say("key.no_error"))
    panel.ax.set_ylim(bottom=0)
    panel.ax.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    panel.axis_labels(panel.say("axis.residual"), panel.say("axis.rows"))


def _residual_bins(curves: Curves) -> tuple[Floats, Floats]:
    """The edges and the counts of a model's finest bins, from the first that holds a row to the last."""
    assert curves.residuals is not None
    edges, counts = curves.residuals.y_edges, np.sum(curves.residuals.counts, axis=0, dtype=float)
    if curves.near_zero:
        edges, counts = curves.near_zero.edges, np.array(curves.near_zero.counts, float)
    first, last = counts.nonzero()[0][[0, -1]]
    return np.array(edges[first : last + 2]), counts[first : last + 1]


def _shared_edges(bins: list[tuple[Floats, Floats]], most: float) -> Floats:
    """Edges for all the models' histograms. Widths are powers of two, so no model's bin is split."""
    low, high = min(edges[0] for edges, _ in bins), max(edges[-1] for edges, _ in bins)
    width = max(edges[1] - edges[0] for edges, _ in bins)
    while (high - low) / width > most:
        width *= 2
    shared: Floats = np.arange(math.floor(low / width), math.ceil(high / width) + 1, dtype=float) * width
    return shared


def quantile_calibration(panel: Panel, subject: Subject) -> None:
    """A truth that ties with a quantile may count either way, so the dot is the share nearest its level."""
    for series in subject.series:
        quantiles = series.model.quantiles
        levels = [each.level for each in quantiles]
        if len(subject.series) <= 4:
            spans = np.ravel([(each.below.low, each.at_or_below.high, np.nan) for each in quantiles])
            panel.line(
                np.repeat(levels, 3), spans, color=series.colour, linestyle="-", linewidth=1, alpha=0.6
            )
        shares = [min(max(each.level, each.below.value), each.at_or_below.value) for each in quantiles]
        panel.dots(levels, shares, series.label, marker=series.marker, markersize=6, **series.style)
        fields = {panel.say("axis.level"): (levels, number), panel.say("axis.below"): (shares, number)}
        panel.readout(series.label, levels, shares, fields)
    panel.guide([0, 1], [0, 1], panel.say("key.perfect"))
    panel.ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    panel.axis_labels(panel.say("axis.level"), panel.say("axis.below"))
    panel.corner = "upper left"


def _has_residuals(result: Result, model: ModelResult) -> bool:
    return model.curves.residuals is not None


def _has_pairs(result: Result, model: ModelResult) -> bool:
    return bool(model.curves.pairs)


PLOTS = {
    "calibration": PlotKind(quantile_calibration, "`quantiles=`", lambda _, model: model.quantiles),
    "predicted": PlotKind(predicted, Message("a regression"), _has_residuals, _has_pairs, apart=True),
    "residuals": PlotKind(residuals, Message("a regression"), _has_residuals, _has_pairs, apart=True),
    "residual_histogram": PlotKind(residual_histogram, Message("a regression"), _has_residuals),
}
