"""The verdict on a model of two classes: what it finds, how well it ranks, and where to set its threshold."""

import math

from steelyard.inference.answers import Threshold
from steelyard.inference.goal import PROMISES, Goal
from steelyard.results.result import ModelResult, Result
from steelyard.tasks.binary.assess import DEFAULT_THRESHOLD
from steelyard.tasks.classification.verdict import (
    accuracy_hides_a_class,
    against_majority,
    opening,
    ranking,
    ranks_above_chance,
    rarest_class,
    recalls,
)
from steelyard.wording import numbers
from steelyard.wording.verdict import Leader
from steelyard.wording.view import View


def binary_verdict(leader: Leader) -> list[str]:
    view, model = leader.view, leader.model
    assert view.result.positive is not None
    positive = view.class_name(view.result.positive)
    first = opening(leader, view.say("verdict.job.binary", positive=positive))
    if model.confusion is None or not model.classes:
        return [first, view.say("verdict.no_threshold")]
    goal = _goal(view, model)
    # A goal trades accuracy away on purpose, so it is not held against the model.
    majority = "" if goal else against_majority(leader)
    outcome = view.sentence(_found(leader, leader.subject, positive))
    if mistaken := leader.finding("confidence-as-score"):
        auc = mistaken.details.get("auc")
        if isinstance(auc, float):
            return [outcome, view.say("verdict.confidence.measured", auc=numbers.number(auc))]
        return [outcome, view.say("verdict.confidence.plain")]
    if ranks_above_chance(leader):
        if not outcome:
            return [*goal, first]
        majority = "" if _is_lowered(view.result, model) else majority
        return [outcome, ranking(leader, recalls(leader)[view.result.positive]), view.sentence(majority)]
    if accuracy_hides_a_class(view):
        return [rarest_class(leader), first, *goal, view.sentence(majority)]
    return [
        first,
        *goal,
        view.sentence(_found(leader, view.say("verdict.it"), view.say("verdict.them")), majority),
    ]


def _is_lowered(result: Result, model: ModelResult) -> bool:
    """Whether probabilities of a rare class are cut below one half, which gives up accuracy on purpose."""
    is_low = model.threshold is not None and model.threshold.value < DEFAULT_THRESHOLD
    return is_low and bool(model.reliability) and result.baseline.guess != result.positive


def _found(leader: Leader, subject: str, them: str) -> str:
    """A clause on what the model finds. A tuned threshold flatters these figures, so it gets none."""
    view, threshold = leader.view, leader.model.threshold
    found = leader.model.classes[str(view.result.positive)]
    if not found.support or (threshold and threshold.goal):
        return ""
    at = view.say("verdict.catch.at", threshold=numbers.cutoff(threshold.printed)) if threshold else ""
    words = {"at": at, "subject": subject, "them": them, "recall": numbers.percent(found.recall.value)}
    if math.isnan(found.precision.value):  # No row is flagged, or there is no negative to restate it from.
        return view.say("verdict.catch.recall" if found.recall.value else "verdict.catch.nothing", **words)
    words["precision"] = numbers.percent(found.precision.value)
    if view.result.prevalence is None:
        return view.say("verdict.catch.both", **words)
    return view.say("verdict.catch.restated", prevalence=numbers.level(view.result.prevalence), **words)


def _goal(view: View, model: ModelResult) -> list[str]:
    result, threshold = view.result, model.threshold
    if threshold is None or threshold.goal is None:
        return []
    words = {"goal": goal_name(view, threshold.goal), "threshold": numbers.cutoff(threshold.printed)}
    if threshold.shortfall:
        form = "unreachable" if threshold.shortfall.needed is None else "unsupported"
    else:
        form = (
            "nothing"
            if flags_nothing(result, model) and threshold.goal.aim in ("maximize", "cost")
            else "met"
        )
    ties = "verdict.cut.ties" if result.effective_rows is None else "verdict.cut.weighted_ties"
    return [
        view.say(f"verdict.cut.{form}", **words),
        view.say(ties, count=numbers.amount(threshold.left_tied)) if threshold.left_tied else "",
        _expectation(view, threshold.goal, threshold),
    ]


def _expectation(view: View, goal: Goal, threshold: Threshold) -> str:
    keys = ["recall", "fpr" if goal.aim == "max_fpr" else "precision"]
    if goal.aim in ("maximize", "cost"):
        keys.insert(0, goal.maximize or "cost")
    figures = [
        f"{view.metric_name(key)} {view.interval(estimate, key)}"
        for key in keys
        if (estimate := threshold.expected.get(key)) and not math.isnan(estimate.value)
    ]
    return view.say("verdict.cut.expect", figures=view.listed(figures, last="also")) if figures else ""


def flags_nothing(result: Result, model: ModelResult) -> bool:
    """Whether a goal was best served by flagging no row, so that its threshold lies above every score."""
    if not (model.threshold and model.threshold.goal and model.confusion):
        return False
    assert result.positive is not None
    positive = model.confusion.labels.index(result.positive)
    return all(said != positive for _, said, _ in model.confusion.entries())


def goal_name(view: View, goal: Goal) -> str:
    """A noun phrase, such as "recall of at least 90%"."""
    if goal.aim in PROMISES:
        return view.say(f"verdict.goal.{goal.aim}", share=numbers.level(getattr(goal, goal.aim)))
    if isinstance(goal.budget, float):
        return view.say("verdict.goal.budget_share", share=numbers.level(goal.budget))
    if goal.budget is not None:
        return view.say("verdict.goal.budget_rows", count=numbers.amount(goal.budget))
    if goal.maximize is None:
        return view.say("verdict.goal.cost")
    metric = f"F{goal.beta:g}" if goal.beta != 1 else view.metric_name(goal.maximize)
    return view.say("verdict.goal.maximize", metric=metric)
