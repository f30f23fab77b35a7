"""A threshold's goal in words."""

from steelyard.inference.goal import Goal
from steelyard.render import numbers
from steelyard.render.phrases import metric_name
from steelyard.render.words import say
from steelyard.results.result import Language


def goal_name(goal: Goal, lang: Language) -> str:
    """A noun phrase, such as "recall of at least 90%"."""
    for floor in ("min_recall", "min_precision", "max_fpr"):
        if (share := getattr(goal, floor)) is not None:
            return say(f"verdict.goal.{floor}", lang, share=numbers.level(share))
    if isinstance(goal.budget, float) and goal.budget < 1:
        return say("verdict.goal.budget_share", lang, share=numbers.level(goal.budget))
    if goal.budget is not None:
        return say("verdict.goal.budget_rows", lang, count=numbers.amount(goal.budget))
    if goal.maximize is None:
        return say("verdict.goal.cost", lang)
    metric = f"F{goal.beta:g}" if goal.beta != 1 else metric_name(goal.maximize, lang)
    return say("verdict.goal.maximize", lang, metric=metric)
