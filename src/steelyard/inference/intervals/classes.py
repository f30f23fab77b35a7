"""Each class's own precision, recall and F1, with their intervals."""

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike

from steelyard.formulas import counts
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings, estimate_of, split_estimate
from steelyard.inference.intervals.critical import critical, within
from steelyard.inference.intervals.proportions import Shares, f1_bounds, share_bounds
from steelyard.summaries.confusion import Confusion


def estimate_classes(
    confusion: Confusion, settings: Settings, designs: Mapping[str, ArrayLike] = MappingProxyType({})
) -> dict[str, list[Estimate]]:
    """Under "precision", "recall" and "f1", an estimate for each class code, and for each group in turn.

    `designs` holds a `Design` for each class under the same keys, where there are clusters.
    """
    shares, estimates = Shares.of(confusion), {}
    for key, formula, proportion, bounds, method in (
        ("precision", counts.precision, counts.precision, share_bounds, "wilson"),
        ("recall", counts.recall, counts.recall, share_bounds, "wilson"),
        ("f1", counts.f_score, counts.jaccard, f1_bounds, "wilson-f1"),
    ):
        values = formula(confusion.counts)
        estimate = estimate_of(values, np.nan, np.nan, np.nan, "none")
        if settings.interval != "none":
            design = Design(*np.moveaxis(np.asarray(designs.get(key, INDEPENDENT)), -1, 0))
            share, size = shares.read(proportion)
            low, high, se = bounds(share, size, critical(settings.level, design))
            estimate = within(
                estimate_of(values, low, high, se * design.design_effect**0.5, method), 0.0, 1.0
            )
        estimates[key] = split_estimate(estimate, values.shape)
    return estimates
