"""Once every batch is in: from the groups and class codes of the batches to those of the report."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import cast

from steelyard.batches.partial import (
    Coding,
    GroupId,
    PartialSummary,
    RankingId,
    SliceValue,
    summary_kind,
)
from steelyard.batches.setup import Setup
from steelyard.errors import InputError
from steelyard.rows.column import Label
from steelyard.rows.crossing import crossed_name
from steelyard.rows.periods import TIME
from steelyard.rows.probabilities import no_confidence
from steelyard.rows.schema import Schema
from steelyard.rows.slice_names import is_banded, slice_names
from steelyard.summaries.blocks import Blocks, GroupBlocks
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.ranks import Ranking
from steelyard.summaries.summaries import Summaries
from steelyard.summaries.timeline import Timeline
from steelyard.tasks.registry import TASKS


def mismatch(partial: PartialSummary, schema: Schema) -> InputError | None:
    """Why the batches were not summarized as the schema of all of them needs, or None where they were."""
    if partial.observed.tables and schema.classes and schema.classes.labels != list(partial.coding):
        return InputError(
            "The batches did not show which class each column of `proba=` stands for. "
            "Give every batch all the classes, in the columns' order, in `labels=`."
        )
    if summary_kind(schema) not in partial.kinds:
        return InputError(
            "Together the batches make a {task} task, though some alone do not. Summarize each with "
            '`task="{task}"`.',
            task=schema.task,
        )
    return None


@dataclass(frozen=True)
class Arrangement:
    """The report's class codes, and the report's group for each group of the batches.

    A slice of the report has its name as its value. `groups` is in the report's order, from the whole on.
    `banded` names, for each `by`, its columns that were cut into bands.
    """

    coding: Coding
    groups: dict[GroupId, GroupId]
    banded: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(
        cls, partial: PartialSummary, schema: Schema, setup: Setup, timeline: Timeline | None
    ) -> "Arrangement":
        if error := mismatch(partial, schema):
            raise error
        kind = summary_kind(schema)
        groups, banded = {GroupId(kind): GroupId(kind)}, {}
        for by in setup.by:
            names, banded[by] = _named_slices(partial.slice_sizes(kind, by), partial, setup, by)
            groups |= {GroupId(kind, by, value): GroupId(kind, by, name) for value, name in names.items()}
        if timeline is not None:
            periods = [(timeline.name_of_key[cast(int, key)], key) for key in partial.slice_sizes(kind, TIME)]
            groups |= {GroupId(kind, TIME, key): GroupId(kind, TIME, name) for name, key in periods}
        return cls(schema.coding or (), groups, banded)

    def ranking(self, ranking: RankingId) -> RankingId | None:
        """The report's ranking that one of the batches' belongs to, or None for one of the other kind."""
        return ranking._replace(group=self.groups[ranking.group]) if ranking.group in self.groups else None

    def assemble(
        self,
        partial: PartialSummary,
        rankings: Mapping[RankingId, Ranking],
        schema: Schema,
        setup: Setup,
        source: Blocks | None,
    ) -> Summaries:
        """The summaries of a report, from a partial summary and rankings that have its groups and codes."""
        columns = 1 + max((ranking.column for ranking in rankings), default=-1)
        as_confidence = bool(setup.score) and schema.score_is_confidence
        columns = 0 if as_confidence else columns
        for name in setup.score if as_confidence else ():
            if partial.groups[GroupId("classes")].models[name].confidence is None:
                raise no_confidence(name)

        of_whole = partial.groups[GroupId(summary_kind(schema))].models

        def summaries(group: GroupId) -> Summaries:
            rows, parts = partial.groups[group]
            parts = {name: _with_columns_of(part, of_whole[name]) for name, part in parts.items()}
            if as_confidence:  # Batches of two labels took it for the score of a positive class too.
                parts = {name: replace(part, probabilities=None) for name, part in parts.items()}
            place = None if group.by is None else (group.by, str(group.value))
            blocks = None if source is None else GroupBlocks(source, place, rows)
            models = {
                name: replace(
                    TASKS[schema.task].summary_type(**vars(parts[name])),
                    task=schema.task,
                    blocks=blocks,
                    rankings=[rankings[RankingId(group, name, column)] for column in range(columns)],
                )
                for name in setup.models
            }
            return Summaries(schema.task, schema.classes, rows, models, weighted=setup.weighted)

        whole, *groups = dict.fromkeys(self.groups.values())
        slices = {
            by: {str(group.value): summaries(group) for group in groups if group.by == by} for by in setup.by
        }
        periods = {str(group.value): summaries(group) for group in groups if group.by == TIME}
        return replace(summaries(whole), periods=periods, slices=slices, banded=self.banded)


def _with_columns_of(part: ModelSummary, whole: ModelSummary) -> ModelSummary:
    """A group's rows may come from batches that lacked some of the labels."""
    if part.kept is None or whole.kept is None:
        return part
    return replace(part, kept=part.kept.with_headers(whole.kept.headers))


def _named_slices(
    sizes: Mapping[SliceValue, int], partial: PartialSummary, setup: Setup, by: str
) -> tuple[dict[SliceValue, str], list[str]]:
    """The name of each value's slice in the slices' order, and the columns that are cut into bands."""
    values = {value: value if isinstance(value, tuple) else (value,) for value in sizes}
    cut_before = {} if setup.earlier is None else setup.earlier.quartiles
    named: dict[SliceValue, list[tuple[int, str]]] = {value: [] for value in sizes}
    banded = []
    for at, (column, key) in enumerate(setup.columns_of(by).items()):
        own = Counter[Label]()
        for value, size in sizes.items():
            own[values[value][at]] += size
        names = slice_names(own, partial.nominal.get(key), setup.reading.period)
        place = {name: code for code, name in enumerate(dict.fromkeys(names.values()))}
        for value, parts in named.items():
            name = names[values[value][at]]
            parts.append((place[name], name))
        if key in cut_before or is_banded(own, partial.nominal.get(key)):
            banded.append(column)
    join = crossed_name if by in setup.crossed else "".join
    in_order = sorted(named, key=named.__getitem__)
    return {value: join([name for _, name in named[value]]) for value in in_order}, banded
