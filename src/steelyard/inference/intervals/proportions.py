"""Wilson's (1927) score interval, for shares of rows and for F1."""

from typing import NamedTuple, TypeVar

import numpy as np

from steelyard.formulas.counts import Proportion, jaccard, ratio
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Confusion, Counts

Numbers = TypeVar("Numbers", float, Floats)

# The share behind the positive class's F1; see `f1_bounds`.
POSITIVE_JACCARD = jaccard.after(lambda both: both.of_class(1))


def wilson(share: Numbers, size: Numbers | float, z: Numbers | float) -> tuple[Numbers, Numbers]:
    """The bounds of a share of `size` effective rows, for numbers or arrays. NaN gives NaN."""
    hits, misses = share * size, (1 - share) * size
    # This form of the roots is exact at shares of 0 and 1, and gives the whole range for no rows.
    margin = z * z / 2 + z * (abs(hits * (1 - share)) + z * z / 4) ** 0.5
    return share * hits / (hits + margin), 1 - (1 - share) * misses / (misses + margin)


def effective_size(weight_sum: Floats, squared_weight_sum: Floats) -> Floats:
    """Kish's (Σw)²/Σw²: as many unweighted rows would be as precise. NaN where there are none."""
    return ratio(weight_sum * weight_sum, squared_weight_sum)


def typical_weights(confusion: Confusion) -> tuple[Floats, Floats]:
    """Σw²/Σw of each true class, and of all the others. That of all rows stands in where there are none."""
    weight_sum, squared_weight_sum = confusion.counts.actual, confusion.squared_weight_counts.actual
    overall = squared_weight_sum.sum() / weight_sum.sum()
    own = np.divide(
        squared_weight_sum, weight_sum, out=np.full_like(weight_sum, overall), where=weight_sum > 0
    )
    rest_sum, rest_squared_sum = _sum_of_others(weight_sum), _sum_of_others(squared_weight_sum)
    return own, np.divide(
        rest_squared_sum, rest_sum, out=np.full_like(weight_sum, overall), where=rest_sum > 0
    )


def _sum_of_others(values: Floats) -> Floats:
    """Without subtracting from the total, which would lose small weights beside large ones."""
    padded = np.pad(values, 1)
    others: Floats = padded.cumsum()[:-2] + padded[::-1].cumsum()[::-1][2:]
    return others


class Shares(NamedTuple):
    """The counts, and with weights what tells how heavy the rows of each cell are."""

    counts: Counts
    weighing: tuple[Counts, Counts] | None

    @classmethod
    def of(cls, confusion: Confusion, extra_rows: float = 1.0) -> "Shares":
        """A small cell may have missed the heavy rows, so none counts as lighter than its true class.

        `extra_rows` typical rows give an empty cell a weight.
        """
        counts = confusion.counts
        if confusion.squared_weight_sum is None:
            return cls(counts, None)
        own, rest = typical_weights(confusion)
        typical = np.array([own, rest, own, rest])
        weight_sum = np.array(counts) + extra_rows * typical
        squared_weight_sum = np.maximum(np.array(confusion.squared_weight_counts), np.array(counts) * typical)
        squared_weight_sum += extra_rows * typical**2
        return cls(counts, (Counts(*weight_sum), Counts(*squared_weight_sum)))

    def read(self, proportion: Proportion) -> tuple[Floats, Floats]:
        """The share, and the size n at which share·(1 − share)/n is its variance."""
        hits, trials = proportion.parts(self.counts)
        share = ratio(hits, trials)
        if self.weighing is None:
            return share, trials
        (hit_sum, weight_sum), (hit_squared_sum, squared_weight_sum) = map(proportion.parts, self.weighing)
        hit_weight = hit_squared_sum / hit_sum
        miss_sum = np.maximum(weight_sum - hit_sum, 1e-12 * weight_sum)
        miss_weight = np.maximum(squared_weight_sum - hit_squared_sum, 1e-12 * squared_weight_sum) / miss_sum
        return share, trials / ((1 - share) * hit_weight + share * miss_weight)


def share_bounds(share: Numbers, size: Numbers, z: Numbers | float) -> tuple[Numbers, Numbers, Numbers]:
    """Wilson's bounds, and the standard error."""
    low, high = wilson(share, size, z)
    return low, high, ratio(abs(share * (1 - share)), size) ** 0.5  # type: ignore[return-value]


def f1_bounds(share: Numbers, size: Numbers, z: Numbers | float) -> tuple[Numbers, Numbers, Numbers]:
    """F1 is 2J/(1 + J) of the share J = TP/(TP + FP + FN), so J's bounds carry over."""
    low, high, se = share_bounds(share, size, z)
    return 2 * low / (1 + low), 2 * high / (1 + high), 2 * se / (1 + share) ** 2
