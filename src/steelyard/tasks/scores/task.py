"""The task of scored answers."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from steelyard.errors import InputError
from steelyard.families.catalogue import Catalogue
from steelyard.families.metric import Metric
from steelyard.inference.excess_loss import RowLosses
from steelyard.inference.influence import ModelRows
from steelyard.results.assessed import Assessed, Details, Found, estimator_of
from steelyard.results.options import Options, cuts_of
from steelyard.results.result import Baseline, ModelResult, Result, ScoreDistribution, amounts
from steelyard.rows.column import Array
from steelyard.rows.predictions import Predictions
from steelyard.rows.rows import Batch, Encoded, Rows
from steelyard.rows.schema import Schema
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.outcomes import Outcomes
from steelyard.tasks.scores.metrics import METRICS, catalogue_for
from steelyard.tasks.scores.summary import (
    ANSWERS,
    FRACTIONS,
    SCORES,
    ItemScores,
    ScoresSummary,
    encode_scores,
    summarize_scores,
)
from steelyard.tasks.scores.weak import weak_score_slices
from steelyard.tasks.slices import SlicedModel
from steelyard.tasks.task import Task
from steelyard.wording import numbers
from steelyard.wording.verdict import Leader, Priority, Statements
from steelyard.wording.view import View

if TYPE_CHECKING:
    from steelyard.drawing.subject import PlotKind

_ROWS_TO_DOUBT = 30
# One item that holds this share of the variance lies far from all the others.
_EXTREME_SHARE = 0.8


@dataclass(frozen=True)
class Scores(Task):
    higher_is_better: bool = True

    metrics = METRICS
    summary_type = ScoresSummary

    def encode(self, batch: Batch, schema: Schema) -> Encoded:
        return encode_scores(batch.columns)

    def summarize(self, rows: Rows, name: str, for_plots: bool, starts: Array | None) -> ModelSummary:
        return summarize_scores(rows, name, for_plots, starts)

    def with_options(self, options: Options) -> "Scores":
        return Scores(options.higher_is_better is not False)

    def check_options(self, options: Options) -> None:
        given: dict[str, object] = {"threshold": cuts_of(options.threshold), "prevalence": options.prevalence}
        given |= {"cost_fp": options.costs, "reference": options.reference}
        if unfit := [name for name, value in given.items() if value]:
            raise InputError("`{unfit}=` has no meaning for scored answers. Leave it out.", unfit=unfit[0])
        if options.own:
            raise InputError(
                "A metric of your own reads a truth, and scored answers have none. Work out each item's "
                "number first, and give that as the score."
            )

    def assess(self, name: str, summaries: Summaries, options: Options, rows: Rows | None) -> Assessed:
        task = self.with_options(options)
        every = {each: task._distribution(model) for each, model in summaries.models.items()}
        statistics = summaries.models[name].statistics(None, False)
        estimator, _ = estimator_of(name, statistics, catalogue_for(every.values()), summaries, options, rows)
        result = ModelResult(metrics=estimator.estimates(estimator.metrics), distribution=every[name])
        return Assessed(estimator, result)

    def _distribution(self, summary: ModelSummary) -> ScoreDistribution:
        scores, answers, bins = summary.means[SCORES], summary.means.get(ANSWERS), summary.histograms[SCORES]
        return ScoreDistribution(
            higher_is_better=self.higher_is_better,
            lowest=scores.low,
            highest=scores.high,
            whole=not summary.means[FRACTIONS].high,
            answers=(int(answers.low), int(answers.high)) if answers else (1, 1),
            edges=bins.x.edges().tolist(),
            counts=amounts(bins.weight_sum.sum(axis=1)),
        )

    def findings(self, name: str, model: Assessed, summaries: Summaries, rows: Rows | None) -> Found:
        scores = summaries.models[name].means[SCORES]
        if summaries.rows < _ROWS_TO_DOUBT:
            return
        if scores.low == scores.high:
            yield "constant-scores", {"score": f"{scores.low:g}", "count": summaries.rows}
        elif scores.low < 0 or scores.high > 1:
            furthest = max(scores.low, scores.high, key=lambda end: abs(end - scores.mean))
            variance = scores.sums[0, 2] / scores.weight_sum
            if (furthest - scores.mean) ** 2 > _EXTREME_SHARE * summaries.rows * variance:
                yield "extreme-score", {"score": f"{furthest:g}"}

    def baseline(self, statistics: SufficientStatistics, metrics: list[Metric], options: Options) -> Baseline:
        """Without a truth there is nothing to guess."""
        return Baseline(guess="", metrics={})

    def baseline_note(self, view: View, keys: Collection[str]) -> str:
        return ""

    def weak_slices(self, slicing: SlicedModel) -> dict[str, Details] | None:
        return weak_score_slices(slicing)

    def outcomes(self, rows: Rows, model: Predictions, threshold: float | None) -> Outcomes:
        assert isinstance(model, ItemScores)
        assert model.score is not None
        answers = {} if model.answers is None else {"answers": model.answers.astype(int)}
        return Outcomes({"score": model.score, **answers}, [self._shortfalls(model.score)])

    def row_errors(self, model: ModelRows) -> Array:
        return model.scores * (-1.0 if self.higher_is_better else 1.0)

    def row_losses(self, model: ModelRows) -> list[RowLosses]:
        return [RowLosses(np.zeros(len(model.scores), np.uint8), 1, self._shortfalls(model.scores))]

    def _shortfalls(self, scores: Array) -> Array:
        """How far each score falls short of the best one."""
        shortfalls: Array = scores.max() - scores if self.higher_is_better else scores - scores.min()
        return shortfalls

    def is_consistent(self, result: Result) -> bool:
        def holds(model: ScoreDistribution | None) -> bool:
            if model is None or not len(model.edges) - 1 == len(model.counts) > 0:
                return False
            is_sorted = model.edges == sorted(set(model.edges)) and model.lowest <= model.highest
            return is_sorted and sum(model.counts) > 0

        return not result.labels and all(holds(model.distribution) for model in result.models.values())

    def catalogue(self, result: Result) -> Catalogue:
        return catalogue_for(_distributions(result))

    def facts(self, view: View) -> list[str]:
        models = _distributions(view.result)
        least, most = min(model.answers[0] for model in models), max(model.answers[1] for model in models)
        form = "equal" if least == most else "unequal"
        facts = [view.say(f"tables.heading.answers.{form}", least=least, most=most)] * (most > 1)
        return facts + [view.say("tables.heading.lower_is_better")] * (not models[0].higher_is_better)

    def verdict(self, leader: Leader) -> Statements:
        view, key = leader.view, leader.view.result.primary
        estimate, direction = leader.estimate(key), "higher" if view.direction(key) > 0 else "lower"
        value, low, high = numbers.alike(
            [estimate.value, estimate.low, estimate.high], view.definition(key).has_unit
        )
        outcome = leader.line(Priority.OUTCOME, f"verdict.mean_score.{direction}", value=value)
        grade = "" if math.isnan(estimate.low) else view.say("verdict.mean_score.range", low=low, high=high)
        job = view.say("verdict.job.items")
        return [*leader.with_grades([outcome], [grade], job), leader.state("verdict.plain")]

    def plots(self) -> Mapping[str, "PlotKind"]:
        from steelyard.tasks.scores.plots import PLOTS

        return PLOTS


def _distributions(result: Result) -> list[ScoreDistribution]:
    return [model.distribution for model in result.models.values() if model.distribution]
