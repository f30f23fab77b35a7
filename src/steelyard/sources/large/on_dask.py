"""Dask as the engine. Every step is a task of its graph, so what a lost worker held is computed again."""

from collections.abc import Callable, Mapping
from functools import partial
from pickle import dumps, loads
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
from dask.base import compute, persist
from dask.delayed import delayed

from steelyard.rows.names import find_column
from steelyard.sources.large.engine import MOST_RESULTS, Combine, Cut, Engine, Job, Merge, block_rows, located


class Dask(Engine):
    dumps = staticmethod(cloudpickle.dumps)

    def __init__(self, frame: Any, names: list[str]) -> None:
        self._columns = {name: find_column(name, list(frame.columns)) for name in names}
        self._frame = frame[list(dict.fromkeys(self._columns.values()))]
        self._kept: Any = ()

    def read(self, job: Job, combine: Combine) -> list[Any]:
        self.close()
        read = _task("read", partial(_read, job, self._columns))
        self._kept = persist(*(read(*numbered) for numbered in enumerate(self._frame.to_delayed())))
        results, step = [outcome[0] for outcome in self._kept], len(self._kept) // MOST_RESULTS + 1
        combined = _task("combine", combine)
        return list(
            compute(*(combined(results[start : start + step]) for start in range(0, len(results), step)))
        )

    def shuffle(self, cut: Cut, merge: Merge, buckets: int) -> None:
        cut_up = _task("cut", partial(_cut, cut))
        pieces = dd.from_delayed(
            [cut_up(outcome) for outcome in self._kept], meta=_pieces([]), verify_meta=False
        )
        gathered = pieces.set_index("bucket", divisions=[*range(buckets), buckets - 1])
        self._kept = persist(*map(_task("merge", partial(_merge, merge)), gathered.to_delayed()))

    def ask(self, works: Mapping[int, Callable[[Any], Any]]) -> dict[int, Any]:
        answers = compute(*(_task("ask", work)(self._kept[bucket]) for bucket, work in works.items()))
        return dict(zip(works, answers, strict=True))

    def close(self) -> None:
        self._kept = ()


def _task(name: str, work: Callable[..., Any]) -> Any:
    def run(*arguments: Any) -> Any:
        return work(*arguments)

    run.__name__ = f"steelyard-{name}"
    return delayed(run, pure=False)


def _read(job: Job, columns: dict[str, Any], partition: int, frame: Any) -> tuple[Any, list[Any]]:
    step = block_rows(len(columns))
    tables = (
        {name: frame[column].iloc[start : start + step] for name, column in columns.items()}
        for start in range(0, len(frame), step)
    )
    kept: list[Any] = []
    return job(partition, located(tables, partition), kept.append), kept


def _pieces(pieces: list[tuple[int, bytes]]) -> Any:
    return pd.DataFrame(
        {
            "bucket": pd.Series([bucket for bucket, _ in pieces], dtype="int64"),
            "piece": pd.Series([piece for _, piece in pieces], dtype=pd.ArrowDtype(pa.large_binary())),
        }
    )


def _cut(cut: Cut, outcome: tuple[Any, list[Any]]) -> Any:
    return _pieces([(bucket, dumps(piece, 5)) for item in outcome[1] for bucket, piece in cut(item)])


def _merge(merge: Merge, pieces: Any) -> Any:
    return merge([loads(piece) for piece in pieces["piece"]])
