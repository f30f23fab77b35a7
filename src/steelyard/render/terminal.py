"""A report for the terminal: what it is about, the verdict, the findings, then the tables."""

from collections.abc import Iterator
from dataclasses import replace

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from steelyard.errors import as_flags
from steelyard.render.brief import brief_tables
from steelyard.render.columns import table_lines, wrap
from steelyard.render.findings import digest, finding_name
from steelyard.render.tables import heading, tables
from steelyard.render.verdict import build_verdict
from steelyard.results.result import Language, Result
from steelyard.tasks.registry import view_of
from steelyard.wording.phrases import with_options

_PLAIN_WIDTH = 80
_WIDEST_PROSE = 100
_NARROWEST = 20
_MOST_FINDINGS = 3
_BETWEEN_FACTS = " · "


def print_report(
    result: Result, lang: Language, console: Console | None = None, flags: bool = False, full: bool = False
) -> None:
    """Print a report to fit the terminal. With `flags`, options are spelled as the command takes them."""
    console = console or Console()
    lines = _lines(result, lang, max(console.width, _NARROWEST), flags, full)
    console.print(Text("\n").join(lines), soft_wrap=True)


def report_text(result: Result, lang: Language, full: bool = False) -> str:
    return "\n".join(line.plain for line in _lines(result, lang, _PLAIN_WIDTH, False, full))


def _lines(result: Result, lang: Language, width: int, flags: bool, full: bool) -> Iterator[Text]:
    """Unless it is `full`, the report is about a screen long, and ends by naming what it leaves out."""
    view, prose_width = view_of(result, lang), min(width, _WIDEST_PROSE)

    def prose(text: str, style: str = "", mark: str = "") -> Iterator[Text]:
        spelled = with_options(text, as_flags if flags else str)
        for at, words in enumerate(wrap(spelled, prose_width - len(mark))):
            yield Text.assemble((" " * len(mark) if at else mark, "yellow"), (words, style))

    yield from (Text(line, "dim") for line in _packed(heading(result, lang), prose_width))
    yield Text()
    verdict = build_verdict(result, lang)
    yield from prose(verdict.headline, "bold")
    for sentence in verdict.lines:
        yield from prose(sentence, mark="- ")
    if full and verdict.details:
        yield from (Text(), *prose(verdict.details, "dim"))
    findings = [(finding_name(code, lang), text) for code, text in digest(result, lang, brief=not full)]
    shown = findings if full else findings[:_MOST_FINDINGS]
    if shown:
        yield from (Text(), Text(view.say("tables.heading.findings"), "bold yellow"))
    for name, text in shown:
        *lines, last = prose(f"{text} [{name}]", mark="! ")
        last.highlight_words([f"[{name}]"], "dim")
        yield from (*lines, last)
    chosen, rest = (tables(result, lang, full), []) if full else brief_tables(result, lang)
    for table in chosen:
        yield Text()
        yield from (Text(line, "bold cyan") for line in wrap(table.title, prose_width))
        # Remarks describe one model, so beside several they would mislead.
        yield from table_lines(replace(table, remarks=[]) if view.several else table, width)
        for note in table.notes:
            yield from prose(note, "dim")
    if hidden := [name for name, _ in findings[len(shown) :]]:
        codes = view.listed(list(dict.fromkeys(hidden)), len(hidden), "also")
        rest.insert(0, view.say("terminal.more_findings", count=len(hidden), codes=codes))
    if not full:
        rest += [view.say("terminal.details")] * bool(verdict.details)
        how = "`--full`" if flags else "`to_text(full=True)`"
        footer = view.say("terminal.rest", how=how, rest=view.listed(rest, len(rest)))
        yield from (Text(), *prose(footer, "dim")) if rest else ()


def _packed(facts: list[str], width: int) -> list[str]:
    """Join the facts of the heading, with as many whole ones on each line as fit."""
    lines: list[str] = []
    for fact in facts:
        if lines and cell_len(lines[-1] + _BETWEEN_FACTS + fact) <= width:
            lines[-1] += _BETWEEN_FACTS + fact
        else:
            lines += wrap(fact, width)
    return lines
