"""Curves over every threshold of a score. A row is flagged when `score >= threshold`."""

from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.metrics.errors import check_flag, warn, warn_undefined
from steelyard.metrics.parameters import SCORES
from steelyard.metrics.reading import Pair, Values, finite_numbers, one_a_row, read_pair
from steelyard.metrics.scores import TrueClasses, orderable, ranks_of
from steelyard.rows.column import Array, Floats
from steelyard.summaries.curve import ThresholdCounts, trapezoids


def curve_of(pair: Pair, marks: Array) -> tuple[ThresholdCounts, Array | None]:
    """The curve, and the scores that its thresholds stand for where `orderable` replaced them."""
    scores, levels = orderable(one_a_row(pair.output))
    return ThresholdCounts.of(ranks_of(marks, scores, pair.weight_sum, pair.has_zeros)), levels


def as_scores(thresholds: Floats, pair: Pair, levels: Array | None) -> Array:
    """Finite thresholds in the scores' own type."""
    if levels is not None:
        return levels.take(thresholds.astype(np.intp))
    return thresholds if pair.output.categories else thresholds.astype(pair.output.values.dtype, copy=False)


def _read_curve(
    y_true: Values, y_score: Values, pos_label: Any, sample_weight: Values
) -> tuple[ThresholdCounts, Pair, Array | None]:
    pair = read_pair(y_true, y_score, sample_weight, "y_score")
    truth = TrueClasses(pair.truth)
    curve, levels = curve_of(pair, truth.marks(truth.positive(pos_label)))
    return curve, pair, levels


def _with_infinity(thresholds: Floats, levels: Array | None) -> Floats:
    if levels is not None:
        thresholds[1:] = levels[thresholds[1:].astype(np.intp)]
    return thresholds


@SCORES.fill
def confusion_matrix_at_thresholds(
    y_true: Values, y_score: Values, *, pos_label: Any = None, sample_weight: Values = None
) -> tuple[Floats, Floats, Floats, Floats, Array]:
    """The four cells of the confusion matrix, with each distinct score as the threshold.

    A row is predicted positive when `score >= threshold`.

    Parameters
    ----------
    {y_true, y_score, pos_label, sample_weight}

    Returns
    -------
    tn, fp, fn, tp : ndarray of shape (thresholds,)
        The true negatives, false positives, false negatives and true positives at each threshold.
    thresholds : ndarray of shape (thresholds,)
        The distinct scores, from the highest down.

    Examples
    --------
    >>> tn, fp, fn, tp, thresholds = confusion_matrix_at_thresholds([0, 1, 1], [0.2, 0.2, 0.9])
    >>> tp.tolist(), fp.tolist(), thresholds.tolist()
    ([1.0, 2.0], [0.0, 1.0], [0.9, 0.2])
    """
    curve, pair, levels = _read_curve(y_true, y_score, pos_label, sample_weight)
    fp, tp = curve.fp[1:], curve.tp[1:]
    return fp[-1] - fp, fp, tp[-1] - tp, tp, as_scores(curve.thresholds[1:], pair, levels)


@SCORES.fill
def roc_curve(
    y_true: Values,
    y_score: Values,
    *,
    pos_label: Any = None,
    sample_weight: Values = None,
    drop_intermediate: bool = True,
) -> tuple[Floats, Floats, Floats]:
    """The false and true positive rates at each threshold: the points of the ROC curve.

    A row is predicted positive when `score >= threshold`.

    Parameters
    ----------
    {y_true, y_score, pos_label, sample_weight}
    drop_intermediate : bool, default True
        Whether to leave out each point that lies midway between its neighbours. The curve looks the same.

    Returns
    -------
    fpr, tpr : ndarray of shape (thresholds,)
        The rates, rising from 0 to 1. A rate is NaN, with a warning, where its class has no rows.
    thresholds : ndarray of shape (thresholds,)
        Infinity, and then the scores from the highest down.

    See Also
    --------
    RocCurveDisplay : Draws the curve.

    Examples
    --------
    >>> [part.tolist() for part in roc_curve([0, 1, 1], [0.2, 0.2, 0.9])]
    [[0.0, 0.0, 1.0], [0.0, 0.5, 1.0], [inf, 0.9, 0.2]]
    """
    check_flag("drop_intermediate", drop_intermediate)
    curve, _, levels = _read_curve(y_true, y_score, pos_label, sample_weight)
    thresholds, fp, tp = curve.corners(level_only=False) if drop_intermediate else curve
    return _rate(fp, "negative"), _rate(tp, "positive"), _with_infinity(thresholds, levels)


