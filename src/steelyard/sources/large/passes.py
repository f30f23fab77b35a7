"""From an engine's rows to their summaries: one pass, unless it shows that more had to be known first."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from steelyard.errors import InputError
from steelyard.rows.column import Column, Floats, Label
from steelyard.rows.dropping import Dropped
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
class Request:
    """What to read. `edges` cuts each of these `by` columns into bands; `labels` are those of all rows."""

    inputs: Inputs
    setup: Setup
    missing: Missing
    edges: dict[str, Floats] = field(default_factory=dict)
    labels: list[Label] | None = None

    def tally_of(self, block: Block) -> Tally:
        try:
            columns, dropped = self.rows_of(block)
            return tally_batch(columns, dropped, self.setup, rereadable=True, known=self.labels)
        except InputError as error:
            if type(error) is InputError and (", at " in str(error) or ", the first at " in str(error)):
                raise InputError(f"{error} Reading stopped near there, so there may be more.") from None
            raise

    def rows_of(self, block: Block) -> tuple[Inputs | None, Dropped]:
        columns, dropped = counting_rows(self.inputs.as_columns(block), self.missing)
        if columns is None:
            return None, dropped
        bands = {by: _banded(columns.by[by], edges) for by, edges in self.edges.items()}
        return replace(columns, by=columns.by | bands), dropped


def _banded(column: Column, edges: Floats) -> Column:
    bands = list[Label](range(len(edges) + 1))
    return replace(column, values=edges.searchsorted(as_floats(column)), categories=bands, nominal=True)


def read_all(engine: Engine, request: Request, room: int) -> tuple[Note, Layout]:
    band_names: dict[str, list[str]] = {}
    while True:
        try:
            note = read(engine, Reader(request.setup, request.tally_of, room))
            layout = settle(note.tally, band_names)
            if layout.classes is None and note.tally.groups[Place("quantities")].rows <= MOST_PAIRS:
                note = read(engine, Reader(request.setup, request.tally_of, room, with_pairs=True))
            return note, layout
        except ManyNumbersError as error:
            edges, band_names[error.by] = _quartiles(engine, request, error.by, room)
            request = replace(request, edges=request.edges | {error.by: edges})
        except UnforeseenTaskError as error:
            if request.setup.task is not None:
                raise
            request = replace(request, setup=replace(request.setup, task=error.task))
        except InputError:
            if not request.setup.proba or request.setup.labels or request.labels:
                raise
            # A block that lacks classes may not show which column of `proba` is whose.
            request = replace(request, labels=_labels(engine, request, room))
            if not request.labels:
                raise


def _look_ahead(
    engine: Engine, request: Request, room: int, setup: Setup, recast: Callable[[Inputs], Inputs]
) -> Note:
    """A pass over other columns, which `recast` makes from each block's."""
    return read(engine, Reader(setup, partial(_tally_recast, request, setup, recast), room))


def _tally_recast(request: Request, setup: Setup, recast: Callable[[Inputs], Inputs], block: Block) -> Tally:
    columns, _ = request.rows_of(block)
    return tally_batch(None if columns is None else recast(columns), Dropped(), setup)


def _labels(engine: Engine, request: Request, room: int) -> list[Label]:
    setup = replace(
        request.setup, pred=request.setup.pred or [""], proba=[], by=[], task="multiclass", bins=None
    )
    labels = _look_ahead(engine, request, room, setup, _labels_alone).tally.labels
    return in_order(label for label in labels if label is not None)


def _labels_alone(columns: Inputs) -> Inputs:
    pred = columns.pred or {"": columns.truth}
    return replace(columns, models=list(pred), pred=pred, proba={}, by={})


def _as_score(by: str, columns: Inputs) -> Inputs:
    """A `by` column as the score, negated, since rankings count from the top."""
    values = -as_floats(columns.by[by])
    counts = {option: column for option, column in columns.extras.items() if option == "frequency"}
    truth = Column("truth", np.zeros(len(values), np.uint8))
    return Inputs([by], truth, {}, {by: Column(by, values)}, {}, {}, counts)


def _quartiles(engine: Engine, request: Request, by: str, room: int) -> tuple[Floats, list[str]]:
    """The exact edges of a numeric column's slices, and their names."""
    setup = Setup.of(Inputs([by], None, {}, {by: by}, {}, {}, {}), Reading(), None)
    note = _look_ahead(engine, request, room, setup, partial(_as_score, by))
    (ranking,) = Store(engine, Plan.of(note, settle(note.tally), room)).rankings.values()
    # An edge at the largest value would leave nothing above it.
    below_largest = ranking.flagged(np.nextafter([ranking.extent[0]], np.inf)).weight_sum.sum()
    quarters = np.minimum(ranking.whole.weight_sum.sum() * np.arange(1, 4) / 4, below_largest)
    cuts = np.unique(ranking.cutoffs(quarters))[::-1].copy()
    following = ranking.cutoffs(ranking.flagged(cuts).weight_sum.sum(axis=0) + 0.5)
    edges = 0.0 - cuts
    return edges, binned(np.concatenate([edges, -following]), edges).names
