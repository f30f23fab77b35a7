"""Confusion matrices that the rows leave plausible, at a cost that is linear in the classes.

A Dirichlet draw is a set of independent gamma draws, and no metric minds their total. Classes are drawn in an
order that their counts decide, so neither the labels' names nor their order changes a draw.
"""

from collections.abc import Iterator

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference.intervals.proportions import typical_weights
from steelyard.rows.column import Array, Floats
from steelyard.summaries.confusion import Confusion, Counts

# The heaviest mistakes are drawn cell by cell; the others are pooled by true and by predicted class.
_SINGLE_CELLS = 256
_VALUES_A_BATCH = 1 << 17


def draw_counts(confusion: Confusion, design_effect: float, replicates: int, seed: int) -> Iterator[Counts]:
    """Batches of [replicate, class] for the classes that occur, as from `design_effect` times fewer rows."""
    counts = confusion.counts
    (present,) = (counts.actual + counts.fp).nonzero()
    cells = (_Pair if len(present) == 2 else _Many)(confusion, present, design_effect)
    rng = np.random.default_rng(seed)
    batch = max(_VALUES_A_BATCH // len(present), 1)
    for done in range(0, replicates, batch):
        yield cells.draw(rng, min(batch, replicates - done))


def _rounded(values: Floats) -> Floats:
    """Without the last digits, which depend on the order of the rows and the scale of the weights."""
    return values.astype(np.float32).astype(np.float64)


class _Gammas:
    """For each cell, the gamma with its mass and variance, after `prior` typical rows are added to it."""

    def __init__(
        self,
        weight_sum: Floats,
        squared_weight_sum: Floats,
        typical: Floats,
        prior: Floats,
        design_effect: float,
    ):
        # A small cell may have missed the heavy rows, so none counts as lighter than is typical.
        unit = design_effect * np.fmax(ratio(squared_weight_sum, weight_sum), typical)
        rows = weight_sum / unit + prior
        self.shape = _rounded(rows)[:, None]
        unrounded = np.divide(rows[:, None], self.shape, where=self.shape > 0, out=self.shape * 0)
        self.scale = unit[:, None] * unrounded

    def draw(self, rng: np.random.Generator, replicates: int) -> Floats:
        draws = rng.standard_gamma(self.shape, (len(self.shape), replicates))
        draws *= self.scale
        return draws


def _weighed(confusion: Confusion) -> tuple[Counts, Floats, Floats]:
    """The counts of squared weights, and the typical weight within each class and outside it."""
    if confusion.squared_weight_sum is None:
        ones = np.ones(confusion.classes)
        return confusion.counts, ones, ones
    return confusion.squared_weight_counts, *typical_weights(confusion)


class _Pair:
    """Two classes: four cells, each with Jeffreys' half a row."""

    def __init__(self, confusion: Confusion, present: Array, design_effect: float):
        counts, (squared_weight_sums, own, _) = confusion.counts, _weighed(confusion)
        table = np.array([counts.tp, counts.fn, squared_weight_sums.tp, squared_weight_sums.fn, own, own])[
            :, present
        ]
        first, second = _signatures(table[:4], confusion).T.tolist()
        self.order = slice(None, None, 1 if first <= second else -1)
        table = table[:, self.order]
        weight_sum, squared_weight_sum, typical = table.reshape(3, 4)
        prior = 0.5 * (table[[0, 0]] + table[1] > 0).ravel()
        self.gammas = _Gammas(weight_sum, squared_weight_sum, typical, prior, design_effect)

    def draw(self, rng: np.random.Generator, replicates: int) -> Counts:
        tp, fn = self.gammas.draw(rng, replicates).reshape(2, 2, replicates)[:, self.order]
        return Counts(tp.T, fn[::-1].T, fn.T, tp[::-1].T)


def _signatures(table: Floats, confusion: Confusion) -> Floats:
    """A column a class, to sort and compare by: from rows of masses, then as many of squares."""
    totals = np.repeat([confusion.weight_sum.sum(), confusion.squared_weight_sums.sum()], len(table) // 2)
    return _rounded(table / totals[:, None])


class _Many:
    """Each class's hits, misses and false alarms. A single cell is one class's miss and another's alarm."""

    def __init__(self, confusion: Confusion, present: Array, design_effect: float):
        counts, (squared_weight_sums, own, rest) = confusion.counts, _weighed(confusion)
        signatures = _signatures(np.array([*counts[:3], *squared_weight_sums[:3]])[:, present], confusion)
        by_counts = np.lexsort(signatures)
        order, classes = present[by_counts], len(present)
        place = np.zeros(confusion.classes, np.intp)
        place[order] = np.arange(classes)
        truth, predicted = place[confusion.truth], place[confusion.predicted]
        single = _single_cells(
            truth, predicted, confusion.weight_sum, _stands_alone(signatures[:, by_counts])
        )

        def amounts(cells: Floats) -> Floats:
            pooled = cells.copy()
            pooled[single] = 0
            return np.concatenate([*Counts.of(truth, predicted, classes, pooled)[:3], cells[single]])

        own, occurs = own[order], counts.actual[order] > 0
        typical = np.concatenate([own, rest[order], own, own[truth[single]]])
        hit, mistake = _priors(classes)
        prior = np.concatenate(
            [hit * occurs, np.full(classes, mistake), mistake * occurs, np.zeros(len(single))]
        )
        self.gammas = _Gammas(
            amounts(confusion.weight_sum),
            amounts(confusion.squared_weight_sums),
            typical,
            prior,
            design_effect,
        )
        self.classes = classes
        self.single = list(zip(truth[single].tolist(), predicted[single].tolist(), strict=True))

    def draw(self, rng: np.random.Generator, replicates: int) -> Counts:
        tp, fp, fn, single = np.split(self.gammas.draw(rng, replicates), self.classes * np.arange(1, 4))
        fp *= fn.sum(axis=0) / np.maximum(fp.sum(axis=0), 1e-300)  # Each miss is some class's false alarm.
        # No matrix product: on a busy machine, BLAS's threads take many times longer than this.
        for (actual, guess), cell in zip(self.single, single, strict=True):
            fn[actual] += cell
            fp[guess] += cell
        return Counts.from_margins(tp.T, fp.T, fn.T)


def _priors(classes: int) -> tuple[float, float]:
    """The rows added to each class's hits, and to its mistakes of either kind: ½ with two classes.

    They must shrink with the classes, since their pull on an average does not cancel as noise does.
    """
    share = min(2 / classes, 1.0)
    return share / 2, share**0.75 / 2


def _stands_alone(sorted_signatures: Floats) -> Array:
    differs = np.pad(np.diff(sorted_signatures).any(axis=0), 1, constant_values=True)
    alone: Array = differs[:-1] & differs[1:]
    return alone


def _single_cells(truth: Array, predicted: Array, weight_sum: Floats, alone: Array) -> Array:
    """The heaviest mistakes between classes that their counts identify; only labels tell the others apart."""
    (cells,) = ((truth != predicted) & alone[truth] & alone[predicted]).nonzero()
    heaviest = np.lexsort([truth[cells], predicted[cells], -_rounded(weight_sum[cells] / weight_sum.sum())])
    single: Array = cells[heaviest[:_SINGLE_CELLS]]
    return single
