"""A table as plain strings, which the terminal, Markdown and the page each lay out in their own way."""

from dataclasses import dataclass, field
from functools import cached_property

from steelyard.render import numbers
from steelyard.render.facts import estimate_of, ranked
from steelyard.render.inert import plain
from steelyard.render.phrases import paragraph
from steelyard.render.words import has, say
from steelyard.results.result import Language, ModelResult, Result


@dataclass(frozen=True)
class Table:
    """The first `labels` columns are text and the rest numbers. `remarks` explain the rows, given room."""

    key: str
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    labels: int = 1
    model: str | None = None
    remarks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class View:
    """A result in one language, either at a glance or in full."""

    result: Result
    lang: Language
    full: bool

    @property
    def several(self) -> bool:
        return len(self.result.models) > 1

    @property
    def most_rows(self) -> int:
        return 200 if self.full else 20

    @cached_property
    def featured(self) -> dict[str, ModelResult]:
        """The models shown in detail: all of a few, or the leaders of many."""
        models = self.result.models
        if len(models) <= (8 if self.full else 4):
            return models
        return {name: models[name] for name in ranked(self.result)[: 8 if self.full else 3]}

    def say(self, key: str, **values: object) -> str:
        return paragraph([say(f"tables.{key}", self.lang, **values)], self.lang)

    def title(self, key: str, model: str) -> str:
        title = self.say(f"title.{key}")
        if not self.several:
            return title
        return say("tables.title.of_model", self.lang, title=title, model=plain(model))

    def header(self, *columns: str) -> list[str]:
        return [self.say(f"column.{key}") for key in columns]

    def restated_note(self, key: str) -> list[str]:
        """Under `prevalence=`, which of a table's figures are for that population."""
        share = self.result.prevalence
        entry = f"gate.population.{key}" if self.result.all_restated else f"tables.note.{key}_restated"
        if share is None or not has(entry):
            return []
        return [paragraph([say(entry, self.lang, share=numbers.level(share))], self.lang)]

    def cut_note(self, key: str, shown: int, total: int) -> list[str]:
        return [self.say(f"cut.{key}", shown=shown, total=total)] if shown < total else []

    def headline(self) -> list[str]:
        """The primary metric, and two that say most beside it."""
        beside = {
            "binary": ["recall", "precision", "average_precision"],
            "multiclass": ["f1_macro", "accuracy", "mcc"],
            "regression": ["rmse", "mae", "r2"],
        }[self.result.task]
        present = [key for model in self.result.models.values() for key in model.metrics]
        return [key for key in dict.fromkeys([self.result.primary, *beside, *present]) if key in present][:3]


def cell(model: ModelResult | None, key: str) -> str:
    """Blank where the metric does not apply, and a dash where it is undefined."""
    applies = model and (key in model.metrics or key in model.diagnostics)
    return numbers.interval(estimate_of(model, key), key) if model and applies else ""
