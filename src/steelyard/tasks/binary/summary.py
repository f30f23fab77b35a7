"""One binary model's summary, which ranks the score of the positive class."""

import operator
from dataclasses import replace
from functools import reduce

from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Rows
from steelyard.rows.weights import Weights
from steelyard.summaries.group_axis import group_codes
from steelyard.summaries.model import (
    LOGIT_LOSSES,
    ModelSummary,
    SufficientStatistics,
    confusion_at,
    score_losses,
)
from steelyard.summaries.moments import Moments
from steelyard.summaries.ranks import Ranking, Ranks
from steelyard.summaries.table_losses import loss_of_logit
from steelyard.summaries.walk import walk
from steelyard.tasks.classification.reading import summarize_predicted


class BinarySummary(ModelSummary):
    @classmethod
    def of(cls, rows: Rows, name: str, for_plots: bool, starts: Array | None) -> "BinarySummary":
        model, truth, weights = rows.models[name], rows.truth, rows.weights
        summary = cls(
            rows.task, **summarize_predicted(rows, name, model.confidence if for_plots else None, starts)
        )
        if (score := model.score) is None:
            return summary
        groups = 1 if starts is None else len(starts) - 1
        return replace(
            summary,
            rankings=[Ranks.of(group_codes(truth, 2, starts), score, 2 * groups, weights)],
            score_type=score.dtype.name if score.dtype.char in "ef" else "float64",
            means={} if model.logit is None else _logit_losses(truth, model.logit, weights, starts),
        )

    @property
    def score(self) -> Ranking | None:
        return self.rankings[0] if self.rankings else None

    def statistics(self, cutoff: float | None, as_probabilities: bool) -> SufficientStatistics:
        known = replace(super().statistics(None, False), has_positive_class=True)
        if (score := self.score) is None:
            return known
        probabilities = reduce(operator.add, score.map(score_losses)) if as_probabilities else None
        if probabilities is not None and LOGIT_LOSSES[0] in self.means:
            log_loss = Moments.merged(self.means[name] for name in LOGIT_LOSSES)
            probabilities = replace(probabilities, log_loss=log_loss, clipped=0 * probabilities.clipped)
        return replace(
            known,
            confusion=self.confusion if cutoff is None else confusion_at(score, cutoff, self.shape),
            probabilities=probabilities,
            ranks=walk(score, self.shape),
            rankings=self.rankings,
            cutoff=cutoff,
        )


def _logit_losses(truth: Array, logit: Floats, weights: Weights, starts: Array | None) -> dict[str, Moments]:
    """The log loss of each of two classes. They are kept apart so that a prevalence can reweight them."""
    values, means = loss_of_logit(truth, logit), {}
    for code, name in enumerate(LOGIT_LOSSES):
        (own,) = (truth == code).nonzero()
        part, runs = weights.take(own), None if starts is None else own.searchsorted(starts)
        means[name] = Moments.of(values[own], part.weight_sum, part.squared_weight_sum, runs)
    return means
