"""One model on one set of rows, ready to give any of its metrics at any level."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from steelyard.families.counts import FunctionOfCounts
from steelyard.families.metric import Metric, design_jobs, designs_of, estimate_metrics, key_taken
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import Design, Estimate, Settings, either
from steelyard.inference.influence.passes import gather
from steelyard.rows.column import Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.reweighting import reweighted_rows


@dataclass(frozen=True)
class MetricEstimator:
    """Estimates one model's metrics on one set of rows.

    `metrics` holds every metric that the report needs and that applies to the model, by key.

    Under `prevalence=`, `statistics` describe the population: each class's weights times its `scales`.
    `unscaled` is then the estimator of the sample itself. `prevalence` is set where the population's
    share of positives is given, and so has no sampling error; a slice's is estimated. With `bins=`, the exact
    statistics lie between the `extremes`, so intervals reach as far as theirs do.
    """

    statistics: SufficientStatistics
    metrics: Mapping[str, Metric]
    settings: Settings
    prevalence: float | None = None
    designs: dict[str, Design] = field(default_factory=dict)
    class_designs: dict[str, list[Design]] = field(default_factory=dict)
    extremes: list[SufficientStatistics] = field(default_factory=list)
    unscaled: "MetricEstimator | None" = None
    scales: Floats | None = None

    @classmethod
    def of(
        cls,
        summary: ModelSummary,
        statistics: SufficientStatistics,
        metrics: Iterable[Metric],
        settings: Settings,
        effects: ClusterEffects | None,
    ) -> "MetricEstimator":
        applying: dict[str, Metric] = {}
        for metric in metrics:
            if metric.applies(statistics) and type(applying.setdefault(metric.key, metric)) is not type(
                metric
            ):
                raise key_taken(metric.key)
        if settings.interval == "none":
            return cls(statistics, applying, settings)
        estimator = cls(statistics, applying, settings, extremes=summary.extremes(statistics))
        if effects is None:
            return estimator
        designs = designs_of(applying.values(), effects)
        by_class = {} if statistics.confusion is None else effects.on_classes()
        return replace(estimator, designs=designs, class_designs=by_class)

    def prepare_parts(self, parts: Iterable[ModelSummary], name: str) -> None:
        """Where rows are read in blocks, gather what `on_part` needs for all these in a pass or two."""
        metrics = self.metrics.values()
        if not (self.designs or any(metric.value_requests(self.statistics) for metric in metrics)):
            return
        every = [
            self._statistics_of(summary, None, name)
            for part in parts
            for summary in ([part] if self.scales is None else [part, part.reweighted(self.scales)])
        ]
        gather(request for own in every for metric in metrics for request in metric.value_requests(own))
        effects = [ClusterEffects.of(None, name, own) for own in every] if self.designs else []
        gather(
            request
            for each in filter(None, effects)
            for request in each.requests(design_jobs(metrics, each.model))
        )

    def _statistics_of(self, summary: ModelSummary, rows: Rows | None, name: str) -> SufficientStatistics:
        own = self.statistics
        return summary.statistics(own.cutoff, own.probabilities is not None).of(own.classes, rows, name)

    def on_part(self, part: ModelSummary, rows: Rows | None, name: str) -> "MetricEstimator":
        """The estimator of a slice. It keeps the whole's threshold and class weights, so slices add up."""
        estimator, _ = self.like(part, rows, name)
        if self.scales is None:
            return estimator
        rows = rows and reweighted_rows(rows, self.scales)
        restated, _ = self.like(part.reweighted(self.scales), rows, name)
        prevalence = None if self.has_both_classes else self.prevalence
        return replace(restated, prevalence=prevalence, unscaled=estimator, scales=self.scales)

    def like(
        self, summary: ModelSummary, rows: Rows | None, name: str
    ) -> tuple["MetricEstimator", ClusterEffects | None]:
        """The estimator of other rows by the same rules, and what their clusters do."""
        statistics = self._statistics_of(summary, rows, name)
        effects = ClusterEffects.of(rows, name, statistics)
        return MetricEstimator.of(summary, statistics, self.metrics.values(), self.settings, effects), effects

    @property
    def sample(self) -> "MetricEstimator":
        """The estimator of the sample itself, before any reweighting for a prevalence."""
        return self.unscaled or self

    def behind(self, key: str) -> "MetricEstimator":
        """The estimator of the population where the metric depends on the class mix, else the sample's."""
        return self if self.metrics[key].depends_on_class_mix else self.sample

    @property
    def has_both_classes(self) -> bool:
        return bool(self.statistics.by_class.weight_sum.all())

    @property
    def lacks_population(self) -> bool:
        """Whether a prevalence was given, but the rows lack a class to restate from."""
        return self.prevalence is not None and not self.has_both_classes

    def design(self, key: str) -> Design:
        return self.designs.get(key, Design())

    def estimates(self, keys: Iterable[str], level: float | None = None) -> dict[str, Estimate]:
        keys, settings = list(keys), self.settings if level is None else replace(self.settings, level=level)
        if self.unscaled is None:
            return self._estimates([self.metrics[key] for key in keys], settings)
        restated = [self.metrics[key] for key in keys if self.behind(key) is self]
        found = self.unscaled.estimates([key for key in keys if self.behind(key) is not self], level)
        if self.lacks_population:
            return {key: found.get(key, Estimate()) for key in keys}
        if self.prevalence is not None:
            sample = self.unscaled
            found |= {
                metric.key: metric.at_prevalence(sample.statistics, self.prevalence, settings, sample.designs)
                for metric in restated
                if isinstance(metric, FunctionOfCounts)
            }
        found |= self._estimates([metric for metric in restated if metric.key not in found], settings)
        return {key: found[key] for key in keys}

    def _estimates(self, metrics: list[Metric], settings: Settings) -> dict[str, Estimate]:
        estimates = estimate_metrics(metrics, self.statistics, settings, self.designs)
        for extreme in self.extremes:
            moved = [metric for metric in metrics if metric.reads != "pred"]
            for key, other in estimate_metrics(moved, extreme, settings, self.designs).items():
                own = estimates[key]
                low, high = np.fmin(own.low, other.low), np.fmax(own.high, other.high)
                estimates[key] = either(np.isnan(own.low), own, replace(own, low=low, high=high))
        return estimates
