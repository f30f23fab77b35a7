"""One model on one set of rows, ready to give any of its metrics at any level."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from steelyard.formulas.registry import METRICS
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.estimates import estimate_metrics
from steelyard.inference.prevalence import restate
from steelyard.summaries.model import SufficientStatistics

RESTATED = ("precision", "npv")


@dataclass(frozen=True)
class Fit:
    statistics: SufficientStatistics
    settings: Settings
    prevalence: float | None
    designs: dict[str, Design] = field(default_factory=dict)
    class_designs: dict[str, list[Design]] = field(default_factory=dict)

    @cached_property
    def keys(self) -> list[str]:
        """The metrics that apply."""
        return [key for key, metric in METRICS.items() if metric.applies(self.statistics)]

    def clustered(self, effects: ClusterEffects | None) -> "Fit":
        if effects is None or self.settings.interval == "none":
            return self
        by_class = {} if self.statistics.confusion is None else effects.on_classes()
        return replace(self, designs=effects.on_metrics(self.keys), class_designs=by_class)

    def design(self, key: str) -> Design:
        return self.designs.get(key, Design())

    def estimates(self, keys: Iterable[str], level: float | None = None) -> dict[str, Estimate]:
        settings = self.settings if level is None else replace(self.settings, level=level)
        estimates = estimate_metrics(self.statistics, list(keys), settings, self.designs)
        confusion = self.statistics.confusion
        if self.prevalence is not None and confusion is not None:
            restated = restate(confusion, self.prevalence, settings, self.designs)
            return {key: restated.get(key, estimate) for key, estimate in estimates.items()}
        return estimates
