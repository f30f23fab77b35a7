"""A report as GitHub-flavoured Markdown, for a pull request or a wiki."""

import re

from steelyard.render.findings import digest, finding_name
from steelyard.render.tables import heading, tables
from steelyard.render.verdict import build_verdict
from steelyard.results.result import Language, Result
from steelyard.wording.cells import Cell
from steelyard.wording.phrases import with_options
from steelyard.wording.table import Table
from steelyard.wording.words import say

# Markup, HTML, entities, mathematics, and what makes a bare address a link.
_MARKUP = re.compile(r"[\\`*_\[\]<|~$&#@]|:(?=//)|(?<=www)\.", re.IGNORECASE)


def to_markdown(result: Result, lang: Language) -> str:
    verdict = build_verdict(result, lang)
    blocks = [
        f"# {say('tables.heading.report', lang)}",
        " · ".join(map(_escaped, heading(result, lang))),
        f"**{_sentence(verdict.headline)}**",
        "\n".join(f"- {_sentence(line)}" for line in verdict.lines),
        _sentence(verdict.details),
    ]
    if result.findings:
        items = (
            f"- {_sentence(text)} ({_escaped(finding_name(code, lang))})"
            for code, text in digest(result, lang)
        )
        blocks += [f"## {say('tables.heading.findings', lang)}", "\n".join(items)]
    for table in tables(result, lang, full=True):
        blocks += [f"## {_escaped(table.title)}", _grid(table), *map(_sentence, table.notes)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _sentence(text: str) -> str:
    return with_options(text, str, _escaped)


def _grid(table: Table) -> str:
    at = table.labels
    lines = [
        list(map(_escaped, table.header)),
        [":--"] * at + ["--:"] * (len(table.header) - at),
        *([cell if isinstance(cell, Cell) else _escaped(cell) for cell in row] for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
