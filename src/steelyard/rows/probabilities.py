"""A table with one probability for each class: its checks, and which column is whose."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.messages import Message
from steelyard.rows.column import Array, Column, Label
from steelyard.rows.names import untyped
from steelyard.rows.numbers import as_floats, refuse, within
from steelyard.rows.observed import TableHeader

# Rounding, even in half precision, takes a probability no further out of its range than this.
LOWEST_PROBABILITY, HIGHEST_PROBABILITY = -0.001, 1.001

Words = tuple[str, ...]

# A number with its sign, a run of letters, or one character of a script that has no spaces.
_WORD = re.compile(
    r"(?:(?<![^\W_])-)?\d+(?:\.\d*[1-9])?|[\u2e80-\U0010ffff]|[^\W\d_\u2e80-\U0010ffff]+|[+<>=]"
)


def as_probabilities(table: Column) -> Array:
    """The table's values, once each row is known to be a distribution."""
    if table.values.ndim != 2 or table.values.shape[1] < 2:
        raise InputError(
            "{table} must have a column for each class. One number a row goes in `score=`.", table=table.name
        )
    values = as_floats(table)
    if values.min() < 0 or values.max() > 1:
        mend = Message("Each must be between 0 and 1. Pass logits as `logits=`.")
        refuse(
            table,
            (values < LOWEST_PROBABILITY) | (values > HIGHEST_PROBABILITY),
            Message("impossible row"),
            mend,
        )
        values = values.clip(0, 1)
    # Probabilities that were saved with two decimals do not sum to 1 exactly.
    check_row_sums(table, values, min(0.005 * values.shape[1], 0.03) + 1e-9)
    return values


def as_confidence(column: Column) -> Array | None:
    """The column as the probability of each row's predicted class, or None where it lies outside [0, 1]."""
    values = as_floats(column)
    return values.clip(0, 1) if within(values, LOWEST_PROBABILITY, HIGHEST_PROBABILITY) else None


def no_confidence(model: str) -> InputError:
    """The error for a model whose score cannot be a confidence, in a task with no positive class."""
    return InputError(
        "With several classes and none positive, `score=` is the confidence in the label of `pred=`, and "
        "lies between 0 and 1. That of {model!r} is no such thing. Mend it, or leave it out.",
        model=model,
    )


def incomplete_rows(values: Array, tolerance: float) -> Array | None:
    """Which rows of probabilities do not sum to 1, or None where all do."""
    sums = np.einsum("ij->i", values, dtype=np.float64)
    return None if within(sums, 1 - tolerance, 1 + tolerance) else np.abs(sums - 1) > tolerance


def check_row_sums(table: Column, values: Array, tolerance: float) -> None:
    if (off := incomplete_rows(values, tolerance)) is not None:
        total = values[off.argmax()].sum(dtype=np.float64)
        mend = Message(
            "Its probabilities sum to {total:.6g}, not to 1. Give one column for every class.", total=total
        )
        refuse(table, off, Message("incomplete row"), mend)


def column_labels(table: TableHeader, labels: Sequence[Label], listed: bool) -> list[Label]:
    """The label of each column. A named column may add a class that no row has."""
    headers, width, in_sequence = table.headers, len(table.headers), table.is_numbered
    matches = [None] * width if in_sequence else _match(headers, labels)
    matched = [label for label in matches if label is not None]
    if len(set(matched)) == len(matched) == len(labels) and (len(labels) == width or not listed):
        stems = headers if set(map(str, matched)) <= set(headers) else header_stems(headers)
        spell = str if isinstance(labels[0], str) else untyped
        found = [spell(stem) if label is None else label for label, stem in zip(matches, stems, strict=True)]
        if len(set(found)) == width and len({isinstance(label, str) for label in found}) == 1:
            return found
    if not in_sequence and (matched or not listed):
        hint = "" if matched else Message(" Or give the classes in the columns' order in `labels=`.")
        raise InputError(
            "The columns of {table} ({headers}) do not match the labels ({labels}). Name each column after "
            "its class, as in 'cat' or 'prob_cat'.{hint}",
            table=table.name,
            headers=listing(headers),
            labels=listing(labels),
            hint=hint,
        )
    if width != len(labels):
        hint = Message(" Name a label that marks padding in `ignore=`.") if len(labels) > width else ""
        raise InputError(
            "{table} has {width} columns, but the labels are {labels}. Give every class, in the columns' "
            "order, in `labels=`.{hint}",
            table=table.name,
            width=width,
            labels=listing(labels),
            hint=hint,
        )
    return list(labels)


def unknown_first_label(name: str, width: int) -> InputError:
    """The error for labels that fit a table's unnamed columns whether they are counted from 0 or from 1."""
    return InputError(
        "The truth has no label 0 or {width}, so {name} could stand for the labels 0 to {last} or 1 "
        "to {width}. Give every label, in the columns' order, in `labels=`.",
        width=width,
        name=name,
        last=width - 1,
    )


def names_any(table: TableHeader, labels: Sequence[Label]) -> bool:
    return any(label is not None for label in _match(table.headers, labels))


def _words(text: object) -> Words:
    return tuple(_WORD.findall(re.sub(r"(?<=\d)\.0+\b", "", str(text).casefold())))


def _shared_start(texts: Sequence[str]) -> str:
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in alike)


def header_stems(headers: Sequence[str]) -> list[str]:
    """The headers without the words that they all begin or end with."""
    prefix = re.sub(r"[^\W_]+$", "", _shared_start(headers))
    suffix = re.sub(r"[^\W_]+$", "", _shared_start([header[::-1] for header in headers]))
    return [header[len(prefix) : len(header) - len(suffix)] or header for header in headers]


def _match(headers: Sequence[str], labels: Sequence[Label]) -> list[Label | None]:
    by_text = {str(label): label for label in labels}
    by_words = {_words(label): label for label in labels}
    stems = header_stems(headers)
    for names in (headers, stems):
        if by_text.keys() <= set(names):
            return [by_text.get(name) for name in names]
    whole = [_longest_within(_words(header), by_words) for header in headers]
    # Where the words that all headers share are a label too, only what is left can tell.
    return [
        _longest_within(_words(stem), by_words) if label is None else label
        for label, stem in zip(whole, stems, strict=True)
    ]


def _longest_within(words: Words, labels: dict[Words, Label]) -> Label | None:
    """The label that covers the most of these words, so that 'prob_not_spam' is not taken for 'spam'."""
    for length in range(len(words), 0, -1):
        spans = {words[start : start + length] for start in range(len(words) - length + 1)}
        if found := spans & labels.keys():
            return labels[found.pop()] if len(found) == 1 else None
    return None
