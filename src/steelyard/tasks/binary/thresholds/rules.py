"""How each kind of goal chooses its threshold."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from steelyard.formulas.counts import f_score, youden
from steelyard.inference.answers import Amount, Shortfall
from steelyard.inference.bands import amounts
from steelyard.inference.goal import Costs, Goal
from steelyard.inference.intervals.proportions import fewest_hits
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.confusion import Counts
from steelyard.summaries.quantiles import ROUNDING
from steelyard.summaries.ranks import Flagged, Ranking
from steelyard.tasks.binary.cost_columns import CostWeighted
from steelyard.tasks.binary.thresholds.bounds import Sample
from steelyard.tasks.binary.thresholds.search import (
    above_all,
    best_cut,
    best_weighted_cut,
    first_best,
    scores_reaching,
    turning_point,
)

_STEPS = np.linspace(0, 1, 129)[1:]
_NEAR = np.geomspace(1e-7, 0.2, 80)


class Tuning(NamedTuple):
    """How to choose a threshold again on each fold's training rows.

    `cuts` are the candidates, which fall and end at -inf. `choose` takes the flagged sums by channel (see
    `amounts_at`), fold and candidate, and returns the index of each fold's choice.
    """

    cuts: Floats
    choose: Callable[[Flagged], Array]


class Choice(NamedTuple):
    """A chosen threshold. `tuning` is set where the labels took part in the choice, and so flatter it."""

    cut: float
    shortfall: Shortfall | None = None
    left_tied: Amount = 0
    tuning: Tuning | None = None


def _objective(goal: Goal, scales: Floats, totals: Floats, gained: Floats, fp: Floats) -> Floats:
    """The quantity to maximise at each threshold: an F-score, Youden's index, or the negated cost.

    `gained` and `fp` are the flagged weights of the positives and the negatives, or of their costs. `totals`
    holds the greatest `fp` and `gained`.
    """
    tp, fn = gained * scales[1], (totals[1] - gained) * scales[1]
    fp, tn = fp * scales[0], (totals[0] - fp) * scales[0]
    if goal.aim == "cost":
        alarm, miss = Costs(goal.cost_fp, goal.cost_fn).factors
        of_flagging_all, of_flagging_none = alarm * (fp + tn), miss * (tp + fn)
        unit = np.minimum(of_flagging_all, of_flagging_none)
        saving: Floats = -(alarm * fp + miss * fn) / np.where(unit > 0, unit, 1)
        return saving
    counts = Counts(tp, fp, fn, tn)
    objective = youden(counts) if goal.maximize == "youden" else f_score(counts, goal.beta)
    return np.where(np.isnan(objective), 0, objective)


def best(goal: Goal, ranking: Ranking, sample: Sample, cost_weighted: CostWeighted | None) -> Choice:
    """Choose the threshold with the greatest F-score or Youden index, or the least cost."""
    negatives, positives = sample.whole.weight_sum
    cost_weighted = cost_weighted if goal.aim == "cost" else None
    if cost_weighted is None:
        cut = best_cut(ranking, partial(_objective, goal, sample.scales, sample.whole.weight_sum))
    else:
        cut = best_weighted_cut(ranking, partial(_objective, goal, sample.scales), cost_weighted.flagged)
    if not (negatives and positives):
        return Choice(cut, Shortfall(kind="negatives" if positives else "positives", have=0, needed=1))

    def choose(training: Flagged) -> Array:
        fp, gained = training.weight_sum[[0, 1] if cost_weighted is None else [2, 3]]
        totals = np.array([fp[:, -1:], gained[:, -1:]])
        return first_best(_objective(goal, sample.scales, totals, gained, fp)[:, :-1])

    # Other folds' choices fall near this one, so there every positive's score is a candidate.
    reached = ranking.flagged(np.array([cut])).weight_sum[1, 0] / positives
    shares = np.concatenate([_STEPS, reached - _NEAR, [reached], reached + _NEAR]).clip(0, 1)
    cuts = scores_reaching(ranking, np.unique(shares) * positives, (1,))
    return Choice(cut, tuning=Tuning(np.concatenate([[np.inf], cuts, [-np.inf]]), choose))


def least_recall(target: float, ranking: Ranking, sample: Sample, level: float) -> Choice:
    """Choose the highest threshold that keeps the promise, or else the highest that flags every positive."""

    def unsafe(flagged: Flagged) -> Array:
        return sample.trials("recall", flagged).p_value(target) >= 1 - level

    _, cut = turning_point(ranking, unsafe, np.inf)
    if cut > -np.inf:
        return Choice(cut)
    lowest = min(ranking.map(lambda part: part.run(1).scores[:1].min(initial=np.inf)))
    shortfall = too_few(1, sample, fewest_hits(target, 1 - level))
    return Choice(float(lowest) if lowest < np.inf else ranking.extent[0], shortfall)


def most_fpr(target: float, ranking: Ranking, sample: Sample, level: float) -> Choice:
    """The lowest threshold that keeps the promise, or else the one that flags the fewest negatives.

    Flagging no row keeps any such promise but is no answer, so the threshold is always one of the scores.
    """

    def safe(flagged: Flagged) -> Array:
        return sample.trials("specificity", flagged).p_value(1 - target) < 1 - level

    nothing, top = above_all(ranking), ranking.extent[1]
    if safe(Flagged(np.zeros(2), np.zeros(2))):
        cut, _ = turning_point(ranking, safe, nothing)
        if cut <= top:
            return Choice(cut)
        return Choice(_highest_score(ranking), Shortfall(kind="negatives", have=math.floor(sample.rows(0))))
    cut, _ = turning_point(ranking, lambda flagged: flagged.weight_sum[0] == 0, nothing)
    shortfall = too_few(0, sample, fewest_hits(1 - target, 1 - level))
    return Choice(cut if sample.whole.weight_sum[0] and cut <= top else _highest_score(ranking), shortfall)


def _highest_score(ranking: Ranking) -> float:
    """The highest threshold that flags a row. With `bins=` that is the top bin's edge."""
    return float(max(ranking.map(lambda part: part.scores.max(initial=-np.inf))))


