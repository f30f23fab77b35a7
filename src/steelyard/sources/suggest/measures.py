"""How closely two columns go together. Rows where either is missing are left out."""

from typing import NamedTuple

import numpy as np
import polars as pl

from steelyard.rows.column import Array

# With fewer rows than this, values can confirm little, so names must decide.
ENOUGH_ROWS = 30


class Association(NamedTuple):
    """A strength, from 0 for chance to 1 for a perfect match, and about how far chance alone moves it."""

    strength: float
    standard_error: float

    @property
    def is_clear(self) -> bool:
        return abs(self.strength) > 3 * self.standard_error


NONE = Association(0.0, 1.0)


def _complete(first: Array, second: Array) -> tuple[Array, Array]:
    kept = ~(np.isnan(first) | np.isnan(second))
    return first[kept], second[kept]


def _outcomes(codes: Array, score: Array) -> tuple[Array, Array]:
    return _complete(np.where(codes < 0, np.nan, codes), score)


def somers_d(codes: Array, score: Array) -> Association:
    """Twice the AUC less 1, for two classes. It is negative where class 0 has the higher scores."""
    outcomes, score = _outcomes(codes, score)
    pairs = outcomes.sum() * (1 - outcomes).sum()
    if not pairs:
        return NONE
    ranks = pl.Series(score).rank().to_numpy()
    return Association(2 * (ranks - ranks.mean()) @ outcomes / pairs, np.sqrt((len(score) + 1) / (3 * pairs)))


def kappa(truth: Array, predicted: Array) -> Association:
    """Cohen's kappa of two columns of class codes."""
    kept = (truth >= 0) & (predicted >= 0)
    truth, predicted, rows = truth[kept], predicted[kept], kept.sum()
    chance = (np.bincount(truth, minlength=predicted.max(initial=0) + 1)[predicted]).sum() / max(rows, 1) ** 2
    if not 0 < chance < 1:
        return NONE
    # The error of a correlation under independence, which is kappa's for two classes with equal margins.
    return Association((np.mean(truth == predicted) - chance) / (1 - chance), 1 / np.sqrt(rows))


def r_squared(truth: Array, predicted: Array) -> Association:
    """The share of variance explained. It is far below 0 for columns on different scales."""
    truth, predicted = _complete(truth, predicted)
    if not len(truth) or not truth.var():
        return NONE
    return Association(1 - np.mean((truth - predicted) ** 2) / truth.var(), 3 / len(truth))


def is_calibrated(codes: Array, probability: Array) -> bool:
    """Whether each fifth of the rows has about the share of one class that the probability states."""
    outcomes, probability = _outcomes(codes, probability)
    if somers_d(outcomes, probability).strength < 0:
        outcomes = 1 - outcomes
    fifths = np.array_split((outcomes - probability)[np.argsort(probability)], 5)
    return all(abs(errors.sum()) <= 0.03 * len(errors) + np.sqrt(errors @ errors) * 3 for errors in fifths)


def is_monotone(first: Array, second: Array) -> bool:
    """Whether one column never falls as the other rises, as with a logit and its probability."""
    first, second = _complete(first, second)
    return bool((np.diff(second[np.lexsort((second, first))]) >= 0).all())
