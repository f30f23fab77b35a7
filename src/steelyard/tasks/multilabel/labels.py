"""Which labels there are, and which column of each matrix stands for which."""

from collections.abc import Mapping, Sequence

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.messages import Message
from steelyard.rows.classes import Labels, listed_labels
from steelyard.rows.column import Array, Column, Label
from steelyard.rows.names import untyped
from steelyard.rows.numbers import as_numbers
from steelyard.rows.observed import TableHeader, sorted_labels
from steelyard.rows.predictions import Predictions
from steelyard.rows.probabilities import header_stems
from steelyard.rows.rows import Batch, Encoded
from steelyard.rows.schema import Schema
from steelyard.rows.scores import check_fit_floats
from steelyard.tasks.multilabel.reading import check_size


def encode_labels(batch: Batch, schema: Schema) -> Encoded:
    """The truth and each model's output, all with the same label in the same column."""
    columns = batch.columns
    every = [columns.truth, *columns.pred.values(), *columns.score.values()]
    headers = _headers(every, schema.column_labels)
    check_size(len(columns.truth), len(headers), columns.truth.name)
    open_ended = schema.column_labels is None and all(column.nominal for column in every)
    may_count_from_one = schema.column_labels is None and _may_count_from_one(every)
    models = {}
    for name in columns.models:
        pred, score = columns.pred.get(name), columns.score.get(name)
        if score is not None:
            as_numbers(score)  # It refuses infinity.
            check_fit_floats(score, Message("in a multilabel task"))
        models[name] = Predictions(
            pred=None if pred is None else arranged(pred, headers),
            score=None if score is None else arranged(score, headers),
            headers=headers,
            open_ended=open_ended,
            may_count_from_one=may_count_from_one,
        )
    return arranged(columns.truth, headers), models


def _names(matrix: Column) -> list[str] | None:
    header = TableHeader.of(matrix)
    return None if header.is_numbered else header.headers


def _may_count_from_one(columns: Sequence[Column]) -> bool:
    """Whether lists of labels meet only unnamed columns, and none of the lists holds the label 0."""
    lists = [column for column in columns if column.nominal]
    if len(lists) in (0, len(columns)) or any(_names(column) for column in columns if not column.nominal):
        return False
    return all(str(label) != "0" for column in lists for label in column.headers or ())


def _headers(columns: Sequence[Column], given: Labels | None) -> dict[Label, str]:
    """The labels in order, with their display names."""
    seen = sorted_labels(label for column in columns if column.nominal for label in column.headers or ())
    if len(set(map(str, seen))) < len(seen):
        raise InputError("The lists hold the same label both as a number and as text. Spell it one way.")
    matrices = [column for column in columns if not column.nominal]
    if given is not None:
        entries = list(given) if isinstance(given, list | tuple | Mapping) else []
        has_words = any(isinstance(untyped(entry), str) for entry in entries if isinstance(entry, str))
        listed = listed_labels(given, seen)
        # One word among them makes all the labels text, since a column's name is text.
        return {str(label): name for label, name in listed.items()} if has_words else listed
    labels: Sequence[Label] = seen
    if matrices:
        named = next((matrix for matrix in matrices if _names(matrix)), matrices[0])
        labels = _labels_of(named, seen, is_truth=named is columns[0])
    return {label: str(label) for label in labels}


def _labels_of(matrix: Column, seen: list[Label], is_truth: bool) -> Sequence[Label]:
    """The labels that a matrix's columns stand for. They must include those `seen` in lists."""
    names, choices = _names(matrix), list[Sequence[Label]]()
    if names is None:
        choices.append(range(matrix.values.shape[1]))
    else:
        choices += [names, header_stems(names)][:: 1 if is_truth else -1]
    for labels in choices:
        if set(map(str, seen)) <= set(map(str, labels)) and len(set(labels)) == len(labels):
            return labels
    raise InputError(
        "Which label does each column of {matrix} stand for? The lists hold {seen}. Give every label, in "
        "the columns' order, in `labels=`.",
        matrix=matrix.name,
        seen=listing(seen),
    )


def arranged(matrix: Column, headers: Mapping[Label, str]) -> Array:
    """The matrix with a column for each label, in their order."""
    values, texts = matrix.values, list(map(str, headers))
    if matrix.nominal:
        place = {text: at for at, text in enumerate(texts)}
        wide = np.zeros((len(values), len(texts)), np.uint8, order="F")
        wide[:, [place[str(label)] for label in matrix.headers or ()]] = values
        return wide
    if values.shape[1] != len(texts):
        raise InputError(
            "{matrix} has {width:,} columns, but there are {count:,} labels: {texts}. Give it one column "
            "for each.",
            matrix=matrix.name,
            width=values.shape[1],
            count=len(texts),
            texts=listing(texts),
        )
    order = _order(matrix, texts)
    return values if order == list(range(len(texts))) else values.T[order].T


def _order(matrix: Column, texts: list[str]) -> list[int]:
    """The column of each label: the one that is named after it, or else the one in its place."""
    in_place = list(range(len(texts)))
    if (names := _names(matrix)) is None:
        return in_place
    pairs = [(own, wanted) for own in (names, header_stems(names)) for wanted in (texts, header_stems(texts))]
    for own, wanted in pairs:
        if set(own) == set(wanted) and len(set(own)) == len(own):
            place = {name: at for at, name in enumerate(own)}
            return [place[text] for text in wanted]
    for own, wanted in pairs:
        others = set(wanted)
        for at in in_place:
            if own[at] != wanted[at] and own[at] in others:
                raise InputError(
                    "The column {name!r} of {matrix} stands in the place of the label {text!r}, but is "
                    "named after another. Put the columns in the labels' order.",
                    name=names[at],
                    matrix=matrix.name,
                    text=texts[at],
                )
    return in_place
