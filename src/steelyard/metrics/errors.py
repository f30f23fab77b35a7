"""Errors and warnings of the kinds that code written for scikit-learn catches."""

import math
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from numbers import Real
from types import FrameType

from steelyard.errors import InputError, listing


class ArgumentError(InputError, TypeError):
    """An argument of the wrong kind, or outside its choices. Both a `ValueError` and a `TypeError`."""


class UndefinedMetricWarning(UserWarning):
    """The warning that a metric has no value for these rows.

    A filter on scikit-learn's class of this name catches it too.

    Examples
    --------
    >>> import warnings
    >>> from steelyard.metrics import precision_score
    >>> with warnings.catch_warnings(action="ignore", category=UndefinedMetricWarning):
    ...     precision_score([0, 1], [0, 0])
    0.0
    """


@cache
def _also(theirs: type[Warning]) -> type[Warning]:
    """A warning class that both our filters and scikit-learn's catch, and that pickles as ours."""

    def pickled(warning: Warning) -> tuple[type[Warning], tuple[object, ...]]:
        return UndefinedMetricWarning, warning.args

    return type("UndefinedMetricWarning", (UndefinedMetricWarning, theirs), {"__reduce__": pickled})


def warn(message: str, kind: type[Warning] = UserWarning) -> None:
    """Warn at the user's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("steelyard."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, kind, stacklevel=level)


def warn_undefined(message: str) -> None:
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "UndefinedMetricWarning", None)
    warn(message, _also(theirs) if theirs else UndefinedMetricWarning)


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if hasattr(value, "__len__") != isinstance(value, str) or value not in choices:
        raise ArgumentError(f"`{name}={value!r}` is not known. Choose from {listing(choices)}.")


def check_flag(name: str, value: object) -> None:
    check_choice(name, value, (True, False))


def check_number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    if not (isinstance(value, Real) and low <= float(value) <= high):
        raise ArgumentError(f"`{name}={value!r}` must be a number from {low:g} to {high:g}.")
    return float(value)


def check_whole(name: str, value: object, low: int) -> int:
    if not hasattr(value, "__index__"):
        raise ArgumentError(f"`{name}={value!r}` must be a whole number.")
    return int(check_number(name, value, low))
