"""The columns of `fairness=`. They are read as `by` columns are, under keys of their own."""

from collections.abc import Mapping, Sized
from dataclasses import replace
from typing import Any

from steelyard.errors import InputError
from steelyard.rows.classes import tidy
from steelyard.rows.crossing import SIGN, Crossed, crossed_name
from steelyard.rows.inputs import OF_FAIRNESS, Inputs, slicing_columns
from steelyard.rows.scalars import is_sequence, plain


def groups_key(title: str) -> str:
    """The key of a column among the slicings."""
    return title + OF_FAIRNESS


def with_fairness(inputs: Inputs, fairness: Any, named: bool) -> Inputs:
    """The inputs with the columns of `fairness=`. `named` says that there is a table to look names up in."""
    if fairness is None:
        return inputs
    columns, references = {}, {}
    for title, column, reference in fairness_columns(fairness, named or _is_in_by(fairness, inputs)):
        if groups_key(title) in inputs.by or title in references:
            raise InputError("`fairness=` names {title!r} twice. Name each column once.", title=title)
        columns[groups_key(title)] = column if named else _from_by(column, inputs)
        references[title] = reference
    return replace(inputs, by=inputs.by | columns, fairness=references)


def fairness_columns(fairness: Any, named: bool) -> list[tuple[str, Any, str | None]]:
    """The title, the column or its name, and the reference group of each entry."""
    if isinstance(fairness, bool):
        raise InputError('`fairness=` takes the column that holds the groups, as in `fairness="sex"`.')
    if not isinstance(fairness, Mapping):
        columns = slicing_columns(fairness, named, "fairness", "group")
        return [(title, column, None) for title, column in columns.items()]
    entries = []
    for key, value in fairness.items():
        is_crossing = isinstance(key, tuple) or SIGN in str(key)
        holds_rows = is_sequence(value) and not is_crossing
        given = {key: value} if holds_rows else [key if isinstance(key, tuple) else str(key)]
        ((title, column),) = slicing_columns(given, named or not holds_rows, "fairness").items()
        entries.append((title, column, None if holds_rows or value is None else _group_name(value)))
    return entries


def _group_name(given: Any) -> str:
    """The name of a group as a report spells it. That of a crossing is made of a value for each column."""
    values = list(given) if is_sequence(given) else [given]
    names = [str(value if (label := plain(value)) is None else tidy(label)) for value in values]
    return names[0] if len(names) == 1 else crossed_name(names)


def _is_in_by(fairness: Any, inputs: Inputs) -> bool:
    """Whether a list holds titles of `by=`, and not a label for each row."""
    is_titles = isinstance(fairness, list | tuple) and all(isinstance(title, str) for title in fairness)
    is_short = is_titles and isinstance(inputs.truth, Sized) and len(fairness) != len(inputs.truth)
    return is_short and set(fairness) <= inputs.by.keys()


def _from_by(column: Any, inputs: Inputs) -> Any:
    """Without a table, a name stands for the column of `by=` that has it as its title."""
    if isinstance(column, Crossed):
        return Crossed({name: _from_by(part, inputs) for name, part in column.parts.items()})
    if not isinstance(column, str):
        return column
    if column not in inputs.by:
        raise InputError(
            "`fairness=` names the column {column!r}, but there is no table. Give one in `data=`, or give "
            "the column under that title in `by=`.",
            column=column,
        )
    return inputs.by[column]
