"""Type the wanted columns from all of their cells, in as few passes as the cells allow."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import polars as pl

from steelyard.errors import InputError, column_named
from steelyard.messages import Message
from steelyard.rows.column import Array, Column, Label, TaskName
from steelyard.rows.containers import as_table
from steelyard.sources.files import numbers
from steelyard.sources.files.labels import CodeLabels, Vocabulary
from steelyard.sources.files.source import CellBlock, Places, Source
from steelyard.sources.files.vectors import as_matrix
from steelyard.sources.wanted import Wanted

ColumnPiece = Array | pl.Series
"""One block of one column: 64-bit floats, a vocabulary's codes, or a series of any other type."""

MANY_SPELLINGS = 4096

_IF_NOT_REGRESSION = Message(
    ' If these are class labels, set `task="multiclass"`; if one column holds scores, use `score=`.'
)


class RetypedError(Exception):
    """Some columns are not what they seemed, so the pass must start again."""


@dataclass
class ColumnSet:
    """Columns that are typed together. They are read as labels until they prove to be quantities.

    A group of many whole numbers, such as ids, is tried as "integers", which need no vocabulary.
    "typed" columns are stored as numbers by their format.
    """

    names: list[str]
    role: Literal["outcome", "number", "group"]
    reading: Literal["labels", "numbers", "integers", "typed"]
    is_final: bool
    """Whether labels stay labels, however much they look like quantities."""
    vocabulary: Vocabulary = field(init=False)
    labels: CodeLabels = field(init=False)
    next_review: int = MANY_SPELLINGS
    may_be_integers: bool = True

    def review(self, last: bool, task: TaskName | None) -> bool:
        """Reconsider how to read the columns, given the spellings so far. Return whether that changed."""
        if self.reading != "labels" or not (
            last or (not self.is_final and len(self.vocabulary) > self.next_review)
        ):
            return False
        self.next_review = 16 * len(self.vocabulary)
        if self.role == "group" and self.may_be_integers and not last:
            self.may_be_integers = False
            if numbers.as_integers(self.vocabulary.texts()[1:]) is not None:
                self.reading = "integers"
                return True
        spellings = self.vocabulary.spellings()
        is_outcome = self.role == "outcome"
        many = len(self.vocabulary) > MANY_SPELLINGS
        if not self.is_final and (
            spellings.are_quantities(many) if is_outcome else spellings.are_all_quantities()
        ):
            self.reading = "numbers"
            return True
        if last and is_outcome:
            empty = spellings.empty_columns()
            if empty.all() or (empty.any() and task != "multiclass"):
                raise InputError(
                    "{name} is empty: each row has a missing value, as a blank or a word such as NA. Check "
                    "that this is the column you meant.",
                    name=_title(self.names[empty.argmax()]),
                )
        if last:
            self.labels = spellings.labels(merge=is_outcome, find_markers=is_outcome and task != "multiclass")
        return False


