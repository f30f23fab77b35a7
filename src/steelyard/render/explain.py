"""What a metric means, and which one to watch in a situation."""

import re
import unicodedata
from difflib import get_close_matches
from functools import cache
from typing import get_args

from steelyard.errors import InputError, as_flags
from steelyard.families.metric import Definition
from steelyard.results.result import Language
from steelyard.tasks.registry import METRICS, built_in
from steelyard.wording.phrases import listed, metric_name, metric_title, metric_words, quoted
from steelyard.wording.words import entries, has, say

_LANGUAGES: tuple[Language, ...] = get_args(Language)
_WIDTH = 80


def metric_key(name: str) -> str | None:
    """The key of a metric or diagnostic, from any of its names in either language."""
    if built_in(name.lower()):
        return name.lower()
    kind, key = _topics().get(_folded(name), ("", ""))
    return key if kind == "metric" else None


def explain(topic: str | None, lang: Language, flags: bool = False) -> str:
    """Explain a topic in wrapped text, or else list the topics. `flags` spells options as flags."""
    # Rich measures the text, and `metric_key` must not wait for it to load.
    from steelyard.render.columns import wrap

    if not topic:
        return _contents(lang)
    kind, key = _find(topic, lang)
    paragraphs = (
        _metric(key, lang)
        if kind == "metric"
        else [_title(kind, key, lang), say(f"advice.{kind}.{key}.text", lang)]
    )
    return "\n\n".join("\n".join(wrap(as_flags(text) if flags else text, _WIDTH)) for text in paragraphs)


def _definition(key: str) -> Definition:
    return built_in(key) or Definition(key)


def _folded(name: str) -> str:
    """A name without case, spaces, punctuation, or the `_score` that ends scikit-learn's names."""
    return re.sub(r"_score$|[\s_']|-(?!$)", "", unicodedata.normalize("NFKC", name).casefold())


def _keys(kind: str) -> list[str]:
    paths = (name.split(".") for name in entries("explain" if kind == "metric" else "advice"))
    examples = {metric.topic: key for key, metric in METRICS.items()}  # Such as f2 for every F-score.
    keys = dict.fromkeys(examples.get(path[1], path[1]) for path in paths if path[0] == kind)
    return list(dict.fromkeys([*(key for key in METRICS if key in keys), *keys]))


def _title(kind: str, key: str, lang: Language) -> str:
    return (
        metric_title(_definition(key), lang) if kind == "metric" else say(f"advice.{kind}.{key}.title", lang)
    )


def _aliases(kind: str, key: str, lang: Language) -> list[str]:
    entry = f"aliases.{kind}.{metric_words(_definition(key))[0]}"
    return say(entry, lang).split(", ") if has(entry) else []


@cache
def _topics() -> dict[str, tuple[str, str]]:
    """The kind and the key of each topic, under every name that it goes by."""
    return {
        _folded(name): (kind, key)
        for kind in ("metric", "situation", "term")
        for key in _keys(kind)
        for lang in _LANGUAGES
        for name in (
            key,
            metric_words(_definition(key))[0],
            _title(kind, key, lang),
            *_aliases(kind, key, lang),
        )
    }


def _find(topic: str, lang: Language) -> tuple[str, str]:
    topics = _topics()
    metric = built_in(topic.lower())
    example = next(
        (key for key, other in METRICS.items() if metric and metric.topic and other.topic == metric.topic),
        topic,
    )
    if example in METRICS:  # Folded, `interval_score` would be the term "interval".
        return "metric", example
    if found := topics.get(_folded(example)):
        return found
    close = dict.fromkeys(topics[name] for name in get_close_matches(_folded(topic), topics, cutoff=0.65))
    near = [key if topic.isascii() else _title(kind, key, "zh") for kind, key in close]
    key = "explain.part.near" if near else "explain.part.unknown"
    raise InputError(say(key, lang, topic=quoted(topic, lang), near=listed(near, lang, last="either")))


def _metric(key: str, lang: Language) -> list[str]:
    entry = f"explain.metric.{metric_words(_definition(key))[0]}"
    settings = {
        name.removeprefix("setting."): words[lang]
        for name, words in entries("explain").items()
        if name.startswith("setting.")
    }
    parts = {part: say(f"{entry}.{part}", lang, **settings) for part in ("formula", "example", "misleads")}
    names = [*_aliases("metric", key, lang), metric_name(_definition(key), "en")]
    aliases = [name for name in names if name != metric_name(_definition(key), lang)]
    if aliases:
        parts["aliases"] = say("names.join.comma", lang).join(aliases)
    lines = (
        say("explain.part.line", lang, part=say(f"explain.part.{part}", lang), text=text)
        for part, text in parts.items()
    )
    return [f"{metric_title(_definition(key), lang)} ({key})", say(f"{entry}.meaning", lang), *lines]


def _contents(lang: Language) -> str:
    blocks = [say("explain.part.usage", lang)]
    for kind in ("situation", "metric", "term"):
        lines = (f"  {key:<28}{_title(kind, key, lang)}" for key in _keys(kind))
        blocks.append("\n".join([say(f"explain.part.{kind}", lang), *lines]))
    return "\n\n".join(blocks)
