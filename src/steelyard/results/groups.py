"""The estimates of many groups of rows at once."""

from collections.abc import Sequence
from typing import NamedTuple

from steelyard.inference.estimate import Estimate, split_estimate
from steelyard.results.estimator import MetricEstimator
from steelyard.summaries.error_profile import ErrorProfile


class GroupBatch(NamedTuple):
    """Some of the groups, by name.

    Attributes
    ----------
    estimator
        Its statistics, designs and estimates have the group as a leading axis.
    members
        Each group's own estimator, where the groups were summarized one by one.
    profiles
        Each group's errors by the size of the prediction, in a regression.
    """

    names: list[str]
    estimator: MetricEstimator
    members: Sequence[MetricEstimator]
    profiles: Sequence[ErrorProfile | None]

    def estimates(self, keys: Sequence[str], level: float | None = None) -> list[dict[str, Estimate]]:
        """For each group, the estimate of each of these metrics."""
        has_axis = not self.estimator.statistics.row_outputs
        together = [key for key in keys if has_axis and self.estimator.metrics[key].takes_groups]
        found = self.estimator.estimates(together, level)
        columns = {key: split_estimate(found[key], (len(self.names),)) for key in together}
        if apart := [key for key in keys if key not in columns]:
            each = [member.estimates(apart, level) for member in self.members]
            columns |= {key: [estimates[key] for estimates in each] for key in apart}
        lines = zip(*(columns[key] for key in keys), strict=True)
        return [dict(zip(keys, line, strict=True)) for line in lines]
