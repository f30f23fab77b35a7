"""Confusion matrices."""

import numpy as np

from steelyard.errors import InputError
from steelyard.metrics.errors import check_choice, check_flag, warn
from steelyard.metrics.outcomes import MultilabelOutcomes, as_counted, one_label_each, read_outcomes
from steelyard.metrics.parameters import LABELS, MULTILABEL
from steelyard.metrics.reading import Values, listed
from steelyard.rows.column import Array

_AXES = {"true": -1, "pred": -2, "all": (-2, -1)}


@LABELS.fill
def confusion_matrix(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values = None,
    sample_weight: Values = None,
    normalize: str | None = None,
) -> Array:
    """Count the rows of each true class that were given each predicted class.

    Parameters
    ----------
    {y_true, y_pred}
    labels : array-like, optional
        The classes to count, in this order. A row with any other label is left out. By default: all, sorted.
    {sample_weight}
    normalize : {"true", "pred", "all"}, optional
        Give shares of each true class, of each predicted class, or of all rows, in place of counts.

    Returns
    -------
    ndarray of shape (classes, classes)
        A row for each true class, and a column for each predicted one. For 0 and 1 it is [[TN, FP], [FN,
        TP]].

    See Also
    --------
    ConfusionMatrixDisplay : Draws the matrix.

    Examples
    --------
    >>> confusion_matrix(["cat", "dog", "dog"], ["cat", "dog", "cat"]).tolist()
    [[1, 0], [1, 1]]
    """
    check_choice("normalize", normalize, (None, *_AXES))
    outcomes = one_label_each(read_outcomes(y_true, y_pred, sample_weight)).among(labels)
    if len(outcomes.labels) == 1:
        warn("There is only one label, so the matrix is 1×1. List every class in `labels=`.")
    matrix = outcomes.matrix()
    if normalize is None:
        return as_counted(matrix, outcomes.integer_weights)
    totals = matrix.sum(axis=_AXES[normalize], keepdims=True)  # type: ignore[call-overload]
    shares: Array = matrix / np.where(totals == 0, 1, totals)
    return shares


@MULTILABEL.fill
def multilabel_confusion_matrix(
    y_true: Values,
    y_pred: Values,
    *,
    sample_weight: Values = None,
    labels: Values = None,
    samplewise: bool = False,
) -> Array:
    """A two-by-two confusion matrix for each class against all the others.

    Parameters
    ----------
    {y_true, y_pred, sample_weight, labels}
    samplewise : bool, default False
        Whether to give a matrix for each multilabel row, over its labels, in place of one for each label.

    Returns
    -------
    ndarray of shape (classes, 2, 2) or (rows, 2, 2)
        Each matrix is [[TN, FP], [FN, TP]].

    Examples
    --------
    >>> multilabel_confusion_matrix(["cat", "dog", "dog"], ["cat", "dog", "cat"]).tolist()
    [[[1, 1], [0, 1]], [[1, 0], [1, 1]]]
    """
    check_flag("samplewise", samplewise)
    outcomes = read_outcomes(y_true, y_pred, sample_weight)
    chosen = None if labels is None else listed(labels)
    if not samplewise:
        tp, fp, fn, tn = outcomes.counts(chosen)
    elif isinstance(outcomes, MultilabelOutcomes):
        weight_sum = 1 if outcomes.weight_sum is None else outcomes.weight_sum
        tp, fp, fn, tn = (cell * weight_sum for cell in outcomes.counts(chosen, by_row=True))
    else:
        raise InputError("`samplewise=True` needs multilabel input: a column of 0 and 1 for each label.")
    matrices = np.stack([tn, fp, fn, tp], axis=-1).reshape(*tp.shape, 2, 2)
    return as_counted(matrices, outcomes.integer_weights if samplewise else not outcomes.weighted)
