"""Mean losses of probabilities and decision values."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from steelyard.formulas.regression import skill
from steelyard.metrics.errors import (
    ArgumentError,
    check_choice,
    check_flag,
    check_whole,
    warn,
    warn_undefined,
)
from steelyard.metrics.outputs import too_few_rows
from steelyard.metrics.parameters import PROBABILITIES
from steelyard.metrics.reading import (
    Pair,
    Values,
    check_shapes,
    finite_numbers,
    indicators,
    numbers_within,
    read_pair,
)
from steelyard.metrics.scores import TrueClasses
from steelyard.rows.column import Array, Column, Floats
from steelyard.rows.numbers import within
from steelyard.rows.probabilities import incomplete_rows
from steelyard.summaries import losses
from steelyard.summaries.confusion import Counts
from steelyard.summaries.totals import HINGE, SQUARED, total_of


class _Forecast(NamedTuple):
    """Each row's true class and its probabilities.

    `truth` is class codes or a boolean table, and `probabilities` is a table or the probability of class 1.
    The log loss clips them at `floor`.
    """

    truth: Array
    probabilities: Array
    weight_sum: Floats | None
    floor: float

    def log_loss(self, normalize: bool = True) -> float:
        def loss(truth: Array, probabilities: Array) -> Floats:
            if truth.ndim == 1:
                return losses.log_loss(losses.chance_of_truth(truth, probabilities), self.floor)
            by_class = losses.log_loss(probabilities.astype(np.float64), self.floor)
            return np.einsum("ij,ij->i", truth, by_class)  # type: ignore[no-any-return]

        total, total_weight = total_of(loss, self.weight_sum, self.truth, self.probabilities)
        return total / total_weight if normalize else total

    def brier(self) -> float:
        if self.probabilities.ndim == 1:
            return float(SQUARED.means(self.truth[None], self.probabilities[None], self.weight_sum)[0])
        total, total_weight = total_of(
            losses.squared_distance, self.weight_sum, self.truth, self.probabilities
        )
        return total / total_weight

    @property
    def classes(self) -> int:
        return 2 if self.probabilities.ndim == 1 else self.probabilities.shape[1]

    def skill(self, loss: Callable[["_Forecast"], float]) -> float:
        """The share of the loss of always forecasting the classes' shares that the forecast removes."""
        if self.truth.ndim == 2:
            shares = np.average(self.truth, axis=0, weights=self.weight_sum)
        else:
            amounts = Counts.of(self.truth, self.truth, self.classes, self.weight_sum).tp
            shares = amounts / amounts.sum()
        if not shares @ (1 - shares):
            warn_undefined("D² is undefined where y_true has only one class.")
            return math.nan
        constant = np.broadcast_to(
            shares if self.probabilities.ndim == 2 else shares[1], self.probabilities.shape
        )
        return float(skill(loss(self), loss(self._replace(probabilities=constant))))


def _read_probabilities(column: Column) -> tuple[Array, float]:
    """The probabilities, and the precision of their type."""
    probabilities = numbers_within(
        column, 0.0, 1.0, "impossible probability", "Each must be between 0 and 1."
    )
    dtype = column.values.dtype
    precision = float(np.finfo(dtype).eps) if dtype.char in "ef" else losses.SMALLEST_PROBABILITY
    if probabilities.ndim == 2 and incomplete_rows(probabilities, math.sqrt(precision)) is not None:
        warn(f"Some rows of {column.name} do not sum to 1, as probabilities should.")
    return probabilities, precision


def _by_class(pair: Pair, labels: Values) -> _Forecast:
    if pair.truth.values.ndim == 1:
        codes, output = TrueClasses(pair.truth).match_columns(pair.output, labels)
        probabilities, floor = _read_probabilities(output)
        return _Forecast(codes, probabilities, pair.weight_sum, floor)
    probabilities, floor = _read_probabilities(pair.output)
    marks = indicators(pair.truth)
    table = probabilities if probabilities.ndim == 2 else np.column_stack([1 - probabilities, probabilities])
    check_shapes(marks, table, "y_proba")
    return _Forecast(marks, table, pair.weight_sum, floor)


