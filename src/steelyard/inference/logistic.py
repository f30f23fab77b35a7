"""Logistic regressions of the truth on a probability's logit, which measure its calibration."""

import math
from collections.abc import Callable

import numpy as np

from steelyard.inference.bands import Bands
from steelyard.jit import kernel
from steelyard.rows.column import Floats
from steelyard.summaries.losses import SMALLEST_PROBABILITY

_BANDS = 2048
_UNDEFINED = [(math.nan, math.nan)] * 2


def clipped_logit(probabilities: Floats) -> Floats:
    clipped = probabilities.clip(SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY)
    logits: Floats = np.log(clipped / (1 - clipped))
    return logits


def logit_edges(tenths: Floats, highest: float) -> Floats:
    """The rising edges of narrow bands, among which are the falling `tenths`.

    They are evenly spaced in logit over all the scores, and again over the middle eight tenths.
    """
    lowest, top, bulk_low, bulk_top = clipped_logit(
        np.array([tenths[-1], highest, tenths[-2:][0], tenths[0]])
    )
    logits = np.concatenate([np.linspace(lowest, top, _BANDS), np.linspace(bulk_low, bulk_top, _BANDS)])
    return np.unique(np.concatenate([tenths, np.maximum(1 / (1 + np.exp(-logits)), tenths[-1])]))


def fit_line(
    bands: Bands, design_effect: float, scale: Callable[[Floats], Floats] = clipped_logit
) -> list[tuple[float, float]]:
    """The slope and the intercept, each with its standard error; NaN where the classes do not overlap.

    The truth is regressed on `scale` of the scores.
    """
    held = bands.weight_sum > 0
    weight_sum, split = bands.weight_sum[held], int(np.count_nonzero(held[0]))
    logits = scale(bands.scored[held] / weight_sum)
    if not (
        0 < split < len(weight_sum) and min(logits[0] - logits[-1], logits[split] - logits[split - 1]) > 1e-9
    ):
        return _UNDEFINED
    total, log_odds = weight_sum.sum(), math.log(weight_sum[split:].sum() / weight_sum[:split].sum())
    slope, slope_variance, intercept, intercept_variance = _newton(
        logits,
        split,
        weight_sum / total,
        bands.squared_weight_sum[held] * (design_effect / total**2),
        log_odds,
    )
    return [(slope, math.sqrt(slope_variance)), (intercept, math.sqrt(intercept_variance))]


def held_out_loss(
    bands: Bands, scale: Callable[[Floats], Floats], slope: float, intercept: float, design_effect: float
) -> float:
    """The mean log loss of a fitted line, with each row scored by the line of all the other rows.

    That line is one step of Newton's method away from the given one.
    """
    held = bands.weight_sum > 0
    weights, truth = bands.weight_sum[held], held.nonzero()[0]
    logits = intercept + slope * scale(bands.scored[held] / weights)
    with np.errstate(under="ignore"):
        fitted = np.exp(-np.logaddexp(0, -logits))
        variances = fitted * (1 - fitted)
        curvatures = weights * variances
        # The logits stand in for the scores, whose squares may be too small for a float.
        offsets = (logits - np.average(logits, weights=curvatures)) ** 2
        spread = curvatures @ offsets
        reach = 1 / curvatures.sum() + (offsets / spread if slope and spread else 0)
        reach = reach * design_effect * bands.squared_weight_sum[held] / weights
        logits -= (truth - fitted) * reach / np.maximum(1 - reach * variances, 0.01)
        return float(np.average(np.logaddexp(0, np.where(truth, -logits, logits)), weights=weights))


def fit_shift(bands: Bands, design_effect: float) -> tuple[float, float]:
    """The intercept with the slope held at 1, and its sandwich standard error; NaN with one class."""
    held = bands.weight_sum > 0
    if not held.any(axis=1).all():
        return _UNDEFINED[0]
    weights, truth = bands.weight_sum[held], held.nonzero()[0]
    logits, shift = clipped_logit(bands.scored[held] / weights), 0.0
    low, high = -100.0, 100.0
    for _ in range(100):
        fitted = 1 / (1 + np.exp(-logits - shift))
        gradient, curvature = weights @ (truth - fitted), weights @ (fitted * (1 - fitted))
        if abs(gradient) < 1e-12 * curvature:
            break
        # Newton's step, or else bisection where that would leave the range known to hold the answer.
        low, high = (shift, high) if gradient > 0 else (low, shift)
        inside = (low - shift) * curvature < gradient < (high - shift) * curvature
        shift = shift + gradient / curvature if inside else (low + high) / 2
    variance = design_effect * bands.squared_weight_sum[held] @ (truth - fitted) ** 2
    return float(shift), math.sqrt(variance) / float(curvature)


@kernel
def _newton(
    logits: Floats, split: int, weight_sum: Floats, squared_weight_sum: Floats, intercept: float
) -> tuple[float, float, float, float]:
    """Return the slope, its sandwich variance, the intercept and its variance, by Newton's method.

    The points from `split` on are the positive ones. A step that raises the loss is halved.
    """
    slope = slope_step = intercept_step = 0.0
    loss_before = np.inf
    for _ in range(200):
        # With the logits centred on their weighted mean the Hessian is diagonal, so nothing is inverted.
        curvature = centre = spread = level_gradient = slope_gradient = loss = 0.0
        meat = meat_first = meat_second = 0.0
        for point in range(len(logits)):
            x, sign = logits[point], 1.0 if point >= split else -1.0
            margin = sign * (intercept + slope * x)
            tail = math.exp(-abs(margin))
            miss = (tail if margin > 0 else 1.0) / (1 + tail)
            loss += weight_sum[point] * (math.log1p(tail) + max(-margin, 0.0))
            bend = weight_sum[point] * tail / (1 + tail) ** 2
            if bend > 0:
                curvature += bend
                offset = x - centre
                centre += offset * bend / curvature
                spread += bend * offset * (x - centre)
            x -= logits[split]
            level_gradient += sign * weight_sum[point] * miss
            slope_gradient += sign * weight_sum[point] * miss * x
            noise = squared_weight_sum[point] * miss * miss
            meat, meat_first, meat_second = meat + noise, meat_first + noise * x, meat_second + noise * x * x
        if not loss <= loss_before * (1 + 1e-12):
            slope_step, intercept_step = slope_step / 2, intercept_step / 2
            slope, intercept = slope - slope_step, intercept - intercept_step
            continue
        shift = centre - logits[split]
        slope_gradient -= shift * level_gradient
        slope_step = slope_gradient / spread
        intercept_step = level_gradient / curvature - centre * slope_step
        slope, intercept, loss_before = slope + slope_step, intercept + intercept_step, loss
        if slope_gradient * slope_step + level_gradient**2 / curvature < 1e-20 * loss:
            slope_variance = max(meat_second - shift * (2 * meat_first - shift * meat), 0.0) / spread**2
            together = (meat_first - shift * meat) / (spread * curvature)
            intercept_variance = meat / curvature**2 - centre * (2 * together - centre * slope_variance)
            return slope, slope_variance, intercept, max(intercept_variance, 0.0)
    return np.nan, np.nan, np.nan, np.nan
