"""Type the wanted columns from all of their cells, in as few passes as the cells allow."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import polars as pl

from steelyard.rows.column import Array, Column, Task
from steelyard.rows.containers import as_table
from steelyard.sources.files import numbers
from steelyard.sources.files.labels import Labels, Vocabulary
from steelyard.sources.files.source import Block, Places, Source
from steelyard.sources.wanted import Wanted

Piece = Array | pl.Series
"""One block of one column: floats, a vocabulary's codes, or a series that came typed."""

MANY_SPELLINGS = 4096

_IF_NOT_REGRESSION = (
    ' If these are class labels, set `task="multiclass"`; if one column holds scores, use `score=`.'
)


class RetypedError(Exception):
    """Some columns are not what they seemed, so the pass must start again."""


@dataclass
class Family:
    """Columns that are typed together. They are read as labels until they prove to be quantities.

    A group of many whole numbers, as ids are, is tried as "serials", which need no vocabulary. Whole
    numbers that floats would round are read again as "integers".
    """

    names: list[str]
    role: Literal["outcome", "number", "group"]
    reading: Literal["labels", "floats", "serials", "integers", "typed"]
    settled: bool
    vocabulary: Vocabulary = field(init=False)
    labels: Labels = field(init=False)
    next_review: int = MANY_SPELLINGS
    may_be_serials: bool = True
    may_be_integers: bool = True

    def review(self, last: bool, task: Task | None) -> bool:
        """Whether the reading has changed, given the spellings so far."""
        if self.reading != "labels" or not (
            last or (not self.settled and len(self.vocabulary) > self.next_review)
        ):
            return False
        self.next_review = 16 * len(self.vocabulary)
        if self.role == "group" and self.may_be_serials and not last:
            self.may_be_serials = False
            if numbers.as_serials(self.vocabulary.texts()[1:]) is not None:
                self.reading = "serials"
                return True
        spellings = self.vocabulary.spellings()
        is_outcome = self.role == "outcome"
        many = len(self.vocabulary) > MANY_SPELLINGS
        if not self.settled and (
            spellings.are_quantities(many) if is_outcome else spellings.are_all_quantities()
        ):
            self.reading = "floats"
            return True
        if last:
            self.labels = spellings.labels(merge=is_outcome, find_markers=is_outcome and task != "multiclass")
        return False


class Plan:
    """`positions` says which columns each source holds, and where; by default each holds them all.

    `ids` are further columns, typed together so that their codes can be matched.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        wanted: Wanted,
        positions: Sequence[dict[str, int]] = (),
        ids: Sequence[str] = (),
    ) -> None:
        self.sources, self.wanted = sources, wanted
        self.positions = positions or [
            {name: each.position(name) for name in wanted.names} for each in sources
        ]
        self.families = list(self._families())
        if ids:
            self.families.append(Family(list(ids), "group", "labels", settled=True))
        self.family_of = {name: family for family in self.families for name in family.names}

    def _families(self) -> Iterator[Family]:
        wanted = self.wanted
        outcomes = list(dict.fromkeys(wanted.outcomes))
        if outcomes and wanted.task == "regression":
            yield Family(outcomes, "number", "floats", settled=True)
        elif outcomes:
            yield Family(outcomes, "outcome", self._first_reading(outcomes), settled=wanted.task is not None)
        for name in wanted.names[len(outcomes) :]:
            if name in wanted.numbers:
                yield Family([name], "number", "floats", settled=True)
            else:
                yield Family([name], "group", self._first_reading([name]), settled=False)

    def _first_reading(self, names: Sequence[str]) -> Literal["labels", "typed"]:
        pairs = zip(self.sources, self.positions, strict=True)
        typed = all(source.has_numbers_at(at[name]) for source, at in pairs for name in names if name in at)
        return "typed" if typed else "labels"

    def survey(self, families: Sequence[Family]) -> Iterator[tuple[dict[str, Piece], Places, float]]:
        """A pass that learns the labels. It raises `RetypedError` if it has to be made again."""
        for family in families:
            family.vocabulary = Vocabulary(family.names)
        for scanned in self.scan(families):
            self._review(families, last=False)
            yield scanned
        self._review(families, last=True)

    def scan(self, families: Sequence[Family]) -> Iterator[tuple[dict[str, Piece], Places, float]]:
        """Each block's pieces and places, and the share of all files read so far."""
        asked = [name for family in families for name in family.names]
        for index, (source, at) in enumerate(zip(self.sources, self.positions, strict=True)):
            names = [name for name in asked if name in at]
            as_floats = [name for name in names if self.family_of[name].reading == "floats"]
            others = {at[name] for name in names if name not in as_floats}
            numeric = {at[name] for name in as_floats} - others
            for block in _read_ahead(source.blocks(sorted(numeric | others), sorted(numeric))):
                cells = {name: block.cells[at[name]] for name in names}
                if source.decimal is None:
                    numbers.settle_decimal(source, [cells[name] for name in as_floats], block.places)
                pieces = {name: self._piece(name, cells[name], source, block.places) for name in names}
                yield pieces, block.places, (index + block.done) / len(self.sources)

    def column(self, name: str, piece: Piece, locate: Callable[[int], str]) -> Column:
        if isinstance(piece, pl.Series):
            return replace(as_table(piece, _title(name)), locate=locate)
        family = self.family_of[name]
        if family.reading == "floats":
            return Column(_title(name), piece, locate=locate)
        column = family.labels.column(_title(name), piece, locate)
        if name in self.wanted.numbers and column.categories and not isinstance(column.categories[0], str):
            return replace(column, values=np.array(column.categories, float)[column.values], categories=None)
        return column

    def _piece(self, name: str, cells: pl.Series, source: Source, places: Places) -> Piece:
        family = self.family_of[name]
        if family.reading == "typed" or cells.dtype.is_nested():
            return cells
        if family.reading == "labels":
            return family.vocabulary.encode(name, cells)
        if family.reading == "serials":
            if (serials := numbers.as_serials(cells)) is not None:
                return serials
            family.reading = "labels"
            raise RetypedError
        if family.reading == "integers":
            if (integers := numbers.as_integers(cells)) is not None:
                return integers
            family.reading, family.may_be_integers = "floats", False
            raise RetypedError
        advice = _IF_NOT_REGRESSION if family.role == "outcome" else ""
        try:
            values = numbers.to_floats(cells, source.decimal or ".", _title(name), places, advice)
        except numbers.NotANumberError:
            if family.role != "group":
                raise
            family.reading, family.settled = "labels", True
            raise RetypedError from None
        is_score = name in self.wanted.numbers and family.may_be_integers and len(family.names) == 1
        if is_score and numbers.may_be_rounded(values):
            family.reading = "integers"
            raise RetypedError(_title(name))
        return values

    def _review(self, families: Sequence[Family], last: bool) -> None:
        if sum(family.review(last, self.wanted.task) for family in families):
            raise RetypedError


def _read_ahead(blocks: Iterator[Block]) -> Iterator[Block]:
    """Parse the next block while this one is typed."""
    pool = ThreadPoolExecutor(1)
    try:
        coming = pool.submit(next, blocks, None)
        while block := coming.result():
            coming = pool.submit(next, blocks, None)
            yield block
    finally:
        # An abandoned pass may be collected in the pool's own thread, which cannot wait for itself.
        pool.shutdown(wait=False)


def _title(name: str) -> str:
    return f"column {name!r}"
