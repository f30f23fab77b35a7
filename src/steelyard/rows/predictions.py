"""What one model said of each row."""

from dataclasses import dataclass
from functools import cached_property

from steelyard.rows.codes import code_type
from steelyard.rows.column import Array, Floats


@dataclass(frozen=True)
class Predictions:
    """One model's output. `pred` holds class codes, or floats in regression; `proba` has a column a code."""

    pred: Array | None = None
    score: Array | None = None
    proba: Floats | None = None

    @cached_property
    def predicted(self) -> Array | None:
        """`pred`, or else the likeliest class of `proba`."""
        if self.pred is not None or self.proba is None:
            return self.pred
        likeliest: Array = self.proba.argmax(axis=1).astype(code_type(self.proba.shape[1]))
        return likeliest

    def take(self, rows: Array) -> "Predictions":
        parts = (self.pred, self.score, self.proba)
        return Predictions(*(None if part is None else part[rows] for part in parts))
