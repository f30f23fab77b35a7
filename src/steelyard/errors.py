"""The one error that bad input raises, and helpers for its wording."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from importlib.util import find_spec

from steelyard.messages import Message


class InputError(ValueError):
    """The `ValueError` that bad input raises.

    Its message says what is wrong, where, and how to mend it. It names options in backticks as Python spells
    them, such as `missing="drop"`, and the command respells those as its flags.

    Examples
    --------
    >>> import steelyard as sy
    >>> try:
    ...     sy.evaluate([0, 1, 1], pred=[0, 1])
    ... except sy.InputError as error:
    ...     print(error)
    truth has 3 rows but pred has 2. Give one value for each row, in the same order.
    """

    def __init__(self, message: str = "", /, **values: object) -> None:
        super().__init__(message if isinstance(message, Message) else Message(message, **values))


def listing(values: Sequence[object], most: int = 8) -> str:
    """List the first few values for a message, with control characters escaped and long ones cut."""
    shown = ", ".join(abridged(repr(value)) for value in values[:most])
    if len(values) <= most:
        return shown
    return Message("{shown} and {count:,} more", shown=shown, count=len(values) - most)


def either(choices: Sequence[str]) -> str:
    """List alternatives, as in "a, b or c"."""
    *others, last = choices
    return Message("{others} or {last}", others=", ".join(others), last=last) if others else last


def together(parts: Sequence[str]) -> str:
    """Join messages, as in "a and b"."""
    return reduce(lambda first, second: Message("{first} and {second}", first=first, second=second), parts)


def column_named(name: object) -> str:
    """How messages refer to a column of the user's table."""
    return Message("column {name!r}", name=name)


def abridged(text: str) -> str:
    """Cut the middle out of a text that is too long to read. Names tend to differ at either end."""
    return text if len(text) <= 1000 else f"{text[:100]}…{text[-50:]}"


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, as in "1 row" or "2,000 probabilities"."""
    inflected = Message(noun if count == 1 else _plural(noun))
    inflected.template = str(noun)  # Chinese has no plurals, so both forms share one translation.
    return Message("{count:,} {noun}", count=count, noun=inflected)


def _plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"


def check_choice(option: str, value: object, choices: Sequence[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise InputError(
            "`{option}=` must be {choices}, not {value!r}.",
            option=option,
            choices=either(choices),
            value=value,
        )


def rows_changed() -> InputError:
    return InputError(
        "The rows changed between two reads, and paired tests, clusters and costs read them again. "
        "Save them to files that stay as they are, and evaluate those."
    )


def require_extra(module: str, packages: str, purpose: str) -> None:
    """Say how to install an optional dependency that is missing."""
    if find_spec(module) is None:
        raise InputError(
            "{purpose} needs a package that is not installed. Run: pip install {packages}",
            purpose=purpose,
            packages=packages,
        )


@contextmanager
def valid_unicode() -> Iterator[None]:
    """Refuse to save text that holds undecoded bytes, which Python keeps as lone surrogates."""
    try:
        yield
    except UnicodeEncodeError as error:
        raise InputError(
            "Cannot save {object!r}: it is not valid Unicode, and was probably read in the wrong encoding. "
            "Mend that label or name first.",
            object=error.object[:80],
        ) from None


def as_flags(text: str) -> str:
    """Respell each option as the command's flag: `missing="drop"` becomes `--missing drop`."""

    def flag(option: re.Match[str]) -> str:
        return f"`--{option[1].replace('_', '-')} {shlex.quote(option[3]) if option[3] else ''}".strip() + "`"

    return re.sub(r"""`([a-z_]+)=(["']?)([^`]*)\2`""", flag, text)
