"""The share of each group's rows that has each label."""

from functools import partial

import numpy as np

from steelyard.results.groups import GroupBatch
from steelyard.rows.column import Array
from steelyard.rows.rows import Rows
from steelyard.rows.weights import effective_size
from steelyard.summaries.model import SufficientStatistics
from steelyard.tasks.groups import GroupTruth, commonest, designs_in_groups, estimate_share
from steelyard.tasks.multilabel.summary import of_labels


def label_shares(batch: GroupBatch, whole: SufficientStatistics) -> list[GroupTruth]:
    followed = sorted(commonest(of_labels(whole).rows.positives.weight_sum))
    of_labels_followed = designs_in_groups(batch, [partial(_has_label, code) for code in followed])

    def of_group(at: int) -> GroupTruth:
        rows = of_labels(batch.members[at].statistics).rows
        sums, total = np.array(rows.positives), np.array(rows.totals)
        designs = dict(zip(followed, of_labels_followed[at], strict=True))
        shares = {
            rows.labels[code]: estimate_share(sums[:, code], total, batch.estimator.settings, design)
            for code, design in designs.items()
        }
        return GroupTruth(float(effective_size(*total)), shares)

    return list(map(of_group, range(len(batch.names))))


def _has_label(code: int, rows: Rows) -> Array:
    return rows.truth[:, code]
