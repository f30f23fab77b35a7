"""A threshold's goal in words."""

from steelyard.inference.goal import PROMISES, Goal
from steelyard.render import numbers
from steelyard.render.phrases import metric_name
from steelyard.render.words import say
from steelyard.results.result import Language, ModelResult, Result


def flags_nothing(result: Result, model: ModelResult) -> bool:
    """Whether a goal was best served by flagging no row, so that its threshold lies above every score."""
    if not (model.threshold and model.threshold.goal and model.confusion and result.positive is not None):
        return False
    positive = model.confusion.labels.index(result.positive)
    return all(said != positive for _, said, _ in model.confusion.entries())


def goal_name(goal: Goal, lang: Language) -> str:
    """A noun phrase, such as "recall of at least 90%"."""
    if goal.aim in PROMISES:
        return say(f"verdict.goal.{goal.aim}", lang, share=numbers.level(getattr(goal, goal.aim)))
    if isinstance(goal.budget, float):
        return say("verdict.goal.budget_share", lang, share=numbers.level(goal.budget))
    if goal.budget is not None:
        return say("verdict.goal.budget_rows", lang, count=numbers.amount(goal.budget))
    if goal.maximize is None:
        return say("verdict.goal.cost", lang)
    metric = f"F{goal.beta:g}" if goal.beta != 1 else metric_name(goal.maximize, lang)
    return say("verdict.goal.maximize", lang, metric=metric)
