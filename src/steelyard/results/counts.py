"""The confusion matrix and the table of classes, in the user's order of labels."""

from dataclasses import replace
from typing import Any

import numpy as np

from steelyard.formulas.counts import f_score
from steelyard.inference.estimate import Estimate
from steelyard.inference.intervals.classes import estimate_classes
from steelyard.inference.intervals.proportions import effective_size
from steelyard.inference.prevalence import at_prevalence
from steelyard.limits import MAX_CLASSES
from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import ClassResult, Matrix, ModelResult
from steelyard.rows.classes import Classes
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Confusion, Counts
from steelyard.summaries.model import SufficientStatistics

_MOST_DENSE_CLASSES = 1_000


def amounts(weight_sum: Floats) -> list[Any]:
    """As whole numbers, unless weights made them fractions."""
    whole = weight_sum.max(initial=0) < 2**53 and (weight_sum == np.rint(weight_sum)).all()
    return list((weight_sum.astype(np.int64) if whole else weight_sum).tolist())


def class_sizes(statistics: SufficientStatistics) -> Floats:
    """What each true class is worth in unweighted rows: nothing, where it has none."""
    return np.fmax(effective_size(*statistics.by_class), 0)


def _matrix(confusion: Confusion, classes: Classes) -> Matrix:
    labels = classes.in_order(classes.labels)
    if confusion.classes <= _MOST_DENSE_CLASSES:
        return Matrix(labels=labels, counts=amounts(confusion.dense()[classes.order][:, classes.order]))
    place = np.argsort(classes.order)
    rows, columns = place[confusion.truth].tolist(), place[confusion.predicted].tolist()
    return Matrix(labels=labels, cells=list(zip(rows, columns, amounts(confusion.weight_sum), strict=True)))


def _class_table(
    estimator: MetricEstimator, confusion: Confusion, classes: Classes
) -> dict[str, ClassResult]:
    """`confusion` is the sample's own, which gives each class's recall and support at any prevalence."""
    by_metric = estimate_classes(confusion, estimator.settings, estimator.sample.class_designs)
    if estimator.unscaled is not None:
        by_metric |= _restated_classes(estimator, confusion)
    support = amounts(confusion.counts.actual)
    return {
        str(classes.labels[code]): ClassResult(
            support=support[code], **{key: estimates[code] for key, estimates in by_metric.items()}
        )
        for code in classes.order
    }


def _restated_classes(estimator: MetricEstimator, confusion: Confusion) -> dict[str, list[Estimate]]:
    if estimator.prevalence is None:
        assert estimator.statistics.confusion is not None
        by_metric = estimate_classes(
            estimator.statistics.confusion, estimator.settings, estimator.class_designs
        )
        return {key: by_metric[key] for key in ("precision", "f1")}
    of_negatives = {"f1": lambda cells: f_score(Counts.binary(*cells).of_class(0))}
    negative = at_prevalence(
        of_negatives, confusion, estimator.prevalence, estimator.settings, estimator.sample.designs
    )
    found = estimator.estimates(["npv", "precision", "f1"])  # The negative class's precision is the NPV.
    return {"precision": [found["npv"], found["precision"]], "f1": [negative["f1"], found["f1"]]}


def with_counts(
    model: ModelResult, estimator: MetricEstimator, classes: Classes | None, most_classes: int = MAX_CLASSES
) -> ModelResult:
    confusion = estimator.sample.statistics.confusion
    if classes is None or confusion is None:
        return model
    if estimator.statistics.task == "multiclass":
        model = replace(model, averaged=classes.marked(confusion.counts.actual + confusion.counts.fp > 0))
    if confusion.classes > most_classes:
        return model
    table = _class_table(estimator, confusion, classes)
    return replace(model, confusion=_matrix(confusion, classes), classes=table)
