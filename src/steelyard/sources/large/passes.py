"""From an engine's rows to their summaries: one pass, unless it shows that more had to be known first."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.column import Column, Floats, Label
from steelyard.rows.groups import binned
from steelyard.rows.inputs import Inputs
from steelyard.rows.numbers import as_floats
from steelyard.rows.rows import Missing, Reading
from steelyard.sources.large.engine import Block, Engine
from steelyard.sources.large.ranges import Plan
from steelyard.sources.large.reading import Note, Reader, read
from steelyard.sources.large.stored import Store
from steelyard.summaries.batches.batch import counting_rows, tally_batch
from steelyard.summaries.batches.census import in_order
from steelyard.summaries.batches.settling import Layout, UnforeseenTaskError, settle
from steelyard.summaries.batches.setup import Setup
from steelyard.summaries.batches.tally import ManyNumbersError, Place, Tally
from steelyard.summaries.scatter import MOST_PAIRS


@dataclass(frozen=True)
class Task:
    """`edges` cuts each of these `by` columns into bands. `labels` are those of all the rows."""

    inputs: Inputs
    setup: Setup
    missing: Missing
    edges: dict[str, Floats] = field(default_factory=dict)
    labels: list[Label] | None = None

    def tally_of(self, block: Block) -> Tally:
        try:
            columns = self.inputs.as_columns(block)
            bands = {by: _banded(columns.by[by], edges) for by, edges in self.edges.items()}
            return tally_batch(
                replace(columns, by=columns.by | bands),
                self.setup,
                self.missing,
                rereadable=True,
                known=self.labels,
            )
        except InputError as error:
            if type(error) is InputError and (", at " in str(error) or ", the first at " in str(error)):
                raise InputError(f"{error} Reading stopped near there, so there may be more.") from None
            raise

    def labels_of(self, setup: Setup, block: Block) -> Tally:
        columns, _ = counting_rows(self.inputs.as_columns(block), self.missing)
        if columns is None:
            return Tally(setup)
        alone = replace(
            columns, models=setup.models, pred=columns.pred or {"": columns.truth}, proba={}, by={}
        )
        return tally_batch(alone, setup, "error")

    def ranks_of(self, by: str, setup: Setup, block: Block) -> Tally:
        """A `by` column as the score, negated, since rankings count from the top."""
        columns, _ = counting_rows(self.inputs.as_columns(block), self.missing)
        if columns is None:
            return Tally(setup)
        values = -as_floats(columns.by[by])
        counts = {option: column for option, column in columns.extras.items() if option == "frequency"}
        truth = Column("truth", np.zeros(len(values), np.uint8))
        return tally_batch(Inputs([by], truth, {}, {by: Column(by, values)}, {}, {}, counts), setup, "error")


def _banded(column: Column, edges: Floats) -> Column:
    values = column.values if column.categories is None else as_floats(column)
    absent = np.isnan(values) if column.absent is None else np.isnan(values) | column.absent
    bands = list[Label](range(len(edges) + 1))
    return replace(column, values=edges.searchsorted(values), categories=bands, absent=absent, nominal=True)


def read_all(engine: Engine, task: Task, room: int) -> tuple[Note, Layout]:
    band_names: dict[str, list[str]] = {}
    while True:
        try:
            note = read(engine, Reader(task.setup, task.tally_of, room))
            layout = settle(note.tally, band_names)
            if layout.classes is None and note.tally.groups[Place("quantities")].rows <= MOST_PAIRS:
                note = read(engine, Reader(task.setup, task.tally_of, room, with_pairs=True))
            return note, layout
        except ManyNumbersError as error:
            edges, band_names[error.by] = _quartiles(engine, task, error.by, room)
            task = replace(task, edges=task.edges | {error.by: edges})
        except UnforeseenTaskError as error:
            if task.setup.task is not None:
                raise
            task = replace(task, setup=replace(task.setup, task=error.task))
        except InputError:
            if not task.setup.proba or task.setup.labels or task.labels:
                raise
            # A block that lacks classes may not show which column of `proba` is whose.
            task = replace(task, labels=_labels(engine, task, room))
            if not task.labels:
                raise


def _labels(engine: Engine, task: Task, room: int) -> list[Label]:
    setup = replace(task.setup, pred=task.setup.pred or [""], proba=[], by=[], task="multiclass", bins=None)
    labels = read(engine, Reader(setup, partial(task.labels_of, setup), room)).tally.labels
    return in_order(label for label in labels if label is not None)


def _quartiles(engine: Engine, task: Task, by: str, room: int) -> tuple[Floats, list[str]]:
    """The exact edges of a numeric column's slices, and their names."""
    setup = Setup.of(Inputs([by], None, {}, {by: by}, {}, {}, {}), Reading(), None)
    note = read(engine, Reader(setup, partial(task.ranks_of, by, setup), room))
    (ranking,) = Store(engine, Plan.of(note, settle(note.tally), room)).rankings.values()
    # An edge at the largest value would leave nothing above it.
    below_largest = ranking.flagged(np.nextafter([ranking.extent[0]], np.inf)).mass.sum()
    quarters = np.minimum(ranking.whole.mass.sum() * np.arange(1, 4) / 4, below_largest)
    cuts = np.unique(ranking.cutoffs(quarters))[::-1].copy()
    following = ranking.cutoffs(ranking.flagged(cuts).mass.sum(axis=0) + 0.5)
    edges = 0.0 - cuts
    return edges, binned(np.concatenate([edges, -following]), edges).names
