"""What one model said of each row."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from steelyard.rows.codes import code_type
from steelyard.rows.column import Array, Floats, Label
from steelyard.rows.logits import softmax


@dataclass(frozen=True)
class Predictions:
    """One model's output for every row.

    Attributes
    ----------
    pred
        Class codes, or floats in a regression.
    table
        A column for each class code, of probabilities or, with `in_logits`, of logits.
    tie_order
        The class codes in the order in which they win a tie in `table`, where that is not their own order.
    approximate
        Whether `score` keeps only the order of the user's scores exactly.
    logit
        The log-odds that `score` was made from, where the user gave logits for two classes.
    confidence
        The probability that the model gave to the class in `pred`, where it gave no others.
    headers, open_ended, may_count_from_one
        Where `pred` and `score` are matrices, as the truth then is: what `KeptRows` says of their columns.
    quantiles
        A forecast's quantile at each level, by rising level.
    has_point
        False where `pred` is only the middle one of `quantiles`, which stands in for a prediction.
    """

    pred: Array | None = None
    score: Array | None = None
    table: Array | None = None
    tie_order: list[int] | None = None
    approximate: bool = False
    in_logits: bool = False
    logit: Floats | None = None
    confidence: Floats | None = None
    quantiles: dict[float, Floats] = field(default_factory=dict)
    has_point: bool = True
    headers: Mapping[Label, str] | None = None
    open_ended: bool = False
    may_count_from_one: bool = False

    def probabilities(self, rows: Array | slice) -> Floats:
        """The probability of each class in some rows. A block at a time, logits need no second table."""
        assert self.table is not None
        return softmax(self.table[rows]) if self.in_logits else self.table[rows]

    @cached_property
    def proba(self) -> Floats | None:
        """The probability of each class in every row."""
        return None if self.table is None else self.probabilities(slice(None))

    @cached_property
    def predicted(self) -> Array | None:
        """The predictions that were given, or else the likeliest class of each row of `table`."""
        if self.pred is not None or self.table is None:
            return self.pred
        order = self.tie_order
        likeliest = self.table.argmax(1) if order is None else np.take(order, self.table[:, order].argmax(1))
        return np.asarray(likeliest, code_type(self.table.shape[1]))

    def take(self, rows: Array) -> "Predictions":
        """The output for some of the rows."""
        parts = {name: getattr(self, name) for name in ("pred", "score", "table", "logit", "confidence")}
        quantiles = {level: each[rows] for level, each in self.quantiles.items()}
        return replace(
            self,
            quantiles=quantiles,
            **{name: part[rows] for name, part in parts.items() if part is not None},
        )
