"""Counting rows by score and class, which spares sorting many rows that share a few scores."""

import numpy as np

from steelyard.jit import in_blocks, kernel
from steelyard.rows.column import Array, Floats

_MOST_SCORES = 512
# So many slots for each score that two seldom meet.
_SLOT_BITS = 14


@kernel
def _count(marks: Array, scores: Array, held: Floats, counts: Array) -> bool:
    """Fill a hash table, whose free slots hold NaN. False once there are too many scores."""
    capacity = _MOST_SCORES
    for row in range(len(scores)):
        score = np.float64(scores[row])
        slot = score.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _SLOT_BITS)
        while held[slot] != score:
            if not np.isnan(held[slot]):
                slot = (slot + np.uint64(1)) % np.uint64(1 << _SLOT_BITS)
            elif capacity:
                held[slot], capacity = score, capacity - 1
            else:
                return False
        counts[np.uint64(2) * slot + marks[row]] += 1
    return True


def counted_ties(marks: Array, scores: Array) -> tuple[Array, Floats, Floats] | None:
    """The class (0 or 1), score and count of entries that stand for the rows; None if scores are many.

    The scores must be finite. An entry may repeat.
    """

    def count(rows: slice) -> tuple[Array, Floats, Array] | None:
        held, counts = np.full(1 << _SLOT_BITS, np.nan), np.zeros(2 << _SLOT_BITS, np.int32)
        if not _count(marks[rows], scores[rows], held, counts):
            return None
        (cells,) = counts.nonzero()
        return cells % 2, held[cells // 2], counts[cells]

    # A glance spares starting threads for scores that mostly differ.
    if count(slice(4 * _MOST_SCORES)) is None or not all(parts := in_blocks(count, len(scores))):
        return None
    classes, values, counts = map(np.concatenate, zip(*filter(None, parts), strict=True))
    return classes.astype(np.uint8), values, counts.astype(np.float64)
