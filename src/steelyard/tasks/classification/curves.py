"""The counts at each threshold of a score, thinned to a fixed size for plots."""

import numpy as np

from steelyard.results.result import Curve, amounts
from steelyard.rows.column import Floats
from steelyard.rows.weights import effective_size
from steelyard.summaries.binning import Binned
from steelyard.summaries.questions import Question
from steelyard.summaries.ranks import Ranking

_MOST_THRESHOLDS = 1_000


def _quantile_weights(ranking: Ranking, positive: int, most: int) -> list[tuple[Floats, list[int]]]:
    """The sums of weights at which to cut the positive class and the largest other one, with each class."""
    weight_sum = ranking.whole.weight_sum
    # The quantiles avoid round shares, where rounding in a sum of weights could tip the choice of row.
    shares = (np.arange(most * 2 // 5) + 1 / np.pi) / (most * 2 // 5)
    top = np.geomspace(1e-6, shares[1], most // 10 - 3)
    other = int(np.where(np.arange(len(weight_sum)) == positive, -1, weight_sum).argmax())
    return [
        (weight_sum[other] * np.concatenate([top, shares]), [other]),
        (weight_sum[positive] * shares, [positive]),
    ]


def quantile_questions(ranking: Ranking, positive: int = 1, most: int = _MOST_THRESHOLDS) -> list[Question]:
    """What `curve_thresholds` asks of the ranking."""
    return [Question.cutoffs(ranking, *each) for each in _quantile_weights(ranking, positive, most)]


def curve_thresholds(
    ranking: Ranking, cutoff: float | None, positive: int = 1, most: int = _MOST_THRESHOLDS
) -> Floats:
    """The curve's falling thresholds: every score where they fit, or else even steps and quantiles."""
    every = _every_score(ranking, cutoff, most)
    return _some_scores(ranking, cutoff, positive, most) if every is None else every


def _every_score(ranking: Ranking, cutoff: float | None, most: int) -> Floats | None:
    if (scores := ranking.distinct(most)) is None:
        return None
    thresholds = np.union1d(scores, [] if cutoff is None else [cutoff])
    return thresholds[::-1].copy() if len(thresholds) <= most else None


def _some_scores(ranking: Ranking, cutoff: float | None, positive: int, most: int) -> Floats:
    marked = [] if cutoff is None else [cutoff]
    low, high = ranking.extent
    steps = np.arange(most // 10 + 1) / (most // 10)
    even = steps if low >= 0 and high <= 1 else low * (1 - steps) + high * steps
    found = [ranking.cutoffs(*each) for each in _quantile_weights(ranking, positive, most)]
    quantiles = np.unique(np.concatenate(found))
    thresholds = np.concatenate([even, _shortened(quantiles[quantiles >= low])])
    return np.unique(np.concatenate([thresholds[thresholds > low], [low], marked]))[::-1].copy()


def _shortened(rising: Floats) -> Floats:
    """Round each score down to as few decimals as keep it close, so that a page can print it in full."""
    gaps = np.diff(rising, prepend=-np.inf, append=np.inf)
    with np.errstate(all="ignore"):
        scale = 10 ** np.maximum(np.ceil(-np.log10(np.minimum(gaps[1:], gaps[:-1]))), 3)
        short = np.floor(rising * scale) / scale
    return np.where(np.isfinite(short), short, rising)


def curve(ranking: Ranking, cutoff: float | None, positive: int = 1, most: int = _MOST_THRESHOLDS) -> Curve:
    every = _every_score(ranking, cutoff, most)
    thresholds = _some_scores(ranking, cutoff, positive, most) if every is None else every
    flagged = ranking.flagged(thresholds).weight_sum
    rest = np.arange(len(flagged)) != positive
    sides = (np.array([part[rest].sum(), part[positive]]) for part in ranking.whole)
    negatives, positives = np.fmax(effective_size(*sides), 0).tolist()
    return Curve(
        thresholds=thresholds.tolist(),
        tp=amounts(flagged[positive]),
        fp=amounts(flagged[rest].sum(axis=0)),
        effective=(negatives, positives),
        complete=every is not None and not isinstance(ranking, Binned),
    )
