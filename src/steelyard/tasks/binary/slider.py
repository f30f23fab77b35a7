"""The threshold slider: a model's counts at each stored threshold, and its figures at the first one shown."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from steelyard.formulas import counts as formulas
from steelyard.inference.margins import class_scales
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
    if model.threshold:
        at = int(np.argmin(np.abs(sweep.thresholds - model.threshold.value)))
    else:  # It starts where the classes are best set apart.
        at = 1 + int(np.argmax(np.nan_to_num(formulas.youden(sweep.counts))[1:]))
    threshold = model.threshold.printed if model.threshold else curve.thresholds[at]
    shown = {"threshold": numbers.cutoff(threshold), **_figures(result, sweep, at)}
    columns = [_texts(curve.tp), _texts(curve.fp)]
    if is_priced(model):
        per_row = cost_curve(model, curve, result.prevalence)
        totals = per_row * sweep.weight_sums.sum()
        columns.append(_texts(totals.tolist()))
        shown["cost"] = numbers.number(per_row[at], has_unit=True)
        if result.prevalence is None and math.isclose(sweep.weight_sums.sum(), result.rows):  # They are rows.
            shown["total_cost"] = numbers.amount(totals[at])
    figures = dict(zip(curve.thresholds, zip(*columns, strict=True), strict=True))
    figures[threshold] = figures[curve.thresholds[at]]
    rising = sorted(figures)
    negative, positive = map(plain, negative_and_positive(result))
    return Slider(
        shown=shown,
        stops=[(numbers.cutoff(each), *figures[each]) for each in rising],
        scales=np.concatenate(_scales(result, sweep)).tolist(),
        start=rising.index(threshold),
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
        alarm_cost=curve.alarm_cost and [0, *curve.alarm_cost],
        # The cost of missing every positive is stored only where some threshold finds none.
        missed_cost=missed and [math.nan if curve.tp[0] else missed[0], *missed],
    )


def _texts(amounts: Iterable[float]) -> list[str]:
    return [f"{amount:.12g}" for amount in amounts]


def _scales(result: Result, sweep: Sweep) -> list[Floats]:
    """Each class's weight in the population, and in precision, which a report of 0.1.0 restated alone."""
    if result.prevalence is not None and not sweep.weight_sums.all():  # One class cannot be restated.
        return [np.full(2, math.nan)] * 2
    return [class_scales(sweep.weight_sums, share) for share in (result.restated_for, result.prevalence)]


def _figures(result: Result, sweep: Sweep, at: int) -> dict[str, str]:
    counts = Counts(*(cell[at : at + 1] for cell in sweep.counts))
    population, for_precision = (
        Counts(counts.tp * positive, counts.fp * negative, counts.fn * positive, counts.tn * negative)
        for negative, positive in _scales(result, sweep)
    )
    amounts = counts._asdict() | {"flagged": counts.predicted}
    shares = {
        "flagged_share": population.predicted / sweep.weight_sums.sum(),
        "recall": formulas.recall(counts),
        "precision": formulas.precision(for_precision),
        "specificity": formulas.specificity(counts),
        "f1": formulas.f_score(population),
        "accuracy": formulas.accuracy(Counts.binary(*population)),
    }
    return {
        **{key: numbers.amount(value.item()) for key, value in amounts.items()},
        **{key: numbers.number(value.item()) for key, value in shares.items()},
    }
