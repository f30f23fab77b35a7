"""What a metric, a term or a finding means, and which metric to watch in a situation."""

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
# The file of each kind of topic but metrics, which their tasks explain.
_FILES = {"situation": "situations", "term": "terms", "finding": "finding_codes"}
# The parts of the catalogue that have headings, or names of methods.
_PRINTED = (
    "methods",
    "names",
    "tables",
    "plots",
    "page",
    "workbook",
    "periods",
    "spots",
    "gate",
    "champion",
    "instead",
)
_ENDING = re.compile("(s|test|method|interval|curve|plot|table|检验|法|区间|曲线|图|表|值)$")
_NUMBER = re.compile(r"\d[\d.]*")

# A kind, such as "metric" or "term", and a key.
Topic = tuple[str, str]


def metric_key(name: str) -> str | None:
    """The key of a metric or diagnostic, from any of its names in either language."""
    if built_in(name.lower()):
        return name.lower()
    kind, key = _named(name) or ("", "")
    return key if kind == "metric" else None


def explain(topic: str | None, lang: Language, flags: bool = False) -> str:
    """Explain a topic in wrapped text, or else list the topics. `flags` spells options as flags."""
    # Rich measures the text, and `metric_key` must not wait for it to load.
    from steelyard.render.columns import wrap

    if not topic:
        return _contents(lang)
    kind, key = _find(topic, lang)
    if kind == "metric":
        paragraphs = _metric(key, lang)
    else:
        code = f" ({key})" if kind == "finding" else ""
        paragraphs = [_title(kind, key, lang) + code, say(f"{_FILES[kind]}.{key}.text", lang)]
    return "\n\n".join("\n".join(wrap(as_flags(text) if flags else text, _WIDTH)) for text in paragraphs)


def _definition(key: str) -> Definition:
    return built_in(key) or Definition(key)


def _folded(name: str) -> str:
    """A name without case, spaces or punctuation."""
    return re.sub(r"['’]s\b|[\s_']|-(?!$)", "", unicodedata.normalize("NFKC", name).casefold())


def _keys(kind: str) -> list[str]:
    if kind != "metric":
        return list(dict.fromkeys(name.split(".")[0] for name in entries(_FILES[kind])))
    paths = (name.split(".") for name in entries("explain"))
    examples = {metric.topic: key for key, metric in METRICS.items()}  # Such as f2 for every F-score.
    keys = dict.fromkeys(examples.get(path[1], path[1]) for path in paths if path[0] == kind)
    return list(dict.fromkeys([*(key for key in METRICS if key in keys), *keys]))


def _title(kind: str, key: str, lang: Language) -> str:
    if kind == "metric":
        return metric_title(_definition(key), lang)
    return say(f"{_FILES[kind]}.{key}.title", lang)


def _aliases(kind: str, key: str, lang: Language) -> list[str]:
    is_metric = kind == "metric"
    entry = (
        f"aliases.metric.{metric_words(_definition(key))[0]}"
        if is_metric
        else f"{_FILES[kind]}.{key}.aliases"
    )
    return say(entry, lang).split(", ") if has(entry) else []


@cache
def _topics() -> dict[str, Topic]:
    """Each topic under every name that it goes by. Of two that share a name, a metric keeps it."""
    return {
        _folded(name): (kind, key)
        for kind in (*_FILES, "metric")
        for key in _keys(kind)
        for lang in _LANGUAGES
        for name in (
            key,
            metric_words(_definition(key))[0],
            _title(kind, key, lang),
            *_aliases(kind, key, lang),
        )
    }


def _named(name: str) -> Topic | None:
    """The topic that has this very name, or this name without the `_score` that ends scikit-learn's."""
    return _topics().get(_folded(name)) or _topics().get(_folded(name.lower().removesuffix("_score")))


@cache
def _printed_names() -> dict[str, Topic]:
    """The headings and methods of reports, each with the topic of its English, its Chinese or its id."""
    names: dict[str, Topic] = {}
    for topic in _PRINTED:
        for key, entry in entries(topic).items():
            own = [_folded(text) for text in entry.values() if "{" not in text]
            method = [_folded(key.removeprefix("test."))] * (topic == "methods" or key.startswith("test."))
            if found := next(filter(None, map(_by_stem, own + method)), None):
                names = dict.fromkeys(own, found) | names
    return names


def _by_stem(name: str) -> Topic | None:
    """The topic of a folded name, which may end in a plural or in a word such as "test" or "curve"."""
    while name and name not in _topics() and _ENDING.search(name):
        name = _ENDING.sub("", name)
    return _topics().get(name)


def _of_family(topic: str) -> Topic | None:
    """The topic of a metric with any number in its name, such as F3, or of any metric's gap or ratio."""
    given, name = built_in(topic.lower()), _folded(topic)
    for key, metric in METRICS.items():
        shapes = (_NUMBER.sub("#", _folded(metric_title(metric, lang))) for lang in _LANGUAGES)
        if metric.topic and (given.topic == metric.topic if given else _NUMBER.sub("#", name) in shapes):
            return "metric", key
    for ending, entry in entries("fairness").items():
        for words in entry.values() if ending.startswith("name.") else ():
            stem = name.removesuffix(_folded(words.removeprefix("{metric}")))
            if stem != name and _topics().get(stem, ("", ""))[0] == "metric":
                return "finding", "group-gap"
    return None


def _find(topic: str, lang: Language) -> Topic:
    topics, name = _topics(), _folded(topic)
    if found := _named(topic) or _of_family(topic) or _printed_names().get(name) or _by_stem(name):
        return found
    close = dict.fromkeys(topics[each] for each in get_close_matches(name, topics, cutoff=0.65))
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
    for kind in ("situation", "metric", "term", "finding"):
        lines = (f"  {key:<28}{_title(kind, key, lang)}" for key in _keys(kind))
        blocks.append("\n".join([say(f"explain.part.{kind}", lang), *lines]))
    return "\n\n".join(blocks)