def _by_positive(pair: Pair, pos_label: Any, labels: Values) -> _Forecast:
    if pair.output.values.ndim == 2:
        return _by_class(pair, labels)
    truth = TrueClasses(pair.truth)
    truth.check_two("y_proba")
    if pos_label is None and not (truth.conventional or isinstance(truth.labels[0], str)):
        pos_label = truth.labels[-1]
    probabilities, floor = _read_probabilities(pair.output)
    return _Forecast(truth.marks(truth.positive(pos_label)), probabilities, pair.weight_sum, floor)


def _either_name(y_proba: Values, y_pred: Values) -> Values:
    if y_proba is not None and y_pred is not None:
        raise ArgumentError("`y_pred=` is another name for `y_proba=`. Give only one.")
    return y_pred if y_proba is None else y_proba


@PROBABILITIES.fill
def log_loss(
    y_true: Values,
    y_proba: Values = None,
    *,
    normalize: bool = True,
    sample_weight: Values = None,
    labels: Values = None,
    y_pred: Values = None,
) -> float:
    """The mean of −ln(the probability given to the true class), also called cross-entropy.

    Probabilities are kept away from 0 and 1 by the precision of their type, so the loss is always finite.

    Parameters
    ----------
    {y_true, y_proba, normalize, sample_weight, labels, y_pred}

    Returns
    -------
    float
        The mean loss, or with `normalize=False` the sum. Lower is better.

    Examples
    --------
    >>> round(log_loss(["pear", "fig"], [[0.1, 0.9], [0.8, 0.2]]), 6)
    0.164252
    """
    check_flag("normalize", normalize)
    pair = read_pair(y_true, _either_name(y_proba, y_pred), sample_weight, "y_proba")
    return _by_class(pair, labels).log_loss(normalize)


