"""The rankings that a partial summary holds: sorted runs, bins, or a regression's errors as they came."""

import math
from collections.abc import Sequence
from copy import copy

import numpy as np

from steelyard.rows.column import Array, Floats
from steelyard.summaries.binning import Binning
from steelyard.summaries.error_sizes import ErrorSizes
from steelyard.summaries.merging import compacted, merge_ranks
from steelyard.summaries.ranks import Ranking, Ranks

_FEWEST_UNSORTED = 1 << 14


def as_ranks(ranking: Ranking) -> Ranks:
    """The ranking as sorted runs, which a regression's errors may not be yet."""
    if isinstance(ranking, Ranks):
        return ranking
    # The errors would keep the sorted runs beside their rows, so a copy is sorted.
    return compacted(copy(ranking).map(lambda part: part)[0])


def entries(ranking: Ranking) -> int:
    return len(ranking.residuals if isinstance(ranking, ErrorSizes) else as_ranks(ranking).scores)


def merge_rankings(parts: Sequence[tuple[Array, Ranking]], classes: int, bins: Binning | None) -> Ranking:
    """Merge as `merge_ranks` does. A regression's errors stay unsorted, unless ties would shrink them."""
    if any(isinstance(part, ErrorSizes) for _, part in parts):
        errors = _joined([_as_errors(part) for _, part in parts])
        return as_ranks(errors) if entries(errors) < _FEWEST_UNSORTED or _repeat(errors.residuals) else errors
    runs = [(table, as_ranks(part)) for table, part in parts]
    return compacted(merge_ranks(runs, classes)) if bins is None else bins.merge(runs, classes)


def _as_errors(ranking: Ranking) -> ErrorSizes:
    if isinstance(ranking, ErrorSizes):
        return ranking
    ranks = as_ranks(ranking)
    return ErrorSizes(
        np.where(ranks.truth(), ranks.scores, -ranks.scores), ranks.weight_sum, ranks.squared_weight_sum
    )


def _joined(parts: list[ErrorSizes]) -> ErrorSizes:
    """Concatenate errors. The weights are copied even from one part, as they may be the user's array."""
    weight_sum = squared_weight_sum = None
    if any(part.weight_sum is not None for part in parts):
        weight_sum = np.concatenate(
            [np.ones(entries(part)) if part.weight_sum is None else part.weight_sum for part in parts]
        )
    if squared_weight_sums := [
        part.squared_weight_sum for part in parts if part.squared_weight_sum is not None
    ]:
        squared_weight_sum = np.concatenate(squared_weight_sums)
    residuals = np.concatenate([part.residuals for part in parts]) if parts[1:] else parts[0].residuals
    return ErrorSizes(residuals, weight_sum, squared_weight_sum)


def _repeat(values: Floats) -> bool:
    """Whether many values repeat. If each of n has a twin, a sample of 4√n holds about 8 pairs."""
    sample = np.random.default_rng(0).choice(
        values, 4 * math.isqrt(len(values)), replace=False, shuffle=False
    )
    sample.sort()
    return bool(np.count_nonzero(sample[1:] == sample[:-1]) >= 8)
