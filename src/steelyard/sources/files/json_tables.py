"""JSON and JSON Lines. Numbers are kept as written, to be typed like any other cell."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from steelyard.errors import InputError
from steelyard.sources.files.decoding import line_chunks, utf8_chunks, wrong_encoding
from steelyard.sources.files.paths import File
from steelyard.sources.files.source import Block, Places, Source

Record = dict[str, Any]

# Python writes NaN, which strict parsers refuse.
_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode


class JsonTable(Source):
    options = ("encoding",)

    def __init__(self, file: File, encoding: str | None, start: bytes) -> None:
        self.file, self.name, self.encoding = file, file.name, encoding
        self.document: list[Record] | None = None
        if not _is_record(start.lstrip().partition(b"\n")[0]):
            text = b"".join(chunk for chunk, _ in utf8_chunks(file, encoding))
            self.document = self._records(self._parse(text, 1))
        sample = next(self._batches())[0]
        self.names = list({key: None for record in sample for key in record})
        self.nested = {key for row in sample for key, cell in row.items() if isinstance(cell, list | dict)}

    def flat_names(self) -> list[str]:
        return [name for name in self.names if name not in self.nested]

    def blocks(self, positions: Sequence[int], numeric: Sequence[int]) -> Iterator[Block]:
        for records, places, done in self._batches():
            yield Block({at: self._cells(records, self.names[at], places) for at in positions}, places, done)

    def _batches(self) -> Iterator[tuple[list[Record], Places, float]]:
        if self.document is not None:
            yield self.document, Places("row", self.name, range(1, len(self.document) + 1)), 1.0
            return
        first = 1
        for chunk, done in line_chunks(self.file, self.encoding):
            lines = {at: line for at, line in enumerate(chunk.split(b"\n"), first) if line.strip()}
            records = [self._parse(line, at) for at, line in lines.items()]
            places = Places("line", self.name, np.array(list(lines)))
            for row, record in enumerate(records):
                if not isinstance(record, dict):
                    raise InputError(f"{places(row)} is not a JSON object like the lines before it.")
            if records:
                yield records, places, done
            first += chunk.count(b"\n")

    def _parse(self, text: bytes, line: int) -> Any:
        try:
            return _decode(text.decode())
        except UnicodeDecodeError:
            raise wrong_encoding(self.name) from None
        except RecursionError:
            raise self._no_table() from None
        except json.JSONDecodeError as error:
            line += error.lineno - 1
            raise InputError(f"line {line} of {self.name} is not valid JSON: {error.msg}.") from None

    def _records(self, document: Any) -> list[Record]:
        """Rows from a list of objects, an object of columns, or the forms that pandas writes."""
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
        return InputError(f'{self.name} holds no table. Write one object a row: [{{"y": 1, "p": 0.9}}, ...].')

    def _cells(self, records: list[Record], name: str, places: Places) -> pl.Series:
        cells = [record.get(name) for record in records]
        for row, cell in enumerate(cells):
            if isinstance(cell, list | dict):
                raise InputError(
                    f"{name!r} holds several values in {places(row)}. Give each a key of its own."
                )
        try:
            return pl.Series([cell if cell is None else str(cell) for cell in cells], dtype=pl.String)
        except UnicodeError:
            raise wrong_encoding(self.name) from None


def _transposed(columns: Record) -> list[Record]:
    rows: dict[object, Record] = {}
    for name, cells in columns.items():
        for key, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            rows.setdefault(key, {})[name] = cell
    return list(rows.values())


def _is_record(line: bytes) -> bool:
    """Whether a first line is one row, rather than a whole table or the start of one."""
    try:
        value = _decode(line.decode())
    except (ValueError, RecursionError):
        return False
    if not isinstance(value, dict):
        return False
    parts = value.values()
    return not any(map(_holds_rows, parts)) and not all(isinstance(part, list | dict) for part in parts)


def _holds_rows(part: object) -> bool:
    return isinstance(part, list) and bool(part) and isinstance(part[0], dict)
