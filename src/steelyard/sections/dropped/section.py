"""How much of the rows `missing="drop"` left out. Rows with gaps are seldom like the rest."""

from dataclasses import replace
from typing import NamedTuple

from steelyard.results.assessed import Details, class_sizes
from steelyard.results.result import Finding, Result
from steelyard.rows.column import Label
from steelyard.sections.section import Evaluation, Section
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.summaries import Summaries
from steelyard.wording import numbers
from steelyard.wording.view import View

MOST_DROPPED = 0.05


class DroppedShare(NamedTuple):
    """The largest share dropped of any true class, or of all the rows, for which `label` is None."""

    share: float
    label: Label | None


def dropped_share(summaries: Summaries, sample: SufficientStatistics) -> DroppedShare:
    shares = [DroppedShare(summaries.dropped / (summaries.dropped + summaries.rows), None)]
    if summaries.dropped_by_class:
        assert summaries.classes is not None
        sizes = class_sizes(sample)  # With weights this errs low, and so the share errs high.
        kept = dict(zip(summaries.classes.labels, sizes.round().tolist(), strict=True))
        shares += [
            DroppedShare(count / (count + kept.get(label, 0)), label)
            for label, count in sorted(summaries.dropped_by_class.items(), key=lambda item: str(item[0]))
            if count
        ]
    return max(shares, key=lambda dropped: dropped.share)


class DroppedRows(Section):
    def add(self, result: Result, evaluation: Evaluation) -> Result:
        summaries = evaluation.summaries
        worst = dropped_share(summaries, evaluation.sample)
        if worst.share <= MOST_DROPPED:
            return result
        details: Details = {"count": summaries.dropped, "share": worst.share, "of": "rows"}
        if worst.label is not None:
            details |= {"label": worst.label, "of": "weighted-class" if summaries.weighted else "class"}
        return replace(result, findings=[Finding(code="rows-dropped", details=details), *result.findings])

    def verdict(self, view: View) -> list[str]:
        """The sentence names the class that lost most, where a finding does."""
        result = view.result
        if not result.dropped:
            return []
        details = next((found.details for found in result.findings if found.code == "rows-dropped"), {})
        label, share = details.get("label"), details.get("share")
        if label is None or isinstance(label, list) or not isinstance(share, float):
            overall = numbers.percent(result.dropped / (result.dropped + result.rows))
            return [view.say("gate.dropped.rows", count=result.dropped, share=overall)]
        kind = "class" if details.get("of") == "class" else "weighted-class"
        words = {"share": numbers.percent(share), "label": view.class_name(label)}
        return [view.say(f"gate.dropped.{kind}", count=result.dropped, **words)]
