"""Whether the confidence in the predicted class is the share of such predictions that are right."""

from dataclasses import replace

import numpy as np

from steelyard.inference.bands import Bands
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import INDEPENDENT, Design, Settings
from steelyard.results.assessed import Found
from steelyard.results.result import Finding, ModelResult
from steelyard.rows.column import Floats
from steelyard.summaries.table_losses import table_losses
from steelyard.tasks.classification.calibration import calibrate_bands, is_miscalibrated
from steelyard.wording import numbers
from steelyard.wording.findings import fill
from steelyard.wording.view import View


def with_calibration(
    model: ModelResult, sums: Floats, settings: Settings, effects: ClusterEffects | None
) -> ModelResult:
    """Add the reliability curve and its error, from the model's `confidence_sums`."""
    filled = sums[0].any(axis=0)
    bins, error = calibrate_bands(Bands(*sums[..., filled]), settings, _design(effects))
    return replace(model, reliability=bins, diagnostics=model.diagnostics | {"calibration_error": error})


def _design(effects: ClusterEffects | None) -> Design:
    """The design effect of clusters on the mean difference between being right and the confidence."""
    if effects is None:
        return INDEPENDENT
    rows, given = effects.model.rows, effects.model.rows.models[effects.model.name]
    confidence = table_losses(rows.truth, given).confidence if given.confidence is None else given.confidence
    differences = (rows.truth == given.predicted) - confidence
    differences -= np.average(differences, weights=rows.weights.weight_sum)
    return effects.on_mean(lambda span: differences[span])


def miscalibration(model: ModelResult) -> Found:
    bins, error = model.reliability, model.estimate("calibration_error")
    if bins and is_miscalibrated(bins, error):
        means = [(one.observed.value, one.score) for one in bins]
        accuracy, confidence = np.average(means, axis=0, weights=[one.rows for one in bins]).tolist()
        yield "miscalibrated", {"error": error.value, "accuracy": accuracy, "confidence": confidence}


def word_miscalibration(view: View, finding: Finding) -> str:
    """The sentence gives a direction only where the overall gap is most of the error."""
    error, accuracy, confidence = (
        float(str(finding.details[key])) for key in ("error", "accuracy", "confidence")
    )
    direction = "overconfident" if confidence > accuracy else "underconfident"
    right, sure = numbers.percents_apart(accuracy, confidence)
    form = direction if abs(confidence - accuracy) > error / 2 else "uneven"
    return fill(view, finding, form, accuracy=right, confidence=sure)
