"""From summaries to a whole result."""

from collections.abc import Mapping
from dataclasses import replace

from steelyard.errors import InputError
from steelyard.formulas.registry import METRICS
from steelyard.inference.answers import Comparison
from steelyard.inference.clusters.sums import Clusters
from steelyard.inference.comparisons import compare_models
from steelyard.inference.prevalence import depends_on_class_mix
from steelyard.results.baseline import baseline
from steelyard.results.checks import checks
from steelyard.results.counts import amounts
from steelyard.results.dropped import dropped_findings, dropped_share
from steelyard.results.findings import model_findings, sample_findings
from steelyard.results.fit import Fit
from steelyard.results.model import Assessed, assess
from steelyard.results.options import Options, check_models
from steelyard.results.result import Finding, ModelResult, Result
from steelyard.results.selection import Selection, select_metrics
from steelyard.results.slices import judge_slices
from steelyard.results.undefined import undefined_findings
from steelyard.rows.rows import Rows
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.reweighting import reweighted_rows
from steelyard.summaries.summaries import Summaries


def build_result(summaries: Summaries, options: Options, rows: Rows | None = None) -> Result:
    """Without the aligned `rows`, what needs them is left out, with a finding that says so."""
    _check_options(summaries, options)
    if summaries.classes is not None and summaries.classes.complete:
        options = replace(options, settings=replace(options.settings, all_classes_listed=True))
    assessed = {name: assess(name, summaries, options, rows) for name in summaries.models}
    fits = {name: model.fit for name, model in assessed.items()}
    selection = select_metrics(fits, options)
    models = {name: model.showing(selection.shown[name]) for name, model in assessed.items()}
    # Any model tells of the truth.
    statistics, classes = next(iter(fits.values())).sample.statistics, summaries.classes
    clusters = _count_clusters(rows)

    dropped = dropped_share(summaries, statistics)
    findings, gate = dropped_findings(summaries, dropped), []
    for name, model in assessed.items():
        findings += _findings(name, model, models[name], summaries)
        gate += checks(name, model, summaries, options, rows, dropped.share)
    findings += sample_findings(statistics, classes, clusters)
    comparisons, not_compared = _compare(rows, fits, selection, options)
    slices, of_slices = judge_slices(summaries, rows, fits, selection)
    result = Result(
        task=summaries.task,
        rows=summaries.rows,
        level=float(options.settings.level),
        lang=options.lang,
        truth=options.truth,
        primary=selection.primary,
        dropped=summaries.dropped,
        effective_rows=_effective_rows(statistics) if summaries.weighted else None,
        clusters=clusters,
        prevalence=options.prevalence,
        all_restated=options.prevalence is not None,
        baseline=baseline(statistics, classes, options.prevalence),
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


def _findings(name: str, model: Assessed, shown: ModelResult, summaries: Summaries) -> list[Finding]:
    statistics, classes = model.fit.statistics, summaries.classes
    found = model_findings(name, model.result, summaries.models[name], statistics, classes, summaries.rows)
    return found + model.findings + undefined_findings(name, shown, statistics, classes)


def _compare(
    rows: Rows | None, fits: dict[str, Fit], selection: Selection, options: Options
) -> tuple[list[Comparison], list[Finding]]:
    """The paired tests, and a finding where they cannot be made."""
    if len(fits) < 2:
        return [], []
    if rows is None:
        return [], [Finding(code="left-out", details={"what": "comparisons"})]
    if options.settings.interval == "none":
        return [], []
    first, keys = next(iter(fits.values())), selection.compared
    restated = [] if first.scales is None else [key for key in keys if depends_on_class_mix(METRICS[key])]
    samples = {name: fit.sample.statistics for name, fit in fits.items()}
    pairs = compare_models(rows, samples, [key for key in keys if key not in restated], options.settings)
    if first.scales is not None and not first.lacks_population:
        populations = {name: fit.statistics for name, fit in fits.items()}
        pairs += compare_models(reweighted_rows(rows, first.scales), populations, restated, options.settings)
    return sorted(pairs, key=lambda pair: keys.index(pair.metric)), []


def _count_clusters(rows: Rows | None) -> int | None:
    return None if rows is None or rows.clusters is None else Clusters.of(rows).count


def _effective_rows(statistics: SufficientStatistics) -> float:
    if statistics.errors is not None:
        return statistics.errors.truth.size
    weight_sum, squared_weight_sum = statistics.by_class
    return float(weight_sum.sum() ** 2 / squared_weight_sum.sum())
