"""The verdict that opens a report, chosen from the lines that its task and its sections offer."""

from steelyard.results.result import Language, Result
from steelyard.sections.comparisons.section import contest
from steelyard.sections.registry import SECTIONS
from steelyard.tasks.registry import TASKS, view_of
from steelyard.wording.phrases import capital, paragraph
from steelyard.wording.verdict import Leader, Line, Priority, Verdict

_MOST_LINES = 3


def build_verdict(result: Result, lang: Language) -> Verdict:
    """The most important line is the headline. Those that find no room go to the details."""
    view = view_of(result, lang)
    best = view.ranked[0]
    which, won = contest(view, best)
    leader = Leader(view, best, view.say("verdict.it") if won else view.model_name(best))
    said = [which, *TASKS[result.task].verdict(leader)]
    said += [statement for section in SECTIONS for statement in section.verdict(view)]
    offered = [line for line in said if isinstance(line, Line) and line.text]
    sentences = [capital(sentence) for sentence in said if isinstance(sentence, str)]
    offered.append(Line(Priority.OUTCOME, paragraph(sentences, lang)))
    headline, *lines = (capital(line.text) for line in sorted(offered, key=lambda line: line.priority))
    return Verdict(headline, lines[:_MOST_LINES], paragraph(lines[_MOST_LINES:], lang))


def verdict(result: Result, lang: Language) -> str:
    """The headline and the lines, one on each line."""
    return str(build_verdict(result, lang))
