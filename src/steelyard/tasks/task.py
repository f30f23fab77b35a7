"""What every task implements. No code outside this package asks which task a report is of."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from steelyard.errors import InputError
from steelyard.families.catalogue import Catalogue
from steelyard.families.metric import Metric
from steelyard.inference.estimate import Estimate
from steelyard.inference.excess_loss import RowLosses
from steelyard.inference.influence import ModelRows
from steelyard.results.assessed import Assessed, Details, Found
from steelyard.results.estimator import MetricEstimator
from steelyard.results.groups import GroupBatch
from steelyard.results.options import Options, cuts_of
from steelyard.results.result import Baseline, ModelResult, Result
from steelyard.rows.column import Array, Column
from steelyard.rows.inputs import MatrixReader
from steelyard.rows.predictions import Predictions
from steelyard.rows.rows import Batch, Encoded, Rows
from steelyard.rows.schema import Schema
from steelyard.summaries.group_axis import Numbers
from steelyard.summaries.model import ModelSummary, SufficientStatistics
from steelyard.summaries.questions import QuestionBatches
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.applying import Applied
from steelyard.tasks.groups import GroupTruth, PredictionKind
from steelyard.tasks.outcomes import Outcomes
from steelyard.tasks.slices import SlicedModel
from steelyard.wording.findings import Wording
from steelyard.wording.meanings import meanings
from steelyard.wording.slider import Slider
from steelyard.wording.table import Table
from steelyard.wording.verdict import Leader, Statements
from steelyard.wording.view import View

if TYPE_CHECKING:
    from steelyard.drawing.subject import PlotKind


class Presenter:
    """What both a task and a section can show."""

    # The functions that word the findings whose details alone do not choose and fill a sentence.
    wordings: ClassVar[Mapping[str, Wording]] = {}

    def tables(self, view: View) -> Iterable[Table]:
        return ()

    def plots(self) -> Mapping[str, "PlotKind"]:
        """The kinds of plot, the most natural first. Import them here, since they load Matplotlib."""
        return {}


class Task(Presenter, ABC):
    """One kind of prediction problem, with all that a report does differently for it."""

    metrics: ClassVar[Catalogue]
    summary_type: ClassVar[type[ModelSummary]]

    # From columns to summaries

    @property
    def matrix_reader(self) -> MatrixReader | None:
        """How to read the truth and the outputs, in a task where each has several values a row."""
        return None

    @abstractmethod
    def encode(self, batch: Batch, schema: Schema) -> Encoded:
        """The truth and each model's output as plain arrays."""

    @abstractmethod
    def summarize(self, rows: Rows, name: str, for_plots: bool, starts: Array | None) -> ModelSummary:
        """One model's summary of all the rows or, with `starts`, of the runs of rows that begin there."""

    # From summaries to a result

    def with_options(self, options: Options) -> "Task":
        """The task as one report's options set it, such as which direction is better."""
        if options.higher_is_better is not None:
            raise InputError("`higher_is_better=` is for scores that have no truth. Leave it out.")
        return self

    def check_options(self, options: Options) -> None:
        """Refuse the options that mean nothing in this task."""
        if options.prevalence is not None:
            raise InputError(
                "`prevalence=` is the share of positives, so it needs two classes and `positive=`."
            )
        if options.reference:
            raise InputError(
                "`reference=` holds earlier scores of a positive class, so it needs two classes."
            )
        if options.least_cost:
            raise InputError("`cost_fp=` and `cost_fn=` need two classes and `positive=`.")
        if cuts_of(options.threshold):
            raise InputError(
                "A threshold or a goal cuts the score of a positive class. "
                "Give `score=`, or two columns of `proba=`, and `positive=`."
            )

    def threshold_keys(self, summaries: Summaries) -> Collection[str]:
        """The keys that a dict in `threshold=` may have."""
        return summaries.models

    def questions(self, summaries: Summaries, options: Options) -> QuestionBatches:
        """What the report will ask of rankings on a cluster. A question that is left out costs a job."""
        return iter(())

    @abstractmethod
    def assess(self, name: str, summaries: Summaries, options: Options, rows: Rows | None) -> Assessed:
        """One model's metrics, diagnostics and curves on all the rows. Batches keep no `rows`."""

    @abstractmethod
    def findings(self, name: str, model: Assessed, summaries: Summaries, rows: Rows | None) -> Found:
        """What a reader should know of one model. A good one on ample rows has no findings."""

    @abstractmethod
    def baseline(self, statistics: SufficientStatistics, metrics: list[Metric], options: Options) -> Baseline:
        """The best single answer for every row, and what it would score."""

    def describe_truth(self, result: Result, statistics: SufficientStatistics) -> Result:
        """The result with what the truth alone shows, such as its classes."""
        return result

    def conclude(self, result: Result) -> Result:
        """The result with what must wait until every figure is final."""
        return result

    def group_fields(self, estimator: MetricEstimator) -> list[dict[str, Any]]:
        """For each group of a batch, the fields of its `ModelResult` other than the metrics."""
        return [{} for _ in range(math.prod(estimator.statistics.shape))]

    def group_truths(self, batch: GroupBatch, whole: SufficientStatistics) -> list[GroupTruth]:
        """What the truth shows in each group of a batch. Where there is no truth, that is only a size."""
        return list(map(GroupTruth, np.ravel(batch.estimator.sample.statistics.effective_rows).tolist()))

    def prediction_kind(self, summaries: Summaries) -> PredictionKind:
        """How to read the predictions of rows that may have no truth, for PSI and the share flagged."""
        return PredictionKind()

    def comparable(self, batch: GroupBatch, key: str, estimates: list[Estimate]) -> list[Estimate]:
        """The estimates by which groups are set against each other, given those that the report shows."""
        return estimates

    @abstractmethod
    def weak_slices(self, slicing: SlicedModel) -> dict[str, Details] | None:
        """The slices with excess loss, and any details for their finding. None says that it cannot tell."""

    def cutoff(self, model: ModelResult, summary: ModelSummary) -> Numbers:
        """The threshold that `outcomes` gets, or None."""
        return model.threshold and summary.cutoff(model.threshold.value)

    @abstractmethod
    def outcomes(self, rows: Rows, model: Predictions, threshold: float | None) -> Outcomes:
        """Each row's truth beside one model's prediction."""

    def row_errors(self, model: ModelRows) -> Array | None:
        """Whether each row is wrong or, in numbers, how wrong. None where a single row cannot be judged."""
        return None

    @abstractmethod
    def row_losses(self, model: ModelRows) -> list[RowLosses]:
        """Each row's loss and its band of similar predictions, by which weak spots are found.

        A model with several outputs a row has one entry for each, and a row's loss is their sum.
        """

    @abstractmethod
    def is_consistent(self, result: Result) -> bool:
        """Whether a stored result's truth and baseline are of this task's kind."""

    # From a result to new rows

    def check_applies(self, model: ModelResult) -> None:
        """Refuse a model that has nothing to put on new scores."""
        raise InputError(
            "This report has no threshold or probabilities to apply. Only a classifier's scores have them."
        )

    def apply(self, result: Result, model: ModelResult, new: Column) -> Applied:
        """The decision and the probabilities for each row of new scores, if `check_applies` lets them by."""
        raise NotImplementedError

    # From a result to words, tables and plots

    def catalogue(self, result: Result) -> Catalogue:
        """The metrics as one result has them, where their range or direction depends on the report."""
        return self.metrics

    def facts(self, view: View) -> list[str]:
        """Short facts for the heading."""
        return []

    @abstractmethod
    def verdict(self, leader: Leader) -> Statements:
        """The lines on how good the best model is, and the sentences for the verdict's details."""

    def qualified_win(self, view: View, leader: str, beaten: list[str]) -> Statements:
        """What to say in place of "beats", where the rows cannot show that much."""
        return []

    def meanings(self, view: View, name: str) -> dict[str, str]:
        """A sentence for each of a model's figures."""
        return meanings(view, name, {})

    @abstractmethod
    def baseline_note(self, view: View, keys: Collection[str]) -> str:
        """What the baseline is, in a table of these metrics."""

    def slider(self, view: View, model: ModelResult) -> Slider | None:
        return None
