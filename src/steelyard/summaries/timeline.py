"""Once every date is in: the periods of a report, with their row counts and the models' outputs."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from steelyard.errors import column_named
from steelyard.rows.column import Array, Column, Floats
from steelyard.rows.groups import Slicing
from steelyard.rows.periods import PeriodCodes, Unit
from steelyard.rows.schema import Schema
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.time_summary import PREDICTED, TimeSummary

# Blocks must be long, to be nearly independent, and enough to show a variance.
_BLOCKS, _FEWEST_BLOCKS = 10, 5


@dataclass(frozen=True)
class Timeline:
    """The periods of the column `column`. The arrays have a count of rows for each period.

    Attributes
    ----------
    block_of_key
        The block of time that each date lies in, unless the dates are too few for blocks.
    unlabelled, pending
        The rows that lack only the truth, and those of them that are later than every row that has one.
    predictions, scores
        By model and period: the predictions of all the rows, and the scores of the unlabelled ones.
    """

    column: str
    periods: PeriodCodes
    name_of_key: dict[int, str]
    block_of_key: dict[int, int] | None
    labelled: Array
    unlabelled: Array
    pending: Array
    predictions: dict[tuple[str, str], list[Ranks]]
    scores: dict[tuple[str, str], list[Ranks]]

    @classmethod
    def of(cls, summary: TimeSummary, column: str, unit: Unit | None, schema: Schema) -> "Timeline":
        periods = PeriodCodes.of(summary.keys, unit, column_named(column))
        name_of_key = dict(
            zip(summary.keys.tolist(), np.take(periods.names, periods.codes).tolist(), strict=True)
        )
        blocks = _blocks(periods.times, summary.labelled)
        block_of_key = None if blocks is None else dict(zip(name_of_key, blocks.tolist(), strict=True))
        is_later = periods.times > periods.times[summary.labelled > 0].max()
        counts = (summary.labelled, summary.unlabelled, summary.unlabelled * is_later)
        labelled, unlabelled, pending = (np.bincount(periods.codes, each) for each in counts)
        positive = schema.classes.positive if schema.classes else None
        place = {
            name: labels.index(positive) for name, labels in schema.table_labels.items() if positive in labels
        }
        predictions, scores = defaultdict(list), defaultdict(list)
        for (key, model, at), ranks in summary.outputs.items():
            if at == PREDICTED:
                predictions[model, name_of_key[key]].append(ranks)
            elif at == place.get(model, 0):
                scores[model, name_of_key[key]].append(ranks)
        return cls(
            column,
            periods,
            name_of_key,
            block_of_key,
            labelled,
            unlabelled,
            pending,
            dict(predictions),
            dict(scores),
        )

    def blocks_of_periods(self) -> Array | None:
        """The block of each period, for where the rows are not at hand."""
        return _blocks(np.arange(len(self.labelled)), self.labelled)

    def of_rows(self, time: Column, summary: TimeSummary) -> tuple[Slicing, Array | None]:
        """The period and the block of each row, where `summary` is that of these rows alone."""
        places = summary.keys.searchsorted(np.array(time.categories))
        blocks = _blocks(self.periods.times, summary.labelled)

        def by_row(codes: Array) -> Array:
            return codes.take(places, mode="clip").astype(np.int32).take(time.values)

        return Slicing(by_row(self.periods.codes), self.periods.names), None if blocks is None else by_row(
            blocks
        )


def _blocks(times: Array, sizes: Floats) -> Array | None:
    """The block of each time, or None for too few. Blocks are runs of whole times, with like sizes."""
    places = np.unique(times, return_inverse=True)[1]
    totals = np.bincount(places, sizes)
    middles = (np.cumsum(totals) - totals / 2) / totals.sum()
    tenths = np.minimum(middles * _BLOCKS, _BLOCKS - 1).astype(int)
    held = np.unique(tenths[totals > 0])
    return (
        np.minimum(held.searchsorted(tenths), len(held) - 1)[places].astype(np.int32)
        if len(held) >= _FEWEST_BLOCKS
        else None
    )
