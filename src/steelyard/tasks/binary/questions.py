"""What a binary report asks of its rankings, in three batches for all models and slices together."""

from collections.abc import Iterator
from functools import partial
from numbers import Real

import numpy as np

from steelyard.inference.bands import around_tenths, bands_within, decile_edges, tenths_of
from steelyard.results.options import Cut, Options
from steelyard.summaries.model import ModelSummary, score_losses
from steelyard.summaries.questions import Question, QuestionBatches
from steelyard.summaries.summaries import Summaries
from steelyard.summaries.walk import walk_part
from steelyard.tasks.binary.assess import DEFAULT_THRESHOLD
from steelyard.tasks.binary.calibration import BENEFIT_THRESHOLDS, fine_edges
from steelyard.tasks.classification.curves import curve_thresholds, quantile_questions


def binary_questions(summaries: Summaries, options: Options) -> QuestionBatches:
    models = {name: model for name, model in summaries.models.items() if model.rankings}
    cutoffs = {name: _fixed_cutoff(model, options.cut_of_score(name)) for name, model in models.items()}
    yield [question for name in models for question in _sums(summaries, name, cutoffs[name])]
    at_quantiles = []
    for name, model in models.items():
        (score,) = model.rankings
        at_quantiles.append(Question.flagged(score, curve_thresholds(score, cutoffs[name])))
        at_quantiles.append(Question.flagged(score, around_tenths(score)))
    yield at_quantiles
    yield [question for model in models.values() for question in _bands(model)]


def _fixed_cutoff(model: ModelSummary, cut: Cut | None) -> float | None:
    """Where the score is cut, unless labels were given or a goal has yet to choose."""
    if cut is None and model.confusion is None and model.scores_are_probabilities:
        cut = DEFAULT_THRESHOLD
    return model.cutoff(float(cut)) if isinstance(cut, Real) else None


def _sums(summaries: Summaries, name: str, cutoff: float | None) -> Iterator[Question]:
    """The questions about one model's rankings that need no earlier answer."""
    model = summaries.models[name]
    for (ranking,) in (group.models[name].rankings for group in summaries.with_slices()):
        yield Question(ranking, partial(walk_part, np.array(1), np.array(0)))
        if model.scores_are_probabilities:
            yield Question(ranking, score_losses)
        if cutoff is not None:
            yield Question.flagged(ranking, [-np.inf, cutoff])
    (score,) = model.rankings
    yield from quantile_questions(score)
    yield Question.cutoffs(score, tenths_of(score))
    yield Question.flagged(score, BENEFIT_THRESHOLDS)


def _bands(model: ModelSummary) -> Iterator[Question]:
    """The decile table and the bands that calibration reads."""
    (score,) = model.rankings
    tenths = decile_edges(score)
    yield Question.flagged(score, tenths)
    if model.scores_are_probabilities:
        yield Question(score, partial(bands_within, fine_edges(score, tenths)))
    else:
        yield Question(score, partial(bands_within, curve_thresholds(score, None)))