def too_few(code: int, sample: Sample, needed: int) -> Shortfall:
    """Describe the shortfall of a class that has fewer effective rows than a promise needs."""
    have = min(math.floor(sample.rows(code) * (1 + ROUNDING)), needed - 1)
    return Shortfall(kind="positives" if code else "negatives", have=have, needed=needed)


def within_budget(budget: float, ranking: Ranking, sample: Sample) -> Choice:
    """The lowest threshold within the budget: a share of the population, or a count of unweighted rows.

    Where even the highest score overspends it, that score is the nearest threshold.
    """
    scales, unit = (sample.scales, sample.scales @ sample.whole.weight_sum) if budget < 1 else (np.ones(2), 1)
    allowed = budget * unit * (1 + ROUNDING)
    cut, below = turning_point(
        ranking, lambda flagged: scales @ flagged.weight_sum <= allowed, above_all(ranking)
    )
    if cut > ranking.extent[1]:
        top = _highest_score(ranking)
        have = np.nansum(effective_size(*ranking.flagged(np.array([top]))))
        return Choice(top, Shortfall(kind="flagged", have=round(have)))
    weight_sum, squared_weight_sum = ranking.flagged(np.array([cut, below]))
    tied, squared_weight_sums = np.diff(weight_sum)[:, 0], np.diff(squared_weight_sum).sum()
    # A tie matters only where one of its rows alone would still have fitted.
    if (
        below == -np.inf
        or scales @ (weight_sum[:, 0] + tied * squared_weight_sums / tied.sum() ** 2) > allowed
    ):
        return Choice(cut)
    return Choice(cut, left_tied=amounts(tied.sum(keepdims=True), sample.whole)[0])
