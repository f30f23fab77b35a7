"""How much of the rows `missing="drop"` left out. Rows with gaps are seldom like the rest."""

from typing import NamedTuple

from steelyard.results.counts import class_sizes
from steelyard.results.result import Detail, Finding
from steelyard.rows.column import Label
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.summaries import Summaries

MOST_DROPPED = 0.05


class DroppedShare(NamedTuple):
    """The largest share dropped of any true class, or of all the rows, for which `label` is None."""

    share: float
    label: Label | None


def dropped_share(summaries: Summaries, sample: SufficientStatistics) -> DroppedShare:
    shares = [DroppedShare(summaries.dropped / (summaries.dropped + summaries.rows), None)]
    if summaries.classes is not None and summaries.dropped_by_class:
        sizes = class_sizes(sample)  # With weights this errs low, and so the share errs high.
        kept = dict(zip(summaries.classes.labels, sizes.round().tolist(), strict=True))
        shares += [
            DroppedShare(count / (count + kept.get(label, 0)), label)
            for label, count in sorted(summaries.dropped_by_class.items(), key=lambda item: str(item[0]))
            if count
        ]
    return max(shares, key=lambda dropped: dropped.share)


def dropped_findings(summaries: Summaries, worst: DroppedShare) -> list[Finding]:
    if worst.share <= MOST_DROPPED:
        return []
    details: dict[str, Detail] = {"count": summaries.dropped, "share": worst.share, "of": "rows"}
    if worst.label is not None:
        details |= {"label": worst.label, "of": "weighted-class" if summaries.weighted else "class"}
    return [Finding(code="rows-dropped", details=details)]
