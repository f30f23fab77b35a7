"""The parts that sentences share: names, lists, and spacing in either language."""

import re
from collections.abc import Callable, Iterable, Sequence

from steelyard.families.metric import Definition
from steelyard.results.result import Language
from steelyard.wording import numbers
from steelyard.wording.inert import plain
from steelyard.wording.words import entries, has, say, template

_MOST = 5


def metric_words(metric: Definition) -> tuple[str, dict[str, str]]:
    """The name of a metric's entries in the catalogue, and the words for the number that ends its key."""
    if metric.topic is None or metric.parameter is None:
        return metric.key, {}
    return metric.topic, {"number": f"{metric.parameter:.15g}", "rate": numbers.level(metric.parameter)}


def metric_name(metric: Definition, lang: Language) -> str:
    """A metric's name as in the middle of a sentence. A user's own key stands for itself."""
    topic, words = metric_words(metric)
    return say(f"names.metric.{topic}", lang, **words) if _has_name(metric) else plain(metric.key)


def metric_title(metric: Definition, lang: Language) -> str:
    """A metric's name as at the start of a line. A user's own key keeps its case."""
    name = metric_name(metric, lang)
    return capital(name) if _has_name(metric) else name


def _has_name(metric: Definition) -> bool:
    """A bare topic, such as "partial_auc", is no built-in key, so a user may have taken it."""
    topic, words = metric_words(metric)
    name = entries("names").get(f"metric.{topic}")
    return name is not None and (bool(words) or "{" not in name["en"])


def column_name(title: str, lang: Language) -> str:
    """A column's title. One that stands in for a missing name, such as "slice 2", is translated."""
    found = re.fullmatch(r"(slice|group|time)( \d+)?", title)
    return say(f"plots.column.{found[1]}", lang) + (found[2] or "") if found else plain(title)


def method_name(method: str, lang: Language) -> str:
    return say(f"methods.{method}", lang) if has(f"methods.{method}") else plain(method)


def name_of_test(method: str, lang: Language) -> str:
    """The short name that stands beside a p-value, such as "DeLong"."""
    return say(f"names.test.{method}", lang) if has(f"names.test.{method}") else plain(method)


def capital(text: str) -> str:
    """Capitalise a text, unless it begins with a name such as sMAPE or late_cost."""
    return text if re.match(r"[a-z]+[A-Z_]", text) else text[:1].upper() + text[1:]


def quoted(value: object, lang: Language) -> str:
    return say("names.join.quoted", lang, text=plain(value))


def listed(items: Sequence[str], lang: Language, most: int = _MOST, last: str = "last") -> str:
    """Join items in a list. `last` picks the final word: "last" (and), "either" (or) or "also".

    Items past the first `most` are counted, unless there is only one, which is as short to name.
    """
    comma = say("names.join.comma", lang)
    if len(items) > most + 1:
        first = comma.join(items[:most])
        return say("names.join.more", lang, first=first, more=len(items) - most)
    if len(items) < 2:
        return "".join(items)
    return say(f"names.join.{last}", lang, first=comma.join(items[:-1]), last=items[-1])


_HAN, _LATIN = "[\u4e00-\u9fff]", "[A-Za-z0-9%²`]"
_QUOTED_OR_SEAM = re.compile(f"(?<={_HAN})(?={_LATIN})|(?<={_LATIN})(?={_HAN})|(“[^”]*”|`[^`]*`)")


def paragraph(sentences: Iterable[str], lang: Language) -> str:
    """Join sentences. Chinese gets a space where it meets Latin letters, except in quoted text."""
    text = template("names.join.space", lang).join(filter(None, sentences))
    return _QUOTED_OR_SEAM.sub(lambda found: found[1] or " ", text) if lang == "zh" else text


def with_options(text: str, option: Callable[[str], str], other: Callable[[str], str] = str) -> str:
    """Apply `option` to each option or command in backticks, and `other` to the rest, quoted text too."""
    pieces = re.split(r"(“[^”]*”|`[a-z_]+=[\w\"]*`|`(?:report\.|steelyard )[a-z_]+`)", text)
    return "".join(
        option(piece) if at % 2 and piece.startswith("`") else other(piece) for at, piece in enumerate(pieces)
    )
