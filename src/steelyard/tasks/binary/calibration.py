"""Whether scores can be read as probabilities, and what acting on them would gain."""

import math

import numpy as np

from steelyard.inference.answers import NetBenefit, ReliabilityBin
from steelyard.inference.bands import Bands, bands_from, decile_edges
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings
from steelyard.inference.influence import ByRow, ModelRows
from steelyard.inference.intervals.critical import student_or_nan
from steelyard.inference.logistic import fit_line, fit_shift, logit_edges
from steelyard.inference.margins import class_scales
from steelyard.rows.column import Floats
from steelyard.summaries.ranks import Ranking
from steelyard.tasks.classification.calibration import calibrate_bands, estimate_within

# Up to this many distinct scores, the logistic fit reads each one; past it, narrow bands of them.
_MOST_EXACT = 2000
BENEFIT_THRESHOLDS = np.concatenate([np.arange(1, 10) / 1000, np.arange(1, 100) / 100])


def calibrate(
    ranking: Ranking, settings: Settings, design: Design
) -> tuple[list[ReliabilityBin], dict[str, Estimate]]:
    """The reliability curve by tenths of the rows, from the lowest scores up, and the diagnostics by key."""
    tenths = decile_edges(ranking)
    edges = fine_edges(ranking, tenths)
    fine = bands_from(ranking, edges)
    firsts = len(edges) - edges[::-1].searchsorted(tenths[:-1])
    bands = Bands(*np.add.reduceat(fine, [0, *firsts], axis=-1)[..., ::-1])
    z = student_or_nan(settings, design.degrees_of_freedom)
    reliability, error = calibrate_bands(bands, settings, design)
    estimates = {"calibration_error": error}
    fitted = [*fit_line(fine, design.design_effect), fit_shift(fine, design.design_effect)]
    for key, (value, se) in zip(("slope", "intercept", "in_the_large"), fitted, strict=True):
        estimates[f"calibration_{key}"] = estimate_within(
            value, value - z * se, value + z * se, se, "logistic"
        )
    estimates["observed_expected"] = _observed_over_expected(fine, z, design)
    return reliability, estimates


def fine_edges(ranking: Ranking, tenths: Floats) -> Floats:
    """The falling edges of the bands that the logistic fit reads. They include those of the `tenths`."""
    distinct = ranking.distinct(_MOST_EXACT)
    return (logit_edges(tenths, ranking.extent[1]) if distinct is None else distinct)[::-1].copy()


def calibration_design(effects: ClusterEffects | None) -> Design:
    """The design effect of clusters on the mean difference between the truth and the score."""
    if effects is None:
        return INDEPENDENT
    return effects.on_deviations("calibration", _truth_less_score)


def _truth_less_score(model: ModelRows) -> ByRow:
    return lambda span: np.subtract(model.rows.truth[span], model.scores[span], dtype=np.float64)


def _observed_over_expected(bands: Bands, z: float, design: Design) -> Estimate:
    """The positives seen over the sum of the probabilities, with a score interval as for a Poisson count."""
    observed, expected = float(bands.weight_sum[1].sum()), float(bands.scored.sum())
    if expected < 1e-100:
        return Estimate()
    value, held = observed / expected, bands.weight_sum > 0
    residuals = held.nonzero()[0] - value * bands.scored[held] / bands.weight_sum[held]
    se = math.sqrt(design.design_effect * bands.squared_weight_sum[held] @ residuals**2) / expected
    # The variance grows in step with the ratio. Without a sign of it, one more positive sets the scale.
    one_more = (
        design.design_effect * float(bands.squared_weight_sum.sum() / bands.weight_sum.sum()) / expected
    )
    half = z * z / 2 * (se * se / value if se else one_more)
    reach = math.sqrt(half * (2 * value + half))
    return estimate_within(value, max(value + half - reach, 0.0), value + half + reach, se, "ratio-score")


def net_benefit(ranking: Ranking, prevalence: float | None) -> NetBenefit:
    """Vickers and Elkin's decision curve, for the population where `prevalence` is given."""
    weight_sum = ranking.whole.weight_sum
    scales = class_scales(weight_sum, prevalence)
    per_row = scales / (scales @ weight_sum)
    odds = BENEFIT_THRESHOLDS / (1 - BENEFIT_THRESHOLDS)
    fp, tp = ranking.flagged(BENEFIT_THRESHOLDS).weight_sum * per_row[:, None]
    negatives, positives = weight_sum * per_row
    return NetBenefit(
        thresholds=BENEFIT_THRESHOLDS.tolist(),
        model=(tp - fp * odds).tolist(),
        flag_all=(positives - negatives * odds).tolist(),
    )
