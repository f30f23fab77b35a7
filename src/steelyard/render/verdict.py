"""The few sentences that open a report: which model is best, how good it is, and what each section adds."""

from steelyard.results.result import Language, Result
from steelyard.sections.comparisons.section import contest
from steelyard.sections.registry import SECTIONS
from steelyard.tasks.registry import TASKS, view_of
from steelyard.wording.phrases import capital, paragraph
from steelyard.wording.verdict import Leader


def verdict(result: Result, lang: Language) -> str:
    view = view_of(result, lang)
    best = view.ranked[0]
    which, won = contest(view, best)
    leader = Leader(view, best, view.say("verdict.it") if won else view.model_name(best))
    sentences = [which, *TASKS[result.task].verdict(leader)]
    sentences += [sentence for section in SECTIONS for sentence in section.verdict(view)]
    return paragraph(map(capital, sentences), lang)
