"""The regression task."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from steelyard.families.catalogue import Catalogue
from steelyard.families.metric import Metric
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import INDEPENDENT, Design
from steelyard.inference.excess_loss import RowLosses, ScaledErrors
from steelyard.inference.influence import EVERY_ROW, ModelRows
from steelyard.inference.intervals.critical import critical
from steelyard.inference.intervals.regression import median_bounds
from steelyard.results.assessed import (
    Assessed,
    Details,
    Found,
    baseline_of,
    estimator_of,
    mean_with_interval,
    too_good,
)
from steelyard.results.groups import GroupBatch
from steelyard.results.options import Options
from steelyard.results.result import Baseline, Curves, ModelResult, Result, amounts
from steelyard.rows.column import Array
from steelyard.rows.predictions import Predictions
from steelyard.rows.rows import Batch, Encoded, Rows
from steelyard.rows.schema import Schema
from steelyard.summaries.error_profile import ErrorProfile
from steelyard.summaries.histogram import Histogram
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.quantiles import weights_above
from steelyard.summaries.questions import Question, QuestionBatches
from steelyard.summaries.scatter import Scatter
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.groups import GroupTruth
from steelyard.tasks.outcomes import Outcomes
from steelyard.tasks.regression.findings import residual_findings, word_bias, word_uneven
from steelyard.tasks.regression.forecast import (
    calibration,
    calibration_table,
    forecast_findings,
    promised,
    word_narrow,
)
from steelyard.tasks.regression.forecast_summary import expected_and_error, pinball
from steelyard.tasks.regression.groups import mean_truths
from steelyard.tasks.regression.means import errors_of
from steelyard.tasks.regression.near_zero import is_whole, near_zero, near_zero_questions
from steelyard.tasks.regression.reading import RegressionSummary, encode_quantities, summarize_errors
from steelyard.tasks.regression.verdict import regression_verdict, win_on_few_rows
from steelyard.tasks.regression.weak import weak_regression_slices
from steelyard.tasks.slices import SlicedModel
from steelyard.tasks.task import Task
from steelyard.wording import numbers
from steelyard.wording.findings import Wording
from steelyard.wording.table import Table
from steelyard.wording.verdict import Leader, Statements
from steelyard.wording.view import View

if TYPE_CHECKING:
    from steelyard.drawing.subject import PlotKind

from steelyard.results.result import Grid
from steelyard.tasks.regression.metrics import METRICS, WITHOUT_PREDICTION, catalogue_for


class Regression(Task):
    metrics = METRICS
    summary_type = RegressionSummary
    wordings: ClassVar[Mapping[str, Wording]] = {
        "biased-residuals": word_bias,
        "uneven-residuals": word_uneven,
        "narrow-intervals": word_narrow,
    }

    def encode(self, batch: Batch, schema: Schema) -> Encoded:
        return encode_quantities(batch.columns)

    def summarize(self, rows: Rows, name: str, for_plots: bool, starts: Array | None) -> ModelSummary:
        return summarize_errors(rows, name, for_plots, starts)

    def questions(self, summaries: Summaries, options: Options) -> QuestionBatches:
        """The median error and the ends of its interval, of each model in the whole and in every slice."""
        z, batch = critical(options.settings.level, INDEPENDENT), []
        for model in (model for group in summaries.with_slices() for model in group.models.values()):
            assert model.errors is not None
            wanted = weights_above(model.rankings[0], 0.5), median_bounds(model.errors, z)
            batch += [Question.cutoffs(model.rankings[0], weight_sums) for weight_sums in wanted]
        yield batch
        yield [question for model in summaries.models.values() for question in near_zero_questions(model)]

    def assess(self, name: str, summaries: Summaries, options: Options, rows: Rows | None) -> Assessed:
        summary = summaries.models[name]
        statistics = summary.statistics(None, False)
        estimator, effects = estimator_of(
            name, statistics, catalogue_for(statistics), summaries, options, rows
        )
        model = ModelResult(
            metrics=estimator.estimates(estimator.metrics), quantiles=calibration(estimator, effects)
        )
        needed = [key for key in ("r2", "coverage") if key in model.metrics]
        if statistics.error_sizes is None:
            return Assessed(estimator, model, needed)
        residual = errors_of(estimator.statistics).residual
        bias = mean_with_interval(
            residual, options.settings, lambda: _residual_design(effects, residual.mean)
        )
        curves = (
            replace(_curves(summary.scatter), near_zero=near_zero(summary)) if summary.scatter else Curves()
        )
        return Assessed(estimator, replace(model, diagnostics={"mean_residual": bias}, curves=curves), needed)

    def findings(self, name: str, model: Assessed, summaries: Summaries, rows: Rows | None) -> Found:
        yield from forecast_findings(model.result, summaries.models[name])
        if "r2" in model.result.metrics:
            yield from too_good(model.result, "r2", summaries.rows)
            yield from residual_findings(model.result, summaries.models[name])

    def baseline(self, statistics: SufficientStatistics, metrics: list[Metric], options: Options) -> Baseline:
        applying = [metric for metric in metrics if metric.applies(statistics)]
        return baseline_of(errors_of(statistics).truth.mean, statistics, applying)

    def group_truths(self, batch: GroupBatch, whole: SufficientStatistics) -> list[GroupTruth]:
        return mean_truths(batch, whole)

    def weak_slices(self, slicing: SlicedModel) -> dict[str, Details] | None:
        return weak_regression_slices(slicing)

    def outcomes(self, rows: Rows, model: Predictions, threshold: float | None) -> Outcomes:
        assert model.pred is not None
        residual = rows.truth - model.pred
        point = {"predicted": model.pred, "residual": residual} if model.has_point else {}
        if not model.quantiles:
            return Outcomes({"actual": rows.truth, **point}, [abs(residual)])
        loss = pinball(rows.truth, model.quantiles)
        quantiles = {f"quantile_{level}": each for level, each in model.quantiles.items()}
        return Outcomes({"actual": rows.truth, **point, **quantiles, "pinball": loss}, [loss])

    def row_errors(self, model: ModelRows) -> Array:
        return abs(expected_and_error(model.rows.truth, model.rows.models[model.name], EVERY_ROW)[1])

    def row_losses(self, model: ModelRows) -> list[RowLosses]:
        alike, errors = expected_and_error(model.rows.truth, model.rows.models[model.name], EVERY_ROW)
        return [ScaledErrors([ErrorProfile.of(alike, errors, model.rows.weights)]).by_row(alike, errors)]

    def is_consistent(self, result: Result) -> bool:
        levels = {tuple(each.level for each in model.quantiles) for model in result.models.values()}
        if not all(is_whole(bins) for model in result.models.values() if (bins := model.curves.near_zero)):
            return False
        return result.positive is None and not isinstance(result.baseline.guess, str) and len(levels) == 1

    def catalogue(self, result: Result) -> Catalogue:
        model = next(iter(result.models.values()))
        return WITHOUT_PREDICTION if model.quantiles and "mean_residual" not in model.diagnostics else METRICS

    def facts(self, view: View) -> list[str]:
        model = view.result.models[view.ranked[0]]
        if len(model.quantiles) < 2:
            return []
        return [
            view.say(
                "tables.heading.quantiles", count=len(model.quantiles), nominal=numbers.level(promised(model))
            )
        ]

    def tables(self, view: View) -> Iterable[Table]:
        return calibration_table(view)

    def verdict(self, leader: Leader) -> Statements:
        return regression_verdict(leader)

    def qualified_win(self, view: View, leader: str, beaten: list[str]) -> Statements:
        return win_on_few_rows(view, leader, beaten)

    def baseline_note(self, view: View, keys: Collection[str]) -> str:
        return view.say(
            "tables.note.mean", guess=numbers.number(float(view.result.baseline.guess), has_unit=True)
        )

    def plots(self) -> Mapping[str, "PlotKind"]:
        from steelyard.tasks.regression.plots import PLOTS

        return PLOTS


def _residual_design(effects: ClusterEffects | None, mean: float) -> Design:
    if effects is None:
        return INDEPENDENT
    return effects.on_deviations(
        "residual", lambda model: lambda span: model.rows.truth[span] - model.predicted[span] - mean
    )


def _curves(scatter: Scatter) -> Curves:
    pairs = None if scatter.pairs is None else list(map(tuple, scatter.pairs.tolist()))
    return Curves(truth=_grid(scatter.truth), residuals=_grid(scatter.residuals), pairs=pairs)


def _grid(histogram: Histogram) -> Grid:
    return Grid(
        x_edges=histogram.x.edges().tolist(),
        y_edges=histogram.y.edges().tolist(),
        counts=amounts(histogram.weight_sum),
    )
