"""The verdict's metric at a glance: a bar for each model's interval, on one scale."""

import math
from typing import NamedTuple

from steelyard.inference.estimate import Estimate
from steelyard.wording.inert import plain
from steelyard.wording.view import View

_MOST_MODELS = 5


class Bar(NamedTuple):
    """One model's bar. `places` has its low bound, value and high bound, in percent of the scale."""

    name: str
    text: str
    places: list[float]
    is_baseline: bool


def scoreboard(view: View) -> list[Bar]:
    result, key = view.result, view.result.primary
    rows = [(plain(name), result.models[name].metrics[key], False) for name in view.ranked[:_MOST_MODELS]]
    if math.isfinite(guessed := result.baseline.metrics.get(key, math.nan)):
        rows.append((view.say("page.baseline"), Estimate(guessed), True))
    ends = [end for _, one, _ in rows for end in (one.low, one.value, one.high) if math.isfinite(end)]
    # The scale runs to perfection, so that a bar shows how far there is to go.
    metric = view.definition(key)
    best = metric.high if metric.higher_is_better else metric.low
    ends += [best] if math.isfinite(best) else [0]
    low, span = min(ends), max(ends) - min(ends) or 1

    def places(estimate: Estimate) -> list[float]:
        bounds = (
            estimate.value if math.isnan(end) else end
            for end in (estimate.low, estimate.value, estimate.high)
        )
        return [round(100 * min(1, max(0, (end - low) / span)), 1) for end in bounds]

    return [
        Bar(name, view.interval(one, key), places(one) if math.isfinite(one.value) else [], is_baseline)
        for name, one, is_baseline in rows
    ]
