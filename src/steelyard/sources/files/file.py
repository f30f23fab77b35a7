"""One local file, whose bytes are unpacked as they are read."""

import bz2
import gzip
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from steelyard.errors import InputError, listing

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZIP_MAGIC = b"PK\x03\x04"
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zstd.ZstdError, BadZipFile)
"""What the unpacking libraries raise for bytes that are wrong or missing."""

_UNPACKERS: dict[re.Pattern[bytes], Callable[[IO[bytes]], Any]] = {
    re.compile(rb"\x1f\x8b"): gzip.open,
    re.compile(rb"BZh\d1AY"): bz2.open,
    re.compile(rb"\xfd7zXZ"): lzma.open,
    re.compile(rb"\x28\xb5\x2f\xfd"): zstd.open,
}
# Excel's and OpenDocument's workbooks are zip archives that hold one of these.
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}


@dataclass(frozen=True)
class File:
    """A file that can be read more than once."""

    name: str
    """What messages call the file."""
    path: Path
    """The path is absolute, so that no library takes it for a URL."""
    spool: TemporaryDirectory[str] | None = None
    """For a pipe, the folder that keeps its copy for as long as the file is in use."""

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
        """Yield the unpacked bytes, and a function that tells what share of the file has been read."""
        try:
            with self.path.open("rb") as raw:
                yield self._unpacked(raw, raw.peek(8)), lambda: raw.tell() / max(self.path.stat().st_size, 1)
        except DAMAGE:
            raise InputError("{name} is damaged or cut off. Copy or save it again.", name=self.name) from None
        except OSError as error:
            raise InputError(
                "Cannot read {name}: {reason}.", name=self.name, reason=error.strerror or error
            ) from None

    @property
    def is_part(self) -> bool:
        """Whether the file is named as Spark, Hadoop, Hive and Dask name the parts that they write."""
        return bool(re.match(r"part[-._]?\d|\d{6}_\d|\d+\.part|.*-\d{5}-of-\d{5}", self.path.name))

    def partitions(self) -> dict[str, str | None]:
        """Return the columns that Hive and Spark keep in folder names, as in `month=1/part-0.csv`."""
        if "=" not in self.name:
            return {}
        pairs = [folder.split("=", 1) for folder in Path(self.name).parent.parts if "=" in folder[1:]]
        return {
            unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, value in pairs
        }

    def _unpacked(self, raw: IO[bytes], start: bytes) -> IO[bytes]:
        if start.startswith(ZIP_MAGIC):
            return self._only_member(raw)
        unpack = next((use for magic, use in _UNPACKERS.items() if magic.match(start)), None)
        return unpack(raw) if unpack else raw

    def _only_member(self, raw: IO[bytes]) -> IO[bytes]:
        """Open the one file in a zip archive. A workbook is left as it is."""
        try:
            archive = ZipFile(raw)
            # macOS adds hidden files to the archives that it makes.
            names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.[^./]", name)]
            if _WORKBOOK_PARTS.intersection(names):
                raw.seek(0)
                return raw
            if len(names) == 1:
                return archive.open(names[0])
        except (RuntimeError, ValueError):
            raise InputError(
                "{name} is damaged, locked by a password or packed in an unusual way. Unpack it first.",
                name=self.name,
            ) from None
        raise InputError(
            "{name} is a zip archive of {count:,} files ({names}), or a damaged workbook. Unpack it, and "
            "name the files to read.",
            name=self.name,
            count=len(names),
            names=listing(names, 3),
        )
