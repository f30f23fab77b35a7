"""Matching what users type to the columns and labels that exist."""

import difflib
import re
from collections.abc import Sequence
from typing import TypeVar

from steelyard.errors import InputError, either, listing
from steelyard.messages import Message
from steelyard.rows.column import Label

Name = TypeVar("Name")

_PLAIN_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,30})(\.[0-9]+)?")


def folded(name: object) -> str:
    """The name in lower case and without spaces, for matching it loosely."""
    return "".join(str(name).split()).casefold()


def find_column(name: object, available: Sequence[Name]) -> Name:
    """The column of this name or, failing that, the only one that differs from it in case or spaces."""
    matches = [column for column in available if str(column) == str(name)]
    matches = matches or [column for column in available if folded(column) == folded(name)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(
            "Several columns match {name!r}: {matches}. Give each its own name.",
            name=name,
            matches=listing(matches),
        )
    spellings = {folded(column): column for column in available}
    near = [spellings[match] for match in difflib.get_close_matches(folded(name), spellings)]
    hint = Message(" Did you mean {near}?", near=either([repr(each) for each in near])) if near else ""
    raise InputError(
        "There is no column {name!r}.{hint} The columns are {available}.",
        name=name,
        hint=hint,
        available=listing(available, 20),
    )


def untyped(label: Label) -> Label:
    """The number or boolean that a text such as "1" or "true" spells, or else the label itself."""
    if not isinstance(label, str):
        return label
    text = label.strip().casefold()
    if text in ("true", "false"):
        return text == "true"
    if number := _PLAIN_NUMBER.fullmatch(text):
        return float(text) if number[2] else int(text)
    return label


def find_label(wanted: Label, labels: Sequence[Label]) -> Label | None:
    """The label meant by `wanted`, which a command line can only give as text."""
    for spelling in (lambda label: label, untyped, folded):
        matches = [label for label in labels if spelling(label) == spelling(wanted)]
        if len(matches) == 1:
            return matches[0]
    return None
