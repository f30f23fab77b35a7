"""Every summary that one report needs: of all the rows, and of each group of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from steelyard.rows.classes import Classes
from steelyard.rows.column import Label, TaskName
from steelyard.rows.dropping import DroppedWeights
from steelyard.rows.fairness import groups_key
from steelyard.rows.strays import Strays
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.timeline import Timeline


class GivenOutput(NamedTuple):
    """The option that a model's scores came in, the names of their columns, and a table's classes."""

    kind: Literal["score", "proba", "logits"]
    columns: Sequence[str] = ()
    labels: Sequence[Label] = ()


@dataclass(frozen=True)
class Summaries:
    """The summary of each model on the same rows. `slices` holds the same for each value of a `by` column.

    `fairness` has the reference group, or None, of each column of `fairness=`. The groups of these columns
    lie among the `slices`, under `groups_key`.
    """

    task: TaskName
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
    ignored: int = 0
    banded: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each key of `slices`, its columns whose numbers were cut at their quartiles."""
    outputs: Mapping[str, GivenOutput] = field(default_factory=dict)
    """How each model that has scores gave them."""

    @property
    def by(self) -> dict[str, Mapping[str, "Summaries"]]:
        """The slices of the columns of `by=` alone."""
        others = set(map(groups_key, self.fairness))
        return {title: parts for title, parts in self.slices.items() if title not in others}

    def with_slices(self) -> Iterator["Summaries"]:
        """The summaries of all the rows, and then those of every slice and period."""
        yield self
        for parts in (*self.slices.values(), self.periods):
            yield from parts.values()
