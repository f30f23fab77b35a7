"""A minimum precision. Precision can rise again as the threshold falls, so scanning its bounds would cheat.

Thresholds are tested from the top down in a sequence that the labels do not order. A few evenly spread
starts share the risk; a run stops at its first failure, and one that reaches the next start hands its
share on. That is Wiens's fallback procedure, which keeps the risk of any false promise at 1 − level.
"""

import math

import numpy as np

from steelyard.inference.answers import Shortfall
from steelyard.inference.intervals.proportions import effective_size, wilson
from steelyard.inference.thresholds.bounds import Sample, fewest_hits
from steelyard.inference.thresholds.rules import Choice, Tuning, too_few
from steelyard.inference.thresholds.search import first_best, scores_reaching, turning_point
from steelyard.rows.column import Array, Floats
from steelyard.summaries.ranks import Flagged, Ranking

_CANDIDATES = 500
_MOST_STARTS = 8
_SPACING = 2.5
# Where no threshold keeps the promise, they are ranked by precision less this many standard errors.
_SAFE = 2.0


def least_precision(target: float, ranking: Ranking, sample: Sample, level: float) -> Choice:
    """The lowest threshold shown to keep the promise; else the one with the best bound."""
    if not sample.whole.weight_sum[1]:
        return Choice(ranking.extent[1], too_few(1, sample, fewest_hits(target, 1 - level)))
    # Counted in rows, where a positive may weigh more or less than a negative.
    weights = sample.weights
    negative_worth, positive_worth = weights * sample.scales
    needed_share = 1 / (1 + (1 - target) / target * positive_worth / negative_worth)
    needed_share = min(max(needed_share, 1e-12), 1 - 1e-12)
    cuts = _candidates(ranking, weights.min())
    flagged = ranking.flagged(cuts)
    sizes = _start_sizes(needed_share, sample.rows(1), 1 - level)
    rows = _rows_flagged(flagged) / sample.shrinkage * (1 + 1e-9)
    starts = np.searchsorted(np.maximum.accumulate(rows), sizes).clip(max=len(cuts) - 1)
    risk_each = (1 - level) / len(starts)

    def walk(amounts: Flagged) -> tuple[Array, Floats]:
        risks = sample.trials("precision", amounts).risk(target)
        return _last_shown(risks, starts, risk_each)

    def safest(amounts: Flagged) -> Array:
        # Wilson's bound ranks thresholds as well as the exact one, in a small part of the time.
        hits, misses, worth = sample.trials("precision", amounts)
        share, _ = wilson(hits / (hits + misses), hits + misses, _SAFE)
        return first_best(np.nan_to_num(worth * share / (worth * share + 1 - share)))

    def pick(training: Flagged) -> Array:
        weight_sum, squared_weight_sum = (part[:2, :, :-1] for part in training)
        last, _ = walk(Flagged(weight_sum, squared_weight_sum))
        last[last < 0] = safest(Flagged(weight_sum[:, last < 0], squared_weight_sum[:, last < 0]))
        return last

    tuning = Tuning(np.append(cuts, -np.inf), pick)
    (last,), (risk,) = walk(Flagged(flagged.weight_sum[:, None], flagged.squared_weight_sum[:, None]))
    if last < 0:
        at = int(safest(flagged))
        here = Flagged(flagged.weight_sum[:, at], flagged.squared_weight_sum[:, at])
        fewest = fewest_hits(needed_share, 1 - level)
        if sample.rows(1) * (1 + 1e-9) < fewest:
            shortfall = too_few(1, sample, fewest)
        else:
            shortfall = _too_few_flagged(target, sample, here, risk_each, sizes)
        return Choice(float(cuts[at]), shortfall, tuning=tuning)
    cut, _ = turning_point(
        ranking,
        lambda amounts: sample.trials("precision", amounts).risk(target) < risk,
        float(cuts[last]),
        tuning.cuts[last + 1],
    )
    return Choice(cut, tuning=tuning)


def _candidates(ranking: Ranking, lightest: float) -> Floats:
    """Every distinct score or, where those are many, the ones that flag a few percent more rows each."""
    distinct = ranking.distinct(_CANDIDATES)
    if distinct is not None:
        return np.ascontiguousarray(distinct[::-1])
    return scores_reaching(ranking, np.geomspace(lightest, ranking.whole.weight_sum.sum(), _CANDIDATES))


def _rows_flagged(flagged: Flagged) -> Floats:
    rows: Floats = np.nansum(effective_size(*flagged), axis=0)
    return rows


def _start_sizes(share: float, positives: float, risk: float) -> Floats:
    """From the fewest flagged rows that could show this share of positives, towards the most."""
    most = positives / share
    spans = math.log(most / fewest_hits(share, risk), _SPACING)
    count = min(max(math.ceil(spans), 1), _MOST_STARTS)
    fewest = fewest_hits(share, risk / count)
    return np.geomspace(fewest, max(most, fewest), count, endpoint=False).round()


def _last_shown(risks: Floats, starts: Array, risk_each: float) -> tuple[Array, Floats]:
    """For each row of p-values, the last cut to pass (else -1), and the risk at which it was tested."""
    last, spent, carried = np.full(len(risks), -1), np.zeros(len(risks)), np.zeros(len(risks))
    for start, stop in zip(starts, [*starts[1:], risks.shape[1]], strict=True):
        carried += risk_each
        passed = np.logical_and.accumulate(risks[:, start:stop] < carried[:, None], axis=1).sum(axis=1)
        last, spent = np.where(passed, start + passed - 1, last), np.where(passed, carried, spent)
        carried[passed < stop - start] = 0
    return last, spent


def _too_few_flagged(target: float, sample: Sample, here: Flagged, risk: float, sizes: Floats) -> Shortfall:
    """How many rows would show the precision found here to be enough, were it to stay the same."""
    have = max(round(float(_rows_flagged(here)) / sample.shrinkage + 1e-6), 1)
    needed = np.unique(np.ceil(np.geomspace(have + 1, have * 1e6, 2000)))
    grown = Flagged(*(part[:, None] * needed / have for part in here))
    enough = (sample.trials("precision", grown).risk(target) < risk) & (needed >= sizes[0])
    return Shortfall(kind="flagged", have=have, needed=int(needed[enough][0]) if enough.any() else None)
