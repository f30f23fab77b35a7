"""scikit-learn's metrics under their own names and arguments. Its other names are passed on to it."""

import sys
from importlib import import_module
from typing import Any

from steelyard.metrics.agreement import (
    accuracy_score,
    balanced_accuracy_score,
    class_likelihood_ratios,
    cohen_kappa_score,
    hamming_loss,
    matthews_corrcoef,
    zero_one_loss,
)
from steelyard.metrics.curves import (
    auc,
    confusion_matrix_at_thresholds,
    det_curve,
    precision_recall_curve,
    roc_curve,
)
from steelyard.metrics.errors import UndefinedMetricWarning
from steelyard.metrics.matrices import confusion_matrix, multilabel_confusion_matrix
from steelyard.metrics.per_class import (
    f1_score,
    fbeta_score,
    fpr_score,
    jaccard_score,
    npv_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
    specificity_score,
)
from steelyard.metrics.probabilities import (
    brier_score_loss,
    d2_brier_score,
    d2_log_loss_score,
    hinge_loss,
    log_loss,
    top_k_accuracy_score,
)
from steelyard.metrics.ranking import average_precision_score, ks_score, roc_auc_score
from steelyard.metrics.regression import (
    max_error,
    mean_absolute_error,
    mean_absolute_percentage_error,
    mean_gamma_deviance,
    mean_pinball_loss,
    mean_poisson_deviance,
    mean_squared_error,
    mean_squared_log_error,
    mean_tweedie_deviance,
    median_absolute_error,
    root_mean_squared_error,
    root_mean_squared_log_error,
)
from steelyard.metrics.report import classification_report
from steelyard.metrics.skill import (
    d2_absolute_error_score,
    d2_pinball_score,
    d2_tweedie_score,
    explained_variance_score,
    r2_score,
)
from steelyard.metrics.sweep import metric_at_thresholds

__all__ = [
    "UndefinedMetricWarning",
    "accuracy_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "class_likelihood_ratios",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "confusion_matrix_at_thresholds",
    "d2_absolute_error_score",
    "d2_brier_score",
    "d2_log_loss_score",
    "d2_pinball_score",
    "d2_tweedie_score",
    "det_curve",
    "explained_variance_score",
    "f1_score",
    "fbeta_score",
    "fpr_score",
    "hamming_loss",
    "hinge_loss",
    "jaccard_score",
    "ks_score",
    "log_loss",
    "matthews_corrcoef",
    "max_error",
    "mean_absolute_error",
    "mean_absolute_percentage_error",
    "mean_gamma_deviance",
    "mean_pinball_loss",
    "mean_poisson_deviance",
    "mean_squared_error",
    "mean_squared_log_error",
    "mean_tweedie_deviance",
    "median_absolute_error",
    "metric_at_thresholds",
    "multilabel_confusion_matrix",
    "npv_score",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "r2_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "root_mean_squared_error",
    "root_mean_squared_log_error",
    "specificity_score",
    "top_k_accuracy_score",
    "zero_one_loss",
]

_DISPLAYS = ("ConfusionMatrixDisplay", "PrecisionRecallDisplay", "PredictionErrorDisplay", "RocCurveDisplay")


def __getattr__(name: str) -> Any:
    if name in _DISPLAYS:
        return getattr(import_module("steelyard.metrics.displays"), name)
    # `from steelyard.metrics import displays` asks here before it imports the module.
    if not name.startswith("_") and name != "displays":
        try:
            return getattr(import_module("sklearn.metrics"), name)
        except ImportError:
            # `hasattr` and `pickle` need an AttributeError, but `from … import` would drop its message.
            importing = sys._getframe(1).f_code.co_name == "_handle_fromlist"
            raise (ImportError if importing else AttributeError)(
                f"steelyard has no {name!r}. If it is scikit-learn's, run: pip install scikit-learn"
            ) from None
        except AttributeError:
            pass
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_DISPLAYS]
