"""The logistic regression that turns a score into a probability, which `Report.apply` uses."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from steelyard.inference.bands import Bands, bands_from, decile_edges
from steelyard.inference.estimate import Design
from steelyard.inference.logistic import clipped_logit, fit_line, held_out_loss
from steelyard.results.result import ModelResult, Recalibration
from steelyard.rows.column import Floats
from steelyard.rows.logits import inverse_sigmoid, is_in_a_tail
from steelyard.rows.weights import effective_size
from steelyard.summaries.binned_model import BinnedModel
from steelyard.summaries.model import LOGIT_LOSSES, ModelSummary
from steelyard.summaries.ranks import Ranking
from steelyard.tasks.binary.calibration import fine_edges
from steelyard.tasks.classification.calibration import is_miscalibrated
from steelyard.tasks.classification.curves import curve_thresholds

Scale = Callable[[Floats], Floats]


def with_recalibration(model: ModelResult, summary: ModelSummary, design: Design) -> ModelResult:
    """Add the fit, and what it would gain if the model is miscalibrated."""
    ranking = summary.at_bin_means if isinstance(summary, BinnedModel) else summary.rankings[0]
    if not ranking.whole.weight_sum.all():
        return model
    in_logits = LOGIT_LOSSES[0] in summary.means
    lowest, highest = ranking.extent
    # Tiny scores around 0 pass for rounded probabilities, but clipping would leave nothing of them.
    of_logit = summary.scores_are_probabilities and not in_logits and highest > max(-100 * lowest, 1e-9)
    scale: Scale = inverse_sigmoid if in_logits else clipped_logit if of_logit else np.asarray
    # The calibration slope and intercept are this same fit, unless they clipped some logits.
    on_fine_edges = of_logit or (in_logits and not is_in_a_tail(np.array([lowest, highest])).any())
    slope, intercept = (model.estimate(f"calibration_{key}").value for key in ("slope", "intercept"))
    if not (on_fine_edges and math.isfinite(slope)):
        slope, intercept = _fit(_bands(ranking, on_fine_edges), scale)
    if not math.isfinite(slope + intercept):
        return model
    fitted = Recalibration(slope=slope, intercept=intercept, of_logit=of_logit)
    if model.reliability and is_miscalibrated(model.reliability, model.estimate("calibration_error")):
        loss = held_out_loss(_bands(ranking, on_fine_edges), scale, slope, intercept, design.design_effect)
        fitted = replace(fitted, log_loss=loss)
    return replace(model, recalibration=fitted)


def _bands(ranking: Ranking, on_fine_edges: bool) -> Bands:
    """Narrow bands of the scores. Those of the curves suit any scale, since they follow the quantiles."""
    edges = fine_edges(ranking, decile_edges(ranking)) if on_fine_edges else curve_thresholds(ranking, None)
    return bands_from(ranking, edges)


@np.errstate(all="ignore")
def _fit(bands: Bands, scale: Scale) -> tuple[float, float]:
    """The slope and the intercept. They are NaN for scores so large that their sums overflow."""
    held = bands.weight_sum > 0
    values = scale(bands.scored[held] / bands.weight_sum[held])
    if not np.isfinite(values).all():
        return math.nan, math.nan
    low, middle, high = np.sort(values)[[0, len(values) // 2, -1]].tolist()
    if high - low <= 1e-14 * abs(middle):
        negatives, positives = bands.weight_sum.sum(axis=1)
        return 0.0, math.log(positives / negatives)
    spread = float(np.median(abs(values - middle))) or high - low

    def standardized(scores: Floats) -> Floats:
        return np.asarray((scale(scores) - middle) / spread)

    (slope, _), (intercept, _) = fit_line(bands, 1.0, standardized)
    if math.isnan(slope):
        (slope, _), (intercept, _) = fit_line(_with_platts_targets(bands), 1.0, standardized)
    return slope / spread, intercept - slope * middle / spread


def _with_platts_targets(bands: Bands) -> Bands:
    """Count each of a class's n rows as 1/(n + 2) of the other class, so that parted classes have a fit."""
    sizes = effective_size(bands.weight_sum.sum(axis=1), bands.squared_weight_sum.sum(axis=1))
    negative, positive = 1 / (sizes + 2)
    mixing = np.array([[1 - negative, positive], [negative, 1 - positive]])
    return Bands(*(mixing @ sums for sums in bands))
