"""The options whose meaning depends on which columns a table has: "sex*age" in `by=`, and `categorical=`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from steelyard.errors import InputError, listing
from steelyard.messages import Message
from steelyard.rows.crossing import SIGN, Crossed, part_key
from steelyard.rows.inputs import OF_FAIRNESS, Inputs, names_a_table
from steelyard.rows.names import folded
from steelyard.sources.tables import DataSource

OF_EXPLORE = " (explore)"


def resolved(inputs: Inputs, table: DataSource, categorical: Any = None) -> Inputs:
    """Return the inputs with each "a*b" as a crossing, and with the `categorical` columns marked."""
    inputs = replace(inputs, truth=_with_columns_of_truth(inputs.truth, table))
    if names_a_table("truth", inputs.truth) and inputs.read_matrix is None:
        for output in (*inputs.pred.values(), *inputs.score.values()):
            if isinstance(output, str) and _with_columns_of_truth(output, table) != output:
                raise InputError(
                    'The truth and an output both have several columns. For labels, pass `task="multilabel"`.'
                )
    expected = [inputs.truth] if isinstance(inputs.truth, str) else []
    inputs = replace(
        inputs, by={title: with_crossing(value, table, expected) for title, value in inputs.by.items()}
    )
    return inputs if categorical is None else replace(inputs, categorical=_keys_of(categorical, inputs))


def _with_columns_of_truth(truth: Any, table: DataSource) -> Any:
    """Return "a,b" as the columns a and b, unless the table has a column of that very name."""
    if not isinstance(truth, str) or table.data is None:
        return truth
    names = [name.strip() for name in re.split("[,，]", truth)]
    if not (all(names) and names_a_table("truth", names)):
        return truth
    return truth if folded(truth) in map(folded, table.column_names([truth]) or ()) else names


def with_crossing(value: Any, table: DataSource, expected: Sequence[str]) -> Any:
    """Return "a*b" as the crossing of a and b, unless the table has a column of that very name."""
    if not isinstance(value, str) or table.data is None:
        return value
    names = [name.strip() for name in value.split(SIGN)]
    if len(names) < 2 or not all(names) or folded(value) in map(folded, table.column_names(expected) or ()):
        return value
    return Crossed.of(names, names)


def _keys_of(categorical: Any, inputs: Inputs) -> frozenset[str]:
    """Return the keys of the inputs that `categorical=` names, by their title or their column."""
    names = [categorical] if isinstance(categorical, str | int) else categorical
    if not hasattr(names, "__iter__") or not all(isinstance(name, str | int) for name in names):
        raise InputError('`categorical=` takes the names of columns, as in `categorical=["store"]`.')
    known: list[tuple[str, str]] = []
    for title, value in inputs.by.items():
        if isinstance(value, Crossed):
            known += [(name, part_key(title, name)) for name in value.parts]
        else:
            known += [
                (name, title) for name in (title.removesuffix(OF_FAIRNESS), value) if isinstance(name, str)
            ]
    wanted = {folded(name): name for name in names}
    if unknown := [wanted[name] for name in wanted if name not in {folded(each) for each, _ in known}]:
        choices = (
            Message(
                " Choose from {choices}.",
                choices=listing([name for name in dict(known) if not name.endswith(OF_EXPLORE)], 20),
            )
            if known
            else ""
        )
        raise InputError(
            "`categorical=` names {unknown!r}, which nothing slices or searches.{choices}",
            unknown=unknown[0],
            choices=choices,
        )
    return frozenset(key for name, key in known if folded(name) in wanted)
