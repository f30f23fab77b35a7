"""Metrics of one class against the rest, and their averages over the classes."""

from collections.abc import Collection
from functools import partial
from typing import Any, Protocol

from steelyard.formulas import counts as formulas
from steelyard.metrics.averaging import Averaging, ZeroDivision
from steelyard.metrics.errors import check_number
from steelyard.metrics.outcomes import as_counted, read_outcomes
from steelyard.metrics.parameters import MULTILABEL
from steelyard.metrics.reading import Values

_DOCSTRING = """{summary}

Parameters
----------
{{y_true, y_pred, labels, pos_label, average, sample_weight, zero_division}}

Returns
-------
float or ndarray of shape (classes,)
    From 0 to 1. With `average=None` there is a value for each class.

Examples
--------
>>> round({name}([1, 1, 1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0]), 3)
{example}
"""


class ClassScore(Protocol):
    def __call__(
        self,
        y_true: Values,
        y_pred: Values,
        *,
        labels: Values = None,
        pos_label: Any = 1,
        average: str | None = "binary",
        sample_weight: Values = None,
        zero_division: ZeroDivision = "warn",
    ) -> Any: ...


def _class_score(name: str, formula: formulas.CountFormula, summary: str, example: float) -> ClassScore:
    def score(
        y_true: Values,
        y_pred: Values,
        *,
        labels: Values = None,
        pos_label: Any = 1,
        average: str | None = "binary",
        sample_weight: Values = None,
        zero_division: ZeroDivision = "warn",
    ) -> Any:
        averaging = Averaging.of(read_outcomes(y_true, y_pred, sample_weight), labels, pos_label, average)
        return averaging.score(name, formula, zero_division)

    score.__name__ = score.__qualname__ = name
    score.__doc__ = _DOCSTRING.format(summary=summary, name=name, example=example)
    return MULTILABEL.fill(score)


precision_score = _class_score(
    "precision_score",
    formulas.precision,
    "The share of predicted positives that are truly positive: TP / (TP + FP).",
    0.6,
)
recall_score = _class_score(
    "recall_score",
    formulas.recall,
    "The share of positive rows that are predicted positive: TP / (TP + FN).",
    0.75,
)
f1_score = _class_score(
    "f1_score", formulas.f_score, "The harmonic mean of precision and recall: 2·TP / (2·TP + FP + FN).", 0.667
)
jaccard_score = _class_score(
    "jaccard_score",
    formulas.jaccard,
    "The overlap of the positive rows and the predicted ones: TP / (TP + FP + FN).",
    0.5,
)
specificity_score = _class_score(
    "specificity_score",
    formulas.specificity,
    "The share of negative rows that are predicted negative: TN / (TN + FP).",
    0.5,
)
npv_score = _class_score(
    "npv_score",
    formulas.npv,
    "The share of predicted negatives that are truly negative: TN / (TN + FN).",
    0.667,
)
fpr_score = _class_score(
    "fpr_score", formulas.fpr, "The false positive rate, where lower is better: FP / (FP + TN).", 0.5
)


@MULTILABEL.fill
def fbeta_score(
    y_true: Values,
    y_pred: Values,
    *,
    beta: float,
    labels: Values = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Values = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """The weighted harmonic mean of precision and recall: (1 + β²)·TP / ((1 + β²)·TP + FP + β²·FN).

    Parameters
    ----------
    {y_true, y_pred}
    beta : float
        How many times as important recall is as precision. 0 gives precision, and 1 gives F1.
    {labels, pos_label, average, sample_weight, zero_division}

    Returns
    -------
    float or ndarray of shape (classes,)
        From 0 to 1. With `average=None` there is a value for each class.

    Examples
    --------
    >>> round(fbeta_score([1, 1, 0, 0], [1, 1, 1, 0], beta=2), 3)
    0.909
    """
    formula = partial(formulas.f_score, beta=check_number("beta", beta, 0))
    averaging = Averaging.of(read_outcomes(y_true, y_pred, sample_weight), labels, pos_label, average)
    return averaging.score("fbeta_score", formula, zero_division)


@MULTILABEL.fill
def precision_recall_fscore_support(
    y_true: Values,
    y_pred: Values,
    *,
    beta: float = 1.0,
    labels: Values = None,
    pos_label: Any = 1,
    average: str | None = None,
    warn_for: Collection[str] = ("precision", "recall", "f-score"),
    sample_weight: Values = None,
    zero_division: ZeroDivision = "warn",
) -> tuple[Any, Any, Any, Any]:
    """Precision, recall, the F-beta score and the number of true rows, for each class or on average.

    Parameters
    ----------
    {y_true, y_pred}
    beta : float, default 1.0
        How many times as important recall is as precision. 0 gives precision, and 1 gives F1.
    {labels, pos_label, average}
    warn_for : collection of str
        Which of "precision", "recall" and "f-score" may warn of a division by zero. By default all may.
    {sample_weight, zero_division}

    Returns
    -------
    precision, recall, fscore : float or ndarray of shape (classes,)
        With `average=None`, the default, each has a value for each class.
    support : ndarray of shape (classes,) or None
        The number of true rows of each class, or the sum of their weights. It is None with an `average`.

    Examples
    --------
    >>> [part.tolist() for part in precision_recall_fscore_support([0, 0, 1, 1], [0, 1, 0, 1])]
    [[0.5, 0.5], [0.5, 0.5], [0.5, 0.5], [2, 2]]
    """
    f_score = partial(formulas.f_score, beta=check_number("beta", beta, 0))
    outcomes = read_outcomes(y_true, y_pred, sample_weight)
    averaging = Averaging.of(outcomes, labels, pos_label, average)
    return (
        averaging.score("Precision", formulas.precision, zero_division, "precision" in warn_for),
        averaging.score("Recall", formulas.recall, zero_division, "recall" in warn_for),
        averaging.score("The F-score", f_score, zero_division, "f-score" in warn_for),
        None if average else as_counted(averaging.counts.actual, not outcomes.weighted),
    )
