"""The multiclass task."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from steelyard.errors import InputError
from steelyard.families.metric import Metric
from steelyard.results.assessed import Assessed, Details, Found, estimator_of
from steelyard.results.estimator import MetricEstimator
from steelyard.results.options import Options
from steelyard.results.result import Baseline, Curves, ModelResult, Result
from steelyard.rows.column import Array, Column, Floats, Label
from steelyard.rows.predictions import Predictions
from steelyard.rows.rows import Rows
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.questions import Question, QuestionBatches
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.applying import Applied
from steelyard.tasks.classification.counts import accuracy_gain, count_fields
from steelyard.tasks.classification.curves import curve, curve_thresholds, quantile_questions
from steelyard.tasks.classification.findings import clipped_probabilities, missed_classes, too_good_classifier
from steelyard.tasks.classification.tables import class_table, classes_across_models, confusion_tables
from steelyard.tasks.classification.task import Classification, counted_words
from steelyard.tasks.classification.weak import weak_classifier_slices
from steelyard.tasks.multiclass.applying import apply_multiclass
from steelyard.tasks.multiclass.calibration import miscalibration, with_calibration, word_miscalibration
from steelyard.tasks.multiclass.summary import MulticlassSummary
from steelyard.tasks.multiclass.verdict import multiclass_verdict
from steelyard.tasks.outcomes import Named, Outcomes
from steelyard.tasks.slices import SlicedModel
from steelyard.wording.findings import Wording
from steelyard.wording.meanings import meanings
from steelyard.wording.table import Table
from steelyard.wording.verdict import Leader, Statements
from steelyard.wording.view import View

if TYPE_CHECKING:
    from steelyard.drawing.subject import PlotKind

from steelyard.tasks.multiclass.metrics import METRICS, catalogue_for

_FEW_ROWS_OF_A_CLASS = 10
_MOST_CURVES = 20
_MOST_THRESHOLDS = 200


class Multiclass(Classification):
    metrics = METRICS
    wordings: ClassVar[Mapping[str, Wording]] = {
        **Classification.wordings,
        "miscalibrated": word_miscalibration,
    }
    summary_type = MulticlassSummary

    def summarize(self, rows: Rows, name: str, for_plots: bool, starts: Array | None) -> ModelSummary:
        return MulticlassSummary.of(rows, name, for_plots, starts)

    def questions(self, summaries: Summaries, options: Options) -> QuestionBatches:
        columns = [
            (ranking, code)
            for model in summaries.models.values()
            if len(model.rankings) <= _MOST_CURVES
            for code, ranking in enumerate(model.rankings)
        ]
        yield [
            each for ranking, code in columns for each in quantile_questions(ranking, code, _MOST_THRESHOLDS)
        ]
        yield [
            Question.flagged(ranking, curve_thresholds(ranking, None, code, _MOST_THRESHOLDS))
            for ranking, code in columns
        ]

    def assess(self, name: str, summaries: Summaries, options: Options, rows: Rows | None) -> Assessed:
        statistics = summaries.models[name].statistics(None, False)
        estimator, effects = estimator_of(
            name, statistics, catalogue_for(statistics), summaries, options, rows
        )
        assert statistics.confusion is not None
        model = ModelResult(
            metrics=estimator.estimates(estimator.metrics),
            diagnostics={"accuracy_gain": accuracy_gain(statistics.confusion, estimator, effects)},
            averaged=_averaged(estimator.statistics)[0],
            curves=_class_curves(estimator.statistics),
            **count_fields(estimator)[0],
        )
        if summaries.models[name].confidence is not None:
            model = with_calibration(model, summaries.models[name], estimator.settings, effects)
        return Assessed(estimator, model)

    def baseline(self, statistics: SufficientStatistics, metrics: list[Metric], options: Options) -> Baseline:
        by_key = {metric.key: metric for metric in (*catalogue_for(statistics).everyday, *metrics)}
        return super().baseline(statistics, list(by_key.values()), options)

    def group_fields(self, estimator: MetricEstimator) -> list[dict[str, Any]]:
        parts = zip(super().group_fields(estimator), _averaged(estimator.statistics), strict=True)
        return [fields | {"averaged": labels} for fields, labels in parts]

    def findings(self, name: str, model: Assessed, summaries: Summaries, rows: Rows | None) -> Found:
        yield from too_good_classifier(model, "roc_auc_ovr", summaries.rows)
        yield from clipped_probabilities(model.estimator.statistics)
        yield from missed_classes(model.result, model.estimator.statistics)
        yield from miscalibration(model.result)

    def too_small_class(self, sizes: Floats) -> int | None:
        rarest = min((code for code in reversed(range(len(sizes))) if sizes[code]), key=sizes.item)
        return rarest if round(sizes[rarest]) < _FEW_ROWS_OF_A_CLASS else None

    def weak_slices(self, slicing: SlicedModel) -> dict[str, Details]:
        return weak_classifier_slices(slicing, first_code=0)

    def outcomes(self, rows: Rows, model: Predictions, threshold: float | None) -> Outcomes:
        truth, pred, proba = rows.truth, model.predicted, model.proba
        assert pred is not None
        assert rows.classes is not None
        names, wrong = rows.classes.names, pred != truth
        found = Outcomes({"actual": Named(truth, names), "predicted": Named(pred, names)}, [wrong])
        if proba is not None:
            every = np.arange(len(truth))
            found.columns.update(
                predicted_probability=proba[every, pred], actual_probability=proba[every, truth]
            )
            found.badness.append(-proba[every, truth])
        found.columns["outcome"] = Named(wrong.astype(np.uint8), ["right", "wrong"])
        return found

    def check_applies(self, model: ModelResult) -> None:
        output = model.output
        if not (output.labels if output else model.curves.classes or "log_loss" in model.metrics):
            raise InputError(
                "This model has no probability for each class, so it has no temperature to apply. "
                "Evaluate it with `proba=` or `logits=`."
            )

    def apply(self, result: Result, model: ModelResult, new: Column) -> Applied:
        return apply_multiclass(result, model, new)

    def is_consistent(self, result: Result) -> bool:
        return result.positive is None and super().is_consistent(result)

    def facts(self, view: View) -> list[str]:
        return [view.say("tables.heading.classes", count=len(view.result.labels))]

    def verdict(self, leader: Leader) -> Statements:
        return multiclass_verdict(leader)

    def meanings(self, view: View, name: str) -> dict[str, str]:
        return meanings(view, name, counted_words(view, name))

    def tables(self, view: View) -> Iterator[Table]:
        if view.full and view.several:
            yield classes_across_models(view)
        for name, model in view.featured.items():
            table = class_table(view, name, model)
            if len(view.result.labels) == 2:
                table.notes.append(view.say("tables.note.no_positive"))
            # Of several models, the table across them leads.
            yield replace(table, part="classes", page="folded" if view.several else "open")
        for name, model in view.featured.items():
            if model.confusion:
                yield from confusion_tables(view, name, model.confusion, [])

    def plots(self) -> Mapping[str, "PlotKind"]:
        from steelyard.tasks.multiclass.plots import PLOTS

        return PLOTS


def _averaged(statistics: SufficientStatistics) -> list[list[Label]]:
    """For each group, the classes that occur in the truth or the predictions, which averages cover."""
    classes, counts = statistics.classes, statistics.counts
    assert classes is not None
    assert counts is not None
    labels, occurs = classes.in_order(classes.labels), np.atleast_2d(counts.actual + counts.fp > 0)
    return [[labels[place] for place in np.flatnonzero(marks).tolist()] for marks in occurs[:, classes.order]]


def _class_curves(statistics: SufficientStatistics) -> Curves:
    classes, rankings = statistics.classes, statistics.rankings
    assert classes is not None
    if not 0 < len(rankings) <= _MOST_CURVES:
        return Curves()
    curves = {code: curve(rankings[code], None, code, _MOST_THRESHOLDS) for code in classes.order}
    return Curves(classes={str(classes.labels[code]): own for code, own in curves.items()})
