"""Replicates of each metric that needs the rows: they are sorted once, and only their masses are drawn."""

from collections.abc import Callable

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.formulas.registry import METRICS
from steelyard.inference.bootstrap.multipliers import (
    LANES,
    Descent,
    Multipliers,
    drawn_masses,
    drawn_sums,
    drawn_walk,
)
from steelyard.inference.bootstrap.units import Units
from steelyard.inference.influence import EVERY_ROW, Influences
from steelyard.inference.influence.placements import ABOVE, TIED, Placements
from steelyard.jit import in_threads
from steelyard.rows.column import Floats
from steelyard.summaries.ranks import Ranks
from steelyard.summaries.sorting import sort_with_order
from steelyard.summaries.walk import RankSums

# The values of `lanes` replicates, from the `first`.
Batch = Callable[[int, int], Floats]

_VALUES_A_BATCH = 1 << 21


def draw_replicates(model: Influences, key: str, units: Units, replicates: int, seed: int) -> Floats:
    rows, reads = model.rows, METRICS[key].reads
    multipliers = Multipliers.of(units.repeats, seed)
    masses = np.ones(len(rows.truth)) if rows.weights.mass is None else rows.weights.mass
    if reads == "ranks":
        batch = _of_ranks(model, key, multipliers.take(units.codes), masses)
        values_a_lane = len(model.class_masses) ** 2
    elif reads == "error_sizes":
        batch, values_a_lane = _of_sizes(model, key, multipliers.take(units.codes), masses), len(masses)
    else:
        batch, values_a_lane = _of_means(model, key, multipliers, units, masses), 1
    lanes = min(max(_VALUES_A_BATCH // values_a_lane, 1), LANES)
    firsts = range(0, replicates, lanes)
    batches = in_threads(
        lambda first: batch(first, min(lanes, replicates - first)), firsts, len(masses) * lanes
    )
    return np.concatenate(batches)


def _of_means(model: Influences, key: str, multipliers: Multipliers, units: Units, masses: Floats) -> Batch:
    columns = [np.ones(1), model.losses(key)(EVERY_ROW)]
    if key == "r2":
        centred = model.rows.truth - np.average(model.rows.truth, weights=masses)
        columns += [centred, centred**2]
    table = np.stack([np.bincount(units.codes, masses * column) for column in columns], 1, dtype=np.float64)

    def batch(first: int, lanes: int) -> Floats:
        sums = drawn_sums(multipliers, table, first, lanes)
        means = ratio(sums[1:], sums[0])
        if key == "r2":
            return 1 - ratio(means[0], np.maximum(means[2] - means[1] ** 2, 0))
        mean: Floats = means[0]
        return np.sqrt(mean) if key == "rmse" else mean

    return batch


def _of_sizes(model: Influences, key: str, multipliers: Multipliers, masses: Floats) -> Batch:
    sizes, order = sort_with_order(model.losses(key)(EVERY_ROW))
    multipliers, masses, starts = (
        multipliers.take(order),
        masses[order],
        np.array([0, len(sizes), len(sizes)]),
    )

    def batch(first: int, lanes: int) -> Floats:
        drawn = drawn_masses(multipliers, masses, first, lanes)
        return np.array([METRICS[key].formula(Ranks(sizes, starts, replicate)) for replicate in drawn])

    return batch


def _of_ranks(model: Influences, key: str, multipliers: Multipliers, masses: Floats) -> Batch:
    truth, table, classes = model.rows.truth, model.rows.models[model.name].proba, len(model.class_masses)
    template = model.evidence.ranks
    assert template is not None

    def descent(placements: Placements, positive: int) -> Descent:
        steps, kinds = np.divmod(placements.places, 3)
        scores = 2.0 * steps + (kinds != ABOVE)
        keys, order = sort_with_order(scores + 0.5 * (kinds == TIED))
        closes = np.diff(np.floor(keys), append=np.inf) > 0
        return Descent(
            multipliers.take(order), masses[order], truth[order].astype(np.int32), closes, positive
        )

    def walked(entries: Descent, first: int, lanes: int) -> RankSums:
        """Its fields are [replicate, negative class]."""
        totals = np.ones((classes, lanes))
        if key == "ks":
            totals = drawn_walk(entries, first, totals, False, False)[0]
        sizes, ordered, precisions, gap = drawn_walk(
            entries, first, totals, key == "average_precision", key == "ks"
        )
        positives = sizes[entries.positive, :, None]
        return template._replace(
            positives=positives, negatives=sizes.T, misordered=positives * sizes.T - ordered.T,
            precision_sum=precisions[:, None], gap=gap[:, None],
        )  # fmt: skip

    formula = METRICS[key].formula
    if table is None:
        only = descent(model.placements, 1)
        return lambda first, lanes: formula(walked(only, first, lanes))[:, 0]
    descents = [descent(Placements.of(table[:, code], truth == code), code) for code in range(classes)]

    def batch(first: int, lanes: int) -> Floats:
        by_class = [walked(entries, first, lanes) for entries in descents]
        fields = ("positives", "negatives", "misordered")
        stacked = {field: np.stack([getattr(sums, field) for sums in by_class], axis=1) for field in fields}
        values: Floats = formula(template._replace(**stacked))  # type: ignore[arg-type]
        return values

    return batch
