"""What a task is given in order to tell which slices are weak."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from steelyard.inference.estimate import INDEPENDENT, Design, Estimate
from steelyard.results.estimator import MetricEstimator
from steelyard.summaries.error_profile import ErrorProfile


class ModelInSlice(NamedTuple):
    """One model in one slice, with its estimate of the metric that slices are judged by.

    `designs` has the effect of clusters on each metric. `estimator` summarizes the slice again, which only a
    suspect needs.
    """

    rows: int
    estimate: Estimate
    designs: Mapping[str, Design]
    profile: ErrorProfile | None
    estimator: Callable[[], MetricEstimator]

    def design(self, *keys: str) -> Design:
        """The largest effect that clusters have on any of these metrics."""
        return max(self.designs.get(key, INDEPENDENT) for key in keys)


class SlicedModel(NamedTuple):
    """One model in every slice of a column, and on the `whole`.

    `behind` names the slices that have an interval and a worse value than the whole. `sign` is 1 where higher
    is better, else -1. `level` is the two-sided level for one slice, which allows for how many there are.
    """

    slices: Mapping[str, ModelInSlice]
    whole: MetricEstimator
    behind: set[str]
    sign: int
    level: float
