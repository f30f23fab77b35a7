"""Every summary that one report needs: of all the rows, and of each group of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from steelyard.rows.classes import Classes
from steelyard.rows.column import Label, Task
from steelyard.rows.dropping import DroppedWeights
from steelyard.rows.fairness import groups_key
from steelyard.rows.groups import Slicing, numbered
from steelyard.rows.rows import Rows
from steelyard.rows.strays import Strays
from steelyard.summaries.model import ModelSummary, RowValue, summarize_model
from steelyard.summaries.timeline import Timeline


@dataclass(frozen=True)
class Summaries:
    """The summary of each model on the same rows. `slices` holds the same for each value of a `by` column.

    `fairness` has the reference group, or None, of each column of `fairness=`. The groups of these columns
    lie among the `slices`, under `groups_key`.
    """

    task: Task
    classes: Classes | None
    rows: int
    models: dict[str, ModelSummary]
    slices: Mapping[str, Mapping[str, "Summaries"]] = field(default_factory=dict)
    dropped: int = 0
    weighted: bool = False
    dropped_by_class: dict[Label, int] = field(default_factory=dict)
    dropped_weights: DroppedWeights = field(default_factory=dict)
    strays: dict[str, Strays] = field(default_factory=dict)
    timeline: Timeline | None = None
    periods: Mapping[str, "Summaries"] = field(default_factory=dict)
    """The summaries of each period of the `timeline` that has labelled rows."""
    fairness: Mapping[str, str | None] = field(default_factory=dict)

    @property
    def by(self) -> dict[str, Mapping[str, "Summaries"]]:
        """The slices of the columns of `by=` alone."""
        others = set(map(groups_key, self.fairness))
        return {title: parts for title, parts in self.slices.items() if title not in others}

    def with_slices(self) -> Iterator["Summaries"]:
        """The summaries of all the rows, and then those of every slice."""
        yield self
        for parts in self.slices.values():
            yield from parts.values()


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
