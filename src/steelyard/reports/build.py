"""From summaries to a whole result."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from steelyard.inference.clusters.sums import Clusters
from steelyard.inference.influence import ModelRows
from steelyard.reports.input_findings import input_findings
from steelyard.reports.refitted import for_refits, pooling_options
from steelyard.reports.selection import check_diagnostics, refuse_totals, select_metrics
from steelyard.results.options import Options, check_models
from steelyard.results.result import Finding, ModelOutput, OwnMetric, Result
from steelyard.results.undefined import undefined_findings
from steelyard.rows.features import Explored
from steelyard.rows.refits import Refits
from steelyard.rows.rows import Rows
from steelyard.sections.registry import SECTIONS
from steelyard.sections.section import Evaluation
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.registry import TASKS

_FEW_CLUSTERS = 20


def build_result(
    summaries: Summaries,
    options: Options,
    rows: Rows | None = None,
    explored: Explored | None = None,
    refits: Refits | None = None,
) -> Result:
    """Assess each model and add every section. Without `rows`, a finding says what had to be left out."""
    task = TASKS[summaries.task].with_options(options)
    task.check_options(options)
    if isinstance(options.threshold, Mapping):
        check_models("threshold", options.threshold, task.threshold_keys(summaries))
    check_models("reference", options.reference, summaries.models)
    level = float(options.settings.level)
    options = pooling_options(options, refits) if refits else options
    listed_all = bool(summaries.classes and summaries.classes.complete)
    options = replace(options, settings=replace(options.settings, all_classes_listed=listed_all))
    models = {name: task.assess(name, summaries, options, rows) for name in summaries.models}
    selection = select_metrics({name: model.estimator for name, model in models.items()}, options)
    evaluation = Evaluation(task, summaries, rows, options, models, selection, explored)
    refuse_totals(evaluation)
    result = task.describe_truth(_of_models(evaluation), evaluation.sample)
    if result.clusters is not None and result.clusters < _FEW_CLUSTERS:
        result.findings.append(Finding(code="few-clusters", details={"count": result.clusters}))
    for section in SECTIONS:
        result = section.add(result, evaluation)
    if refits:
        result = for_refits(result, evaluation, refits, level)
    result = task.conclude(result)
    for section in SECTIONS:
        result = section.conclude(result, evaluation)
    return result


def _count_clusters(evaluation: Evaluation) -> int | None:
    rows, blocks = evaluation.rows, evaluation.sample.blocks
    if blocks is not None:
        return blocks.source.clusters
    return None if rows is None or rows.clusters is None else Clusters.of(rows).count


def _of_models(evaluation: Evaluation) -> Result:
    """The result before any section is added: each model on all the rows, and its findings."""
    task, summaries, options, rows = (
        evaluation.task,
        evaluation.summaries,
        evaluation.options,
        evaluation.rows,
    )
    shown = {
        name: model.showing(evaluation.selection.shown[name]) for name, model in evaluation.models.items()
    }
    check_diagnostics(shown, options)
    findings = input_findings(summaries)
    for name, model in evaluation.models.items():
        found = task.findings(name, model, summaries, rows)
        findings += [Finding(code=code, model=name, details=details) for code, details in found]
        findings += undefined_findings(name, shown[name], model.estimator)
    sample = evaluation.sample
    return Result(
        task=summaries.task,
        rows=summaries.rows,
        level=float(options.settings.level),
        lang=options.lang,
        truth=options.truth,
        primary=evaluation.selection.primary,
        dropped=summaries.dropped,
        ignored=summaries.ignored,
        effective_rows=evaluation.sample.effective_rows if summaries.weighted else None,
        clusters=_count_clusters(evaluation),
        cluster_groups=ModelRows.of(sample).totals.hashed_into if sample.blocks else None,
        prevalence=options.prevalence,
        all_restated=options.prevalence is not None,
        own_metrics={
            key: OwnMetric(higher_is_better=bool(own.higher_is_better)) for key, own in options.own.items()
        },
        baseline=task.baseline(
            evaluation.sample, options.metrics_for(task.metrics, rows is not None), options
        ),
        models={name: replace(model, output=_output(name, summaries)) for name, model in shown.items()},
        findings=findings,
    )


def _output(name: str, summaries: Summaries) -> ModelOutput | None:
    if (given := summaries.outputs.get(name)) is None:
        return None
    score_type: Any = summaries.models[name].score_type
    return ModelOutput(
        kind=given.kind,
        columns=list(given.columns),
        labels=list(given.labels),
        score_type=score_type,
    )
