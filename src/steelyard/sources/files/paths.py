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


def _expand(typed: str) -> list[File]:
    if typed == "-":
        return [_standard_input(sys.stdin.buffer)]
    try:
        path = Path(typed).expanduser()
        matches = [path] if typed and path.exists() else _matches(path) if typed else []
        files = [file for match in matches for file in _files_at(match)]
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot read {typed!r}: {getattr(error, 'strerror', error)}.") from None
    if not files:
        advice = "Only local files are read: download it first." if "://" in typed else "Check the path."
        raise InputError(f"There is no file at {typed!r}. {advice}")
    return files


def _matches(pattern: Path) -> list[Path]:
    found = glob.glob(str(pattern), recursive=True)  # noqa: PTH207 (Path.glob takes no absolute pattern)
    return [path for path in sorted(map(Path, found)) if path.is_file() and not path.name.startswith("~$")]


def _files_at(path: Path) -> list[File]:
    name = str(path) if str(path).isprintable() else repr(str(path))
    if path.is_file():
        return [File(name, path.resolve())]
    if path.is_dir():
        # A folder of parts, as Spark and Dask write it, beside markers such as _SUCCESS.
        parts = [part for part in sorted(path.iterdir()) if not part.name.startswith((".", "_", "~$"))]
        return [file for part in parts for file in _files_at(part)]
    with path.open("rb") as pipe:
        return [_spooled(name, pipe)]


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
