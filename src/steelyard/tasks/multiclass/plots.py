"""The plots of several classes. Where the colours stand for classes, a plot is of one model."""

from steelyard.drawing.subject import never
from steelyard.messages import Message
from steelyard.tasks.classification.confusion_plot import CONFUSION
from steelyard.tasks.classification.ranking_plots import PRECISION_RECALL, ROC
from steelyard.tasks.classification.reliability_plot import reliability_plot

PLOTS = {
    "confusion": CONFUSION,
    "roc": ROC._replace(overlaid=never, by_model=False),
    "pr": PRECISION_RECALL._replace(overlaid=never, by_model=False),
    "calibration": reliability_plot(
        Message("probabilities, or the confidence in each predicted label"), "axis.confidence", "axis.right"
    ),
}
