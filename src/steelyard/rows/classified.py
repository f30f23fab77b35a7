"""The columns of a classification, with every label as the code of its class."""

from dataclasses import replace

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.classes import Classes, Labels, choose_classes, listed_labels, seen_labels
from steelyard.rows.codes import factorize, recode
from steelyard.rows.column import Array, Column, Floats, Label, Task
from steelyard.rows.inputs import Inputs
from steelyard.rows.numbers import as_numbers, holds_text
from steelyard.rows.predictions import Predictions
from steelyard.rows.probabilities import as_probabilities, column_labels, names_any
from steelyard.rows.scores import Scores, read_scores
from steelyard.rows.task import check_not_scores, is_fractional


def read_classified(
    columns: Inputs, task: Task | None, labels: Labels | None, positive: Label | None
) -> tuple[Array, Classes, dict[str, Predictions]]:
    """The truth's codes, the classes, and each model's output."""
    labelled, listed = [columns.truth, *columns.pred.values()], labels is not None
    _check_labels(labelled, declared=listed or task is not None)
    coded = [factorize(column) for column in labelled]
    by_column = [(column.name, found.values()) for column, (_, found) in zip(labelled, coded, strict=True)]
    seen = seen_labels(by_column, listed)
    named = _named_as_spelled(seen) if labels is None else listed_labels(labels, seen)
    tables = {name: as_probabilities(table) for name, table in columns.proba.items()}
    named, owners = _match_tables(columns.proba, named, listed)
    classes = choose_classes(named, positive, task, bool(columns.score))
    classes = replace(classes, declared=listed or bool(tables))

    truth, *predicted = (recode(codes, found, classes.code_of) for codes, found in coded)
    preds = dict(zip(columns.pred, predicted, strict=True))
    scores = {name: read_scores(column) for name, column in columns.score.items()}
    probas = {name: _by_code(table, owners[name], classes) for name, table in tables.items()}
    if classes.positive is not None and probas:  # The positive class's column says it all.
        scores = {name: Scores(np.ascontiguousarray(table[:, 1])) for name, table in probas.items()}
        probas = {}
    models, tie_order = {}, _tie_order(classes) if probas else None
    for name in columns.models:
        score, approximate = scores.get(name, (None, False))
        models[name] = Predictions(preds.get(name), score, probas.get(name), tie_order, approximate)
    return truth, classes, models


def _tie_order(classes: Classes) -> list[int] | None:
    """A tie goes to the label that sorts first, as in scikit-learn, however `labels=` orders the display."""
    by_label = sorted(range(len(classes.labels)), key=lambda code: _sort_key(classes.labels[code]))
    return None if by_label == sorted(by_label) else by_label


def _sort_key(label: Label) -> tuple[bool, Label]:
    return isinstance(label, str), label


def _check_labels(columns: list[Column], declared: bool) -> None:
    """A truth of fractions holds classes only where the user has `declared` so."""
    truth, *predictions = columns
    for column in columns:
        if not holds_text(column) and (column.categories is not None or column.values.dtype.kind == "f"):
            as_numbers(column)  # It refuses infinity.
    if not is_fractional(truth):
        check_not_scores(predictions)
    elif not declared:
        raise InputError(
            f"{truth.name} holds fractions, which are no classes. For regression, pass the predictions as "
            "`pred=`. Or were the truth and the score swapped?"
        )


def _named_as_spelled(labels: list[Label]) -> dict[Label, str]:
    return {label: str(label) for label in labels}


def _match_tables(
    tables: dict[str, Column], named: dict[Label, str], listed: bool
) -> tuple[dict[Label, str], dict[str, list[Label]]]:
    """The labels, with those that only the first table's columns name, and each table's label by column."""
    first = next(iter(named))
    if tables and not listed and len(named) == 1 and first in (0, 1):  # 0/1 data always has both classes.
        named = _named_as_spelled([type(first)(0), type(first)(1)])
    owners: dict[str, list[Label]] = {}
    for name, table in tables.items():
        owners[name] = _owners(table, named, listed or bool(owners))
        if len(owners[name]) > len(named):
            named = _named_as_spelled(sorted(owners[name]))
    return named, owners


def _owners(table: Column, named: dict[Label, str], listed: bool) -> list[Label]:
    """The label of each column, which may be named after the labels or after their display names."""
    label_of: dict[Label, Label] = {name: label for label, name in named.items()}
    if names_any(table, list(named)) or not names_any(table, list(label_of)):
        return column_labels(table, list(named), listed)
    return [label_of[name] for name in column_labels(table, list(label_of), listed)]


def _by_code(table: Floats, owners: list[Label], classes: Classes) -> Floats:
    if owners == classes.labels:
        return table
    column_of = {label: place for place, label in enumerate(owners)}
    return table[:, [column_of[label] for label in classes.labels]]
