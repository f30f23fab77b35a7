"""The threshold slider. All that it can show is worked out and worded here; the script only picks."""

from typing import NamedTuple

import numpy as np

from steelyard.formulas import counts as formulas
from steelyard.render import numbers
from steelyard.render.inert import plain
from steelyard.render.plots.sweep import sweep_of
from steelyard.results.result import ModelResult, Result
from steelyard.summaries.confusion import Counts


class Slider(NamedTuple):
    """`stops` rise by threshold, and each has a text for each of `fields`.

    `in_use` says that the stop it starts at is the report's own threshold.
    """

    fields: list[str]
    stops: list[tuple[str, ...]]
    start: int
    in_use: bool
    positive: str
    negative: str

    @property
    def shown(self) -> dict[str, str]:
        return dict(zip(self.fields, self.stops[self.start], strict=True))

    @property
    def packed(self) -> str:
        return ";".join(map(" ".join, self.stops))


def slider(result: Result, model: ModelResult) -> Slider:
    sweep = sweep_of(model)
    counts, restated = sweep.counts, sweep.restated(result.prevalence)
    both = Counts.binary(*counts)
    shares = {
        "recall": formulas.recall(counts),
        "precision": formulas.precision(restated),
        "specificity": formulas.specificity(counts),
        "f1": formulas.f_score(counts),
        "accuracy": formulas.accuracy(both),
        "flagged_share": counts.predicted / sweep.masses.sum(),
    }
    columns = {
        "threshold": list(map(numbers.cutoff, sweep.thresholds)),
        **{key: list(map(numbers.amount, cells.tolist())) for key, cells in counts._asdict().items()},
        **{key: list(map(numbers.number, values.tolist())) for key, values in shares.items()},
    }
    # With no threshold in use, it starts where the classes are best set apart.
    start = int(np.argmax(np.nan_to_num(formulas.youden(counts))))
    if model.threshold:
        start = int(np.argmin(np.abs(sweep.thresholds - model.threshold.value)))
        columns["threshold"][start] = numbers.cutoff(model.threshold.printed)
    stops = list(zip(*columns.values(), strict=True))[::-1]
    negative, positive = sorted(result.labels, key=lambda label: label == result.positive)
    names = (plain(result.name_of(label)) for label in (positive, negative))
    return Slider(list(columns), stops, len(stops) - 1 - start, model.threshold is not None, *names)
