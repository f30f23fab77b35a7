"""From summaries to a whole result."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.formulas.registry import BINARY, METRICS, REGRESSION, Metric
from steelyard.inference.answers import Comparison
from steelyard.inference.comparisons import compare_models
from steelyard.results.baseline import baseline
from steelyard.results.checks import checks
from steelyard.results.counts import amounts, class_masses
from steelyard.results.findings import model_findings, sample_findings, undefined_findings
from steelyard.results.fit import RESTATED, Fit
from steelyard.results.model import Assessed, assess
from steelyard.results.options import Options, check_models
from steelyard.results.result import Finding, Result
from steelyard.results.slices import Slicer
from steelyard.rows.rows import Rows
from steelyard.summaries.model import Evidence
from steelyard.summaries.summaries import Summaries

# The first of these that every model has carries the verdict, unless `metrics=` names another.
_PRIMARY = ("roc_auc", "roc_auc_ovr", "f1", "f1_macro", "rmse")
_COMPARED = (
    "roc_auc",
    "roc_auc_ovr",
    "average_precision",
    "f1",
    "f1_macro",
    "accuracy",
    "log_loss",
    "brier",
    "rmse",
    "mae",
    "r2",
)


def build_result(summaries: Summaries, options: Options, rows: Rows | None = None) -> Result:
    """Without the aligned `rows`, what needs them is left out, with a finding that says so."""
    _check_options(summaries, options)
    assessed = {name: assess(name, summaries, options, rows) for name in summaries.models}
    fits = {name: model.fit for name, model in assessed.items()}
    _check_metrics([*options.metrics, *(key for key, _, _ in options.requirements if key in METRICS)], fits)
    shown = {name: options.metrics or fit.keys for name, fit in fits.items()}
    common = [key for key in next(iter(shown.values())) if all(key in keys for keys in shown.values())]
    primary = options.metrics[0] if options.metrics else next(key for key in _PRIMARY if key in common)

    evidence, classes = next(iter(fits.values())).evidence, summaries.classes
    clusters = (
        None if rows is None or rows.clusters is None else int(np.count_nonzero(np.bincount(rows.clusters)))
    )
    models = {name: model.showing(shown[name]) for name, model in assessed.items()}
    findings = [
        finding
        for name, model in assessed.items()
        for finding in _findings(name, model, summaries, shown[name])
    ]
    findings += sample_findings(evidence, classes, clusters)
    if len(fits) > 1 and rows is None:
        findings.append(Finding(code="left-out", details={"what": "comparisons"}))
    elif len(fits) > 1 and options.prevalence is not None and primary in RESTATED:
        findings.append(Finding(code="left-out", details={"what": "restated"}))
    # F1 falls with a class's share, so it would call a slice weak for its mix of classes alone.
    yardstick = "balanced_accuracy" if primary in ("f1", "f1_macro") and not options.metrics else primary
    slices, weak = Slicer(summaries, rows, fits, shown, yardstick).judge()
    result = Result(
        task=summaries.task,
        rows=summaries.rows,
        level=float(options.settings.level),
        lang=options.lang,
        truth=options.truth,
        primary=primary,
        dropped=summaries.dropped,
        effective_rows=_effective_rows(evidence) if summaries.weighted else None,
        clusters=clusters,
        prevalence=options.prevalence,
        baseline=baseline(evidence, classes, options.prevalence),
        models=models,
        comparisons=_comparisons(
            rows, fits, options, [primary, *(key for key in _COMPARED if key in common)]
        ),
        slices=slices,
        findings=findings + weak,
        checks=[
            check
            for name, model in assessed.items()
            for check in checks(name, model, summaries, options, rows)
        ],
    )
    if classes is None:
        return result
    return replace(
        result,
        positive=classes.positive,
        labels=classes.in_order(classes.labels),
        names=classes.in_order(classes.names),
        support=classes.in_order(amounts(class_masses(evidence)[0])),
    )


def _check_options(summaries: Summaries, options: Options) -> None:
    if options.prevalence is not None and summaries.task != "binary":
        raise InputError("`prevalence=` is the share of positives, so it needs two classes and `positive=`.")
    if isinstance(options.threshold, Mapping):
        check_models("threshold", options.threshold, summaries.models)
    check_models("reference", options.reference, summaries.models)


def _check_metrics(keys: Sequence[str], fits: dict[str, Fit]) -> None:
    for name, fit in fits.items():
        if lacking := [key for key in keys if key not in fit.keys]:
            hint = _hint(METRICS[lacking[0]], fit.evidence)
            raise InputError(
                f"The metric {lacking[0]!r} does not apply to {name!r} in this {fit.evidence.task} task. "
                f"{hint}Choose from {listing(fit.keys, 40)}."
            )


def _hint(metric: Metric, evidence: Evidence) -> str:
    if evidence.task == "multiclass" and metric.tasks == BINARY:
        return "With two classes, name the one to find in `positive=`. "
    if evidence.task == "multiclass" and metric.tasks == REGRESSION:
        return 'If these are quantities, pass `task="regression"`. '
    uncut = evidence.task == "binary" and evidence.confusion is None and metric.reads == "counts"
    return "Scores outside [0, 1] need a `threshold=`. " if uncut else ""


def _findings(name: str, model: Assessed, summaries: Summaries, shown: list[str]) -> list[Finding]:
    evidence, classes = model.fit.evidence, summaries.classes
    found = model_findings(name, model.result, summaries.models[name], evidence, classes, summaries.rows)
    return found + model.findings + undefined_findings(name, model.showing(shown), evidence, classes)


def _comparisons(
    rows: Rows | None, fits: dict[str, Fit], options: Options, keys: list[str]
) -> list[Comparison]:
    if rows is None or len(fits) < 2 or options.settings.interval == "none":
        return []
    # A paired test speaks of the sample's prevalence, not of the one that these were restated for.
    keys = [key for key in dict.fromkeys(keys) if options.prevalence is None or key not in RESTATED]
    return compare_models(rows, {name: fit.evidence for name, fit in fits.items()}, keys, options.settings)


def _effective_rows(evidence: Evidence) -> float:
    if evidence.errors is not None:
        return evidence.errors.truth.mass**2 / evidence.errors.truth.square
    confusion = evidence.confusion
    mass, square = evidence.rankings[0].whole if confusion is None else (confusion.mass, confusion.squares)
    return float(mass.sum() ** 2 / square.sum())
