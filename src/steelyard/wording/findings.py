"""From a finding's code and details to its sentence."""

import re
from collections.abc import Callable
from decimal import ROUND_CEILING, Context
from typing import Any

from steelyard.results.result import Finding
from steelyard.wording import numbers
from steelyard.wording.inert import plain
from steelyard.wording.view import View
from steelyard.wording.words import has

# A function that words the findings of one code, where `fill` alone cannot.
Wording = Callable[[View, Finding], str]

_FORM_DETAILS = ("reason", "what", "of")
# A row's place, as `Column.locate` writes it and as reports and summaries store it.
_PLACE = re.compile(
    r"(?P<unit>line|row|position) (?P<number>\d+)(?: of (?P<within>.+?))?(?:, token (?P<token>\d+))?"
)


def fill(view: View, finding: Finding, form: str = "", **words: object) -> str:
    """The catalogue's sentence for a finding, filled with its details and with any further `words`.

    A code may have several sentences, of which `form` names one. Without it, one of `_FORM_DETAILS` does.
    A finding that has no sentence raises KeyError.
    """
    details, key = finding.details, f"findings.{finding.code}"
    several = details.get("metrics") or details.get("labels")
    words = {name: _shown(view, finding, name) for name in details if name not in words} | words
    words["several"] = len(several) if isinstance(several, list) else 1
    if not (form or has(key)):
        form = next((str(details[name]) for name in _FORM_DETAILS if name in details), "")
    return view.say(f"{key}.{form}" if form else key, **words)


def shown_details(view: View, finding: Finding) -> dict[str, str]:
    return {name: _shown(view, finding, name) for name in finding.details}


def _shown(view: View, finding: Finding, name: str) -> str:
    """A detail as a sentence shows it, which goes by its name."""
    value: Any = finding.details[name]
    match name:
        case "label":
            return view.class_name(value)
        case "labels":
            return view.class_list(value)
        case "metric":
            return view.metric_name(value)
        case "metrics":
            return view.listed([view.metric_name(key) for key in value])
        case "column":
            return view.quoted_column(str(value))
        case "where" if place := _PLACE.fullmatch(plain(value)):
            return _place(view, **place.groupdict(""))
        case _ if not isinstance(value, int | float):
            return plain(value)
        case "share":
            return numbers.percent(value)
        case "count" | "rows" | "bins":
            return numbers.amount(value)
        case "bound":  # An upper bound is rounded up, so that it stays true.
            return f"{Context(2, ROUND_CEILING).create_decimal(repr(value)).normalize():f}"
        case "ratio":
            return f"{value:,.1f}"
    return view.number(value, str(finding.details.get("metric", "")))


def _place(view: View, unit: str, number: str, within: str, token: str) -> str:
    if unit == "position" and within:
        unit, within = "partition", within.removeprefix("partition ")
    place = view.say(f"names.place.{unit}", number=number, within=within)
    return view.say("names.place.token", place=place, token=token) if token else place
