"""The rules that `require=` takes, and how their text is read."""

import re
from typing import NamedTuple, cast

from steelyard.errors import InputError
from steelyard.results.result import Operator, Versus

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_COMPARISON = r"(?P<metric>[^<>=]+?)\s*(?P<operator>>=|<=|>|<)\s*"
_IN_EACH = r"(?:\s+in\s+each\s+(?P<each>.+))?"
_FORMS: dict[Versus | None, str] = {
    None: rf"{_COMPARISON}(?P<sign>[-+])?(?P<number>{_NUMBER})\s*(?P<percent>%)?",
    "champion": rf"{_COMPARISON}champion(?:\s*(?P<sign>[-+])\s*(?P<number>{_NUMBER})\s*(?P<percent>%)?)?",
    "no_drop": r"no_drop\s*\(\s*(?P<metric>[^()\s][^()]*?)\s*\)",
}


class Requirement(NamedTuple):
    """One rule of the gate.

    Attributes
    ----------
    versus
        Set where the rule is about the model's value less the champion's. `target` is then the margin.
        The operator of "no_drop" stands in until the metric's direction is known.
    each
        The column of `by=` in every slice of which the rule must hold.
    """

    metric: str
    operator: Operator
    target: float
    versus: Versus | None = None
    each: str | None = None


def split_requirement(text: str) -> Requirement:
    """The parts of a text such as "recall>=0.8 in each region", with the metric as it was typed."""
    typed = str(text).strip()
    for versus, form in _FORMS.items():
        if found := re.fullmatch(form + _IN_EACH, _in_ascii(typed), re.IGNORECASE):
            return _requirement(found.groupdict(), versus, text)
    raise InputError(
        '{text!r} is no requirement. Give a metric, a sign and a number: `require="recall>=0.8"`. Other '
        'forms are "roc_auc>=champion-0.01", "no_drop(roc_auc)" and "recall>=0.8 in each region".',
        text=text,
    )


def _in_ascii(text: str) -> str:
    """The text with plain signs for typeset ones, except in the name of a column."""
    rule, *column = re.split(r"(\sin\s+each\s)", text, maxsplit=1, flags=re.IGNORECASE)
    return "".join([rule.replace("≥", ">=").replace("≤", "<=").replace("−", "-"), *column])


def _requirement(parts: dict[str, str | None], versus: Versus | None, text: str) -> Requirement:
    if versus and parts.get("percent"):
        raise InputError(
            "In {text!r}, the percentage could mean points or a share of the champion's value. Give the "
            "margin in the metric's own unit, as in champion-0.01.",
            text=text,
        )
    target = float((parts.get("sign") or "") + (parts.get("number") or "0"))
    return Requirement(
        metric=str(parts["metric"]),
        operator=cast(Operator, parts.get("operator", ">=")),
        target=target / (100 if parts.get("percent") else 1),
        versus=versus,
        each=parts["each"],
    )
