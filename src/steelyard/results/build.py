"""From summaries to a whole result."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from steelyard.errors import InputError
from steelyard.inference.answers import Comparison
from steelyard.inference.clusters.sums import Clusters
from steelyard.inference.influence import ModelRows
from steelyard.results.baseline import baseline
from steelyard.results.checks import checks
from steelyard.results.counts import amounts
from steelyard.results.dropped import dropped_findings, dropped_share
from steelyard.results.estimator import MetricEstimator
from steelyard.results.findings import confidence_as_score, model_findings, sample_findings
from steelyard.results.model import Assessed, assess
from steelyard.results.options import Options, check_models
from steelyard.results.result import Finding, ModelResult, OwnMetric, Result
from steelyard.results.selection import Selection, check_diagnostics, select_metrics
from steelyard.results.slices import judge_slices
from steelyard.results.undefined import undefined_findings
from steelyard.rows.rows import Rows
from steelyard.summaries.summaries import Summaries


def build_result(summaries: Summaries, options: Options, rows: Rows | None = None) -> Result:
    """Without the aligned `rows`, what needs them is left out, with a finding that says so."""
    _check_options(summaries, options)
    if summaries.classes is not None and summaries.classes.complete:
        options = replace(options, settings=replace(options.settings, all_classes_listed=True))
    assessed = {name: assess(name, summaries, options, rows) for name in summaries.models}
    estimators = {name: model.estimator for name, model in assessed.items()}
    selection = select_metrics(estimators, options)
    models = {name: model.showing(selection.shown[name]) for name, model in assessed.items()}
    check_diagnostics(models, options)
    # Any model tells of the truth.
    statistics, classes = next(iter(estimators.values())).sample.statistics, summaries.classes
    clusters = _count_clusters(rows)

    dropped = dropped_share(summaries, statistics)
    findings, gate = dropped_findings(summaries, dropped), []
    for name, model in assessed.items():
        findings += _findings(name, model, models[name], summaries, rows)
        gate += checks(name, model, summaries, options, rows, dropped.share)
    findings += sample_findings(statistics, classes, clusters)
    comparisons, not_compared = _compare(rows, estimators, selection, options)
    slices, of_slices = judge_slices(summaries, estimators, selection)
    result = Result(
        task=summaries.task,
        rows=summaries.rows,
        level=float(options.settings.level),
        lang=options.lang,
        truth=options.truth,
        primary=selection.primary,
        dropped=summaries.dropped,
        effective_rows=statistics.effective_rows if summaries.weighted else None,
        clusters=clusters,
        prevalence=options.prevalence,
        all_restated=options.prevalence is not None,
        own_metrics={
            key: OwnMetric(higher_is_better=bool(own.higher_is_better)) for key, own in options.own.items()
        },
        baseline=baseline(
            statistics, options.metrics_for(summaries.task, rows is not None), options.prevalence
        ),
        models=models,
        comparisons=comparisons,
        slices=slices,
        findings=findings + not_compared + of_slices,
        checks=gate,
    )
    if classes is None:
        return result
    return replace(
        result,
        positive=classes.positive,
        labels=classes.in_order(classes.labels),
        names=classes.in_order(classes.names),
        support=classes.in_order(amounts(statistics.by_class.weight_sum)),
    )


def _check_options(summaries: Summaries, options: Options) -> None:
    if options.prevalence is not None and summaries.task != "binary":
        raise InputError("`prevalence=` is the share of positives, so it needs two classes and `positive=`.")
    if isinstance(options.threshold, Mapping):
        check_models("threshold", options.threshold, summaries.models)
    check_models("reference", options.reference, summaries.models)


def _findings(
    name: str, model: Assessed, shown: ModelResult, summaries: Summaries, rows: Rows | None
) -> list[Finding]:
    statistics, classes = model.estimator.statistics, summaries.classes
    found = model_findings(name, model.result, summaries.models[name], statistics, classes, summaries.rows)
    found += model.findings
    if confidence := confidence_as_score(name, model.result, summaries.models[name], rows):
        # These would give the wrong advice for it.
        found = [confidence, *(one for one in found if one.code not in ("reversed-score", "miscalibrated"))]
    return found + undefined_findings(name, shown, model.estimator)


def _compare(
    rows: Rows | None, estimators: dict[str, MetricEstimator], selection: Selection, options: Options
) -> tuple[list[Comparison], list[Finding]]:
    """The paired tests, and a finding where they cannot be made."""
    if len(estimators) < 2:
        return [], []
    if rows is None:
        return [], [Finding(code="left-out", details={"what": "comparisons"})]
    if options.settings.interval == "none":
        return [], []
    first = next(iter(estimators.values()))

    @cache
    def models(restated: bool) -> list[ModelRows]:
        return [
            ModelRows.of((estimator if restated else estimator.sample).statistics)
            for estimator in estimators.values()
        ]

    pairs: list[Comparison] = []
    for metric in (first.metrics[key] for key in selection.compared):
        restated = first.behind(metric.key) is not first.sample
        having = [model for model in models(restated) if metric.is_defined(model.statistics)]
        if len(having) > 1 and not (restated and first.lacks_population):
            pairs += metric.compare(having, options.settings)
    return pairs, []


def _count_clusters(rows: Rows | None) -> int | None:
    return None if rows is None or rows.clusters is None else Clusters.of(rows).count
