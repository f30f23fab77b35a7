"""One multiclass model's summary, which ranks each column of its probabilities."""

from dataclasses import replace

import numpy as np

from steelyard.rows.column import Array
from steelyard.rows.rows import Rows
from steelyard.summaries.class_pairs import ClassPairs
from steelyard.summaries.column_ranks import rank_columns
from steelyard.summaries.group_axis import group_codes
from steelyard.summaries.losses import SMALLEST_PROBABILITY
from steelyard.summaries.model import ModelSummary, ProbabilityLosses, SufficientStatistics, weight_of_marked
from steelyard.summaries.moments import moments_of
from steelyard.summaries.table_losses import table_losses
from steelyard.summaries.tempering import tempering_sums
from steelyard.tasks.classification.reading import summarize_predicted


class MulticlassSummary(ModelSummary):
    @classmethod
    def of(cls, rows: Rows, name: str, for_plots: bool, starts: Array | None) -> "MulticlassSummary":
        model, truth, weights = rows.models[name], rows.truth, rows.weights
        by_row = None if model.table is None else table_losses(truth, model)
        confidence = model.confidence if by_row is None else by_row.confidence
        summary = cls(rows.task, **summarize_predicted(rows, name, confidence if for_plots else None, starts))
        if by_row is None:
            return summary
        sums, squared_sums = weights.weight_sum, weights.squared_weight_sum
        log_loss, brier = (
            moments_of(np.asarray, values, weight_sum=sums, squared_weight_sum=squared_sums, starts=starts)
            for values in (by_row.log_loss, by_row.brier)
        )
        floor = 0.0 if model.in_logits else SMALLEST_PROBABILITY
        clipped = weight_of_marked(by_row.chance_of_truth < floor, sums, starts)
        assert rows.classes is not None
        codes = group_codes(truth, len(rows.classes.labels), starts)
        rankings = rank_columns(codes, model, weights, 1 if starts is None else len(starts) - 1)
        return replace(
            summary,
            rankings=rankings,
            probabilities=ProbabilityLosses(log_loss, brier, clipped),
            tempering=tempering_sums(truth, model, weights, by_row.chance_of_truth) if for_plots else None,
        )

    def statistics(self, cutoff: float | None, as_probabilities: bool) -> SufficientStatistics:
        return replace(
            super().statistics(None, False),
            ranks=ClassPairs.of(self.rankings, self.shape) if self.rankings else None,
            probabilities=self.probabilities,
            rankings=self.rankings,
        )
