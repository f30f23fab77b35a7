"""Every column of one evaluation, validated, encoded and aligned."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from steelyard.messages import Message
from steelyard.rows.classes import Classes
from steelyard.rows.codes import factorize
from steelyard.rows.column import Array, Column, Floats, Label, TaskName
from steelyard.rows.dropping import Dropped, DroppedWeights, Usable
from steelyard.rows.dropping import Missing as Missing
from steelyard.rows.groups import Slicing, read_clusters, read_slicing
from steelyard.rows.inputs import Inputs
from steelyard.rows.logits import as_logits
from steelyard.rows.numbers import as_floats, as_numbers, holds_text, refuse
from steelyard.rows.observed import LabelSet, Observed, TableHeader, is_fractional
from steelyard.rows.periods import Unit
from steelyard.rows.predictions import Predictions
from steelyard.rows.probabilities import as_probabilities
from steelyard.rows.schema import Reading as Reading
from steelyard.rows.schema import Schema
from steelyard.rows.weights import UNWEIGHTED, Weights

Encoded = tuple[Array, dict[str, Predictions]]
# The options that give the cost of getting a row wrong, by the code of its class.
COSTS = ("cost_fp", "cost_fn")


@dataclass(frozen=True)
class Rows:
    """`truth` holds class codes (1 is positive in a binary task), or floats in regression.

    `kept` gives each row's index in the user's input where some were left out: the `dropped` ones with a
    missing value, and those that count for nothing. `dropped_by_class` counts the dropped rows by their true
    label, which may be that of no row that is left. It is empty for a regression. `time_blocks` numbers
    the long stretches of time that count as clusters for all the rows together. `costs` has any columns of
    costs, by option.
    """

    task: TaskName
    truth: Array
    classes: Classes | None
    models: dict[str, Predictions]
    weights: Weights = UNWEIGHTED
    clusters: Array | None = None
    costs: dict[str, Floats] = field(default_factory=dict)
    slicings: dict[str, Slicing] = field(default_factory=dict)
    dropped: int = 0
    kept: Array | None = None
    dropped_by_class: dict[Label, int] = field(default_factory=dict)
    dropped_weights: DroppedWeights = field(default_factory=dict)
    time_blocks: Array | None = None

    @property
    def count(self) -> int:
        return self.weights.count(len(self.truth))

    def take(self, rows: Array) -> "Rows":
        """Some of the rows, with the classes of all of them and no slices of their own."""
        return Rows(
            self.task,
            self.truth[rows],
            self.classes,
            {name: model.take(rows) for name, model in self.models.items()},
            self.weights.take(rows),
            None if self.clusters is None else self.clusters[rows],
            {option: costs[rows] for option, costs in self.costs.items()},
        )


# A code for each row, and the label of each code.
Factorized = tuple[Array, dict[int, Label]]


def factorize_labels(column: Column) -> Factorized:
    if not holds_text(column) and (column.categories is not None or column.values.dtype.kind == "f"):
        as_numbers(column)  # It refuses infinity.
    return factorize(column)


def _as_costs(column: Column) -> Floats:
    costs = as_floats(column)
    refuse(column, costs < 0, Message("negative value"), Message("A cost cannot be less than 0."))
    return costs


# How a task turns a batch into its truth and each model's output.
Encoder = Callable[["Batch", Schema], Encoded]


@dataclass(frozen=True)
class Batch:
    """Usable rows whose labels have been observed, and which any schema of all the batches can encode.

    `factorized` has the truth and each `pred`, unless they are surely quantities. `tables` has the checked
    values of each `proba`.
    """

    usable: Usable
    observed: Observed
    factorized: list[Factorized]
    tables: dict[str, Floats]
    lower_is_positive: bool = False

    @classmethod
    def of(cls, usable: Usable, reading: Reading) -> "Batch":
        columns = usable.columns
        outcomes, factorized = [columns.truth, *columns.pred.values()], []
        is_open = reading.leaves_task_open(bool(columns.score or columns.proba))
        if reading.names_matrices:
            label_sets = [LabelSet(column.name, [0, 1]) for column in outcomes]
        elif reading.names_quantities:  # Their values decide nothing, so one row is enough.
            label_sets = [LabelSet.of_labels(column.take(np.arange(1))) for column in outcomes]
        elif is_open and not any(map(holds_text, outcomes)) and any(map(is_fractional, outcomes)):
            label_sets = list(map(LabelSet.of_quantities, outcomes))
        else:
            factorized = list(map(factorize_labels, outcomes))
            label_sets = [
                LabelSet.of(column.name, labels.values())
                for column, (_, labels) in zip(outcomes, factorized, strict=True)
            ]
        checked = as_logits if columns.logits else as_probabilities
        tables = {name: checked(table) for name, table in columns.proba.items() if factorized}
        headers = {name: TableHeader.of(table, columns.logits) for name, table in columns.proba.items()}
        truth, preds = label_sets[0], dict(zip(columns.pred, label_sets[1:], strict=True))
        observed = Observed(
            usable.weights.count(len(columns.truth)), truth, preds, headers, bool(columns.score)
        )
        return cls(usable, observed, factorized, tables, reading.lower_is_positive)

    @property
    def columns(self) -> Inputs:
        return self.usable.columns

    @property
    def dropped(self) -> Dropped:
        """The dropped rows, which are counted by class only if there may be classes."""
        return self.usable.dropped if self.factorized else self.usable.dropped.without_classes()

    def encoded(self, schema: Schema, encode: Encoder) -> Rows:
        """The truth, the models' outputs and the weights."""
        truth, models = encode(self, schema)
        return Rows(schema.task, truth, schema.classes, models, self.usable.weights)

    def with_costs(self, rows: Rows) -> Rows:
        """The encoded rows with the cost of each one's error, where a column gives it."""
        extras = self.columns.extras
        return replace(
            rows, costs={option: _as_costs(extras[option]) for option in COSTS if option in extras}
        )

    def as_all_rows(self, schema: Schema, encode: Encoder, unit: Unit | None = None) -> Rows:
        """Encoded with what only all the rows together can have: slices, clusters and their places."""
        columns, weights, kept, dropped = self.usable
        cluster = columns.extras.get("cluster")
        return replace(
            self.with_costs(self.encoded(schema, encode)),
            clusters=None if cluster is None else read_clusters(cluster),
            slicings={
                title: read_slicing(column, weights.frequency, title, unit)
                for title, column in columns.by.items()
            },
            dropped=dropped.rows,
            dropped_by_class=dropped.by_class if schema.coding else {},
            dropped_weights=dropped.weights,
            kept=kept,
        )
