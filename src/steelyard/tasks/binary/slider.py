"""The threshold slider. All that it can show is worked out and worded here; the script only picks."""

import math
from dataclasses import replace

import numpy as np

from steelyard.formulas import counts as formulas
from steelyard.results.result import Curve, ModelResult, Result
from steelyard.rows.column import Floats
from steelyard.summaries.confusion import Counts
from steelyard.tasks.binary.cost_curve import cost_curve, is_priced
from steelyard.tasks.classification.sweep import Sweep, negative_and_positive
from steelyard.wording import numbers
from steelyard.wording.inert import plain
from steelyard.wording.slider import Slider


def threshold_slider(result: Result, model: ModelResult) -> Slider:
    assert model.curves.score is not None
    curve = _from_no_row(model.curves.score, result.lower_is_positive)
    sweep = Sweep.of(curve)
    counts = sweep.counts._asdict() | {"flagged": sweep.counts.predicted}
    columns = {
        "threshold": list(map(numbers.cutoff, sweep.thresholds.tolist())),
        **{key: list(map(numbers.amount, cells.tolist())) for key, cells in counts.items()},
        **{key: list(map(numbers.share, values.tolist())) for key, values in _shares(result, sweep).items()},
    }
    if is_priced(model):
        per_row = cost_curve(model, curve, result.prevalence)
        columns["cost"] = [numbers.number(cost, has_unit=True) for cost in per_row.tolist()]
        if result.prevalence is None:  # A population has no number of rows to add its costs over.
            columns["total_cost"] = list(map(_total, (per_row * sweep.weight_sums.sum()).tolist()))
    stops = list(zip(*columns.values(), strict=True))
    # With no threshold in use, it starts where the classes are best set apart.
    first = stops[1 + int(np.argmax(np.nan_to_num(formulas.youden(sweep.counts))[1:]))]
    if model.threshold:
        exact = stops[int(np.argmin(np.abs(sweep.thresholds - model.threshold.value)))]
        first = (numbers.cutoff(model.threshold.printed), *exact[1:])
    stops = sorted({stop[0]: stop for stop in (*stops, first)}.values(), key=lambda stop: float(stop[0]))
    negative, positive = map(plain, negative_and_positive(result))
    return Slider(
        fields=list(columns),
        stops=stops,
        start=stops.index(first),
        in_use=model.threshold is not None,
        complete=curve.complete,
        at_or_below=result.lower_is_positive,
        positive=positive,
        negative=negative,
    )


def _from_no_row(curve: Curve, lower_is_positive: bool) -> Curve:
    """The curve after an infinite threshold, which stands for any that is typed beyond all the scores."""
    missed = curve.missed_cost
    return replace(
        curve,
        thresholds=[-math.inf if lower_is_positive else math.inf, *curve.thresholds],
        tp=[0, *curve.tp],
        fp=[0, *curve.fp],
        # The cost of missing every positive is stored only where some threshold finds none.
        missed_cost=missed and [math.nan if curve.tp[0] else missed[0], *missed],
    )


def _shares(result: Result, sweep: Sweep) -> dict[str, Floats]:
    counts, population = sweep.counts, sweep.restated(result.restated_for).counts
    shares = {
        "flagged_share": population.predicted / sweep.weight_sums.sum(),
        "recall": formulas.recall(counts),
        "precision": formulas.precision(sweep.restated(result.prevalence).counts),
        "specificity": formulas.specificity(counts),
        "f1": formulas.f_score(population),
        "accuracy": formulas.accuracy(Counts.binary(*population)),
    }
    if result.prevalence is not None and not sweep.weight_sums.all():  # One class cannot be restated.
        shares |= dict.fromkeys(("precision", "f1", "accuracy", "flagged_share"), counts.tp * math.nan)
    return shares


def _total(cost: float) -> str:
    return numbers.UNDEFINED if math.isnan(cost) else numbers.amount(cost)
