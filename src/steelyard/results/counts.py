"""The confusion matrix and the table of classes, in the user's order of labels."""

import math
from dataclasses import replace
from itertools import chain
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
    """Sums of weights as a list of whole numbers, unless the weights made some of them fractions."""
    whole = weight_sum.max(initial=0) < 2**53 and (weight_sum == np.rint(weight_sum)).all()
    return list((weight_sum.astype(np.int64) if whole else weight_sum).tolist())


def class_sizes(statistics: SufficientStatistics) -> Floats:
    """The effective size of each true class, which is 0 where it has no rows."""
    sizes: Floats = np.fmax(effective_size(*statistics.by_class), 0)
    return sizes


def _amounts_by_group(weight_sums: Floats) -> list[Any]:
    """The `amounts` of each group, along the first axis."""
    every = amounts(weight_sums)
    return list(map(amounts, weight_sums)) if isinstance(np.ravel(every[0])[0], float) else every


def _matrices(confusion: Confusion, classes: Classes) -> list[Matrix]:
    labels, order = classes.in_order(classes.labels), classes.order
    if confusion.classes <= _MOST_DENSE_CLASSES:
        dense = confusion.dense().reshape(-1, len(order), len(order))[:, order][:, :, order]
        return [Matrix(labels=labels, counts=counts) for counts in _amounts_by_group(dense)]
    place = np.argsort(order)
    rows, columns = place[confusion.truth].tolist(), place[confusion.predicted].tolist()
    return [Matrix(labels=labels, cells=list(zip(rows, columns, amounts(confusion.weight_sum), strict=True)))]


def _class_tables(
    estimator: MetricEstimator, confusion: Confusion, classes: Classes
) -> list[dict[str, ClassResult]]:
    """The table of each group. `confusion` is the sample's own, which gives recall at any prevalence."""
    by_metric = estimate_classes(confusion, estimator.settings, estimator.sample.class_designs)
    if estimator.unscaled is not None:
        by_metric |= _restated_classes(estimator, confusion)
    supports = chain.from_iterable(_amounts_by_group(np.atleast_2d(confusion.counts.actual)))
    lines = [
        ClassResult(precision=precision, recall=recall, f1=f1, support=support)
        for precision, recall, f1, support in zip(
            by_metric["precision"], by_metric["recall"], by_metric["f1"], supports, strict=True
        )
    ]
    codes = {str(classes.labels[code]): code for code in classes.order}
    firsts = range(0, len(lines), confusion.classes)
    return [{label: lines[first + code] for label, code in codes.items()} for first in firsts]


def _restated_classes(estimator: MetricEstimator, confusion: Confusion) -> dict[str, list[Estimate]]:
    if estimator.prevalence is None:
        assert estimator.statistics.confusion is not None
        by_metric = estimate_classes(
            estimator.statistics.confusion, estimator.settings, estimator.class_designs
        )
        return {key: by_metric[key] for key in ("precision", "f1")}
    if estimator.lacks_population:
        return dict.fromkeys(("precision", "f1"), [Estimate()] * confusion.counts.tp.size)
    of_negatives = {"f1": lambda cells: f_score(Counts.binary(*cells).of_class(0))}
    negative = at_prevalence(
        of_negatives, confusion, estimator.prevalence, estimator.settings, estimator.sample.designs
    )
    found = estimator.estimates(["npv", "precision", "f1"])  # The negative class's precision is the NPV.
    return {"precision": [found["npv"], found["precision"]], "f1": [negative["f1"], found["f1"]]}


def count_fields(
    estimator: MetricEstimator, classes: Classes | None, most_classes: int = MAX_CLASSES
) -> list[dict[str, Any]]:
    """For each group, the fields of a `ModelResult` that come from its counts. The whole is one group."""
    statistics = estimator.sample.statistics
    confusion = statistics.confusion
    fields: list[dict[str, Any]] = [{} for _ in range(math.prod(statistics.shape))]
    if classes is None or confusion is None:
        return fields
    if not statistics.has_positive_class:
        labels = classes.in_order(classes.labels)
        occurs = np.atleast_2d(confusion.counts.actual + confusion.counts.fp > 0)[:, classes.order]
        for own, marks in zip(fields, occurs, strict=True):
            own["averaged"] = [labels[place] for place in np.flatnonzero(marks).tolist()]
    if confusion.classes <= most_classes:
        tables = _class_tables(estimator, confusion, classes)
        for own, matrix, table in zip(fields, _matrices(confusion, classes), tables, strict=True):
            own.update(confusion=matrix, classes=table)
    return fields


def with_counts(model: ModelResult, estimator: MetricEstimator, classes: Classes | None) -> ModelResult:
    """The result of one model on all the rows, with its confusion matrix and its table of classes."""
    return replace(model, **count_fields(estimator, classes)[0])
