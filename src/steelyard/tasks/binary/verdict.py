"""The verdict on a model of two classes: what it finds, how well it ranks, and where to set its threshold."""

import math

from steelyard.inference.answers import Threshold
from steelyard.inference.goal import PROMISES, Goal
from steelyard.results.result import ModelResult, Result
from steelyard.tasks.binary.assess import DEFAULT_THRESHOLD
from steelyard.tasks.binary.own_scale import sign_of
from steelyard.tasks.classification.verdict import against_majority, classifier_verdict, rare_class, recalls
from steelyard.wording import numbers
from steelyard.wording.verdict import Leader, Line, Priority, Statements
from steelyard.wording.view import View


def binary_verdict(leader: Leader) -> Statements:
    view, model, label = leader.view, leader.model, leader.view.result.positive
    assert label is not None
    positive, threshold = view.class_name(label), model.threshold
    job = view.say("verdict.job.binary", positive=positive)
    if model.confusion is None or not model.classes:
        return [
            *classifier_verdict(leader, job, [], [], 1),
            leader.line(Priority.NOTE, "verdict.no_threshold"),
        ]
    share_found = recalls(leader).get(label, 0)
    if threshold and threshold.goal:
        # A goal trades accuracy away on purpose, so it is not held against the model.
        outcomes = [_cut(leader, threshold.goal, threshold), _on_new_rows(leader, threshold, positive)]
        details = _goal_details(view, threshold.goal, threshold)
        return [*classifier_verdict(leader, job, outcomes, [], share_found), *details]
    at = view.say("verdict.catch.at", threshold=numbers.cutoff(threshold.printed)) if threshold else ""
    outcomes = [Line(Priority.OUTCOME, _found(leader, at, positive))]
    if mistaken := leader.finding("confidence-as-score"):
        auc = mistaken.details.get("auc")
        would_be = view.say("verdict.confidence", auc=numbers.number(auc)) if isinstance(auc, float) else ""
        return [*outcomes, would_be]
    if hidden := rare_class(leader, at):
        rare, line = hidden
        outcomes = [line] if rare == label else [line, *outcomes]
    majority = "" if model.costs or _is_lowered(view.result, model) else against_majority(leader)
    return classifier_verdict(leader, job, outcomes, [majority], share_found)


def _is_lowered(result: Result, model: ModelResult) -> bool:
    """Whether probabilities of a rare class are cut below one half, which gives up accuracy on purpose."""
    is_low = model.threshold is not None and model.threshold.value < DEFAULT_THRESHOLD
    return is_low and bool(model.reliability) and result.baseline.guess != result.positive


def _found(leader: Leader, at: str, positive: str) -> str:
    """A sentence on what the model finds, which begins with `at`."""
    view = leader.view
    found = leader.model.classes[str(view.result.positive)]
    if not found.support:
        return ""
    words = {"at": at, "subject": leader.subject, "them": positive}
    words["recall"] = numbers.percent(found.recall.value)
    if math.isnan(found.precision.value):  # No row is flagged, or there is no negative to restate it from.
        return view.say("verdict.catch.recall" if found.recall.value else "verdict.catch.nothing", **words)
    words["precision"] = numbers.percent(found.precision.value)
    if view.result.prevalence is None:
        return view.say("verdict.catch.both", **words)
    return view.say("verdict.catch.restated", prevalence=numbers.level(view.result.prevalence), **words)


def _cut(leader: Leader, goal: Goal, threshold: Threshold) -> Line:
    """Where to set the threshold for a goal, or that the goal cannot be promised."""
    view, form = leader.view, "met"
    if threshold.shortfall:
        form = "unreachable" if threshold.shortfall.needed is None else "unsupported"
    elif flags_nothing(view.result, leader.model) and goal.aim in ("maximize", "cost"):
        form = "nothing"
    text = view.say(
        f"verdict.cut.{form}",
        using=view.say("verdict.cut.using", model=leader.subject) if view.several else "",
        aim=_purpose(view, goal, "aim"),
        sign=sign_of(view.result),
        threshold=numbers.cutoff(threshold.printed),
    )
    return Line(Priority.SERIOUS if threshold.shortfall else Priority.OUTCOME, text)


def _on_new_rows(leader: Leader, threshold: Threshold, positive: str) -> Line:
    """A tuned threshold flatters the rows' own figures, so the verdict gives those to expect."""
    shares = {
        key: numbers.percent(estimate.value, 0)
        for key in ("recall", "precision")
        if (estimate := threshold.expected.get(key)) and not math.isnan(estimate.value)
    }
    if len(shares) < 2:
        return Line(Priority.OUTCOME, "")
    return leader.line(Priority.OUTCOME, "verdict.catch.expected", them=positive, **shares)


def _goal_details(view: View, goal: Goal, threshold: Threshold) -> list[str]:
    is_promised = goal.aim in PROMISES and not threshold.shortfall
    words = {"goal": goal_name(view, goal), "level": numbers.level(view.result.level)}
    ties = "verdict.cut.ties" if view.result.effective_rows is None else "verdict.cut.weighted_ties"
    return [
        view.say("verdict.cut.promise" if is_promised else "verdict.cut.goal", **words),
        view.say(ties, count=numbers.amount(threshold.left_tied)) if threshold.left_tied else "",
        _expectation(view, goal, threshold),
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
    return _purpose(view, goal, "goal")


def _purpose(view: View, goal: Goal, table: str) -> str:
    """A goal in the words of `verdict.goal`, which name its metric, or of `verdict.aim`, which do not."""
    if goal.aim in PROMISES:
        assert view.result.positive is not None
        share, positive = numbers.level(getattr(goal, goal.aim)), view.class_name(view.result.positive)
        return view.say(f"verdict.{table}.{goal.aim}", share=share, positive=positive)
    if isinstance(goal.budget, float):
        return view.say(f"verdict.{table}.budget_share", share=numbers.level(goal.budget))
    if goal.budget is not None:
        return view.say(f"verdict.{table}.budget_rows", count=numbers.amount(goal.budget))
    if goal.maximize is None:
        return view.say(f"verdict.{table}.cost")
    metric = f"F{goal.beta:g}" if goal.beta != 1 else view.metric_name(goal.maximize)
    return view.say(f"verdict.{table}.maximize", metric=metric)
