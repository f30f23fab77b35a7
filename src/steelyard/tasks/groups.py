"""What a task tells the sections about the truth and the outputs within groups of rows, such as periods."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from steelyard.inference.clusters.in_blocks import designs_of_means
from steelyard.inference.estimate import INDEPENDENT, Design, Estimate, Settings, estimate_of
from steelyard.inference.influence import ModelRows
from steelyard.inference.intervals.critical import critical, within
from steelyard.inference.intervals.proportions import share_bounds
from steelyard.results.groups import GroupBatch
from steelyard.rows.column import Array, Floats, Label
from steelyard.rows.rows import Rows

# Of more labels than this, only the commonest have their shares followed.
_MOST_LABELS = 20


class GroupTruth(NamedTuple):
    """What the truth of one group shows.

    Attributes
    ----------
    size
        The group's effective size.
    shares, implied
        Each label's share of the group, and the label, if any, whose share is one less the other's.
    mean, spread
        The mean of a numeric truth, and its standard deviation over all the rows.
    """

    size: float
    shares: Mapping[Label, Estimate] = MappingProxyType({})
    implied: Label | None = None
    mean: Estimate | None = None
    spread: float = 0.0


class PredictionKind(NamedTuple):
    """Whether predictions are classes and not quantities, and the class, if any, that flags a row."""

    are_classes: bool = False
    flagging: Label | None = None


def commonest(weight_sums: Floats) -> set[int]:
    """The codes of the labels whose shares are followed."""
    return set(np.argsort(-weight_sums, kind="stable")[:_MOST_LABELS].tolist())


def designs_in_groups(batch: GroupBatch, values: Sequence[Callable[[Rows], Array]]) -> list[list[Design]]:
    """For each group, what clusters do to the mean of each of some values of the rows."""
    statistics = [member.sample.statistics for member in batch.members]
    models = [ModelRows.of(each) for each in statistics if each.kept or each.blocks]
    if not models or models[0].rows.clusters is None:
        return [[INDEPENDENT] * len(values) for _ in batch.names]
    return designs_of_means(models, values)


def estimate_share(part: Floats, whole: Floats, settings: Settings, design: Design) -> Estimate:
    """A share with Wilson's interval. `part` and `whole` are sums of weights and of squared weights."""
    share = min(float(part[0] / whole[0]), 1.0)
    if settings.interval == "none":
        return Estimate(share)
    variance = (part[1] * (1 - share) ** 2 + (whole[1] - part[1]) * share**2) / whole[0] ** 2
    size = share * (1 - share) / variance if variance > 0 else whole[0] ** 2 / whole[1]
    low, high, se = share_bounds(share, size, critical(settings.level, design))
    return within(estimate_of(share, low, high, se * design.design_effect**0.5, "wilson"), 0.0, 1.0)
