"""Python objects in a Spark frame, each with a whole number as its tag.

They travel as pickles in small chunks, one a row, so that no cell strains the JVM's heap.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark import TaskContext, cloudpickle

# `source` and `place` order the chunks, and `last` ends a pickle. `tag` is a bucket, or one of those below.
SCHEMA = "tag int, source int, place long, last boolean, chunk binary"
_ARROW = pa.schema(
    {"tag": pa.int32(), "source": pa.int32(), "place": pa.int64(), "last": pa.bool_(), "chunk": pa.binary()}
)
RESULT, KEPT = -1, -2
_CHUNK_BYTES = 1 << 20

Tagged = Iterable[tuple[int, Any]]


def this_partition() -> int:
    context = TaskContext.get()
    assert context is not None
    return context.partitionId()


def packed(items: Tagged) -> Iterator[Any]:
    """The objects as Arrow batches of `SCHEMA`."""
    place = 0
    for tag, item in items:
        data = cloudpickle.dumps(item, 5)  # type: ignore[no-untyped-call]
        for start in range(0, len(data), _CHUNK_BYTES):
            end = start + _CHUNK_BYTES
            yield pa.record_batch(
                [[tag], [this_partition()], [place], [end >= len(data)], [data[start:end]]], _ARROW
            )
            place += 1


def unpacked(rows: Iterable[tuple[int, bool, Any]]) -> Iterator[tuple[int, Any]]:
    """The objects in rows of (tag, last, chunk), which must be in the order that they were packed in."""
    data = bytearray()
    for tag, last, chunk in rows:
        data += chunk
        if last:
            item, data = pickle.loads(data), bytearray()
            yield tag, item


def mapped(frame: Any, change: Callable[[Tagged], Tagged]) -> Any:
    """The frame of the objects that `change` makes from those in each partition."""

    def run(batches: Iterable[Any]) -> Iterator[Any]:
        rows = (
            (tag.as_py(), last.as_py(), memoryview(chunk.as_buffer()))
            for batch in batches
            for tag, last, chunk in zip(batch["tag"], batch["last"], batch["chunk"], strict=True)
        )
        return packed(change(unpacked(rows)))

    return frame.mapInArrow(run, SCHEMA)
