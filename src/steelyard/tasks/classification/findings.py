"""The findings that any classifier can have."""

import math

import numpy as np

from steelyard.formulas.counts import recall
from steelyard.results.assessed import Assessed, Found, class_sizes, too_good
from steelyard.results.result import Detail, Finding, ModelResult
from steelyard.summaries.model import SufficientStatistics
from steelyard.wording import numbers
from steelyard.wording.findings import fill
from steelyard.wording.view import View

# Under 30 rows, the interval of a recall near one half is wider than ±0.17.
FEW_ROWS = 30
_IMBALANCED = 0.7


def too_good_classifier(model: Assessed, auc: str, rows: int) -> Found:
    """A handful of rows outside the largest class can be ranked perfectly by luck, so they do not count."""
    if np.sort(class_sizes(model.estimator.statistics))[:-1].sum() >= FEW_ROWS:
        yield from too_good(model.result, auc if auc in model.result.metrics else "balanced_accuracy", rows)


def clipped_probabilities(statistics: SufficientStatistics) -> Found:
    if statistics.probabilities is not None and statistics.probabilities.clipped:
        yield "clipped-probabilities", {"count": math.ceil(statistics.probabilities.clipped)}


def missed_classes(model: ModelResult, statistics: SufficientStatistics) -> Found:
    """Classes that the predictions miss, and an accuracy that hides that."""
    counts, classes = statistics.counts, statistics.classes
    assert classes is not None
    if counts is None:
        return
    actual, accuracy = counts.actual, model.metrics["accuracy"].value
    rare = np.arange(len(actual)) != actual.argmax()
    majority_share = float(actual.max() / actual.sum())
    chosen = model.threshold is not None and model.threshold.goal is not None
    misses_most = counts.tp[rare].sum() < actual[rare].sum() / 2
    if min(accuracy, majority_share) >= _IMBALANCED and misses_most and not chosen:
        recalls = np.where(rare, recall(counts), np.nan)
        worst = int(np.nanargmin(recalls))
        served: dict[str, Detail] = {"label": classes.labels[worst], "recall": float(recalls[worst])}
        yield "accuracy-trap", {"accuracy": accuracy, "baseline": majority_share, **served}
    if (ignored := (actual > 0) & (counts.predicted == 0)).any() and not chosen:
        yield "class-never-predicted", {"labels": classes.marked(ignored)}


def word_accuracy_trap(view: View, finding: Finding) -> str:
    shares = {
        name: numbers.percent(value)
        for name, value in finding.details.items()
        if name != "label" and isinstance(value, int | float)
    }
    return fill(view, finding, "", **shares)


def word_count(view: View, finding: Finding) -> str:
    """Word a finding that cites a count. With weights, the sentence says that the count is weighted."""
    return fill(view, finding, "counted" if view.result.effective_rows is None else "weighted")
