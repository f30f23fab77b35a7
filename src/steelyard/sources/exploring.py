"""Which columns `explore=` stands for. They are read as `by` columns are, and then set apart."""

import re
from collections.abc import Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from steelyard.errors import InputError, column_named
from steelyard.limits import MAX_EXPLORED
from steelyard.rows.alignment import check_lengths
from steelyard.rows.column import Column, TaskName
from steelyard.rows.containers import as_column
from steelyard.rows.crossing import Crossed, single_columns
from steelyard.rows.fairness import groups_key
from steelyard.rows.features import Explored
from steelyard.rows.inputs import Inputs, is_names, own_name, slicing_columns
from steelyard.rows.long_format import MODELS, Keys, one_for_each
from steelyard.rows.names import folded
from steelyard.rows.refits import FOLDS, RUNS
from steelyard.rows.rows import Rows
from steelyard.sources.large.lazy import is_lazy, nested_columns
from steelyard.sources.named_columns import OF_EXPLORE, resolved
from steelyard.sources.tables import DataSource, columns_of, wanted_by

_COMMA = re.compile("[,，]")


def explore_key(name: str) -> str:
    """Return the key of a column in `by`, which keeps it apart from the same column given there."""
    return name + OF_EXPLORE


@dataclass(frozen=True)
class Exploring:
    """The columns to search, each a name or its values, and those that hold no numbers or labels."""

    columns: dict[str, Any] = field(default_factory=dict)
    unreadable: Sequence[str] = ()
    varying: Sequence[str] = ()
    """In long format, the columns that differ between an item's rows."""

    @classmethod
    def of(cls, explore: Any, inputs: Inputs, table: DataSource) -> "Exploring":
        """Leave out the columns that have another role, such as the truth. With no `explore`, it is empty."""
        if explore is None or explore is False:
            return cls()
        taken = _names_in(
            [value for option, key, value in inputs.items() if option != "by" or key in (MODELS, FOLDS, RUNS)]
            + [table.on]
        )
        if (
            isinstance(explore, str)
            and _COMMA.search(explore)
            and explore not in _names_if_known(inputs, table)
        ):
            explore = [name.strip() for name in _COMMA.split(explore) if name.strip()]
        if _means_all(explore, inputs, table):
            groups = {title: inputs.by[groups_key(title)] for title in inputs.fairness}
            taken |= _names_in(list(single_columns(groups).values()))
            columns = {name: name for name in _all_names(inputs, table)}
        elif isinstance(explore, np.ndarray) and explore.ndim == 2:
            columns = {f"x{at}": column for at, column in enumerate(explore.T)}
        elif not isinstance(explore, Sized):
            raise InputError(
                "`explore=` takes True, or the columns to search, not {explore!r}.", explore=explore
            )
        else:
            columns = (
                {}
                if not len(explore)
                else slicing_columns(explore, table.data is not None, "explore", "column")
            )
        if any(isinstance(value, Crossed) for value in columns.values()):
            raise InputError("`explore=` tries every pair of its columns, so list them singly.")
        columns = {title: value for title, value in columns.items() if not _names_in([value]) & taken}
        if not columns:
            raise InputError("`explore=` has no column to search, beyond those that have another role.")
        if len(columns) > MAX_EXPLORED:
            raise InputError(
                "`explore=` has {count:,} columns, and the limit is {limit}. Name fewer.",
                count=len(columns),
                limit=MAX_EXPLORED,
            )
        if is_lazy(table.data):
            nested = [title for title in nested_columns(table.data) if title in columns]
            return cls({title: name for title, name in columns.items() if title not in nested}, nested)
        if table.data is None or table.paths is not None:
            return cls(columns)
        return cls._read_now(columns, table)

    @classmethod
    def _read_now(cls, columns: dict[str, Any], table: DataSource) -> "Exploring":
        """A frame may hold anything beside its features, such as lists, and that is no fault."""
        read = {title: value for title, value in columns.items() if not isinstance(value, str)}
        named = {title: name for title, name in columns.items() if title not in read}
        found = columns_of(table.data, list(named.values()))
        for title, name in named.items():
            with suppress(InputError):
                read[title] = as_column(found[name], column_named(name))
        return cls(
            {title: read[title] for title in columns if title in read},
            [*(t for t in columns if t not in read)],
        )

    def __bool__(self) -> bool:
        return bool(self.columns or self.unreadable or self.varying)

    def with_categorical(self, inputs: Inputs, categorical: Any) -> Inputs:
        """Return the inputs with a mark for each column that `categorical=` names, here or among them."""
        named = replace(self, columns={title: title for title in self.columns}).added_to(inputs)
        return replace(inputs, categorical=resolved(named, DataSource(None), categorical).categorical)

    def added_to(self, inputs: Inputs) -> Inputs:
        return replace(
            inputs, by=inputs.by | {explore_key(name): each for name, each in self.columns.items()}
        )

    def read(self, table: DataSource, inputs: Inputs, task: TaskName | None) -> Inputs:
        """Read the inputs and these columns together."""
        inputs = self.added_to(inputs)
        if self and not wanted_by(inputs, task).names:  # The table has already given all that it is for.
            table = DataSource(None)
        return table.columns(inputs, task)

    def of_items(self, columns: Inputs) -> tuple["Exploring", Inputs]:
        """Return these columns, and what was read, without those that differ between an item's rows."""
        if not self.columns:
            return self, columns
        check_lengths([column for _, _, column in columns.items()])
        items, by, varying = Keys.of(columns.extras["id"], "id"), dict(columns.by), []
        for name in self.columns:
            try:
                one_for_each(items, by[explore_key(name)], fills_gaps=True)
            except InputError:
                varying.append(name)
                del by[explore_key(name)]
        kept = {name: each for name, each in self.columns.items() if name not in varying}
        return replace(self, columns=kept, varying=varying), replace(columns, by=by)

    def set_apart(self, columns: Inputs) -> tuple[Inputs, dict[str, Column]]:
        """Return what was read without these columns, and these columns."""
        by = dict(columns.by)
        own = {name: by.pop(explore_key(name)) for name in self.columns}
        if own:
            check_lengths([columns.truth, *own.values()])
        return replace(columns, by=by), own

    def binned(self, own: Mapping[str, Column], rows: Rows, is_sample: bool = False) -> Explored:
        explored = Explored.of(own, rows, is_sample)
        explored = replace(explored, skipped=explored.skipped | dict.fromkeys(self.varying, "varying"))
        return replace(explored, skipped=explored.skipped | dict.fromkeys(self.unreadable, "unreadable"))


