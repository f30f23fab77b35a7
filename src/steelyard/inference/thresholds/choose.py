"""From a goal to a threshold."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from steelyard.inference.answers import Threshold
from steelyard.inference.clusters import cluster_designs
from steelyard.inference.costs import Misses, cost_design, mean_cost, priced_positives
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.goal import Goal
from steelyard.inference.thresholds.bounds import Sample
from steelyard.inference.thresholds.expected import KEYS, confusion_of, estimates_of, with_next_row
from steelyard.inference.thresholds.folds import held_out
from steelyard.inference.thresholds.precision import least_precision
from steelyard.inference.thresholds.rules import Choice, best, least_recall, most_fpr, within_budget
from steelyard.rows.inputs import own_name
from steelyard.rows.rows import Rows
from steelyard.summaries.model import Evidence, confusion_at
from steelyard.summaries.ranks import Flagged, Ranking, Ranks

Rule = Callable[[float, Ranking, Sample, float], Choice]
_PROMISES: dict[str, tuple[str, Rule]] = {
    "min_recall": ("recall", least_recall),
    "min_precision": ("precision", least_precision),
    "max_fpr": ("fpr", most_fpr),
}


@dataclass(frozen=True)
class _Case:
    goal: Goal
    evidence: Evidence
    settings: Settings
    prevalence: float | None
    rows: Rows | None
    name: str

    @property
    def ranking(self) -> Ranking:
        return self.evidence.rankings[0]

    def sample(self, design: Design) -> Sample:
        return Sample.of(self.ranking.whole, design, self.settings.level, self.prevalence)

    def at(self, cut: float) -> Evidence:
        return replace(self.evidence, confusion=confusion_at(self.ranking, cut), cutoff=cut)

    def designs(self, cut: float, keys: list[str]) -> dict[str, Design]:
        if self.rows is None or self.rows.clusters is None:
            return {}
        return cluster_designs(self.rows, self.name, self.at(cut), keys)


def choose_threshold(
    goal: Goal,
    evidence: Evidence,
    settings: Settings,
    *,
    count: int,
    prevalence: float | None = None,
    rows: Rows | None = None,
    name: str = "",
) -> Threshold:
    """For `evidence.rankings[0]`, which has `count` rows. Clusters and cost columns need `rows`."""
    case = _Case(goal, evidence, settings, prevalence, rows, name)
    priced = priced_positives(goal, rows, name)
    if goal.aim in _PROMISES:
        choice = _keep_promise(case)
    elif goal.budget is not None:
        choice = within_budget(goal.budget, case.ranking, case.sample(Design()), count)
    else:
        choice = best(goal, case.ranking, case.sample(Design()), priced)
    return Threshold(
        value=choice.cut,
        goal=_storable(goal),
        expected=_expected(case, choice, priced),
        shortfall=choice.shortfall,
        left_tied=choice.left_tied,
    )


def _keep_promise(case: _Case) -> Choice:
    """What clusters do depends on the threshold, so choose again until the worst met so far covers it."""
    key, rule = _PROMISES[case.goal.aim]
    design = Design()
    while True:
        choice = rule(
            getattr(case.goal, case.goal.aim), case.ranking, case.sample(design), case.settings.level
        )
        found = case.designs(choice.cut, [key]).get(key, design)
        worst = Design(max(design.inflation, found.inflation), min(design.freedom, found.freedom))
        if worst == design:
            return choice
        design = worst


def _expected(case: _Case, choice: Choice, priced: Ranks | None) -> dict[str, Estimate]:
    goal, whole, cut = case.goal, case.ranking.whole, np.array([choice.cut])
    method = None
    if choice.tuning is not None:
        flagged = held_out(choice.tuning, case.ranking, priced, case.rows, case.name, case.settings.seed)
        method = "cross-fitted"
    else:
        seen = np.array(case.ranking.flagged(cut))
        flagged = Flagged(
            *np.hstack([seen, seen if priced is None else priced.flagged(cut)])[:, [0, 1, 3], 0]
        )
        if goal.aim in ("min_recall", "max_fpr"):
            flagged = with_next_row(goal, whole, flagged)
    confusion = confusion_of(whole, flagged)
    designs = case.designs(choice.cut, [*KEYS, "specificity"])
    estimates = estimates_of(goal, confusion, case.prevalence, case.settings, designs)
    if goal.aim == "cost":
        misses = None if priced is None else Misses.beside(priced, flagged)
        design = cost_design(goal, case.at(choice.cut), case.prevalence, case.rows, case.name)
        estimates["cost"] = mean_cost(goal, confusion, misses, case.prevalence, case.settings, design)
    return {
        key: estimate if method is None or math.isnan(estimate.value) else replace(estimate, method=method)
        for key, estimate in estimates.items()
    }


def _storable(goal: Goal) -> Goal:
    """A report holds no rows, so a column of costs leaves only its name."""
    column = goal.cost_column
    return goal if column is None else replace(goal, cost_fn=own_name(column, "cost_fn"))
