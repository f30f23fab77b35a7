"""The labels and headers that some rows hold: all that schema inference needs, in a mergeable form."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from steelyard.limits import MAX_CLASSES
from steelyard.rows.classes import tidy
from steelyard.rows.codes import factorize
from steelyard.rows.column import Column, Label
from steelyard.rows.numbers import as_floats

# Most columns show what they are in this many rows, which spares a pass over all of them.
FIRST_ROWS = 1_000


def sorted_labels(labels: Iterable[Label]) -> list[Label]:
    """The distinct labels in order, with numbers before text."""
    distinct = dict.fromkeys(labels)
    texts = [label for label in distinct if isinstance(label, str)]
    return sorted(distinct.keys() - texts) + sorted(texts)


def is_fraction(label: Label) -> bool:
    return isinstance(label, float) and not label.is_integer()


def is_fractional(column: Column) -> bool:
    """Whether the column holds a number that is not whole."""
    if column.categories is not None:
        return any(map(is_fraction, column.categories))
    values = column.values
    if values.dtype.kind != "f":
        return False
    return any((part != np.floor(part)).any() for part in (values[:FIRST_ROWS], values))


@dataclass(frozen=True)
class LabelSet:
    """The name of the truth or of a `pred` column, and its distinct labels in order.

    A column of quantities keeps three values at most: enough to show whether it has a fraction, and whether
    it could hold probabilities.
    """

    name: str
    labels: list[Label]

    @classmethod
    def of(cls, name: str, labels: Iterable[Label]) -> "LabelSet":
        return cls(name, sorted_labels(map(tidy, labels)))

    @classmethod
    def of_labels(cls, column: Column) -> "LabelSet":
        return cls.of(column.name, factorize(column)[1].values())

    @classmethod
    def of_quantities(cls, column: Column) -> "LabelSet":
        values = column.values if column.categories is None else as_floats(column)
        for part in (values[:FIRST_ROWS], values):
            ends = [float(part.min()), float(part.max())]
            fractions = part[part != np.floor(part)][:1].tolist() if part.dtype.kind == "f" else []
            if fractions and (ends[0] < -1 or ends[1] > 2):  # These are plainly no probabilities.
                break
        return cls(column.name, sorted_labels([*ends, *fractions]))

    @classmethod
    def merged(cls, parts: Sequence["LabelSet"]) -> "LabelSet":
        return cls(parts[0].name, sorted_labels(label for part in parts for label in part.labels))

    @cached_property
    def has_fraction(self) -> bool:
        return any(map(is_fraction, self.labels))

    @cached_property
    def has_text(self) -> bool:
        return isinstance(self.labels[-1], str)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether the labels could be quantities, which text and booleans cannot."""
        return not any(isinstance(label, str | bool) for label in self.labels)

    def cut_to(self, count: int) -> "LabelSet":
        """Only the first labels, with the last one and a fraction, so that the task comes out the same."""
        if len(self.labels) <= count:
            return self
        fraction = islice(filter(is_fraction, self.labels), 1)
        return LabelSet(self.name, sorted_labels([*self.labels[:count], self.labels[-1], *fraction]))


class TableHeader(NamedTuple):
    """The name of one model's `proba` or `logits`, and each column's header. Unnamed ones are numbered."""

    name: str
    headers: list[str]
    in_logits: bool = False

    @classmethod
    def of(cls, table: Column, in_logits: bool = False) -> "TableHeader":
        headers = table.headers or range(table.values.shape[-1])
        return cls(table.name, list(map(str, headers)), in_logits)

    @property
    def is_one_logit(self) -> bool:
        return self.in_logits and len(self.headers) == 1

    @property
    def is_numbered(self) -> bool:
        return self.headers == [str(place) for place in range(len(self.headers))]


@dataclass(frozen=True)
class Observed:
    """What `rows` rows have shown. `preds` and `tables` are keyed by model; `scored` is for a `score=`."""

    rows: int
    truth: LabelSet
    preds: dict[str, LabelSet]
    tables: dict[str, TableHeader]
    scored: bool

    @classmethod
    def merged(cls, parts: Sequence["Observed"]) -> "Observed":
        first = parts[0]
        truth = LabelSet.merged([part.truth for part in parts])
        preds = {name: LabelSet.merged([part.preds[name] for part in parts]) for name in first.preds}
        return replace(first, rows=sum(part.rows for part in parts), truth=truth, preds=preds)

    @property
    def columns(self) -> list[LabelSet]:
        """The truth, and then the predictions."""
        return [self.truth, *self.preds.values()]

    @cached_property
    def labels(self) -> list[Label]:
        """The labels of all the columns together, in order."""
        return sorted_labels(label for column in self.columns for label in column.labels)

    @property
    def has_fraction(self) -> bool:
        return any(column.has_fraction for column in self.columns)

    @property
    def is_numeric(self) -> bool:
        return all(column.is_numeric for column in self.columns)

    def bounded(self, as_quantities: bool) -> "Observed":
        """With no more labels than schema inference needs. One past the limit is enough to refuse classes."""
        count = 1 if as_quantities else MAX_CLASSES
        preds = {name: column.cut_to(count) for name, column in self.preds.items()}
        return replace(self, truth=self.truth.cut_to(count), preds=preds)
