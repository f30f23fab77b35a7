"""From the paths that users type to the local files that they stand for."""

import glob
import os
import re
import shutil
import sys
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from steelyard.errors import InputError
from steelyard.messages import Message
from steelyard.sources.files.file import File
from steelyard.sources.files.table_logs import current_files

Paths = Sequence[str | os.PathLike[str]]

# What Spark, Hadoop, Hive, Dask and Excel keep beside the data: markers, checksums, logs and unfinished work.
_NOT_DATA = re.compile(
    r"_(SUCCESS|temporary|delta_log|change_data|(spark_|common_)?metadata|(committed|started)_\w+)"
    r"|\.(spark|hive)-staging.*|.*\.crc|.*\._COPYING_|~\$.*"
)
_STANDARD_INPUT = Path("-")


def find_files(paths: Paths) -> list[File]:
    """Return the data files that these paths stand for, in order. A pipe is copied to a temporary file."""
    typed = [os.fspath(path) for path in paths]
    if not typed:
        raise InputError("No file was given.")
    found = [path for each in typed for path in _existing(each, alone=len(typed) == 1)]
    if not found:
        raise InputError("There is no file of data at {typed!r}. Check the path.", typed=typed[0])
    # A shell expands `out/*` before we see it, so only a file that is named alone is surely meant.
    if len(found) > 1 or found[0] != Path(typed[0]).expanduser():
        folders = zip(*(path.parts[:-1] for path in found), strict=False)
        shared = list(takewhile(lambda names: len(set(names)) == 1, folders))
        data = [path for path in found if not any(map(_NOT_DATA.fullmatch, path.parts[len(shared) :]))]
        try:
            found = current_files(data or found)
        except OSError as error:
            raise InputError(
                "Cannot read {filename!r}: {reason}.", filename=error.filename, reason=error.strerror
            ) from None
    files, seen = list(map(_file_at, found)), set()
    for file in files:
        if file.path in seen:
            raise InputError(
                "{file} is given twice, which would count its rows twice. Give it once.", file=file.name
            )
        seen.add(file.path)
    return files


def stored_files(paths: Paths) -> list[Path]:
    """Return the files on disk that these paths stand for. Pipes are left unread."""
    typed = [os.fspath(path) for path in paths]
    return [path for each in typed if each != "-" for path in _expand(each) if path.is_file()]


def is_pipe(path: object) -> bool:
    """Tell whether a path is a named pipe, which can be opened only once."""
    try:
        return Path(str(path)).expanduser().is_fifo()
    except (OSError, RuntimeError):  # Reading it will say what is wrong.
        return False


def _existing(typed: str, alone: bool) -> list[Path]:
    paths = [_STANDARD_INPUT] if typed == "-" else _expand(typed)
    if not paths and (alone or not _NOT_DATA.fullmatch(Path(typed).name)):
        advice = (
            Message("Only local files are read: download it first.")
            if "://" in typed
            else Message("Check the path.")
        )
        raise InputError("There is no file at {typed!r}. {advice}", typed=typed, advice=advice)
    return paths


def _expand(typed: str) -> list[Path]:
    try:
        path = Path(typed).expanduser()
        if typed and path.exists():
            return _parts(path)
        found = glob.glob(str(path), recursive=True)  # noqa: PTH207 (Path.glob takes no absolute pattern)
        parts: set[Path] = set()
        for match in map(Path, found):
            if any(map(_NOT_DATA.fullmatch, set(match.parts).difference(path.parts))):
                continue
            if match.is_file():
                parts.add(match)
            elif "=" in match.name:  # Of the folders that match, only partitions belong to the table.
                parts.update(_parts(match))
        return sorted(parts, key=lambda part: part.parts)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            "Cannot read {typed!r}: {error}.", typed=typed, error=getattr(error, "strerror", error)
        ) from None


def _parts(path: Path) -> list[Path]:
    """Return a file itself, or the files under a folder without the hidden ones, as Spark reads it."""
    if not path.is_dir():
        return [path]
    names = sorted(entry.name for entry in path.iterdir())
    shown = [name for name in names if not re.match(r"\.|~\$|_[^=]*$", name)]
    return [part for name in shown for part in _parts(path / name)]


def _file_at(path: Path) -> File:
    if path is _STANDARD_INPUT:
        return _standard_input(sys.stdin.buffer)
    name = str(path) if str(path).isprintable() else repr(str(path))
    if path.is_file():
        return File(name, path.resolve())
    try:
        with path.open("rb") as pipe:
            return _spooled(name, pipe)
    except OSError as error:
        raise InputError("Cannot read {name}: {reason}.", name=name, reason=error.strerror) from None


@lru_cache(maxsize=1)
def _standard_input(stream: IO[bytes]) -> File:
    return _spooled(Message("standard input"), stream)


def _spooled(name: str, stream: IO[bytes]) -> File:
    spool = TemporaryDirectory(prefix="steelyard-")
    path = Path(spool.name, "input")
    try:
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
    except OSError as error:
        spool.cleanup()
        raise InputError(
            "Cannot keep a temporary copy of {name}: {reason}.", name=name, reason=error.strerror
        ) from None
    return File(name, path, spool)
