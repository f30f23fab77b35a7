"""The reliability curve of some bands of probabilities, and its error."""

import math

import numpy as np

from steelyard.inference import corrections
from steelyard.inference.answers import ReliabilityBin
from steelyard.inference.bands import Bands, amounts
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.intervals.critical import student_or_nan
from steelyard.inference.intervals.proportions import share_bounds
from steelyard.inference.margins import class_weights
from steelyard.results.result import Finding, ModelResult
from steelyard.summaries.ranks import Flagged
from steelyard.wording.view import View


def calibrate_bands(
    bands: Bands, settings: Settings, design: Design
) -> tuple[list[ReliabilityBin], Estimate]:
    """The reliability curve and the calibration error of these bands, none of which is empty."""
    z = student_or_nan(settings, design.degrees_of_freedom)
    whole = Flagged(bands.weight_sum.sum(axis=1), bands.squared_weight_sum.sum(axis=1))
    return _reliability(bands, whole, z, design), _error(bands, whole, z, design)


def estimate_within(value: float, low: float, high: float, se: float, method: str) -> Estimate:
    """The value with its interval, or alone where no interval was asked for."""
    return Estimate(value) if math.isnan(low) else Estimate(value, low, high, se, method)


def _reliability(bands: Bands, whole: Flagged, z: float, design: Design) -> list[ReliabilityBin]:
    weight_sum = bands.weight_sum.sum(axis=0)
    observed = bands.weight_sum[1] / weight_sum
    # A band may hold few rows of a class, or none, so one typical row helps to tell what they weigh.
    typical = class_weights(whole)[:, None]
    weights = (bands.squared_weight_sum + typical**2) / (bands.weight_sum + typical)
    size = weight_sum / ((1 - observed) * weights[1] + observed * weights[0]) / design.design_effect
    columns = np.array([observed, *share_bounds(observed, size, z)]).T.tolist()
    scores = (bands.scored.sum(axis=0) / weight_sum).clip(0, 1).tolist()
    return [
        ReliabilityBin(rows=rows, score=score, observed=estimate_within(value, low, high, se, "wilson"))
        for rows, score, (value, low, high, se) in zip(
            amounts(weight_sum, whole), scores, columns, strict=True
        )
    ]


def _error(bands: Bands, whole: Flagged, z: float, design: Design) -> Estimate:
    """The mean gap between a band's score and its share of positives, which chance alone keeps above 0."""
    weight_sum, total = bands.weight_sum.sum(axis=0), bands.weight_sum.sum()
    score = (bands.scored.sum(axis=0) / weight_sum).clip(0, 1)
    gaps = np.abs(bands.weight_sum[1] - weight_sum * score) / total
    seen = (1 - score) ** 2 * bands.squared_weight_sum[1] + score**2 * bands.squared_weight_sum[0]
    # A band with no positives shows no variance of its own, so the variance of true scores is a floor.
    weights = class_weights(whole)
    promised = weight_sum * score * (1 - score) * ((1 - score) * weights[1] + score * weights[0])
    variances = design.design_effect * np.maximum(seen, promised) / total**2
    noise = np.sqrt(variances)
    chance = math.sqrt(2 / math.pi) * float(noise[gaps < 3 * noise].sum())
    value = float(gaps.sum())
    se = math.sqrt(max(float(variances.sum()), design.design_effect * (float(weights.max()) / total) ** 2))
    return estimate_within(
        value, max(value - chance - z * se, 0.0), min(value + z * se, 1.0), se, "noise-adjusted"
    )


def is_miscalibrated(bins: list[ReliabilityBin], error: Estimate) -> bool:
    """Whether the error is surely more than a tenth of the rarer class's share, as seen or as scored."""
    total = sum(band.rows for band in bins)
    observed = sum(band.rows * band.observed.value for band in bins) / total
    scored = sum(band.rows * band.score for band in bins) / total
    return error.low > corrections.MATERIAL_CALIBRATION_ERROR * max(
        min(observed, 1 - observed), min(scored, 1 - scored)
    )


def recalibration_gain(model: ModelResult) -> dict[str, float]:
    """The details of `miscalibrated` that give the log loss now, and that on new rows once recalibrated."""
    if model.recalibration is None or not math.isfinite(after := model.recalibration.log_loss):
        return {}
    return {"log_loss": model.metrics["log_loss"].value, "recalibrated_log_loss": after}


def advice(view: View, finding: Finding, method: str) -> str:
    """The sentence that ends `miscalibrated`: what recalibrating would gain, and how to do it."""
    if "recalibrated_log_loss" not in finding.details:
        return view.say("recalibration.unmeasured")
    now, then = (float(str(finding.details[key])) for key in ("log_loss", "recalibrated_log_loss"))
    before, after = (view.number(value, "log_loss") for value in (now, then))
    form = "helps" if then < now and before != after else "no_help"
    named = view.say(f"recalibration.{method}")
    return view.say(f"recalibration.{form}", method=named, before=before, after=after)
