"""What one model said of each row."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from steelyard.rows.codes import code_type
from steelyard.rows.column import Array, Floats


@dataclass(frozen=True)
class Predictions:
    """One model's output for every row.

    `pred` holds class codes, or floats in a regression. `proba` has a column for each class code.
    `tie_order` lists the class codes in the order in which they win a tie of probabilities, where that is
    not their own order. `approximate` says that `score` keeps only the order of the user's scores exactly.
    """

    pred: Array | None = None
    score: Array | None = None
    proba: Floats | None = None
    tie_order: list[int] | None = None
    approximate: bool = False

    @cached_property
    def predicted(self) -> Array | None:
        """The predictions that were given, or else the likeliest class of each row of `proba`."""
        if self.pred is not None or self.proba is None:
            return self.pred
        order = self.tie_order
        likeliest = self.proba.argmax(1) if order is None else np.take(order, self.proba[:, order].argmax(1))
        return np.asarray(likeliest, code_type(self.proba.shape[1]))

    def take(self, rows: Array) -> "Predictions":
        """The output for some of the rows."""
        pred, score, proba = (
            None if part is None else part[rows] for part in (self.pred, self.score, self.proba)
        )
        return replace(self, pred=pred, score=score, proba=proba)
