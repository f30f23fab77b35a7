"""From one batch to a partial summary. Only the faults that no further rows could mend are refused here."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from steelyard.batches.categories import with_used_categories
from steelyard.batches.hashing import hashed_ids, lowest_hashes
from steelyard.batches.in_memory import summarize_rows
from steelyard.batches.joint_rows import collapsed_copy, joint_rows_of
from steelyard.batches.partial import (
    Coding,
    GroupId,
    GroupSummary,
    PartialSummary,
    QuartilesNeededError,
    RankingId,
    SliceValue,
    SummaryKind,
    coding_in,
    summary_kind,
)
from steelyard.batches.rankings import merge_rankings
from steelyard.batches.setup import Setup
from steelyard.errors import InputError
from steelyard.limits import MAX_CLASSES, MAX_SLICES
from steelyard.messages import Message
from steelyard.rows.classes import Classes, positive_class
from steelyard.rows.column import Array, Column, Label
from steelyard.rows.crossing import single_columns
from steelyard.rows.dates import read_dates
from steelyard.rows.dropping import Usable
from steelyard.rows.groups import Slicing, combinations, declared_order, distinct_values, has_more_numbers
from steelyard.rows.inputs import Inputs
from steelyard.rows.observed import Observed
from steelyard.rows.periods import TIME, group_keys
from steelyard.rows.quartiles import MOST_UNCUT_NUMBERS
from steelyard.rows.rows import Batch, Rows
from steelyard.rows.schema import QUANTITIES, Reading, Schema, infer_schema, named_labels
from steelyard.rows.scores import check_fit_floats
from steelyard.tasks.registry import TASKS


class EncodedBatch(NamedTuple):
    """A batch that passed every check: its rows for each kind of summary, and the rows of each slice."""

    observed: Observed
    nominal: dict[str, list[Label]]
    kinds: dict[SummaryKind, Rows]
    slices: dict[str, dict[SliceValue, Array]]
    usable: Usable

    @classmethod
    def of(cls, batch: Batch, setup: Setup) -> "EncodedBatch":
        for column in batch.columns.score.values():
            check_fit_floats(column, Message("in batches, with `bins=` or on rows that are read in blocks"))
        kinds = {
            summary_kind(schema): batch.with_costs(batch.encoded(schema, TASKS[schema.task].encode))
            for schema in _schemas(batch.observed, setup)
        }
        by = _by_columns(batch.columns, setup)
        nominal = {
            title: order for title, column in by.items() if (order := declared_order(column)) is not None
        }
        slices = {title: _members(title, by, setup) for title in setup.by}
        if setup.time is not None:
            slices[TIME] = _by_date(batch.columns.extras["time"], setup)
        return cls(batch.observed.bounded(False), nominal, kinds, slices, batch.usable)

    @property
    def coding(self) -> Coding:
        return next((rows.classes.labels for rows in self.kinds.values() if rows.classes), ())

    def summarized(self, setup: Setup) -> PartialSummary:
        cluster = self.usable.columns.extras.get("cluster")
        joint_rows = None
        if setup.keeps_joint_rows:
            joint_rows = (collapsed_copy(joint_rows_of(self.usable, self.slices, setup)),)
        partial = PartialSummary(
            self.observed,
            self.nominal,
            self.coding,
            joint_rows=joint_rows,
            cluster_hashes=None if cluster is None else lowest_hashes([hashed_ids(cluster)]),
        )
        for kind, rows in self.kinds.items():
            try:
                _add_group(partial, GroupId(kind), rows, setup)
            except InputError:
                if kind == "classes" or len(self.kinds) == 1:
                    raise
                # These whole numbers may be classes after all, and a function of classes may fail on floats.
                setup = replace(
                    setup, row_values=[each for each in setup.row_values if each.key not in setup.own]
                )
                _add_group(partial, GroupId(kind), rows, setup)
            for by, members in self.slices.items():
                for value, part in members.items():
                    _add_group(partial, GroupId(kind, by, value), rows.take(part), setup)
        return partial


def with_dates(columns: Inputs, setup: Setup) -> Inputs:
    """The columns with one label a row, and with the dates of `time=` read."""
    columns = setup.reading.one_label_a_row(columns)
    if setup.time is None:
        return columns
    return replace(columns, extras=columns.extras | {"time": read_dates(columns.extras["time"])})


def joint_rows_of_batch(columns: Inputs, setup: Setup, titles: list[str]) -> Iterator[Inputs]:
    """The joint rows of a batch that is read again, with these `by` columns, unless it has no usable row."""
    usable = setup.reading.usable(with_dates(columns, setup), may_be_empty=True)
    if len(usable.columns.truth):
        by = _by_columns(usable.columns, setup) if titles else {}
        yield joint_rows_of(usable, {title: _members(title, by, setup) for title in titles}, setup)


def _by_columns(columns: Inputs, setup: Setup) -> dict[str, Column]:
    quartiles = {} if setup.earlier is None else setup.earlier.quartiles
    return {
        key: quartiles[key].cut(column) if key in quartiles else column
        for key, column in single_columns(columns.by).items()
    }


def _schemas(observed: Observed, setup: Setup) -> list[Schema]:
    """The schemas to summarize a batch under, while later ones can still change the task and the classes."""
    reading, earlier = setup.reading, setup.earlier
    if earlier is not None and earlier.schema is not None:
        return [earlier.schema]
    if reading.names_quantities or reading.names_matrices:
        return [infer_schema(observed, reading)]
    if observed.tables:
        try:
            return [_with_tables(observed, reading)]
        except InputError:
            if earlier is None:
                raise
            return []  # The labels of all the rows may show whose each column is, or else the real fault.
    if not (reading.leaves_task_open(observed.scored) and observed.is_numeric):
        return [_provisional(observed, reading)]
    if observed.has_fraction or len(observed.labels) > MAX_CLASSES:
        return [QUANTITIES]
    return [_provisional(observed, reading), *([QUANTITIES] if earlier is None else [])]


def _with_tables(observed: Observed, reading: Reading) -> Schema:
    """Numbered columns of `proba` are taken for the classes 0 to K-1 until the labels say otherwise."""
    numbers = range(len(next(iter(observed.tables.values())).headers))
    numbered = all(table.is_numbered for table in observed.tables.values())
    if reading.labels is None and numbered and len(numbers) > 2 and set(observed.labels) <= set(numbers):
        reading = replace(reading, labels=numbers)
    return infer_schema(observed, reading)


def _provisional(observed: Observed, reading: Reading) -> Schema:
    """A schema with the batch's own labels as the classes. Merging recodes them."""
    labels = observed.labels
    # A score may be a confidence, but two labels do not show that: it is ranked until there are three.
    scored = observed.scored and not (
        len(labels) > 2 and reading.takes_score_as_confidence(observed, len(labels))
    )
    if len(labels) > (2 if scored else MAX_CLASSES):
        return infer_schema(observed, reading)  # It says why these cannot be the classes.
    named, positive = named_labels(observed, reading, complete=False), None
    if scored:
        # Losses that are summed before binning need the true positive class at code 1.
        wanted = positive_class(named, reading.positive)
        labels = sorted([*labels, f"not {labels[0]}"][:2], key=lambda label: label == wanted)
        positive = labels[1]
    return Schema.of_classes(Classes(labels, list(map(str, labels)), list(range(len(labels))), positive))


