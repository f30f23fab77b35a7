"""One model on all the rows, and the helpers that every task makes its diagnostics and findings with."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from steelyard.families.catalogue import Catalogue
from steelyard.families.metric import Metric
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.intervals.means import estimate_mean
from steelyard.results.estimator import MetricEstimator
from steelyard.results.options import Options
from steelyard.results.period_designs import allowing_for_time
from steelyard.results.result import Baseline, Detail, ModelResult
from steelyard.rows.column import Floats, Label
from steelyard.rows.rows import Rows
from steelyard.rows.weights import effective_size
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.moments import Moments
from steelyard.summaries.summaries import Summaries

Details = dict[str, Detail]
# The code and the details of each finding.
Found = Iterator[tuple[str, Details]]

_NEARLY_PERFECT = 0.999
_ROWS_TO_DOUBT_PERFECTION = 100


@dataclass(frozen=True)
class Assessed:
    """One model's result on all the rows, with the estimator that gave it.

    `result` has every metric that applies, since findings read more than the user may ask to see.
    The verdict reads the metrics in `needed`, so any that are not shown are kept among the diagnostics.
    """

    estimator: MetricEstimator
    result: ModelResult
    needed: Sequence[str] = ()

    def showing(self, keys: list[str]) -> ModelResult:
        metrics = self.result.metrics
        diagnostics = self.result.diagnostics | {key: metrics[key] for key in self.needed if key not in keys}
        return replace(self.result, metrics={key: metrics[key] for key in keys}, diagnostics=diagnostics)


def class_sizes(statistics: SufficientStatistics) -> Floats:
    """The effective size of each true class, which is 0 where it has no rows."""
    sizes: Floats = np.fmax(effective_size(*statistics.by_class), 0)
    return sizes


def mean_with_interval(moments: Moments, settings: Settings, design: Callable[[], Design]) -> Estimate:
    """The mean of a diagnostic. Its `design` is worked out only where an interval is wanted."""
    if settings.interval == "none":
        return Estimate(moments.mean)
    return estimate_mean(moments, settings.level, design())


def surely_below(estimate: Estimate, mark: float) -> bool:
    """Whether the whole interval lies below the mark, or the value does where there is no interval."""
    return (estimate.value if math.isnan(estimate.high) else estimate.high) < mark


def surely_above(estimate: Estimate, mark: float) -> bool:
    return (estimate.value if math.isnan(estimate.low) else estimate.low) > mark


def too_good(model: ModelResult, key: str, rows: int) -> Found:
    """The finding that a metric is nearly 1, as it seldom is unless a feature gives the answer away."""
    if rows >= _ROWS_TO_DOUBT_PERFECTION and model.metrics[key].value >= _NEARLY_PERFECT:
        yield "too-good", {"metric": key, "value": model.metrics[key].value}


def estimator_of(
    name: str,
    statistics: SufficientStatistics,
    catalogue: Catalogue,
    summaries: Summaries,
    options: Options,
    rows: Rows | None,
    figures: Sequence[Metric] = (),
) -> tuple[MetricEstimator, ClusterEffects | None]:
    """The estimator of a model's metrics, and the effects of its clusters, which diagnostics need too.

    `figures` are any diagnostics that are worked out as metrics are.
    """
    statistics = statistics.of(summaries.classes, rows, name)
    effects = ClusterEffects.of(rows, name, statistics)
    metrics = [*options.metrics_for(catalogue, rows is not None), *figures]
    estimator = MetricEstimator.of(summaries.models[name], statistics, metrics, options.settings, effects)
    if rows is None and effects is None and summaries.timeline is not None:
        estimator = allowing_for_time(estimator, summaries, summaries.timeline, name)
    return estimator, effects


def baseline_of(guess: Label, statistics: SufficientStatistics, metrics: Iterable[Metric]) -> Baseline:
    """The baseline that always answers `guess`, with each metric that knows its value for that."""
    scores = {metric.key: metric.baseline(statistics) for metric in metrics}
    return Baseline(
        guess=guess, metrics={key: value for key, value in scores.items() if not math.isnan(value)}
    )
