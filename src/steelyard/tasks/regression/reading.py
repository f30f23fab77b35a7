"""From a regression's columns to floats, and from those to its summary."""

from dataclasses import replace
from itertools import pairwise, starmap

import numpy as np

from steelyard.jit import in_blocks
from steelyard.limits import MAX_MAGNITUDE
from steelyard.rows.column import Array, Column, Floats
from steelyard.rows.inputs import Inputs
from steelyard.rows.numbers import as_floats, refuse, within
from steelyard.rows.predictions import Predictions
from steelyard.rows.rows import Encoded
from steelyard.rows.weights import Weights
from steelyard.summaries.error_profile import ErrorProfile
from steelyard.summaries.error_sizes import ErrorSizes
from steelyard.summaries.errors import Errors
from steelyard.summaries.group_rankings import GroupRankings
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.scatter import Scatter


def encode_quantities(columns: Inputs) -> Encoded:
    """A regression's truth and each model's predictions, as floats."""
    return as_quantity(columns.truth), {
        name: Predictions(as_quantity(column)) for name, column in columns.pred.items()
    }


def as_quantity(column: Column) -> Floats:
    """The column as floats, of a size whose powers fit in a float."""
    values = column.values.astype(np.float64, copy=False) if column.categories is None else as_floats(column)
    if not within(values, -MAX_MAGNITUDE, MAX_MAGNITUDE):
        mend = f"The limit is {MAX_MAGNITUDE:g}: use a larger unit."
        refuse(column, abs(as_floats(column)) > MAX_MAGNITUDE, "huge value", mend)
    return values


class RegressionSummary(ModelSummary):
    def statistics(self, cutoff: float | None, as_probabilities: bool) -> SufficientStatistics:
        return replace(super().statistics(None, False), errors=self.errors, error_sizes=self.rankings[0])


def summarize_errors(
    truth: Floats, predicted: Floats, weights: Weights, for_plots: bool, starts: Array | None
) -> ModelSummary:
    errors, residuals = Errors.of(truth, predicted, weights, starts), np.empty(len(truth))
    in_blocks(lambda rows: np.subtract(truth[rows], predicted[rows], out=residuals[rows]), len(truth))

    def sizes(rows: slice) -> ErrorSizes:
        amounts = weights.weight_sum, weights.squared_weight_sum
        return ErrorSizes(residuals[rows], *(None if part is None else part[rows] for part in amounts))

    def profile(rows: slice) -> ErrorProfile:
        return ErrorProfile.of(predicted[rows], residuals[rows], weights.take(rows))

    if starts is not None:
        spans = list(starmap(slice, pairwise(starts.tolist())))
        each = GroupRankings(list(map(sizes, spans)))
        return RegressionSummary(
            "regression", [each], errors=errors, group_profiles=list(map(profile, spans))
        )
    summary = RegressionSummary("regression", [sizes(slice(None))], errors=errors)
    if for_plots:
        return replace(summary, scatter=Scatter.of(truth, predicted, residuals, weights, errors))
    return replace(summary, profile=profile(slice(None)))
