"""Everything that a report says of one model on all the rows."""

from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from steelyard.errors import InputError
from steelyard.inference import calibration, costs, credit
from steelyard.inference.answers import Threshold
from steelyard.inference.binned_calibration import calibrate_bins
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.goal import Goal
from steelyard.inference.margins import class_scales
from steelyard.results.baseline import accuracy_gain, mean_residual
from steelyard.results.counts import with_counts
from steelyard.results.curves import class_curves, curve, regression_curves
from steelyard.results.estimator import MetricEstimator
from steelyard.results.options import Options
from steelyard.results.result import Curves, Detail, Finding, ModelResult
from steelyard.rows.rows import Rows
from steelyard.summaries.binned_model import BinnedModel
from steelyard.summaries.model import ModelSummary, SufficientStatistics, confusion_at
from steelyard.summaries.reweighting import reweighted_rows
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.binary.threshold import choose_threshold

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class Assessed:
    """`result` has every metric that applies, since findings read more than the user may ask to see."""

    estimator: MetricEstimator
    result: ModelResult
    findings: list[Finding]

    def showing(self, keys: list[str]) -> ModelResult:
        metrics, diagnostics = self.result.metrics, self.result.diagnostics
        if "r2" in metrics and "r2" not in keys:  # The verdict still needs it, to speak of guessing the mean.
            diagnostics = diagnostics | {"r2": metrics["r2"]}
        return replace(self.result, metrics={key: metrics[key] for key in keys}, diagnostics=diagnostics)


def assess(name: str, summaries: Summaries, options: Options, rows: Rows | None) -> Assessed:
    summary, classes = summaries.models[name], summaries.classes
    statistics = summary.statistics(None, summary.scores_are_probabilities)
    threshold = _threshold(name, summaries, statistics, options, rows)
    if threshold is not None:
        cutoff = threshold.value if threshold.goal else summary.cutoff(threshold.value)
        statistics = replace(
            statistics, cutoff=cutoff, confusion=confusion_at(statistics.rankings[0], cutoff)
        )
    statistics = statistics.of(classes, rows, name)
    effects = ClusterEffects.of(rows, name, statistics)
    estimator = MetricEstimator.of(
        summary, statistics, options.metrics_for(summaries.task, rows is not None), options.settings, effects
    )
    if options.prevalence is not None:
        summary, estimator, effects = _restated(summary, estimator, options.prevalence, rows, name)
        statistics = estimator.statistics
    model = with_counts(
        ModelResult(metrics=estimator.estimates(estimator.metrics), threshold=threshold), estimator, classes
    )
    if statistics.confusion is not None:
        model.diagnostics["accuracy_gain"] = accuracy_gain(statistics.confusion, estimator, effects)
    if statistics.errors is not None:
        model.diagnostics["mean_residual"] = mean_residual(statistics.errors, estimator, effects)
    if summary.score is None:
        return Assessed(estimator, replace(model, curves=_curves(summary, summaries)), [])
    model = _with_ranking(model, estimator, options, rows, name)
    if rows is not None and rows.models[name].approximate:  # Each decile would name a wrong lowest score.
        return Assessed(estimator, replace(model, deciles=[]), [Finding(code="rounded-scores", model=name)])
    if statistics.probabilities is None or estimator.lacks_population:
        return Assessed(estimator, model, [])
    return _with_calibration(model, summary, estimator, effects, name)


def _restated(
    summary: ModelSummary, sample: MetricEstimator, prevalence: float, rows: Rows | None, name: str
) -> tuple[ModelSummary, MetricEstimator, ClusterEffects | None]:
    """The model on the population. Its classes are reweighted here, so whatever reads them is restated."""
    own = sample.statistics
    scales = class_scales(own.by_class.weight_sum, prevalence)
    summary = summary.reweighted(scales)
    estimator, effects = sample.like(summary, rows and reweighted_rows(rows, scales), name)
    if (losses := estimator.statistics.probabilities) is not None and own.probabilities is not None:
        losses = replace(losses, clipped=own.probabilities.clipped)  # It counts rows.
        estimator = replace(estimator, statistics=replace(estimator.statistics, probabilities=losses))
    return summary, replace(estimator, prevalence=prevalence, unscaled=sample, scales=scales), effects


