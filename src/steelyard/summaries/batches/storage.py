"""A tally as a file: a ZIP archive, whose checksums show damage, of a JSON header and an array of floats.

The structs below are format 1. Every later release must read them as they are: a field may be added
with a default, and any other change needs a new number.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from steelyard.rows.column import Label
from steelyard.summaries.batches.census import Seen
from steelyard.summaries.batches.setup import Setup
from steelyard.summaries.batches.tally import View
from steelyard.summaries.binning import COARSEST

FORMAT = 1
HEADER, NUMBERS = "summary.json", "numbers.f64le"

Count = Annotated[int, Meta(ge=0)]
# The start and the end of some floats in the array.
Span = tuple[Count, Count]


class SavedRanks(Struct):
    starts: list[Count]
    scores: Span
    mass: Span | None
    square: Span | None
    binned: tuple[Annotated[int, Meta(ge=0, le=COARSEST)], float] | None


class SavedModel(Struct):
    """`sums` holds each bounded summary's floats under its name; `counts`, the single numbers."""

    rankings: list[SavedRanks]
    score_type: Literal["float16", "float32", "float64"]
    sums: dict[str, Span]
    counts: dict[str, float]


class SavedGroup(Struct):
    view: View
    by: str | None
    value: Label | None
    rows: Annotated[int, Meta(ge=1)]
    models: dict[str, SavedModel]


class Version(Struct):
    steelyard_summary: int


class Header(Version):
    name: str | None
    setup: Setup
    dropped: Count
    truth: Seen | None
    preds: dict[str, Seen]
    headers: dict[str, list[str]]
    nominal: dict[str, list[Label]]
    labels: list[Label | None]
    groups: list[SavedGroup]
    dropped_by_class: list[tuple[Label, Count]] = []
