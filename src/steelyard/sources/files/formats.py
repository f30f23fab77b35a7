"""Tell a file's format by its content, whatever its extension."""

import re
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import polars as pl

from steelyard.errors import InputError, listing
from steelyard.messages import Message
from steelyard.rows.names import folded
from steelyard.sources.files import decoding
from steelyard.sources.files.columnar import Columnar, Parquet
from steelyard.sources.files.delimited import Delimited
from steelyard.sources.files.file import ZIP_MAGIC, File
from steelyard.sources.files.forking import refuse_forked
from steelyard.sources.files.json_tables import JsonTable
from steelyard.sources.files.options import FileOptions
from steelyard.sources.files.parts import DelimitedParts
from steelyard.sources.files.paths import Paths, find_files
from steelyard.sources.files.source import Source

MANY_FILES = 16
"""Above this many files, small delimited ones are parsed together."""

_WORKBOOK = (ZIP_MAGIC, b"\xd0\xcf\x11\xe0")
_JSON = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[{\]])')
_ARFF = re.compile(rb"(?i)(\s++|%[^\n\r]*+)*+@relation\s")
_START_BYTES = 1 << 16
_SMALL_FILE_BYTES = 1 << 18


def open_sources(paths: Paths, options: FileOptions, expected: Sequence[str] = ()) -> list[Source]:
    """Open the files of one table. The `expected` column names help to find the header and the sheet."""
    sources = open_files(find_files(paths), options, expected)
    refuse_unused(options, sources)
    return sources


def refuse_unused(options: FileOptions, sources: Sequence[Source]) -> None:
    used = {"memory"}.union(*(source.options for source in sources))
    for option, value in vars(options).items():
        if value is not None and option not in used:
            raise InputError(
                "`{option}=` does not apply to the format of {value}. Leave it out, or check that this is "
                "the file you meant.",
                option=option,
                value=listing([each.name for each in sources], 3),
            )


def open_files(files: Sequence[File], options: FileOptions, expected: Sequence[str]) -> list[Source]:
    refuse_forked()
    sources: list[Source] = []
    for file in files:
        with file.open() as (stream, _):
            head = stream.read(_SMALL_FILE_BYTES)
        # Spark and Hadoop write an empty part for a task that had no rows.
        if not head and file.is_part:
            continue
        is_small = len(files) > MANY_FILES and len(head) < _SMALL_FILE_BYTES
        last = sources[-1] if sources else None
        if not (is_small and isinstance(last, DelimitedParts) and last.admit(file, head)):
            sources.append(_open(file, head, is_small, options, expected))
    if not sources:
        if files[1:]:
            raise InputError("{name} is empty, and so are the other parts.", name=files[0].name)
        raise InputError("{name} is empty.", name=files[0].name)
    return sources


def _open(file: File, head: bytes, is_small: bool, options: FileOptions, expected: Sequence[str]) -> Source:
    if re.match(rb"PAR1[^ -~]", head):
        return Parquet(file, _unpacked(file, options))
    if head.startswith(b"ARROW1\0"):
        stored = _unpacked(file, options)
        return Columnar(file, lambda: pl.scan_ipc(stored, glob=False, hive_partitioning=False))
    if head.startswith(b"\xff\xff\xff\xff"):
        return Columnar(
            file, lambda: pl.read_ipc_stream(_content(file, options, Message("an Arrow stream"))).lazy()
        )
    in_folders = set(map(folded, file.partitions()))
    expected = [name for name in expected if folded(name) not in in_folders]
    if head.startswith(_WORKBOOK):
        from steelyard.sources.files.excel import Sheet

        return Sheet(file, _content(file, options, Message("a workbook")), options, expected)
    if _JSON.match(next(decoding.utf8_chunks(file, options.encoding), (b"",))[0]):
        return JsonTable(file, options, expected)
    start = b""
    for chunk, _ in decoding.line_chunks(file, options.encoding):
        start += chunk
        if len(start) >= _START_BYTES:
            break
    if _ARFF.match(start):
        raise InputError(
            "{file} is in Weka's ARFF format, which is not read. Save it as CSV, from Weka or with "
            "pandas.DataFrame(scipy.io.arff.loadarff(path)[0]).",
            file=file.name,
        )
    if is_small:
        return DelimitedParts(file, options, expected, start, head)
    return Delimited(file, options, expected, start)


def _content(file: File, options: FileOptions, kind: str) -> bytes:
    """Load the whole of a file, within the limit on memory."""
    content = BytesIO()
    with file.open() as (stream, _):
        while content.write(stream.read(decoding.BLOCK_BYTES)):
            options.check_fits(content.tell(), file.name, kind)
    return content.getvalue()


def _unpacked(file: File, options: FileOptions) -> Path | bytes:
    """Return the path of a Parquet or Arrow file, or its content where the file is packed as a whole."""
    with file.path.open("rb") as raw:
        is_plain = raw.read(4) in (b"PAR1", b"ARRO")
    return file.path if is_plain else _content(file, options, Message("a packed Parquet or Arrow file"))
