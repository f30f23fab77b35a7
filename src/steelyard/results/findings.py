"""What a reader should know before trusting the numbers. A sound model on ample data has no findings."""

import math
from collections.abc import Iterator

import numpy as np

from steelyard.formulas.counts import recall
from steelyard.formulas.ranking import roc_auc
from steelyard.inference.estimate import Estimate
from steelyard.results.counts import class_sizes
from steelyard.results.result import Detail, Finding, ModelResult
from steelyard.rows.classes import Classes
from steelyard.rows.rows import Rows
from steelyard.summaries.confusion import Counts
from steelyard.summaries.histogram import Histogram
from steelyard.summaries.model import ModelSummary, SufficientStatistics, confusion_at
from steelyard.summaries.quantiles import ROUNDING
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.walk import walk

Found = Iterator[tuple[str, dict[str, Detail]]]

# Under 30 rows, the interval of a recall near one half is wider than ±0.17.
_FEW_OF_TWO_CLASSES = 30
_FEW_OF_MANY_CLASSES = 10
_FEW_CLUSTERS = 20
_IMBALANCED = 0.7
_NEARLY_PERFECT = 0.999
_ROWS_TO_DOUBT_PERFECTION = 100
_SHIFTED_PSI = 0.25
_BIAS_PER_RMSE = 0.1
_UNEVEN_RATIO = 1.8
# Even residuals stray this many standard errors once in a thousand reports.
_UNEVEN_Z = 3.3


def sample_findings(
    statistics: SufficientStatistics, classes: Classes | None, clusters: int | None
) -> list[Finding]:
    """Those that concern the rows, whatever the model."""
    findings = []
    if classes is not None:
        sizes = class_sizes(statistics)
        binary = statistics.task == "binary"
        # From the last code, so that of two equal classes the positive one is named.
        rarest = min((code for code in reversed(range(len(sizes))) if binary or sizes[code]), key=sizes.item)
        if round(sizes[rarest]) < (_FEW_OF_TWO_CLASSES if binary else _FEW_OF_MANY_CLASSES):
            details: dict[str, Detail] = {"label": classes.labels[rarest], "count": round(sizes[rarest])}
            findings.append(Finding(code="too-few-positives", details=details))
    if clusters is not None and clusters < _FEW_CLUSTERS:
        findings.append(Finding(code="few-clusters", details={"count": clusters}))
    return findings


def model_findings(
    name: str,
    model: ModelResult,
    summary: ModelSummary,
    statistics: SufficientStatistics,
    classes: Classes | None,
    rows: int,
) -> list[Finding]:
    found = [*_too_good(model, statistics, rows), *_of_scores(model, statistics)]
    if classes is None:
        found += _of_residuals(model, summary)
    elif statistics.counts is not None:
        found += _of_counts(model, statistics.counts, classes)
    return [Finding(code=code, model=name, details=details) for code, details in found]


def _surely_below(estimate: Estimate, mark: float) -> bool:
    return (estimate.value if math.isnan(estimate.high) else estimate.high) < mark


def _surely_above(estimate: Estimate, mark: float) -> bool:
    return (estimate.value if math.isnan(estimate.low) else estimate.low) > mark


def _too_good(model: ModelResult, statistics: SufficientStatistics, rows: int) -> Found:
    key = next(key for key in ("roc_auc", "roc_auc_ovr", "balanced_accuracy", "r2") if key in model.metrics)
    value = model.metrics[key].value
    if not (rows >= _ROWS_TO_DOUBT_PERFECTION and value >= _NEARLY_PERFECT):
        return
    # A handful of positives can be ranked perfectly by luck.
    if statistics.task == "regression" or np.sort(class_sizes(statistics))[:-1].sum() >= _FEW_OF_TWO_CLASSES:
        yield "too-good", {"metric": key, "value": value}


