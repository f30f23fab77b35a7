"""The slices in which a regression errs more than on other rows with similar predictions."""

import math

from steelyard.inference.excess_loss import ExcessLoss, ScaledErrors
from steelyard.results.assessed import Details
from steelyard.tasks.slices import SlicedModel


def weak_regression_slices(slicing: SlicedModel) -> dict[str, Details] | None:
    slices, _, behind, _, level = slicing
    profiles = {name: part.profile for name, part in slices.items() if part.profile}
    if len(profiles) < len(slices):  # Release 0.1.0 saved none.
        return None
    errors, weak = ScaledErrors(list(profiles.values())), dict[str, Details]()
    whole = errors.whole.sum(axis=1, keepdims=True)
    for name, profile in profiles.items():
        sums, design = errors.sums(profile), slices[name].design("mse", "pinball")
        if not ExcessLoss.of(sums.sum(axis=1, keepdims=True), whole).is_real(level, design):
            continue
        excess = ExcessLoss.of(sums, errors.whole)
        if name in behind:
            weak[name] = {}
        # A slice of small values can be weak for its size, though its metric is better than the whole's.
        elif excess.is_real(level, design) and math.isfinite(excess.times + slices[name].estimate.high):
            weak[name] = {"ratio": math.sqrt(excess.times)}
    return weak
