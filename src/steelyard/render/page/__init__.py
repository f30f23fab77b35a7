"""A report as one self-contained HTML page, or as a piece of a notebook."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from steelyard.drawing.fonts import ems
from steelyard.render.page.outline import findings, outline
from steelyard.render.page.scoreboard import scoreboard
from steelyard.render.tables import heading
from steelyard.render.verdict import build_verdict
from steelyard.results.result import Language, Result
from steelyard.tasks.registry import view_of
from steelyard.wording.inert import plain
from steelyard.wording.phrases import with_options
from steelyard.wording.words import say

_FILES = Path(__file__).with_name("templates")
# A long name may break after these, unless they lie inside a number.
_BREAK = re.compile(r"(?<=[_/])|(?<=\D\.)(?=\w)")
# Details longer than this, in ems, would push the rest of the page off the first screen, so they are folded.
_LONGEST_DETAILS = 130


def page_html(result: Result, lang: Language | None = None) -> str:
    return _render("page.html", result, lang or result.lang, _every("*.css"))


def notebook_html(result: Result, lang: Language | None = None) -> str:
    """The report for a notebook's cell. It has no element ids, and styles nothing outside itself."""
    # The repeated class outranks the notebook's own rules for tables and headings.
    css = _every("*.css").replace(".steelyard", ".steelyard" * 3)
    return _render("notebook.html", result, lang or result.lang, css)


def _every(pattern: str) -> str:
    """Join the style sheets, or the scripts. The report's own comes first, and the others build on it."""
    files = sorted(_FILES.glob(pattern), key=lambda file: (file.stem != "report", file.name))
    return "".join(file.read_text("utf-8") for file in files)


def _sentence(text: str) -> Markup:
    return Markup(with_options(text, lambda option: f"<code>{escape(option[1:-1])}</code>", escape))


def _breakable(name: str) -> Markup:
    return Markup("<wbr>").join(_BREAK.split(name))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_FILES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"sentence": _sentence, "breakable": _breakable}
    return templates


def _render(template: str, result: Result, lang: Language, css: str) -> str:
    view = view_of(result, lang, full=True)
    script, verdict = _every("*.js"), build_verdict(result, lang)
    words = {
        "say": lambda key, **values: say(key, lang, **values),
        "metric_title": view.metric_title,
    }
    return (
        _templates()
        .get_template(template)
        .render(
            words,
            lang="zh-CN" if lang == "zh" else lang,
            truth=plain(result.truth or ""),
            facts=heading(result, lang),
            verdict=verdict,
            folds_details=ems(verdict.details) > _LONGEST_DETAILS,
            findings=findings(result, lang),
            scoreboard=scoreboard(view),
            parts=outline(view),
            css=Markup(css),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
