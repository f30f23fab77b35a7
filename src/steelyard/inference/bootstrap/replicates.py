"""Replicates of each metric that needs the rows: they are sorted once, and only their masses are drawn."""

from collections.abc import Callable

import numpy as np

from steelyard.formulas.counts import class_mean, ratio
from steelyard.formulas.ranking import roc_auc
from steelyard.formulas.registry import METRICS
from steelyard.inference.bootstrap.multipliers import (
    LANES,
    Descent,
    Multipliers,
    drawn_sums,
    drawn_walk,
    drawn_weights,
)
from steelyard.inference.bootstrap.units import Units
from steelyard.inference.influence import EVERY_ROW, Influences
from steelyard.inference.influence.placements import ABOVE, TIED, Placements
from steelyard.jit import in_threads
from steelyard.rows.column import Array, Floats
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.sorting import sort_with_order
from steelyard.summaries.walk import RankTotals

# The values of `lanes` replicates, from the `first`.
Batch = Callable[[int, int], Floats]

_VALUES_A_BATCH = 1 << 21


def draw_replicates(model: Influences, key: str, units: Units, replicates: int, seed: int) -> Floats:
    rows, reads = model.rows, METRICS[key].reads
    multipliers = Multipliers.of(units.repeats, seed)
    weight_sums = np.ones(len(rows.truth)) if rows.weights.weight_sum is None else rows.weights.weight_sum

    def run(batch: Batch, values_a_lane: int = 1) -> Floats:
        lanes = min(max(_VALUES_A_BATCH // values_a_lane, 1), LANES)
        spans = [(first, min(lanes, replicates - first)) for first in range(0, replicates, lanes)]
        return np.concatenate(in_threads(lambda span: batch(*span), spans, len(weight_sums) * lanes))

    if reads not in ("ranks", "error_sizes"):
        return run(_of_means(model, key, multipliers, units, weight_sums))
    multipliers = multipliers.take(units.codes)
    if reads == "error_sizes":
        return run(_of_sizes(model, key, multipliers, weight_sums), len(weight_sums))
    table = rows.models[model.name].proba
    if table is None:
        return run(
            _of_ranks(model, key, _descent(model.placements(), rows.truth, 1, multipliers, weight_sums))
        )
    # One class's column at a time, so that memory does not grow with the classes.
    total, (present,) = np.zeros(replicates), model.class_weight_sums.nonzero()
    for code in present.tolist():
        placements = Placements.of(table[:, code], rows.truth == code)
        descent = _descent(placements, rows.truth, code, multipliers, weight_sums)
        total += run(_of_ranks(model, key, descent), table.shape[1])
    return total / len(present)


def _of_means(
    model: Influences, key: str, multipliers: Multipliers, units: Units, weight_sums: Floats
) -> Batch:
    columns = [np.ones(1), model.losses(key)(EVERY_ROW)]
    if key == "r2":
        centred = model.rows.truth - np.average(model.rows.truth, weights=weight_sums)
        columns += [centred, centred**2]
    table = np.stack(
        [np.bincount(units.codes, weight_sums * column) for column in columns], 1, dtype=np.float64
    )

    def batch(first: int, lanes: int) -> Floats:
        sums = drawn_sums(multipliers, table, first, lanes)
        means = ratio(sums[1:], sums[0])
        if key == "r2":
            return 1 - ratio(means[0], np.maximum(means[2] - means[1] ** 2, 0))
        mean: Floats = means[0]
        return np.sqrt(mean) if key == "rmse" else mean

    return batch


def _of_sizes(model: Influences, key: str, multipliers: Multipliers, weight_sums: Floats) -> Batch:
    sizes, order = sort_with_order(model.losses(key)(EVERY_ROW))
    multipliers, weight_sums = multipliers.take(order), weight_sums[order]
    starts = np.array([0, len(sizes), len(sizes)])

    def batch(first: int, lanes: int) -> Floats:
        drawn = drawn_weights(multipliers, weight_sums, first, lanes)
        return np.array([METRICS[key].formula(Ranks(sizes, starts, replicate)) for replicate in drawn])

    return batch


def _descent(
    placements: Placements, truth: Array, positive: int, multipliers: Multipliers, weight_sums: Floats
) -> Descent:
    steps, kinds = np.divmod(placements.places, 3)
    keys, order = sort_with_order(2.0 * steps + (kinds != ABOVE) + 0.5 * (kinds == TIED))
    closes = np.diff(np.floor(keys), append=np.inf) > 0
    return Descent(
        multipliers.take(order), weight_sums[order], truth[order].astype(np.int32), closes, positive
    )


def _of_ranks(model: Influences, key: str, descent: Descent) -> Batch:
    """A binary task's metric, or the AUC of one class against the others."""

    def batch(first: int, lanes: int) -> Floats:
        totals = np.ones((len(model.class_weight_sums), lanes))
        if key == "ks":
            totals = drawn_walk(descent, first, totals, False, False)[0]
        sizes, ordered, precisions, gap = drawn_walk(
            descent, first, totals, key == "average_precision", key == "ks"
        )
        positives = sizes[descent.positive, :, None]
        negatives, ordered = (np.delete(part, descent.positive, axis=0).T for part in (sizes, ordered))
        misordered = positives * negatives - ordered
        sums = RankTotals(positives, negatives, misordered, precisions[:, None], gap[:, None])
        values = roc_auc(sums) if model.rows.task == "multiclass" else METRICS[key].formula(sums)
        return class_mean(values, negatives if key == "roc_auc_ovr" else None)

    return batch