def _members(by: str, columns: dict[str, Column], setup: Setup) -> dict[SliceValue, Array]:
    """The rows with each value. Numbers are not cut at their quartiles until all of them are known."""
    # Where rows can be read again, finding the quartiles first is quicker than a group for each number.
    most = MAX_SLICES if setup.earlier is None else MOST_UNCUT_NUMBERS
    keys = setup.columns_of(by).values()
    for key in keys:
        if has_more_numbers(columns[key], most):
            raise QuartilesNeededError(key)
    parts = [distinct_values(columns[key]) for key in keys]
    codes, values = combinations(by, parts) if by in setup.crossed else parts[0]
    members = Slicing(codes, list(map(str, range(len(values))))).members()
    return dict(zip(values, members.values(), strict=True))


def _by_date(time: Column, setup: Setup) -> dict[SliceValue, Array]:
    """The rows of each group of dates, under one of its keys."""
    time = with_used_categories(time)
    groups, firsts = group_keys(np.array(time.categories), setup.reading.period, time.name, whole=False)
    members = Slicing(groups.take(time.values), list(map(str, firsts))).members()
    return dict(zip(firsts, members.values(), strict=True))


def _add_group(partial: PartialSummary, group: GroupId, rows: Rows, setup: Setup) -> None:
    models, classes = {}, len(coding_in(group.kind, partial.coding))
    for name, model in summarize_rows(rows, setup.row_values, for_plots=group.by is None).models.items():
        if setup.bins is not None and model.scores_are_probabilities:
            model = replace(model, probabilities=model.statistics(None, True).probabilities)
        for column, ranking in enumerate(model.rankings):
            own = [(np.arange(classes), ranking)]
            partial.rankings[RankingId(group, name, column)] = merge_rankings(own, classes, setup.bins)
        models[name] = replace(model, rankings=[])
    partial.groups[group] = GroupSummary(rows.count, models)
