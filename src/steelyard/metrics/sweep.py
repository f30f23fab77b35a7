"""Any metric of labels at every threshold of a score."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from steelyard.metrics import agreement, matrices, per_class
from steelyard.metrics.curves import as_scores, curve_of
from steelyard.metrics.errors import ArgumentError
from steelyard.metrics.outcomes import ClassOutcomes
from steelyard.metrics.parameters import SCORES
from steelyard.metrics.reading import Pair, Values, finite_numbers, read_pair
from steelyard.metrics.scores import TrueClasses
from steelyard.rows.column import Array, Column, Floats, Label
from steelyard.summaries.curve import ThresholdCounts

# The functions of these modules take `ClassOutcomes` for many thresholds at once.
_SWEEPING = (agreement.__name__, matrices.__name__, per_class.__name__)
_THRESHOLDS_AT_ONCE = 1 << 14


@SCORES.fill
def metric_at_thresholds(
    y_true: Values,
    y_score: Values,
    metric_func: Callable[..., Any],
    *,
    sample_weight: Values = None,
    metric_params: dict[str, Any] | None = None,
) -> tuple[Array, Array]:
    """Any metric of labels, with each distinct score as the threshold.

    With two classes, one of steelyard's metrics of labels costs a single sort. Any other function is called
    once for each threshold.

    Parameters
    ----------
    {y_true, y_score}
    metric_func : callable
        It is called as `metric_func(y_true, y_pred)`, where `y_pred` is 1 for `score >= threshold` and else
        0.
    {sample_weight}
    metric_params : dict, optional
        More keyword arguments for `metric_func`.

    Returns
    -------
    values : ndarray of shape (thresholds, ...)
        What the metric gives at each threshold.
    thresholds : ndarray of shape (thresholds,)
        The distinct scores, from the highest down.

    Examples
    --------
    >>> from steelyard.metrics import recall_score
    >>> [part.tolist() for part in metric_at_thresholds([1, 0, 1], [0.3, 0.5, 0.8], recall_score)]
    [[0.5, 0.5, 1.0], [0.8, 0.5, 0.3]]
    """
    if not callable(metric_func):
        raise ArgumentError(f"`metric_func=` must be a function such as f1_score, not {metric_func!r}.")
    pair = read_pair(y_true, y_score, sample_weight, "y_score")
    truth = TrueClasses(pair.truth)
    curve, levels = curve_of(pair, truth.marks(truth.labels[-1]))
    thresholds = as_scores(curve.thresholds[1:], pair, levels)
    metric = partial(metric_func, **(metric_params or {}))
    ours = getattr(metric.func, "__module__", None) in _SWEEPING and not hasattr(metric.func, "__wrapped__")
    if ours and len(truth.labels) <= 2 and "sample_weight" not in metric.keywords:
        parts = [metric(outcomes, None) for outcomes in _sweep(curve, truth.labels, pair)]
        return np.concatenate([_threshold_first(part) for part in parts]), thresholds
    if pair.weight_sum is not None:
        metric = partial(metric, sample_weight=pair.weight_sum)
    labels, scores = np.asarray(y_true).ravel(), finite_numbers(pair.output)
    return np.array([metric(labels, (scores >= cut).astype(np.int32)) for cut in thresholds]), thresholds


def _sweep(curve: ThresholdCounts, labels: list[Label], pair: Pair) -> Iterator[ClassOutcomes]:
    """Blocks of thresholds. The lowest comes alone, since there no row is predicted to be 0."""
    truth = np.array([0, 0, 1, 1] if len(labels) == 2 else [0, 0], np.uint8)

    def outcomes(rows: slice, cells: slice) -> ClassOutcomes:
        fp, tp = curve.fp[rows], curve.tp[rows]
        weight_sum: Floats = np.array([curve.fp[-1] - fp, fp, curve.tp[-1] - tp, tp])[-len(truth) :]
        flags = Column("y_pred", (np.arange(len(truth)) % 2)[cells])
        coded = ClassOutcomes.of(
            Column("y_true", truth[cells], labels), flags, weight_sum[cells].T, pair.integer_weights
        )
        return replace(coded, weighted=pair.weight_sum is not None)

    last = len(curve.tp) - 1
    for start in range(1, last, _THRESHOLDS_AT_ONCE):
        yield outcomes(slice(start, min(start + _THRESHOLDS_AT_ONCE, last)), slice(None))
    yield outcomes(slice(last, None), slice(1, None, 2))


def _threshold_first(values: Any) -> Array:
    if not isinstance(values, tuple):
        return np.asarray(values)
    return np.stack([np.full(len(values[0]), None) if part is None else part for part in values], axis=1)
