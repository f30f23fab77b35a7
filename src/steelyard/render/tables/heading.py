"""The facts that say what a report is about."""

from steelyard.render import numbers
from steelyard.render.goals import flags_nothing
from steelyard.render.phrases import capital, class_name, listed, quoted
from steelyard.render.tables.table import View
from steelyard.render.words import say
from steelyard.results.result import Language, Result


def heading(result: Result, lang: Language) -> list[str]:
    """The task, then short facts about the rows, the positive class and the rule that flags a row."""
    view = View(result, lang, full=False)
    facts = [capital(say(f"names.task.{result.task}", lang)), view.say("heading.rows", count=result.rows)]
    if result.dropped:
        facts.append(view.say("heading.dropped", count=result.dropped))
    if result.effective_rows is not None:
        facts.append(view.say("heading.weighted", count=numbers.amount(result.effective_rows)))
    if result.clusters is not None:
        facts.append(view.say("heading.clusters", count=result.clusters))
    if result.positive is not None:
        facts.append(view.say("heading.positive", label=class_name(result, result.positive, lang)))
    elif result.labels:
        facts.append(view.say("heading.classes", count=len(result.labels)))
    if result.all_restated:
        facts += view.restated_note("heading")
    elif result.prevalence is not None:
        facts.append(view.say("heading.prevalence", share=numbers.level(result.prevalence)))
    return facts + _rules(view)


def _rules(view: View) -> list[str]:
    models: dict[str, list[str]] = {}
    for name, model in view.result.models.items():
        if model.threshold and not flags_nothing(view.result, model):
            models.setdefault(numbers.cutoff(model.threshold.printed), []).append(quoted(name, view.lang))
    return [
        view.say(
            "heading.rule" if len(names) == len(view.result.models) else "heading.rule_of",
            threshold=threshold,
            models=listed(names, view.lang),
        )
        for threshold, names in models.items()
    ]
