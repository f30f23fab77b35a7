"""The binary task."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from steelyard.errors import InputError
from steelyard.families.metric import Metric
from steelyard.results.assessed import Assessed, Details, Found
from steelyard.results.options import Options
from steelyard.results.result import Baseline, ModelResult, Result
from steelyard.rows.column import Array, Column, Floats
from steelyard.rows.predictions import Predictions
from steelyard.rows.rows import Rows
from steelyard.rows.scores import negated
from steelyard.summaries.confusion import Confusion
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.questions import QuestionBatches
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.applying import Applied
from steelyard.tasks.binary.applying import apply_binary
from steelyard.tasks.binary.assess import assess_binary
from steelyard.tasks.binary.findings import BINARY_WORDINGS, binary_findings
from steelyard.tasks.binary.money import money_verdict
from steelyard.tasks.binary.own_scale import in_own_scale, sign_of
from steelyard.tasks.binary.pricing import with_totals
from steelyard.tasks.binary.questions import binary_questions
from steelyard.tasks.binary.slider import threshold_slider
from steelyard.tasks.binary.summary import BinarySummary
from steelyard.tasks.binary.tables import binary_tables
from steelyard.tasks.binary.verdict import binary_verdict, flags_nothing
from steelyard.tasks.classification.findings import FEW_ROWS
from steelyard.tasks.classification.task import Classification, counted_words
from steelyard.tasks.classification.weak import weak_classifier_slices
from steelyard.tasks.outcomes import Named, Outcomes
from steelyard.tasks.slices import SlicedModel
from steelyard.wording import numbers
from steelyard.wording.findings import Wording
from steelyard.wording.meanings import meanings
from steelyard.wording.slider import Slider
from steelyard.wording.table import Table
from steelyard.wording.verdict import Leader, Statements
from steelyard.wording.view import View

if TYPE_CHECKING:
    from steelyard.drawing.subject import PlotKind

from steelyard.tasks.binary.metrics import METRICS

# Release 0.1.0 restated only these for a prevalence.
_ALWAYS_RESTATED = ("precision", "npv")


@dataclass(frozen=True)
class Binary(Classification):
    """Under `lower_is_positive`, the rows and the summaries hold the negated scores."""

    lower_is_positive: bool = False

    metrics = METRICS
    summary_type = BinarySummary
    wordings: ClassVar[Mapping[str, Wording]] = {**Classification.wordings, **BINARY_WORDINGS}

    def summarize(self, rows: Rows, name: str, for_plots: bool, starts: Array | None) -> ModelSummary:
        return BinarySummary.of(rows, name, for_plots, starts)

    def with_options(self, options: Options) -> "Binary":
        super().with_options(options)
        return Binary(options.lower_is_positive)

    def check_options(self, options: Options) -> None:
        """Refuse nothing, since every option has a meaning in a binary task."""

    def questions(self, summaries: Summaries, options: Options) -> QuestionBatches:
        return binary_questions(summaries, options)

    def assess(self, name: str, summaries: Summaries, options: Options, rows: Rows | None) -> Assessed:
        return assess_binary(name, summaries, options, rows)

    def findings(self, name: str, model: Assessed, summaries: Summaries, rows: Rows | None) -> Found:
        return binary_findings(name, model, summaries, rows)

    def baseline(self, statistics: SufficientStatistics, metrics: list[Metric], options: Options) -> Baseline:
        if (share := options.prevalence) is not None:
            population = np.array([1 - share, share]) * statistics.by_class.weight_sum.sum()
            statistics = replace(statistics, confusion=Confusion(2, np.arange(2), np.arange(2), population))
        return super().baseline(statistics, metrics, options)

    def conclude(self, result: Result) -> Result:
        result = with_totals(result)
        return in_own_scale(result) if self.lower_is_positive else result

    def too_small_class(self, sizes: Floats) -> int | None:
        rarer = int(sizes[1] <= sizes[0])
        return rarer if round(sizes[rarer]) < FEW_ROWS else None

    def weak_slices(self, slicing: SlicedModel) -> dict[str, Details]:
        return weak_classifier_slices(slicing, first_code=1)

    def cutoff(self, model: ModelResult, summary: ModelSummary) -> float | None:
        if model.threshold is None:
            return None
        return summary.cutoff(negated(model.threshold.value) if summary.is_negated else model.threshold.value)

    def outcomes(self, rows: Rows, model: Predictions, threshold: float | None) -> Outcomes:
        assert rows.classes is not None
        truth, names, pred, score = rows.truth, rows.classes.names, model.pred, model.score
        found = Outcomes({"actual": Named(truth, names)}, [])
        if pred is None and score is not None and threshold is not None:
            pred = (score >= np.float64(threshold)).astype(np.uint8)
        if pred is not None:
            found.columns["predicted"] = Named(pred, names)
            found.badness.append(pred != truth)
        if score is not None:
            found.columns["score"] = negated(score) if self.lower_is_positive else score
            # With no threshold, the middle is where as many rows would be flagged as are positive.
            middle = np.quantile(score.astype(float), 1 - truth.mean()) if threshold is None else threshold
            found.badness.append(np.where(truth == 1, -1, 1) * (score.astype(float) - middle))
        if pred is not None:
            found.columns["outcome"] = Named(2 * truth + pred, ["TN", "FP", "FN", "TP"])
        return found

    def check_applies(self, model: ModelResult) -> None:
        if model.curves.score is None:
            raise InputError(
                "This model has no score, so it has no threshold or probabilities to apply. "
                "Evaluate it with its scores."
            )

    def apply(self, result: Result, model: ModelResult, new: Column) -> Applied:
        return apply_binary(result, model, new)

    def is_consistent(self, result: Result) -> bool:
        return len(result.labels) == 2 and result.positive in result.labels and super().is_consistent(result)

    def facts(self, view: View) -> list[str]:
        result = view.result
        assert result.positive is not None
        facts = [view.say("tables.heading.positive", label=view.class_name(result.positive))]
        if result.all_restated:
            facts += view.restated_note("heading")
        elif result.prevalence is not None:
            facts.append(view.say("tables.heading.prevalence", share=numbers.level(result.prevalence)))
        sharing: dict[str, list[str]] = {}
        for name, model in result.models.items():
            if model.threshold and not flags_nothing(result, model):
                sharing.setdefault(numbers.cutoff(model.threshold.printed), []).append(view.quoted(name))
        for threshold, names in sharing.items():
            rule = "rule" if len(names) == len(result.models) else "rule_of"
            words = {"sign": sign_of(result), "threshold": threshold, "models": view.listed(names)}
            facts.append(view.say(f"tables.heading.{rule}", **words))
        return facts

    def verdict(self, leader: Leader) -> Statements:
        return [*money_verdict(leader), *binary_verdict(leader)]

    def meanings(self, view: View, name: str) -> dict[str, str]:
        result, model = view.result, view.result.models[name]
        assert result.positive is not None
        words = {
            "prevalence": numbers.level(result.prevalence or 0),
            "positive": view.class_name(result.positive),
        }
        if model.confusion:
            at = model.confusion.labels.index(result.positive)
            cells = {(truth == at, said == at): count for truth, said, count in model.confusion.entries()}
            tn, fp, fn, tp = (
                cells.get((truth, said), 0) for truth in (False, True) for said in (False, True)
            )
            counts = {"tp": tp, "fp": fp, "tn": tn, "positives": tp + fn, "negatives": tn + fp}
            counts |= {"flagged": tp + fp, "cleared": tn + fn}
            words |= {key: numbers.amount(count) for key, count in counts.items()}
        restated = [*model.metrics, *model.diagnostics] if result.all_restated else _ALWAYS_RESTATED
        return meanings(view, name, words | counted_words(view, name), restated if result.prevalence else ())

    def tables(self, view: View) -> Iterator[Table]:
        return binary_tables(view, partial(self.meanings, view))

    def plots(self) -> Mapping[str, "PlotKind"]:
        from steelyard.tasks.binary.plots import PLOTS

        return PLOTS

    def slider(self, view: View, model: ModelResult) -> Slider | None:
        return threshold_slider(view.result, model) if model.curves.score else None
