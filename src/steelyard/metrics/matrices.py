"""Confusion matrices."""

import numpy as np

from steelyard.errors import InputError
from steelyard.metrics.errors import check_choice, check_flag, warn
from steelyard.metrics.outcomes import Multilabel, as_counted, one_label_each, read_outcomes
from steelyard.metrics.reading import Values, listed
from steelyard.rows.column import Array

_AXES = {"true": -1, "pred": -2, "all": (-2, -1)}


def confusion_matrix(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values = None,
    sample_weight: Values = None,
    normalize: str | None = None,
) -> Array:
    """How many rows of each true class (down) were given each predicted class (across).

    `normalize` gives shares of each "true" class, of each "pred" class, or of "all" rows.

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


def multilabel_confusion_matrix(
    y_true: Values,
    y_pred: Values,
    *,
    sample_weight: Values = None,
    labels: Values = None,
    samplewise: bool = False,
) -> Array:
    """[[TN, FP], [FN, TP]] for each label against the rest or, with `samplewise`, for each row."""
    check_flag("samplewise", samplewise)
    outcomes = read_outcomes(y_true, y_pred, sample_weight)
    chosen = None if labels is None else listed(labels)
    if not samplewise:
        tp, fp, fn, tn = outcomes.counts(chosen)
    elif isinstance(outcomes, Multilabel):
        weight_sum = 1 if outcomes.weight_sum is None else outcomes.weight_sum
        tp, fp, fn, tn = (cell * weight_sum for cell in outcomes.counts(chosen, by_row=True))
    else:
        raise InputError("`samplewise=True` needs multilabel input: a column of 0 and 1 for each label.")
    matrices = np.stack([tn, fp, fn, tp], axis=-1).reshape(*tp.shape, 2, 2)
    return as_counted(matrices, outcomes.integer_weights if samplewise else not outcomes.weighted)
