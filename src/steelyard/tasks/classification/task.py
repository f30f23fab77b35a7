"""The part of the `Task` interface that is the same with and without a positive class."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from steelyard.families.metric import Metric
from steelyard.inference.estimate import Estimate
from steelyard.inference.excess_loss import Misranking, RowLosses, mistakes_by_row
from steelyard.inference.influence import ModelRows
from steelyard.results.assessed import Details, baseline_of, class_sizes
from steelyard.results.estimator import MetricEstimator
from steelyard.results.groups import GroupBatch
from steelyard.results.options import Options
from steelyard.results.result import Baseline, Finding, Result, amounts
from steelyard.rows.column import Array, Floats
from steelyard.rows.rows import Batch, Encoded
from steelyard.rows.schema import Schema
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.classification.counts import count_fields
from steelyard.tasks.classification.findings import word_accuracy_trap, word_count
from steelyard.tasks.classification.groups import class_shares
from steelyard.tasks.classification.reading import encode_classified
from steelyard.tasks.groups import GroupTruth, PredictionKind
from steelyard.tasks.task import Task
from steelyard.wording import numbers
from steelyard.wording.findings import Wording
from steelyard.wording.view import View

_MOST_CLASSES_IN_A_PART = 20


class Classification(Task):
    wordings: ClassVar[Mapping[str, Wording]] = {
        "accuracy-trap": word_accuracy_trap,
        "too-few-positives": word_count,
        "clipped-probabilities": word_count,
    }

    def encode(self, batch: Batch, schema: Schema) -> Encoded:
        return encode_classified(batch, schema)

    @abstractmethod
    def too_small_class(self, sizes: Floats) -> int | None:
        """The code of a class that has too few rows to judge by, given the effective size of each."""

    def baseline(self, statistics: SufficientStatistics, metrics: list[Metric], options: Options) -> Baseline:
        assert statistics.classes is not None
        return baseline_of(
            statistics.classes.labels[statistics.by_class.weight_sum.argmax()], statistics, metrics
        )

    def describe_truth(self, result: Result, statistics: SufficientStatistics) -> Result:
        classes, sizes, findings = statistics.classes, class_sizes(statistics), list(result.findings)
        assert classes is not None
        if (code := self.too_small_class(sizes)) is not None:
            details: Details = {"label": classes.labels[code], "count": round(sizes[code])}
            findings.append(Finding(code="too-few-positives", details=details))
        return replace(
            result,
            positive=classes.positive,
            labels=classes.in_order(classes.labels),
            names=classes.in_order(classes.names),
            support=classes.in_order(amounts(statistics.by_class.weight_sum)),
            findings=findings,
        )

    def group_fields(self, estimator: MetricEstimator) -> list[dict[str, Any]]:
        return count_fields(estimator, _MOST_CLASSES_IN_A_PART)

    def group_truths(self, batch: GroupBatch, whole: SufficientStatistics) -> list[GroupTruth]:
        return class_shares(batch, whole)

    def prediction_kind(self, summaries: Summaries) -> PredictionKind:
        assert summaries.classes is not None
        return PredictionKind(are_classes=True, flagging=summaries.classes.positive)

    def comparable(self, batch: GroupBatch, key: str, estimates: list[Estimate]) -> list[Estimate]:
        """A group with one class is not judged, and any other is judged on the classes that it has."""
        estimator = batch.estimator
        present = estimator.statistics.by_class.weight_sum > 0
        varied = present.sum(axis=1) > 1
        if estimator.settings.all_classes_listed and not present[varied].all():
            unlisted = replace(estimator, settings=replace(estimator.settings, all_classes_listed=False))
            estimates = [found[key] for found in batch._replace(estimator=unlisted).estimates([key])]
        return [one if judged else Estimate() for one, judged in zip(estimates, varied, strict=True)]

    def row_errors(self, model: ModelRows) -> Array | None:
        return None if model.statistics.confusion is None else model.predicted != model.rows.truth

    def row_losses(self, model: ModelRows) -> list[RowLosses]:
        statistics, truth = model.statistics, model.rows.truth
        if not statistics.rankings:
            return [mistakes_by_row(truth, model.predicted, len(model.class_weight_sums))]
        columns = model.output("score").reshape(len(truth), -1).T
        # A single score is that of class 1.
        ranked = enumerate(zip(statistics.rankings, columns, strict=True), int(len(columns) == 1))
        return [Misranking(ranking, code).by_row(truth, scores) for code, (ranking, scores) in ranked]

    def is_consistent(self, result: Result) -> bool:
        return result.baseline.guess in result.labels and min(result.support) >= 0 and sum(result.support) > 0

    def baseline_note(self, view: View, keys: Collection[str]) -> str:
        note = "shares" if {"log_loss", "brier"}.intersection(keys) else "majority"
        return view.say(f"tables.note.{note}", guess=view.class_name(view.result.baseline.guess))


def counted_words(view: View, name: str) -> dict[str, str]:
    """The counts that the sentence on accuracy cites."""
    matrix = view.result.models[name].confusion
    return {
        "total": numbers.amount(sum(view.result.support)),
        "right": numbers.amount(matrix.right if matrix else 0),
    }
