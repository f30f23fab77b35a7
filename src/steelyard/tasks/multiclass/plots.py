"""The plots of several classes. A curve's colours stand for classes, so each plot is of one model."""

from steelyard.drawing.subject import never
from steelyard.tasks.classification.confusion_plot import CONFUSION
from steelyard.tasks.classification.ranking_plots import PRECISION_RECALL, ROC

PLOTS = {
    "confusion": CONFUSION,
    "roc": ROC._replace(overlaid=never, by_model=False),
    "pr": PRECISION_RECALL._replace(overlaid=never, by_model=False),
}
