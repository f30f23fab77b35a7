"""Each model on each label, as dots on their intervals."""

from collections.abc import Callable
from functools import partial

import numpy as np

from steelyard.drawing.dots import dots_of_model, value_axis
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import PlotKind, Subject, never
from steelyard.messages import Message
from steelyard.results.result import ModelResult, Result
from steelyard.wording.phrases import capital

_MOST_LABELS = 16


def _labels(key: str, panel: Panel, subject: Subject) -> None:
    """The labels from the first model's lowest value up, as many as fit."""
    result, count, first = subject.result, len(subject.series), subject.first.model.labels
    order = np.argsort(
        [own.metrics[key].value if own.support else np.nan for own in first.values()], kind="stable"
    )
    shown = order[:_MOST_LABELS].tolist()
    if len(shown) < len(order):
        panel.title = panel.say("title.worst_labels", title=panel.title, shown=len(shown), count=len(order))
    for series in subject.series:
        estimates = [series.model.labels[str(result.labels[at])].metrics[key] for at in shown]
        dots_of_model(panel, subject, series, range(len(shown)), estimates)
    panel.stripe(range(1, len(shown), 2))
    panel.rows(panel.names((result.names[at] for at in shown), len(shown)), max(1.7, 0.8 + 0.8 * count))
    value_axis(panel, subject.view, capital(subject.view.say(f"names.metric.{key}")))
    panel.corner = "outside"


def _has(key: str) -> Callable[[Result, ModelResult], bool]:
    return lambda _, model: any(key in own.metrics for own in model.labels.values())


PLOTS = {
    "labels": PlotKind(
        partial(_labels, "f1"),
        Message("a multilabel task with predicted labels"),
        _has("f1"),
        most=4,
        on_page=never,
    ),
    "label_auc": PlotKind(
        partial(_labels, "roc_auc"),
        Message("a multilabel task with scores"),
        _has("roc_auc"),
        most=4,
        on_page=never,
    ),
}
