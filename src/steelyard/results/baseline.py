"""What always giving one answer would score: the majority class, or the mean."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from steelyard.families.metric import Metric
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate
from steelyard.inference.influence.gradients import Gradients
from steelyard.inference.intervals.critical import within
from steelyard.inference.intervals.means import estimate_mean
from steelyard.results.estimator import MetricEstimator
from steelyard.results.result import Baseline
from steelyard.rows.column import Label
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.errors import Errors
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.moments import Moments


def baseline(
    statistics: SufficientStatistics, metrics: Iterable[Metric], prevalence: float | None
) -> Baseline:
    if prevalence is not None:
        shares = np.array([1 - prevalence, prevalence]) * statistics.by_class.weight_sum.sum()
        statistics = replace(statistics, confusion=Confusion(2, np.arange(2), np.arange(2), shares))
    if statistics.classes is None:
        assert statistics.errors is not None
        guess: Label = statistics.errors.truth.mean
    else:
        guess = statistics.classes.labels[statistics.by_class.weight_sum.argmax()]
    scores = {metric.key: metric.baseline(statistics) for metric in metrics}
    return Baseline(
        guess=guess, metrics={key: value for key, value in scores.items() if not math.isnan(value)}
    )


def accuracy_gain(
    confusion: Confusion, estimator: MetricEstimator, effects: ClusterEffects | None
) -> Estimate:
    """The accuracy less that of always guessing the majority, paired on the same rows."""
    if estimator.prevalence is not None:  # The guess's accuracy is then known exactly.
        accuracy, guess = (
            estimator.estimates(["accuracy"])["accuracy"],
            max(estimator.prevalence, 1 - estimator.prevalence),
        )
        return replace(
            accuracy, value=accuracy.value - guess, low=accuracy.low - guess, high=accuracy.high - guess
        )
    guessed = 1.0 * (np.arange(confusion.classes) == confusion.counts.actual.argmax())
    gains = (confusion.truth == confusion.predicted) - guessed[confusion.truth]
    moments = Moments.of(gains, confusion.weight_sum, confusion.squared_weight_sum)
    offsets = Gradients(1 - guessed - moments.mean, -guessed - moments.mean, 0 * guessed)
    return within(_mean(moments, estimator, effects, lambda effects: effects.on_mean(offsets)), -1, 1)


def mean_residual(errors: Errors, estimator: MetricEstimator, effects: ClusterEffects | None) -> Estimate:
    """How far the predictions' mean lies below the truth's."""

    def design(effects: ClusterEffects) -> Design:
        truth, predicted, mean = effects.model.rows.truth, effects.model.predicted, errors.residual.mean
        return effects.on_mean(lambda span: truth[span] - predicted[span] - mean)

    return _mean(errors.residual, estimator, effects, design)


def _mean(
    moments: Moments,
    estimator: MetricEstimator,
    effects: ClusterEffects | None,
    design: Callable[[ClusterEffects], Design],
) -> Estimate:
    if estimator.settings.interval == "none":
        return Estimate(moments.mean)
    return estimate_mean(
        moments, estimator.settings.level, INDEPENDENT if effects is None else design(effects)
    )
