"""How much of the rows `missing="drop"` left out. Rows with gaps are seldom like the rest."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from steelyard.results.assessed import Details
from steelyard.results.result import Finding, Result
from steelyard.rows.column import Floats, Label
from steelyard.rows.dropping import Weighed
from steelyard.sections.section import Evaluation, Section
from steelyard.summaries.model import SufficientStatistics
from steelyard.summaries.summaries import Summaries
from steelyard.wording import numbers
from steelyard.wording.verdict import Line, Priority, Statements
from steelyard.wording.view import View

MOST_DROPPED = 0.05


class DroppedShare(NamedTuple):
    """The largest share dropped of any true class, or of all the rows, for which `label` is None."""

    share: float
    label: Label | None


def dropped_share(summaries: Summaries, sample: SufficientStatistics) -> DroppedShare:
    """With sampling weights, the shares are of the weight."""
    if not summaries.dropped:
        return DroppedShare(0.0, None)
    if sample.errors is not None:
        kept = np.array([[sample.errors.truth.weight_sum], [sample.errors.truth.squared_weight_sum]])
    else:
        kept = np.array(sample.by_class)
    overall = kept.sum(axis=1)

    def share(label: Label | None, rows: int, sums: Floats) -> DroppedShare:
        weighed = summaries.dropped_weights.get(label, Weighed())
        # A row whose own weight is unknown counts as a typical one of its class.
        weight_sum, squared_weight_sum = sums if sums[0] else overall
        dropped = weighed.weight_sum + (rows - weighed.rows) * squared_weight_sum / weight_sum
        return DroppedShare(float(dropped / (dropped + sums[0])) if dropped else 0.0, label)

    shares = [share(None, summaries.dropped, overall)]
    if summaries.dropped_by_class:
        assert summaries.classes is not None
        by_label = dict(zip(summaries.classes.labels, kept.T, strict=True))
        shares += [
            share(label, count, by_label.get(label, 0 * overall))
            for label, count in sorted(summaries.dropped_by_class.items(), key=lambda item: str(item[0]))
        ]
    return max(shares, key=lambda dropped: round(dropped.share, 12))


class DroppedRows(Section):
    def add(self, result: Result, evaluation: Evaluation) -> Result:
        summaries = evaluation.summaries
        worst = dropped_share(summaries, evaluation.sample)
        if worst.share <= MOST_DROPPED:
            return result
        kind = ("weighted-" if summaries.weighted else "") + ("rows" if worst.label is None else "class")
        details: Details = {"count": summaries.dropped, "share": worst.share, "of": kind}
        if worst.label is not None:
            details["label"] = worst.label
        return replace(result, findings=[Finding(code="rows-dropped", details=details), *result.findings])

    def verdict(self, view: View) -> Statements:
        """The sentence names the class that lost most, where a finding does."""
        result = view.result
        if not result.dropped:
            return []
        details = next((found.details for found in result.findings if found.code == "rows-dropped"), {})
        label, share = details.get("label"), details.get("share")
        if label is None or isinstance(label, list) or not isinstance(share, float):
            overall = numbers.percent(result.dropped / (result.dropped + result.rows))
            text = view.say("gate.dropped.rows", count=result.dropped, share=overall)
            return [Line(Priority.WEAKNESS if details else Priority.NOTE, text)]
        kind = "class" if details.get("of") == "class" else "weighted-class"
        words = {"share": numbers.percent(share), "label": view.class_name(label)}
        return [Line(Priority.WEAKNESS, view.say(f"gate.dropped.{kind}", count=result.dropped, **words))]
