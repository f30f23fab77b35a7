"""Spark as the engine, through data frames and Arrow batches alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import cloudpickle
from pyspark.sql import functions

from steelyard.errors import InputError, listing
from steelyard.rows.names import find_column
from steelyard.sources.large import spark_ml
from steelyard.sources.large.engine import (
    MOST_RESULTS,
    Block,
    Combine,
    Cut,
    Engine,
    Job,
    Merge,
    block_rows,
    located,
)
from steelyard.sources.large.spark_pickles import (
    KEPT,
    RESULT,
    SCHEMA,
    Tagged,
    mapped,
    packed,
    this_partition,
    unpacked,
)
from steelyard.sources.wanted import Wanted


class Spark(Engine):
    dumps = staticmethod(cloudpickle.dumps)

    def __init__(self, frame: Any, wanted: Wanted) -> None:
        actual = {name: find_column(name, frame.columns) for name in wanted.names}
        columns = {name: spark_ml.column(frame, actual[name]) for name in actual}
        truth, *preds = wanted.outcomes
        self._classes = spark_ml.indexed_classes(frame, actual[truth])
        if self._classes is not None:
            for name in preds:
                columns[name] = spark_ml.predicted_labels(frame, actual[name], actual[truth], self._classes)
        self.numbers_classes = self._classes is None
        self._names = list(columns)
        self._frame = frame.select([column.alias(f"c{at}") for at, column in enumerate(columns.values())])
        self._held: list[Any] = []
        # A checksum of the rows, once it is known that they cannot be cached and must be read for each job.
        self._checksum: Any = None

    def read(self, job: Job, combine: Combine) -> list[Any]:
        self.close()
        self._hold(self._frame.mapInArrow(partial(_read, job, self._names, self._classes), SCHEMA))

        def combined(results: Tagged) -> Tagged:
            yield RESULT, combine(result for _, result in results)

        # Either way each partition is read by a task of its own, and not by the few that combine results.
        results = self._held[0].where(f"tag = {RESULT}")
        if self._checksum is None:
            self._held[0].count()
            results = results.coalesce(MOST_RESULTS)
        else:
            results = results.repartition(MOST_RESULTS, "source").sortWithinPartitions("source", "place")
        return [result for _, result in self._collect(mapped(results, combined))]

    def shuffle(self, cut: Cut, merge: Merge, buckets: int) -> None:
        def cut_up(kept: Tagged) -> Tagged:
            return (piece for tag, item in kept if tag == KEPT for piece in cut(item))

        def merged(pieces: Tagged) -> Tagged:
            for bucket, some in groupby(pieces, itemgetter(0)):
                yield bucket, merge([piece for _, piece in some])

        pieces = _one_partition_a_tag(mapped(self._held[0], cut_up), buckets)
        self._hold(mapped(pieces.sortWithinPartitions("tag", "source", "place"), merged))

    def ask(self, works: Mapping[int, Callable[[Any], Any]]) -> dict[int, Any]:
        def answer(buckets: Tagged) -> Tagged:
            return ((bucket, works[bucket](parts)) for bucket, parts in buckets if bucket in works)

        return dict(self._collect(mapped(self._held[-1], answer)))

    def close(self) -> None:
        while self._held:
            frame = self._held.pop()
            if self._checksum is None:
                frame.unpersist()

    def _hold(self, frame: Any) -> None:
        """Keep a frame for later jobs, in Spark's cache where that is allowed."""
        if self._checksum is None:
            try:
                frame.persist()
            except Exception:  # Serverless Spark forbids it, with an error whose class varies by client.
                self._checksum = _checksum(self._frame)
        self._held.append(frame)

    def _collect(self, frame: Any) -> Tagged:
        try:
            return unpacked((row["tag"], row["last"], row["chunk"]) for row in frame.collect())
        finally:  # Rows that changed may also be why the job failed.
            if self._checksum is not None and self._checksum != _checksum(self._frame):
                raise InputError(
                    "This Spark session cannot cache, so the frame is read several times, and its rows "
                    "changed between two reads. Save it as a table, and evaluate that."
                )


def _checksum(frame: Any) -> Any:
    """A number that depends on the rows, and not on their order or their partitions."""
    return frame.select(functions.sum(functions.xxhash64(*frame.columns).cast("decimal(38, 0)"))).first()


def _one_partition_a_tag(frame: Any, count: int) -> Any:
    """Send the tags from 0 up to a partition each.

    Spark places a row by the hash of its key, so the tags themselves would collide and leave workers idle.
    Each tag is given a key whose hash is that tag.
    """
    keys = frame.sparkSession.range(16 * count, numPartitions=1)
    key_of = dict(keys.select(functions.pmod(functions.hash("id"), functions.lit(count)), "id").collect())
    chosen = functions.array(*(functions.lit(key_of.get(tag, tag)) for tag in range(count)))
    return frame.repartition(count, chosen[functions.col("tag")].cast("long"))


def _read(job: Job, names: list[str], classes: list[str] | None, batches: Iterable[Any]) -> Iterator[Any]:
    kept: list[Any] = []
    tables = (dict(zip(names, map(_values, table.columns), strict=True)) for table in _gathered(batches))
    blocks = (_with_headers(block, classes) for block in located(tables, this_partition()))
    result = job(this_partition(), blocks, kept.append)
    yield from packed([(RESULT, result), *((KEPT, item) for item in kept)])


def _with_headers(block: Block, classes: list[str] | None) -> Block:
    """With the columns of each matrix of probabilities named after their classes, if those are known."""
    for name, column in block.items():
        if classes is not None and column.values.ndim == 2:
            if column.values.shape[1] != len(classes):
                raise InputError(
                    "column {name!r} has {width} probabilities a row, but the truth was indexed as "
                    "{classes}. Give the probabilities of those classes.",
                    name=name,
                    width=column.values.shape[1],
                    classes=listing(classes),
                )
            column.headers = [*classes]
    return block


def _gathered(batches: Iterable[Any]) -> Iterator[Any]:
    buffer, rows = [], 0
    for batch in batches:
        buffer.append(batch)
        if (rows := rows + batch.num_rows) >= block_rows(batch.num_columns):
            yield pa.Table.from_batches(buffer)
            buffer, rows = [], 0
    if rows:
        yield pa.Table.from_batches(buffer)


def _values(column: Any) -> Any:
    """A column as a NumPy array where it can be one. An array of probabilities in each row is a matrix."""
    if column.null_count:
        return column
    if pa.types.is_list(column.type) and len(pc.list_value_length(column).unique()) == 1:
        return pc.list_flatten(column).to_numpy().reshape(len(column), -1)
    return (
        column.to_numpy() if pa.types.is_integer(column.type) or pa.types.is_floating(column.type) else column
    )
