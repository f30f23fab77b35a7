"""A finer histogram of the residuals near zero, for where outliers have made the grid's bins too wide."""

import numpy as np

from steelyard.jit import in_blocks, kernel
from steelyard.limits import MAX_MAGNITUDE
from steelyard.results.result import ResidualBins, amounts
from steelyard.rows.column import Floats
from steelyard.summaries.error_sizes import ErrorSizes
from steelyard.summaries.histogram import Axis
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.quantiles import quantile
from steelyard.summaries.questions import Question
from steelyard.summaries.ranks import Ranking

# In median absolute errors: the widest bin that shows the residuals' shape, and how far the finer bins reach.
_WIDEST, _REACH = 0.6, 8


def near_zero(model: ModelSummary) -> ResidualBins | None:
    """The result is None where the grid of residuals is fine enough."""
    if model.scatter is None or (edges := _edges(model)) is None:
        return None
    below, *counts, above = amounts(_weights_between(model.rankings[0], edges))
    farthest = float(max(model.scatter.residuals.y.low, model.scatter.residuals.y.high, key=abs))
    return ResidualBins(edges=edges.tolist(), counts=counts, beyond=below + above, farthest=farthest)


def near_zero_questions(model: ModelSummary) -> list[Question]:
    """What `near_zero` will ask of the ranked errors, once their median is known."""
    edges = _edges(model)
    return [] if edges is None else [Question.flagged(model.rankings[0], _thresholds(edges))]


def is_whole(bins: ResidualBins) -> bool:
    """Whether bins that were stored can be drawn."""
    steps = np.diff(bins.edges)
    has_rows = len(bins.counts) == len(steps) and any(bins.counts)
    return bool(has_rows and (steps > 0).all() and np.abs(bins.edges).max() < 100 * MAX_MAGNITUDE)


def _edges(model: ModelSummary) -> Floats | None:
    if model.scatter is None:
        return None
    median, coarse = float(quantile(model.rankings[0], 0.5)), model.scatter.residuals.y
    if not 0 < _WIDEST * median < coarse.width or coarse.high - coarse.low <= 2 * _REACH * median:
        return None
    width = Axis(-_REACH * median, _REACH * median).width
    steps = np.ceil(_REACH * median / width)
    return np.arange(-steps, steps + 1) * width


def _thresholds(edges: Floats) -> Floats:
    """The edges from zero up, and then the next floats, since a bin holds only its lower edge."""
    return np.append(edges[edges >= 0], np.nextafter(edges[edges >= 0], np.inf))


def _weights_between(sizes: Ranking, edges: Floats) -> Floats:
    """The sums of weights below the first edge, in each bin, and from the last edge up."""
    if isinstance(
        sizes, ErrorSizes
    ):  # These rows are unsorted, and sorting them would double a report's time.
        residuals, weights = sizes.residuals, sizes.weight_sum
        blocks = in_blocks(
            lambda rows: _count(residuals[rows], None if weights is None else weights[rows], edges),
            len(residuals),
        )
        return np.asarray(np.sum(blocks, axis=0))
    (not_positive, negative), (positive, _) = sizes.flagged(_thresholds(edges)).weight_sum.reshape(2, 2, -1)
    from_zero = positive[0] + not_positive[0] - negative[0]
    return np.append(np.diff([0, *negative[::-1]]), np.diff([0, *positive[:0:-1], from_zero])[::-1])


@kernel
def _count(residuals: Floats, weight_sum: Floats | None, edges: Floats) -> Floats:
    counts, scale = np.zeros(len(edges) + 1), 1 / (edges[1] - edges[0])
    first, last = edges[0] * scale - 1, edges[-1] * scale
    for row in range(len(residuals)):
        at = np.uint32(np.int32(min(max(np.floor(residuals[row] * scale), first), last) - first))
        counts[at] += 1.0 if weight_sum is None else weight_sum[row]
    return counts
