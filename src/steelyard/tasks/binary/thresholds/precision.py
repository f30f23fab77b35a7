"""The threshold for a minimum precision.

Precision can rise again as the threshold falls, so taking the lowest threshold with a good bound would often
take a fluke. Instead, thresholds are tested from the top down, in an order that does not depend on the
labels. A few starting points share the significance level. A run of tests stops at its first failure, and a
run that reaches the next start passes its share on. This is Wiens's fallback procedure, which keeps the
chance of any false promise at 1 − level.
"""

import math

import numpy as np

from steelyard.inference import corrections
from steelyard.inference.answers import Shortfall
from steelyard.inference.intervals.proportions import fewest_hits, wilson
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.ranks import Flagged, Ranking
from steelyard.tasks.binary.thresholds.bounds import Sample
from steelyard.tasks.binary.thresholds.rules import Choice, Tuning, too_few
from steelyard.tasks.binary.thresholds.search import first_best, scores_reaching, turning_point

_CANDIDATES = 500


def least_precision(target: float, ranking: Ranking, sample: Sample, level: float) -> Choice:
    """Choose the lowest threshold shown to keep the promise, or else the one with the best bound."""
    if not sample.whole.weight_sum[1]:
        return Choice(ranking.extent[1], too_few(1, sample, fewest_hits(target, 1 - level)))
    # The target is turned into a share of rows, since a positive may weigh more or less than a negative.
    weights = sample.weights
    negative_weight, positive_weight = weights * sample.scales
    needed_share = 1 / (1 + (1 - target) / target * positive_weight / negative_weight)
    needed_share = min(max(needed_share, 1e-12), 1 - 1e-12)
    cuts = _candidates(ranking, weights.min())
    flagged = ranking.flagged(cuts)
    sizes = _start_sizes(needed_share, sample.rows(1), 1 - level)
    rows = _rows_flagged(flagged) / sample.design_effect * (1 + 1e-9)
    starts = np.searchsorted(np.maximum.accumulate(rows), sizes).clip(max=len(cuts) - 1)
    alpha_each = (1 - level) / len(starts)

    def walk(amounts: Flagged) -> tuple[Array, Floats]:
        p_values = sample.trials("precision", amounts).p_value(target)
        return _last_significant(p_values, starts, alpha_each)

    def best_bounded(amounts: Flagged) -> Array:
        # Wilson's bound ranks thresholds as well as the exact one, in a small part of the time.
        hits, misses, weight_ratio = sample.trials("precision", amounts)
        share, _ = wilson(hits / (hits + misses), hits + misses, corrections.PRECISION_FALLBACK_ERRORS)
        return first_best(np.nan_to_num(weight_ratio * share / (weight_ratio * share + 1 - share)))

    def choose(training: Flagged) -> Array:
        weight_sum, squared_weight_sum = (part[:2, :, :-1] for part in training)
        last, _ = walk(Flagged(weight_sum, squared_weight_sum))
        last[last < 0] = best_bounded(Flagged(weight_sum[:, last < 0], squared_weight_sum[:, last < 0]))
        return last

    tuning = Tuning(np.append(cuts, -np.inf), choose)
    (last,), (alpha,) = walk(Flagged(flagged.weight_sum[:, None], flagged.squared_weight_sum[:, None]))
    if last < 0:
        at = int(best_bounded(flagged))
        here = Flagged(flagged.weight_sum[:, at], flagged.squared_weight_sum[:, at])
        fewest = fewest_hits(needed_share, 1 - level)
        if sample.rows(1) * (1 + 1e-9) < fewest:
            shortfall = too_few(1, sample, fewest)
        else:
            shortfall = _too_few_flagged(target, sample, here, alpha_each, sizes)
        return Choice(float(cuts[at]), shortfall, tuning=tuning)
    cut, _ = turning_point(
        ranking,
        lambda amounts: sample.trials("precision", amounts).p_value(target) < alpha,
        float(cuts[last]),
        tuning.cuts[last + 1],
    )
    return Choice(cut, tuning=tuning)


def _candidates(ranking: Ranking, lightest: float) -> Floats:
    """The thresholds to test: every distinct score or, if those are many, a geometric series of ranks."""
    distinct = ranking.distinct(_CANDIDATES)
    if distinct is not None:
        return np.ascontiguousarray(distinct[::-1])
    return scores_reaching(ranking, np.geomspace(lightest, ranking.whole.weight_sum.sum(), _CANDIDATES))


def _rows_flagged(flagged: Flagged) -> Floats:
    rows: Floats = np.nansum(effective_size(*flagged), axis=0)
    return rows


def _start_sizes(share: float, positives: float, alpha: float) -> Floats:
    """How many rows each starting point flags, from the fewest that could show this share of positives."""
    most = positives / share
    spans = math.log(most / fewest_hits(share, alpha), corrections.PRECISION_START_SPACING)
    count = min(max(math.ceil(spans), 1), corrections.PRECISION_MOST_STARTS)
    fewest = fewest_hits(share, alpha / count)
    return np.geomspace(fewest, max(most, fewest), count, endpoint=False).round()


def _last_significant(p_values: Floats, starts: Array, alpha_each: float) -> tuple[Array, Floats]:
    """For each row of p-values, find the last threshold that passes (or -1) and the alpha of its test."""
    last, spent, carried = np.full(len(p_values), -1), np.zeros(len(p_values)), np.zeros(len(p_values))
    for start, stop in zip(starts, [*starts[1:], p_values.shape[1]], strict=True):
        carried += alpha_each
        passed = np.logical_and.accumulate(p_values[:, start:stop] < carried[:, None], axis=1).sum(axis=1)
        last, spent = np.where(passed, start + passed - 1, last), np.where(passed, carried, spent)
        carried[passed < stop - start] = 0
    return last, spent


def _too_few_flagged(target: float, sample: Sample, here: Flagged, alpha: float, sizes: Floats) -> Shortfall:
    """Work out how many flagged rows would prove the target, if the precision stayed as it is here."""
    have = max(round(float(_rows_flagged(here)) / sample.design_effect + 1e-6), 1)
    needed = np.unique(np.ceil(np.geomspace(have + 1, have * 1e6, 2000)))
    grown = Flagged(*(part[:, None] * needed / have for part in here))
    enough = (sample.trials("precision", grown).p_value(target) < alpha) & (needed >= sizes[0])
    return Shortfall(kind="flagged", have=have, needed=int(needed[enough][0]) if enough.any() else None)
