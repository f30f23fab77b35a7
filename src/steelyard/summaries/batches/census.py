"""What batches have shown of their labels: enough to settle the task and the classes as all rows would."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from steelyard.limits import MAX_CLASSES
from steelyard.rows.classes import tidy
from steelyard.rows.codes import factorize
from steelyard.rows.column import Column, Label
from steelyard.rows.numbers import as_floats

_GLANCE = 100


def in_order(labels: Iterable[Label]) -> list[Label]:
    """The distinct labels, sorted, even where text and numbers are mixed."""
    distinct = dict.fromkeys(labels)
    texts = [label for label in distinct if isinstance(label, str)]
    return sorted(distinct.keys() - texts) + sorted(texts)


def stand_in(name: str, labels: Sequence[Label], length: int) -> Column:
    """A column that holds each of the labels."""
    return Column(name, np.arange(length) % len(labels), list(labels))


@dataclass(frozen=True)
class Seen:
    """A truth or `pred` column's name, and its labels or, for quantities, a few that show what they are."""

    name: str
    values: list[Label]

    @classmethod
    def labels_of(cls, column: Column) -> "Seen":
        return cls(column.name, _capped(in_order(map(tidy, factorize(column)[1].values()))))

    @classmethod
    def quantities_of(cls, column: Column) -> "Seen":
        values = as_floats(column)
        # Most columns show a fraction in their first rows, which spares a pass over all of them.
        for part in (values[:_GLANCE], values):
            if len(fractions := part[part != np.floor(part)]):
                break
        return cls(column.name, in_order(map(float, [values.min(), values.max(), *fractions[:1]])))

    @classmethod
    def merged(cls, parts: Sequence["Seen"]) -> "Seen":
        return cls(parts[0].name, _capped(in_order(value for part in parts for value in part.values)))

    @property
    def has_fraction(self) -> bool:
        return any(map(_is_fraction, self.values))

    def as_quantities(self) -> "Seen":
        """With no more values than a regression needs."""
        if any(isinstance(value, str | bool) for value in self.values):
            return self
        fractions = list(filter(_is_fraction, self.values))
        return Seen(self.name, in_order([self.values[0], self.values[-1], *fractions[:1]]))


def _is_fraction(value: Label) -> bool:
    return isinstance(value, float) and not value.is_integer()


def _capped(labels: list[Label]) -> list[Label]:
    """One past the limit is enough to refuse. What tells quantities from classes is kept."""
    if len(labels) <= MAX_CLASSES:
        return labels
    return in_order([*labels[:MAX_CLASSES], labels[-1], *islice(filter(_is_fraction, labels), 1)])
