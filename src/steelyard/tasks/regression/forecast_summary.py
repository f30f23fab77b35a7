"""What each row of a quantile forecast scores, and the moments of that, which a summary keeps in `means`."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise

import numpy as np

from steelyard.rows.column import Array, ByRow, Floats
from steelyard.rows.predictions import Predictions
from steelyard.rows.rows import Rows
from steelyard.summaries.moments import Moments, moments_of

# Each level's quantile of some rows, by rising level.
Quantiles = Mapping[float, Floats]
# A value for each row, from its truth and its quantiles.
RowScore = Callable[[Floats, Quantiles], Floats]

# These names are stored in saved summaries.
PINBALL, COVERAGE, WIDTH, SCORE = "mean pinball", "is covered", "interval width", "interval score"
CROSSED = "is crossed"
# The residual of the quantile that stands in for a prediction. Only a forecast without one has it.
STAND_IN = "residual of the middle quantile"
PINBALL_AT, BELOW, AT_OR_BELOW = "pinball at {}", "is below {}", "is at or below {}"


def pinball_at(level: float, truth: Floats, quantiles: Quantiles) -> Floats:
    """Koenker and Bassett's (1978) loss, whose mean is least at the true quantile."""
    residuals = truth - quantiles[level]
    return np.maximum(level * residuals, (level - 1) * residuals)


def pinball(truth: Floats, quantiles: Quantiles) -> Floats:
    total = sum((pinball_at(level, truth, quantiles) for level in quantiles), np.zeros(len(truth)))
    return total / len(quantiles)


def is_covered(truth: Floats, quantiles: Quantiles) -> Floats:
    lower, *_, upper = quantiles.values()
    return ((lower <= truth) & (truth <= upper)).astype(np.float64)


def width(_truth: Floats, quantiles: Quantiles) -> Floats:
    """An interval whose ends are crossed is empty, so it has no width."""
    lower, *_, upper = quantiles.values()
    return np.maximum(upper - lower, 0)


def interval_score(truth: Floats, quantiles: Quantiles) -> Floats:
    """Winkler's (1972) score: the width, plus each miss over the chance that its side was given."""
    low, *_, high = quantiles
    return pinball_at(low, truth, quantiles) / low + pinball_at(high, truth, quantiles) / (1 - high)


def _is_crossed(_truth: Floats, quantiles: Quantiles) -> Floats:
    crossed: Floats = np.any([low > high for low, high in pairwise(quantiles.values())], axis=0).astype(float)
    return crossed


def compared(comparison: np.ufunc, level: float, truth: Floats, quantiles: Quantiles) -> Floats:
    """1 where the comparison of the truth with one quantile holds, and else 0."""
    holds: Floats = comparison(truth, quantiles[level]).astype(np.float64)
    return holds


def by_row(score: RowScore, rows: Rows, name: str) -> ByRow:
    quantiles = rows.models[name].quantiles
    return lambda span: score(rows.truth[span], {level: each[span] for level, each in quantiles.items()})


def levels_in(means: Mapping[str, Moments]) -> list[float]:
    """The levels of the forecast that was summarized. Other models have none."""
    prefix = PINBALL_AT.format("")
    return sorted(float(name.removeprefix(prefix)) for name in means if name.startswith(prefix))


def forecast_means(rows: Rows, name: str, of_whole: bool, starts: Array | None) -> dict[str, Moments]:
    """The moments that the metrics read and, `of_whole`, those for the calibration and the findings."""
    quantiles, weights = rows.models[name].quantiles, rows.weights

    def moments(score: RowScore, weight_sum: Floats | None, squared: Floats | None) -> Moments:
        return moments_of(
            lambda truth, *columns: score(truth, dict(zip(quantiles, columns, strict=True))),
            rows.truth, *quantiles.values(), weight_sum=weight_sum, squared_weight_sum=squared, starts=starts,
        )  # fmt: skip

    scores: dict[str, RowScore] = {PINBALL: pinball}
    if len(quantiles) > 1:
        scores |= {COVERAGE: is_covered, WIDTH: width, SCORE: interval_score}
    for level in quantiles:
        scores[PINBALL_AT.format(level)] = partial(pinball_at, level)
        if of_whole:
            scores[BELOW.format(level)] = partial(compared, np.less, level)
            scores[AT_OR_BELOW.format(level)] = partial(compared, np.less_equal, level)
    means = {
        key: moments(score, weights.weight_sum, weights.squared_weight_sum) for key, score in scores.items()
    }
    if of_whole and len(quantiles) > 1:  # Crossed rows are counted, so sampling weights play no part.
        means[CROSSED] = moments(_is_crossed, weights.frequency, None)
    return means


def expected_and_error(truth: Floats, model: Predictions, span: slice) -> tuple[Floats, Floats]:
    """What makes rows alike, and each row's signed error, by which weak slices and spots are found.

    A forecast says how large its loss will be by the width of its interval, so rows are alike in that.
    """
    assert model.pred is not None
    truth, predicted = truth[span], model.pred[span]
    quantiles = {level: each[span] for level, each in model.quantiles.items()}
    if not quantiles:
        return predicted, truth - predicted
    alike = width(truth, quantiles) if len(quantiles) > 1 else predicted
    return alike, np.copysign(pinball(truth, quantiles), truth - predicted)