def _rate(flagged: Floats, side: str) -> Floats:
    """In place, as a share of the last."""
    if not flagged[-1]:
        warn_undefined(f"y_true has no {side} rows, so their rate is undefined.")
    flagged /= flagged[-1] or np.nan
    return flagged


@SCORES.fill
def precision_recall_curve(
    y_true: Values,
    y_score: Values,
    *,
    pos_label: Any = None,
    sample_weight: Values = None,
    drop_intermediate: bool = False,
) -> tuple[Floats, Floats, Array]:
    """Precision and recall at each threshold.

    A row is predicted positive when `score >= threshold`.

    Parameters
    ----------
    {y_true, y_score, pos_label, sample_weight}
    drop_intermediate : bool, default False
        Whether to leave out each threshold that has as many true positives as both its neighbours.

    Returns
    -------
    precision, recall : ndarray of shape (thresholds + 1,)
        The values at each threshold, and then a last point with precision 1 and recall 0.
    thresholds : ndarray of shape (thresholds,)
        The distinct scores, rising.

    See Also
    --------
    PrecisionRecallDisplay : Draws the curve.

    Examples
    --------
    >>> [part.tolist() for part in precision_recall_curve([0, 1], [0.2, 0.9])]
    [[0.5, 1.0, 1.0], [1.0, 1.0, 0.0], [0.2, 0.9]]
    """
    check_flag("drop_intermediate", drop_intermediate)
    curve, pair, levels = _read_curve(y_true, y_score, pos_label, sample_weight)
    thresholds, fp, tp = curve.corners(level_only=True) if drop_intermediate else curve
    precision = np.add(tp, fp, out=fp)
    np.divide(tp[1:], precision[1:], out=precision[1:])
    precision[0] = 1
    if tp[-1]:
        tp /= tp[-1]
    else:
        warn("y_true has no positive rows, so recall is set to 1 at every threshold.")
        tp[1:] = 1
    return precision[::-1], tp[::-1], as_scores(thresholds[:0:-1], pair, levels)


@SCORES.fill
def det_curve(
    y_true: Values,
    y_score: Values,
    pos_label: Any = None,
    sample_weight: Values = None,
    drop_intermediate: bool = False,
) -> tuple[Floats, Floats, Floats]:
    """The false positive and false negative rates at each threshold: the detection error tradeoff.

    A row is predicted positive when `score >= threshold`. The truth must have both classes.

    Parameters
    ----------
    {y_true, y_score, pos_label, sample_weight}
    drop_intermediate : bool, default False
        Whether to leave out each threshold that has as many true positives as both its neighbours.

    Returns
    -------
    fpr, fnr : ndarray of shape (thresholds,)
        The false positive rate, falling to 0, and the false negative rate, rising from 0.
    thresholds : ndarray of shape (thresholds,)
        Rising, from the highest that misses no positive to the lowest that has no false positive.

    Examples
    --------
    >>> [part.tolist() for part in det_curve([0, 1, 0, 1], [0.1, 0.4, 0.5, 0.9])]
    [[0.5, 0.5, 0.0], [0.0, 0.5, 0.5], [0.4, 0.5, 0.9]]
    """
    check_flag("drop_intermediate", drop_intermediate)
    curve, _, levels = _read_curve(y_true, y_score, pos_label, sample_weight)
    if not (curve.fp[-1] and curve.tp[-1]):
        raise InputError("y_true has only one class, and a DET curve needs both.")
    thresholds, fp, tp = curve.corners(level_only=True, start=0) if drop_intermediate else curve
    span = slice(fp.searchsorted(0, "right") - 1, tp.searchsorted(tp[-1]) + 1)
    fpr, fnr = fp[span] / fp[-1], (tp[-1] - tp[span]) / tp[-1]
    return fpr[::-1], fnr[::-1], _with_infinity(thresholds, levels)[span][::-1]


def auc(x: Values, y: Values) -> float:
    """The area under any curve, with straight lines between its points.

    Parameters
    ----------
    x : array-like of shape (points,)
        The horizontal coordinates of at least two points. They must only rise, or only fall.
    y : array-like of shape (points,)
        The height at each point.

    Returns
    -------
    float
        The area.

    See Also
    --------
    roc_auc_score : The area under the ROC curve, straight from the scores.

    Examples
    --------
    >>> auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    pair = read_pair(x, y, None, "y", "x")
    across, heights = finite_numbers(one_a_row(pair.truth)), finite_numbers(one_a_row(pair.output))
    if len(across) < 2:
        raise InputError("An area needs at least two points.")
    area, rises, falls = trapezoids(across, heights)
    if rises and falls:
        raise InputError("x both rises and falls. Sort the points by x.")
    return -area if falls else area