def _names_in(values: list[Any]) -> set[str]:
    """Return the names of these columns, without their case and spaces."""
    names = [name for value in values for name in (value if is_names(value) else [own_name(value, "")])]
    return {folded(name) for name in names if name}


def _means_all(explore: Any, inputs: Inputs, table: DataSource) -> bool:
    """Tell whether it is True, or "all" where the table has no column of that name."""
    if isinstance(explore, bool | np.bool_):
        return True
    is_word = isinstance(explore, str | list) and explore in ("all", ["all"])
    return is_word and "all" not in _all_names(inputs, table)


def _names_if_known(inputs: Inputs, table: DataSource) -> list[str]:
    """Return the table's columns. There are none without a table, or for a named pipe."""
    expected = [inputs.truth] if isinstance(inputs.truth, str) else []
    return [] if table.data is None else table.column_names(expected) or []


def _all_names(inputs: Inputs, table: DataSource) -> list[str]:
    if table.data is None:
        raise InputError(
            "`explore=True` searches the other columns of `data=`. Give that, or give `explore=` a frame or "
            "a dict of columns."
        )
    if not (names := _names_if_known(inputs, table)):
        raise InputError("A named pipe can be read only once, so name the columns in `explore=`.")
    if table.on is None:
        return names
    # A column that several joined files hold is taken from the first, unless it has a role in any.
    taken = _names_in([value.rpartition(":")[2] for _, _, value in inputs.items() if isinstance(value, str)])
    in_files = [
        (path, replace(table, data=path, on=None).column_names([table.on])) for path in table.paths or ()
    ]
    return [
        name
        if names.count(name) == 1
        else next(f"{path}:{name}" for path, own in in_files if name in (own or ()))
        for name in dict.fromkeys(names)
        if names.count(name) == 1 or folded(name) not in taken | {folded(table.on)}
    ]
