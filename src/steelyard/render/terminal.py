"""A report for the terminal: what it is about, the verdict, the findings, then the tables."""

from collections.abc import Callable, Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from steelyard.errors import as_flags
from steelyard.render.columns import table_lines, wrap
from steelyard.render.findings import digest
from steelyard.render.tables import heading, tables
from steelyard.render.verdict import build_verdict
from steelyard.results.result import Language, Result
from steelyard.wording.phrases import with_options
from steelyard.wording.words import say

_PLAIN_WIDTH = 80
_WIDEST_PROSE = 100
_NARROWEST = 20
_MOST_FINDINGS = 12
_BETWEEN_FACTS = " · "


def print_report(result: Result, lang: Language, console: Console | None = None, flags: bool = False) -> None:
    """Print a report to fit the terminal. With `flags`, options are spelled as the command takes them."""
    console = console or Console()
    lines = _lines(result, lang, max(console.width, _NARROWEST), as_flags if flags else str)
    console.print(Text("\n").join(lines), soft_wrap=True)


def report_text(result: Result, lang: Language) -> str:
    return "\n".join(line.plain for line in _lines(result, lang, _PLAIN_WIDTH, str))


def _lines(result: Result, lang: Language, width: int, spell: Callable[[str], str]) -> Iterator[Text]:
    prose_width = min(width, _WIDEST_PROSE)

    def prose(text: str, style: str = "", indent: int = 0) -> list[Text]:
        return [Text(line, style) for line in wrap(with_options(text, spell), prose_width - indent)]

    yield from (Text(line, "dim") for line in _packed(heading(result, lang), prose_width))
    yield Text()
    verdict = build_verdict(result, lang)
    yield from prose(verdict.headline, "bold")
    for sentence in verdict.lines:
        yield from prose(sentence)
    findings = digest(result, lang, brief=True)
    if findings:
        yield from (Text(), Text(say("tables.heading.findings", lang), "bold yellow"))
    for code, text in findings[:_MOST_FINDINGS]:
        for at, line in enumerate(prose(f"{text} [{code}]", indent=2)):
            line.highlight_regex(r"\[[a-z-]+\]$", "dim")
            yield Text.assemble(("  " if at else "! ", "yellow"), line)
    if len(findings) > _MOST_FINDINGS:
        yield from prose(say("tables.cut.findings", lang, shown=_MOST_FINDINGS, total=len(findings)), "dim")
    for table in tables(result, lang):
        yield Text()
        yield from (Text(line, "bold cyan") for line in wrap(table.title, prose_width))
        yield from table_lines(table, width)
        for note in table.notes:
            yield from prose(note, "dim")


def _packed(facts: list[str], width: int) -> list[str]:
    """Join the facts of the heading, with as many whole ones on each line as fit."""
    lines: list[str] = []
    for fact in facts:
        if lines and cell_len(lines[-1] + _BETWEEN_FACTS + fact) <= width:
            lines[-1] += _BETWEEN_FACTS + fact
        else:
            lines += wrap(fact, width)
    return lines
