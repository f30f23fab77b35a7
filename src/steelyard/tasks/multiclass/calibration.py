"""Whether the confidence in the predicted class is the share of such predictions that are right."""

from dataclasses import replace
from functools import partial

import numpy as np

from steelyard.inference.bands import Bands
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import INDEPENDENT, Design, Settings
from steelyard.inference.influence import ByRow, ModelRows
from steelyard.inference.temperature import best_temperature
from steelyard.results.assessed import Found
from steelyard.results.result import Finding, ModelResult, Recalibration
from steelyard.rows.column import Floats
from steelyard.summaries.model import ModelSummary
from steelyard.summaries.table_losses import table_losses
from steelyard.tasks.classification.calibration import (
    advice,
    calibrate_bands,
    is_miscalibrated,
    recalibration_gain,
)
from steelyard.wording import numbers
from steelyard.wording.findings import fill
from steelyard.wording.view import View


def with_calibration(
    model: ModelResult, summary: ModelSummary, settings: Settings, effects: ClusterEffects | None
) -> ModelResult:
    """Add the reliability curve and its error and, with a probability for each class, the temperature."""
    sums = summary.confidence
    assert sums is not None
    design = _design(effects, sums)
    filled = sums[0].any(axis=0)
    bins, error = calibrate_bands(Bands(*sums[..., filled]), settings, design)
    if summary.tempering is not None and (best := best_temperature(summary.tempering, design.design_effect)):
        loss = model.metrics["log_loss"].value * best.loss_left if is_miscalibrated(bins, error) else np.nan
        model = replace(model, recalibration=Recalibration(temperature=best.temperature, log_loss=loss))
    return replace(model, reliability=bins, diagnostics=model.diagnostics | {"calibration_error": error})


def _design(effects: ClusterEffects | None, sums: Floats) -> Design:
    """The design effect of clusters on the mean difference between being right and the confidence."""
    if effects is None:
        return INDEPENDENT
    mean = (sums[0, 1].sum() - sums[2].sum()) / sums[0].sum()
    return effects.on_deviations("calibration", partial(_deviations, mean))


def _deviations(mean: float, model: ModelRows) -> ByRow:
    truth, given = model.rows.truth, model.rows.models[model.name]
    confidence = table_losses(truth, given).confidence if given.confidence is None else given.confidence
    deviations: Floats = (truth == given.predicted) - confidence - mean
    return deviations.__getitem__


def miscalibration(model: ModelResult) -> Found:
    bins, error = model.reliability, model.estimate("calibration_error")
    if bins and is_miscalibrated(bins, error):
        means = [(one.observed.value, one.score) for one in bins]
        accuracy, confidence = np.average(means, axis=0, weights=[one.rows for one in bins]).tolist()
        details = {"error": error.value, "accuracy": accuracy, "confidence": confidence}
        yield "miscalibrated", {**details, **recalibration_gain(model)}


def word_miscalibration(view: View, finding: Finding) -> str:
    """The sentence gives a direction only where the overall gap is most of the error."""
    error, accuracy, confidence = (
        float(str(finding.details[key])) for key in ("error", "accuracy", "confidence")
    )
    direction = "overconfident" if confidence > accuracy else "underconfident"
    right, sure = numbers.percents_apart(accuracy, confidence)
    form = direction if abs(confidence - accuracy) > error / 2 else "uneven"
    return fill(
        view, finding, form, accuracy=right, confidence=sure, advice=advice(view, finding, "temperature")
    )
