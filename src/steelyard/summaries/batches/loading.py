"""A tally from a file, in the format of `storage`."""

import zipfile
from dataclasses import fields
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from steelyard.errors import InputError
from steelyard.rows.column import Floats, Task
from steelyard.rows.dropping import Dropped
from steelyard.summaries.batches.soundness import check_sound
from steelyard.summaries.batches.storage import (
    FORMAT,
    HEADER,
    NUMBERS,
    Header,
    SavedModel,
    SavedRanks,
    Span,
    Version,
)
from steelyard.summaries.batches.tally import Group, Key, Place, Tally, View
from steelyard.summaries.binning import Binned
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.error_profile import ErrorProfile
from steelyard.summaries.errors import Errors
from steelyard.summaries.histogram import Axis, Histogram
from steelyard.summaries.model import ModelSummary, ProbabilityLosses
from steelyard.summaries.moments import Moments
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.scatter import Scatter


class _Reader:
    def __init__(self, numbers: Floats, header: Header) -> None:
        self.numbers, self.header = numbers, header

    def get(self, span: Span) -> Floats:
        if not span[0] <= span[1] <= len(self.numbers):
            raise ValueError("some numbers are missing")
        return self.numbers[span[0] : span[1]].astype(np.float64)

    def ranks(self, saved: SavedRanks) -> Ranks:
        weight_sum, squared_weight_sum = (
            None if span is None else self.get(span) for span in (saved.mass, saved.square)
        )
        ranks = Ranks(
            self.get(saved.scores), np.array(saved.starts, np.int64), weight_sum, squared_weight_sum
        )
        return ranks if saved.binned is None else Binned.at(ranks, *saved.binned)

    def model(self, saved: SavedModel, view: View) -> ModelSummary:
        sums = {name: self.get(span) for name, span in saved.sums.items()}

        def losses(kind: Any) -> Any:
            typed: Any = fields(kind)
            return kind(
                *(
                    _moments(sums[field.name])
                    if field.type is Moments
                    else field.type(saved.counts[field.name])
                    for field in typed
                )
            )

        confusion = probabilities = errors = scatter = None
        if "confusion" in sums:
            truth, predicted, weight_sum, squared_weight_sum = sums["confusion"].reshape(4, -1)
            squared_weight_sums = squared_weight_sum if self.header.setup.weight else None
            confusion = Confusion(
                len(self.header.labels),
                truth.astype(int),
                predicted.astype(int),
                weight_sum,
                squared_weight_sums,
            )
        if "log_loss" in sums:
            probabilities = losses(ProbabilityLosses)
        if view == "quantities":
            errors = losses(Errors)
        if "truth_grid" in sums:
            pairs = sums["pairs"].reshape(-1, 2) if "pairs" in sums else None
            scatter = Scatter(_histogram(sums["truth_grid"]), _histogram(sums["residual_grid"]), pairs)
        profile = ErrorProfile(sums["profile"].reshape(-1, 7)) if "profile" in sums else None
        task: Task = "multiclass" if errors is None else "regression"
        return ModelSummary(task, [], confusion, probabilities, errors, scatter, saved.score_type, profile)

    def tally(self) -> Tally:
        header = self.header
        tally = Tally(
            header.setup, Dropped(header.dropped, dict(header.dropped_by_class)), header.truth, header.preds,
            header.headers, header.nominal, header.labels,
        )  # fmt: skip
        for group in header.groups:
            place = Place(group.view, group.by, group.value)
            models = {name: self.model(model, group.view) for name, model in group.models.items()}
            tally.groups[place] = Group(group.rows, models)
            for name, model in group.models.items():
                for column, ranks in enumerate(model.rankings):
                    tally.ranks[Key(place, name, column)] = self.ranks(ranks)
        return tally


def _moments(floats: Floats) -> Moments:
    mean, low, high = floats[:3].tolist()
    return Moments(mean, floats[3:].reshape(2, 5), low, high)


def _histogram(floats: Floats) -> Histogram:
    x, y = (Axis(*ends) for ends in floats[:4].reshape(2, 2).tolist())
    return Histogram(x, y, floats[4:].reshape(len(x.edges()) - 1, len(y.edges()) - 1))


def read_tally(path: Path) -> tuple[Tally, str | None]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror}.") from None
    try:
        with stream, zipfile.ZipFile(stream) as archive, np.errstate(invalid="raise"):
            if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.infolist()):
                raise ValueError("it was packed again")
            text = archive.read(HEADER)
            version = msgspec.json.decode(text, type=Version).steelyard_summary
            if version <= FORMAT:
                header = msgspec.json.decode(text, type=Header)
                tally = _Reader(np.frombuffer(archive.read(NUMBERS), "<f8"), header).tally()
                check_sound(tally)
                return tally, header.name
    except (zipfile.BadZipFile, ValueError, LookupError, ArithmeticError, EOFError, OSError, RuntimeError):
        raise InputError(
            f"{str(path)!r} is damaged, cut off, or no saved summary. Copy it again, or summarize anew."
        ) from None
    raise InputError(
        f"{str(path)!r} has format {version}, which is newer than {FORMAT}. Upgrade steelyard to open it."
    )
