"""Choose the threshold that a goal asks for, and estimate what it will do on new rows."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from steelyard.families.counts import FunctionOfCounts
from steelyard.families.metric import Metric, designs_of, estimate_metrics
from steelyard.inference import corrections
from steelyard.inference.answers import Threshold
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings
from steelyard.inference.goal import Costs, Goal, costs_of
from steelyard.inference.influence import ModelRows
from steelyard.results.estimator import MetricEstimator
from steelyard.results.period_designs import allowing_for_time
from steelyard.rows.inputs import own_name
from steelyard.rows.rows import Rows
from steelyard.rows.weights import effective_size
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.model import SufficientStatistics, confusion_at
from steelyard.summaries.ranks import Flagged, Ranking
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.binary.cost_columns import CostWeighted
from steelyard.tasks.binary.costs import CellCosts
from steelyard.tasks.binary.metrics import METRICS
from steelyard.tasks.binary.saving import priced_metrics
from steelyard.tasks.binary.thresholds.bounds import Sample
from steelyard.tasks.binary.thresholds.expected import (
    KEYS,
    confusion_of,
    corrected,
    estimates_of,
    with_next_row,
)
from steelyard.tasks.binary.thresholds.folds import amounts_at, optimism
from steelyard.tasks.binary.thresholds.precision import least_precision
from steelyard.tasks.binary.thresholds.rules import Choice, best, least_recall, most_fpr, within_budget

Rule = Callable[[float, Ranking, Sample, float], Choice]
_PROMISES: dict[str, tuple[str, Rule]] = {
    "min_recall": ("recall", least_recall),
    "min_precision": ("precision", least_precision),
    "max_fpr": ("fpr", most_fpr),
}


@dataclass(frozen=True)
class _Problem:
    goal: Goal
    statistics: SufficientStatistics
    settings: Settings
    prevalence: float | None
    rows: Rows | None
    name: str
    costs: Costs | None
    named: Sequence[FunctionOfCounts]
    summaries: Summaries | None

    @property
    def ranking(self) -> Ranking:
        return self.statistics.rankings[0]

    def sample(self, design: Design = INDEPENDENT) -> Sample:
        return Sample.of(self.ranking.whole, design, self.settings.level, self.prevalence)

    def at(self, cut: float) -> SufficientStatistics:
        return replace(self.statistics, confusion=confusion_at(self.ranking, cut), cutoff=cut)

    def clustered_rows(self) -> ModelRows | None:
        """The rows, at hand or in blocks, if they lie in clusters."""
        if (blocks := self.statistics.blocks) is not None:
            return (
                None
                if blocks.source.clusters is None
                else ModelRows.of(self.statistics.of(None, None, self.name))
            )
        if self.rows is None or self.rows.clusters is None:
            return None
        return ModelRows(self.rows, self.name, self.statistics)

    def designs(self, cut: float, metrics: Sequence[Metric]) -> dict[str, Design]:
        """What clusters and blocks of time do to these metrics at this threshold.

        A guarantee ignores the blocks of time, so that asking for a trend does not move the threshold.
        """
        guaranteed = self.goal.aim in _PROMISES
        rows = replace(self.rows, time_blocks=None) if self.rows and guaranteed else self.rows
        statistics = self.at(cut).of(None, rows, self.name)
        if (effects := ClusterEffects.of(rows, self.name, statistics)) is not None:
            return designs_of(metrics, effects)
        summaries = None if guaranteed or rows is not None else self.summaries
        if summaries is None or summaries.timeline is None:
            return {}
        estimator = MetricEstimator(statistics, {metric.key: metric for metric in metrics}, self.settings)
        return allowing_for_time(estimator, summaries, summaries.timeline, self.name).designs


def choose_threshold(
    goal: Goal,
    statistics: SufficientStatistics,
    settings: Settings,
    *,
    prevalence: float | None = None,
    rows: Rows | None = None,
    name: str = "",
    costs: Costs | None = None,
    named: Sequence[FunctionOfCounts] = (),
    summaries: Summaries | None = None,
) -> Threshold:
    """Choose a threshold on a binary model's score, and price it at `costs` or else at the goal's own.

    What is expected of new rows also covers the `named` metrics. Without `rows`, it allows for time by the
    periods in `summaries`.
    """
    problem = _Problem(
        goal, statistics, settings, prevalence, rows, name, costs or costs_of(goal), named, summaries
    )
    cost_weighted = CostWeighted.of(problem.costs, statistics.of(statistics.classes, rows, name))
    if goal.aim in _PROMISES:
        choice = _keep_promise(problem)
    elif goal.budget is not None:
        choice = within_budget(goal.budget, problem.ranking, problem.sample())
    else:
        choice = best(goal, problem.ranking, problem.sample(), cost_weighted)
    return Threshold(
        value=choice.cut,
        goal=_storable(goal),
        expected=_expected(problem, choice, cost_weighted),
        shortfall=choice.shortfall,
        left_tied=choice.left_tied,
    )


def _keep_promise(problem: _Problem) -> Choice:
    """Choose the threshold for a promise on recall, precision or the false positive rate.

    The clusters' design effect depends on the threshold. So the choice is repeated with the largest effect
    met so far, until that covers the chosen threshold's own.
    """
    key, rule = _PROMISES[problem.goal.aim]
    target, design = getattr(problem.goal, problem.goal.aim), INDEPENDENT
    while True:
        choice = rule(target, problem.ranking, problem.sample(design), problem.settings.level)
        found = problem.designs(choice.cut, [METRICS.listed[key]]).get(key, design)
        worst = Design(
            max(design.design_effect, found.design_effect),
            min(design.degrees_of_freedom, found.degrees_of_freedom),
        )
        if worst == design:
            return choice
        design = worst


def _expected(problem: _Problem, choice: Choice, cost_weighted: CostWeighted | None) -> dict[str, Estimate]:
    """Estimate the metrics at the chosen threshold on new rows, without the optimism of choosing it."""
    goal, whole = problem.goal, problem.ranking.whole
    cuts = np.array([choice.cut, -np.inf])
    amounts, every = amounts_at(cuts, problem.ranking, cost_weighted).transpose(2, 0, 1)
    variance_factor = 1.0
    if choice.cut > problem.ranking.extent[1]:  # Flagging no row does the same on any rows.
        choice = choice._replace(tuning=None)
    elif choice.tuning is not None:
        excess = optimism(
            choice.tuning, problem.ranking, cost_weighted, problem.clustered_rows(), problem.settings.seed
        )
        amounts = corrected(amounts, every, excess)
        variance_factor = tuning_noise(whole)
    elif goal.aim in ("min_recall", "max_fpr"):
        amounts = with_next_row(goal, whole, amounts, every)
    flagged = Flagged(*amounts)
    confusion = confusion_of(whole, flagged)
    designs = dict.fromkeys([*KEYS, "specificity"], INDEPENDENT)
    designs |= problem.designs(choice.cut, [METRICS.listed[key] for key in designs])
    designs = {key: _widened(design, variance_factor) for key, design in designs.items()}
    estimates = estimates_of(goal, confusion, problem.prevalence, problem.settings, designs)
    if problem.costs is not None:
        in_cells = (
            None if cost_weighted is None else np.stack([(every - amounts).clip(0), amounts], -1)[:, 2:]
        )
        cells = CellCosts.of(problem.costs, confusion, in_cells)
        estimates |= _priced(problem, problem.costs, cells, choice.cut, variance_factor)
    estimates |= _named(problem, confusion, choice.cut, variance_factor, estimates)
    if choice.tuning is None:
        return estimates
    return {
        key: estimate if math.isnan(estimate.value) else replace(estimate, method="cross-fitted")
        for key, estimate in estimates.items()
    }


def _named(
    problem: _Problem, confusion: Confusion, cut: float, factor: float, known: Collection[str]
) -> dict[str, Estimate]:
    """The named metrics of the expected `confusion`, with their variances multiplied by `factor`."""
    metrics = [metric for metric in problem.named if metric.key not in known]
    if not metrics:
        return {}
    # A prevalence reads the design of each class.
    every = [*metrics, *(METRICS.listed[key] for key in ("recall", "specificity"))]
    found = problem.designs(cut, every)
    designs = {metric.key: _widened(found.get(metric.key, INDEPENDENT), factor) for metric in every}
    statistics, share = replace(problem.statistics, confusion=confusion, cutoff=cut), problem.prevalence
    return {
        metric.key: metric.at_prevalence(statistics, share, problem.settings, designs)
        if share is not None and metric.depends_on_class_mix
        else estimate_metrics([metric], statistics, problem.settings, designs)[metric.key]
        for metric in metrics
    }


def _priced(
    problem: _Problem, costs: Costs, cells: CellCosts, cut: float, factor: float
) -> dict[str, Estimate]:
    """The cost and the saving of the expected `cells`, with their variances multiplied by `factor`."""
    # To the clusters, a prevalence is as if each class had another price.
    scales = problem.sample().scales
    repriced = [replace(each, key=f"repriced {each.key}", scales=scales) for each in priced_metrics(costs)]
    designs = problem.designs(cut, repriced)
    return {
        metric.key: metric.of_cells(
            cells.restated(problem.prevalence),
            problem.settings,
            _widened(designs.get(f"repriced {metric.key}", INDEPENDENT), factor),
        )
        for metric in priced_metrics(costs)
    }


def tuning_noise(whole: Flagged) -> float:
    """The factor on the variance of a figure that is corrected for tuning, given each class's weights."""
    rarer_class_rows = max(float(np.nan_to_num(effective_size(*whole)).min()), 1)
    return float(1 + corrections.TUNING_NOISE / rarer_class_rows ** (1 / 3))


def _widened(design: Design, factor: float) -> Design:
    return design._replace(design_effect=design.design_effect * factor)


def _storable(goal: Goal) -> Goal:
    """Replace a column of costs by its name, since a report holds no rows."""
    costs = costs_of(goal)
    names: dict[str, Any] = {
        option: own_name(each, option) for option, each in (costs.columns if costs else {}).items()
    }
    return replace(goal, **names)
