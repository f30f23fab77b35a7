"""The kinds of plot of a binary task."""

from steelyard.drawing.subject import PlotKind, never
from steelyard.messages import Message
from steelyard.results.result import ModelResult, Result
from steelyard.tasks.binary import probability_plots, threshold_plots
from steelyard.tasks.binary.cost_curve import is_priced
from steelyard.tasks.classification.confusion_plot import CONFUSION
from steelyard.tasks.classification.ranking_plots import PRECISION_RECALL, ROC, gains, ranks_both_classes
from steelyard.tasks.classification.reliability_plot import reliability_plot

_SCORE = Message("a `score=` for two classes")
_BOTH_CLASSES = Message("a `score=`, and rows of both classes")
_PROBABILITIES = Message("a `score=` between 0 and 1")


def _scored(result: Result, model: ModelResult) -> bool:
    return model.curves.score is not None


def _any_is_priced(result: Result, model: ModelResult) -> bool:
    return any(map(is_priced, result.models.values()))


PLOTS = {
    "roc": ROC,
    "confusion": CONFUSION,
    "pr": PRECISION_RECALL,
    "threshold": PlotKind(threshold_plots.threshold, _SCORE, _scored, never, by_model=False),
    "scores": PlotKind(threshold_plots.scores, _SCORE, _scored, never),
    "calibration": reliability_plot(_PROBABILITIES, "axis.probability", "axis.observed"),
    "gains": PlotKind(gains, _BOTH_CLASSES, ranks_both_classes),
    "ks": PlotKind(threshold_plots.ks, _BOTH_CLASSES, ranks_both_classes, never),
    "cost": PlotKind(threshold_plots.cost, _SCORE, _scored, on_page=_any_is_priced),
    "net_benefit": PlotKind(
        probability_plots.net_benefit, _PROBABILITIES, lambda _, model: model.curves.net_benefit
    ),
}
