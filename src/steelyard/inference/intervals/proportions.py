"""Wilson's (1927) score interval, for shares of rows and for F1."""

import math
from typing import NamedTuple

import numpy as np

from steelyard.formulas.counts import Proportion, jaccard, ratio
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Confusion, Counts
from steelyard.summaries.group_axis import Numbers

# The share behind the positive class's F1; see `f1_bounds`.
POSITIVE_JACCARD = jaccard.after(lambda both: both.of_class(1))


def wilson(share: Numbers, size: Numbers, z: Numbers) -> tuple[Numbers, Numbers]:
    """The bounds of a share of `size` effective rows, for numbers or arrays. NaN gives NaN."""
    hits, misses = share * size, (1 - share) * size
    # This form of the roots is exact at shares of 0 and 1, and gives the whole range for no rows.
    margin = z * z / 2 + z * (abs(hits * (1 - share)) + z * z / 4) ** 0.5
    return share * hits / (hits + margin), 1 - (1 - share) * misses / (misses + margin)


def variance_scale(variance: Numbers, modelled: Numbers, errors: Numbers, prior_errors: Numbers) -> Numbers:
    """The factor on a `modelled` variance that gives the `variance` which the rows show.

    A factor under 1 is unreliable if it rests on few `errors`, so it moves towards 1, which counts as
    `prior_errors`. A factor above 1 is never lowered.
    """
    found = np.where(modelled > 0, ratio(variance, modelled), 1.0)
    return np.fmax(ratio(errors * found + prior_errors, errors + prior_errors), found)


def typical_weights(confusion: Confusion) -> tuple[Floats, Floats]:
    """Σw²/Σw within each true class, and outside it. That of all rows stands in where there are none."""
    weight_sum, squared_weight_sum = confusion.counts.actual, confusion.squared_weight_counts.actual
    overall = squared_weight_sum.sum(axis=-1, keepdims=True) / weight_sum.sum(axis=-1, keepdims=True)
    own = ratio(squared_weight_sum, weight_sum)
    rest = ratio(_sum_of_others(squared_weight_sum), _sum_of_others(weight_sum))
    return np.where(np.isnan(own), overall, own), np.where(np.isnan(rest), overall, rest)


def _sum_of_others(values: Floats) -> Floats:
    """Each class's sum over the other classes. Subtracting from the total would lose small weights."""
    others = np.zeros_like(values)
    others[..., 1:] = values[..., :-1].cumsum(axis=-1)
    others[..., :-1] += values[..., :0:-1].cumsum(axis=-1)[..., ::-1]
    return others


class Shares(NamedTuple):
    """The counts that shares are read from.

    With sampling weights, `weighing` holds the sums of weights and of squared weights that tell how heavy the
    rows of each cell are.
    """

    counts: Counts
    weighing: tuple[Counts, Counts] | None

    @classmethod
    def of(cls, confusion: Confusion, extra_rows: float = 1.0) -> "Shares":
        """The shares of a confusion matrix. `extra_rows` typical rows give an empty cell a weight.

        A small cell may have missed the heavy rows, so none counts as lighter than its true class.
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


def share_bounds(share: Numbers, size: Numbers, z: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """Wilson's bounds, and the standard error."""
    low, high = wilson(share, size, z)
    return low, high, ratio(abs(share * (1 - share)), size) ** 0.5


def f1_bounds(share: Numbers, size: Numbers, z: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """F1 is 2J/(1 + J) of the share J = TP/(TP + FP + FN), so J's bounds carry over."""
    low, high, se = share_bounds(share, size, z)
    return 2 * low / (1 + low), 2 * high / (1 + high), 2 * se / (1 + share) ** 2


def fewest_hits(target: float, alpha: float) -> int:
    """The fewest rows that show a share to be above `target`, if every one is a hit."""
    return math.floor(math.log(alpha) / math.log(target)) + 1
