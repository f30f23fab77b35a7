"""The multilabel task."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from steelyard.errors import InputError
from steelyard.families.metric import Metric
from steelyard.inference.excess_loss import RowLosses
from steelyard.inference.goal import Goal
from steelyard.inference.influence import ModelRows
from steelyard.results.assessed import Assessed, Details, Found, baseline_of
from steelyard.results.groups import GroupBatch
from steelyard.results.options import Options, cuts_of
from steelyard.results.result import Baseline, ModelResult, Result, amounts
from steelyard.rows.column import Array, Column
from steelyard.rows.inputs import MatrixReader
from steelyard.rows.predictions import Predictions
from steelyard.rows.rows import Batch, Encoded, Rows
from steelyard.rows.schema import Schema
from steelyard.summaries.group_axis import Numbers
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.applying import Applied
from steelyard.tasks.groups import GroupTruth
from steelyard.tasks.multilabel.applying import apply_multilabel
from steelyard.tasks.multilabel.assess import assess_multilabel, cutoffs_of, summary_of
from steelyard.tasks.multilabel.findings import CODES, multilabel_findings, word_labels
from steelyard.tasks.multilabel.groups import label_shares
from steelyard.tasks.multilabel.labels import encode_labels
from steelyard.tasks.multilabel.metrics import METRICS, OVER_LABELS
from steelyard.tasks.multilabel.reading import read_matrix
from steelyard.tasks.multilabel.summary import MultilabelSummary, of_labels
from steelyard.tasks.multilabel.tables import label_tables, shared_threshold
from steelyard.tasks.multilabel.verdict import label_key, multilabel_verdict
from steelyard.tasks.multilabel.weak import label_losses, weak_multilabel_slices
from steelyard.tasks.outcomes import Named, Outcomes
from steelyard.tasks.slices import SlicedModel
from steelyard.tasks.task import Task
from steelyard.wording import numbers
from steelyard.wording.findings import Wording
from steelyard.wording.table import Table
from steelyard.wording.verdict import Leader, Statements
from steelyard.wording.view import View
from steelyard.wording.words import has

if TYPE_CHECKING:
    from steelyard.drawing.subject import PlotKind


class Multilabel(Task):
    metrics = METRICS
    summary_type = MultilabelSummary
    wordings: ClassVar[Mapping[str, Wording]] = dict.fromkeys(CODES, word_labels)

    @property
    def matrix_reader(self) -> MatrixReader:
        return read_matrix

    def encode(self, batch: Batch, schema: Schema) -> Encoded:
        return encode_labels(batch, schema)

    def summarize(self, rows: Rows, name: str, for_plots: bool, starts: Array | None) -> ModelSummary:
        assert starts is None, "rows that are kept are summarized a group at a time"
        return MultilabelSummary.of(rows, name)

    def check_options(self, options: Options) -> None:
        if options.prevalence is not None:
            raise InputError("`prevalence=` is one label's share, so a multilabel task cannot take it.")
        if options.least_cost and options.threshold is not None:
            raise InputError(
                "In a multilabel task, costs only choose the thresholds. Leave out `threshold=`."
            )
        if not (options.least_cost or any(isinstance(cut, Goal) for cut in cuts_of(options.threshold))):
            return
        for requirement in options.requirements:
            metric = options.own.get(requirement.metric) or METRICS.find(requirement.metric)
            if metric is not None and metric.reads == "pred":
                raise InputError(
                    "`require=` cannot judge {key!r} at thresholds that a goal chose on these same rows. "
                    "Give the chosen ones in `threshold=`, as a dict by label, and judge other rows.",
                    key=metric.key,
                )

    def threshold_keys(self, summaries: Summaries) -> Collection[str]:
        return [*summaries.models, *map(str, summary_of(summaries).rows.labels)]

    def assess(self, name: str, summaries: Summaries, options: Options, rows: Rows | None) -> Assessed:
        return assess_multilabel(name, summaries, options, rows)

    def findings(self, name: str, model: Assessed, summaries: Summaries, rows: Rows | None) -> Found:
        return multilabel_findings(model, summaries)

    def baseline(self, statistics: SufficientStatistics, metrics: list[Metric], options: Options) -> Baseline:
        """Each metric has its own best set of labels. `guess` is the commonest label."""
        rows = of_labels(statistics).rows
        return baseline_of(rows.labels[rows.positives.weight_sum.argmax()], statistics, metrics)

    def describe_truth(self, result: Result, statistics: SufficientStatistics) -> Result:
        rows = of_labels(statistics).rows
        names, support = list(rows.kept.headers.values()), amounts(rows.positives.weight_sum)
        return replace(result, labels=rows.labels, names=names, support=support)

    def group_truths(self, batch: GroupBatch, whole: SufficientStatistics) -> list[GroupTruth]:
        return label_shares(batch, whole)

    def weak_slices(self, slicing: SlicedModel) -> dict[str, Details]:
        return weak_multilabel_slices(slicing)

    def row_errors(self, model: ModelRows) -> Array | None:
        if (decisions := of_labels(model.statistics).decisions) is None:
            return None
        counts = decisions.by_row
        return counts.actual + counts.predicted - 2 * counts.hits

    def row_losses(self, model: ModelRows) -> list[RowLosses]:
        return [label_losses(model.statistics).by_row(of_labels(model.statistics).rows)]

    def cutoff(self, model: ModelResult, summary: ModelSummary) -> Numbers:
        return cutoffs_of([own.threshold for own in model.labels.values() if own.threshold], summary)

    def outcomes(self, rows: Rows, model: Predictions, threshold: Numbers) -> Outcomes:
        names, truth = list((model.headers or {}).values()), rows.truth > 0

        def listed(marks: Array) -> Named:
            sets, codes = np.unique(marks, axis=0, return_inverse=True)
            return Named(codes.ravel(), ["|".join(names[at] for at in own.nonzero()[0]) for own in sets])

        if model.pred is None and threshold is None:
            raise InputError(
                "`rows_out=` lists each row's predicted labels, so these scores need a `threshold=`."
            )
        predicted = model.score >= threshold if model.pred is None else model.pred > 0
        sets = {
            "actual": truth,
            "predicted": predicted,
            "missed": truth > predicted,
            "extra": predicted > truth,
        }
        mistakes = (truth != predicted).sum(axis=1)
        return Outcomes(
            {**{title: listed(marks) for title, marks in sets.items()}, "mistakes": mistakes}, [mistakes]
        )

    def check_applies(self, model: ModelResult) -> None:
        if not (model.labels and all(own.threshold for own in model.labels.values())):
            raise InputError(
                "This model has no thresholds to apply. Evaluate its scores with `threshold=`, and without "
                "`pred=`."
            )

    def apply(self, result: Result, model: ModelResult, new: Column) -> Applied:
        return apply_multilabel(result, model, new)

    def is_consistent(self, result: Result) -> bool:
        texts, known = list(map(str, result.labels)), {each.of_label.key for each in OVER_LABELS}

        def is_whole(model: ModelResult) -> bool:
            keys = {tuple(own.metrics) for own in model.labels.values()}
            if list(model.labels) != texts or len(keys) != 1:
                return False
            return label_key(model) in (own := keys.pop()) and known.issuperset(own)

        return result.positive is None and all(map(is_whole, result.models.values()))

    def facts(self, view: View) -> list[str]:
        facts = [view.say("tables.heading.labels", count=len(view.result.labels))]
        shared = {shared_threshold(model) for model in view.result.models.values()}
        if len(shared) == 1 and (threshold := shared.pop()) is not None:
            facts.append(view.say("tables.heading.label_rule", threshold=numbers.cutoff(threshold)))
        return facts

    def verdict(self, leader: Leader) -> Statements:
        return multilabel_verdict(leader)

    def meanings(self, view: View, name: str) -> dict[str, str]:
        """Where the multiclass task has a metric of the same key, this one's sentence has its own entry."""
        sentences = {}
        for key, own in view.result.models[name].metrics.items():
            if key in METRICS.listed and np.isfinite(own.value):
                entry = next(filter(has, (f"meanings.multilabel.{key}", f"meanings.{key}")))
                sentences[key] = view.say(
                    entry, value=view.number(own.value, key), share=numbers.percent(own.value)
                )
        return sentences

    def baseline_note(self, view: View, keys: Collection[str]) -> str:
        return view.say("tables.note.constant_labels")

    def tables(self, view: View) -> Iterator[Table]:
        return label_tables(view)

    def plots(self) -> Mapping[str, "PlotKind"]:
        from steelyard.tasks.multilabel.plots import PLOTS

        return PLOTS
