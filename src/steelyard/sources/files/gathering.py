"""Blocks put together into whole columns, or handed on one at a time."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from steelyard.errors import InputError
from steelyard.rows.column import Column
from steelyard.rows.scores import unfit_scores
from steelyard.sources.files.plan import Piece, Plan, RetypedError
from steelyard.sources.files.source import Places, Source


class _Whereabouts:
    """Where each row of a whole column stands, from the places of its blocks."""

    def __init__(self) -> None:
        self.starts = [0]
        self.places: list[Places] = []

    def add(self, places: Places) -> None:
        self.places.append(places)
        self.starts.append(self.starts[-1] + len(places.numbers))

    def __call__(self, row: int) -> str:
        block = bisect_right(self.starts, row) - 1
        return self.places[block](row - self.starts[block])


class _Pile:
    """A column's pieces. Floats grow in place, as joining them at the end would double the peak."""

    def __init__(self) -> None:
        self.floats = bytearray()
        self.others: list[Piece] = []
        self.locate = _Whereabouts()

    def add(self, piece: Piece, places: Places) -> None:
        self.locate.add(places)
        if isinstance(piece, np.ndarray) and piece.dtype == np.float64:
            self.floats += piece.data
        else:
            self.others.append(piece)

    def whole(self) -> Piece:
        if not self.others:
            return np.frombuffer(self.floats)
        if isinstance(self.others[0], np.ndarray):
            return np.concatenate(self.others)
        parts = [pl.DataFrame({"": part}) for part in self.others]
        return pl.concat(parts, how="vertical_relaxed").to_series()


def whole_columns(plan: Plan) -> dict[str, Column]:
    while True:
        with suppress(RetypedError):
            return _gather(plan)


def _gather(plan: Plan) -> dict[str, Column]:
    piles = {name: _Pile() for name in plan.family_of}
    for pieces, places, _ in plan.survey(plan.families):
        for name, piece in pieces.items():
            piles[name].add(piece, places)
    columns = {}
    for name in plan.family_of:
        pile = piles.pop(name)
        if not pile.locate.places:
            raise _no_rows(
                [each for each, at in zip(plan.sources, plan.positions, strict=True) if name in at]
            )
        columns[name] = plan.column(name, pile.whole(), pile.locate)
    return columns


def column_blocks(plan: Plan, progress: Callable[[float], None]) -> Iterator[dict[str, Column]]:
    done = 0.0
    # A group that was taken for numbers may yet turn out to be text; other numbers need no first pass.
    while unsure := [
        f for f in plan.families if f.reading == "labels" or (f.role == "group" and f.reading != "typed")
    ]:
        with suppress(RetypedError):
            for _, _, share in plan.survey(unsure):
                progress(done := max(done, share / 3))
            break
    empty = True
    try:
        for pieces, places, share in plan.scan(plan.families):
            yield {name: plan.column(name, pieces[name], places) for name in pieces}
            progress(done + (1 - done) * share)
            empty = False
    except RetypedError as error:  # After the first pass, only whole numbers too long for floats raise it.
        raise unfit_scores(str(error), "in batches") from None
    if empty:
        raise _no_rows(plan.sources)
    progress(1.0)


def as_series(name: str, column: Column) -> pl.Series:
    if column.categories is None:
        series = pl.Series(name, column.values, nan_to_null=True)
    else:
        series = pl.Series(name, column.categories).gather(column.values)
    return series if column.absent is None else series.scatter(np.flatnonzero(column.absent), None)


def _no_rows(sources: Sequence[Source]) -> InputError:
    subject = f"{sources[0].name} has" if len(sources) == 1 else f"The {len(sources)} files have"
    return InputError(f"{subject} column names but no rows.")
