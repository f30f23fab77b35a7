"""Truth in one file and predictions in others, matched row to row by an id."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from steelyard.errors import InputError, column_named, counted, listing, together
from steelyard.messages import Message
from steelyard.rows.column import Array, Column
from steelyard.rows.names import find_column, folded
from steelyard.sources.files import FileOptions, Paths
from steelyard.sources.files.formats import open_files, refuse_unused
from steelyard.sources.files.gathering import whole_columns
from steelyard.sources.files.paths import find_files
from steelyard.sources.files.reader import TableReader
from steelyard.sources.files.source import Source
from steelyard.sources.wanted import Wanted


@dataclass
class _Side:
    """One path as typed, which may stand for many files."""

    path: str
    sources: list[Source]
    columns: dict[str, str]
    """The column that each wanted name means here."""

    @property
    def id_name(self) -> str:
        """The key of this side's id column, which is chosen so that no wanted column has it."""
        return f"\0{self.path}"

    def has(self, name: str) -> bool:
        return folded(name) in map(folded, self.sources[0].names)


def read_joined(paths: Paths, on: str, wanted: Wanted, options: FileOptions) -> dict[str, Column]:
    """Read the wanted columns and the id, in the order of the truth's file.

    A column that is in several files is named with its file, as in `truth.csv:label`.
    """
    if len(paths) < 2:
        raise InputError("`on=` matches the rows of two or more files, but one was given.")
    wanted = replace(wanted, groups=tuple(name for name in wanted.groups if name != on))
    sides = [_Side(os.fspath(path), open_files(find_files([path]), options, [on]), {}) for path in paths]
    sources = [source for side in sides for source in side.sources]
    refuse_unused(options, sources)
    owners = {name: _claim(name, on, sides) for name in wanted.names}
    for side in sides:
        if not side.columns:
            raise InputError(
                "No column of {path} is asked for. Name one, or leave the file out.", path=side.path
            )
    positions = [
        {name: source.position(column) for name, column in (side.columns | {side.id_name: on}).items()}
        for side in sides
        for source in side.sources
    ]
    columns = whole_columns(TableReader(sources, wanted, positions, ids=[side.id_name for side in sides]))

    first = owners[wanted.names[0]]
    ids = columns[first.id_name]
    row_of = {side.path: _row_of_each_id(columns[side.id_name], side.path, on) for side in sides}
    for side in sides:
        _check_same_ids(row_of, first.path, side.path, ids, on)
    joined = {name: columns[name].take(row_of[side.path][ids.values]) for name, side in owners.items()}
    ids.name = column_named(on)
    return {on: ids} | joined


def _claim(name: str, on: str, sides: Sequence[_Side]) -> _Side:
    """Find the side that a wanted name belongs to, and note the column there."""
    found = [(side, name) for side in sides if side.has(name)]
    if not found:
        file, _, column = name.rpartition(":")
        found = [(side, column) for side in sides if file in (side.path, Path(side.path).name)]
    if not found:
        find_column(name, list(dict.fromkeys(each for side in sides for each in side.sources[0].names)))
    if len(found) > 1 and folded(name) != folded(on):
        choices = [f"{side.path}:{column}" for side, column in found]
        raise InputError(
            "Column {name!r} is in several files. Say which is meant: {choices}.",
            name=name,
            choices=listing(choices),
        )
    side, side.columns[name] = found[0]
    return side


def _row_of_each_id(ids: Column, path: str, on: str) -> Array:
    """Return the row of each id, indexed by the id's code, with -1 where this file lacks it."""
    if ids.absent is not None:
        raise InputError(
            "{path} has {rows} with no {on!r}, the first in {place}. Give every row an id.",
            path=path,
            rows=counted(int(ids.absent.sum()), "row"),
            on=on,
            place=ids.locate(int(ids.absent.argmax())),
        )
    labels = ids.categories or []
    repeated = np.bincount(ids.values) > 1
    if repeated.any():
        code = ids.values[repeated[ids.values].argmax()]
        one, other = np.flatnonzero(ids.values == code)[:2].tolist()
        raise InputError(
            "{path} repeats {ids} in column {on!r}; {label!r} is in {place} and {second_place}. Keep one row "
            "an id.",
            path=path,
            ids=counted(int(repeated.sum()), "id"),
            on=on,
            label=labels[code],
            place=ids.locate(one),
            second_place=ids.locate(other),
        )
    rows = np.full(len(labels), -1)
    rows[ids.values] = np.arange(len(ids))
    return rows


def _check_same_ids(row_of: dict[str, Array], one: str, other: str, ids: Column, on: str) -> None:
    labels, gaps = ids.categories or [], []
    for has, lacks in ((one, other), (other, one)):
        codes = np.flatnonzero((row_of[has] >= 0) & (row_of[lacks] < 0))
        if len(codes):
            examples = listing([labels[code] for code in codes], 3)
            gaps.append(
                Message(
                    "{lacks} lacks {ids} of {has} ({examples})",
                    lacks=lacks,
                    ids=counted(len(codes), "id"),
                    has=has,
                    examples=examples,
                )
            )
    if gaps:
        raise InputError(
            "The files do not match on {on!r}: {gaps}. Give both the same ids, spelt alike.",
            on=on,
            gaps=together(gaps),
        )
