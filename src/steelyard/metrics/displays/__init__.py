"""scikit-learn's `*Display` classes, drawn by the same code as a report's plots."""

from steelyard.metrics.displays.confusion import ConfusionMatrixDisplay
from steelyard.metrics.displays.curves import PrecisionRecallDisplay, RocCurveDisplay
from steelyard.metrics.displays.prediction_error import PredictionErrorDisplay

__all__ = ["ConfusionMatrixDisplay", "PrecisionRecallDisplay", "PredictionErrorDisplay", "RocCurveDisplay"]
