"""Sums over the rows in many replicates at once, each unit's weight times a random multiplier.

The multipliers are gamma draws of mean 1, as in Rubin's Bayesian bootstrap. Equal rows share one draw.
Each is made from a normal one (Wilson and Hilferty's cube). Those come from one pool, where a unit reads
its replicates side by side from a random place. So the inner loops draw nothing, and vectorise.
"""

from typing import NamedTuple

import numpy as np

from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats

# Large enough for MAX_REPLICATES different replicates, and small enough for the processor's cache.
_POOL = 1 << 17
LANES = 256


class Multipliers(NamedTuple):
    """For each entry, its place in the pool and the standard deviation of its multiplier's cube root."""

    pool: Array
    places: Array
    spreads: Floats

    @classmethod
    def of(cls, repeats: Floats, seed: int) -> "Multipliers":
        rng = np.random.default_rng(seed)
        pool = rng.standard_normal(_POOL, np.float32)
        pool = (pool - pool.mean()) / pool.std()
        places = rng.choice(_POOL, len(repeats), replace=len(repeats) > _POOL)
        return cls(np.concatenate([pool, pool[:LANES]]), places, 1 / np.sqrt(9 * repeats))

    def take(self, entries: Array) -> "Multipliers":
        return Multipliers(self.pool, self.places[entries], self.spreads[entries])


@kernel
def _draw(multipliers: Multipliers, entry: int, first: int, out: Floats) -> None:
    start, spread = (multipliers.places[entry] + first) & (_POOL - 1), multipliers.spreads[entry]
    normals, centre = multipliers.pool[start : start + len(out)], 1 - spread * spread
    for lane in range(len(out)):
        root = centre + spread * normals[lane]
        out[lane] = root * root * root if root > 0 else 0.0


@kernel
def drawn_weights(multipliers: Multipliers, weight_sums: Floats, first: int, lanes: int) -> Floats:
    """Each entry's weight in `lanes` replicates, starting at number `first`, as [replicate, entry]."""
    drawn, draws = np.empty((lanes, len(weight_sums))), np.empty(lanes)
    for entry in range(len(weight_sums)):
        _draw(multipliers, entry, first, draws)
        for lane in range(lanes):
            drawn[lane, entry] = weight_sums[entry] * draws[lane]
    return drawn


@kernel
def drawn_sums(multipliers: Multipliers, table: Floats, first: int, lanes: int) -> Floats:
    """The sum of each column of an [entry, column] table, by [column, replicate]."""
    sums, draws = np.zeros((table.shape[1], lanes)), np.empty(lanes)
    for entry in range(len(table)):
        _draw(multipliers, entry, first, draws)
        for column in range(table.shape[1]):
            value, line = table[entry, column], sums[column]
            for lane in range(lanes):
                line[lane] += value * draws[lane]
    return sums


class Descent(NamedTuple):
    """Entries from the highest score down, positives first in a tie. `closes` marks where a score ends."""

    multipliers: Multipliers
    weight_sums: Floats
    classes: Array
    closes: Array
    positive: int


@kernel
def drawn_walk(
    descent: Descent, first: int, totals: Floats, with_precision: bool, with_gap: bool
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each class's weight and its weight of pairs in the right order, the sum of precisions, and KS's gap.

    `totals` is [class, replicate]; its values matter only for the gap. Both of the last need two classes.
    """
    lanes = totals.shape[1]
    weight_sums, ordered = np.zeros(totals.shape), np.zeros(totals.shape)
    draws, here, precisions, gap = np.empty(lanes), np.zeros(lanes), np.zeros(lanes), np.zeros(lanes)
    hits, alarms = weight_sums[descent.positive], weight_sums[0]
    for entry in range(len(descent.weight_sums)):
        _draw(descent.multipliers, entry, first, draws)
        weight_sum, code = descent.weight_sums[entry], descent.classes[entry]
        if code == descent.positive:
            for lane in range(lanes):
                here[lane] += weight_sum * draws[lane]
        else:
            own, pairs = weight_sums[code], ordered[code]
            for lane in range(lanes):
                own[lane] += weight_sum * draws[lane]
            for lane in range(lanes):
                pairs[lane] += weight_sum * draws[lane] * (hits[lane] + here[lane] / 2)
        if not descent.closes[entry]:
            continue
        for lane in range(lanes):
            hits[lane] += here[lane]
        for lane in range(lanes * with_precision):
            precisions[lane] += here[lane] * hits[lane] / (hits[lane] + alarms[lane] + 1e-300)
        for lane in range(lanes * with_gap):
            gap[lane] = max(gap[lane], abs(hits[lane] / totals[1, lane] - alarms[lane] / totals[0, lane]))
        for lane in range(lanes):
            here[lane] = 0.0
    return weight_sums, ordered, precisions, gap
