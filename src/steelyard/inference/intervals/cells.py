"""Draws of the confusion matrices that the rows leave plausible, at a cost that is linear in the classes.

A Dirichlet draw is a set of independent gamma draws, divided by a total that no metric depends on. Classes
are drawn in an order that their counts decide, so neither the labels' names nor their order changes a draw.
Every group starts from the same seed, so it gets the draws that it would get as a sample of its own.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from steelyard.formulas.counts import ratio
from steelyard.inference import corrections
from steelyard.inference.intervals.proportions import typical_weights
from steelyard.rows.column import Array, Floats
from steelyard.summaries.confusion import Confusion, Counts
from steelyard.summaries.group_axis import Numbers

# The heaviest mistakes are drawn cell by cell; the others are pooled by true and by predicted class.
_SINGLE_CELLS = 256
_VALUES_A_BATCH = 1 << 17
# Groups with two classes are drawn together, up to this many replicates in all, which fit in the cache.
_PAIRS_A_BATCH = 1 << 14
_VALUES_REMEMBERED = 1 << 21


class Draws(NamedTuple):
    """Drawn counts for some `groups`, in batches of [group, replicate, class] for the classes that occur."""

    groups: Array
    batches: Iterator[Counts]


def draw_counts(confusion: Confusion, design_effect: Numbers, replicates: Numbers, seed: int) -> list[Draws]:
    """The draws of every group, as from `design_effect` times fewer rows. Each is drawn when it is read."""
    present = np.atleast_2d(confusion.counts.actual + confusion.counts.fp) > 0
    design_effect, replicates = (np.broadcast_to(each, len(present)) for each in (design_effect, replicates))
    is_pair = present.sum(axis=1) == 2

    def of_many(group: int) -> Iterator[Counts]:
        cells = _ManyClasses(confusion.of_group(group), present[group].nonzero()[0], design_effect[group])
        rng = np.random.default_rng(seed)
        for count in _batch_sizes(replicates[group], cells.classes):
            drawn = cells.draw(rng, count)
            # A formula of the positive class finds it by its place, so a lone class of two keeps its own.
            yield Counts(*(cell * present[group] for cell in drawn)) if confusion.classes == 2 else drawn

    draws = [Draws(np.array([group]), of_many(group)) for group in np.flatnonzero(~is_pair).tolist()]
    if is_pair.any():
        (groups,) = is_pair.nonzero()
        pairs, count = (
            _TwoClasses(confusion, present & is_pair[:, None], design_effect[groups]),
            replicates[groups[0]],
        )
        step = max(_PAIRS_A_BATCH // count, 1)
        spans = (slice(start, start + step) for start in range(0, len(groups), step))
        draws += [Draws(groups[span], pairs.draw(span, count, seed)) for span in spans]
    return draws


def _batch_sizes(replicates: int, classes: int) -> list[int]:
    batch = max(_VALUES_A_BATCH // classes, 1)
    return [min(batch, replicates - done) for done in range(0, replicates, batch)]


def _rounded(values: Floats) -> Floats:
    """The values without their last digits, which depend on the rows' order and the weights' scale."""
    return values.astype(np.float32).astype(np.float64)


def _gammas(
    weight_sum: Floats, squared_weight_sum: Floats, typical: Floats, prior: Floats, design_effect: Numbers
) -> tuple[Floats, Floats]:
    """The shape and scale of the gamma with each cell's weight and variance, after `prior` typical rows."""
    # A small cell may have missed the heavy rows, so none counts as lighter than is typical.
    unit = design_effect * np.fmax(ratio(squared_weight_sum, weight_sum), typical)
    rows = weight_sum / unit + prior
    shape = _rounded(rows)
    return shape, unit * np.divide(rows, shape, where=shape > 0, out=np.zeros_like(shape))


def _signatures(counts: Counts, squared: Counts) -> Floats:
    """Six figures for each class, in the first axis, by which classes are ordered and told apart."""
    return _rounded(
        np.array(
            [
                cell / each.actual.sum(axis=-1, keepdims=True)
                for each in (counts, squared)
                for cell in each[:3]
            ]
        )
    )


