"""The threshold slider. All that it can show is worked out and worded here; the script only picks."""

import numpy as np

from steelyard.formulas import counts as formulas
from steelyard.results.result import ModelResult, Result
from steelyard.summaries.confusion import Counts
from steelyard.tasks.classification.sweep import negative_and_positive, sweep_of
from steelyard.wording import numbers
from steelyard.wording.inert import plain
from steelyard.wording.slider import Slider


def _share(value: float) -> str:
    """There are thousands, and only those near 0 or 1 need `number` to choose their decimals."""
    return f"{value:.3f}" if 0.001 < value < 0.999 else numbers.number(value)


def threshold_slider(result: Result, model: ModelResult) -> Slider:
    sweep = sweep_of(model)
    counts, population = sweep.counts, sweep.restated(result.restated_for).counts
    shares = {
        "recall": formulas.recall(counts),
        "precision": formulas.precision(sweep.restated(result.prevalence).counts),
        "specificity": formulas.specificity(counts),
        "f1": formulas.f_score(population),
        "accuracy": formulas.accuracy(Counts.binary(*population)),
        "flagged_share": population.predicted / sweep.weight_sums.sum(),
    }
    if result.prevalence is not None and not sweep.weight_sums.all():  # One class cannot be restated.
        shares |= dict.fromkeys(("precision", "f1", "accuracy", "flagged_share"), counts.tp * np.nan)
    columns = {
        "threshold": list(map(numbers.cutoff, sweep.thresholds.tolist())),
        **{key: list(map(numbers.amount, cells.tolist())) for key, cells in counts._asdict().items()},
        **{key: list(map(_share, values.tolist())) for key, values in shares.items()},
    }
    # With no threshold in use, it starts where the classes are best set apart.
    start = int(np.argmax(np.nan_to_num(formulas.youden(counts))))
    if model.threshold:
        start = int(np.argmin(np.abs(sweep.thresholds - model.threshold.value)))
        columns["threshold"][start] = numbers.cutoff(model.threshold.printed)
    stops = list(zip(*columns.values(), strict=True))[::-1]
    negative, positive = map(plain, negative_and_positive(result))
    return Slider(
        list(columns), stops, len(stops) - 1 - start, model.threshold is not None, positive, negative
    )