@PROBABILITIES.fill
def brier_score_loss(
    y_true: Values,
    y_proba: Values,
    *,
    sample_weight: Values = None,
    pos_label: Any = None,
    labels: Values = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """The mean squared error of the probabilities: (probability − outcome)², summed over the classes.

    Parameters
    ----------
    {y_true, y_proba, sample_weight, pos_label, labels}
    scale_by_half : bool or "auto", default "auto"
        Whether to halve the score, so that it is at most 1. "auto" does so only with two classes.

    Returns
    -------
    float
        From 0, the best, to 2, or to 1 where it is halved.

    Examples
    --------
    >>> brier_score_loss([0, 1], [0.5, 1.0])
    0.125
    """
    check_choice("scale_by_half", scale_by_half, ("auto", True, False))
    forecast = _by_positive(read_pair(y_true, y_proba, sample_weight, "y_proba"), pos_label, labels)
    if scale_by_half == "auto":
        return forecast.brier()
    return forecast.brier() * (2 if forecast.classes == 2 else 1) / (2 if scale_by_half else 1)


@PROBABILITIES.fill
def d2_log_loss_score(
    y_true: Values,
    y_proba: Values = None,
    *,
    sample_weight: Values = None,
    labels: Values = None,
    y_pred: Values = None,
) -> float:
    """1 − log loss / the log loss of always predicting the classes' shares of the rows.

    Parameters
    ----------
    {y_true, y_proba, sample_weight, labels, y_pred}

    Returns
    -------
    float
        1 for a perfect model, 0 for one no better than the classes' shares, and negative for a worse one. It
        is NaN, with a warning, for a single row or a single class.

    Examples
    --------
    >>> round(d2_log_loss_score([0, 1], [0.2, 0.8]), 3)
    0.678
    """
    pair = read_pair(y_true, _either_name(y_proba, y_pred), sample_weight, "y_proba")
    if too_few_rows(pair.truth):
        return math.nan
    return _by_class(pair, labels).skill(_Forecast.log_loss)


@PROBABILITIES.fill
def d2_brier_score(
    y_true: Values,
    y_proba: Values,
    *,
    sample_weight: Values = None,
    pos_label: Any = None,
    labels: Values = None,
) -> float:
    """The Brier skill score: 1 − Brier score / that of always predicting the classes' shares of the rows.

    Parameters
    ----------
    {y_true, y_proba, sample_weight, pos_label, labels}

    Returns
    -------
    float
        1 for a perfect model, 0 for one no better than the classes' shares, and negative for a worse one. It
        is NaN, with a warning, for a single row or a single class.

    Examples
    --------
    >>> d2_brier_score([0, 1], [0.25, 0.75])
    0.75
    """
    pair = read_pair(y_true, y_proba, sample_weight, "y_proba")
    if too_few_rows(pair.truth):
        return math.nan
    return _by_positive(pair, pos_label, labels).skill(_Forecast.brier)


@PROBABILITIES.fill
def hinge_loss(
    y_true: Values, pred_decision: Values, *, labels: Values = None, sample_weight: Values = None
) -> float:
    """The mean of max(0, 1 − margin), which support vector machines minimise.

    With one decision value a row, the margin is that value, negated for a negative row. With a column for
    each class, it is the true class's value less the highest of the others.

    Parameters
    ----------
    y_true : array-like of shape (rows,)
        The true class of each row.
    pred_decision : array-like of shape (rows,) or (rows, classes)
        What a model's `decision_function` gives. A single column is positive for the greater label.
    {labels, sample_weight}

    Returns
    -------
    float
        0 or more. Lower is better.

    Examples
    --------
    >>> hinge_loss([-1, 1], [-2.0, 0.5])
    0.25
    """
    pair = read_pair(y_true, pred_decision, sample_weight, "pred_decision")
    truth, output = TrueClasses(pair.truth), pair.output
    if labels is None and output.values.ndim == 1 and truth.conventional:
        codes = truth.marks(1)
    else:
        codes, output = truth.match_columns(output, None if labels is None else np.unique(labels))
    decisions = finite_numbers(output)
    if decisions.ndim == 2:
        codes, decisions = np.ones(len(codes), np.uint8), losses.lead(codes, decisions)
    return float(HINGE.means(codes[None], decisions[None], pair.weight_sum)[0])


@PROBABILITIES.fill
def top_k_accuracy_score(
    y_true: Values,
    y_score: Values,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: Values = None,
    labels: Values = None,
) -> float:
    """The share of rows whose true class has one of the `k` highest scores.

    In a tie, the class that sorts later is ahead.

    Parameters
    ----------
    y_true : array-like of shape (rows,)
        The true class of each row.
    y_score : array-like of shape (rows,) or (rows, classes)
        A column for each class, in sorted order unless a frame's columns are named after the classes.
        One column is the greater label's, which is ahead above 0.5, or above 0 if a score is outside [0, 1].
    k : int, default 2
        How many of the highest scores count as a hit.
    {normalize, sample_weight, labels}

    Returns
    -------
    float
        The share, from 0 to 1, or with `normalize=False` the number of such rows.

    Examples
    --------
    >>> top_k_accuracy_score([0, 1, 2], [[0.5, 0.3, 0.2], [0.5, 0.3, 0.2], [0.5, 0.3, 0.2]], k=2)
    0.6666666666666666
    """
    check_flag("normalize", normalize)
    k = check_whole("k", k, 1)
    pair = read_pair(y_true, y_score, sample_weight, "y_score")
    codes, output = TrueClasses(pair.truth).match_columns(pair.output, labels, must_be_sorted=True)
    scores = finite_numbers(output)
    if scores.ndim == 1:  # The greater class is ahead only above the midpoint, so it takes the first column.
        midpoint = np.full(len(scores), 0.5 if within(scores, 0.0, 1.0) else 0.0)
        codes, scores = 1 - codes, np.column_stack([scores, midpoint])
    if k >= scores.shape[1]:
        warn_undefined(f"With {scores.shape[1]} classes, every row is among the top {k}.")
    total, total_weight = total_of(partial(losses.among_top, count=k), pair.weight_sum, codes, scores)
    return total / total_weight if normalize else total
