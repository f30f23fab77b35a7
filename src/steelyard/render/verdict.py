"""The verdict that opens a report, chosen from the lines that its task and its sections offer."""

from collections.abc import Iterator

from steelyard.results.result import Language, Result
from steelyard.sections.registry import SECTIONS
from steelyard.tasks.registry import TASKS, view_of
from steelyard.wording.findings import shown_details
from steelyard.wording.phrases import capital, paragraph
from steelyard.wording.verdict import Leader, Line, Priority, Verdict
from steelyard.wording.words import has

_MOST_LINES = 4
_SHOWN_LAST = (Priority.WEAKNESS, Priority.NOTE)


def build_verdict(result: Result, lang: Language) -> Verdict:
    """The most important lines make the verdict. Those that find no room go to the details."""
    view = view_of(result, lang)
    leader = Leader(view, next(name for name in view.ranked if not result.is_champion(name)))
    said = [*_from_findings(leader), *TASKS[result.task].verdict(leader)]
    said += [statement for section in SECTIONS for statement in section.verdict(view)]
    offered = _by_importance([one for one in said if isinstance(one, Line) and one.text])
    kept = sorted(offered[:_MOST_LINES], key=lambda line: line.priority in _SHOWN_LAST)
    details = [line.text for line in offered[_MOST_LINES:] if line.priority != Priority.QUALITY]
    details += [sentence for sentence in said if isinstance(sentence, str)]
    headline, *lines = (capital(line.text) for line in kept)
    return Verdict(headline, lines, paragraph(map(capital, details), lang))


def verdict(result: Result, lang: Language) -> str:
    """The headline and the lines, one on each line."""
    return str(build_verdict(result, lang))


def _by_importance(lines: list[Line]) -> list[Line]:
    """Each line once. Weaknesses past the first wait until the verdict has said how good the model is."""
    lines = list(dict.fromkeys(lines))
    further = [line for line in lines if line.priority == Priority.WEAKNESS][1:]
    return sorted(lines, key=lambda line: (Priority.OUTCOME, 1) if line in further else (line.priority, 0))


def _from_findings(leader: Leader) -> Iterator[Line]:
    """A finding gets a line where the catalogue has `verdict.serious.CODE` or `verdict.weakness.CODE`."""
    own = {one.code: one for one in reversed(leader.view.result.findings) if one.model in (None, leader.name)}
    for code, finding in own.items():
        for priority in (Priority.SERIOUS, Priority.WEAKNESS):
            if has(entry := f"verdict.{priority.name.lower()}.{code}"):
                yield leader.line(priority, entry, **shown_details(leader.view, finding))
