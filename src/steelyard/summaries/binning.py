"""`bins=`: rankings of a fixed size, whose bins are the same however the rows were batched.

A bin holds the scores that agree in all but their last `level` bits, so bins narrow towards 0 as floats
do. Scores from 0.5 to 1 are measured from 1, so they narrow there too. A ranking takes the lowest level
at which few enough bins hold rows, and each level's bins are unions of those below.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.column import Array, Floats
from steelyard.rows.numbers import LARGEST
from steelyard.summaries.merging import group_starts, grouped, merge_ranks
from steelyard.summaries.ranks import Ranks

FEWEST_BINS, MOST_BINS = 16, 10_000_000
COARSEST = 62


@dataclass(frozen=True, eq=False, kw_only=True)
class Binned(Ranks):
    """An entry for each class in each bin. `highest` is the top score before binning."""

    level: int
    highest: float

    @classmethod
    def at(cls, ranks: Ranks, level: int, highest: float) -> "Binned":
        return cls(
            ranks.scores,
            ranks.starts,
            ranks.weight_sum,
            ranks.squared_weight_sum,
            level=level,
            highest=highest,
        )

    @cached_property
    def extent(self) -> tuple[float, float]:
        return float(self.scores.min()), self.highest


@dataclass(frozen=True)
class Binning:
    """How to cut scores into about `bins` bins. Each of `marks` is an edge, so counts there are exact."""

    bins: int
    marks: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if not (isinstance(self.bins, Integral) and FEWEST_BINS <= self.bins <= MOST_BINS):
            raise InputError(
                "`bins=` takes a whole number from {fewest_bins} to {limit:,}, not {bins!r}.",
                fewest_bins=FEWEST_BINS,
                limit=MOST_BINS,
                bins=self.bins,
            )

    def floors(self, scores: Floats, level: int) -> Floats:
        """The lower edge of each score's bin."""
        from_one = (scores >= 0.5) & (scores < 1)
        bits = np.abs(np.where(from_one, 1 - scores, scores)).view(np.uint64)
        dropped = np.uint64((1 << level) - 1)
        bits = (bits + dropped * (from_one | (scores < 0))) & ~dropped
        sizes = np.minimum(bits, np.float64(LARGEST).view(np.uint64)).view(np.float64)
        floors = np.where(from_one, 1 - np.minimum(sizes, 0.5), np.copysign(sizes, scores))
        for mark in (1.0, *self.marks):
            floors[(floors < mark) & (scores >= mark)] = mark
        return floors

    def merge(self, parts: Sequence[tuple[Array, Ranks]], classes: int) -> Binned:
        """Merge as `merge_ranks` does, and bin the result. Each entry gets the mean score of its rows."""
        ranks = merge_ranks(parts, classes)
        level = max(part.level if isinstance(part, Binned) else 0 for _, part in parts)
        # A sample of the scores gives a lower bound for the level, which spares passes over all of them.
        some = ranks.scores[:: len(ranks.scores) // (8 * self.bins) + 1]
        level = bisect_left(range(COARSEST), True, level, key=lambda level: self._fits(some, level))
        ranks = self._averaged(ranks, level)
        while level < COARSEST and not self._fits(ranks.scores, level):
            level += 1
            ranks = self._averaged(ranks, level)
        return Binned.at(ranks, level, max(part.extent[1] for _, part in parts))

    def _fits(self, scores: Floats, level: int) -> bool:
        return len(np.unique(self.floors(scores, level))) <= self.bins

    def _averaged(self, ranks: Ranks, level: int) -> Ranks:
        scores, weight_sums = ranks.scores, ranks.weight_sums()
        firsts = group_starts(self.floors(scores, level), ranks.starts)
        with np.errstate(over="ignore"):
            means = np.add.reduceat(scores * weight_sums, firsts) / np.add.reduceat(weight_sums, firsts)
        # Rounding must not carry a mean out of its bin.
        return grouped(ranks, firsts, means.clip(scores[firsts], scores[np.append(firsts[1:], 0) - 1]))

    def at_edges(self, ranks: Binned) -> Binned:
        """Move each row to its bin's lower edge, where a threshold flags what it would without bins."""
        return replace(ranks, scores=self.floors(ranks.scores, ranks.level))

    def at_means(self, ranks: Binned) -> Binned:
        """Move each row to its bin's mean score, which calibration reads."""
        bin_of, weight_sums = self._bin_of(ranks), ranks.weight_sums()
        means = np.bincount(bin_of, weight_sums * ranks.scores) / np.bincount(bin_of, weight_sums)
        return replace(ranks, scores=np.maximum.accumulate(means).clip(max=ranks.highest)[bin_of])

    def auc_bound(self, ranks: Binned, positive: int) -> float:
        """The most that an AUC of this class can be off: a pair in one bin counts ½ in place of 0 or 1."""
        if not ranks.level:
            return 0.0
        bin_of, truth = self._bin_of(ranks), ranks.truth()
        shares = ranks.weight_sums() / ranks.whole.weight_sum[truth]
        positives = np.bincount(bin_of, shares * (truth == positive))
        return float(np.bincount(truth, shares * positives[bin_of] * (truth != positive)).max() / 2)

    def _bin_of(self, ranks: Binned) -> Array:
        return np.unique(self.floors(ranks.scores, ranks.level), return_inverse=True)[1]
