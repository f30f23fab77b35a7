"""From a regression's columns to floats, and from those to its summary."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise, starmap

import numpy as np

from steelyard.errors import InputError
from steelyard.jit import in_blocks
from steelyard.limits import MAX_MAGNITUDE
from steelyard.messages import Message
from steelyard.rows.column import Array, Column, Floats
from steelyard.rows.inputs import Inputs
from steelyard.rows.numbers import EXACT_FLOATS, as_floats, refuse, within
from steelyard.rows.predictions import Predictions
from steelyard.rows.quantiles import quantile_key
from steelyard.rows.rows import Encoded, Rows
from steelyard.summaries.error_profile import ErrorProfile
from steelyard.summaries.error_sizes import ErrorSizes
from steelyard.summaries.errors import Errors
from steelyard.summaries.group_rankings import GroupRankings
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.scatter import Scatter
from steelyard.tasks.regression.forecast_summary import STAND_IN, expected_and_error, forecast_means


def encode_quantities(columns: Inputs) -> Encoded:
    """A regression's truth and each model's predictions and quantiles, as floats."""

    def of_model(name: str) -> Predictions:
        quantiles = {at: as_quantity(columns.quantiles[quantile_key(at, name)]) for at in columns.levels}
        return Predictions(as_quantity(columns.pred[name]), quantiles=quantiles, has_point=columns.has_point)

    truth, models = as_quantity(columns.truth), {name: of_model(name) for name in columns.pred}
    if columns.truth.values.dtype.kind in "iu" and not within(truth, -EXACT_FLOATS, EXACT_FLOATS):
        _check_rounding(columns.truth, truth, models.values())
    return truth, models


def _check_rounding(column: Column, truth: Floats, models: Iterable[Predictions]) -> None:
    """Floats round whole numbers past 2⁵³. That is harmless only beside much larger errors."""
    step = np.spacing(np.abs(truth).max())
    if any(model.pred is not None and np.abs(truth - model.pred).mean() < 1000 * step for model in models):
        raise InputError(
            "{column} has more digits than a float can hold, and rounding them would change the errors. "
            "Subtract the same number from the truth and from every prediction first.",
            column=column.name,
        )


def as_quantity(column: Column) -> Floats:
    """The column as floats, of a size whose powers fit in a float."""
    values = column.values.astype(np.float64, copy=False) if column.categories is None else as_floats(column)
    if not within(values, -MAX_MAGNITUDE, MAX_MAGNITUDE):
        mend = Message("The limit is {limit:g}: use a larger unit.", limit=MAX_MAGNITUDE)
        refuse(column, abs(as_floats(column)) > MAX_MAGNITUDE, Message("huge value"), mend)
    return values


class RegressionSummary(ModelSummary):
    def statistics(self, cutoff: float | None, as_probabilities: bool) -> SufficientStatistics:
        """Without a prediction, the errors are there only for their moments of the truth."""
        sizes = None if STAND_IN in self.means else self.rankings[0]
        return replace(super().statistics(None, False), errors=self.errors, error_sizes=sizes)


def summarize_errors(rows: Rows, name: str, for_plots: bool, starts: Array | None) -> ModelSummary:
    truth, weights, model = rows.truth, rows.weights, rows.models[name]
    predicted = model.pred
    assert predicted is not None
    errors, residuals = Errors.of(truth, predicted, weights, starts), np.empty(len(truth))
    in_blocks(lambda rows: np.subtract(truth[rows], predicted[rows], out=residuals[rows]), len(truth))
    means = forecast_means(rows, name, for_plots, starts) if model.quantiles else {}
    if not model.has_point:
        means[STAND_IN] = errors.residual

    def sizes(rows: slice) -> ErrorSizes:
        amounts = weights.weight_sum, weights.squared_weight_sum
        return ErrorSizes(residuals[rows], *(None if part is None else part[rows] for part in amounts))

    def profile(rows: slice) -> ErrorProfile:
        return ErrorProfile.of(*expected_and_error(truth, model, rows), weights.take(rows))

    if starts is not None:
        spans = list(starmap(slice, pairwise(starts.tolist())))
        each = GroupRankings(list(map(sizes, spans)))
        return RegressionSummary(
            "regression", [each], errors=errors, means=means, group_profiles=list(map(profile, spans))
        )
    summary = RegressionSummary("regression", [sizes(slice(None))], errors=errors, means=means)
    if for_plots:
        return replace(summary, scatter=Scatter.of(truth, predicted, residuals, weights, errors))
    return replace(summary, profile=profile(slice(None)))
