"""JSON and JSON Lines. Numbers are kept as written, to be typed like any other cell."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from steelyard.errors import InputError, listing
from steelyard.messages import Message
from steelyard.rows.names import folded
from steelyard.sources.files.decoding import (
    LONGEST_ROW,
    check_blank_lines,
    line_chunks,
    utf8_chunks,
    wrong_encoding,
)
from steelyard.sources.files.file import File
from steelyard.sources.files.options import FileOptions
from steelyard.sources.files.source import CellBlock, Places, Source, lists_as_text

Record = dict[str, Any]

# Python writes NaN, which strict parsers refuse.
_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode
_FIRST_OF_SEVERAL_LINES = re.compile(rb"\s*+([^\n]*+)\n\s*+\S")
# A parsed document holds its text up to three times, and a Python object for each value.
_BYTES_PER_BYTE, _BYTES_PER_VALUE = 3, 120
_MOST_LEVELS = 10


class JsonTable(Source):
    """JSON Lines, which is read in blocks, or a JSON document, which is loaded whole."""

    options = ("encoding",)

    def __init__(self, file: File, options: FileOptions, expected: Sequence[str]) -> None:
        self.files, self.name, self.encoding = [file], file.name, options.encoding
        self.document = self._document(options, expected)
        sample = next(self._batches())[0]
        found = _key_paths(sample)
        # Where a key has a dot of its own, it wins over a nested key of the same name.
        self.paths = {".".join(path): path for path in found} | {
            key: (key,) for key, *inner in found if not inner
        }
        self.stored_names = list(self.paths)
        self.nested = {name for name, path in self.paths.items() if found[path]}

    def flat_names(self) -> list[str]:
        return [name for name in self.names if name not in self.nested]

    def stored_blocks(self, positions: Sequence[int], numeric: Sequence[int]) -> Iterator[CellBlock]:
        for records, places, done in self._batches():
            cells = {at: self._cells(records, self.names[at], places, at in numeric) for at in positions}
            yield CellBlock(cells, places, done)

    def _document(self, options: FileOptions, expected: Sequence[str]) -> list[Record] | None:
        """Load the rows of a document, or return None as soon as the file proves to be JSON Lines."""
        text, needed, blank, undecided = bytearray(), 0, 0, True
        for chunk, _ in utf8_chunks(self.files[0], self.encoding):
            text += chunk
            blank += chunk.count(b"\n") if chunk.isspace() else 0
            check_blank_lines(blank, 0, self.name)
            if undecided and (first := _FIRST_OF_SEVERAL_LINES.match(text, 0, LONGEST_ROW)):
                if _is_object(first[1]):
                    return None
                undecided = False
            needed += _BYTES_PER_BYTE * len(chunk) + _BYTES_PER_VALUE * chunk.count(b",")
            options.check_fits(needed, self.name, Message("a JSON document"))
        document = self._parse(text, 1)
        return None if undecided and _is_record(document, expected) else self._records(document)

    def _batches(self) -> Iterator[tuple[list[Record], Places, float]]:
        if self.document is not None:
            yield self.document, Places("row", [self.name], range(1, len(self.document) + 1)), 1.0
            return
        first, rows = 1, 0
        for chunk, done in line_chunks(self.files[0], self.encoding):
            lines = {at: line for at, line in enumerate(chunk.split(b"\n"), first) if line.strip()}
            records = [self._parse(line, at) for at, line in lines.items()]
            places = Places("line", [self.name], np.array(list(lines)))
            for row, record in enumerate(records):
                if not isinstance(record, dict):
                    raise InputError(
                        "{place} is not a JSON object like the lines before it.", place=places(row)
                    )
            if records:
                yield records, places, done
            first, rows = first + chunk.count(b"\n"), rows + len(records)
            check_blank_lines(first - 1 - rows, rows, self.name)

    def _parse(self, text: bytes | bytearray, line: int) -> Any:
        try:
            return _decode(text.decode())
        except UnicodeDecodeError:
            raise wrong_encoding(self.name) from None
        except RecursionError:
            raise self._no_table() from None
        except json.JSONDecodeError as error:
            line += error.lineno - 1
            raise InputError(
                "line {line} of {name} is not valid JSON: {msg}.", line=line, name=self.name, msg=error.msg
            ) from None

    def _records(self, document: Any) -> list[Record]:
        """Take the rows from a list of objects, an object of columns, or the forms that pandas writes."""
        match document:
            case [dict(), *_] if all(isinstance(row, dict) for row in document):
                return list(document)
            case {"columns": list(names), "data": list(rows)} if all(
                isinstance(row, list) and len(row) == len(names) for row in rows
            ):
                return self._records([dict(zip(map(str, names), row, strict=True)) for row in rows])
            case dict():
                parts = list(document.values())
                tables = list(filter(_holds_rows, parts))
                if len(tables) == 1:
                    return self._records(tables[0])
                if all(isinstance(part, dict | list) for part in parts):
                    return self._records(_transposed(document))
        raise self._no_table()

    def _no_table(self) -> InputError:
        return InputError(
            '{name} holds no table. Write one object a row: [{{"y": 1, "p": 0.9}}, ...].', name=self.name
        )

    def _cells(self, records: list[Record], name: str, places: Places, numeric: bool) -> pl.Series:
        first, *inner = self.paths[name]
        cells = [record.get(first) for record in records]
        for key in inner:
            cells = [cell.get(key) if isinstance(cell, dict) else None for cell in cells]
        is_object = any(path[:-1] == self.paths[name] for path in self.paths.values())
        if self.names.index(name) in self.label_lists and (self.is_copied or not is_object):
            return lists_as_text(cells)
        if numeric and name in self.nested and not is_object:
            return _number_lists(cells, name, places)
        for row, cell in enumerate(cells):
            if isinstance(cell, list | dict):
                keys = [f"{name}.{key}" for key in cell] if isinstance(cell, dict) else []
                mend = (
                    Message("Name one of them: {keys}", keys=listing(keys))
                    if keys
                    else Message("Give each a key of its own")
                )
                raise InputError(
                    "{name!r} holds several values in {place}. {mend}.",
                    name=name,
                    place=places(row),
                    mend=mend,
                )
        try:
            return pl.Series([cell if cell is None else str(cell) for cell in cells], dtype=pl.String)
        except UnicodeError:
            raise wrong_encoding(self.name) from None


def _key_paths(records: list[Record], depth: int = _MOST_LEVELS) -> dict[tuple[str, ...], bool]:
    """The keys that lead to each value, also in nested objects, and whether it is ever nested."""
    containers: dict[str, list[Any]] = {}
    for record in records:
        for key, cell in record.items():
            own = containers.setdefault(key, [])
            if isinstance(cell, list | dict):
                own.append(cell)
    paths: dict[tuple[str, ...], bool] = {}
    for key, cells in containers.items():
        paths[(key,)] = bool(cells)
        if depth > 1 and (
            objects := [cell for cell in cells if isinstance(cell, dict) and not _is_vector(cell)]
        ):
            paths |= {(key, *path): is_nested for path, is_nested in _key_paths(objects, depth - 1).items()}
    return paths


def _is_vector(cell: object) -> bool:
    """Whether this is a dense vector as Spark writes it: {"type": 1, "values": [...]}."""
    return isinstance(cell, dict) and cell.keys() == {"type", "values"}


def _transposed(columns: Record) -> list[Record]:
    rows: dict[object, Record] = {}
    for name, cells in columns.items():
        for key, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            rows.setdefault(key, {})[name] = cell
    return list(rows.values())


def _number_lists(cells: list[Any], name: str, places: Places) -> pl.Series:
    """Read a list of numbers, or a Spark vector, from each cell."""
    lists, from_spark = [], False
    for row, cell in enumerate(cells):
        if _is_vector(cell):
            cell, from_spark = cell["values"], True
        try:
            if not isinstance(cell, list | None):
                raise TypeError
            lists.append(cell and [value if value is None else float(value) for value in cell])
        except (TypeError, ValueError):
            raise InputError(
                "{name!r} in {place} is not a list of numbers. Give one number for each class.",
                name=name,
                place=places(row),
            ) from None
    series = pl.Series("values", lists, dtype=pl.List(pl.Float64))
    return series.to_frame().to_struct() if from_spark else series


def _is_object(line: bytes | bytearray) -> bool:
    try:
        return isinstance(_decode(line.decode()), dict)
    except (ValueError, RecursionError):
        return False


def _is_record(value: object, expected: Sequence[str]) -> bool:
    """Tell whether the only line of a file is one row, rather than a whole table."""
    if not isinstance(value, dict):
        return False
    scalars = {folded(key) for key, part in value.items() if not isinstance(part, list | dict)}
    is_asked_for = any(folded(name) in scalars for name in expected)
    return is_asked_for or (bool(scalars) and not any(map(_holds_rows, value.values())))


def _holds_rows(part: object) -> bool:
    return isinstance(part, list) and bool(part) and isinstance(part[0], dict)
