"""The parts that sentences share: names, lists, and spacing in either language."""

import re
from collections.abc import Callable, Iterable, Sequence

from steelyard.render import numbers
from steelyard.render.inert import plain
from steelyard.render.words import entries, has, say
from steelyard.results.result import Check, Language, Result
from steelyard.rows.column import Label
from steelyard.tasks.metrics import built_in

_MOST = 5


def metric_words(key: str) -> tuple[str, dict[str, str]]:
    """The name of a metric's entries in the catalogue, and the words for the number that ends its key."""
    metric = built_in(key)
    if metric is None or metric.topic is None or metric.parameter is None:
        return key, {}
    return metric.topic, {"number": f"{metric.parameter:.15g}", "rate": numbers.level(metric.parameter)}


def metric_name(key: str, lang: Language) -> str:
    """As in the middle of a sentence. A user's own key stands for itself."""
    topic, words = metric_words(key)
    return say(f"names.metric.{topic}", lang, **words) if _has_name(key) else plain(key)


def metric_title(key: str, lang: Language) -> str:
    """As at the start of a line. A user's own key keeps its case."""
    name = metric_name(key, lang)
    return capital(name) if _has_name(key) else name


def _has_name(key: str) -> bool:
    """A bare topic, such as "partial_auc", is no built-in key, so a user may have taken it."""
    topic, words = metric_words(key)
    return has(f"names.metric.{topic}") and (
        bool(words) or "{" not in entries("names")[f"metric.{topic}"]["en"]
    )


def method_name(method: str, lang: Language) -> str:
    return say(f"methods.{method}", lang) if has(f"methods.{method}") else plain(method)


def capital(text: str) -> str:
    """A first word such as sMAPE or late_cost is a name, and keeps its case."""
    return text if re.match(r"[a-z]+[A-Z_]", text) else text[:1].upper() + text[1:]


def quoted(value: object, lang: Language) -> str:
    return say("names.join.quoted", lang, text=plain(value))


def class_name(result: Result, label: Label, lang: Language) -> str:
    """Quoted. A bare number or boolean says little, so it comes with its column: “churn = 1”."""
    name = result.name_of(label) if label in result.labels else str(label)
    if isinstance(label, str) or name != str(label):
        return quoted(name, lang)
    return quoted(f"{result.truth} = {name}", lang) if result.truth else say("names.class", lang, label=name)


def class_list(result: Result, labels: Sequence[Label], lang: Language) -> str:
    # Those past the first few are only counted, so their names are not looked up.
    names = [class_name(result, label, lang) if at < _MOST else "" for at, label in enumerate(labels)]
    return listed(names, lang)


def requirement(check: Check, lang: Language) -> str:
    return f"{metric_name(check.metric, lang)} {check.operator} {numbers.cutoff(check.target)}"


def listed(items: Sequence[str], lang: Language, most: int = _MOST, last: str = "last") -> str:
    """`last` names the word before the final item: "last" (and), "either" (or) or "also" (a long and)."""
    comma = say("names.join.comma", lang)
    if len(items) > most:
        first = comma.join(items[:most])
        return say("names.join.more", lang, first=first, more=len(items) - most)
    if len(items) < 2:
        return "".join(items)
    return say(f"names.join.{last}", lang, first=comma.join(items[:-1]), last=items[-1])


_HAN, _LATIN = "[\u4e00-\u9fff]", "[A-Za-z0-9%²`]"
_QUOTED_OR_SEAM = re.compile(f"(?<={_HAN})(?={_LATIN})|(?<={_LATIN})(?={_HAN})|(“[^”]*”|`[^`]*`)")


def paragraph(sentences: Iterable[str], lang: Language) -> str:
    """Sentences in a row. Chinese gets a space where it meets Latin letters, except in users' quoted text."""
    text = say("names.join.space", lang).join(filter(None, sentences))
    return _QUOTED_OR_SEAM.sub(lambda found: found[1] or " ", text) if lang == "zh" else text


def with_options(text: str, option: Callable[[str], str], other: Callable[[str], str] = str) -> str:
    """Rewrite each option in backticks one way, and all else, users' quoted text included, another."""
    pieces = re.split(r"(“[^”]*”|`[a-z_]+=[\w\"]*`)", text)
    return "".join(
        option(piece) if at % 2 and piece.startswith("`") else other(piece) for at, piece in enumerate(pieces)
    )
