"""Metrics of the confusion matrix. Each is NaN where it would divide by zero."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Counts

CountFormula = Callable[[Counts], Floats]


def ratio(top: Floats | float, bottom: Floats | float) -> Floats:
    if isinstance(bottom, float) and bottom:  # One number, as most calls have, needs no array.
        return top / bottom  # type: ignore[return-value]
    return top / np.where(bottom == 0, np.nan, bottom)


@dataclass(frozen=True)
class Proportion:
    """A metric that is hits out of trials. `parts` gives both numbers, since its interval needs them."""

    parts: Callable[[Counts], tuple[Floats, Floats]]

    def __call__(self, counts: Counts) -> Floats:
        return ratio(*self.parts(counts))

    def after(self, view: Callable[[Counts], Counts]) -> "Proportion":
        return Proportion(lambda counts: self.parts(view(counts)))


# Cell by cell: these keep the shape of their counts.

precision = Proportion(lambda c: (c.tp, c.tp + c.fp))
recall = Proportion(lambda c: (c.tp, c.tp + c.fn))
specificity = Proportion(lambda c: (c.tn, c.tn + c.fp))
npv = Proportion(lambda c: (c.tn, c.tn + c.fn))
fpr = Proportion(lambda c: (c.fp, c.fp + c.tn))
fnr = Proportion(lambda c: (c.fn, c.fn + c.tp))
selection_rate = Proportion(lambda c: (c.tp + c.fp, c.tp + c.fp + c.fn + c.tn))
jaccard = Proportion(lambda c: (c.tp, c.tp + c.fp + c.fn))


def f_score(counts: Counts, beta: float = 1.0) -> Floats:
    """The harmonic mean of precision and recall, with recall `beta` times as important."""
    miss_share = 1 - 1 / (1 + beta**2)
    return ratio(counts.tp, counts.tp + miss_share * counts.fn + (1 - miss_share) * counts.fp)


def youden(counts: Counts) -> Floats:
    return recall(counts) - fpr(counts)


def lr_positive(counts: Counts) -> Floats:
    return ratio(recall(counts), fpr(counts))


def lr_negative(counts: Counts) -> Floats:
    return ratio(fnr(counts), specificity(counts))


# Over the classes: these remove the last axis.

accuracy = recall.after(Counts.pooled)


def class_mean(values: Floats, weights: Floats | None = None) -> Floats:
    """The mean over the classes for which the value is defined."""
    shares = values == values if weights is None else (values == values) * weights
    total = np.add.reduce(np.where(shares, values, 0.0) * shares, axis=-1)
    return ratio(total, np.add.reduce(shares, axis=-1, dtype=np.float64))


def macro(formula: CountFormula) -> CountFormula:
    return lambda counts: class_mean(formula(counts))


def weighted(formula: CountFormula) -> CountFormula:
    return lambda counts: class_mean(formula(counts), counts.actual)


balanced_accuracy = macro(recall)


def _agreement(counts: Counts) -> Floats:
    """The covariance of the true and predicted class indicators, times the squared total."""
    agreement: Floats = np.add.reduce(counts.tp * counts.tn - counts.fp * counts.fn, axis=-1)
    return agreement


def mcc(counts: Counts) -> Floats:
    """Matthews' correlation, in Gorodkin's form for any number of classes."""
    tp, fp, fn, tn = counts
    actual, predicted = _impurity(tp + fn, fp + tn), _impurity(tp + fp, fn + tn)
    return _correlation(_agreement(counts), np.sqrt(actual * predicted))


def kappa(counts: Counts) -> Floats:
    """Cohen's kappa: the agreement beyond chance, as a share of the most there could be."""
    return _correlation(_agreement(counts), _impurity(counts.actual, counts.fn + counts.tn))


def _correlation(top: Floats, bottom: Floats) -> Floats:
    """A ratio that only rounding could take beyond ±1."""
    return ratio(top, np.maximum(bottom, abs(top)))


def _impurity(inside: Floats, outside: Floats) -> Floats:
    impurity: Floats = np.add.reduce(inside * outside, axis=-1)
    return impurity
