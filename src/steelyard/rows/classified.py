"""The columns of a classification, with every label as the code of its class."""

from steelyard.rows.classes import Classes
from steelyard.rows.codes import factorize, recode
from steelyard.rows.column import Array, Column, Floats, Label
from steelyard.rows.inputs import Inputs
from steelyard.rows.numbers import as_numbers, float_type, holds_text
from steelyard.rows.predictions import Predictions
from steelyard.rows.schema import Schema
from steelyard.rows.scores import Scores, read_scores

# A code for each row, and the label of each code.
Factorized = tuple[Array, dict[int, Label]]


def factorize_labels(column: Column) -> Factorized:
    if not holds_text(column) and (column.categories is not None or column.values.dtype.kind == "f"):
        as_numbers(column)  # It refuses infinity.
    return factorize(column)


def encode_classified(
    columns: Inputs, factorized: list[Factorized], tables: dict[str, Floats], schema: Schema
) -> tuple[Array, dict[str, Predictions]]:
    """The truth's class codes and each model's output. `factorized` has the truth and then each `pred`."""
    classes = schema.classes
    assert classes is not None
    truth, *predicted = (recode(codes, labels, classes.code_of) for codes, labels in factorized)
    preds = dict(zip(columns.pred, predicted, strict=True))
    scores = {name: read_scores(column) for name, column in columns.score.items()}
    probas = {name: _by_code(table, schema.table_labels[name], classes) for name, table in tables.items()}
    if classes.positive is not None and probas:  # With two classes, the positive one's column is a score.
        # It keeps a narrow float's type, so that it meets a threshold as the same `score=` would.
        types = {name: float_type(column.values.dtype) for name, column in columns.proba.items()}
        scores = {name: Scores(table[:, 1].astype(types[name])) for name, table in probas.items()}
        probas = {}
    models, tie_order = {}, _tie_order(classes) if probas else None
    for name in columns.models:
        score, approximate = scores.get(name, (None, False))
        models[name] = Predictions(preds.get(name), score, probas.get(name), tie_order, approximate)
    return truth, models


def _tie_order(classes: Classes) -> list[int] | None:
    """A tie goes to the label that sorts first, as in scikit-learn, however `labels=` orders the display."""
    by_label = sorted(range(len(classes.labels)), key=lambda code: _sort_key(classes.labels[code]))
    return None if by_label == sorted(by_label) else by_label


def _sort_key(label: Label) -> tuple[bool, Label]:
    return isinstance(label, str), label


def _by_code(table: Floats, labels: list[Label], classes: Classes) -> Floats:
    """The table, whose columns have these labels, with its columns in the order of the class codes."""
    if labels == classes.labels:
        return table
    column_of = {label: place for place, label in enumerate(labels)}
    return table[:, [column_of[label] for label in classes.labels]]
