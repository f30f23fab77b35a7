"""Each class's own precision, recall and F1, with their intervals."""

import math
from collections.abc import Mapping, Sequence
from types import MappingProxyType

import numpy as np

from steelyard.formulas import counts
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings
from steelyard.inference.intervals.critical import critical, within
from steelyard.inference.intervals.proportions import Shares, f1_bounds, share_bounds
from steelyard.summaries.confusion import Confusion


def estimate_classes(
    confusion: Confusion, settings: Settings, designs: Mapping[str, Sequence[Design]] = MappingProxyType({})
) -> dict[str, list[Estimate]]:
    """Under "precision", "recall" and "f1", an estimate for each class code. `designs` has the same shape."""
    shares, estimates = Shares.of(confusion), {}
    for key, formula, proportion, bounds, method in (
        ("precision", counts.precision, counts.precision, share_bounds, "wilson"),
        ("recall", counts.recall, counts.recall, share_bounds, "wilson"),
        ("f1", counts.f_score, counts.jaccard, f1_bounds, "wilson-f1"),
    ):
        values = formula(confusion.counts)
        if settings.interval == "none":
            estimates[key] = [Estimate(value) for value in values.tolist()]
            continue
        chosen = designs.get(key, [INDEPENDENT])
        share, size = shares.read(proportion)
        z = np.array([critical(settings.level, design) for design in chosen])
        low, high, se = bounds(share, np.where(size > 0, size, np.nan), z)
        se *= np.sqrt([design.design_effect for design in chosen])
        estimates[key] = [
            Estimate() if math.isnan(numbers[0]) else within(Estimate(*numbers, method), 0.0, 1.0)
            for numbers in zip(values.tolist(), low.tolist(), high.tolist(), se.tolist(), strict=True)
        ]
    return estimates
