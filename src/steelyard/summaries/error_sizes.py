"""A regression's absolute errors, of which a report reads only those near the median."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from steelyard.jit import in_blocks, kernel, summing_kernel
from steelyard.rows.column import Array, Floats
from steelyard.summaries.ranks import Flagged, Ranking, Ranks, Returned

# Up to this many rows, sorting them all is as quick.
_FEW = 20_000
# How far the band reaches from a sample's median, in that median's standard errors.
_REACH = 6
_GOLDEN = (5**0.5 - 1) / 2
# The one size that stands for all below the band, and for all above it; for each class.
_OUTSIDE = np.array([-1.0, np.inf, -1.0, np.inf])


@summing_kernel
def _sum_outside(residuals: Floats, amounts: Floats | None, low: float, high: float, sums: Floats) -> None:
    below = below_positive = above = above_positive = 0.0
    for row in range(len(residuals)):
        size, amount = abs(residuals[row]), 1.0 if amounts is None else amounts[row]
        positive = amount if residuals[row] > 0 else 0.0
        below += amount - positive if size < low else 0.0
        below_positive += positive if size < low else 0.0
        above += amount - positive if size > high else 0.0
        above_positive += positive if size > high else 0.0
    sums[0], sums[1], sums[2], sums[3] = below, above, below_positive, above_positive


@kernel
def _inside(residuals: Floats, low: float, high: float) -> Array:
    inside = np.empty(len(residuals), np.bool_)
    for row in range(len(residuals)):
        inside[row] = (abs(residuals[row]) >= low) & (abs(residuals[row]) <= high)
    return inside


@dataclass(frozen=True, eq=False)
class ErrorSizes(Ranking):
    """Class 1 is where the truth is above the prediction.

    A sample places a band around the median, and only that band is sorted (Floyd and Rivest, 1975).
    A question whose answer lies outside it sorts all the rows, so every answer is exact.
    """

    residuals: Floats
    weight_sum: Floats | None
    squared_weight_sum: Floats | None

    def map(self, work: Callable[[Ranks], Returned]) -> list[Returned]:
        return [work(self._sorted)]

    @cached_property
    def whole(self) -> Flagged:
        return self._middle.whole

    def flagged(self, thresholds: Floats) -> Flagged:
        return (self._middle if self._in_band(thresholds) else self._sorted).flagged(thresholds)

    def cutoffs(self, weight_sums: Floats, classes: Sequence[int] = (0, 1)) -> Floats:
        found = self._middle.cutoffs(weight_sums, classes)
        return found if self._in_band(found) else self._sorted.cutoffs(weight_sums, classes)

    def _in_band(self, sizes: Floats) -> bool:
        return len(self.residuals) <= _FEW or self._band[0] <= sizes.min() <= sizes.max() <= self._band[1]

    def _take(self, rows: Array) -> "ErrorSizes":
        return ErrorSizes(
            self.residuals[rows],
            *(None if part is None else part[rows] for part in (self.weight_sum, self.squared_weight_sum)),
        )

    @cached_property
    def _sorted(self) -> Ranks:
        above = (self.residuals > 0).view(np.uint8)
        return Ranks.of_entries(above, np.abs(self.residuals), 2, self.weight_sum, self.squared_weight_sum)

    @cached_property
    def _band(self) -> tuple[float, float]:
        rows = len(self.residuals)
        # The golden ratio spreads the sample evenly, and keeps in step with no period in the rows.
        sample = self._take((np.arange(int(rows ** (2 / 3))) * _GOLDEN % 1 * rows).astype(np.intp))._sorted
        total, squared_weight_sums = (amounts.sum() for amounts in sample.whole)
        reach = min(_REACH * np.sqrt(squared_weight_sums), total) / 2
        high, low = sample.cutoffs(total / 2 + np.array([-reach, reach])).tolist()
        return max(low, 0.0), high

    @cached_property
    def _middle(self) -> Ranks:
        """Exact within the band, with what lies on each side of it as one entry a class."""
        if len(self.residuals) <= _FEW:
            return self._sorted
        low, high = self._band

        def sift(span: slice) -> tuple[Array, Floats]:
            residuals, outside = self.residuals[span], np.zeros((2, len(_OUTSIDE)))
            _sum_outside(
                residuals, None if self.weight_sum is None else self.weight_sum[span], low, high, outside[0]
            )
            if self.squared_weight_sum is not None:
                _sum_outside(residuals, self.squared_weight_sum[span], low, high, outside[1])
            return _inside(residuals, low, high).nonzero()[0] + (span.start or 0), outside

        rows, sums = zip(*in_blocks(sift, len(self.residuals), 1 << 17), strict=True)
        band, outside = self._take(np.concatenate(rows))._sorted, np.sum(sums, axis=0)
        # Each class's run gains an entry at either end.
        ends = band.starts[[0, 1, 1, 2]]
        return Ranks(
            np.insert(band.scores, ends, _OUTSIDE),
            band.starts + np.array([0, 2, 4]),
            np.insert(band.weight_sums(), ends, outside[0]),
            None if band.squared_weight_sum is None else np.insert(band.squared_weight_sum, ends, outside[1]),
        )
