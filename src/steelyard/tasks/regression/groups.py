"""The mean truth of each group of rows."""

import numpy as np

from steelyard.formulas.regression import truth_variance
from steelyard.inference.estimate import Design, Estimate, split_estimate
from steelyard.inference.intervals.means import estimate_mean
from steelyard.results.groups import GroupBatch
from steelyard.summaries.model import SufficientStatistics
from steelyard.tasks.groups import GroupTruth, designs_in_groups
from steelyard.tasks.regression.means import errors_of


def mean_truths(batch: GroupBatch, whole: SufficientStatistics) -> list[GroupTruth]:
    truth, settings = errors_of(batch.estimator.sample.statistics).truth, batch.estimator.settings
    designs = [design for (design,) in designs_in_groups(batch, [lambda rows: rows.truth])]
    together = estimate_mean(truth, settings.level, Design(*np.transpose(designs)))
    means = split_estimate(together, (len(designs),))
    if settings.interval == "none":
        means = [Estimate(mean.value) for mean in means]
    spread = float(np.sqrt(truth_variance(errors_of(whole))))
    return [
        GroupTruth(size, mean=mean, spread=spread)
        for size, mean in zip(np.ravel(truth.size).tolist(), means, strict=True)
    ]
