"""One binary model on all the rows: its threshold, metrics, curves, deciles and calibration."""

from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from steelyard.errors import InputError
from steelyard.families.counts import FunctionOfCounts
from steelyard.inference import credit
from steelyard.inference.answers import Threshold
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import INDEPENDENT, Design
from steelyard.inference.goal import Goal
from steelyard.inference.margins import class_scales
from steelyard.messages import Message
from steelyard.results.assessed import Assessed, estimator_of
from steelyard.results.estimator import MetricEstimator
from steelyard.results.options import Options
from steelyard.results.result import Curves, ModelResult
from steelyard.rows.rows import Rows
from steelyard.summaries.binned_model import BinnedModel
from steelyard.summaries.model import ModelSummary, SufficientStatistics, confusion_at
from steelyard.summaries.reweighting import reweighted_rows
from steelyard.summaries.summaries import Summaries
from steelyard.tasks.binary import calibration
from steelyard.tasks.binary.binned_calibration import calibrate_bins
from steelyard.tasks.binary.cost_columns import CostWeighted
from steelyard.tasks.binary.metrics import METRICS
from steelyard.tasks.binary.pricing import allowing_for_tuning, with_costs
from steelyard.tasks.binary.recalibration import with_recalibration
from steelyard.tasks.binary.saving import priced_metrics
from steelyard.tasks.binary.thresholds.choose import choose_threshold
from steelyard.tasks.classification.counts import accuracy_gain, count_fields
from steelyard.tasks.classification.curves import curve

DEFAULT_THRESHOLD = 0.5


def assess_binary(name: str, summaries: Summaries, options: Options, rows: Rows | None) -> Assessed:
    summary = summaries.models[name]
    statistics = summary.statistics(None, summary.scores_are_probabilities)
    threshold = threshold_of(name, summaries, statistics, options, rows)
    if threshold is not None:
        cutoff = threshold.value if threshold.goal else summary.cutoff(threshold.value)
        statistics = replace(
            statistics, cutoff=cutoff, confusion=confusion_at(statistics.rankings[0], cutoff)
        )
    costs = options.costs_for(name)
    priced = priced_metrics(costs, decide=options.costs is not None)
    estimator, effects = estimator_of(name, statistics, METRICS, summaries, options, rows, priced)
    if options.prevalence is not None:
        summary, estimator, effects = _restated(summary, estimator, options.prevalence, rows, name)
    statistics = estimator.statistics
    metrics = estimator.estimates(estimator.metrics)
    model = ModelResult(metrics=metrics, threshold=threshold, **count_fields(estimator)[0])
    if statistics.confusion is not None:
        model.diagnostics["accuracy_gain"] = accuracy_gain(statistics.confusion, estimator, effects)
        if costs is not None:
            model = with_costs(model, estimator, costs)
    if summary.score is not None:
        model = _with_ranking(model, estimator, options, rows, name)
        if rows is not None and rows.models[name].approximate:  # Each decile would name a wrong lowest score.
            model = replace(model, deciles=[])
        elif not estimator.lacks_population:
            design = INDEPENDENT
            if statistics.probabilities is not None:
                design = calibration.calibration_design(effects)
                model = _with_calibration(model, summary, estimator, design)
            model = with_recalibration(model, summary, design)
    return Assessed(allowing_for_tuning(estimator, model), model)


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
    # Without rows, the sample's designs stand in for the population's.
    estimator = replace(estimator, designs=estimator.designs or sample.designs)
    return summary, replace(estimator, prevalence=prevalence, unscaled=sample, scales=scales), effects


def threshold_of(
    name: str, summaries: Summaries, statistics: SufficientStatistics, options: Options, rows: Rows | None
) -> Threshold | None:
    """The threshold that the options give or that their goal chooses, for a model that has a score."""
    summary, cut = summaries.models[name], options.cut_for(name)
    if summary.score is None or summary.confusion is not None:
        if cut is not None:
            mend = Message("With `pred=` the counts are settled: leave it out.")
            if summary.score is None:
                mend = Message("Give `score=`, or two columns of `proba=`, and `positive=`.")
            raise InputError("A threshold or a goal cuts the score of a positive class. {mend}", mend=mend)
        return None
    if isinstance(cut := options.cut_of_score(name), Goal):
        if summaries.weighted and isinstance(cut.budget, int):
            raise InputError(
                "Weights have no unit to count a `budget=` in. Give it as a share, such as 0.05."
            )
        chosen = choose_threshold(
            cut,
            statistics,
            options.settings,
            prevalence=options.prevalence,
            rows=rows,
            name=name,
            costs=options.costs_for(name),
            named=_named_of_counts(options),
            summaries=summaries,
        )
        return replace(chosen, rounded=_rounded(chosen.value, summary))
    if cut is None:
        return Threshold(value=DEFAULT_THRESHOLD) if summary.scores_are_probabilities else None
    return Threshold(value=float(cut))


def _named_of_counts(options: Options) -> list[FunctionOfCounts]:
    """The functions of the four counts that the user named, which a gate may have to judge on new rows."""
    metrics = (options.own.get(key) or METRICS.find(key) for key in options.named)
    return [metric for metric in metrics if isinstance(metric, FunctionOfCounts)]


def _rounded(threshold: float, summary: ModelSummary) -> float | None:
    """The threshold with four digits, or as many more as it takes to flag the same rows."""
    exact = Decimal(repr(float(threshold)))
    candidates = [
        float(Context(digits, rounding).plus(exact))
        for digits in range(4, 16)
        for rounding in (ROUND_FLOOR, ROUND_CEILING)
    ]
    flagged = summary.rankings[0].flagged(np.array([threshold, *map(summary.cutoff, candidates)])).weight_sum
    same = (flagged[:, 1:] == flagged[:, :1]).all(axis=0)
    return next((candidate for candidate, holds in zip(candidates, same, strict=True) if holds), None)


def _with_ranking(
    model: ModelResult, estimator: MetricEstimator, options: Options, rows: Rows | None, name: str
) -> ModelResult:
    """Add what the score's ranking shows. The curve keeps the sample's counts, even under a prevalence."""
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
    if (cost_weighted := CostWeighted.of(options.costs_for(name), sample.statistics)) is not None:
        alarms, found = cost_weighted.flagged(np.array(points.thresholds)).weight_sum
        of_alarm, of_miss = cost_weighted.by_row
        points = replace(
            points,
            alarm_cost=alarms.tolist() if of_alarm else None,
            missed_cost=(found[-1] - found).tolist() if of_miss else None,
        )
    deciles = [] if estimator.lacks_population else credit.deciles(score)
    return replace(model, curves=Curves(score=points), deciles=deciles)


def _with_calibration(
    model: ModelResult,
    summary: ModelSummary,
    estimator: MetricEstimator,
    design: Design,
) -> ModelResult:
    score = summary.rankings[0]
    if isinstance(summary, BinnedModel):
        bins, estimates = calibrate_bins(summary.at_bin_means, estimator.settings, design)
    else:
        bins, estimates = calibration.calibrate(score, estimator.settings, design)
    model.diagnostics.update(estimates)
    curves = replace(
        model.curves,
        net_benefit=calibration.net_benefit(estimator.sample.statistics.rankings[0], estimator.prevalence),
    )
    return replace(model, reliability=bins, curves=curves)
