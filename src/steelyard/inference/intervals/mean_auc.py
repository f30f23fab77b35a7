"""The interval of a multiclass ROC AUC, which is a mean of AUCs over pairs of classes."""

import numpy as np

from steelyard.inference import corrections
from steelyard.inference.estimate import Design, Estimate, Settings
from steelyard.inference.intervals.auc import score_interval
from steelyard.inference.intervals.unseen_classes import allow_for_unseen, unseen_share_of_classes
from steelyard.rows.weights import effective_size
from steelyard.summaries.class_pairs import ClassPairs
from steelyard.summaries.group_axis import Numbers


@np.errstate(all="ignore")
def estimate_mean_auc(
    value: Numbers, pairs: ClassPairs, against_rest: bool, settings: Settings, design: Design
) -> Estimate:
    """The one-against-rest AUC or the one-against-one AUC, with its interval.

    A row counts as a positive in its own class's column and as a negative in the others. Those two parts add
    as if they were perfectly correlated, which errs on the wide side.
    """
    sums, correlation = (
        pairs.against_rest if against_rest else pairs.one_against_one,
        corrections.COLUMN_CORRELATION,
    )
    sizes = effective_size(pairs.weight_sum, pairs.squared_weight_sum)
    as_negative = correlation * sums.se_as_negative**2 + (1 - correlation) * sums.variance_as_negative
    by_class = (sums.se_as_positive + np.sqrt(as_negative)) ** 2
    # A class of one row shows no variance, so it takes Newcombe's.
    single_row = (sums.share_as_positive + sums.share_as_negative) ** 2 * np.expand_dims(
        value * (1 - value) / 3, -1
    )
    variance = np.where(sizes < 1 + 1e-9, single_row, by_class).sum(axis=-1)
    half = np.maximum((sizes > 0).sum(axis=-1) ** 2 / np.nansum(1 / sizes, axis=-1) / 2, 1.0)
    seen = score_interval(value, variance, half, half, settings.level, design)
    unseen = unseen_share_of_classes(sizes, settings.all_classes_listed)
    # A pair is unknown if either of its classes is.
    return allow_for_unseen(seen, unseen if against_rest else 1 - (1 - unseen) ** 2)
