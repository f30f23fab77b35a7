"""Exact searches over all distinct scores, which look at only a few of them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from steelyard.rows.column import Floats
from steelyard.summaries.quantiles import ROUNDING
from steelyard.summaries.ranks import Flagged, Ranking, Ranks

# Of what flagging gains among positives and takes in of negatives; it rises with one, falls with the other.
Merit = Callable[[Floats, Floats], Floats]

_BLOCK = 512
_PROBES = 128


def above_all(ranking: Ranking) -> float:
    """A threshold that flags nothing, even once rounded to the scores' own type or to a few digits."""
    top = ranking.extent[1]
    return min(top + max(abs(top) * 2.0**-10, 2.0**-24), float(np.finfo(float).max))


def scores_reaching(ranking: Ranking, weight_sums: Floats, classes: tuple[int, ...] = (0, 1)) -> Floats:
    """The distinct scores, falling, that first flag these masses, however the weights were rounded."""
    slack = ROUNDING * ranking.whole.weight_sum[list(classes)].sum()
    cuts = np.unique(ranking.cutoffs(np.maximum(weight_sums - slack, slack), classes))[::-1]
    return cuts[cuts > -np.inf]


def first_best(merits: Floats) -> np.ndarray:
    """Along the last axis, the first that is the best but for rounding."""
    best = merits.max(axis=-1, keepdims=True)
    first: np.ndarray = (merits >= _nearly(best)).argmax(axis=-1)
    return first


def _nearly(best: Floats) -> Floats:
    return best - ROUNDING * (np.abs(best) + 1e-3)


def best_cut(ranking: Ranking, merit: Merit, gains: Ranking | None = None) -> float:
    """The highest threshold of the greatest merit. `gains` holds the positives with another mass."""
    nothing = np.zeros(1)
    found = [(np.array([above_all(ranking)]), merit(nothing, nothing))]
    found += ranking.map(partial(_best_within, merit, gains))
    cuts, merits = map(np.concatenate, zip(*found, strict=True))
    return float(cuts[first_best(merits)])


def _best_within(merit: Merit, gains: Ranking | None, part: Ranks) -> tuple[Floats, Floats]:
    """Only a positive's score can be best, and no block of them beats its last gain at its first cost."""
    falling = part.run(1).scores[::-1]
    if not len(falling):
        return np.empty(0), np.empty(0)

    def amounts(cuts: Floats) -> tuple[Floats, Floats]:
        cuts = np.ascontiguousarray(cuts)
        fp, tp = part.flagged_here(cuts).weight_sum + part.weight_above[:, None]
        return tp if gains is None else gains.flagged(cuts).weight_sum[1], fp

    gained, fp = amounts(np.append(falling[::_BLOCK], falling[-1]))
    floor, ceilings = _nearly(merit(gained, fp).max()), merit(gained[1:], fp[:-1])
    cuts, merits = [], []
    for block in np.flatnonzero(ceilings >= floor):
        scores = falling[block * _BLOCK : (block + 1) * _BLOCK]
        scores = scores[:1] if scores[0] == scores[-1] else scores
        within = merit(*amounts(scores))
        cuts.append(scores[first_best(within)])
        merits.append(within.max())
    return np.array(cuts), np.array(merits)


def turning_point(
    ranking: Ranking, holds: Callable[[Flagged], np.ndarray], high: float, low: float = -np.inf
) -> tuple[float, float]:
    """Going down from `high`, where it `holds`, to `low`: the last score where it does, and the next."""
    top, bottom = ranking.flagged(np.array([high, np.nextafter(low, np.inf)])).weight_sum.sum(axis=0)
    while top < bottom:
        cuts = scores_reaching(ranking, np.linspace(top, bottom, _PROBES + 1)[1:])
        cuts = cuts[(low < cuts) & (cuts < high)]
        if not len(cuts):
            break
        weight_sum, squared_weight_sum = ranking.flagged(np.concatenate([cuts, np.nextafter(cuts, np.inf)]))
        (here, above), squared_weight_sums = (
            np.split(weight_sum, 2, axis=1),
            squared_weight_sum[:, : len(cuts)],
        )
        held = int(np.append(holds(Flagged(here, squared_weight_sums)), False).argmin())
        if held:
            high, top = float(cuts[held - 1]), here[:, held - 1].sum()
        if held < len(cuts):
            low, bottom = float(cuts[held]), above[:, held].sum()
    return high, low
