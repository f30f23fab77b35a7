"""Scores as floats that keep the rows' order, even where they are whole numbers too long for a float."""

from typing import Any, NamedTuple

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.column import Array, Column, Floats
from steelyard.rows.numbers import EXACT_FLOATS, as_numbers, within


class NumericScores(NamedTuple):
    """Numbers in the same order as the user's scores, with the same ties.

    `approximate` says that some had to be moved apart, so that a threshold on `values` does not flag the
    same rows as it would on the user's scores.
    """

    values: Array
    approximate: bool = False


def negated(scores: Any) -> Any:
    """The scores with the other sign, where 0 stays 0 and does not become -0."""
    return 0.0 - scores


def read_scores(column: Column, lower_is_positive: bool = False) -> NumericScores:
    """The column's finite scores, in their own type unless floats would round them.

    With `lower_is_positive` they are negated, so that all other code flags the higher ones.
    """
    numbers = as_numbers(column)
    if (exact := _long_integers(column)) is None:
        return NumericScores(negated(numbers) if lower_is_positive else numbers)
    distinct, places = np.unique(-exact.astype(object) if lower_is_positive else exact, return_inverse=True)
    floats = _rounded_down(distinct)
    separate = _separated(floats)
    return NumericScores(separate[places], not np.array_equal(separate, floats))


def check_fit_floats(column: Column, purpose: str) -> None:
    """Refuse scores that floats would round, where they are to be compared with scores not yet seen."""
    if _long_integers(column) is not None:
        raise unfit_scores(column.name, purpose)


def unfit_scores(name: str, purpose: str) -> InputError:
    """The error for scores too long for floats, which therefore cannot serve `purpose`."""
    return InputError(
        "{name} holds whole numbers past 2^53, which floats cannot tell apart, so they cannot be used "
        "{purpose}. Subtract the same number, such as the lowest score, from every score first.",
        name=name,
        purpose=purpose,
    )


def _long_integers(column: Column) -> Array | None:
    """The column's exact values, if a float cannot hold one of them."""
    values, categories = column.values, column.categories
    if categories is not None:
        if all(isinstance(label, str) or abs(label) <= EXACT_FLOATS for label in categories):
            return None
        values = np.array([0 if isinstance(label, str) else label for label in categories], object)[values]
    elif values.dtype.kind not in "iu" or within(values, 1 - EXACT_FLOATS, EXACT_FLOATS - 1):
        return None
    # Python compares a whole number with a float exactly, where NumPy would round it first.
    return values if (as_numbers(column).astype(np.float64) != values.astype(object)).any() else None


def _rounded_down(numbers: Array) -> Floats:
    """The largest float that is not above each number. Any threshold flags the two alike."""
    floats = numbers.astype(np.float64)
    return np.where(floats > numbers.astype(object), np.nextafter(floats, -np.inf), floats)


def _separated(rising: Floats) -> Floats:
    """The same floats, with each one that equals the one before it moved up to the next free float."""
    # The bits of a float's size count the floats between it and zero.
    steps = np.abs(rising).view(np.int64) * np.sign(rising).astype(np.int64)
    places = np.arange(len(rising))
    steps = np.maximum.accumulate(steps - places) + places
    moved: Floats = np.abs(steps).view(np.float64) * np.sign(steps)
    return moved
