"""The mean cost of the errors at a threshold, and its interval."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from steelyard.errors import InputError
from steelyard.inference.clusters import design_of
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings
from steelyard.inference.goal import Goal
from steelyard.inference.intervals.critical import student_or_nan
from steelyard.inference.margins import class_scales, class_weights, margins
from steelyard.rows.column import Floats
from steelyard.rows.rows import Rows
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.ranks import Flagged, Ranks


class Misses(NamedTuple):
    """The sums of weight times cost, and of its square, over the missed positives and over all positives."""

    weight_sum: float
    squared_weight_sum: float
    all_weight_sum: float
    all_squared_weight_sum: float

    @classmethod
    def beside(cls, cost_weighted: Ranks, flagged: Flagged) -> "Misses":
        """Subtract the flagged costs, in the last channel of `flagged`, from those of all positives."""
        whole = np.array(cost_weighted.whole)[:, 1]
        return cls(*np.maximum(whole - np.array(flagged)[:, -1], 0), *whole)


def cost_weighted_positives(goal: Goal, rows: Rows | None, name: str) -> Ranks | None:
    """Rank the positives, each weighted by the cost of missing it. None if all misses cost the same."""
    if goal.cost_column is None:
        return None
    if rows is None or rows.miss_costs is None:
        raise InputError(
            "A `cost_fn=` column needs the rows themselves, which a summary does not keep. "
            "Give one cost for all misses."
        )
    return _cost_weighted(rows, name)


def _cost_weighted(rows: Rows, name: str) -> Ranks:
    score = rows.models[name].score
    assert score is not None
    assert rows.miss_costs is not None
    positives = np.flatnonzero(rows.truth)
    weights, costs = rows.weights.take(positives), rows.miss_costs[positives]
    weight_sum = costs if weights.weight_sum is None else costs * weights.weight_sum
    squared_weight_sum = weight_sum * costs if weights.weight is None else weight_sum * costs * weights.weight
    return Ranks.of_entries(rows.truth[positives], score[positives], 2, weight_sum, squared_weight_sum)


def missed_cost(rows: Rows, name: str, thresholds: Floats) -> Floats:
    """The total cost of the positives that each threshold misses, from `rows.miss_costs`."""
    cost_weighted = _cost_weighted(rows, name)
    missed: Floats = cost_weighted.whole.weight_sum[1] - cost_weighted.flagged(thresholds).weight_sum[1]
    return missed


def cost_per_row(
    goal: Goal,
    statistics: SufficientStatistics,
    settings: Settings,
    *,
    prevalence: float | None = None,
    rows: Rows | None = None,
    name: str = "",
) -> Estimate:
    """The mean cost of the errors at `statistics.cutoff`."""
    assert statistics.confusion is not None
    assert statistics.cutoff is not None
    cost_weighted = cost_weighted_positives(goal, rows, name)
    misses = None if cost_weighted is None else _misses_at(cost_weighted, statistics.cutoff)
    design = cost_design(goal, statistics, prevalence, rows, name)
    return mean_cost(goal, statistics.confusion, misses, prevalence, settings, design)


def _misses_at(cost_weighted: Ranks, cutoff: float) -> Misses:
    weight_sum, squared_weight_sum = cost_weighted.flagged(np.array([cutoff]))
    return Misses.beside(cost_weighted, Flagged(weight_sum[:, 0], squared_weight_sum[:, 0]))


def cost_design(
    goal: Goal, statistics: SufficientStatistics, prevalence: float | None, rows: Rows | None, name: str
) -> Design:
    """The clusters' design effect on the mean cost, and its degrees of freedom."""
    if rows is None or rows.clusters is None:
        return INDEPENDENT
    score, positive = rows.models[name].score, rows.truth == 1
    assert score is not None
    assert statistics.cutoff is not None
    miss = goal.cost_fn if goal.cost_column is None else rows.miss_costs
    unit_costs = np.where(positive, np.asarray(miss), np.asarray(goal.cost_fp))
    costs = unit_costs * (positive != (score >= np.float64(statistics.cutoff)))
    weight_sum, weights = statistics.rankings[0].whole.weight_sum, rows.weights.weight_sum
    if prevalence is None or not weight_sum.all():
        return design_of(rows, costs - np.average(costs, weights=weights), unit_costs)
    means = np.bincount(rows.truth, costs if weights is None else costs * weights) / weight_sum
    scales = class_scales(weight_sum, prevalence)[rows.truth]
    return design_of(rows, (costs - means[rows.truth]) * scales, unit_costs * scales)


def mean_cost(
    goal: Goal,
    confusion: Confusion,
    misses: Misses | None,
    prevalence: float | None,
    settings: Settings,
    design: Design,
) -> Estimate:
    """The mean cost of a confusion matrix, with Fay and Feuer's gamma interval.

    The upper end allows for one more error of the costlier kind than was seen.
    """
    whole, flagged = margins(confusion)
    if prevalence is not None and not whole.weight_sum.all():
        return Estimate()
    wrong_sum, wrong_squared_sum = (
        np.array([part[0], every[1] - part[1]]) for every, part in zip(whole, flagged, strict=True)
    )
    unit_costs = np.array([goal.cost_fp, goal.cost_fn if misses is None else 1.0])
    costs, squares, typical = (
        wrong_sum * unit_costs,
        wrong_squared_sum * unit_costs**2,
        class_weights(whole) * unit_costs,
    )
    if misses is not None:
        costs[1], squares[1] = misses.weight_sum, misses.squared_weight_sum
        typical[1] = misses.all_squared_weight_sum / misses.all_weight_sum if misses.all_weight_sum else 0
    per_row = class_scales(whole.weight_sum, prevalence) / whole.weight_sum.sum()
    value, z = float(per_row @ costs), student_or_nan(settings, design.degrees_of_freedom)
    if math.isnan(z):
        return Estimate(value)
    # A stated prevalence is not sampled, so then each class varies about its own mean.
    centres = value if prevalence is None else costs / whole.weight_sum
    crossed = np.divide(costs * wrong_squared_sum, wrong_sum, out=np.zeros(2), where=wrong_sum > 0)
    spread = float(per_row**2 @ (squares - 2 * centres * crossed + centres**2 * whole.squared_weight_sum))
    one_error = float(per_row**2 @ squares) / value if value else 0.0
    variance = design.design_effect * max(spread, one_error**2 / 2)
    unseen, tail = design.design_effect * float((per_row * typical).max()), scipy.special.ndtr(-z)

    def quantile(mean: float, variance: float, share: float) -> float:
        return float(scipy.special.gammaincinv(mean**2 / variance, share)) * variance / mean if mean else 0.0

    low, high = quantile(value, variance, tail), quantile(value + unseen, variance + unseen**2, 1 - tail)
    if misses is None:
        high = min(high, float(unit_costs.max()))
    return Estimate(value, min(low, value), max(high, value), math.sqrt(variance), "gamma")
