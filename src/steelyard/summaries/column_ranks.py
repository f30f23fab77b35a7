"""The rankings of a table of probabilities, which has a column for each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from steelyard.jit import in_threads
from steelyard.rows.column import Array, Floats
from steelyard.rows.predictions import Predictions
from steelyard.rows.weights import Weights
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.sorting import class_starts
from steelyard.summaries.table_losses import row_blocks


@dataclass(frozen=True, eq=False)
class _SortedColumns(Sequence[Ranks]):
    """The `Ranks` of every column as [column, entry] arrays, in step with the size of the table."""

    scores: Floats
    starts: Array
    weight_sum: Floats | None
    squared_weight_sum: Floats | None

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, column: Any) -> Any:
        if isinstance(column, slice):
            return [self[at] for at in range(len(self))[column]]
        weights = (
            None if part is None else part[column] for part in (self.weight_sum, self.squared_weight_sum)
        )
        return Ranks(self.scores[column], self.starts, *weights)


def rank_columns(truth: Array, model: Predictions, weights: Weights, groups: int = 1) -> Sequence[Ranks]:
    """The ranks of each column. With several `groups`, the truth's codes run through each group's classes."""
    table = model.table
    assert table is not None
    classes = table.shape[1] * groups
    # Sorting a column at a time makes classes² calls, which pays only where the classes are large.
    if len(truth) > (1000 if weights.weight_sum is None else 100) * classes:
        columns = model.probabilities(slice(None)).T
        return [Ranks.of(truth, np.ascontiguousarray(column), classes, weights) for column in columns]
    starts, rows = class_starts(truth, classes), np.argsort(truth)
    scores = np.empty(table.shape[::-1])

    def fill(span: slice) -> None:
        scores[:, span] = model.probabilities(rows[span]).T

    in_threads(fill, row_blocks(table), table.size)
    weight_sum, squared_weight_sum = amounts = [
        None if part is None else np.tile(part[rows], (table.shape[1], 1))
        for part in (weights.weight_sum, weights.squared_weight_sum)
    ]

    def sort_class(code: int) -> None:
        entries = slice(starts[code], starts[code + 1])
        if weight_sum is not None:
            order = scores[:, entries].argsort()
            for part in amounts:
                if part is not None:
                    part[:, entries] = part[0, entries][order]
        scores[:, entries].sort()

    in_threads(sort_class, np.flatnonzero(np.diff(starts) > 1).tolist(), table.size)
    return _SortedColumns(scores, starts, weight_sum, squared_weight_sum)
