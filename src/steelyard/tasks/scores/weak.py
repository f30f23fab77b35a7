"""The slices whose mean score is worse than that of the other items."""

import math
from dataclasses import replace

from steelyard.inference.estimate import Design
from steelyard.inference.intervals.critical import student
from steelyard.inference.intervals.means import Mean
from steelyard.results.assessed import Details
from steelyard.summaries.moments import Moments
from steelyard.tasks.scores.metrics import KEY
from steelyard.tasks.scores.summary import FRACTIONS, SCORES
from steelyard.tasks.slices import ModelInSlice, SlicedModel

# A gap under this many of the scores' standard deviations is not worth a finding, however sure it is.
_SMALLEST_GAP = 0.1


def weak_score_slices(slicing: SlicedModel) -> dict[str, Details]:
    whole, rows = slicing.whole.statistics.means[SCORES], sum(part.rows for part in slicing.slices.values())

    def is_suspect(part: ModelInSlice) -> bool:
        """Within one standard error of the others, a slice need not be summarized again."""
        return bool(abs(part.estimate.value - whole.mean) >= part.estimate.se * (1 - part.rows / rows))

    behind = {name: slicing.slices[name] for name in slicing.behind}
    return {name: {} for name, part in behind.items() if is_suspect(part) and _is_weak(part, slicing)}


def _is_weak(part: ModelInSlice, slicing: SlicedModel) -> bool:
    """Whether the gap to the other items is past both the slice's own interval and what chance would give."""
    estimator, whole = part.estimator(), slicing.whole.statistics.means[SCORES]
    own = estimator.statistics.means[SCORES]
    if own.weight_sum >= whole.weight_sum:
        return False
    others = whole.mean + (whole.mean - own.mean) * own.weight_sum / (whole.weight_sum - own.weight_sum)
    strict = replace(estimator, designs=dict(part.designs)).estimates([KEY], slicing.level)[KEY]
    margins = (
        abs((strict.high if slicing.sign > 0 else strict.low) - own.mean),
        _by_chance(own, slicing, max(part.design(KEY), slicing.whole.design(KEY))),
        _SMALLEST_GAP * math.sqrt(whole.sums[0, 2] / whole.weight_sum),
    )
    return bool(slicing.sign * (others - own.mean) > max(margins))


def _by_chance(own: Moments, slicing: SlicedModel, design: Design) -> float:
    """The largest gap to the others that as many items drawn at random would show, at the slices' level.

    It has Cornish and Fisher's term for skew, and half a step for whole numbers.
    """
    whole, fractions = (slicing.whole.statistics.means[name] for name in (SCORES, FRACTIONS))
    weight = whole.weight_sum - own.weight_sum
    others = max(
        weight**2 / max(whole.squared_weight_sum - own.squared_weight_sum, weight**2 / whole.size), 1
    )
    spread, mean = 1 / own.size + 1 / others, Mean.of(whole)
    skewness = -slicing.sign * mean.skewness * (own.size**-2 - others**-2) / spread**1.5
    t = student(slicing.level, min(design.degrees_of_freedom, whole.size - 1))
    t += max(skewness, 0) * math.sqrt(design.design_effect) * (t * t - 1) / 6
    step = 0 if fractions.high else spread / 2
    return float(t * mean.se * math.sqrt(whole.size * spread * design.design_effect) + step)
