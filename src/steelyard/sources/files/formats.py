"""Tell a file's format by its content, whatever its extension."""

import re
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import polars as pl

from steelyard.errors import InputError, listing
from steelyard.sources.files.columnar import Columnar
from steelyard.sources.files.decoding import line_chunks
from steelyard.sources.files.delimited import Delimited
from steelyard.sources.files.json_tables import JsonTable
from steelyard.sources.files.options import FileOptions
from steelyard.sources.files.paths import File, Paths, find_files
from steelyard.sources.files.source import Source

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[{\]])')
_START_BYTES = 1 << 16


def open_sources(paths: Paths, options: FileOptions, expected: Sequence[str] = ()) -> list[Source]:
    """The column names that are `expected` help to find the header and the sheet."""
    sources = [open_source(file, options, expected) for file in find_files(paths)]
    refuse_unused(options, sources)
    return sources


def refuse_unused(options: FileOptions, sources: Sequence[Source]) -> None:
    for option, value in vars(options).items():
        if value is not None and not any(option in source.options for source in sources):
            raise InputError(
                f"`{option}=` does not apply to the format of {listing([each.name for each in sources], 3)}. "
                "Leave it out, or check that this is the file you meant."
            )


def open_source(file: File, options: FileOptions, expected: Sequence[str]) -> Source:
    with file.open() as (stream, _):
        magic = stream.read(8)
    if re.match(rb"PAR1[^ -~]", magic):
        return Columnar(file.name, lambda: pl.scan_parquet(_whole(file), glob=False, hive_partitioning=False))
    if magic.startswith(b"ARROW1\0"):
        return Columnar(file.name, lambda: pl.scan_ipc(_whole(file), glob=False, hive_partitioning=False))
    if magic.startswith(b"\xff\xff\xff\xff"):
        return Columnar(file.name, lambda: pl.read_ipc_stream(BytesIO(_content(file))).lazy())
    if magic.startswith(_WORKBOOK):
        from steelyard.sources.files.excel import Sheet

        return Sheet(file.name, _content(file), options, expected)
    start = b""
    for chunk, _ in line_chunks(file, options.encoding):
        start += chunk
        if len(start) >= _START_BYTES:
            break
    if _JSON.match(start):
        return JsonTable(file, options.encoding, start)
    return Delimited(file, options, expected, start)


def _content(file: File) -> bytes:
    with file.open() as (stream, _):
        return stream.read()


def _whole(file: File) -> Path | BytesIO:
    """The path itself, unless the file is compressed as a whole."""
    with file.path.open("rb") as raw:
        return file.path if raw.read(4) in (b"PAR1", b"ARRO") else BytesIO(_content(file))
