"""From sums by cluster to the factor on a variance."""

from typing import Any

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference.estimate import Design
from steelyard.rows.column import Array, Floats

# The worst case, that the rows of a cluster are all alike, counts as the evidence of this many clusters.
CAUTION = 1.0
# A share this small is rounding.
NOISE = 1e-12
# How many times the metric's trend with the clusters' size counts in the variance.
_SIZE_TREND = 4.0
# Beyond this many clusters in effect, a sample is ever less likely to lack the large ones.
_FEW_CLUSTERS = 10.0


class Layout:
    """How a metric's reach is spread over the clusters, which does not depend on any row's outcome.

    `reach` and `squares` are `Clusters.sums`. With `owners`, each cluster belongs to one of several metrics.

    Attributes:
        worst: The inflation if the rows of each cluster were all alike.
        units: How many clusters, in effect, there are.
        restoring: A cluster pulls the estimate towards itself, which hides variance; this factor restores it.
    """

    def __init__(self, reach: Floats, squares: Floats, owners: Array | None = None) -> None:
        self._owners = owners
        with np.errstate(divide="ignore", invalid="ignore"):
            total, shares, self.units = self._shared_out(squares)
            self.worst = np.maximum(self._total(reach * reach) / total, 1)
            sizes = np.log(np.fmax(reach * reach / squares, 1))
            self._log_sizes = sizes - self._of_each(self._total(shares * sizes))
        self.restoring: Floats = 1 / np.maximum(1 - shares, 1e-6)

    def _total(self, values: Floats) -> Any:
        return values.sum() if self._owners is None else np.bincount(self._owners, values)

    def _of_each(self, totals: Any) -> Any:
        return totals if self._owners is None else totals[self._owners]

    def _shared_out(self, values: Floats) -> tuple[Any, Floats, Any]:
        """The total, each cluster's share of it, and how many clusters in effect hold it; 0 for no total."""
        total = self._total(values)
        shares = values / self._of_each(total)
        return total, shares, np.fmax(1 / self._total(shares * shares), 0)

    def designs(self, influence: Floats, squares: Floats) -> list[Design]:
        """From the `Clusters.sums` of the influence."""
        with np.errstate(divide="ignore", invalid="ignore"):
            independent, _, worth = self._shared_out(squares)
            shared = self._total((influence * influence - squares) * self.restoring)
            # A few clusters often lack the largest ones, which matters if the metric changes with size.
            trend = self._total(influence * self._log_sizes)
            shared += _SIZE_TREND * trend**2 / self.units * np.minimum(_FEW_CLUSTERS / self.units, 1)
            seen = np.fmax(1 + ratio(shared, independent), 1)
            # A few errors cannot show whether errors come in clusters, so the worst case has its say.
            doubt = CAUTION / (CAUTION + np.maximum(np.minimum(worth, self.units) - 1, 0))
            design_effect = seen ** (1 - doubt) * self.worst**doubt
            # Only the variance that rows share is estimated from the clusters.
            estimated = 1 - 1 / self.worst
            degrees_of_freedom = np.where(
                estimated > NOISE, np.maximum((self.units - 1) / estimated, 1), np.inf
            )
        return list(map(Design, design_effect.ravel().tolist(), degrees_of_freedom.ravel().tolist()))
