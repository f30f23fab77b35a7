"""The one error that bad input raises, and helpers for its wording."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec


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


def listing(values: Sequence[object], most: int = 8) -> str:
    """List the first few values for a message, with control characters escaped and long ones cut."""
    shown = ", ".join(abridged(repr(value)) for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def abridged(text: str) -> str:
    """Cut the middle out of a text that is too long to read. Names tend to differ at either end."""
    return text if len(text) <= 1000 else f"{text[:100]}…{text[-50:]}"


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, as in "1 row" or "2,000 probabilities"."""
    return f"{count:,} {noun if count == 1 else _plural(noun)}"


def _plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"


def check_choice(option: str, value: object, choices: Sequence[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise InputError(f"`{option}=` must be {', '.join(choices[:-1])} or {choices[-1]}, not {value!r}.")


def require_extra(module: str, packages: str, purpose: str) -> None:
    """Say how to install an optional dependency that is missing."""
    if find_spec(module) is None:
        raise InputError(f"{purpose} needs a package that is not installed. Run: pip install {packages}")


@contextmanager
def valid_unicode() -> Iterator[None]:
    """Refuse to save text that holds undecoded bytes, which Python keeps as lone surrogates."""
    try:
        yield
    except UnicodeEncodeError as error:
        raise InputError(
            f"Cannot save {error.object[:80]!r}: it is not valid Unicode, and was probably read in the wrong "
            "encoding. Mend that label or name first."
        ) from None


def as_flags(text: str) -> str:
    """Respell each option as the command's flag: `missing="drop"` becomes `--missing drop`."""

    def flag(option: re.Match[str]) -> str:
        return f"`--{option[1].replace('_', '-')} {shlex.quote(option[3]) if option[3] else ''}".strip() + "`"

    return re.sub(r"""`([a-z_]+)=(["']?)([^`]*)\2`""", flag, text)
