"""The catalogue of sentences, each in English and Chinese, side by side.

A key such as `verdict.plain` begins with its topic. What every report shares is here, in one file a topic.
A task or a section keeps its own sentences in its folder, in `words.toml`, under a table for each topic.
"""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from steelyard.results.result import Language

Entry = dict[Language, str]

# These topics are long and no report needs them, so each folder keeps them apart, in `explain.toml`.
_ONLY_FOR_EXPLAIN = ("explain", "aliases")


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
def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))


@cache
def entries(topic: str) -> dict[str, Entry]:
    """A topic's entries by dotted key, from its file here and from every task's and section's folder."""
    here = Path(__file__).parent
    name = "explain" if topic in _ONLY_FOR_EXPLAIN else "words"
    tables = [_read(path) for path in here.glob(f"{topic}.toml")]
    for package in ("tasks", "sections"):
        paths = sorted((here.parents[1] / package).glob(f"*/{name}.toml"))
        tables += [_read(path).get(topic, {}) for path in paths]
    return {key: entry for table in tables for key, entry in _flattened(table)}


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
