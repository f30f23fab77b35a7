"""Which metrics a report shows, rests its verdict on, compares models by, and judges slices by."""

from collections.abc import Mapping
from itertools import product

from steelyard.errors import InputError, listing
from steelyard.families.catalogue import DiagnosticMetric
from steelyard.families.metric import key_taken
from steelyard.families.user_functions import has_output
from steelyard.messages import Message
from steelyard.results.estimator import MetricEstimator
from steelyard.results.options import Options
from steelyard.results.result import ModelResult
from steelyard.sections.section import Evaluation, Selection
from steelyard.summaries.model import SufficientStatistics
from steelyard.tasks.registry import DIAGNOSTICS, TASKS, tasks_with


def select_metrics(estimators: Mapping[str, MetricEstimator], options: Options) -> Selection:
    first = next(iter(estimators.values()))
    catalogue = TASKS[first.statistics.task].metrics
    for name, estimator in estimators.items():
        _check_metrics(name, estimator, options)
    common = set.intersection(*(set(estimator.metrics) for estimator in estimators.values()))
    if not common:
        uncut = [name for name, estimator in estimators.items() if estimator.statistics.confusion is None]
        raise InputError(
            "The models have no metric in common: some give labels alone, and {uncut} scores outside [0, "
            "1]. Give those a `threshold=`, as a dict by model.",
            uncut=listing(uncut),
        )
    figures = {key: each for key, each in first.metrics.items() if isinstance(each, DiagnosticMetric)}
    decisive = [key for key, figure in figures.items() if figure.decides and key in common]
    own = {
        name: [key for key, each in estimator.metrics.items() if not isinstance(each, DiagnosticMetric)]
        for name, estimator in estimators.items()
    }
    common -= figures.keys()
    named = [key for key in options.metrics if key in common]
    # A verdict says which model is better, so it cannot rest on a figure that has no better direction.
    primary = for_slices = next((key for key in named if first.metrics[key].higher_is_better is not None), "")
    if not primary:
        primary, for_slices = next(keys for keys in catalogue.primary.items() if keys[0] in common)
    ruled = [key for key in _ruled(options) if key in common]
    if not options.metrics:
        shown = own
        everyday = {metric.key for metric in catalogue.everyday}
        beyond = [key for key in first.metrics if key not in everyday]  # A requirement named these.
        compared = [key for key in (*catalogue.compared, *beyond, *ruled) if key in common]
    else:
        compared = list(dict.fromkeys([*named, primary, *ruled]))
        shown = dict.fromkeys(estimators, compared)
    return Selection(shown, primary, list(dict.fromkeys([*decisive, primary, *compared])), for_slices)


def _ruled(options: Options) -> list[str]:
    """The metrics behind the rules that name the champion, which need a paired test and are shown."""
    keys = [rule.metric for rule in options.requirements if rule.versus]
    rescaled = {
        key: DIAGNOSTICS[key].rescales for key in keys if key in DIAGNOSTICS.keys() - options.own.keys()
    }
    return [rescaled.get(key) or key for key in keys]


def refuse_totals(evaluation: Evaluation) -> None:
    """A total differs between groups by their sizes alone, so no change or gap in it can be judged."""
    tested, summaries = [evaluation.selection.primary], evaluation.summaries
    keys_by_option = {
        "time": tested if summaries.timeline else [],
        "explore": tested if evaluation.explored else [],
        "fairness": list(evaluation.options.own) if summaries.fairness else [],
    }
    for option, keys in keys_by_option.items():
        for key, estimator in product(keys, evaluation.estimators.values()):
            if key in estimator.metrics and estimator.metrics[key].is_total(estimator.statistics):
                raise InputError(
                    "The metric {key!r} grows with the number of rows, so `{option}=` cannot compare groups "
                    "by it. Divide it by the number of rows, which in a CountMetric is tp + fp + fn + tn.",
                    key=key,
                    option=option,
                )


def _check_metrics(name: str, estimator: MetricEstimator, options: Options) -> None:
    # The champion is not gated, so it need not have the metrics that only a rule names.
    for key in options.metrics if options.is_champion(name) else options.named:
        if key not in estimator.metrics and (key in options.own or tasks_with(key)):
            statistics = estimator.statistics
            raise InputError(
                "The metric {key!r} does not apply to {name!r} in this {task} task.{hint} Choose from "
                "{metrics}.",
                key=key,
                name=name,
                task=statistics.task,
                hint=_hint(key, statistics, options),
                metrics=listing(list(estimator.metrics), 40),
            )


def _hint(key: str, statistics: SufficientStatistics, options: Options) -> str:
    catalogue = TASKS[statistics.task].metrics
    metric = options.own.get(key) or catalogue.find(key)
    if metric is None:
        return catalogue.if_meant.get(tasks_with(key)[0], "")
    if metric.reads == "quantiles":
        return Message(" It needs `quantiles=`, with that level or, for an interval, with two.")
    if metric.reads == "pred" and statistics.errors is not None:
        return Message(" It needs `pred=`, or the median among the `quantiles=`.")
    if metric.reads == "pred":
        return (
            Message(" Scores outside [0, 1] need a `threshold=`.") if has_output(statistics, "score") else ""
        )
    return Message(" It reads `score=`.") if metric.reads == "score" else Message(" It reads probabilities.")


def check_diagnostics(models: Mapping[str, ModelResult], options: Options) -> None:
    """A diagnostic is given wherever it applies, so naming one only asks that it be there."""
    for name, model in models.items():
        for key in options.metrics:
            if key in options.own and key in model.diagnostics:
                raise key_taken(key)
            if key in DIAGNOSTICS and key not in (*options.own, *model.diagnostics):
                raise InputError(
                    "There is no {key!r} for {name!r}. It needs {needs}.",
                    key=key,
                    name=name,
                    needs=DIAGNOSTICS[key].needs,
                )
