"""A batch of padded sequences, in which each token is one row to evaluate."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from steelyard.errors import InputError
from steelyard.messages import Message
from steelyard.rows.alignment import check_lengths
from steelyard.rows.column import Column, Label, TaskName
from steelyard.rows.inputs import Inputs


def one_token_a_row(columns: Inputs, task: TaskName | None, ignored: Sequence[Label]) -> Inputs:
    """Flatten a truth of shape [batch, length] with its outputs. Any other input is returned as it is.

    A column with one value a sequence, such as a slice or a cluster, is repeated for each of its tokens.
    """
    truth = columns.truth
    if truth.values.ndim > 2 or not _are_sequences(columns, task, ignored):
        return columns
    if any(map(len, every := [column for _, _, column in columns.items()])):  # An empty batch is no fault.
        check_lengths(every)
    length = truth.values.shape[1] if truth.values.ndim == 2 else 1

    def flattened(option: str, _key: str, column: Column) -> Column:
        values, locate = column.values, column.locate
        if option not in ("truth", "pred", "score", "proba"):
            return column.take(np.arange(len(column)).repeat(length))
        wanted = (length, values.shape[-1]) if option == "proba" else (length,)
        if (values.shape[1:] or (1,)) != wanted:
            axes = Message("[batch, length, classes]") if option == "proba" else Message("[batch, length]")
            raise InputError(
                "{truth} has the shape {shape}, but {column} has {values_shape}. Give it the axes {axes}.",
                truth=truth.name,
                shape=truth.values.shape,
                column=column.name,
                values_shape=values.shape,
                axes=axes,
            )
        return replace(
            column,
            values=values.reshape(len(values) * length, *wanted[1:]),
            absent=None if column.absent is None else column.absent.repeat(length),
            locate=lambda row: Message("{place}, token {row}", place=locate(row // length), row=row % length),
        )

    return columns.map(flattened)


def _are_sequences(columns: Inputs, task: TaskName | None, ignored: Sequence[Label]) -> bool:
    """Whether a table has three axes, or the truth is a padded matrix beside predictions of its shape."""
    truth = columns.truth
    if columns.proba:
        return any(table.values.ndim == 3 for table in columns.proba.values())
    if not (ignored and truth.values.ndim == 2 and all(p.values.ndim == 2 for p in columns.pred.values())):
        return False
    held = set(truth.categories or np.unique(truth.values).tolist())
    if task is None and held <= {0, 1, *ignored} and held & {0, 1}:
        raise InputError(
            "{truth} is a matrix of 0 and 1, which could hold sequences or labels of one row. For sequences "
            'of tokens, pass `task="binary"` or `task="multiclass"`.',
            truth=truth.name,
        )
    if held == {0, 1} and not held.isdisjoint(ignored) and (truth.values.sum(axis=1) == 1).all():
        raise InputError(
            "With `ignore=`, {truth} could hold sequences or be one-hot. Pass one label a row.",
            truth=truth.name,
        )
    return True
