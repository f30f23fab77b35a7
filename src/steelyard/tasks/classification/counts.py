"""The confusion matrix and the table of classes, in the user's order of labels."""

import math
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from steelyard.families.prevalence import at_prevalence
from steelyard.formulas.counts import f_score
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import INDEPENDENT, Estimate
from steelyard.inference.influence.gradients import Gradients
from steelyard.inference.intervals.classes import estimate_classes
from steelyard.inference.intervals.critical import within
from steelyard.limits import MAX_CLASSES
from steelyard.results.assessed import mean_with_interval
from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import ClassResult, Matrix, amounts
from steelyard.rows.classes import Classes
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Confusion, Counts
from steelyard.summaries.moments import Moments

_MOST_DENSE_CLASSES = 1_000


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


def count_fields(estimator: MetricEstimator, most_classes: int = MAX_CLASSES) -> list[dict[str, Any]]:
    """For each group, its confusion matrix and its table of classes as fields of a `ModelResult`.

    The whole is one group. There are no such fields without counts, or with too many classes.
    """
    statistics = estimator.sample.statistics
    confusion, classes = statistics.confusion, statistics.classes
    assert classes is not None
    if confusion is None or confusion.classes > most_classes:
        return [{} for _ in range(math.prod(statistics.shape))]
    parts = zip(_matrices(confusion, classes), _class_tables(estimator, confusion, classes), strict=True)
    return [{"confusion": matrix, "classes": table} for matrix, table in parts]


def accuracy_gain(
    confusion: Confusion, estimator: MetricEstimator, effects: ClusterEffects | None
) -> Estimate:
    """The accuracy less that of always guessing the majority, paired on the same rows."""
    if estimator.prevalence is not None:  # The guess's accuracy is then known exactly.
        accuracy = estimator.estimates(["accuracy"])["accuracy"]
        guess = max(estimator.prevalence, 1 - estimator.prevalence)
        return replace(
            accuracy, value=accuracy.value - guess, low=accuracy.low - guess, high=accuracy.high - guess
        )
    guessed = 1.0 * (np.arange(confusion.classes) == confusion.counts.actual.argmax())
    gains = (confusion.truth == confusion.predicted) - guessed[confusion.truth]
    moments = Moments.of(gains, confusion.weight_sum, confusion.squared_weight_sum)
    offsets = Gradients(1 - guessed - moments.mean, -guessed - moments.mean, 0 * guessed)
    gain = mean_with_interval(
        moments, estimator.settings, lambda: effects.on_mean(offsets) if effects else INDEPENDENT
    )
    return within(gain, -1, 1)
