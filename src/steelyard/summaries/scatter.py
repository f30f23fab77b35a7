"""What the plots of a regression are drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from steelyard.jit import in_blocks
from steelyard.rows.column import Floats
from steelyard.rows.weights import Weights
from steelyard.summaries.errors import Errors
from steelyard.summaries.histogram import Axis, Histogram
from steelyard.summaries.moments import extent

MOST_PAIRS = 2_000


@dataclass(frozen=True)
class Scatter:
    """The truth and the residual, each against the prediction; and the rows themselves while they are few."""

    truth: Histogram
    residuals: Histogram
    pairs: Floats | None

    @classmethod
    def of(
        cls, truth: Floats, predicted: Floats, residuals: Floats, weights: Weights, errors: Errors
    ) -> "Scatter":
        ends = in_blocks(lambda rows: extent(predicted[rows]), len(truth))
        across = Axis(min(low for low, _ in ends), max(high for _, high in ends))
        of_truth, of_residuals = (
            Histogram.of(predicted, values, weights.weight_sum, across, Axis(moments.low, moments.high))
            for values, moments in ((truth, errors.truth), (residuals, errors.residual))
        )
        if weights.count(len(truth)) > MOST_PAIRS:
            return cls(of_truth, of_residuals, None)
        repeats = 1 if weights.frequency is None else weights.frequency.astype(int)
        pairs = np.repeat(np.column_stack([truth, predicted]), repeats, axis=0)
        return cls(of_truth, of_residuals, _in_order(pairs))

    @classmethod
    def merged(cls, parts: Sequence["Scatter"]) -> "Scatter":
        if len(parts) == 1:
            return parts[0]
        kept = [part.pairs for part in parts if part.pairs is not None]
        whole = len(kept) == len(parts) and sum(map(len, kept)) <= MOST_PAIRS
        return cls(
            Histogram.merged([part.truth for part in parts]),
            Histogram.merged([part.residuals for part in parts]),
            _in_order(np.concatenate(kept)) if whole else None,
        )


def _in_order(pairs: Floats) -> Floats:
    """Sorted, so that a report tells nothing of the rows' order."""
    return pairs[np.lexsort(pairs.T[::-1])]
