"""Metrics of how scores order the rows."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.formulas import ranking as formulas
from steelyard.jit import in_threads
from steelyard.metrics.errors import ArgumentError, check_choice, check_number, warn, warn_undefined
from steelyard.metrics.outcomes import float_or_array
from steelyard.metrics.parameters import RANKINGS, SCORES
from steelyard.metrics.reading import (
    Pair,
    Values,
    check_shapes,
    finite_numbers,
    indicators,
    is_sparse_table,
    read_pair,
    unknown_positive,
)
from steelyard.metrics.scores import TrueClasses, binary_ranks, orderable, ranks_of
from steelyard.rows.column import Array
from steelyard.rows.predictions import Predictions
from steelyard.rows.probabilities import check_row_sums
from steelyard.rows.weights import UNWEIGHTED
from steelyard.summaries.class_pairs import ClassPairs
from steelyard.summaries.column_ranks import rank_columns
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.walk import walk_totals

_AVERAGES = ("macro", "micro", "weighted", "samples", None)
_TWO_COLUMNS = "With two classes, y_score is one number a row: pass the positive class's column."
_NO_POSITIVE = "`pos_label=` needs two classes, and one score a row."
# A ranking's value, or NaN where it has none.
Measure = Callable[[Ranks], float]


@RANKINGS.fill
def roc_auc_score(
    y_true: Values,
    y_score: Values,
    *,
    average: str | None = "macro",
    sample_weight: Values = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: Values = None,
    pos_label: Any = None,
) -> Any:
    """The area under the ROC curve: the chance that a positive row outscores a negative one.

    A tie counts half.

    Parameters
    ----------
    {y_true, y_score, average, sample_weight}
    max_fpr : float, optional
        Take the area only up to this false positive rate, rescaled so that chance still gets 0.5 and a
        perfect model 1. It needs two classes, or multilabel input.
    multi_class : {"raise", "ovr", "ovo"}, default "raise"
        For more than two classes, choose "ovr" to compare each class with all the rest, or "ovo" to compare
        each pair of classes. Each row of `y_score` must then sum to 1, and `average` may not be "samples".
        "ovo" takes only the "macro" and "weighted" averages, and no `sample_weight`.
    labels : array-like, optional
        For more than two classes: every class, sorted. Give it where `y_true` lacks some.
    pos_label : label, optional
        The class that a high score stands for, with one score a row. By default it is the greater label.

    Returns
    -------
    float or ndarray of shape (classes,)
        From 0 to 1, where chance gets 0.5. It is NaN, with a warning, where the truth has only one class.

    See Also
    --------
    steelyard.evaluate : Gives the AUC with its interval, and compares models.

    Examples
    --------
    >>> roc_auc_score(["fraud", "fraud", "ok", "ok"], [0.9, 0.4, 0.5, 0.1], pos_label="fraud")
    0.75
    """
    check_choice("average", average, _AVERAGES)
    check_choice("multi_class", multi_class, ("raise", "ovr", "ovo"))
    measure: Measure = _roc_auc
    if max_fpr is not None and max_fpr != 1:
        measure = partial(_partial_auc, check_number("max_fpr", max_fpr, math.ulp(0), 1))
    pair = _read_scored(y_true, y_score, sample_weight)
    if pair.output.values.ndim == pair.truth.values.ndim == 1:
        return _auc_or_warn(measure(_read_binary(pair, pos_label)))
    if pos_label is not None:
        raise InputError(_NO_POSITIVE)
    if pair.truth.values.ndim == 2:
        return _auc_or_warn(_averaged(measure, indicators(pair.truth), pair, average))
    if pair.output.values.shape[1] == 2:
        raise InputError(_TWO_COLUMNS)
    if measure is not _roc_auc:
        raise InputError("`max_fpr=` needs two classes, or multilabel input.")
    return _auc_or_warn(_multiclass_auc(pair, labels, multi_class, average))


@RANKINGS.fill
def average_precision_score(
    y_true: Values,
    y_score: Values,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
    sample_weight: Values = None,
) -> Any:
    """The mean, over the positive rows, of the precision at each one's score.

    This is the area under the steps of the precision-recall curve, without interpolation.

    Parameters
    ----------
    {y_true, y_score, average}
    pos_label : label, default 1
        The class that a high score stands for, with one score a row.
    {sample_weight}

    Returns
    -------
    float or ndarray of shape (classes,)
        From 0 to 1, where chance gets about the share of positives. Without any, it is 0 and warns.

    Examples
    --------
    >>> round(average_precision_score([0, 1, 0, 1], [0.2, 0.5, 0.5, 0.8]), 4)
    0.8333
    """
    check_choice("average", average, _AVERAGES)
    pair = _read_scored(y_true, y_score, sample_weight)
    if pair.output.values.ndim == pair.truth.values.ndim == 1:
        return _precision_or_zero(_average_precision(_read_binary(pair, pos_label)))
    if pos_label != 1:
        raise InputError(_NO_POSITIVE)
    if pair.truth.values.ndim == 2:
        marks = indicators(pair.truth)
    else:
        truth = TrueClasses(pair.truth)
        if len(truth.labels) <= 2:
            raise InputError(_TWO_COLUMNS)
        codes, output = truth.match_columns(pair.output, None)
        marks, pair = _one_hot(codes, len(truth.labels)), pair._replace(output=output)
    return _averaged(_average_precision, marks, pair, average, _precision_or_zero)


@SCORES.fill
def ks_score(
    y_true: Values, y_score: Values, *, pos_label: Any = None, sample_weight: Values = None
) -> float:
    """The Kolmogorov-Smirnov statistic: the largest distance between the true and false positive rates.

    Parameters
    ----------
    {y_true, y_score}
    pos_label : label, optional
        The positive class. With two classes, either gives the same value.
    {sample_weight}

    Returns
    -------
    float
        From 0 to 1. It is NaN, with a warning, where the truth has only one class.

    Examples
    --------
    >>> ks_score([0, 0, 1, 1], [0.1, 0.6, 0.5, 0.9])
    0.5
    """
    ranks = _read_binary(read_pair(y_true, y_score, sample_weight, "y_score"), pos_label)
    value = float(formulas.ks(walk_totals(ranks, with_gap=True)))
    if math.isnan(value):
        warn_undefined("KS is undefined where y_true has only one class.")
    return value


def _read_scored(y_true: Values, y_score: Values, sample_weight: Values) -> Pair:
    dense = y_true.toarray() if is_sparse_table(y_true) else y_true
    return read_pair(dense, y_score, sample_weight, "y_score")


def _read_binary(pair: Pair, pos_label: Any) -> Ranks:
    truth = TrueClasses(pair.truth)
    truth.check_two("y_score")
    if pos_label is None:
        pos_label = truth.labels[-1]
    elif len(truth.labels) == 2 and pos_label not in truth.labels:
        raise unknown_positive(pos_label, truth.labels)
    return binary_ranks(pair, truth.marks(pos_label))


def _roc_auc(ranks: Ranks) -> float:
    return float(formulas.roc_auc(walk_totals(ranks)))


def _partial_auc(max_fpr: float, ranks: Ranks) -> float:
    return formulas.partial_auc(ranks, max_fpr)


def _average_precision(ranks: Ranks) -> float:
    return float(formulas.average_precision(walk_totals(ranks)))


def _auc_or_warn(value: Any) -> Any:
    if np.isnan(value).any():
        warn_undefined("ROC AUC is undefined where y_true has only one class.")
    return value


def _precision_or_zero(value: float) -> float:
    if not math.isnan(value):
        return value
    warn("y_true has no positive rows, so average precision is set to 0.")
    return 0.0


def _one_hot(codes: Array, classes: int) -> Array:
    marks: Array = (codes == np.arange(classes, dtype=codes.dtype)[:, None]).T
    return marks


def _averaged(
    measure: Measure,
    marks: Array,
    pair: Pair,
    average: str | None,
    if_undefined: Callable[[float], float] = float,
) -> Any:
    """A metric averaged over the columns of a boolean table. `if_undefined` replaces an undefined value."""
    scores, weight_sum = orderable(pair.output)[0], pair.weight_sum
    check_shapes(marks, scores, "y_score")
    if average == "micro":
        repeated = None if weight_sum is None else weight_sum.repeat(marks.shape[1])
        pooled = ranks_of(marks.ravel().view(np.uint8), scores.ravel(), repeated, pair.has_zeros)
        return if_undefined(measure(pooled))
    weights = None
    if average == "samples":
        marks, scores, weights, weight_sum = marks.T, scores.T, weight_sum, None
    elif average == "weighted":
        weights = marks.sum(axis=0) if weight_sum is None else np.einsum("i,ij->j", weight_sum, marks)
        if not weights.any():
            return 0.0

    def of_column(column: int) -> float:
        flags, values = (np.ascontiguousarray(table[:, column]) for table in (marks, scores))
        return measure(ranks_of(flags.view(np.uint8), values, weight_sum, pair.has_zeros))

    # Many short columns would only contend for the interpreter.
    rows = marks.size if len(marks) > 5000 else 0
    values = np.array([if_undefined(value) for value in in_threads(of_column, range(marks.shape[1]), rows)])
    if average is None:
        return values
    if weights is None:
        return float_or_array(values.mean())
    counting = weights > 0  # The others may be NaN.
    return float_or_array(values[counting] @ weights[counting] / weights.sum())


def _multiclass_auc(pair: Pair, labels: Values, multi_class: str, average: str | None) -> Any:
    if multi_class == "raise":
        raise InputError('For more than two classes, choose `multi_class="ovr"` or `multi_class="ovo"`.')
    if average == "samples" or (multi_class, average) == ("ovo", "micro"):
        raise ArgumentError(f'`average="{average}"` does not go with `multi_class="{multi_class}"`.')
    codes, output = TrueClasses(pair.truth).match_columns(pair.output, labels, must_be_sorted=True)
    table = finite_numbers(output)
    tolerance = 1e-2 if output.values.dtype == np.float16 else 1.001e-5
    check_row_sums(output, table, tolerance)
    if multi_class == "ovr":
        return _averaged(_roc_auc, _one_hot(codes, table.shape[1]), pair._replace(output=output), average)
    if pair.weight_sum is not None:
        raise InputError('`multi_class="ovo"` takes no `sample_weight=`. Use "ovr".')
    if average is None:
        raise NotImplementedError('`multi_class="ovo"` has no value for each class. Choose an `average=`.')
    model = Predictions(table=table.astype(np.float64, copy=False))
    pairs = ClassPairs.of(rank_columns(codes, model, UNWEIGHTED))
    return float_or_array(formulas.roc_auc_ovo(pairs, pairs.weight_sum if average == "weighted" else None))
