"""Metrics that sum up the whole confusion matrix in one number."""

from typing import Any

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.formulas import counts as formulas
from steelyard.formulas.kappa import weighted_kappa
from steelyard.metrics.errors import (
    ArgumentError,
    check_choice,
    check_flag,
    check_number,
    warn,
    warn_undefined,
)
from steelyard.metrics.outcomes import MultilabelOutcomes, float_or_array, one_label_each, read_outcomes
from steelyard.metrics.parameters import LABELS, MULTILABEL
from steelyard.metrics.reading import Values, listed
from steelyard.rows.column import Floats


@MULTILABEL.fill
def accuracy_score(
    y_true: Values, y_pred: Values, *, normalize: bool = True, sample_weight: Values = None
) -> Any:
    """The share of rows that are predicted right.

    A multilabel row is right only where all its labels are.

    Parameters
    ----------
    {y_true, y_pred, normalize, sample_weight}

    Returns
    -------
    float
        The share, from 0 to 1, or with `normalize=False` the number of such rows.

    See Also
    --------
    balanced_accuracy_score : Counts each class alike, however rare it is.

    Examples
    --------
    >>> accuracy_score(["cat", "dog", "dog", "cat"], ["cat", "dog", "cat", "cat"])
    0.75
    """
    check_flag("normalize", normalize)
    right, wrong = read_outcomes(y_true, y_pred, sample_weight).agreement()
    return float_or_array(right / (right + wrong) if normalize else right)


@MULTILABEL.fill
def zero_one_loss(
    y_true: Values, y_pred: Values, *, normalize: bool = True, sample_weight: Values = None
) -> Any:
    """The share of rows that are predicted wrong: 1 − accuracy.

    A multilabel row is wrong where any of its labels is.

    Parameters
    ----------
    {y_true, y_pred, normalize, sample_weight}

    Returns
    -------
    float
        The share, from 0 to 1, or with `normalize=False` the number of such rows.

    Examples
    --------
    >>> zero_one_loss(["cat", "dog", "dog", "cat"], ["cat", "dog", "cat", "cat"])
    0.25
    """
    check_flag("normalize", normalize)
    right, wrong = read_outcomes(y_true, y_pred, sample_weight).agreement()
    return float_or_array(wrong / (right + wrong) if normalize else wrong)


@MULTILABEL.fill
def hamming_loss(y_true: Values, y_pred: Values, *, sample_weight: Values = None) -> Any:
    """The share of labels that are predicted wrong.

    Each label of a multilabel row counts by itself. With one label a row, this is `zero_one_loss`.

    Parameters
    ----------
    {y_true, y_pred, sample_weight}

    Returns
    -------
    float
        From 0, the best, to 1.

    Examples
    --------
    >>> hamming_loss([[1, 0], [1, 1]], [[1, 0], [0, 1]])
    0.25
    """
    outcomes = read_outcomes(y_true, y_pred, sample_weight)
    if isinstance(outcomes, MultilabelOutcomes):
        tp, fp, fn, tn = outcomes.counts().pooled()
        right, wrong = tp + tn, fp + fn
    else:
        right, wrong = outcomes.agreement()
    return float_or_array(wrong / (right + wrong))


@LABELS.fill
def balanced_accuracy_score(
    y_true: Values, y_pred: Values, *, sample_weight: Values = None, adjusted: bool = False
) -> Any:
    """The mean recall of the classes in the truth, so that a rare class counts as much as a common one.

    Parameters
    ----------
    {y_true, y_pred, sample_weight}
    adjusted : bool, default False
        Whether to rescale the score so that guessing gets 0. A perfect model still gets 1.

    Returns
    -------
    float
        At most 1, the best. Unless adjusted, guessing among k classes gets 1/k.

    Examples
    --------
    >>> balanced_accuracy_score([0, 0, 0, 1], [0, 0, 0, 0])
    0.5
    """
    check_flag("adjusted", adjusted)
    counts = one_label_each(read_outcomes(y_true, y_pred, sample_weight)).counts()
    present = counts.actual > 0
    if not present.all():
        warn("y_pred has classes that y_true lacks. They have no recall, so the mean leaves them out.")
    score = formulas.balanced_accuracy(counts)
    if adjusted:
        classes = present.sum(axis=-1)
        with np.errstate(divide="ignore", invalid="ignore"):
            score = (score * classes - 1) / (classes - 1)
    return float_or_array(score)


@LABELS.fill
def matthews_corrcoef(y_true: Values, y_pred: Values, *, sample_weight: Values = None) -> Any:
    """Matthews' correlation between the true and the predicted classes.

    With two classes it is (TP·TN − FP·FN) / √((TP+FP)(TP+FN)(TN+FP)(TN+FN)).

    Parameters
    ----------
    {y_true, y_pred, sample_weight}

    Returns
    -------
    float
        From -1 to 1, the best. It is 0 where the truth or the predictions have only one class.

    Examples
    --------
    >>> matthews_corrcoef([1, 1, 1, 0, 0, 0], [1, 1, 0, 0, 0, 1])
    0.3333333333333333
    """
    return _or_else(formulas.mcc(one_label_each(read_outcomes(y_true, y_pred, sample_weight)).counts()), 0.0)