def _threshold(
    name: str, summaries: Summaries, statistics: SufficientStatistics, options: Options, rows: Rows | None
) -> Threshold | None:
    summary, cut = summaries.models[name], options.cut_for(name)
    if summary.score is None or summary.confusion is not None:
        if cut is not None:
            mend = "With `pred=` the counts are settled: leave it out."
            if summary.score is None:
                mend = "Give `score=`, or two columns of `proba=`, and `positive=`."
            raise InputError(f"A threshold or a goal cuts the score of a positive class. {mend}")
        return None
    if isinstance(cut, Goal):
        if summaries.weighted and isinstance(cut.budget, int):
            raise InputError(
                "Weights have no unit to count a `budget=` in. Give it as a share, such as 0.05."
            )
        chosen = choose_threshold(
            cut, statistics, options.settings, prevalence=options.prevalence, rows=rows, name=name
        )
        return replace(chosen, rounded=_rounded(chosen.value, summary))
    if cut is None:
        return Threshold(value=DEFAULT_THRESHOLD) if summary.scores_are_probabilities else None
    return Threshold(value=float(cut))


def _rounded(threshold: float, summary: ModelSummary) -> float | None:
    """With four digits, or as many more as it takes for a user who types it back to flag the same rows."""
    exact = Decimal(repr(float(threshold)))
    candidates = [
        float(Context(digits, rounding).plus(exact))
        for digits in range(4, 16)
        for rounding in (ROUND_FLOOR, ROUND_CEILING)
    ]
    flagged = summary.rankings[0].flagged(np.array([threshold, *map(summary.cutoff, candidates)])).weight_sum
    same = (flagged[:, 1:] == flagged[:, :1]).all(axis=0)
    return next((candidate for candidate, holds in zip(candidates, same, strict=True) if holds), None)


def _curves(summary: ModelSummary, summaries: Summaries) -> Curves:
    if summaries.classes is not None:
        return class_curves(summary.rankings, summaries.classes)
    return Curves() if summary.scatter is None else regression_curves(summary.scatter)


def _with_ranking(
    model: ModelResult, estimator: MetricEstimator, options: Options, rows: Rows | None, name: str
) -> ModelResult:
    """The curve keeps the rows' own counts, like the confusion matrix."""
    score, sample = estimator.statistics.rankings[0], estimator.sample
    model.diagnostics["gini"] = credit.gini(model.metrics["roc_auc"])
    if name in options.reference:
        model.diagnostics["psi"] = credit.psi(score, options.reference[name], estimator.settings)
    points = curve(sample.statistics.rankings[0], estimator.statistics.cutoff)
    design_effect = sample.design("roc_auc").design_effect
    points = replace(
        points, effective=(points.effective[0] / design_effect, points.effective[1] / design_effect)
    )
    if model.threshold is not None:  # As it was given, where a narrow float moved the cutoff by rounding.
        points.thresholds[points.thresholds.index(estimator.statistics.cutoff or 0)] = model.threshold.value
    goal = options.cut_for(name)
    if isinstance(goal, Goal) and goal.aim == "cost":
        model.diagnostics["cost"] = costs.cost_per_row(
            goal, sample.statistics, estimator.settings, prevalence=estimator.prevalence, rows=rows, name=name
        )
        if goal.cost_column is not None and rows is not None:
            missed = costs.missed_cost(rows, name, np.array(points.thresholds))
            points = replace(points, missed_cost=missed.tolist())
    deciles = [] if estimator.lacks_population else credit.deciles(score)
    return replace(model, curves=Curves(score=points), deciles=deciles)


def _with_calibration(
    model: ModelResult,
    summary: ModelSummary,
    estimator: MetricEstimator,
    effects: ClusterEffects | None,
    name: str,
) -> Assessed:
    score, design = summary.rankings[0], calibration.calibration_design(effects)
    if isinstance(summary, BinnedModel):
        bins, estimates = calibrate_bins(summary.at_bin_means, estimator.settings, design)
    else:
        bins, estimates = calibration.calibrate(score, estimator.settings, design)
    model.diagnostics.update(estimates)
    findings = []
    if calibration.is_miscalibrated(bins, estimates["calibration_error"]):
        values = {key.removeprefix("calibration_"): estimate.value for key, estimate in estimates.items()}
        details: dict[str, Detail] = {key: value for key, value in values.items() if np.isfinite(value)}
        findings.append(Finding(code="miscalibrated", model=name, details=details))
    curves = replace(
        model.curves,
        net_benefit=calibration.net_benefit(estimator.sample.statistics.rankings[0], estimator.prevalence),
    )
    return Assessed(estimator, replace(model, reliability=bins, curves=curves), findings)
