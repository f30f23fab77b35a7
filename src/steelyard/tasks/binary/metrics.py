"""The metrics of two classes with a positive one."""

import math
from functools import partial
from typing import Any

from steelyard.families.catalogue import Catalogue, Diagnostic
from steelyard.families.counts import (
    F1,
    FunctionOfCounts,
    Share,
    a_class_has_no_rows,
    of_positive_class,
    one_class_is_predicted,
)
from steelyard.families.metric import GateQuestion, Metric
from steelyard.formulas import counts
from steelyard.formulas.counts import CountFormula, Proportion
from steelyard.inference.estimate import Estimate
from steelyard.messages import Message
from steelyard.tasks.binary.ranking import (
    AveragePrecision,
    KolmogorovSmirnov,
    PartialAuc,
    RecallAtSpecificity,
    RocAuc,
    SpecificityAtRecall,
)
from steelyard.tasks.binary.saving import COST, SAVING
from steelyard.tasks.binary.thresholds.bounds import guaranteed_bound, guaranteed_f1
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

_WITHIN_CLASSES: dict[str, Any] = {"depends_on_class_mix": False}
_OF_PREDICTED: dict[str, Any] = {
    "undefined_when": (one_class_is_predicted, a_class_has_no_rows),
    "needs_two_classes": True,
}


class PromisedShare(Share):
    """A share that a goal can promise. The gate uses the goal's own bound, so that the two agree."""

    def bound(self, estimate: Estimate, question: GateQuestion) -> float:
        at_least, statistics, settings, design, prevalence = question
        if at_least != self.higher_is_better:
            return super().bound(estimate, question)
        return guaranteed_bound(self.key, statistics, settings, design, prevalence)


class GatedF1(F1):
    """The gate takes Clopper and Pearson's bound, since Wilson's passes too often on few positives."""

    def bound(self, estimate: Estimate, question: GateQuestion) -> float:
        if not question.at_least or question.prevalence is not None:
            return super().bound(estimate, question)
        return min(estimate.low, guaranteed_f1(question.statistics, question.settings, question.design))


def _share(key: str, proportion: Proportion, kind: type[Share] = Share, **traits: Any) -> Share:
    return kind(key, proportion.after(lambda both: both.of_class(1)), **traits)


def _likelihood_ratio(key: str, formula: CountFormula, empty_cell: str, higher_is_better: bool) -> Metric:
    causes = (a_class_has_no_rows, lambda _: {"reason": empty_cell})
    return FunctionOfCounts(
        key, of_positive_class(formula), higher_is_better=higher_is_better, high=math.inf,
        undefined_when=causes, **_WITHIN_CLASSES,
    )  # fmt: skip


def _f_score(key: str, beta: float) -> Metric | None:
    formula = of_positive_class(partial(counts.f_score, beta=beta))
    return (
        FunctionOfCounts(key, formula, topic="weighted_f", parameter=beta, needs_two_classes=True)
        if beta > 0
        else None
    )


def _partial_auc(key: str, fpr: float) -> Metric | None:
    return PartialAuc(key, fpr, by_chance=0.5, topic="partial_auc", parameter=fpr) if 0 < fpr <= 1 else None


def _recall_at(key: str, specificity: float) -> Metric | None:
    fpr, topic = 1 - specificity, "recall_at_specificity"
    return (
        RecallAtSpecificity(key, fpr, by_chance=fpr, topic=topic, parameter=specificity)
        if 0 < fpr < 1
        else None
    )


def _specificity_at(key: str, recall: float) -> Metric | None:
    topic = "specificity_at_recall"
    metric = SpecificityAtRecall(key, recall, by_chance=1 - recall, topic=topic, parameter=recall)
    return metric if 0 < recall < 1 else None


PRECISION = _share("precision", counts.precision, PromisedShare, **_OF_PREDICTED)
RECALL = _share("recall", counts.recall, PromisedShare, **_WITHIN_CLASSES)
SPECIFICITY = _share("specificity", counts.specificity, PromisedShare, **_WITHIN_CLASSES)
NPV = _share("npv", counts.npv, **_OF_PREDICTED)
FPR = _share("fpr", counts.fpr, PromisedShare, higher_is_better=False, **_WITHIN_CLASSES)
F1_SCORE = GatedF1("f1", needs_two_classes=True)
ROC_AUC = RocAuc("roc_auc", by_chance=0.5)
STABILITY_INDEX = Diagnostic(
    "psi", higher_is_better=False, high=math.inf, needs=Message("earlier scores in `reference=`")
)
SELECTION_RATE = _share("selection_rate", counts.selection_rate, higher_is_better=None)

_PROBABILITIES = Message("the probability of a positive class")
_PRICED: dict[str, Any] = {
    "high": math.inf,
    "has_unit": True,
    "needs_threshold": True,
    "needs": Message("`cost_fp=` and `cost_fn=`"),
}

METRICS = Catalogue(
    everyday=[
        ACCURACY,
        BALANCED_ACCURACY,
        PRECISION,
        RECALL,
        SPECIFICITY,
        NPV,
        FPR,
        F1_SCORE,
        MCC,
        KAPPA,
        _likelihood_ratio("lr_positive", counts.lr_positive, "no-false-positives", higher_is_better=True),
        _likelihood_ratio("lr_negative", counts.lr_negative, "no-true-negatives", higher_is_better=False),
        ROC_AUC,
        AveragePrecision(
            "average_precision",
            by_chance=lambda shares: float(shares[1]),
            depends_on_class_mix=True,
            needs_two_classes=True,
        ),
        KolmogorovSmirnov("ks", by_chance=0.0),
        LOG_LOSS,
        BRIER,
    ],
    on_request=[_share("fnr", counts.fnr, higher_is_better=False, **_WITHIN_CLASSES), SELECTION_RATE],
    with_parameter={
        "f{}": (_f_score, "2"),
        "partial_auc_{}": (_partial_auc, "0.1"),
        "recall_at_specificity_{}": (_recall_at, "0.9"),
        "specificity_at_recall_{}": (_specificity_at, "0.9"),
    },
    diagnostics=[
        ACCURACY_GAIN,
        Diagnostic("gini", low=-1, rescales=ROC_AUC.key, needs=Message("the `score=` of a positive class")),
        STABILITY_INDEX,
        Diagnostic(COST, higher_is_better=False, **_PRICED),
        Diagnostic(SAVING, low=-math.inf, **_PRICED),
        CALIBRATION_ERROR,
        *(
            Diagnostic(key, higher_is_better=None, low=-math.inf, high=math.inf, needs=_PROBABILITIES)
            for key in ("calibration_slope", "calibration_intercept", "calibration_in_the_large")
        ),
        Diagnostic("observed_expected", higher_is_better=None, high=math.inf, needs=_PROBABILITIES),
    ],
    # F1 falls with a class's share, so it would call a slice weak for its mix of classes alone.
    primary={"roc_auc": "roc_auc", "f1": "balanced_accuracy"},
    gaps=[SELECTION_RATE, RECALL, FPR, PRECISION],
    ratios=[SELECTION_RATE.key],
    headline=["recall", "precision", "average_precision"],
    compared=["roc_auc", "average_precision", "f1", "accuracy", "log_loss", "brier"],
)
