"""Each class's share of each group of rows."""

from functools import partial

import numpy as np

from steelyard.results.groups import GroupBatch
from steelyard.rows.column import Array
from steelyard.rows.rows import Rows
from steelyard.rows.weights import effective_size
from steelyard.summaries.model import SufficientStatistics
from steelyard.tasks.groups import GroupTruth, commonest, designs_in_groups, estimate_share


def class_shares(batch: GroupBatch, whole: SufficientStatistics) -> list[GroupTruth]:
    classes, count, followed = whole.classes, len(batch.names), commonest(whole.by_class.weight_sum)
    assert classes is not None
    codes = [code for code in classes.order if code in followed]
    others = [classes.labels[code] for code in codes if classes.labels[code] != classes.positive]
    implied = others[0] if len(codes) == 2 else None
    totals = [member.sample.statistics.by_class for member in batch.members]
    together = batch.estimator.sample.statistics
    by_class = np.swapaxes(totals, 0, 1) if totals else np.reshape(together.by_class, (2, count, -1))

    of_codes = designs_in_groups(batch, [partial(_is_of_class, code) for code in codes])

    def of_group(at: int) -> GroupTruth:
        sums = by_class[:, at]
        total = sums.sum(axis=1)
        designs = dict(zip(codes, of_codes[at], strict=True))
        shares = {
            classes.labels[code]: estimate_share(sums[:, code], total, batch.estimator.settings, design)
            for code, design in designs.items()
        }
        return GroupTruth(float(effective_size(*total)), shares, implied)

    return list(map(of_group, range(count)))


def _is_of_class(code: int, rows: Rows) -> Array:
    return np.equal(rows.truth, code)
