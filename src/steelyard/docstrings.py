"""Descriptions of parameters that are written once and appear in many numpydoc docstrings."""

import re
from textwrap import indent
from typing import TypeVar

Documented = TypeVar("Documented")

_PLACEHOLDER = re.compile(r"^( *)\{([\w, ]+)\}$", re.MULTILINE)
_ENTRY = re.compile(r"^(\w+) : .*(?:\n(?: .*)?$)*", re.MULTILINE)


class SharedParameters:
    """Entries of a Parameters section, by name. They add to those of `base`, and may replace them."""

    def __init__(self, text: str, base: "SharedParameters | None" = None) -> None:
        own = {entry[1]: entry[0].rstrip() for entry in _ENTRY.finditer(text)}
        self._entries: dict[str, str] = own if base is None else base._entries | own

    def fill(self, documented: Documented) -> Documented:
        """A decorator that replaces a docstring's lines such as `{y_true, y_pred}` by those entries."""

        def entries(line: re.Match[str]) -> str:
            return indent("\n".join(self._entries[name] for name in line[2].split(", ")), line[1])

        if documented.__doc__:  # Under `python -OO` there are no docstrings.
            documented.__doc__ = _PLACEHOLDER.sub(entries, documented.__doc__)
        return documented
