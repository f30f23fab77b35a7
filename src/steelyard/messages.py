"""Errors and help in the user's language, through gettext.

The English stands in the code, and `locale/` holds the Chinese. A message is translated only where it is
shown, so it can be raised in a worker process, and what a report stores is always English.
"""

import gettext
from functools import cache
from pathlib import Path
from typing import Self

DOMAIN = "steelyard"
LOCALES = Path(__file__).with_name("locale")


class Message(str):
    """English text that keeps its template and its values, so that it can be translated later.

    The template is that of `str.format`, with named fields. A value may itself be a message. Adding or
    joining messages gives plain text, which stays English, so put the parts into a template instead.
    """

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        message = super().__new__(cls, _filled(template, values))
        message.template, message.values = template, values
        return message


def translated(value: object, lang: str) -> str:
    """Give a message, or an error that was raised with one, in a language. Other text stays as it is."""
    message = _message_of(value)
    if message is None or lang == "en":
        return str(value)
    values = {
        name: inner if _message_of(inner) is None else translated(inner, lang)
        for name, inner in message.values.items()
    }
    return _filled(catalogue(lang).gettext(message.template), values)


@cache
def catalogue(lang: str) -> gettext.NullTranslations:
    """Load the translations into a language. An unknown language gets none, and so stays English."""
    return gettext.translation(DOMAIN, LOCALES, [lang], fallback=True)


def _message_of(value: object) -> Message | None:
    if isinstance(value, Exception) and value.args:
        value = value.args[0]
    return value if isinstance(value, Message) else None


def _filled(template: str, values: dict[str, object]) -> str:
    return template.format(**values) if values else template
