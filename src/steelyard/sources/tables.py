"""Read the named columns of whatever `data=` is: files, a data frame or a dict."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from steelyard.errors import InputError
from steelyard.rows.column import TaskName
from steelyard.rows.containers import frame_columns, is_frame
from steelyard.rows.inputs import Inputs, is_names, names_a_table
from steelyard.rows.names import find_column
from steelyard.sources.files import FileOptions, Paths, column_names, read_table
from steelyard.sources.files.paths import is_pipe, stored_files
from steelyard.sources.large.lazy import library_of
from steelyard.sources.wanted import Wanted

_ROLES = {
    "truth": "outcomes",
    "pred": "outcomes",
    "by": "groups",
    "cluster": "groups",
    "time": "groups",
    "id": "groups",
}


def wanted_by(inputs: Inputs, task: TaskName | None) -> Wanted:
    """Sort the column names among the inputs by how their cells are to be typed."""
    names: dict[str, list[str]] = {"outcomes": [], "numbers": [], "groups": [], "lists": []}
    for option, _, value in inputs.items():
        if inputs.is_matrix(option) and (isinstance(value, str) or is_names(value)):
            own = [value] if isinstance(value, str) else value
            names["numbers" if option == "score" else "groups" if len(own) > 1 else "lists"] += own
        elif isinstance(value, str):
            names[_ROLES.get(option, "numbers")].append(value)
        elif names_a_table(option, value):
            names["numbers" if option == "proba" else "groups"] += value
    outcomes, numbers, groups, lists = map(tuple, names.values())
    return Wanted(outcomes, numbers, groups, task, lists)


def as_paths(data: object) -> Paths | None:
    """Return the paths that `data` holds, or None if it is anything else."""
    paths = data if isinstance(data, list | tuple) and data else [data]
    return paths if all(isinstance(path, str | os.PathLike) for path in paths) else None  # type: ignore[return-value]


def input_files(data: object) -> list[Path]:
    """Return the files that `data` reads, with globs expanded, so that no output replaces one."""
    return stored_files(as_paths(data) or [])


@dataclass(frozen=True)
class DataSource:
    """What was given as `data=`, and how to read it. Files are joined by the column `on`, or else stacked."""

    data: Any
    options: FileOptions = field(default_factory=FileOptions)
    on: str | None = None

    def __post_init__(self) -> None:
        if self.paths is None and (self.on is not None or self.options != FileOptions()):
            raise InputError(
                "`on=`, `sheet=`, `encoding=`, `separator=` and `decimal=` need files as `data=`."
            )

    @property
    def paths(self) -> Paths | None:
        return as_paths(self.data)

    def column_names(self, expected: Sequence[str] = ()) -> list[str] | None:
        """Return the names of the columns that hold one value a row. Return None for a named pipe."""
        if self.paths is not None:
            if any(map(is_pipe, self.paths)):
                return None
            tables = [self.paths] if self.on is None else [[path] for path in self.paths]
            return [name for paths in tables for name in column_names(paths, self.options, expected)]
        if (library := library_of(self.data)) is not None:
            return list(map(str, self.data.collect_schema() if library == "polars" else self.data.columns))
        return list(map(str, _by_name(self.data)[1]))

    def columns(self, inputs: Inputs, task: TaskName | None) -> Inputs:
        """Return the inputs with a `Column` in place of each name or container."""
        if self.data is None:
            return inputs.as_columns({})
        wanted = wanted_by(inputs, task)
        if not wanted.names:
            raise InputError(
                "`data=` is given, but no argument names a column of it. Name them, or leave it out."
            )
        return inputs.as_columns(self._read(wanted))

    def _read(self, wanted: Wanted) -> Mapping[str, Any]:
        if self.paths is None:
            return columns_of(self.data, wanted.names)
        if self.on is None:
            return read_table(self.paths, wanted, self.options)
        from steelyard.sources.join import read_joined

        return read_joined(self.paths, self.on, wanted, self.options)


def columns_of(data: Any, names: list[str]) -> dict[str, Any]:
    """Pick columns of a frame or a dict, under the names that they were asked for by."""
    columns, available = _by_name(data)
    return {name: columns[find_column(name, available)] for name in names}


def _by_name(data: Any) -> tuple[Mapping[Any, Any], list[Any]]:
    """Return the columns of a frame or a dict, and their names."""
    if not (isinstance(data, Mapping) or is_frame(data)):
        raise InputError(
            "`data=` takes a data frame, a dict of columns or a path, not {kind}.", kind=type(data).__name__
        )
    columns = data if isinstance(data, Mapping) else frame_columns(data)
    return columns, list(getattr(columns, "variables", columns))  # In xarray, these include the coordinates.
