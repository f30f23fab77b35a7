"""Searches that find the exact best of all distinct scores while reading only a few of them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from steelyard.rows.column import Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.quantiles import ROUNDING
from steelyard.summaries.ranks import Flagged, Ranking, Ranks

# A function of the flagged positives and negatives, which rises with the first and falls with the second.
Objective = Callable[[Floats, Floats], Floats]

_BLOCK = 512
_PROBES = 128
# The most thresholds that one pass over the rows tries.
_PROBES_OF_A_PASS = 1 << 15


def above_all(ranking: Ranking) -> float:
    """A threshold that flags nothing, even once rounded to the scores' own type or to a few digits."""
    top = ranking.extent[1]
    return min(top + max(abs(top) * 2.0**-10, 2.0**-24), float(np.finfo(float).max))


def scores_reaching(ranking: Ranking, weight_sums: Floats, classes: tuple[int, ...] = (0, 1)) -> Floats:
    """The highest scores that flag at least these sums of weights, allowing for rounding. They fall."""
    slack = ROUNDING * ranking.whole.weight_sum[list(classes)].sum()
    cuts = np.unique(ranking.cutoffs(np.maximum(weight_sums - slack, slack), classes))[::-1]
    return cuts[cuts > -np.inf]


def first_best(objectives: Floats) -> np.ndarray:
    """The index of the first greatest value along the last axis, where rounding does not break a tie."""
    best = objectives.max(axis=-1, keepdims=True)
    first: np.ndarray = (objectives >= _nearly(best)).argmax(axis=-1)
    return first


def _nearly(best: Floats) -> Floats:
    return best - ROUNDING * (np.abs(best) + 1e-3)


def best_cut(ranking: Ranking, objective: Objective) -> float:
    """Find the highest threshold at which the objective is greatest."""
    nothing = np.zeros(1)
    found = [(np.array([above_all(ranking)]), objective(nothing, nothing))]
    found += ranking.map(partial(_best_within, objective))
    cuts, objectives = map(np.concatenate, zip(*found, strict=True))
    return float(cuts[first_best(objectives)])


def _best_within(objective: Objective, part: Ranks) -> tuple[Floats, Floats]:
    """The best thresholds of one part of a ranking, and their objectives, by branch and bound.

    Only a positive's score can be best. A block of such scores is skipped if it would lose even with all of
    its true positives and none of its false ones.
    """
    falling = part.run(1).scores[::-1]
    if not len(falling):
        return np.empty(0), np.empty(0)

    def amounts(cuts: Floats) -> tuple[Floats, Floats]:
        cuts = np.ascontiguousarray(cuts)
        fp, tp = part.flagged_here(cuts).weight_sum + part.weight_above[:, None]
        return tp, fp

    gained, fp = amounts(np.append(falling[::_BLOCK], falling[-1]))
    floor, ceilings = _nearly(objective(gained, fp).max()), objective(gained[1:], fp[:-1])
    cuts, objectives = [], []
    for block in np.flatnonzero(ceilings >= floor):
        scores = falling[block * _BLOCK : (block + 1) * _BLOCK]
        scores = scores[:1] if scores[0] == scores[-1] else scores
        within = objective(*amounts(scores))
        cuts.append(scores[first_best(within)])
        objectives.append(within.max())
    return np.array(cuts), np.array(objectives)


def best_weighted_cut(
    ranking: Ranking,
    objective: Callable[[Floats, Floats, Floats], Floats],
    flagged: Callable[[Floats], Flagged],
) -> float:
    """The `best_cut` where rows have weights that the ranking lacks, so that `flagged` must read the rows.

    The objective takes each class's total first. Each round tries thresholds in the gaps between those tried
    so far. A gap is skipped if it would lose even with all of its true positives and none of its false ones.
    """
    positives = ranking.whole.weight_sum[1]
    count = min(2 * np.nan_to_num(effective_size(*ranking.whole))[1], _PROBES_OF_A_PASS)
    cuts, targets = np.array([above_all(ranking), -np.inf]), np.linspace(0, positives, int(count) + 1)
    new = scores_reaching(ranking, targets, (1,)) if positives else np.empty(0)
    while True:
        cuts = np.union1d(cuts, new)[::-1]
        sums = flagged(cuts).weight_sum
        fp, gained = sums
        objectives = objective(sums[:, -1], gained[:-1], fp[:-1])
        ceilings = objective(sums[:, -1], gained[1:], fp[:-1])
        edges = np.concatenate([cuts[:-1], np.nextafter(cuts[1:], np.inf)])
        top, bottom = np.split(ranking.flagged(edges).weight_sum[1], 2)
        (live,) = np.nonzero((bottom > top) & (ceilings >= _nearly(objectives.max())))
        if len(live):
            widths = (bottom - top)[live]
            counts = np.ceil(count * widths / widths.sum()).astype(int)
            steps = [
                np.linspace(top[at], bottom[at], own + 1)[1:] for at, own in zip(live, counts, strict=True)
            ]
            new = np.setdiff1d(scores_reaching(ranking, np.concatenate(steps), (1,)), cuts)
        if not (len(live) and len(new)):
            return float(cuts[first_best(objectives)])


def turning_point(
    ranking: Ranking, holds: Callable[[Flagged], np.ndarray], high: float, low: float = -np.inf
) -> tuple[float, float]:
    """Find the last score at which a condition `holds`, going down from `high`, and the score after it.

    The condition must hold at `high`, and fail at every threshold below the first at which it fails.
    """
    top, bottom = ranking.flagged(np.array([high, np.nextafter(low, np.inf)])).weight_sum.sum(axis=0)
    while top < bottom:
        cuts = scores_reaching(ranking, np.linspace(top, bottom, _PROBES + 1)[1:])
        cuts = cuts[(low < cuts) & (cuts < high)]
        if not len(cuts):
            break
        weight_sum, squared_weight_sum = ranking.flagged(np.concatenate([cuts, np.nextafter(cuts, np.inf)]))
        here, above = np.split(weight_sum, 2, axis=1)
        held = int(np.append(holds(Flagged(here, squared_weight_sum[:, : len(cuts)])), False).argmin())
        if held:
            high, top = float(cuts[held - 1]), here[:, held - 1].sum()
        if held < len(cuts):
            low, bottom = float(cuts[held]), above[:, held].sum()
    return high, low
