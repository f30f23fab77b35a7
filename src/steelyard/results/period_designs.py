"""Design effects of blocks of time where the rows are gone, from how far the periods' own values vary."""

from dataclasses import replace

import numpy as np

from steelyard.inference.estimate import Design
from steelyard.results.estimator import MetricEstimator
from steelyard.summaries.summaries import Summaries
from steelyard.summaries.timeline import Timeline


def allowing_for_time(
    estimator: MetricEstimator, summaries: Summaries, timeline: Timeline, name: str
) -> MetricEstimator:
    """The estimator with a design for each metric by the method of batch means, if the periods are enough."""
    if (blocks := timeline.blocks_of_periods()) is None or estimator.settings.interval == "none":
        return estimator
    keys = list(estimator.metrics)
    by_period = {
        period: estimator.on_part(part.models[name], None, name).estimates(keys)
        for period, part in summaries.periods.items()
    }
    (held,) = timeline.labelled.nonzero()
    designs = {}
    for key in keys:
        estimates = (by_period[timeline.periods.names[at]][key] for at in held)
        values, errors = np.array([(each.value, each.se) for each in estimates]).T
        known = np.isfinite(values + errors)
        own, shares = blocks[held][known], timeline.labelled[held][known]
        if len(np.unique(own)) < 2 or not errors[known].any():
            continue
        shares = shares / shares.sum()
        totals, sizes = (
            np.bincount(own, each) for each in (shares * (values[known] - shares @ values[known]), shares)
        )
        between, within = (totals**2 / (1 - sizes)).sum(), ((shares * errors[known]) ** 2).sum()
        designs[key] = Design(max(float(between / within), 1.0), max(float(1 / (sizes @ sizes)) - 1, 1.0))
    return replace(estimator, designs=designs)
