"""Every metric of a report: its key, what it reads, its range and its direction."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from steelyard.formulas import counts, ranking, regression
from steelyard.formulas.counts import CountFormula, Proportion
from steelyard.rows.column import Task
from steelyard.summaries.confusion import Counts
from steelyard.summaries.model import SufficientStatistics

Part = Literal["counts", "ranks", "probabilities", "errors", "error_sizes"]

BINARY: tuple[Task, ...] = ("binary",)
MULTICLASS: tuple[Task, ...] = ("multiclass",)
CLASSES = BINARY + MULTICLASS
REGRESSION: tuple[Task, ...] = ("regression",)


@dataclass(frozen=True)
class Metric:
    """`formula` takes the part of the `SufficientStatistics` that `reads` names."""

    key: str
    tasks: tuple[Task, ...]
    reads: Part
    formula: Callable[[Any], Any]
    low: float = 0.0
    high: float = 1.0
    higher_is_better: bool = True

    def applies(self, statistics: SufficientStatistics) -> bool:
        return statistics.task in self.tasks and getattr(statistics, self.reads) is not None

    def value(self, statistics: SufficientStatistics) -> float:
        return float(self.formula(getattr(statistics, self.reads)))


def _positive_class(both: Counts) -> Counts:
    return both.of_class(1)


def _of_positive(formula: CountFormula) -> CountFormula:
    if isinstance(formula, Proportion):
        return formula.after(_positive_class)
    return lambda both: formula(_positive_class(both))


def _averages(name: str, formula: CountFormula) -> list[Metric]:
    # With one label a row, each micro average is the accuracy, and so is recall weighted by support.
    by_support = counts.accuracy if formula is counts.recall else counts.weighted(formula)
    return [
        Metric(f"{name}_macro", MULTICLASS, "counts", counts.macro(formula)),
        Metric(f"{name}_micro", MULTICLASS, "counts", counts.accuracy),
        Metric(f"{name}_weighted", MULTICLASS, "counts", by_support),
    ]


def _loss(
    key: str, tasks: tuple[Task, ...], reads: Part, formula: Callable[[Any], Any], high: float = math.inf
) -> Metric:
    return Metric(key, tasks, reads, formula, high=high, higher_is_better=False)


METRICS = {
    metric.key: metric
    for metric in [
        Metric("accuracy", CLASSES, "counts", counts.accuracy),
        Metric("balanced_accuracy", CLASSES, "counts", counts.balanced_accuracy),
        Metric("precision", BINARY, "counts", _of_positive(counts.precision)),
        Metric("recall", BINARY, "counts", _of_positive(counts.recall)),
        Metric("specificity", BINARY, "counts", _of_positive(counts.specificity)),
        Metric("npv", BINARY, "counts", _of_positive(counts.npv)),
        _loss("fpr", BINARY, "counts", _of_positive(counts.fpr), high=1),
        Metric("f1", BINARY, "counts", _of_positive(counts.f_score)),
        Metric("mcc", CLASSES, "counts", counts.mcc, low=-1),
        Metric("kappa", CLASSES, "counts", counts.kappa, low=-1),
        Metric("lr_positive", BINARY, "counts", _of_positive(counts.lr_positive), high=math.inf),
        _loss("lr_negative", BINARY, "counts", _of_positive(counts.lr_negative)),
        *_averages("precision", counts.precision),
        *_averages("recall", counts.recall),
        *_averages("f1", counts.f_score),
        Metric("roc_auc", BINARY, "ranks", ranking.roc_auc),
        Metric("average_precision", BINARY, "ranks", ranking.average_precision),
        Metric("ks", BINARY, "ranks", ranking.ks),
        Metric("roc_auc_ovr", MULTICLASS, "ranks", ranking.roc_auc_ovr),
        Metric("roc_auc_ovo", MULTICLASS, "ranks", ranking.roc_auc_ovo),
        _loss("log_loss", CLASSES, "probabilities", lambda losses: losses.log_loss.mean),
        _loss("brier", CLASSES, "probabilities", lambda losses: losses.brier.mean, high=2),
        _loss("mse", REGRESSION, "errors", regression.mse),
        _loss("rmse", REGRESSION, "errors", regression.rmse),
        _loss("mae", REGRESSION, "errors", regression.mae),
        Metric("r2", REGRESSION, "errors", regression.r2, low=-math.inf),
        _loss("mape", REGRESSION, "errors", regression.mape),
        _loss("median_absolute_error", REGRESSION, "error_sizes", regression.median_absolute_error),
        _loss("max_error", REGRESSION, "errors", regression.max_error),
    ]
}
