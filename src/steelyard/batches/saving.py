"""Writing an accumulator to a file, in the format of `storage`."""

import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

import msgspec
import numpy as np

from steelyard.batches.accumulator import Accumulator
from steelyard.batches.partial import GroupId, PartialSummary
from steelyard.batches.rankings import as_ranks
from steelyard.batches.setup import Setup
from steelyard.batches.storage import (
    FORMAT,
    HEADER,
    NUMBERS,
    Header,
    SavedBins,
    SavedColumn,
    SavedGroup,
    SavedLabels,
    SavedModel,
    SavedOwnMetric,
    SavedRanks,
    SavedRows,
    SavedSetup,
    SavedStrays,
    SavedTimes,
    Span,
)
from steelyard.errors import InputError, valid_unicode
from steelyard.rows.column import Column
from steelyard.rows.scalars import plain
from steelyard.summaries.binning import Binned
from steelyard.summaries.histogram import Histogram
from steelyard.summaries.kept_rows import KeptRows
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.moments import Moments
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.time_summary import TimeSummary


class _Writer:
    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.end = stream, 0
        self.last_starts = np.empty(0, np.int64)

    def put(self, *parts: Any) -> Span:
        start = self.end
        for part in parts:
            floats = np.ascontiguousarray(part, "<f8").ravel()
            self.stream.write(floats.view(np.uint8).data)
            self.end += len(floats)
        return start, self.end

    def moments(self, /, **named: Moments) -> dict[str, Span]:
        return {name: self.put(part.mean, part.low, part.high, part.sums) for name, part in named.items()}

    def histograms(self, /, **named: Histogram) -> dict[str, Span]:
        return {
            name: self.put(grid.x.low, grid.x.high, grid.y.low, grid.y.high, grid.weight_sum)
            for name, grid in named.items()
        }

    def ranks(self, ranks: Ranks) -> SavedRanks:
        weight_sum, squared_weight_sum = (
            None if part is None else self.put(part) for part in (ranks.weight_sum, ranks.squared_weight_sum)
        )
        binned = (ranks.level, ranks.highest) if isinstance(ranks, Binned) else None
        # With more classes than entries, each column's `starts` would be most of the file.
        same = len(ranks.scores) < ranks.classes and np.array_equal(ranks.starts, self.last_starts)
        starts, self.last_starts = [] if same else ranks.starts.tolist(), ranks.starts
        return SavedRanks(starts, self.put(ranks.scores), weight_sum, squared_weight_sum, binned, same)

    def model(self, model: ModelSummary, rankings: list[Ranks]) -> SavedModel:
        sums, counts = {}, {}
        if cells := model.confusion:
            sums["confusion"] = self.put(
                cells.truth, cells.predicted, cells.weight_sum, cells.squared_weight_sums
            )
        if losses := model.probabilities:
            sums |= self.moments(log_loss=losses.log_loss, brier=losses.brier)
            counts["clipped"] = float(losses.clipped)
        if errors := model.errors:
            sums |= self.moments(
                truth=errors.truth,
                residual=errors.residual,
                squared=errors.squared,
                absolute=errors.absolute,
                percentage=errors.percentage,
                truth_by_error=errors.truth_by_error,
            )
            counts["zeros"] = float(errors.zeros)
        if scatter := model.scatter:
            sums |= self.histograms(truth_grid=scatter.truth, residual_grid=scatter.residuals)
            if scatter.pairs is not None:
                sums["pairs"] = self.put(scatter.pairs)
        if model.confidence is not None:
            sums["confidence"] = self.put(model.confidence)
        if model.tempering is not None:
            sums["tempering"] = self.put(model.tempering)
        if model.profile is not None:
            sums["profile"] = self.put(model.profile.table)
        score_type: Any = model.score_type
        return SavedModel(
            [*map(self.ranks, rankings)],
            score_type,
            sums,
            counts,
            self.moments(**model.means),
            self.histograms(**model.histograms),
            kept=None if model.kept is None else self.rows(model.kept),
        )

    def rows(self, kept: KeptRows) -> SavedRows:
        matrices: Any = {option: self.put(*matrix.T) for option, matrix in kept.matrices.items()}
        weight, frequency = (
            None if part is None else self.put(part) for part in (kept.weights.weight, kept.weights.frequency)
        )
        headers = list(kept.headers.items())
        return SavedRows(
            matrices, headers, kept.open_ended, len(kept), weight, frequency, kept.may_count_from_one
        )

    def column(self, option: Any, key: str, column: Column) -> SavedColumn:
        kind = column.values.dtype
        values = np.ascontiguousarray(column.values, "<f8" if kind.itemsize > 8 else kind.newbyteorder("<"))
        start, length = self.end, -(-values.nbytes // 8)
        self.stream.write(values.reshape(-1).view(np.uint8).data)
        self.stream.write(bytes(8 * length - values.nbytes))
        self.end += length
        labels: Any = column.categories
        span, shape = (start, self.end), list(values.shape)
        return SavedColumn(option, key, values.dtype.str, shape, span, labels, column.headers)

    def times(self, times: TimeSummary) -> SavedTimes:
        outputs = [(*name, self.ranks(ranks)) for name, ranks in times.outputs.items()]
        return SavedTimes(times.keys.tolist(), self.put(times.labelled), self.put(times.unlabelled), outputs)

    def groups(self, whole: PartialSummary) -> list[SavedGroup]:
        rankings: dict[tuple[GroupId, str], list[Ranks]] = {}
        for key, ranking in whole.rankings.items():
            rankings.setdefault((key.group, key.model), []).append(as_ranks(ranking))
        return [
            SavedGroup(
                group.kind, group.by, group.value, rows,
                {name: self.model(model, rankings.get((group, name), [])) for name, model in models.items()},
            )
            for group, (rows, models) in whole.groups.items()
        ]  # fmt: skip


def save_accumulator(path: Path, accumulator: Accumulator, name: str | None) -> None:
    """Write the accumulator to a file. `name` is the name of the truth column."""
    strays = {key: SavedStrays(each.rows, each.value, each.where) for key, each in accumulator.strays.items()}
    header = Header(
        FORMAT, name, _saved_setup(accumulator.setup), accumulator.dropped.rows,
        truth=None, preds={}, headers={}, nominal={}, labels=[], groups=[],
        dropped_by_class=list(accumulator.dropped.by_class.items()),
        dropped_weights=[(label, *sums) for label, sums in accumulator.dropped.weights.items()],
        strays=strays,
        ignored=accumulator.dropped.ignored,
    )  # fmt: skip
    with zipfile.ZipFile(path, "w") as archive:
        with archive.open(NUMBERS, "w", force_zip64=True) as stream:
            writer = _Writer(stream)
            if accumulator.rows:
                _add_rows(header, accumulator.whole(), writer)
            if accumulator.times:
                header.times = writer.times(TimeSummary.merged(accumulator.times))
        archive.writestr(zipfile.ZipInfo(HEADER), _encoded(header))


def _add_rows(header: Header, whole: PartialSummary, writer: _Writer) -> None:
    observed = whole.observed
    header.truth = SavedLabels(str(observed.truth.name), observed.truth.labels)
    header.preds = {name: SavedLabels(pred.name, pred.labels) for name, pred in observed.preds.items()}
    header.headers = {name: table.headers for name, table in observed.tables.items()}
    header.nominal, header.labels, header.groups = whole.nominal, list(whole.coding), writer.groups(whole)
    if whole.joint_rows is not None:
        header.joint_rows = [[writer.column(*each) for each in joint.items()] for joint in whole.joint_rows]
    if "classes" not in whole.kinds:
        header.dropped_by_class = []
        header.dropped_weights = [entry for entry in header.dropped_weights if entry[0] is None]


def _saved_setup(setup: Setup) -> SavedSetup:
    reading, bins = setup.reading, setup.bins
    names = reading.labels if isinstance(reading.labels, Mapping) else {}
    return SavedSetup(
        pred=setup.pred,
        score=setup.score,
        proba=setup.proba,
        by=setup.by,
        time=setup.time,
        period=reading.period,
        logits=setup.logits,
        levels=list(setup.levels),
        has_point=setup.has_point,
        score_columns=dict(setup.score_columns),
        cluster=setup.clustered,
        costs=cast(Any, list(setup.costs)),
        given_costs=cast(Any, dict(setup.given_costs)),
        ignore=reading.ignored,
        lower_is_positive=reading.lower_is_positive,
        crossed=dict(setup.crossed),
        fairness=dict(setup.fairness),
        weight=setup.weighted,
        task=reading.task,
        labels=None if reading.labels is None else [(label, names.get(label)) for label in reading.labels],
        positive=reading.positive,
        bins=None if bins is None else SavedBins(bins.bins, bins.marks),
        metrics=list(setup.metrics),
        own={
            key: SavedOwnMetric(own.higher_is_better, cast(Any, own.reads)) for key, own in setup.own.items()
        },
    )


def _encoded(header: Header) -> bytes:
    """The header as JSON, which is refused unless it reads back the same."""
    with valid_unicode():
        text = msgspec.json.encode(header, enc_hook=plain)
    with suppress(msgspec.ValidationError):
        if msgspec.json.decode(text, type=Header) == header:
            return text
    raise InputError("Cannot save a label or a slice that is infinite. Give it as text, and summarize anew.")