class TableReader:
    """Reads the wanted columns from some sources, and gives each column its type.

    `positions` says which columns each source holds, and where; by default each holds them all.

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
        for source, at in zip(sources, self.positions, strict=True):
            source.label_lists = frozenset(at[name] for name in wanted.lists if name in at)
        self.column_sets = list(self._column_sets())
        if ids:
            self.column_sets.append(ColumnSet(list(ids), "group", "labels", is_final=True))
        self.set_of = {name: column_set for column_set in self.column_sets for name in column_set.names}

    def _column_sets(self) -> Iterator[ColumnSet]:
        wanted = self.wanted
        # An outcome with a list in each row is a matrix of numbers, such as a one-hot truth.
        lists = {name for name in wanted.outcomes if self._holds_lists(name)}
        outcomes = [name for name in dict.fromkeys(wanted.outcomes) if name not in lists]
        if outcomes and wanted.task == "regression":
            yield ColumnSet(outcomes, "number", "numbers", is_final=True)
        elif outcomes:
            yield ColumnSet(
                outcomes, "outcome", self._first_reading(outcomes), is_final=wanted.task is not None
            )
        for name in (name for name in wanted.names if name not in outcomes):
            if name in wanted.numbers or name in lists:
                yield ColumnSet([name], "number", "numbers", is_final=True)
            elif name in wanted.lists:
                yield ColumnSet([name], "group", "labels", is_final=True, may_be_integers=False)
            else:
                yield ColumnSet([name], "group", self._first_reading([name]), is_final=False)

    def _holds_lists(self, name: str) -> bool:
        pairs = zip(self.sources, self.positions, strict=True)
        return any(source.names[at[name]] not in source.flat_names() for source, at in pairs if name in at)

    def _first_reading(self, names: Sequence[str]) -> Literal["labels", "typed"]:
        pairs = zip(self.sources, self.positions, strict=True)
        typed = all(source.has_numbers_at(at[name]) for source, at in pairs for name in names if name in at)
        return "typed" if typed else "labels"

    def survey(
        self, column_sets: Sequence[ColumnSet]
    ) -> Iterator[tuple[dict[str, ColumnPiece], Places, float]]:
        """Scan the sources and learn the labels. Raise `RetypedError` if the scan has to be made again."""
        for column_set in column_sets:
            column_set.vocabulary = Vocabulary(column_set.names)
        for scanned in self.scan(column_sets):
            self._review(column_sets, last=False)
            yield scanned
        self._review(column_sets, last=True)

    def scan(
        self, column_sets: Sequence[ColumnSet]
    ) -> Iterator[tuple[dict[str, ColumnPiece], Places, float]]:
        """Yield each block's pieces and places, and the share of all files read so far."""
        asked = [name for column_set in column_sets for name in column_set.names]
        for index, (source, at) in enumerate(zip(self.sources, self.positions, strict=True)):
            names = [name for name in asked if name in at]
            as_numbers = [name for name in names if self.set_of[name].reading == "numbers"]
            others = {at[name] for name in names if name not in as_numbers}
            numeric = {at[name] for name in as_numbers} - others
            for block in _read_ahead(source.blocks(sorted(numeric | others), sorted(numeric))):
                cells = {name: block.cells[at[name]] for name in names}
                if source.decimal is None:
                    numbers.infer_decimal_mark(source, [cells[name] for name in as_numbers], block.places)
                pieces = {name: self._piece(name, cells[name], source, block.places) for name in names}
                yield pieces, block.places, (index + block.done) / len(self.sources)

    def column(self, name: str, piece: ColumnPiece, locate: Callable[[int], str]) -> Column:
        """Turn a block's piece, or the pieces of all blocks joined, into a column."""
        if isinstance(piece, pl.Series) and piece.dtype.is_nested():
            column = as_matrix(piece, _title(name), locate)
            if isinstance(piece.dtype, pl.Struct) and self.wanted.outcomes and column.values.ndim == 2:
                column.headers = self._spark_classes(column.values.shape[1])
            return column
        if isinstance(piece, pl.Series):
            return replace(as_table(piece, _title(name)), locate=locate)
        column_set = self.set_of[name]
        if column_set.reading == "numbers":
            return Column(_title(name), piece, locate=locate)
        return column_set.labels.column(_title(name), piece, locate)

    def _spark_classes(self, width: int) -> list[Label] | None:
        """Name the entries of a Spark vector, which follow StringIndexer's order, not the sorted labels."""
        if (labels := self._indexed_truth) is not None and len(labels) == width:
            return [*labels]
        truth = self.set_of[self.wanted.outcomes[0]]
        has_text = truth.reading == "labels" and isinstance((truth.labels.categories or [0])[0], str)
        # Headers that match no label make the rows layer ask for `labels=`.
        return ["…"] * width if has_text else None

    @cached_property
    def _indexed_truth(self) -> list[str] | None:
        truth, pairs = self.wanted.outcomes[0], zip(self.sources, self.positions, strict=True)
        return next(
            filter(None, (source.indexed_labels(at[truth]) for source, at in pairs if truth in at)), None
        )

    def _piece(self, name: str, cells: pl.Series, source: Source, places: Places) -> ColumnPiece:
        column_set = self.set_of[name]
        if column_set.reading == "typed" or cells.dtype.is_nested():
            return cells
        if column_set.reading == "labels":
            return column_set.vocabulary.encode(name, cells)
        if column_set.reading == "integers":
            if (integers := numbers.as_integers(cells)) is not None:
                return integers
            column_set.reading = "labels"
            raise RetypedError
        advice = _IF_NOT_REGRESSION if column_set.role == "outcome" else ""
        try:
            if cells.dtype == pl.String:
                cells = numbers.to_numbers(cells, source.decimal or ".", _title(name), places, advice)
        except numbers.NotANumberError:
            if column_set.role != "group":
                raise
            column_set.reading, column_set.is_final = "labels", True
            raise RetypedError from None
        return cells.to_numpy() if cells.dtype == pl.Float64 else cells

    def _review(self, column_sets: Sequence[ColumnSet], last: bool) -> None:
        if sum(column_set.review(last, self.wanted.task) for column_set in column_sets):
            raise RetypedError


def _read_ahead(blocks: Iterator[CellBlock]) -> Iterator[CellBlock]:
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
    return column_named(name)
