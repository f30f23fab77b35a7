"""A result as it is told in one language. Every sentence, table and plot is made through a view."""

import math
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from steelyard.families.catalogue import GAP, Catalogue, split_gap
from steelyard.families.metric import Definition
from steelyard.inference.answers import Comparison
from steelyard.inference.estimate import Estimate
from steelyard.results.result import Language, ModelResult, Result
from steelyard.rows.column import Label
from steelyard.rows.slice_names import MISSING_SLICE
from steelyard.wording import numbers
from steelyard.wording.cells import Cell
from steelyard.wording.inert import plain
from steelyard.wording.phrases import (
    capital,
    column_name,
    listed,
    metric_name,
    metric_title,
    paragraph,
    quoted,
)
from steelyard.wording.words import has, say

_MOST_NAMED = 5
_BAND = re.compile(r"\((\S+), (\S+)]")


@dataclass(frozen=True)
class View:
    """`catalogue` has the metrics of the result's task. `full` is for a document, which has more room."""

    result: Result
    catalogue: Catalogue
    lang: Language
    full: bool = False
    uncut: bool = False
    """Whether tables have every row and model, as in a spreadsheet."""
    full_rows: int = 200
    """The most rows of a table in a document."""

    # Words

    def say(self, key: str, **values: object) -> str:
        """An entry of the catalogue of sentences, filled in. A task may have its own under `instead`."""
        own = f"instead.{self.result.task}.{key}"
        return paragraph([say(own if has(own) else key, self.lang, **values)], self.lang)

    def sentence(self, *clauses: str) -> str:
        """The clauses that are not empty, joined into one sentence."""
        text = self.say("names.join.clause").join(filter(None, clauses))
        return text and self.say("verdict.sentence", text=capital(text))

    def quoted(self, value: object) -> str:
        return quoted(value, self.lang)

    def listed(self, items: Sequence[str], most: int = _MOST_NAMED, last: str = "last") -> str:
        return listed(items, self.lang, most, last)

    def class_name(self, label: Label) -> str:
        """A class in quotes. A bare number or boolean says little, so it gets its column: “churn = 1”."""
        result = self.result
        name = result.name_of(label) if label in result.labels else str(label)
        if isinstance(label, str) or name != str(label):
            return self.quoted(name)
        return (
            self.quoted(f"{result.truth} = {name}") if result.truth else self.say("names.class", label=name)
        )

    def class_list(self, labels: Sequence[Label]) -> str:
        # Those past the first few are only counted, so their names are not looked up.
        return self.listed(
            [self.class_name(one) if at <= _MOST_NAMED else "" for at, one in enumerate(labels)]
        )

    def column_name(self, title: str) -> str:
        """A column's title, translated where it is the one that its option gives to a column with no name."""
        result = self.result
        times = [result.time.column] if result.time else []
        columns = {"slice": list(result.slices), "group": list(result.fairness), "time": times}
        is_unnamed = title in columns.get(title.partition(" ")[0], ())
        return column_name(title, self.lang) if is_unnamed else plain(title)

    def quoted_column(self, title: str) -> str:
        return self.say("names.join.quoted", text=self.column_name(title))

    def slice_name(self, name: str) -> str:
        """A slice's name, which may cross several columns, with missing values named in this language."""
        return name.replace(MISSING_SLICE, self.say("names.missing_slice"))

    def quoted_slice(self, name: str, column: str | None = None) -> str:
        """A slice in quotes, after its column if that is given: “region = north”, or “30 < age ≤ 40”."""
        name = self.slice_name(name)
        if column is None:
            return self.quoted(name)
        is_banded, column = column in self.result.banded.get(column, ()), self.column_name(column)
        if is_banded:
            if band := _BAND.fullmatch(name):
                return self.quoted(f"{band[1]} < {column} ≤ {band[2]}")
            if name.startswith(("≤ ", "> ")):
                return self.quoted(f"{column} {name}")
        return self.quoted(f"{column} = {name}")

    def model_name(self, name: str) -> str:
        """A model as the subject of a sentence."""
        return self.quoted(name) if self.several else self.say("verdict.the_model")

    def model_list(self, names: Sequence[str], last: str = "last") -> str:
        return self.listed([self.quoted(name) for name in names], 3, last)

    # Metrics

    def definition(self, key: str) -> Definition:
        """The range, direction and unit of a figure. Of a user's own metric only the direction is known."""
        own = self.result.own_metrics.get(key)
        if own is None and (known := self.catalogue.definition(key)):
            return known
        if own is None and (parts := split_gap(key))[1]:
            has_unit = parts[1] == GAP and self.definition(parts[0]).has_unit
            return Definition(key, higher_is_better=None, low=-math.inf, high=math.inf, has_unit=has_unit)
        has_unit = bool(key) and not has(f"names.metric.{key}")
        higher_is_better = own is None or own.higher_is_better
        return Definition(
            key, higher_is_better=higher_is_better, low=-math.inf, high=math.inf, has_unit=has_unit
        )

    def direction(self, key: str) -> int:
        """1 where higher is better, -1 where lower is, and 0 where neither is."""
        return {True: 1, False: -1, None: 0}[self.definition(key).higher_is_better]

    def metric_name(self, key: str) -> str:
        stem, ending = split_gap(key)
        if ending and key not in self.result.own_metrics:
            return self.say(f"fairness.name.{ending}", metric=self.metric_name(stem))
        return metric_name(self.definition(key), self.lang)

    def metric_title(self, key: str) -> str:
        return metric_title(self.definition(key), self.lang)

    def number(self, value: float, key: str) -> Cell:
        return Cell(numbers.number(value, self.definition(key).has_unit), value, key)

    def interval(self, estimate: Estimate, key: str) -> Cell:
        return Cell(numbers.interval(estimate, self.definition(key).has_unit), estimate, key)

    @property
    def has_intervals(self) -> bool:
        return any(
            not math.isnan(one.metrics[self.result.primary].low) for one in self.result.models.values()
        )

    @property
    def headline(self) -> list[str]:
        """The verdict's metric, and two that say most beside it."""
        present = [key for model in self.result.models.values() for key in model.metrics]
        wanted = dict.fromkeys([self.result.primary, *self.catalogue.headline, *present])
        return [key for key in wanted if key in present][:3]

    # Models

    @property
    def several(self) -> bool:
        return len(self.result.models) > 1

    def merit(self, model: ModelResult, key: str) -> float:
        """A model's value of a metric, with the sign that makes higher better."""
        return self.direction(key) * model.estimate(key).value

    def standing(self, name: str) -> Estimate:
        """A model's estimate of the figure that ranks the models."""
        model, key = self.result.models[name], self.result.ranked_by
        return model.on_new_rows(key) if self.result.decisive else model.estimate(key)

    @cached_property
    def ranked(self) -> list[str]:
        """The models from the best value of the figure that ranks them down. This order is no test."""
        sign = self.direction(self.result.ranked_by)
        merits = {name: sign * self.standing(name).value for name in self.result.models}
        return sorted(merits, key=lambda name: math.inf if math.isnan(merits[name]) else -merits[name])

    @cached_property
    def featured(self) -> dict[str, ModelResult]:
        """The models that tables show in detail: all of a few, or the leaders of many."""
        models = self.result.models
        if self.uncut or len(models) <= (8 if self.full else 4):
            return models
        return {name: models[name] for name in self.ranked[: 8 if self.full else 3]}

    def winner(self, test: Comparison) -> str | None:
        """The better of a pair of models, but only where the adjusted p says that they differ."""
        lead = self.direction(test.metric) * test.difference
        if not (test.p_adjusted < 1 - self.result.level and abs(lead) > 0):
            return None
        return test.a if lead > 0 else test.b

    # Tables

    @property
    def most_rows(self) -> int:
        return sys.maxsize if self.uncut else self.full_rows if self.full else 12

    def title(self, key: str, model: str) -> str:
        """The title of a table of one model, which names the model where there are several."""
        title = self.say(f"tables.title.{key}")
        return (
            say("tables.title.of_model", self.lang, title=title, model=plain(model))
            if self.several
            else title
        )

    def header(self, *columns: str) -> list[str]:
        return [self.say(f"tables.column.{key}") for key in columns]

    def cell(self, model: ModelResult | None, key: str) -> str:
        """A value with its interval. It is blank where the metric does not apply."""
        applies = model and (key in model.metrics or key in model.diagnostics)
        return self.interval(model.estimate(key), key) if model and applies else ""

    def cut_note(self, key: str, shown: int, total: int) -> list[str]:
        return [self.say(f"tables.cut.{key}", shown=shown, total=total)] if shown < total else []

    def restated_note(self, key: str) -> list[str]:
        """Under `prevalence=`, the note that says which of a table's figures are for that population."""
        share = self.result.prevalence
        entry = f"gate.population.{key}" if self.result.all_restated else f"tables.note.{key}_restated"
        return [self.say(entry, share=numbers.level(share))] if share is not None and has(entry) else []
