"""Calling a user's function: what it is given, and the errors that name its metric when it goes wrong."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, get_args

import numpy as np

from steelyard.errors import InputError, check_choice
from steelyard.messages import Message
from steelyard.rows.classes import Classes
from steelyard.rows.column import Array, Floats
from steelyard.summaries.model import SufficientStatistics

Output = Literal["pred", "score", "proba"]


def check_definition(key: object, function: object, higher_is_better: object, reads: object = "pred") -> None:
    if not (isinstance(key, str) and key.strip() == key != "" and key.isprintable()) or set(key) & set("<>="):
        raise InputError(
            "A metric's name comes first, as text without <, > or =, such as 'late_cost'; {key!r} is not.",
            key=key,
        )
    if not callable(function):
        raise InputError(
            "The metric {key!r} needs a function after its name, not {function!r}.",
            key=key,
            function=function,
        )
    if not isinstance(higher_is_better, bool | np.bool_):
        raise InputError(
            "The metric {key!r} needs `higher_is_better=True` or `higher_is_better=False`.", key=key
        )
    check_choice("reads", reads, get_args(Output))


@contextmanager
def calling(key: str) -> Iterator[None]:
    """Around a call of the user's function. Its result is checked, so NumPy need not warn of a division."""
    try:
        with np.errstate(all="ignore"):
            yield
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(
            "The function of the metric {key!r} raised {kind}: {error}",
            key=key,
            kind=type(error).__name__,
            error=error,
        ) from error


def as_returned(key: str, returned: Any, shape: tuple[int, ...], expected: str) -> Floats:
    """What the function returned, as floats of this shape."""
    with calling(key):
        values = np.asarray(returned)
    if values.dtype.kind not in "biuf" or values.shape != shape:
        found = (
            Message("an array of shape {shape}", shape=values.shape) if values.ndim else repr(returned)[:40]
        )
        found = (
            found
            if values.dtype.kind in "biuf" or not values.ndim
            else Message("{dtype} values", dtype=values.dtype)
        )
        raise InputError(
            "The function of the metric {key!r} must return {expected}, but it gave {found}.",
            key=key,
            expected=expected,
            found=found,
        )
    return values.astype(np.float64, copy=False)


def on_copies(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, given copies of its arrays, so that it cannot change the rows by working in place."""
    return lambda *columns, **options: function(*(column.copy() for column in columns), **options)


def has_output(statistics: SufficientStatistics, reads: str) -> bool:
    """Whether the model gave this kind of output. The probability of the positive class is also a score."""
    if statistics.row_outputs:
        return reads in statistics.row_outputs
    if reads == "pred":
        return statistics.confusion is not None or statistics.error_sizes is not None
    return statistics.score is not None if reads == "score" else statistics.probabilities is not None


def as_labels(codes: Array, classes: Classes | None) -> Array:
    """Class codes as the labels that the user gave. A regression's numbers stay as they are."""
    if classes is None:
        return codes
    # A class without rows may have a made-up name, which must not turn numbers into text.
    used = np.bincount(codes, minlength=len(classes.labels)) > 0
    labels: Array = np.array([classes.labels[code] for code in used.nonzero()[0]])[used.cumsum()[codes] - 1]
    return labels


def as_output(reads: str, output: Array, classes: Classes | None) -> Array:
    """A model's output as a user's function gets it: labels, scores, or a column for each class in order."""
    if reads == "pred":
        return as_labels(output, classes)
    output = output.astype(np.float64, copy=False)
    if reads == "score":
        return output
    assert classes is not None
    table = np.column_stack([1 - output, output]) if output.ndim == 1 else output
    return table[:, classes.order]
