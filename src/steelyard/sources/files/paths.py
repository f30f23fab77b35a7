"""From the paths that users type to local files that can be read more than once."""

import bz2
import glob
import gzip
import lzma
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from steelyard.errors import InputError

Paths = Sequence[str | os.PathLike[str]]

_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


@dataclass(frozen=True)
class File:
    name: str
    """What messages call it."""
    path: Path
    """Absolute, so that no library takes it for a URL."""
    spool: TemporaryDirectory[str] | None = None
    """Holds the copy of a pipe for as long as the file is in use."""

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
        """The unpacked bytes, and a function that tells what share of the file has been read."""
        try:
            with self.path.open("rb") as raw:
                size, start = max(self.path.stat().st_size, 1), raw.peek(8)
                unpack = next((use for magic, use in _UNPACKERS.items() if re.match(magic, start)), None)
                yield unpack(raw) if unpack else raw, lambda: raw.tell() / size
        except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile):
            raise InputError(f"{self.name} is damaged or cut off. Copy or compress it again.") from None
        except OSError as error:
            raise InputError(f"Cannot read {self.name}: {error.strerror or error}.") from None


def find_files(paths: Paths) -> list[File]:
    files = [file for path in paths for file in _expand(os.fspath(path))]
    if not files:
        raise InputError("No file was given.")
    seen = set()
    for file in files:
        if file.path in seen:
            raise InputError(f"{file.name} is given twice, which would count its rows twice. Give it once.")
        seen.add(file.path)
    return files


def stored_files(paths: Paths) -> list[Path]:
    """The files on disk that these paths stand for. Pipes are left unread."""
    typed = [os.fspath(path) for path in paths]
    return [path for each in typed if each != "-" for path in _local_paths(each) if path.is_file()]


def _expand(typed: str) -> list[File]:
    if typed == "-":
        return [_standard_input(sys.stdin.buffer)]
    paths = _local_paths(typed)
    if not paths:
        advice = "Only local files are read: download it first." if "://" in typed else "Check the path."
        raise InputError(f"There is no file at {typed!r}. {advice}")
    return [_file_at(path) for path in paths]


def _local_paths(typed: str) -> list[Path]:
    try:
        path = Path(typed).expanduser()
        if typed and path.exists():
            return _parts(path)
        found = glob.glob(str(path), recursive=True)  # noqa: PTH207 (Path.glob takes no absolute pattern)
        # Excel keeps a file named ~$... beside each open workbook.
        return [
            each for each in sorted(map(Path, found)) if each.is_file() and not each.name.startswith("~$")
        ]
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot read {typed!r}: {getattr(error, 'strerror', error)}.") from None


def _parts(path: Path) -> list[Path]:
    """A folder stands for its parts, as Spark and Dask write them beside markers such as _SUCCESS."""
    if not path.is_dir():
        return [path]
    entries = [entry for entry in sorted(path.iterdir()) if not entry.name.startswith((".", "_", "~$"))]
    return [part for entry in entries for part in _parts(entry)]


def _file_at(path: Path) -> File:
    name = str(path) if str(path).isprintable() else repr(str(path))
    if path.is_file():
        return File(name, path.resolve())
    try:
        with path.open("rb") as pipe:
            return _spooled(name, pipe)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None


@lru_cache(maxsize=1)
def _standard_input(stream: IO[bytes]) -> File:
    return _spooled("standard input", stream)


def _spooled(name: str, stream: IO[bytes]) -> File:
    spool = TemporaryDirectory(prefix="steelyard-")
    path = Path(spool.name, "input")
    try:
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
    except OSError as error:
        spool.cleanup()
        raise InputError(f"Cannot keep a temporary copy of {name}: {error.strerror}.") from None
    return File(name, path, spool)
