"""How much of an average over classes belongs to classes that the sample lacks.

Rare classes are often the hard ones, and a sample of a long-tailed population misses many of them. Nothing is
known of those classes, so an interval lets them take any value from 0 to 1.
"""

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.estimate import Estimate, estimate_of
from steelyard.rows.column import Array, Floats
from steelyard.summaries.group_axis import Numbers


def unseen_share_of_classes(sizes: Floats, all_listed: bool) -> Numbers:
    """The share of all classes that have no row, from each class's effective size along the last axis.

    If the classes are not `all_listed`, those that the sample lacks are estimated from the classes seen once
    and twice (Chao, 1987, in the bias-corrected form).
    """
    seen = (sizes > 0).sum(axis=-1)
    if all_listed:
        return 1 - seen / sizes.shape[-1]
    once = _seen_at_most(sizes, 1).sum(axis=-1)
    twice = _seen_at_most(sizes, 2).sum(axis=-1) - once
    unseen = corrections.CHAO_MARGIN * once * (once - 1) / (2 * (twice + 1))
    return ratio(unseen, seen + unseen)


def unseen_share_of_rows(sizes: Floats, weight_sums: Floats, all_listed: bool) -> Numbers:
    """The share of the population that lies in classes without a row.

    It is about the share of the sample that lies in classes seen once (Good, 1953).
    """
    share = ratio((weight_sums * _seen_at_most(sizes, 1)).sum(axis=-1), weight_sums.sum(axis=-1))
    return np.where(unseen_share_of_classes(sizes, all_listed) > 0, share, 0.0)


def allow_for_unseen(seen: Estimate, share: Numbers) -> Estimate:
    """The estimate of an average, when this share of it may take any value from 0 to 1."""
    low, high = np.minimum(seen.low, seen.value), np.maximum(seen.high, seen.value)
    # A user's formula may lie outside that range, and its interval must not shrink.
    low, high = low - share * np.maximum(low, 0), high + share * np.maximum(1 - high, 0)
    return estimate_of(seen.value, low, high, seen.se, seen.method)


def _seen_at_most(sizes: Floats, rows: int) -> Array:
    seen: Array = (sizes > 0) & (sizes <= rows + 1e-9)  # An effective size carries rounding.
    return seen
