"""Every summary that one report needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from steelyard.rows.classes import Classes
from steelyard.rows.column import Label, Task
from steelyard.rows.groups import Slicing
from steelyard.rows.rows import Rows
from steelyard.rows.strays import Strays
from steelyard.summaries.model import ModelSummary, RowValue, summarize_model


@dataclass(frozen=True)
class Summaries:
    """Each model on the same rows; `slices` holds the same for each value of each `by` column."""

    task: Task
    classes: Classes | None
    rows: int
    models: dict[str, ModelSummary]
    slices: dict[str, dict[str, "Summaries"]] = field(default_factory=dict)
    dropped: int = 0
    weighted: bool = False
    dropped_by_class: dict[Label, int] = field(default_factory=dict)
    strays: dict[str, Strays] = field(default_factory=dict)


def summarize_rows(rows: Rows, row_values: Sequence[RowValue] = (), for_plots: bool = True) -> Summaries:
    models = {name: summarize_model(rows, name, row_values, for_plots) for name in rows.models}
    slices = {title: _summarize_slices(rows, slicing, row_values) for title, slicing in rows.slicings.items()}
    weighted = rows.weights.weight is not None
    return Summaries(
        rows.task, rows.classes, rows.count, models, slices, rows.dropped, weighted, rows.dropped_by_class
    )


def _summarize_slices(rows: Rows, slicing: Slicing, row_values: Sequence[RowValue]) -> dict[str, Summaries]:
    return {
        name: summarize_rows(rows.take(part), row_values, for_plots=False)
        for name, part in slicing.members().items()
    }
