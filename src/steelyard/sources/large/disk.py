"""One machine's disk as the engine."""

import mmap
import os
import pickle
import tempfile
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any

from steelyard.errors import InputError
from steelyard.sources.large.engine import Block, Combine, Cut, Engine, Job, Merge
from steelyard.sources.large.progress import Progress

_ALIGNMENT = 64


@contextmanager
def _needing_space() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            "Cannot keep sorted scores in the temporary folder: {reason}. Set TMPDIR to a folder with free "
            "space, or use `bins=`, which needs none.",
            reason=error.strerror or error,
        ) from None


class SpillFile:
    """Objects in a temporary file. It has no name, so the system frees it however the process ends."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None

    def put(self, item: Any) -> int:
        """Write the item's pickle, its arrays and a list of their places. Return the offset of that list."""
        arrays: list[pickle.PickleBuffer] = []
        head = pickle.dumps(item, 5, buffer_callback=arrays.append)
        spans = []
        with _needing_space():
            self._file = file = self._file or tempfile.TemporaryFile(prefix="steelyard-")  # noqa: SIM115
            end = file.seek(0, os.SEEK_END)
            for data in (memoryview(head), *(buffer.raw() for buffer in arrays)):
                start = end + file.write(bytes(-end % _ALIGNMENT))
                end = start + file.write(data)
                spans.append((start, end))
            pickle.dump(spans, file)
            file.flush()
        return end

    def get(self, slot: int, mapped: bool = False) -> Any:
        """Read an item back. If it is `mapped`, its arrays are read from disk only as they are used."""
        file: Any = self._file
        with _needing_space():
            file.seek(slot)
            spans = pickle.load(file)
            first = spans[0][0] - spans[0][0] % (mmap.ALLOCATIONGRANULARITY if mapped else _ALIGNMENT)
            if mapped:
                data = memoryview(
                    mmap.mmap(file.fileno(), slot - first, access=mmap.ACCESS_COPY, offset=first)
                )
            else:
                file.seek(first)
                file.readinto(data := memoryview(bytearray(slot - first)))
        head, *arrays = (data[start - first : end - first] for start, end in spans)
        return pickle.loads(head, buffers=arrays)

    def clear(self) -> None:
        if self._file is not None:
            with suppress(OSError):  # Closing tries again to write what a full disk refused.
                self._file.close()
        self._file = None


class Disk(Engine):
    """The engine for files. `blocks` reads the rows from the start, and reports the share it has read."""

    def __init__(self, blocks: Callable[[Callable[[float], None]], Iterable[Block]]) -> None:
        self._blocks = blocks
        self._progress = Progress()
        self._spill_file = SpillFile()
        self._kept: list[int] = []
        self._buckets: dict[int, int] = {}
        self._open: dict[int, Any] = {}

    def read(self, job: Job, combine: Combine) -> list[Any]:
        self._clear()
        blocks = self._blocks(self._progress.stage("Reading"))
        return [job(0, blocks, lambda item: self._kept.append(self._spill_file.put(item)))]

    def shuffle(self, cut: Cut, merge: Merge, buckets: int) -> None:
        advance, pieces = self._progress.stage("Sorting"), SpillFile()
        slots: dict[int, array[int]] = defaultdict(lambda: array("q"))
        try:
            for done, slot in enumerate(self._kept, 1):
                for bucket, piece in cut(self._spill_file.get(slot, mapped=True)):
                    slots[bucket].append(pieces.put(piece))
                advance(done / len(self._kept) / 3)
            self._clear()
            for done, (bucket, some) in enumerate(slots.items(), 1):
                self._buckets[bucket] = self._spill_file.put(merge([pieces.get(slot) for slot in some]))
                advance((1 + 2 * done / len(slots)) / 3)
        finally:
            pieces.clear()
        self._progress.stage("Judging", measured=False)

    def ask(self, works: Mapping[int, Callable[[Any], Any]]) -> dict[int, Any]:
        return {
            bucket: work(self._bucket(bucket)) for bucket, work in works.items() if bucket in self._buckets
        }

    def _bucket(self, bucket: int) -> Any:
        """Open a bucket. The last one stays open, since small slices share a bucket."""
        if bucket not in self._open:
            self._open = {bucket: self._spill_file.get(self._buckets[bucket], mapped=True)}
        return self._open[bucket]

    def _clear(self) -> None:
        self._kept, self._buckets, self._open = [], {}, {}
        self._spill_file.clear()

    def close(self) -> None:
        self._clear()
        self._progress.close()
