"""What batches must have in common to be added."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from steelyard.errors import InputError
from steelyard.rows.classes import Labels
from steelyard.rows.column import Label, Task
from steelyard.rows.containers import plain
from steelyard.rows.inputs import Inputs
from steelyard.rows.rows import Reading
from steelyard.summaries.binning import Grid


@dataclass(frozen=True)
class Setup:
    """Each field is named after its option. `labels` pairs each label with its display name, if any."""

    pred: list[str]
    score: list[str]
    proba: list[str]
    by: list[str]
    weight: bool
    task: Task | None
    labels: list[tuple[Label | None, str | None]] | None
    positive: Label | None
    bins: Grid | None

    @classmethod
    def of(cls, inputs: Inputs, reading: Reading, bins: Grid | None) -> "Setup":
        if bins is not None and not (inputs.score or inputs.proba):
            raise InputError("`bins=` groups scores, so it needs `score=` or `proba=`. Leave it out.")
        return cls(
            list(inputs.pred), list(inputs.score), list(inputs.proba), list(inputs.by),
            "weight" in inputs.extras, bins=bins, **_as_fields(reading),
        )  # fmt: skip

    def read_as(self, reading: Reading) -> "Setup":
        """With the options that were left until the report."""
        given = {option: value for option, value in _as_fields(reading).items() if value is not None}
        setup = replace(self, **given)
        if (self.proba or self.bins) and setup != self:
            raise InputError(
                "With `proba=` or `bins=`, give `labels=`, `positive=` and `task=` to `summarize`."
            )
        return setup

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(self.pred + self.score + self.proba))

    @cached_property
    def reading(self) -> Reading:
        labels: Any = self.labels
        if labels is not None:
            named = any(name is not None for _, name in labels)
            labels = dict(labels) if named else [label for label, _ in labels]
        return Reading(self.task, labels, self.positive)

    @property
    def leaves_task_open(self) -> bool:
        return self.task is None and not (self.score or self.proba or self.reading.names_classes)

    def check_same(self, other: "Setup") -> None:
        if self == other:
            return
        for field in fields(self):
            mine, theirs = (setup._shown(field.name) for setup in (self, other))
            if mine != theirs:
                raise InputError(
                    f"These summaries do not belong together: `{field.name}=` is {mine} in one and {theirs} "
                    "in the other. Summarize every batch with the same columns and options."
                )

    def _shown(self, option: str) -> str:
        value = self.reading.labels if option == "labels" else getattr(self, option)
        if option == "weight":
            return "given" if value else "left out"
        if value is None or value == []:
            return "left out"
        if isinstance(value, Grid):
            return str(value.bins)
        return repr(sorted(value) if option in ("pred", "score", "proba", "by") else value)


def _as_fields(reading: Reading) -> dict[str, Any]:
    positive = plain(reading.positive)
    if positive is None and reading.positive is not None:
        raise InputError(f"`positive={reading.positive!r}` is no label. Name the class to find.")
    return {"task": reading.task, "labels": _label_pairs(reading.labels), "positive": positive}


def _label_pairs(labels: Labels | None) -> list[tuple[Label | None, str | None]] | None:
    if labels is None:
        return None
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError("`labels=` must be a list of labels, or a dict from labels to display names.")
    return [(plain(label), str(labels[label]) if isinstance(labels, Mapping) else None) for label in labels]
