"""The sums of powers of the difference between two models' influences, for every pair at once."""

import math
from collections.abc import Sequence

import numpy as np

from steelyard.inference.influence import ByRow
from steelyard.jit import in_threads, summing_kernel
from steelyard.rows.column import Floats

# Rows at a time: enough to make NumPy's calls worth their cost, and within those, few enough for the cache.
BLOCK, _TILE = 1 << 15, 1 << 10
_ONES = np.ones(BLOCK)


@summing_kernel
def _add_powers(table: Floats, repeats: Floats, sums: Floats) -> None:
    # A Gram matrix would give the squares alone, and lose them to cancellation where two models nearly agree.
    for start in range(0, len(repeats), _TILE):
        times, pair = repeats[start : start + _TILE], 0
        for a in range(len(table)):
            for b in range(a + 1, len(table)):
                first, second = table[a, start : start + _TILE], table[b, start : start + _TILE]
                squares = cubes = fourths = 0.0
                for unit in range(len(times)):
                    difference = first[unit] - second[unit]
                    squared = times[unit] * difference * difference
                    squares += squared
                    cubes += squared * difference
                    fourths += squared * difference * difference
                sums[pair, 0] += squares
                sums[pair, 1] += cubes
                sums[pair, 2] += fourths
                pair += 1


def difference_powers(
    influences: Sequence[ByRow], units: int, scale: ByRow, repeats: Floats | None
) -> Floats:
    """Σd², Σd³ and Σd⁴ for each pair, where d is the difference on one independent unit times `scale`."""

    def block(span: slice) -> Floats:
        length, factors = min(span.stop, units) - span.start, scale(span)
        table, sums = np.empty((len(influences), length)), np.zeros((math.comb(len(influences), 2), 3))
        for line, influence in zip(table, influences, strict=True):
            np.multiply(influence(span), factors, out=line)
        _add_powers(table, _ONES[:length] if repeats is None else repeats[span].copy(), sums)
        return sums

    spans = [slice(start, start + BLOCK) for start in range(0, units, BLOCK)]
    powers: Floats = np.sum(in_threads(block, spans, units * len(influences) * (len(spans) > 1)), axis=0)
    return powers
