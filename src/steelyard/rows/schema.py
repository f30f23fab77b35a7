"""Schema inference: the task and the classes, as a pure function of the observed labels and the options."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np

from steelyard.errors import InputError, check_choice
from steelyard.rows.classes import Classes, Labels, choose_classes, listed_labels, seen_labels, tidy
from steelyard.rows.column import TASKS_WITHOUT_TRUTH, Label, TaskName
from steelyard.rows.dropping import Missing, Usable, usable_unless_ignored
from steelyard.rows.inputs import Inputs
from steelyard.rows.logits import USUAL_PADDING
from steelyard.rows.names import untyped
from steelyard.rows.observed import Observed, TableHeader, sorted_labels
from steelyard.rows.one_hot import without_one_hot
from steelyard.rows.periods import Unit
from steelyard.rows.probabilities import column_labels, names_any, unknown_first_label
from steelyard.rows.scalars import is_sequence, plain
from steelyard.rows.task import check_not_scores, check_one_coding, holds_quantities
from steelyard.rows.tokens import one_token_a_row


@dataclass(frozen=True)
class Reading:
    """The options that say how to read the columns."""

    task: TaskName | None = None
    labels: Labels | None = None
    positive: Label | None = None
    missing: Missing = "error"
    period: Unit | None = None
    ignore: Any = None
    """A label of the truth, or several, that marks rows to leave out."""
    lower_is_positive: bool = False

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> "Reading":
        return cls(**{key: options[key] for key in vars(cls()) if options.get(key) is not None})

    @property
    def names_classes(self) -> bool:
        return self.labels is not None or self.positive is not None

    @property
    def names_quantities(self) -> bool:
        return self.task == "regression" or not self.has_truth

    @property
    def has_truth(self) -> bool:
        return self.task not in TASKS_WITHOUT_TRUTH

    def for_task(self, inputs: Inputs) -> Inputs:
        """The inputs, marked as having no truth where the task has none. Such a task takes only scores."""
        if self.lower_is_positive and (inputs.proba or not inputs.score):
            raise InputError("`lower_is_positive=` is for `score=`, and for no other output. Leave it out.")
        if self.has_truth:
            return inputs
        given = {
            "truth": inputs.truth,
            "labels": self.labels,
            "positive": self.positive,
            "ignore": self.ignore,
        }
        given |= {"pred": inputs.pred or None, "logits" if inputs.logits else "proba": inputs.proba or None}
        if unfit := [option for option, value in given.items() if value is not None]:
            raise InputError(
                "The {task} task has no truth, so it takes `score=` and no `{unfit}=`.",
                task=self.task,
                unfit=unfit[0],
            )
        return replace(inputs, has_truth=False)

    @property
    def names_matrices(self) -> bool:
        """Whether the truth and the outputs have a column for each label, and so no classes to infer."""
        return self.task in ("multilabel",)

    def leaves_task_open(self, ranked: bool) -> bool:
        """Whether only the values can tell the task. `ranked` says that a model has scores or `proba`."""
        return self.task is None and not (ranked or self.names_classes)

    def takes_score_as_confidence(self, observed: Observed, classes: int) -> bool:
        """Whether a score beside predicted labels is the confidence in them, as no class can be positive."""
        if not (observed.scored and observed.preds) or self.positive is not None:
            return False
        return self.task == "multiclass" or (self.task is None and classes > 2)

    @cached_property
    def ignored(self) -> list[Label]:
        """The labels of `ignore`, in order."""
        given = [] if self.ignore is None else self.ignore
        several = given if is_sequence(given) else [given]
        labels = [None if is_sequence(each) else plain(each) for each in several]
        if any(label is None or label in (math.inf, -math.inf) for label in labels):
            raise InputError(
                "`ignore=` takes a label of the truth, such as -100, or a list of them, not {given!r}. To "
                'leave out rows with a missing value, pass `missing="drop"`.',
                given=given,
            )
        return sorted_labels(tidy(untyped(label)) for label in labels if label is not None)

    def one_label_a_row(self, columns: Inputs) -> Inputs:
        """The inputs with a row for each token of a batch of sequences, and labels for one-hot matrices."""
        if self.names_matrices:
            return columns
        return without_one_hot(one_token_a_row(columns, self.task, self.ignored), self.task, self.labels)

    def usable(self, columns: Inputs, may_be_empty: bool = False) -> Usable:
        """The rows to evaluate, of inputs that have one label a row."""
        return usable_unless_ignored(columns, self.missing, self.ignored, may_be_empty)

    def __post_init__(self) -> None:
        if self.task is not None:
            check_choice("task", self.task, get_args(TaskName))
        if not isinstance(self.lower_is_positive, bool | np.bool_):
            raise InputError(
                "`lower_is_positive=` is True or False, not {given!r}.", given=self.lower_is_positive
            )
        check_choice("missing", self.missing, get_args(Missing))
        if self.period is not None:
            check_choice("period", self.period, get_args(Unit))
        if isinstance(self.positive, Collection) and not isinstance(self.positive, str | bytes):
            raise InputError("`positive=` is one label: the class to find.")
        for option, is_given in {"positive": self.positive is not None, "ignore": self.ignored}.items():
            if is_given and self.names_matrices:
                raise InputError(
                    "`{option}=` names a class, and a {task} task has none. Leave it out.",
                    option=option,
                    task=self.task,
                )


@dataclass(frozen=True)
class Schema:
    """The task, its classes if it has any, and for each model's `proba` the label of each column.

    A task whose truth is a matrix `keeps_rows` as its summary, and `column_labels` is its `labels=`.
    """

    task: TaskName
    classes: Classes | None = None
    table_labels: dict[str, list[Label]] = field(default_factory=dict)
    keeps_rows: bool = False
    column_labels: Labels | None = None

    @property
    def coding(self) -> list[Label]:
        """The label of each class code. Quantities have none."""
        return [] if self.classes is None else self.classes.labels

    @property
    def score_is_confidence(self) -> bool:
        """Whether any score is the confidence in a predicted class, as no class is the positive one."""
        return self.classes is not None and self.classes.positive is None

    @classmethod
    def of_classes(cls, classes: Classes, table_labels: dict[str, list[Label]] | None = None) -> "Schema":
        return cls("multiclass" if classes.positive is None else "binary", classes, table_labels or {})


QUANTITIES = Schema("regression")


def infer_schema(observed: Observed, reading: Reading) -> Schema:
    """The schema of the rows that were observed, whether they came at once or in batches."""
    schema = _schema(observed, reading)
    if reading.lower_is_positive and (schema.task != "binary" or observed.tables or not observed.scored):
        raise InputError("`lower_is_positive=` needs two classes and the `score=` of the positive one.")
    return schema


def _schema(observed: Observed, reading: Reading) -> Schema:
    if reading.task is not None and reading.names_matrices:
        return Schema(reading.task, keeps_rows=True, column_labels=reading.labels)
    ranked = observed.scored or bool(observed.tables)
    if reading.task is not None and not reading.has_truth:
        return Schema(reading.task)
    if reading.names_quantities:
        if ranked or reading.names_classes:
            raise InputError(
                "Regression takes `pred=`, and no `score=`, `proba=`, `logits=`, `labels=` or `positive=`."
            )
        return QUANTITIES
    if reading.leaves_task_open(ranked) and holds_quantities(observed.truth, [*observed.preds.values()]):
        return QUANTITIES
    listed = reading.labels is not None
    named = named_labels(observed, reading, complete=True)
    if not (listed or observed.tables or reading.task == "multiclass"):
        for predicted in observed.preds.values():
            check_one_coding(observed.truth, predicted, observed.rows)
    # A single logit is that of the positive class, as a score is.
    tables = {name: each for name, each in observed.tables.items() if not each.is_one_logit}
    named = named if listed else _with_indexed(tables, named, observed.truth.labels)
    named, table_labels = _match_tables(tables, named, listed)
    # A binary model may predict a third label, such as "unsure", so only the true classes count.
    true_classes = len(named if listed else observed.truth.labels)
    scored = observed.scored and not reading.takes_score_as_confidence(observed, true_classes)
    classes = choose_classes(named, reading.positive, reading.task, scored or tables != observed.tables)
    return Schema.of_classes(
        replace(classes, declared=listed or bool(observed.tables), listed=listed), table_labels
    )


def named_labels(observed: Observed, reading: Reading, complete: bool) -> dict[Label, str]:
    """The labels in display order, with their display names.

    Unless the rows are `complete`, only the faults that no further rows could mend are refused.
    """
    truth, listed = observed.truth, reading.labels is not None
    if truth.has_fraction and not listed and reading.task is None:
        raise InputError(
            "{truth} holds fractions, which are no classes. For regression, pass the predictions as "
            "`pred=`. Or were the truth and the score swapped?",
            truth=truth.name,
        )
    if not truth.has_fraction:
        check_not_scores([*observed.preds.values()])
    seen = seen_labels([(column.name, column.labels) for column in observed.columns], listed or not complete)
    return _named_as_spelled(seen) if reading.labels is None else listed_labels(reading.labels, seen)


def _named_as_spelled(labels: list[Label]) -> dict[Label, str]:
    return {label: str(label) for label in labels}


def _with_indexed(
    tables: dict[str, TableHeader], named: dict[Label, str], truth: list[Label]
) -> dict[Label, str]:
    """Labels from 0 up index the unnamed columns of logits, which may have classes that no row has.

    Only a 0 in the `truth` shows that its labels are not counted from 1.
    """
    for table in tables.values():
        if table.in_logits and USUAL_PADDING in named:
            raise InputError(
                "The labels include {usual_padding}, which usually marks padding. Leave those rows out with "
                "`ignore={usual_padding}`. If it is a class, list every class in `labels=`.",
                usual_padding=USUAL_PADDING,
            )
        places = range(len(table.headers))
        if table.in_logits and table.is_numbered and len(places) > 2 and named.keys() <= set(places):
            if 0 not in truth:
                raise unknown_first_label(table.name, len(places))
            return _named_as_spelled(list(places))
    return named


def _match_tables(
    tables: dict[str, TableHeader], named: dict[Label, str], listed: bool
) -> tuple[dict[Label, str], dict[str, list[Label]]]:
    """The labels, with those that only the first table's columns name, and each table's label by column."""
    first = next(iter(named))
    if tables and not listed and len(named) == 1 and first in (0, 1):  # 0/1 data always has both classes.
        named = _named_as_spelled([type(first)(0), type(first)(1)])
    by_table: dict[str, list[Label]] = {}
    for name, table in tables.items():
        by_table[name] = _table_labels(table, named, listed or bool(by_table))
        if len(by_table[name]) > len(named):
            named = _named_as_spelled(sorted(by_table[name]))
    return named, by_table


def _table_labels(table: TableHeader, named: dict[Label, str], listed: bool) -> list[Label]:
    """The label of each column, which may be named after the labels or after their display names."""
    label_of: dict[Label, Label] = {name: label for label, name in named.items()}
    if table.is_numbered or names_any(table, list(named)) or not names_any(table, list(label_of)):
        return column_labels(table, list(named), listed)
    return [label_of[name] for name in column_labels(table, list(label_of), listed)]
