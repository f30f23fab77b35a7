"""The metrics of several classes."""

from dataclasses import replace

from steelyard.families.catalogue import Catalogue
from steelyard.families.counts import Accuracy, ClassAverage
from steelyard.families.metric import Metric
from steelyard.formulas import counts
from steelyard.messages import Message
from steelyard.rows.column import Array, ByRow
from steelyard.rows.rows import Rows
from steelyard.summaries.confusion import Counts
from steelyard.summaries.model import RowValue, SufficientStatistics
from steelyard.tasks.classification.metrics import (
    ACCURACY,
    ACCURACY_GAIN,
    BALANCED_ACCURACY,
    BRIER,
    CALIBRATION_ERROR,
    KAPPA,
    LOG_LOSS,
    MCC,
)
from steelyard.tasks.multiclass.kappa import WeightedKappa
from steelyard.tasks.multiclass.ranking import OneAgainstOneAuc, OneAgainstRestAuc, TopAccuracy


def _absent(cells: Counts) -> Array:
    absent: Array = cells.actual == 0
    return absent


def _never_predicted(cells: Counts) -> Array:
    missed: Array = (cells.predicted == 0) & (cells.actual > 0)
    return missed


def _top_accuracy(key: str, count: float) -> Metric | None:
    is_count = count >= 1 and count.is_integer()
    return TopAccuracy(key, int(count), topic="top_accuracy", parameter=count) if is_count else None


def _top_5_of_many_classes(rows: Rows, name: str) -> ByRow | None:
    is_many = rows.classes is not None and len(rows.classes.labels) > _FEW_CLASSES
    return _TOP_5.hits(rows, name) if is_many else None


def catalogue_for(statistics: SufficientStatistics) -> Catalogue:
    """Past 20 classes, top-5 accuracy is an everyday metric too."""
    return (
        _OF_MANY_CLASSES
        if len(statistics.rankings) > _FEW_CLASSES and _TOP_5.key in statistics.means
        else METRICS
    )


_FEW_CLASSES = 20
_TOP_5 = TopAccuracy("top_5_accuracy", 5, topic="top_accuracy", parameter=5.0)
_UNPREDICTED = ("unpredicted-classes", _never_predicted)
F1_MACRO = ClassAverage("f1_macro", counts.f_score)

# With one label a row, each micro average is the accuracy, and so is recall weighted by each class's rows.
METRICS = Catalogue(
    everyday=[
        ACCURACY,
        BALANCED_ACCURACY,
        MCC,
        KAPPA,
        ClassAverage("precision_macro", counts.precision, omits=_UNPREDICTED),
        Accuracy("precision_micro"),
        ClassAverage(
            "precision_weighted", counts.precision, by_rows=True, omits=_UNPREDICTED, needs_two_classes=True
        ),
        ClassAverage("recall_macro", counts.recall, omits=("absent-classes", _absent)),
        Accuracy("recall_micro"),
        Accuracy("recall_weighted"),
        F1_MACRO,
        Accuracy("f1_micro"),
        ClassAverage("f1_weighted", counts.f_score, by_rows=True, needs_two_classes=True),
        OneAgainstRestAuc("roc_auc_ovr", by_chance=0.5),
        OneAgainstOneAuc("roc_auc_ovo", by_chance=0.5),
        LOG_LOSS,
        BRIER,
    ],
    on_request=[WeightedKappa("kappa_linear", 1, low=-1), WeightedKappa("kappa_quadratic", 2, low=-1)],
    with_parameter={"top_{}_accuracy": (_top_accuracy, "5")},
    row_values=[RowValue(_TOP_5.key, _top_5_of_many_classes)],
    diagnostics=[ACCURACY_GAIN, CALIBRATION_ERROR],
    primary={"roc_auc_ovr": "roc_auc_ovr", "f1_macro": "balanced_accuracy"},
    if_meant={
        "binary": Message(" With two classes, name the one to find in `positive=`."),
        "regression": Message(' If these are quantities, pass `task="regression"`.'),
    },
    gaps=[ACCURACY, BALANCED_ACCURACY, F1_MACRO],
    headline=["f1_macro", "accuracy", "mcc"],
    compared=["roc_auc_ovr", "f1_macro", "accuracy", "log_loss", "brier"],
)
_OF_MANY_CLASSES = replace(METRICS, everyday=[ACCURACY, _TOP_5, *METRICS.everyday[1:]])
