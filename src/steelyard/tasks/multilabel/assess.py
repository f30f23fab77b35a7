"""One multilabel model on all the rows: a threshold for each label, the averages, and the table by label."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.families.metric import designs_of
from steelyard.inference.answers import Threshold
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import INDEPENDENT, Design, split_estimate
from steelyard.inference.goal import Goal
from steelyard.results.assessed import Assessed, estimator_of
from steelyard.results.estimator import MetricEstimator
from steelyard.results.options import Cut, Options
from steelyard.results.result import LabelResult, ModelResult, amounts
from steelyard.rows.column import Floats
from steelyard.rows.probabilities import unknown_first_label
from steelyard.rows.rows import Rows
from steelyard.summaries.group_axis import stacked
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.binary.assess import DEFAULT_THRESHOLD, threshold_of
from steelyard.tasks.binary.summary import BinarySummary
from steelyard.tasks.multilabel.metrics import METRICS, OVER_LABELS
from steelyard.tasks.multilabel.summary import MultilabelSummary, of_labels


def summary_of(summaries: Summaries, name: str | None = None) -> MultilabelSummary:
    """A model's summary or, for what concerns the truth alone, any model's."""
    summary = summaries.models[name or next(iter(summaries.models))]
    assert isinstance(summary, MultilabelSummary)
    return summary


def assess_multilabel(name: str, summaries: Summaries, options: Options, rows: Rows | None) -> Assessed:
    summary = summary_of(summaries, name)
    if not summary.rows.labels:
        raise InputError("No row has any label, so there is nothing to evaluate. List them in `labels=`.")
    if summary.rows.kept.may_count_from_one:  # It is refused only now, as a later batch might hold a 0.
        raise unknown_first_label("the matrix", len(summary.rows.labels))
    thresholds = _thresholds(name, summaries, options, rows)
    statistics = summary.statistics(cutoffs_of(thresholds, summary), False)
    estimator, _ = estimator_of(name, statistics, METRICS, summaries, options, rows)
    metrics = estimator.estimates(estimator.metrics)
    model = ModelResult(metrics=metrics, labels=_by_label(estimator, thresholds, name, rows))
    return Assessed(estimator, model)


def cutoffs_of(thresholds: list[Threshold], summary: ModelSummary) -> Floats | None:
    """The lowest score that is flagged, for each label. It is None where there are no thresholds."""
    cutoffs = [each.value if each.goal else summary.cutoff(each.value) for each in thresholds]
    return np.array(cutoffs) if cutoffs else None


def _cuts(name: str, summaries: Summaries, options: Options) -> list[Cut | None]:
    """What the user asked for each label. A dict is keyed by the models or by the labels."""
    labels, given = list(map(str, summary_of(summaries).rows.labels)), options.threshold
    given = options.cut_of_score(name) if given is None else given
    if not isinstance(given, Mapping):
        return [given] * len(labels)
    by_model, by_label = given.keys() <= summaries.models.keys(), given.keys() <= set(labels)
    if given and by_model == by_label:
        raise InputError(
            "`threshold=` names {given}, which must be either models or labels. The models are {models}, "
            "and the labels {labels}.",
            given=listing(list(given)),
            models=listing(list(summaries.models)),
            labels=listing(labels),
        )
    return [given.get(name if by_model else label) for label in labels]


def _thresholds(name: str, summaries: Summaries, options: Options, rows: Rows | None) -> list[Threshold]:
    summary, cuts = summary_of(summaries, name), _cuts(name, summaries, options)
    is_asked = any(cut is not None for cut in cuts)
    if summary.rows.score is None or summary.rows.pred is not None:
        if is_asked:
            raise InputError("A threshold or a goal cuts scores, so it needs `score=` and no `pred=`.")
        return []
    if None in cuts and not summary.within_unit_range:
        if is_asked:
            raise InputError("Scores outside [0, 1] have no default, so give each label a `threshold=`.")
        return []

    def threshold(at: int, cut: Cut | None) -> Threshold:
        if not isinstance(cut, Goal):
            return Threshold(value=DEFAULT_THRESHOLD if cut is None else float(cut))
        own = summary.rows.one_label(at, name, rows)
        binary = BinarySummary.of(own, name, False, None)
        alone = replace(summaries, task=own.task, classes=own.classes, models={name: binary})
        try:
            chosen = threshold_of(
                name, alone, binary.statistics(None, False), replace(options, threshold=cut), own
            )
        except InputError as error:
            raise InputError(
                "For the label {label!r}: {error}", label=summary.rows.labels[at], error=error
            ) from None
        assert chosen is not None
        return chosen

    return [threshold(at, cut) for at, cut in enumerate(cuts)]


def _by_label(
    estimator: MetricEstimator, thresholds: list[Threshold], name: str, rows: Rows | None
) -> dict[str, LabelResult]:
    statistics = of_labels(estimator.statistics)
    labels, averages = statistics.rows.labels, [each for each in OVER_LABELS if each.applies(statistics)]

    def designs(at: int) -> dict[str, Design]:
        own = statistics.rows.one_label(at, name, rows)
        cutoff = None if statistics.cutoff is None else np.take(statistics.cutoff, at).item()
        effects = ClusterEffects.of(
            own, name, BinarySummary.of(own, name, False, None).statistics(cutoff, False)
        )
        found = designs_of([each.of_label for each in averages], effects) if effects else {}
        return {each.key: found.get(each.of_label.key, INDEPENDENT) for each in averages}

    by_average = stacked([designs(at) for at in range(len(labels))]) if estimator.designs else {}
    columns = {
        each.of_label.key: split_estimate(
            each.each_label(statistics, estimator.settings, by_average.get(each.key, INDEPENDENT)),
            (len(labels),),
        )
        for each in averages
    }
    return {
        str(label): LabelResult(
            metrics={key: column[at] for key, column in columns.items()},
            support=support,
            threshold=thresholds[at] if thresholds else None,
        )
        for at, (label, support) in enumerate(
            zip(labels, amounts(statistics.rows.positives.weight_sum), strict=True)
        )
    }
