"""Whether the parts of a reopened result fit together, as everything that shows one assumes."""

from steelyard.limits import MAX_MAGNITUDE
from steelyard.results.result import Curve, Grid, Matrix, ModelResult, Result
from steelyard.sections.registry import SECTIONS
from steelyard.sections.section import need
from steelyard.tasks.registry import TASKS, view_of

_ROUNDING = 1e-6


def _is_metric(key: str, result: Result) -> bool:
    return key in result.own_metrics or TASKS[result.task].metrics.find(key) is not None


def check_consistent(result: Result) -> None:
    need(result.models, "it has no model")
    need(0 < result.level < 1 and result.rows > 0, "its level or its count of rows is impossible")
    _check_classes(result)
    for finding in result.findings:
        lists = [finding.details.get(key, []) for key in ("metrics", "labels", "slices")]
        need(all(isinstance(items, list) for items in lists), "a finding has a value for a list")
    named = {name for pair in result.comparisons for name in (pair.a, pair.b)}
    named |= {check.model for check in result.checks}
    named |= {finding.model for finding in result.findings if finding.model}
    need(named <= result.models.keys(), "it speaks of a model that it lacks")
    keys = {pair.metric for pair in result.comparisons} - {result.decisive}
    need(all(_is_metric(key, result) for key in keys), "it names an unknown metric")
    for section in SECTIONS:
        section.check(result)
    parts = [group.models for section in SECTIONS for group in section.groups(result)]
    for models in (result.models, *parts):
        need(models.keys() == result.models.keys(), "a slice lacks a model")
        for model in models.values():
            _check_model(model, result)


def _check_classes(result: Result) -> None:
    labels, support = result.labels, result.support
    need(len(labels) == len(result.names) == len(support), "its labels and their names differ in number")
    need(len(set(labels)) == len(labels), "a label is listed twice")
    need(TASKS[result.task].is_consistent(result), "its classes or its baseline do not fit its task")


def _check_model(model: ModelResult, result: Result) -> None:
    need(result.primary in model.metrics, "a model lacks the main metric")
    known = all(_is_metric(key, result) for key in model.metrics)
    need(known, "it names an unknown metric")
    view = view_of(result)
    values = [(view.definition(key), estimate.value) for key, estimate in model.metrics.items()]
    need(
        not any(
            value < metric.low - _ROUNDING or value > metric.high + _ROUNDING for metric, value in values
        ),
        "a metric is out of its range",
    )
    if model.threshold is not None:
        need(model.confusion, "a threshold has no counts")
        goal = model.threshold.goal
        for cost in (goal.cost_fp, goal.cost_fn) if goal else ():
            need(isinstance(cost, int | float | str | None), "a cost is neither a number nor a column")
    texts = [str(label) for label in result.labels]
    need(not model.classes or model.classes.keys() == set(texts), "a model's classes are not the labels")
    need(set(model.averaged or []) <= set(result.labels), "an average covers an unknown class")
    need(model.curves.classes.keys() <= set(texts), "a curve is of an unknown class")
    if model.confusion is not None:
        _check_matrix(model.confusion, result)
    for curve in filter(None, (model.curves.score, *model.curves.classes.values())):
        _check_curve(curve, result.lower_is_positive)
    for grid in filter(None, (model.curves.truth, model.curves.residuals)):
        _check_grid(grid)
    if (benefit := model.curves.net_benefit) is not None:
        need(len(benefit.thresholds) == len(benefit.model) == len(benefit.flag_all), "a curve is cut short")


def _check_matrix(matrix: Matrix, result: Result) -> None:
    size = len(result.labels)
    need(matrix.labels == result.labels, "a confusion matrix has other labels")
    if matrix.counts is not None:
        need([len(row) for row in matrix.counts] == [size] * size, "a matrix is not square")
    entries = matrix.entries()
    inside = all(0 <= row < size and 0 <= column < size and count > 0 for row, column, count in entries)
    need(entries and inside, "a confusion matrix has an impossible cell")


def _check_curve(curve: Curve, rising: bool) -> None:
    totals = [*curve.fp[-1:], *curve.tp[-1:]]
    need(
        [total > 0 for total in totals] == [size > 0 for size in curve.effective], "a curve's sizes disagree"
    )
    lengths = {
        len(part)
        for part in (
            curve.thresholds,
            curve.tp,
            curve.fp,
            curve.missed_cost or curve.tp,
            curve.alarm_cost or curve.tp,
        )
    }
    need(len(lengths) == 1 and curve.thresholds, "a curve is cut short")
    need(curve.thresholds == sorted(curve.thresholds, reverse=not rising), "a curve is out of order")
    least, rows = min(*curve.tp, *curve.fp, *curve.effective), curve.tp[-1] + curve.fp[-1]
    need(least >= 0 and rows > 0, "a curve has no rows")


def _check_grid(grid: Grid) -> None:
    need(
        all(abs(edge) < 10 * MAX_MAGNITUDE for edge in grid.x_edges + grid.y_edges), "a histogram is too wide"
    )
    shape = [len(grid.y_edges) - 1] * (len(grid.x_edges) - 1)
    has_rows = any(map(any, grid.counts))
    need([len(row) for row in grid.counts] == shape and has_rows, "a histogram is cut short")
    for edges in (grid.x_edges, grid.y_edges):
        need(edges == sorted(set(edges)), "a histogram is out of order")