class _TwoClasses:
    """The four cells of each group in which two classes occur, each cell with Jeffreys' half a row."""

    def __init__(self, confusion: Confusion, present: Array, design_effect: Floats):
        counts, squared = confusion.counts, confusion.squared_weight_counts
        own, signatures = typical_weights(confusion)[0], _signatures(counts, squared)[[0, 2, 3, 5]]
        table = np.array([counts.tp, counts.fn, squared.tp, squared.fn, own, own, *signatures])
        table = table.reshape(len(table), *present.shape)[:, present].reshape(len(table), -1, 2)
        differences = table[6:, :, 0] - table[6:, :, 1]
        self.swapped = differences[(differences != 0).argmax(axis=0), np.arange(len(design_effect))] > 0
        table[:, self.swapped] = table[:, self.swapped, ::-1]
        # Each of these is [group, hits or misses, class].
        weight_sum, squared_weight_sum, typical = table[:6].reshape(3, 2, -1, 2).swapaxes(1, 2)
        prior = 0.5 * (weight_sum.sum(axis=1, keepdims=True) > 0)
        self.shape, self.scale = _gammas(
            weight_sum, squared_weight_sum, typical, prior, design_effect[:, None, None]
        )
        self.remembered: dict[tuple[int, float, int], tuple[Floats, Any]] = {}

    def draw(self, groups: slice, replicates: int, seed: int) -> Iterator[Counts]:
        rng, shapes = np.random.default_rng(seed), self.shape[groups].reshape(-1, 4).tolist()
        states = [rng.bit_generator.state] * len(shapes)
        for count in _batch_sizes(replicates, 2):
            cells = np.empty((2, 2, len(shapes), count))
            for group, swapped in enumerate(self.swapped[groups].tolist()):
                scales = self.scale[groups][group].ravel().tolist()
                for cell, (shape, scale) in enumerate(zip(shapes[group], scales, strict=True)):
                    draws, states[group] = self._standard_gammas(rng, states[group], shape, count)
                    np.multiply(draws, scale, out=cells[cell // 2, (cell + swapped) % 2, group])
            tp, fn = np.moveaxis(cells, 1, -1)
            yield Counts(tp, fn[..., ::-1], fn, tp[..., ::-1])

    def _standard_gammas(
        self, rng: np.random.Generator, state: Any, shape: float, count: int
    ) -> tuple[Floats, Any]:
        """The draws that follow a state of the generator, and its state after them.

        Small groups have the same few counts and reach the same few states, so most draws are remembered.
        """
        key = (state["state"]["state"], shape, count)
        if (found := self.remembered.get(key)) is None:
            rng.bit_generator.state = state
            found = rng.standard_gamma(shape, count), rng.bit_generator.state
            if len(self.remembered) * count < _VALUES_REMEMBERED:
                self.remembered[key] = found
        return found


class _ManyClasses:
    """Each class's hits, misses and false alarms. A single cell is one class's miss and another's alarm."""

    def __init__(self, confusion: Confusion, present: Array, design_effect: float):
        counts, (own, rest) = confusion.counts, typical_weights(confusion)
        signatures = _signatures(counts, confusion.squared_weight_counts)[:, present]
        by_counts = np.lexsort(signatures)
        order, classes = present[by_counts], len(present)
        place = np.zeros(confusion.classes, np.intp)
        place[order] = np.arange(classes)
        truth, predicted = place[confusion.truth], place[confusion.predicted]
        single = _single_cells(truth, predicted, confusion.weight_sum, _is_unique(signatures[:, by_counts]))

        def amounts(cells: Floats) -> Floats:
            pooled = cells.copy()
            pooled[single] = 0
            return np.concatenate([*Counts.of(truth, predicted, classes, pooled)[:3], cells[single]])

        own, occurs = own[order], counts.actual[order] > 0
        typical = np.concatenate([own, rest[order], own, own[truth[single]]])
        share = min(2 / classes, 1.0)
        hit, mistake = share**corrections.HIT_PRIOR_DECAY / 2, share**corrections.MISTAKE_PRIOR_DECAY / 2
        prior = np.concatenate(
            [hit * occurs, np.full(classes, mistake), mistake * occurs, np.zeros(len(single))]
        )
        weight_sum, squared_weight_sum = amounts(confusion.weight_sum), amounts(confusion.squared_weight_sums)
        self.shape, self.scale = _gammas(weight_sum, squared_weight_sum, typical, prior, design_effect)
        self.classes = classes
        self.single = list(zip(truth[single].tolist(), predicted[single].tolist(), strict=True))

    def draw(self, rng: np.random.Generator, replicates: int) -> Counts:
        cells = rng.standard_gamma(self.shape[:, None], (len(self.shape), replicates))
        cells *= self.scale[:, None]
        tp, fp, fn, single = np.split(cells, self.classes * np.arange(1, 4))
        fp *= fn.sum(axis=0) / np.maximum(fp.sum(axis=0), 1e-300)  # Each miss is some class's false alarm.
        # No matrix product: on a busy machine, BLAS's threads take many times longer than this.
        for (actual, guess), cell in zip(self.single, single, strict=True):
            fn[actual] += cell
            fp[guess] += cell
        return Counts.from_margins(tp.T[None], fp.T[None], fn.T[None])


def _is_unique(sorted_signatures: Floats) -> Array:
    """Whether each class's signature differs from those of all the others."""
    differs = np.concatenate([[True], np.diff(sorted_signatures).any(axis=0), [True]])
    unique: Array = differs[:-1] & differs[1:]
    return unique


def _single_cells(truth: Array, predicted: Array, weight_sum: Floats, unique: Array) -> Array:
    """The heaviest mistakes between classes that their counts identify; only labels tell the others apart."""
    (cells,) = ((truth != predicted) & unique[truth] & unique[predicted]).nonzero()
    heaviest = np.lexsort([truth[cells], predicted[cells], -_rounded(weight_sum[cells] / weight_sum.sum())])
    single: Array = cells[heaviest[:_SINGLE_CELLS]]
    return single
