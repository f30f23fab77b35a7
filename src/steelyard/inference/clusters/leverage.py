"""A metric's design effect, from sums over the rows of each cluster."""

from typing import Any

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.estimate import Design
from steelyard.rows.column import Array, Floats

# A share this small is rounding.
NOISE = 1e-12
# With more clusters than this in effect, the trend with their size adds too little to be worth its cost.
_MOST_FOR_A_TREND = 10_000


def centred(influences: Floats, leverages: Floats) -> Floats:
    """The clusters' influences made to add up to zero, which those read from quantiles do only nearly."""
    return influences - leverages * (influences.sum() / leverages.sum())  # type: ignore[no-any-return]


class ClusterLeverage:
    """How far each cluster could move a metric, which does not depend on whether its rows are right.

    `sums` and `squares` are the `Clusters.sums` of the rows' leverage. With `owners`, each cluster belongs to
    one of several metrics, and the totals below have one value for each. With `hashed_into`, each entry
    holds all the clusters whose hash fell on it, out of that many.

    Attributes
    ----------
    worst_design_effect
        The design effect if the rows of each cluster were all alike.
    effective_clusters
        The number of equal clusters that would be as informative.
    variance_correction
        A cluster pulls the estimate towards itself, which hides some variance. This factor restores it.
    """

    @np.errstate(all="ignore")
    def __init__(
        self, sums: Floats, squares: Floats, owners: Array | None = None, hashed_into: int | None = None
    ) -> None:
        self._sums, self._squares, self._owners = sums, squares, owners
        total, self._shares, self.effective_clusters = self._shared_out(squares)
        alike = self._total(sums * sums)
        if (
            hashed_into
        ):  # Two clusters share an entry with a known chance, so their products can be taken out.
            alike = (alike - self._total(sums) ** 2 / hashed_into) / (1 - 1 / hashed_into)
        self.worst_design_effect = np.maximum(alike / total, 1)
        self.variance_correction: Floats = 1 / np.maximum(1 - self._shares, 1e-6)

    @np.errstate(all="ignore")
    def designs(self, influence: Floats, squares: Floats) -> list[Design]:
        """The design of each metric, from the `Clusters.sums` of the rows' influence on it."""
        clusters, worst, prior = (
            self.effective_clusters,
            self.worst_design_effect,
            corrections.WORST_CASE_CLUSTERS,
        )
        independent, _, informative = self._shared_out(squares)
        shared = self._total((influence * influence - squares) * self.variance_correction)
        if np.min(clusters) < _MOST_FOR_A_TREND:
            # A few clusters often lack the largest ones, which matters if the metric changes with size.
            fading = np.minimum(corrections.FEW_CLUSTERS / clusters, 1) / clusters
            shared += corrections.SIZE_TREND * fading * self._squared_trend(influence)
        seen = np.fmax(1 + ratio(shared, independent), 1)
        # A few errors cannot show whether errors come in clusters, so the worst case counts too.
        doubt = np.nan_to_num(prior / (prior + np.maximum(np.minimum(informative, clusters) - 1, 0)))
        design_effect = seen ** (1 - doubt) * worst**doubt
        # Only the variance that rows share is estimated from the clusters.
        estimated = 1 - 1 / worst
        degrees_of_freedom = np.where(estimated > NOISE, np.maximum((clusters - 1) / estimated, 1), np.inf)
        return list(map(Design, design_effect.ravel().tolist(), degrees_of_freedom.ravel().tolist()))

    def _squared_trend(self, influence: Floats) -> Any:
        """The square of how far the metric would move if each cluster were weighted by its size once more.

        It comes from the slope of the clusters' mean influence on their log size, less that slope's noise.
        """
        counted = self._squares > 0
        sizes = np.where(counted, self._sums**2 / self._squares, 1)
        weights, log_sizes = np.sqrt(sizes) * counted, np.log(sizes)
        x, y = (
            self._centred(each, weights) for each in (log_sizes, np.where(counted, influence / self._sums, 0))
        )
        spread = self._total(weights * x * x)
        slope = self._total(weights * x * y) / spread
        noise = self._total((weights * x * (y - self._of_each(slope) * x)) ** 2) / spread**2
        lever = self._total(self._sums * self._centred(log_sizes, self._shares) ** 2)
        return np.fmax((slope**2 - corrections.SIZE_TREND_NOISE * noise) * lever**2, 0)

    def _total(self, values: Floats) -> Any:
        return values.sum() if self._owners is None else np.bincount(self._owners, values)

    def _of_each(self, totals: Any) -> Any:
        return totals if self._owners is None else totals[self._owners]

    def _centred(self, values: Floats, weights: Floats) -> Any:
        return values - self._of_each(self._total(weights * values) / self._total(weights))

    def _shared_out(self, values: Floats) -> tuple[Any, Floats, Any]:
        """The total, each cluster's share of it, and the effective number of clusters, or 0 for no total."""
        total = self._total(values)
        shares = values / self._of_each(total)
        return total, shares, np.fmax(1 / self._total(shares * shares), 0)


class BlockLeverage(ClusterLeverage):
    """The same for a few long blocks of time. Their rows are never all alike, so no worst case counts."""

    @np.errstate(all="ignore")
    def designs(self, influence: Floats, squares: Floats) -> list[Design]:
        between = self._total(influence * influence * self.variance_correction)
        design_effect = np.fmax(ratio(between, self._total(squares)), 1)
        degrees_of_freedom = np.maximum(self.effective_clusters - 1, 1)
        return list(map(Design, design_effect.ravel().tolist(), degrees_of_freedom.ravel().tolist()))
