"""Calibration from binned scores, with what the bins may hide added to its error's interval."""

from dataclasses import replace

import numpy as np

from steelyard.inference.answers import ReliabilityBin
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.summaries.binning import Binned
from steelyard.tasks.binary.calibration import calibrate


def calibrate_bins(
    ranks: Binned, settings: Settings, design: Design
) -> tuple[list[ReliabilityBin], dict[str, Estimate]]:
    """Calibrate as `calibrate` does, with each row's score taken to be the mean of its bin."""
    bands, estimates = calibrate(ranks, settings, design)
    error, hidden = estimates["calibration_error"], _hidden_error(ranks) if ranks.level else 0.0
    low, high = np.clip([error.low - hidden, error.high + hidden], 0, 1).tolist()
    return bands, estimates | {"calibration_error": replace(error, low=low, high=high)}


def _hidden_error(ranks: Binned) -> float:
    """The exact tenths end inside bins. At worst they part such a bin's positives from its negatives."""
    scores, bin_of = np.unique(ranks.scores, return_inverse=True)
    shares = ranks.weight_sums() / ranks.whole.weight_sum.sum()
    negatives, positives = (np.bincount(bin_of, shares * (ranks.truth() == code)) for code in (0, 1))
    split = np.unique(np.cumsum(negatives + positives).searchsorted(np.arange(1, 10) / 10))
    return float(2 * np.maximum(negatives * scores, positives * (1 - scores))[split].sum())
