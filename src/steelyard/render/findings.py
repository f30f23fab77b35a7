"""Each finding as a plain sentence and what to do about it."""

import re

from steelyard.results.result import Finding, Language, Result
from steelyard.sections.registry import SECTIONS
from steelyard.sections.slices.section import worst_first
from steelyard.tasks.registry import TASKS, view_of
from steelyard.wording.findings import fill
from steelyard.wording.inert import plain
from steelyard.wording.phrases import capital, paragraph
from steelyard.wording.view import View
from steelyard.wording.words import has, say

# A number, unless it lies in a user's quoted text.
_FIGURE = re.compile(r"(“[^”]*”)|\d[\d.,]*")


def message(finding: Finding, result: Result, lang: Language) -> str:
    view = view_of(result, lang)
    return _of_models(view, _text(view, finding), [finding.model])


def finding_name(code: str, lang: Language) -> str:
    """What a report prints for a kind of finding: its code, which is English, or else its title."""
    entry = f"finding_codes.{code}.title"
    return say(entry, lang) if lang != "en" and has(entry) else code


def digest(result: Result, lang: Language, brief: bool = False) -> list[tuple[str, str]]:
    """The code and message of every finding, the best model's first, said once where models share it.

    With `brief`, findings that differ only in their figures are also said once, with the best model's.
    """
    view = view_of(result, lang)
    place = {name: at for at, name in enumerate(view.ranked)}
    # A report of 0.1.0 has a finding for each weak slice, in no useful order.
    weakness = {where: at for at, where in enumerate(worst_first(view), 1)}

    def order(finding: Finding) -> tuple[int, int]:
        model, column, name = (
            finding.model or "",
            *(str(finding.details.get(key)) for key in ("column", "slice")),
        )
        return place.get(model, 0), weakness.get((model, column, name), 0)

    alike: dict[tuple[str, str], dict[str, list[str | None]]] = {}
    for finding in sorted(result.findings, key=order):
        text = _text(view, finding)
        subject = _without_figures(finding, text) if brief and finding.model else text
        alike.setdefault((finding.code, subject), {}).setdefault(text, []).append(finding.model)
    return [(plain(code), _once(view, models)) for (code, _), models in alike.items()]


def _without_figures(finding: Finding, text: str) -> str:
    """What a finding says apart from its numbers. Its details keep the digits of names, such as a date's."""
    names = [
        detail for key, detail in finding.details.items() if key == "label" or isinstance(detail, str | list)
    ]
    return repr([_FIGURE.sub(lambda found: found[1] or "", text), names])


def _once(view: View, models_by_text: dict[str, list[str | None]]) -> str:
    (text, first), *rest = models_by_text.items()
    others = [view.quoted(name) for _, names in rest for name in names]
    also = view.say("tables.note.likewise", models=view.listed(others)) if others else ""
    return paragraph([_of_models(view, text, first), also], view.lang)


def _of_models(view: View, text: str, models: list[str | None]) -> str:
    names = [view.quoted(name) for name in models if name is not None]
    if not (names and view.several):
        return text
    prefix = view.say("findings.of_model", model=view.listed(names))
    # A stored message already names its model.
    return text if text.startswith(prefix) else paragraph([prefix, text], view.lang)


def _text(view: View, finding: Finding) -> str:
    owners = (owner.wordings for owner in (TASKS[view.result.task], *TASKS.values(), *SECTIONS))
    word = next((own[finding.code] for own in owners if finding.code in own), fill)
    try:
        return capital(word(view, finding))
    except (KeyError, TypeError, ValueError):
        # A later release may have saved a code, or details, that have no words here.
        return plain(finding.message or finding.code)
