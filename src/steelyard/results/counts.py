"""The confusion matrix and the table of classes, in the user's order of labels."""

from dataclasses import replace
from typing import Any

import numpy as np

from steelyard.inference.estimates import estimate_classes
from steelyard.inference.intervals.proportions import effective_size
from steelyard.limits import MAX_CLASSES
from steelyard.results.fit import Fit
from steelyard.results.result import ClassResult, Matrix, ModelResult
from steelyard.rows.classes import Classes
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.model import Evidence

_MOST_DENSE_CLASSES = 1_000


def amounts(mass: Floats) -> list[Any]:
    """As whole numbers, unless weights made them fractions."""
    whole = mass.max(initial=0) < 2**53 and np.array_equal(mass, np.rint(mass))
    return list((mass.astype(np.int64) if whole else mass).tolist())


def class_masses(evidence: Evidence) -> tuple[Floats, Floats]:
    """Each true class's mass, and what it is worth in unweighted rows (Kish's effective size)."""
    if evidence.confusion is None:
        mass, square = evidence.rankings[0].whole
    else:
        confusion = evidence.confusion
        mass, square = confusion.counts.actual, confusion.counts_of(confusion.squares).actual
    return mass, np.nan_to_num(effective_size(mass, square))


def _matrix(confusion: Confusion, classes: Classes) -> Matrix:
    labels = classes.in_order(classes.labels)
    if confusion.classes <= _MOST_DENSE_CLASSES:
        return Matrix(labels=labels, counts=amounts(confusion.dense()[classes.order][:, classes.order]))
    place = np.argsort(classes.order)
    cells = zip(
        place[confusion.truth].tolist(),
        place[confusion.predicted].tolist(),
        amounts(confusion.mass),
        strict=True,
    )
    return Matrix(labels=labels, cells=list(cells))


def _class_table(fit: Fit, confusion: Confusion, classes: Classes) -> dict[str, ClassResult]:
    by_metric = estimate_classes(confusion, fit.settings, fit.class_designs)
    if fit.prevalence is not None:  # The negative class's precision is the NPV.
        by_metric["precision"] = list(fit.estimates(["npv", "precision"]).values())
    support = amounts(confusion.counts.actual)
    return {
        str(classes.labels[code]): ClassResult(
            support=support[code], **{key: estimates[code] for key, estimates in by_metric.items()}
        )
        for code in classes.order
    }


def with_counts(
    model: ModelResult, fit: Fit, classes: Classes | None, most_classes: int = MAX_CLASSES
) -> ModelResult:
    confusion = fit.evidence.confusion
    if classes is None or confusion is None:
        return model
    if fit.evidence.task == "multiclass":
        occurs = (confusion.counts.actual + confusion.counts.fp > 0).tolist()
        model = replace(model, averaged=[classes.labels[code] for code in classes.order if occurs[code]])
    if confusion.classes > most_classes:
        return model
    return replace(
        model, confusion=_matrix(confusion, classes), classes=_class_table(fit, confusion, classes)
    )
