"""What periods need beyond their groups of labelled rows: row counts by date, and the models' outputs.

Rows that lack only the truth are in no other summary. Their outputs are kept here, for PSI and the share
flagged.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from steelyard.rows.column import Array, Floats, Label
from steelyard.rows.dropping import Usable, usable_rows
from steelyard.rows.inputs import Inputs
from steelyard.rows.logits import as_logits, sigmoid, softmax
from steelyard.rows.numbers import missing_rows
from steelyard.rows.periods import group_keys
from steelyard.rows.probabilities import as_probabilities
from steelyard.rows.schema import Reading
from steelyard.rows.scores import read_scores
from steelyard.summaries.merging import compacted, merge_ranks
from steelyard.summaries.ranks import Ranks

# The `column` of predictions. Those from 0 up are a score, or a column of two probabilities.
PREDICTED = -1
# Where rows are streamed, fractional predictions keep this many bits, so that their summary stays small.
_STREAMED_BITS = 12


class OutputId(NamedTuple):
    """One kind of output of one model, in the group of dates that `key` stands for."""

    key: int
    model: str
    column: int


@dataclass(frozen=True)
class TimeSummary:
    """For each of the rising `keys` of dates, how many rows have a truth and how many lack only that.

    `outputs` has the predictions of all these rows, and the scores of those without a truth.
    """

    keys: Array
    labelled: Array
    unlabelled: Array
    outputs: dict[OutputId, Ranks]

    @classmethod
    def of(
        cls, columns: Inputs, usable: Usable, reading: Reading, whole: bool, streamed: bool
    ) -> "TimeSummary":
        """Summarize a batch whose dates have been read. `whole` says that there is no other batch."""
        time, parts = columns.extras["time"], (usable, _unlabelled(columns))
        keys = np.array(time.categories, np.int64)
        labelled, unlabelled = (
            np.bincount(part.columns.extras["time"].values, part.weights.frequency, len(keys)).astype(float)
            for part in parts
        )
        used, groups = labelled + unlabelled > 0, np.zeros(len(keys), np.int32)
        outputs: dict[OutputId, list[Ranks]] = defaultdict(list)
        if used.any():
            groups[used], firsts = group_keys(keys[used], reading.period, time.name, whole)
        for part in filter(lambda part: len(part.columns.truth), parts):
            for model, column, values in _outputs(
                part.columns, part is not usable, reading.lower_is_positive
            ):
                values = _rounded(values) if streamed and column == PREDICTED else values
                codes = (2 * groups).take(part.columns.extras["time"].values)
                every = by_group(Ranks.of(codes, values, 2 * len(firsts), part.weights))
                for key, ranks in zip(firsts, every, strict=True):
                    outputs[OutputId(key, model, column)] += [ranks] if len(ranks.scores) else []
        held = {name: pooled(each) for name, each in outputs.items() if each}
        return cls(keys[used], labelled[used], unlabelled[used], held)

    @classmethod
    def merged(cls, parts: Sequence["TimeSummary"]) -> "TimeSummary":
        if len(parts) == 1:
            return parts[0]
        keys, places = np.unique(np.concatenate([part.keys for part in parts]), return_inverse=True)
        labelled = np.bincount(places, np.concatenate([part.labelled for part in parts]))
        unlabelled = np.bincount(places, np.concatenate([part.unlabelled for part in parts]))
        outputs = defaultdict(list)
        for part in parts:
            for name, ranks in part.outputs.items():
                outputs[name].append(ranks)
        return cls(keys, labelled, unlabelled, {name: pooled(each) for name, each in outputs.items()})


def number_of(label: Label) -> float:
    """A predicted label as a number, so that all predictions are held alike. A text becomes its hash."""
    if not isinstance(label, str):
        return float(label)
    return float(int.from_bytes(blake2b(label.encode(errors="replace"), digest_size=6).digest()))


def pooled(parts: Sequence[Ranks]) -> Ranks:
    """Rankings of two classes as one, with ties counted once where that saves memory."""
    return compacted(merge_ranks([(np.arange(2), part) for part in parts], 2))


def by_group(ranks: Ranks) -> list[Ranks]:
    """A ranking that holds the two classes of one group after another, as a ranking for each group."""

    def cut(values: Floats | None, span: slice) -> Floats | None:
        return None if values is None else values[span]

    return [
        Ranks(
            ranks.scores[start:end],
            ranks.starts[2 * at : 2 * at + 3] - start,
            cut(ranks.weight_sum, slice(start, end)),
            cut(ranks.squared_weight_sum, slice(start, end)),
        )
        for at, (start, end) in enumerate(pairwise(ranks.starts[::2]))
    ]


def _unlabelled(columns: Inputs) -> Usable:
    """The rows that have all but their truth, with their dates standing in for it."""
    unlabelled = missing_rows(columns.truth)
    extras = {
        option: each for option, each in columns.extras.items() if option in ("time", "weight", "frequency")
    }
    needed = replace(columns, truth=extras["time"], by={}, extras=extras)
    return usable_rows(
        needed.take(np.flatnonzero([] if unlabelled is None else unlabelled)), "drop", may_be_empty=True
    )


def _outputs(columns: Inputs, with_scores: bool, lower_is_positive: bool) -> Iterator[tuple[str, int, Array]]:
    """Each model's name, with the `column` and the values of each kind of output that is kept.

    A truth with several labels a row has no single output, and so no PSI.
    """
    if any(column.values.ndim > 1 for column in (*columns.pred.values(), *columns.score.values())):
        return
    for name, column in columns.pred.items():
        numbers = np.array(list(map(number_of, column.categories or ())))
        yield name, PREDICTED, numbers[column.values] if column.categories else column.values.astype(float)
    if with_scores:
        yield from (
            (name, 0, read_scores(column, lower_is_positive).values) for name, column in columns.score.items()
        )
    for name, column in columns.proba.items():
        table = softmax(as_logits(column)) if columns.logits else as_probabilities(column)
        if table.shape[1] == 1:  # A single logit is a score.
            yield from [(name, 0, sigmoid(as_logits(column)[:, 0]))] if with_scores else []
            continue
        if name not in columns.pred:
            yield name, PREDICTED, table.argmax(axis=1)
        if with_scores and table.shape[1] == 2:  # Which class is positive may not be known yet.
            yield from ((name, place, table[:, place].copy()) for place in range(2))


def _rounded(values: Array) -> Array:
    fractions, exponents = np.frexp(values)
    rounded = np.ldexp(np.round(np.ldexp(fractions, _STREAMED_BITS)), exponents - _STREAMED_BITS)
    return np.where(values == np.round(values), values, rounded)
