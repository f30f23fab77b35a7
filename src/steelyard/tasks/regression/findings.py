"""The findings on a regression's residuals."""

import math
from typing import Any, cast

import numpy as np

from steelyard.results.assessed import Details, Found, surely_above, surely_below
from steelyard.results.result import Finding, ModelResult
from steelyard.rows.quantiles import MEDIAN
from steelyard.summaries.histogram import Histogram
from steelyard.summaries.model import ModelSummary
from steelyard.tasks.regression.forecast_summary import PINBALL_AT
from steelyard.wording.findings import fill
from steelyard.wording.view import View

_BIAS_PER_RMSE = 0.1
_FEW_ROWS = 30
_UNEVEN_RATIO = 1.8
# Even residuals stray this many standard errors once in a thousand reports.
_UNEVEN_Z = 3.3


def residual_findings(model: ModelResult, summary: ModelSummary) -> Found:
    bias, material = model.diagnostics["mean_residual"], _BIAS_PER_RMSE * model.metrics["rmse"].value
    if (surely_above(bias, material) or surely_below(bias, -material)) and not _is_median(summary):
        yield "biased-residuals", {"mean": bias.value}
    # A forecast's intervals are there to say that errors differ in size.
    if summary.scatter is not None and summary.errors is not None and len(model.quantiles) < 2:
        worth = summary.errors.truth.weight_sum / summary.errors.truth.squared_weight_sum
        yield from _uneven(summary.scatter.residuals, worth)


def _is_median(summary: ModelSummary) -> bool:
    """Whether the prediction is a forecast's median, which on a skewed truth rightly misses the mean."""
    loss = summary.means.get(PINBALL_AT.format(MEDIAN))
    return bool(loss and summary.errors and math.isclose(2 * loss.mean, summary.errors.absolute.mean))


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
        if rows < _FEW_ROWS:
            return
        means.append(float(np.average(sizes, weights=weight_sum)))
        variance += np.average((sizes / means[-1] - 1) ** 2, weights=weight_sum) / rows
    # Where the smaller errors fill only a bin or two, the bins give no more than a lower bound.
    resolved = min(means) >= 3 * half
    ratio = max(means) / min(means) if resolved else (max(means) - half) / (min(means) + half)
    if ratio >= _UNEVEN_RATIO and math.log(ratio) > _UNEVEN_Z * math.sqrt(variance):
        edges = residuals.x.edges()
        details: Details = {"ratio": ratio, "larger": "high" if means[1] > means[0] else "low"}
        details |= {"low_below": float(edges[low.sum()]), "high_from": float(edges[-1 - high.sum()])}
        yield "uneven-residuals", details | {"precision": "about" if resolved else "at-least"}


def word_bias(view: View, finding: Finding) -> str:
    return fill(view, finding, mean=view.number(cast(float, finding.details["mean"]), "mean_residual"))


def word_uneven(view: View, finding: Finding) -> str:
    details: dict[str, Any] = finding.details
    if "precision" not in details:  # Release 0.1.0 stored a ratio of scatter.
        return fill(view, finding, f"{details['larger']}-scatter")
    # A lower bound is rounded down, so that it stays true.
    ratio = details["ratio"] * 10 // 1 / 10 if details["precision"] == "at-least" else details["ratio"]
    edges = {name: f"{details[name]:,.10g}" for name in ("low_below", "high_from")}
    precision = view.say(f"findings.uneven-residuals.{details['precision']}")
    return fill(view, finding, details["larger"], ratio=f"{ratio:,.1f}", precision=precision, **edges)
