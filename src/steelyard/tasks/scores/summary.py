"""From columns of scores to their summaries, which are bounded in size and merge exactly."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from steelyard.rows.answers import answers_key
from steelyard.rows.column import Array, Floats
from steelyard.rows.inputs import Inputs
from steelyard.rows.predictions import Predictions
from steelyard.rows.rows import Encoded, Rows
from steelyard.summaries.group_axis import Numbers
from steelyard.summaries.histogram import Axis, Histogram
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.moments import Moments, moments_of
from steelyard.summaries.ranks import Flagged
from steelyard.tasks.regression.reading import as_quantity

# A summary has the moments of the scores, of their distance from a whole number, and of the answers an item.
SCORES, FRACTIONS, ANSWERS = "the scores", "their fractions", "answers an item"
_LONGEST_RATING_SCALE = 10


@dataclass(frozen=True)
class ItemScores(Predictions):
    """One model's `score` for each item, and how many `answers` it is the mean of, where items have ids."""

    answers: Floats | None = None

    def take(self, rows: Array) -> "ItemScores":
        assert self.score is not None
        return ItemScores(
            score=self.score[rows], answers=None if self.answers is None else self.answers[rows]
        )


def encode_scores(columns: Inputs) -> Encoded:
    def of(name: str) -> ItemScores:
        answers = columns.extras.get(answers_key(name))
        return ItemScores(
            score=as_quantity(columns.score[name]), answers=None if answers is None else answers.values
        )

    return columns.truth.values, {name: of(name) for name in columns.score}


def is_on_short_scale(scores: Moments) -> Numbers:
    """Whether these look like shares or ratings. Measurements do not end on a whole number, as those do."""
    low, high = scores.low, scores.high
    return (low >= 0) & (high <= _LONGEST_RATING_SCALE) & ((high == np.rint(high)) | (low == 0))


class ScoreStatistics(SufficientStatistics):
    @property
    def is_unbounded(self) -> bool:
        return not is_on_short_scale(self.means[SCORES])

    @cached_property
    def by_class(self) -> Flagged:
        """Without a truth, all the rows are of one class."""
        sums = self.means[SCORES].sums
        return Flagged(sums[..., 0, :1], sums[..., 1, :1])


class ScoresSummary(ModelSummary):
    def statistics(self, cutoff: float | None, as_probabilities: bool) -> SufficientStatistics:
        return ScoreStatistics(self.task, means=self.means, shape=self.shape, blocks=self.blocks)


def summarize_scores(rows: Rows, name: str, for_plots: bool, starts: Array | None) -> ModelSummary:
    model, weights = rows.models[name], rows.weights
    assert isinstance(model, ItemScores)
    assert model.score is not None
    weighting = {"weight_sum": weights.weight_sum, "squared_weight_sum": weights.squared_weight_sum}
    means = {
        SCORES: moments_of(np.ascontiguousarray, model.score, **weighting, starts=starts),
        FRACTIONS: moments_of(
            lambda scores: abs(scores - np.rint(scores)), model.score, **weighting, starts=starts
        ),
    }
    summary = ScoresSummary(rows.task, means=means)
    if not for_plots:
        return summary
    if model.answers is not None:
        means[ANSWERS] = Moments.of(model.answers)
    across = Axis(means[SCORES].low, means[SCORES].high)
    histogram = Histogram.of(model.score, np.zeros(len(model.score)), weights.weight_sum, across, Axis(0, 0))
    return replace(summary, histograms={SCORES: histogram})