@LABELS.fill
def cohen_kappa_score(
    y1: Values,
    y2: Values,
    *,
    labels: Values = None,
    weights: str | None = None,
    sample_weight: Values = None,
    replace_undefined_by: float = np.nan,
) -> Any:
    """Cohen's kappa: how far two sets of labels agree beyond chance.

    It is (observed agreement − expected agreement) / (1 − expected agreement).

    Parameters
    ----------
    y1, y2 : array-like of shape (rows,)
        The two labels of each row, such as the truth and a prediction. Swapping them changes nothing.
    labels : array-like, optional
        The classes to count, in their order. A row with any other label is left out. By default: all, sorted.
    weights : {"linear", "quadratic"}, optional
        For ordered classes: a disagreement costs the distance between the two classes' places in that order,
        or its square. By default all disagreements cost the same.
    {sample_weight}
    replace_undefined_by : float, default nan
        What to return, with a warning, where the rows hold fewer than two labels: NaN, or from -1 to 1.

    Returns
    -------
    float
        1 for full agreement, 0 for that of chance, and negative for less.

    Examples
    --------
    >>> cohen_kappa_score([0, 0, 1, 1], [0, 1, 1, 1])
    0.5
    """
    check_choice("weights", weights, (None, "linear", "quadratic"))
    if replace_undefined_by == replace_undefined_by:
        check_number("replace_undefined_by", replace_undefined_by, -1, 1)
    outcomes = one_label_each(read_outcomes(y1, y2, sample_weight, ("y1", "y2"))).among(labels)
    if weights is None:
        kappa = formulas.kappa(outcomes.counts())
    else:
        kappa = weighted_kappa(outcomes.matrix(), 1 if weights == "linear" else 2)
    return _or_else(kappa, replace_undefined_by, "Kappa is undefined: the rows hold fewer than two labels.")


@LABELS.fill
def class_likelihood_ratios(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values = None,
    sample_weight: Values = None,
    replace_undefined_by: float | dict[str, float] = np.nan,
) -> tuple[Any, Any]:
    """The factors by which a positive and a negative prediction multiply the odds of the positive class.

    Parameters
    ----------
    {y_true, y_pred}
    labels : array-like of shape (2,), optional
        The negative class and then the positive one. By default the greater label is positive.
    {sample_weight}
    replace_undefined_by : float or dict, default nan
        What to return, with a warning, for a ratio that divides by zero: NaN, 1.0, or a dict with the keys
        "LR+" (1 or more) and "LR-" (from 0 to 1).

    Returns
    -------
    positive : float
        LR+, which is recall / false positive rate. Higher is better, and 1 tells nothing.
    negative : float
        LR−, which is false negative rate / specificity. Lower is better, and 1 tells nothing.

    Examples
    --------
    >>> class_likelihood_ratios([1, 1, 0, 0, 0, 0], [1, 0, 1, 0, 0, 0])
    (2.0, 0.6666666666666666)
    """
    for_positive, for_negative = _replacements(replace_undefined_by)
    outcomes = one_label_each(read_outcomes(y_true, y_pred, sample_weight))
    classes = outcomes.labels if labels is None else listed(labels)
    if len(outcomes.labels) > 2 or len(classes) != 2:
        raise InputError(
            f"Likelihood ratios need two classes, but the labels are {listing(outcomes.labels)}. "
            "Where one is absent, pass `labels=[negative, positive]`."
        )
    counts = outcomes.among(labels).counts().of_class(1)
    if not counts.actual.all():
        warn_undefined("y_true has no positive rows, so neither likelihood ratio is defined.")
        for_positive = np.where(counts.fp, np.nan, for_positive)
        for_negative = np.where(counts.tn, np.nan, for_negative)
    return (
        _or_else(formulas.lr_positive(counts), for_positive, "LR+ is undefined: it divides by zero."),
        _or_else(formulas.lr_negative(counts), for_negative, "LR- is undefined: it divides by zero."),
    )


def _replacements(given: Any) -> tuple[Any, Any]:
    pair: tuple[Any, Any]
    pair = (given.get("LR+"), given.get("LR-")) if isinstance(given, dict) else (given, given)
    if not all(isinstance(value, int | float) for value in pair) or pair[0] < 1 or pair[1] < 0 or pair[1] > 1:
        raise ArgumentError(
            '`replace_undefined_by=` must be NaN, 1.0, or a dict with "LR+" (1 or more) and "LR-" (0 to 1).'
        )
    return pair


def _or_else(value: Floats, replacement: Any, reason: str = "") -> Any:
    """The value, with `replacement` where it is undefined. A `reason` is given as a warning."""
    undefined = np.isnan(value)
    if reason and undefined.any():
        warn_undefined(f"{reason} Choose what stands for it with `replace_undefined_by=`.")
    return float_or_array(np.where(undefined, replacement, value))
