"""One model on one set of rows, ready to give any of its metrics at any level."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from steelyard.formulas.registry import METRICS
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.estimates import estimate_metrics
from steelyard.inference.prevalence import depends_on_class_mix, estimate_at_prevalence
from steelyard.rows.column import Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.reweighting import reweighted_rows


@dataclass(frozen=True)
class Fit:
    """Under `prevalence=`, `statistics` describe the population: each class's weights times its `scales`.

    `unscaled` is then the fit to the rows as they came. `prevalence` is set where the population's share of
    positives is given, and so has no sampling error; a slice's share is estimated. With `bins=`, the exact
    statistics lie between the `extremes`, so intervals reach as far as theirs do.
    """

    statistics: SufficientStatistics
    settings: Settings
    prevalence: float | None = None
    designs: dict[str, Design] = field(default_factory=dict)
    class_designs: dict[str, list[Design]] = field(default_factory=dict)
    extremes: list[SufficientStatistics] = field(default_factory=list)
    unscaled: "Fit | None" = None
    scales: Floats | None = None

    @classmethod
    def of(
        cls,
        summary: ModelSummary,
        statistics: SufficientStatistics,
        settings: Settings,
        effects: ClusterEffects | None,
    ) -> "Fit":
        if settings.interval == "none":
            return cls(statistics, settings)
        fit = cls(statistics, settings, extremes=summary.extremes(statistics))
        if effects is None:
            return fit
        by_class = {} if statistics.confusion is None else effects.on_classes()
        return replace(fit, designs=effects.on_metrics(fit.keys), class_designs=by_class)

    def on_part(self, part: ModelSummary, rows: Rows | None, name: str) -> "Fit":
        """A slice, with the threshold and the class weights of the whole, so that the slices add up to it."""
        fit = self._like(part, rows, name)
        if self.scales is None:
            return fit
        restated = self._like(part.reweighted(self.scales), rows and reweighted_rows(rows, self.scales), name)
        prevalence = None if self.has_both_classes else self.prevalence
        return replace(restated, prevalence=prevalence, unscaled=fit, scales=self.scales)

    def _like(self, part: ModelSummary, rows: Rows | None, name: str) -> "Fit":
        statistics = part.statistics(self.statistics.cutoff, self.statistics.probabilities is not None)
        return Fit.of(part, statistics, self.settings, ClusterEffects.of(rows, name, statistics))

    @cached_property
    def keys(self) -> list[str]:
        """The metrics that apply."""
        return [key for key, metric in METRICS.items() if metric.applies(self.statistics)]

    @property
    def sample(self) -> "Fit":
        """The fit to the rows as they came."""
        return self.unscaled or self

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
            return self._estimates(keys, settings)
        restated = [key for key in keys if depends_on_class_mix(METRICS[key])]
        found = self.unscaled.estimates([key for key in keys if key not in restated], level)
        if self.lacks_population:
            return {key: found.get(key, Estimate()) for key in keys}
        if self.prevalence is not None and (confusion := self.unscaled.statistics.confusion) is not None:
            of_counts = [METRICS[key] for key in restated if METRICS[key].reads == "counts"]
            found |= estimate_at_prevalence(
                of_counts, confusion, self.prevalence, settings, self.sample.designs
            )
        found |= self._estimates([key for key in restated if key not in found], settings)
        return {key: found[key] for key in keys}

    def _estimates(self, keys: list[str], settings: Settings) -> dict[str, Estimate]:
        estimates = estimate_metrics(self.statistics, keys, settings, self.designs)
        for extreme in self.extremes:
            moved = [key for key in keys if METRICS[key].reads != "counts"]
            for key, other in estimate_metrics(extreme, moved, settings, self.designs).items():
                if not math.isnan((own := estimates[key]).low):
                    estimates[key] = replace(own, low=min(own.low, other.low), high=max(own.high, other.high))
        return estimates