def _of_scores(model: ModelResult, statistics: SufficientStatistics) -> Found:
    if "roc_auc" in model.metrics:
        if _surely_below(model.metrics["roc_auc"], 0.5):
            yield "reversed-score", {"auc": model.metrics["roc_auc"].value}
        score = statistics.rankings[0]
        if score.extent in ((0, 1), (-1, 1)) and score.distinct(2) is not None:
            yield "labels-as-scores", {}
    if model.threshold is not None and model.threshold.shortfall is not None:
        yield "goal-unsupported", {}
    if (psi := model.diagnostics.get("psi")) and psi.value > _SHIFTED_PSI and _surely_above(psi, 0.1):
        yield "population-shift", {"psi": psi.value}
    if statistics.probabilities is not None and statistics.probabilities.clipped:
        yield "clipped-probabilities", {"count": math.ceil(statistics.probabilities.clipped)}


def confidence_as_score(
    name: str, model: ModelResult, summary: ModelSummary, rows: Rows | None
) -> Finding | None:
    """Whether the score is the confidence in the predicted label, where the positive class's is wanted."""
    score, labels = summary.score, summary.confusion
    if score is None or labels is None or not labels.counts.predicted.all():
        return None
    lowest, highest = score.extent
    certain = 1 if highest <= 1 else 100
    if not certain / 2 <= lowest <= highest <= certain:
        return None
    # Labels that a threshold on the score would give show that the score is the positive class's.
    cutoff = score.cutoffs(labels.counts.predicted[1:] * (1 - ROUNDING)).item()
    if np.allclose(confusion_at(score, cutoff).dense(), labels.dense()):
        return None
    details: dict[str, Detail] = {}
    if rows is None:
        better = model.metrics["balanced_accuracy"].value  # This is the AUC of the labels alone.
    else:
        given = rows.models[name]
        assert given.score is not None
        turned = np.where(given.pred == 1, given.score, certain - given.score)
        details["auc"] = better = float(roc_auc(walk(Ranks.of(rows.truth, turned, 2, rows.weights))))
    if not better > max(model.metrics["roc_auc"].value, 0.5):
        return None
    return Finding(code="confidence-as-score", model=name, details=details)


def _of_counts(model: ModelResult, counts: Counts, classes: Classes) -> Found:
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


def _of_residuals(model: ModelResult, summary: ModelSummary) -> Found:
    bias, material = model.diagnostics["mean_residual"], _BIAS_PER_RMSE * model.metrics["rmse"].value
    if _surely_above(bias, material) or _surely_below(bias, -material):
        yield "biased-residuals", {"mean": bias.value}
    if summary.scatter is not None and summary.errors is not None:
        worth = summary.errors.truth.weight_sum / summary.errors.truth.squared_weight_sum
        yield from _uneven(summary.scatter.residuals, worth)


def _uneven(residuals: Histogram, rows_per_weight: float) -> Found:
    """Compare the mean absolute error in about the lowest and the highest third of the predictions."""
    by_prediction = residuals.weight_sum.sum(axis=1)
    middles = (np.cumsum(by_prediction) - by_prediction / 2) / by_prediction.sum()
    low, high = middles < 1 / 3, middles > 2 / 3
    # Zero is an edge of the bins, so each bin's errors lie within half a width of this size.
    sizes, half = abs(residuals.y.edges()[:-1] + residuals.y.width / 2), residuals.y.width / 2
    means, variance = [], 0.0
    for third in (low, high):
        weight_sum = residuals.weight_sum[third].sum(axis=0)
        rows = weight_sum.sum() * rows_per_weight
        if rows < _FEW_OF_TWO_CLASSES:
            return
        means.append(float(np.average(sizes, weights=weight_sum)))
        variance += np.average((sizes / means[-1] - 1) ** 2, weights=weight_sum) / rows
    # Where the smaller errors fill only a bin or two, the bins give no more than a lower bound.
    resolved = min(means) >= 3 * half
    ratio = max(means) / min(means) if resolved else (max(means) - half) / (min(means) + half)
    if ratio >= _UNEVEN_RATIO and math.log(ratio) > _UNEVEN_Z * math.sqrt(variance):
        edges = residuals.x.edges()
        details: dict[str, Detail] = {"ratio": ratio, "larger": "high" if means[1] > means[0] else "low"}
        details |= {"low_below": float(edges[low.sum()]), "high_from": float(edges[-1 - high.sum()])}
        yield "uneven-residuals", details | {"precision": "about" if resolved else "at-least"}
