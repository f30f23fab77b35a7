"""How much each row counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from steelyard.errors import InputError
from steelyard.limits import MAX_MAGNITUDE
from steelyard.messages import Message
from steelyard.rows.column import Array, Column, Floats
from steelyard.rows.numbers import as_floats, refuse


@dataclass(frozen=True)
class Weights:
    """A sampling weight w and a count of repeats f for each row; None stands for all ones."""

    weight: Floats | None = None
    frequency: Floats | None = None

    @cached_property
    def weight_sum(self) -> Floats | None:
        """f·w, which is how much each row counts in a metric's value."""
        if self.weight is None or self.frequency is None:
            return self.frequency if self.weight is None else self.weight
        return self.weight * self.frequency

    @cached_property
    def squared_weight_sum(self) -> Floats | None:
        """f·w², which is how much each row counts in a variance. It is None where it equals `weight_sum`."""
        return None if self.weight is None or self.weight_sum is None else self.weight * self.weight_sum

    def filled(self, length: int) -> tuple[Floats, Floats]:
        """`weight_sum` and `squared_weight_sum` for `length` lines, with an array in place of each None."""
        weight_sum = np.ones(length) if self.weight_sum is None else self.weight_sum
        return weight_sum, weight_sum if self.squared_weight_sum is None else self.squared_weight_sum

    def take(self, rows: Array | slice) -> "Weights":
        return Weights(*(None if part is None else part[rows] for part in (self.weight, self.frequency)))

    def count(self, length: int) -> int:
        """How many rows `length` lines stand for."""
        return length if self.frequency is None else int(self.frequency.sum())


UNWEIGHTED = Weights()


def effective_size(weight_sum: Any, squared_weight_sum: Any) -> Any:
    """Kish's (Σw)²/Σw², the number of unweighted rows that would be as precise. It is NaN for no rows."""
    return weight_sum * weight_sum / np.where(squared_weight_sum, squared_weight_sum, np.nan)


def as_weight(column: Column) -> Floats:
    values = as_floats(column)
    if values.min() < 0:
        refuse(
            column,
            values < 0,
            Message("negative value"),
            Message("A row cannot count for less than nothing."),
        )
    return values


def read_weights(weight: Column | None, frequency: Column | None) -> Weights:
    return Weights(
        weight=None if weight is None else _sampling_weight(weight),
        frequency=None if frequency is None else _repeats(frequency),
    )


def _repeats(column: Column) -> Floats:
    repeats = as_weight(column)
    refuse(
        column,
        repeats != np.floor(repeats),
        Message("fractional value"),
        Message("Sampling weights go in `weight=`."),
    )
    refuse(column, repeats > 2.0**53, Message("huge value"), Message("A count must be under 2**53."))
    return repeats


def _sampling_weight(column: Column) -> Floats:
    values = as_weight(column)
    largest = values.max()
    if largest and not 1 / MAX_MAGNITUDE < largest < MAX_MAGNITUDE:
        raise InputError(
            "{column} peaks at {largest:g}. Scale the weights to be nearer to 1.",
            column=column.name,
            largest=largest,
        )
    # Smaller weights are raised to this, which is as negligible, since their squares could round to zero.
    least = MAX_MAGNITUDE**-2
    return values if values.min() >= least else np.where(values > 0, np.maximum(values, least), 0)
