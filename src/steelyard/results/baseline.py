"""What always giving one answer would score: the majority class, or the mean."""

import math
from collections.abc import Callable

import numpy as np

from steelyard.formulas.registry import METRICS
from steelyard.formulas.regression import truth_variance
from steelyard.inference.clusters import design_of
from steelyard.inference.estimate import Design, Estimate
from steelyard.inference.influence import Influences
from steelyard.inference.intervals.critical import within
from steelyard.inference.intervals.means import estimate_mean
from steelyard.results.fit import Fit
from steelyard.results.result import Baseline
from steelyard.rows.classes import Classes
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.errors import Errors
from steelyard.summaries.model import Evidence
from steelyard.summaries.moments import Moments


def baseline(evidence: Evidence, classes: Classes | None, prevalence: float | None) -> Baseline:
    if classes is None:
        assert evidence.errors is not None
        variance = truth_variance(evidence.errors)
        of_mean = {"mse": variance, "rmse": variance**0.5, "r2": 0.0}
        return Baseline(guess=evidence.errors.truth.mean, metrics=of_mean)
    mass = evidence.by_class.mass
    majority, (present,) = int(mass.argmax()), mass.nonzero()
    all_majority = Confusion(len(mass), present, np.full_like(present, majority), mass[present])
    guessing = Evidence(evidence.task, all_majority)
    metrics = {key: metric.value(guessing) for key, metric in METRICS.items() if metric.applies(guessing)}
    shares = mass[present] / mass.sum()
    metrics["log_loss"] = float(shares @ np.log(1 / shares))
    metrics["brier"] = float(1 - shares @ shares) / (2 if len(mass) == 2 else 1)
    if evidence.task == "binary":
        metrics |= {"roc_auc": 0.5, "average_precision": float(mass[1] / mass.sum()), "ks": 0.0}
        if prevalence is not None:
            metrics |= {"precision": prevalence} if majority else {"npv": 1 - prevalence}
    else:
        metrics |= {"roc_auc_ovr": 0.5, "roc_auc_ovo": 0.5}
    # A mean of precisions would cover the guessed class alone, and so flatter the guess.
    unfair = ("precision_macro", "precision_weighted")
    defined = {key: value for key, value in metrics.items() if not (math.isnan(value) or key in unfair)}
    return Baseline(guess=classes.labels[majority], metrics=defined)


def accuracy_gain(confusion: Confusion, fit: Fit, rows: Rows | None, name: str) -> Estimate:
    """The accuracy less that of always guessing the majority, paired on the same rows."""
    majority = confusion.counts.actual.argmax()

    def gains(truth: Array, predicted: Array) -> Floats:
        return np.where(truth == predicted, 1.0, 0.0) - np.where(truth == majority, 1.0, 0.0)

    def by_row(rows: Rows) -> Floats:
        return gains(rows.truth, Influences(rows, name, fit.evidence).predicted)

    moments = Moments.of(gains(confusion.truth, confusion.predicted), confusion.mass, confusion.square)
    return within(_mean(moments, fit, rows, by_row), -1, 1)


def mean_residual(errors: Errors, fit: Fit, rows: Rows | None, name: str) -> Estimate:
    """How far the predictions' mean lies below the truth's."""
    return _mean(errors.residual, fit, rows, lambda rows: rows.truth - rows.models[name].pred)


def _mean(moments: Moments, fit: Fit, rows: Rows | None, values: Callable[[Rows], Floats]) -> Estimate:
    if fit.settings.interval == "none":
        return Estimate(moments.mean)
    design = Design()
    if rows is not None and rows.clusters is not None:
        design = design_of(rows, values(rows) - moments.mean, np.ones(len(rows.truth)))
    return estimate_mean(moments, fit.settings.level, design)
