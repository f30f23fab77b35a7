"""A tally to a file, in the format of `storage`."""

import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np

from steelyard.errors import InputError, valid_unicode
from steelyard.rows.containers import plain
from steelyard.summaries.batches.rankings import as_ranks
from steelyard.summaries.batches.storage import (
    FORMAT,
    HEADER,
    NUMBERS,
    Header,
    SavedGroup,
    SavedModel,
    SavedRanks,
    Span,
)
from steelyard.summaries.batches.tally import Place, Tally
from steelyard.summaries.binning import Binned
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.moments import Moments
from steelyard.summaries.ranks import Ranks


class _Writer:
    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.end = stream, 0

    def put(self, *parts: Any) -> Span:
        start = self.end
        for part in parts:
            floats = np.ascontiguousarray(part, "<f8").ravel()
            self.stream.write(floats.view(np.uint8).data)
            self.end += len(floats)
        return start, self.end

    def ranks(self, ranks: Ranks) -> SavedRanks:
        weight_sum, squared_weight_sum = (
            None if part is None else self.put(part) for part in (ranks.weight_sum, ranks.squared_weight_sum)
        )
        binned = (ranks.level, ranks.highest) if isinstance(ranks, Binned) else None
        return SavedRanks(
            ranks.starts.tolist(), self.put(ranks.scores), weight_sum, squared_weight_sum, binned
        )

    def model(self, model: ModelSummary, rankings: list[Ranks]) -> SavedModel:
        sums, counts = {}, {}
        if cells := model.confusion:
            sums["confusion"] = self.put(
                cells.truth, cells.predicted, cells.weight_sum, cells.squared_weight_sums
            )
        losses = model.probabilities or model.errors
        for name, part in vars(losses).items() if losses else ():
            if isinstance(part, Moments):
                sums[name] = self.put(part.mean, part.low, part.high, part.sums)
            else:
                counts[name] = float(part)
        if scatter := model.scatter:
            for name, grid in (("truth_grid", scatter.truth), ("residual_grid", scatter.residuals)):
                sums[name] = self.put(grid.x.low, grid.x.high, grid.y.low, grid.y.high, grid.weight_sum)
            if scatter.pairs is not None:
                sums["pairs"] = self.put(scatter.pairs)
        if model.profile is not None:
            sums["profile"] = self.put(model.profile.table)
        score_type: Any = model.score_type
        return SavedModel([self.ranks(ranks) for ranks in rankings], score_type, sums, counts)


def write_tally(path: Path, tally: Tally, name: str | None) -> None:
    """`name` is the truth column's."""
    rankings: dict[tuple[Place, str], list[Ranks]] = {}
    for key, ranking in tally.ranks.items():
        rankings.setdefault((key.place, key.model), []).append(as_ranks(ranking))
    with zipfile.ZipFile(path, "w") as archive:
        with archive.open(NUMBERS, "w", force_zip64=True) as stream:
            writer, groups = _Writer(stream), []
            for place, (rows, models) in tally.groups.items():
                saved = {
                    key: writer.model(model, rankings.get((place, key), [])) for key, model in models.items()
                }
                groups.append(SavedGroup(*place, rows, saved))
        header = Header(
            FORMAT, name, tally.setup, tally.dropped.rows, tally.truth, tally.preds, tally.headers,
            tally.nominal, list(tally.labels), groups,
            [] if tally.views == {"quantities"} else list(tally.dropped.by_class.items()),
        )  # fmt: skip
        archive.writestr(zipfile.ZipInfo(HEADER), _encoded(header))


def _encoded(header: Header) -> bytes:
    """Refused unless it reads back the same."""
    with valid_unicode():
        text = msgspec.json.encode(header, enc_hook=plain)
    with suppress(msgspec.ValidationError):
        if msgspec.json.decode(text, type=Header) == header:
            return text
    raise InputError("Cannot save a label or a slice that is infinite. Give it as text, and summarize anew.")
