"""The columns of a classification, with every label as the code of its class."""

from dataclasses import replace
from typing import Any

from steelyard.rows.classes import Classes
from steelyard.rows.codes import recode
from steelyard.rows.column import Array, Column, Floats, Label
from steelyard.rows.logits import check_truth_unmasked, positive_logit, sigmoid
from steelyard.rows.numbers import float_type
from steelyard.rows.predictions import Predictions
from steelyard.rows.probabilities import as_confidence, no_confidence
from steelyard.rows.rows import Batch, Encoded, Rows
from steelyard.rows.schema import Schema
from steelyard.rows.scores import read_scores
from steelyard.summaries.confidence import confidence_sums
from steelyard.summaries.confusion import Confusion


def encode_classified(batch: Batch, schema: Schema) -> Encoded:
    """The truth's class codes and each model's output."""
    columns, factorized, tables = batch.columns, batch.factorized, batch.tables
    classes = schema.classes
    assert classes is not None
    truth, *predicted = (recode(codes, labels, classes.code_of) for codes, labels in factorized)
    preds = dict(zip(columns.pred, predicted, strict=True))
    models = {}
    for name in columns.models:
        if name in tables:
            table, column = tables[name], columns.proba[name]
            if name in schema.table_labels:  # A single logit has no label of its own.
                table = _by_code(table, schema.table_labels[name], classes)
                if columns.logits:
                    check_truth_unmasked(column, table, truth)
            model = _of_table(table, column, classes, columns.logits)
        elif name in columns.score:
            model = _of_score(name, columns.score[name], classes, name in preds, batch.lower_is_positive)
        else:
            model = Predictions()
        models[name] = replace(model, pred=preds.get(name))
    return truth, models


def _of_table(table: Array, column: Column, classes: Classes, in_logits: bool) -> Predictions:
    """Read a table of probabilities or logits. With a positive class, its probability is the score."""
    if classes.positive is None:
        return Predictions(table=table, tie_order=tie_order(classes.labels), in_logits=in_logits)
    if in_logits:
        logit = positive_logit(table)
        return Predictions(score=sigmoid(logit), logit=logit)
    # It keeps a narrow float's type, so that it meets a threshold as the same `score=` would.
    return Predictions(score=table[:, 1].astype(float_type(column.values.dtype)))


def _of_score(
    name: str, column: Column, classes: Classes, has_pred: bool, lower_is_positive: bool
) -> Predictions:
    """Read a column of scores. Without a positive class, they are the confidence in the predicted class.

    A batch of two classes is read both ways, since later batches may bring more classes.
    """
    confidence = (
        as_confidence(column)
        if has_pred and not (classes.declared and classes.positive is not None)
        else None
    )
    if classes.positive is not None:
        score, approximate = read_scores(column, lower_is_positive)
        return Predictions(score=score, approximate=approximate, confidence=confidence)
    if confidence is None:
        raise no_confidence(name)
    return Predictions(confidence=confidence)


def tie_order(labels: list[Label]) -> list[int] | None:
    """A tie goes to the label that sorts first, as in scikit-learn, however `labels=` orders the display."""
    by_label = sorted(range(len(labels)), key=lambda code: _sort_key(labels[code]))
    return None if by_label == sorted(by_label) else by_label


def _sort_key(label: Label) -> tuple[bool, Label]:
    return isinstance(label, str), label


def _by_code(table: Floats, labels: list[Label], classes: Classes) -> Floats:
    """The table, whose columns have these labels, with its columns in the order of the class codes."""
    if labels == classes.labels:
        return table
    column_of = {label: place for place, label in enumerate(labels)}
    return table[:, [column_of[label] for label in classes.labels]]


def summarize_predicted(
    rows: Rows, name: str, confidence: Floats | None, starts: Array | None
) -> dict[str, Any]:
    """The parts of a summary that come from a model's predicted classes, and its `confidence` in them."""
    assert rows.classes is not None
    truth, predicted, weights = rows.truth, rows.models[name].predicted, rows.weights
    if predicted is None:
        return {}
    return {
        "confusion": Confusion.of(truth, predicted, len(rows.classes.labels), weights, starts),
        "confidence": None
        if confidence is None
        else confidence_sums(truth == predicted, confidence, weights),
    }
