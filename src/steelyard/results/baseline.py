"""What always giving one answer would score: the majority class, or the mean."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from steelyard.formulas.registry import METRICS
from steelyard.formulas.regression import truth_variance
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate
from steelyard.inference.influence.gradients import Gradients
from steelyard.inference.intervals.critical import within
from steelyard.inference.intervals.means import estimate_mean
from steelyard.results.fit import Fit
from steelyard.results.result import Baseline
from steelyard.rows.classes import Classes
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.errors import Errors
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.moments import Moments


def baseline(statistics: SufficientStatistics, classes: Classes | None, prevalence: float | None) -> Baseline:
    if classes is None:
        assert statistics.errors is not None
        variance = truth_variance(statistics.errors)
        of_mean = {"mse": variance, "rmse": variance**0.5, "r2": 0.0}
        return Baseline(guess=statistics.errors.truth.mean, metrics=of_mean)
    weight_sum = statistics.by_class.weight_sum
    if prevalence is not None:
        weight_sum = np.array([1 - prevalence, prevalence]) * weight_sum.sum()
    majority, (present,) = int(weight_sum.argmax()), weight_sum.nonzero()
    all_majority = Confusion(len(weight_sum), present, np.full_like(present, majority), weight_sum[present])
    guessing = SufficientStatistics(statistics.task, all_majority)
    metrics = {key: metric.value(guessing) for key, metric in METRICS.items() if metric.applies(guessing)}
    shares = weight_sum[present] / weight_sum.sum()
    metrics["log_loss"] = float(shares @ np.log(1 / shares))
    metrics["brier"] = float(1 - shares @ shares) / (2 if len(weight_sum) == 2 else 1)
    if statistics.task == "binary":
        metrics |= {"roc_auc": 0.5, "average_precision": float(weight_sum[1] / weight_sum.sum()), "ks": 0.0}
    else:
        metrics |= {"roc_auc_ovr": 0.5, "roc_auc_ovo": 0.5}
    # A mean of precisions would cover the guessed class alone, and so flatter the guess.
    unfair = ("precision_macro", "precision_weighted")
    defined = {key: value for key, value in metrics.items() if not (math.isnan(value) or key in unfair)}
    return Baseline(guess=classes.labels[majority], metrics=defined)


def accuracy_gain(confusion: Confusion, fit: Fit, effects: ClusterEffects | None) -> Estimate:
    """The accuracy less that of always guessing the majority, paired on the same rows."""
    if fit.prevalence is not None:  # The guess's accuracy is then known exactly.
        accuracy, guess = fit.estimates(["accuracy"])["accuracy"], max(fit.prevalence, 1 - fit.prevalence)
        return replace(
            accuracy, value=accuracy.value - guess, low=accuracy.low - guess, high=accuracy.high - guess
        )
    guessed = 1.0 * (np.arange(confusion.classes) == confusion.counts.actual.argmax())
    gains = (confusion.truth == confusion.predicted) - guessed[confusion.truth]
    moments = Moments.of(gains, confusion.weight_sum, confusion.squared_weight_sum)
    offsets = Gradients(1 - guessed - moments.mean, -guessed - moments.mean, 0 * guessed)
    return within(_mean(moments, fit, effects, lambda effects: effects.on_mean_of_cells(offsets)), -1, 1)


def mean_residual(errors: Errors, fit: Fit, effects: ClusterEffects | None) -> Estimate:
    """How far the predictions' mean lies below the truth's."""

    def design(effects: ClusterEffects) -> Design:
        truth, predicted, mean = effects.model.rows.truth, effects.model.predicted, errors.residual.mean
        return effects.on_mean(lambda span: truth[span] - predicted[span] - mean)

    return _mean(errors.residual, fit, effects, design)


def _mean(
    moments: Moments, fit: Fit, effects: ClusterEffects | None, design: Callable[[ClusterEffects], Design]
) -> Estimate:
    if fit.settings.interval == "none":
        return Estimate(moments.mean)
    return estimate_mean(moments, fit.settings.level, INDEPENDENT if effects is None else design(effects))
