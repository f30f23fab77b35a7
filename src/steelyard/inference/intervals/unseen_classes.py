"""How much of an average over classes belongs to classes that the sample lacks.

Rare classes are often the hard ones, and a sample of a long-tailed population misses many of them. Nothing is
known of those classes, so an interval lets them take any value from 0 to 1.
"""

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.rows.column import Floats

# Chao's estimate is a lower bound on the number of unseen classes, so it is raised by this factor.
_CHAO_MARGIN = 1.5
# An effective size may exceed a whole number by this much through rounding.
_ROUNDING = 1e-9


def unseen_share_of_classes(sizes: Floats, all_listed: bool) -> Floats:
    """The share of all classes that have no row, from each class's effective size along the last axis.

    If the classes are not `all_listed`, those that the sample lacks are estimated from the classes seen once
    and twice (Chao, 1987, in the bias-corrected form).
    """
    seen = (sizes > 0).sum(axis=-1)
    if all_listed:
        share: Floats = 1 - seen / sizes.shape[-1]
        return share
    once = _seen_at_most(sizes, 1).sum(axis=-1)
    twice = _seen_at_most(sizes, 2).sum(axis=-1) - once
    unseen = _CHAO_MARGIN * once * (once - 1) / (2 * (twice + 1))
    return ratio(unseen, seen + unseen)


def unseen_share_of_rows(sizes: Floats, weight_sums: Floats, all_listed: bool) -> Floats:
    """The share of the population that lies in classes without a row.

    It is about the share of the sample that lies in classes seen once (Good, 1953).
    """
    once = _seen_at_most(sizes, 1)
    share = ratio((weight_sums * once).sum(axis=-1), weight_sums.sum(axis=-1))
    return np.where(unseen_share_of_classes(sizes, all_listed) > 0, share, 0.0)


def allow_for_unseen(low: Floats, high: Floats, share: Floats) -> tuple[Floats, Floats]:
    """The bounds of an average, when this share of it may take any value from 0 to 1."""
    return low * (1 - share), high * (1 - share) + share


def _seen_at_most(sizes: Floats, rows: int) -> Floats:
    return ((sizes > 0) & (sizes <= rows + _ROUNDING)).astype(np.float64)
