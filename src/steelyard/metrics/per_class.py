"""Metrics of one class against the rest, and their averages.

`average` is "binary" (only `pos_label`), "micro" (pooled counts), "macro" (the mean over classes),
"weighted" (by support), "samples" (over multilabel rows) or None (a value for each of `labels`).
"""

from collections.abc import Collection
from functools import partial
from typing import Any, Protocol

from steelyard.formulas import counts as formulas
from steelyard.metrics.averaging import Averaging, ZeroDivision
from steelyard.metrics.errors import check_number
from steelyard.metrics.outcomes import as_counted, read_outcomes
from steelyard.metrics.reading import Values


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
    call = f"round({name}([1, 1, 1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0]), 3)"
    averages = (__doc__ or "").partition("\n\n")[2]
    score.__doc__ = f"{summary}\n\n{averages}\n>>> {call}\n{example}\n"
    return score


precision_score = _class_score(
    "precision_score", formulas.precision, "TP / (TP + FP): the share of flagged rows that are positive.", 0.6
)
recall_score = _class_score(
    "recall_score", formulas.recall, "TP / (TP + FN): the share of positives that are flagged.", 0.75
)
f1_score = _class_score(
    "f1_score", formulas.f_score, "2·TP / (2·TP + FP + FN): the harmonic mean of precision and recall.", 0.667
)
jaccard_score = _class_score(
    "jaccard_score", formulas.jaccard, "TP / (TP + FP + FN): the overlap of flagged and positive rows.", 0.5
)
specificity_score = _class_score(
    "specificity_score", formulas.specificity, "TN / (TN + FP): the share of negatives left unflagged.", 0.5
)
npv_score = _class_score(
    "npv_score", formulas.npv, "TN / (TN + FN): the share of unflagged rows that are negative.", 0.667
)
fpr_score = _class_score(
    "fpr_score", formulas.fpr, "FP / (FP + TN): the share of negatives flagged. Lower is better.", 0.5
)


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
    """(1 + β²)·TP / ((1 + β²)·TP + FP + β²·FN): as `f1_score`, with recall `beta` times as important."""
    formula = partial(formulas.f_score, beta=check_number("beta", beta, 0))
    averaging = Averaging.of(read_outcomes(y_true, y_pred, sample_weight), labels, pos_label, average)
    return averaging.score("fbeta_score", formula, zero_division)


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
    """Precision, recall, F-beta and the true rows of each class. With an `average`, the last is None."""
    f_score = partial(formulas.f_score, beta=check_number("beta", beta, 0))
    outcomes = read_outcomes(y_true, y_pred, sample_weight)
    averaging = Averaging.of(outcomes, labels, pos_label, average)
    return (
        averaging.score("Precision", formulas.precision, zero_division, "precision" in warn_for),
        averaging.score("Recall", formulas.recall, zero_division, "recall" in warn_for),
        averaging.score("The F-score", f_score, zero_division, "f-score" in warn_for),
        None if average else as_counted(averaging.counts.actual, not outcomes.weighted),
    )
