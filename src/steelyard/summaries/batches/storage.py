"""A tally as a file: a ZIP archive, whose checksums show damage, of a JSON header and an array of floats.

The structs below are format 1. Every later release must read them as they are: a field may be added
with a default, and any other change needs a new number.
"""

import zipfile
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import IO, Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from steelyard.errors import InputError
from steelyard.rows.column import Floats, Label, Task
from steelyard.rows.containers import plain
from steelyard.summaries.batches.census import Seen
from steelyard.summaries.batches.rankings import as_ranks
from steelyard.summaries.batches.setup import Setup
from steelyard.summaries.batches.soundness import check_sound
from steelyard.summaries.batches.tally import Group, Key, Place, Tally, View
from steelyard.summaries.binning import COARSEST, Binned
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.errors import Errors
from steelyard.summaries.histogram import Axis, Histogram
from steelyard.summaries.model import ModelSummary, ProbabilityLosses
from steelyard.summaries.moments import Moments
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.scatter import Scatter

FORMAT = 1
_HEADER, _NUMBERS = "summary.json", "numbers.f64le"

Count = Annotated[int, Meta(ge=0)]
# The start and the end of some floats in the array.
Span = tuple[Count, Count]


class _Ranks(Struct):
    starts: list[Count]
    scores: Span
    mass: Span | None
    square: Span | None
    binned: tuple[Annotated[int, Meta(ge=0, le=COARSEST)], float] | None


class _Model(Struct):
    """`sums` holds each bounded summary's floats under its name; `counts`, the single numbers."""

    rankings: list[_Ranks]
    score_type: Literal["float16", "float32", "float64"]
    sums: dict[str, Span]
    counts: dict[str, float]


class _Group(Struct):
    view: View
    by: str | None
    value: Label | None
    rows: Annotated[int, Meta(ge=1)]
    models: dict[str, _Model]


class _Version(Struct):
    steelyard_summary: int


class _Header(_Version):
    name: str | None
    setup: Setup
    dropped: Count
    truth: Seen | None
    preds: dict[str, Seen]
    headers: dict[str, list[str]]
    nominal: dict[str, list[Label]]
    labels: list[Label | None]
    groups: list[_Group]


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

    def ranks(self, ranks: Ranks) -> _Ranks:
        mass, square = (None if part is None else self.put(part) for part in (ranks.mass, ranks.square))
        binned = (ranks.level, ranks.highest) if isinstance(ranks, Binned) else None
        return _Ranks(ranks.starts.tolist(), self.put(ranks.scores), mass, square, binned)

    def model(self, model: ModelSummary, rankings: list[Ranks]) -> _Model:
        sums, counts = {}, {}
        if cells := model.confusion:
            sums["confusion"] = self.put(cells.truth, cells.predicted, cells.mass, cells.squares)
        losses = model.probabilities or model.errors
        for name, part in vars(losses).items() if losses else ():
            if isinstance(part, Moments):
                sums[name] = self.put(part.mean, part.low, part.high, part.sums)
            else:
                counts[name] = float(part)
        if scatter := model.scatter:
            for name, grid in (("truth_grid", scatter.truth), ("residual_grid", scatter.residuals)):
                sums[name] = self.put(grid.x.low, grid.x.high, grid.y.low, grid.y.high, grid.mass)
            if scatter.pairs is not None:
                sums["pairs"] = self.put(scatter.pairs)
        score_type: Any = model.score_type
        return _Model([self.ranks(ranks) for ranks in rankings], score_type, sums, counts)


def write_tally(path: Path, tally: Tally, name: str | None) -> None:
    """`name` is the truth column's."""
    rankings: dict[tuple[Place, str], list[Ranks]] = {}
    for key, ranking in tally.ranks.items():
        rankings.setdefault((key.place, key.model), []).append(as_ranks(ranking))
    with zipfile.ZipFile(path, "w") as archive:
        with archive.open(_NUMBERS, "w", force_zip64=True) as stream:
            writer, groups = _Writer(stream), []
            for place, (rows, models) in tally.groups.items():
                saved = {
                    key: writer.model(model, rankings.get((place, key), [])) for key, model in models.items()
                }
                groups.append(_Group(*place, rows, saved))
        header = _Header(
            FORMAT, name, tally.setup, tally.dropped, tally.truth, tally.preds, tally.headers,
            tally.nominal, list(tally.labels), groups,
        )  # fmt: skip
        archive.writestr(zipfile.ZipInfo(_HEADER), _encoded(header))


def _encoded(header: _Header) -> bytes:
    """Refused unless it reads back the same."""
    try:
        text = msgspec.json.encode(header, enc_hook=plain)
    except UnicodeEncodeError as error:
        raise InputError(
            f"Cannot save {error.object!r}: it is no valid Unicode, and was probably read in the wrong "
            "encoding. Mend that label or name, and summarize anew."
        ) from None
    with suppress(msgspec.ValidationError):
        if msgspec.json.decode(text, type=_Header) == header:
            return text
    raise InputError("Cannot save a label or a slice that is infinite. Give it as text, and summarize anew.")


class _Reader:
    def __init__(self, numbers: Floats, header: _Header) -> None:
        self.numbers, self.header = numbers, header

    def get(self, span: Span) -> Floats:
        if not span[0] <= span[1] <= len(self.numbers):
            raise ValueError("some numbers are missing")
        return self.numbers[span[0] : span[1]].astype(np.float64)

    def ranks(self, saved: _Ranks) -> Ranks:
        mass, square = (None if span is None else self.get(span) for span in (saved.mass, saved.square))
        ranks = Ranks(self.get(saved.scores), np.array(saved.starts, np.int64), mass, square)
        return ranks if saved.binned is None else Binned.at(ranks, *saved.binned)

    def model(self, saved: _Model, view: View) -> ModelSummary:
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
            truth, predicted, mass, square = sums["confusion"].reshape(4, -1)
            squares = square if self.header.setup.weight else None
            confusion = Confusion(
                len(self.header.labels), truth.astype(int), predicted.astype(int), mass, squares
            )
        if "log_loss" in sums:
            probabilities = losses(ProbabilityLosses)
        if view == "quantities":
            errors = losses(Errors)
        if "truth_grid" in sums:
            pairs = sums["pairs"].reshape(-1, 2) if "pairs" in sums else None
            scatter = Scatter(_histogram(sums["truth_grid"]), _histogram(sums["residual_grid"]), pairs)
        task: Task = "multiclass" if errors is None else "regression"
        return ModelSummary(task, [], confusion, probabilities, errors, scatter, saved.score_type)

    def tally(self) -> Tally:
        header = self.header
        tally = Tally(
            header.setup, header.dropped, header.truth, header.preds, header.headers,
            header.nominal, header.labels,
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
            text = archive.read(_HEADER)
            version = msgspec.json.decode(text, type=_Version).steelyard_summary
            if version <= FORMAT:
                header = msgspec.json.decode(text, type=_Header)
                tally = _Reader(np.frombuffer(archive.read(_NUMBERS), "<f8"), header).tally()
                check_sound(tally)
                return tally, header.name
    except (zipfile.BadZipFile, ValueError, LookupError, ArithmeticError, EOFError, OSError, RuntimeError):
        raise InputError(
            f"{str(path)!r} is damaged, cut off, or no saved summary. Copy it again, or summarize anew."
        ) from None
    raise InputError(
        f"{str(path)!r} has format {version}, which is newer than {FORMAT}. Upgrade steelyard to open it."
    )
