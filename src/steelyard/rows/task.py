"""Whether the columns are classes or quantities."""

from collections.abc import Sequence

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.codes import factorize
from steelyard.rows.column import Column
from steelyard.rows.numbers import as_numbers, holds_text

_MOST_IMPLIED_CLASSES = 20
# Most columns show what they are in their first rows, which spares a pass over all of them.
_GLANCE = 1_000


def is_fractional(column: Column) -> bool:
    if column.categories is not None:
        return any(isinstance(label, float) and not label.is_integer() for label in column.categories)
    values = column.values
    if values.dtype.kind != "f":
        return False
    return any((part != np.floor(part)).any() for part in (values[:_GLANCE], values))


def _is_boolean(column: Column) -> bool:
    if column.categories is not None:
        return any(isinstance(label, bool) for label in column.categories)
    return column.values.dtype.kind == "b"


def is_regression(truth: Column, predictions: Sequence[Column]) -> bool:
    """Judge from the truth and the `pred` columns, where nothing else says."""
    columns = [truth, *predictions]
    if any(holds_text(column) or _is_boolean(column) for column in columns):
        return False
    if is_fractional(truth):
        return True
    fractional = [column for column in predictions if is_fractional(column)]
    if not fractional:
        seen = [set(factorize(column)[1].values()) for column in columns]
        count = len(set().union(*seen))
        # Predictions that never hit a value of the truth are hardly classes.
        unrelated = any(min(len(seen[0]), len(other)) > 2 and seen[0].isdisjoint(other) for other in seen[1:])
        if count > _MOST_IMPLIED_CLASSES or unrelated:
            names = " and ".join(column.name for column in columns[:2])
            raise InputError(
                f"The {count:,} different whole numbers of {names} could be "
                'classes or quantities. Say which with `task="multiclass"` or `task="regression"`.'
            )
        return False
    if np.isin(as_numbers(truth), (0, 1)).all():
        check_not_scores([column for column in fractional if _within_unit(column)])
    return True


def _within_unit(column: Column) -> bool:
    values = as_numbers(column)
    return bool(values.min() >= 0 and values.max() <= 1)


def check_not_scores(predictions: Sequence[Column]) -> None:
    for column in predictions:
        if not holds_text(column) and is_fractional(column):
            raise InputError(
                f"{column.name} holds fractions, but the truth holds classes. Pass probabilities or scores "
                'as `score=`, not `pred=`. If these are quantities, pass `task="regression"`.'
            )
