"""Reading and summarizing rows that are all at hand, each by its task's rules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from steelyard.jit import in_blocks
from steelyard.rows.column import Array, ByRow
from steelyard.rows.groups import Slicing, numbered
from steelyard.rows.inputs import Inputs
from steelyard.rows.rows import Batch, Rows
from steelyard.rows.schema import Reading, infer_schema
from steelyard.summaries.model import ModelSummary, RowValue
from steelyard.summaries.moments import BLOCK, Moments
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.registry import TASKS


def read_rows(columns: Inputs, reading: Reading) -> Rows:
    """Validate and encode the columns of `Inputs.as_columns`, which hold all the rows."""
    batch = Batch.of(reading.usable(reading.one_label_a_row(columns)), reading)
    schema = infer_schema(batch.observed, reading)
    return batch.as_all_rows(schema, TASKS[schema.task].encode, reading.period)


def summarize_model(
    rows: Rows,
    name: str,
    row_values: Sequence[RowValue] = (),
    for_plots: bool = True,
    starts: Array | None = None,
) -> ModelSummary:
    """One model's summary of all the rows or, with `starts`, of two or more runs of them, as groups."""

    def moments(values: ByRow) -> Moments:
        def block(span: slice) -> Moments:
            weights = rows.weights.take(span)
            return Moments.of(values(span), weights.weight_sum, weights.squared_weight_sum, starts)

        return (
            Moments.merged(in_blocks(block, len(rows.truth), BLOCK)) if starts is None else block(slice(None))
        )

    summary = TASKS[rows.task].summarize(rows, name, for_plots, starts)
    if summary.kept is not None:  # Any value can be worked out from the rows later.
        return summary
    means = {wanted.name: moments(values) for wanted in row_values if (values := wanted.of(rows, name))}
    return replace(
        summary, means={**summary.means, **means}, shape=() if starts is None else (len(starts) - 1,)
    )


def summarize_rows(rows: Rows, row_values: Sequence[RowValue] = (), for_plots: bool = True) -> Summaries:
    """Summarize each model now. The slices keep their rows, and are summarized when they are read."""
    models = {name: summarize_model(rows, name, row_values, for_plots) for name in rows.models}
    slices = {title: RowGroups(rows, slicing, row_values) for title, slicing in rows.slicings.items()}
    weighted = rows.weights.weight is not None
    return Summaries(
        rows.task,
        rows.classes,
        rows.count,
        models,
        slices,
        rows.dropped,
        weighted,
        rows.dropped_by_class,
        rows.dropped_weights,
        banded={title: slicing.banded for title, slicing in rows.slicings.items()},
    )


class RowGroups(Mapping[str, Summaries]):
    """Groups of rows in memory, by name. They can be summarized one at a time, or many in one pass."""

    def __init__(self, rows: Rows, slicing: Slicing, row_values: Sequence[RowValue] = ()) -> None:
        self.rows, self.members, self._row_values = rows, slicing.members(), row_values

    def __getitem__(self, group: str) -> Summaries:
        return summarize_rows(self.rows.take(self.members[group]), self._row_values, for_plots=False)

    def __iter__(self) -> Iterator[str]:
        return iter(self.members)

    def __len__(self) -> int:
        return len(self.members)

    def count(self, group: str) -> int:
        """How many rows the group stands for."""
        members, frequency = self.members[group], self.rows.weights.frequency
        return len(members) if frequency is None else int(frequency[members].sum())

    def alone(self, group: str, name: str) -> tuple[ModelSummary, Rows]:
        """One model's summary of one group, and the group's rows with their clusters numbered afresh."""
        rows = self._rows_of([group], name)
        if rows.clusters is not None:
            rows = replace(rows, clusters=numbered(rows.clusters)[0])
        return summarize_model(rows, name, self._row_values, for_plots=False), rows

    def together(self, groups: Sequence[str], name: str) -> ModelSummary:
        """One model's summary of these groups from one pass, with the group as a leading axis."""
        starts = np.cumsum([0, *(len(self.members[group]) for group in groups)])
        return summarize_model(self._rows_of(groups, name), name, self._row_values, False, starts)

    def _rows_of(self, groups: Sequence[str], name: str) -> Rows:
        members = np.concatenate([self.members[group] for group in groups])
        return replace(self.rows, models={name: self.rows.models[name]}).take(members)
