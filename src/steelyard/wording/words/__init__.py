"""The catalogue: every sentence in English and Chinese, side by side, in one TOML file a topic."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from steelyard.results.result import Language

Entry = dict[Language, str]


class _Filler(Formatter):
    """`str.format`, where whole numbers are grouped and `{count:row|rows}` picks the noun's number."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            one, many = format_spec.split("|")
            return one if value in (1, "1") else many
        return format(value, format_spec or ("," if type(value) is int else ""))


_fill = _Filler().vformat


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Entry]]:
    for name, inner in table.items():
        if "en" in inner:
            yield prefix + name, inner
        else:
            yield from _flattened(inner, f"{prefix}{name}.")


@cache
def entries(topic: str) -> dict[str, Entry]:
    """A topic's entries by dotted key. Each file is read on first use."""
    with Path(__file__).with_name(f"{topic}.toml").open("rb") as file:
        return dict(_flattened(tomllib.load(file)))


def has(key: str) -> bool:
    topic, _, name = key.partition(".")
    return name in entries(topic)


def template(key: str, lang: Language) -> str:
    """The entry `topic.name`, with its placeholders unfilled."""
    topic, _, name = key.partition(".")
    return entries(topic)[name][lang]


def say(key: str, lang: Language, /, **values: object) -> str:
    """The entry `topic.name`, filled in. Braces in a value stay as they are."""
    return _fill(template(key, lang), (), values)
