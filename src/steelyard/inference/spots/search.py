"""The search for the region of one or two columns in which a signal is highest.

A *signal* has two numbers for each row: a weighted excess, and its variance. A region's merit is the square
of its z statistic, less a cost for each bound that describes it. Every pair of columns is tried on a coarse
grid, whose ranges are read from running sums. The best region's bounds are then moved on the fine grid.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from steelyard.inference import corrections
from steelyard.jit import in_threads, kernel
from steelyard.rows.column import Array, Floats
from steelyard.rows.features import Feature

# The coarse grid is finer in the tails, where small spots lie.
_COARSE_SHARES = np.array([2, 5, 10, 17, 25, 33, 42, 50, 58, 67, 75, 83, 90, 95, 98]) / 100


class Range(NamedTuple):
    """The rows whose code of one feature is at least `start` and below `stop`."""

    feature: Feature
    start: int
    stop: int

    def holds(self, rows: Array | slice = slice(None)) -> Array:
        codes = self.feature.codes[rows]
        return np.asarray((codes >= self.start) & (codes < self.stop))

    def sums(self, table: Floats) -> Floats:
        """The sums over this range, read from running sums over the feature's codes."""
        return np.asarray(table[self.stop] - table[self.start])


Region = Sequence[Range]


def members(region: Region, rows: Array | slice = slice(None)) -> Array:
    """Whether each of these rows lies in the region."""
    return np.asarray(np.logical_and.reduce([each.holds(rows) for each in region]))


class _Axis(NamedTuple):
    """One feature on the coarse grid: each row's cell, the first code of each cell, and the ranges to try."""

    cells: Array
    firsts: Array
    starts: Array
    stops: Array
    costs: Floats

    @classmethod
    def of(cls, feature: Feature, rows: Array) -> "_Axis":
        cuts = np.arange(feature.bins)
        if len(feature.edges) > len(_COARSE_SHARES):
            nearest = np.abs(feature.reached - _COARSE_SHARES[:, None]).argmin(axis=1)
            cuts = np.append(0, np.unique(nearest) + 1)
        firsts = np.append(cuts, np.arange(feature.bins, feature.size + 1))
        cell_of = (firsts.searchsorted(np.arange(feature.size), "right") - 1).astype(np.uint8)
        starts, stops = np.triu_indices(len(cuts) + 1, 1)
        labels = len(cuts) + np.arange(len(feature.labels))
        bounds = np.append((starts > 0) * 1.0 + (stops < len(cuts)), np.ones(len(labels)))
        starts, stops = np.append(starts, labels), np.append(stops, labels + 1)
        costs = corrections.SPOT_BOUND_COST * bounds
        return cls(cell_of.take(feature.codes.take(rows)), firsts, starts, stops, costs)

    @classmethod
    def everywhere(cls, length: int) -> "_Axis":
        """An axis with one cell. Paired with it, a feature is searched alone."""
        return cls(np.zeros(length, np.uint8), np.arange(2), np.array([0]), np.array([1]), np.zeros(1))


class Search:
    """A search over these features, on the given rows alone."""

    def __init__(self, features: Sequence[Feature], rows: Array) -> None:
        self._features, self._rows = features, rows
        self._axes = [_Axis.of(feature, rows) for feature in features] + [_Axis.everywhere(len(rows))]
        names = [*(feature.name for feature in features), None]
        self._pairs = [(a, b) for a, b in combinations(range(len(names)), 2) if names[a] != names[b]]

    @property
    def cells(self) -> list[Array]:
        """For each feature, the cell of each row on the coarse grid."""
        return [axis.cells for axis in self._axes[:-1]]

    def regions(self, signals: Sequence[Floats], guides: Sequence[Floats], count: float) -> Iterator[Region]:
        """The best region of any signal, then the best without its rows, and so on. It changes the signals.

        Bounds are refined on each signal's guide, which is changed too and may be the signal itself.
        `count` is how many rows the lines stand for. Taking a region's excess away seldom raises another's
        merit, so a pair of columns is tried again only when its old merit is the highest.
        """
        priors = [corrections.SPOT_PRIOR_ROWS * signal[:, 1].sum() / count for signal in signals]

        def tried(
            job: tuple[int, int, int], turn: int = 0
        ) -> tuple[float, tuple[int, int, int], int, int, int]:
            signal, a, b = job
            one, other = self._axes[a], self._axes[b]
            table = _running_sums(one.cells, other.cells, len(one.firsts), len(other.firsts), signals[signal])
            merit, first, second = _best_box(table, one[2:], other[2:], priors[signal])
            return -merit, job, turn, first, second

        jobs = [(signal, *pair) for signal, prior in enumerate(priors) if prior > 0 for pair in self._pairs]
        queue, turn = sorted(in_threads(tried, jobs, len(self._rows))), 0
        while queue and queue[0][0] < 0:
            _, job, when, *choices = queue[0]
            if when < turn:
                heapq.heapreplace(queue, tried(job, turn))
                continue
            coarse = [
                Range(
                    self._features[at], *(int(axis.firsts[end[choice]]) for end in (axis.starts, axis.stops))
                )
                for at, choice in zip(job[1:], choices, strict=True)
                if at < len(self._features)
                for axis in [self._axes[at]]
            ]
            region = self._refined(coarse, guides[job[0]], priors[job[0]])
            yield region
            inside, turn = np.flatnonzero(members(region, self._rows)), turn + 1
            for signal in (*signals, *guides):
                signal[inside] = 0

    def _refined(self, coarse: Region, signal: Floats, prior: float) -> Region:
        """The region with its bounds on the fine grid, and without a column that adds too little."""

        def table(own: Range, given: Range | None = None) -> Floats:
            among = slice(None) if given is None else np.flatnonzero(given.holds(self._rows))
            sums = sums_by_cell(own.feature.codes[self._rows[among]], signal[among])
            return np.pad(sums.cumsum(axis=0), ((1, 0), (0, 0)))

        def merit(sums: Floats) -> float:
            return float(sums[0] * abs(sums[0]) / (sums[1] + prior))

        tables = [table(each) for each in coarse]
        alone = [_best_range(each, own, prior) for each, own in zip(coarse, tables, strict=True)]
        at = int(np.argmax([merit(each.sums(own)) for each, own in zip(alone, tables, strict=True)]))
        if len(coarse) == 1:
            return alone
        first, second = coarse
        for _ in range(2):
            first = _best_range(first, table(first, second), prior)
            second = _best_range(second, joint := table(second, first), prior)
        both, single = second.sums(joint), alone[at].sums(tables[at])
        cost = corrections.SPOT_SECOND_COLUMN_COST
        adds_enough = merit(both) > (1 + corrections.SPOT_SECOND_COLUMN_GAIN) * merit(single) + cost
        # A second column may only mark the worst part of a region, which would then be told in pieces.
        rest = (first, second)[at].sums(tables[at]) - both
        is_a_piece = (
            merit(rest) > cost and rest[0] * both[1] > corrections.SPOT_LEAST_REST * both[0] * rest[1]
        )
        return [first, second] if adds_enough and not is_a_piece else [alone[at]]


def _best_range(own: Range, table: Floats, prior: float) -> Range:
    """The best range of one feature, from running sums by its codes. A category stays as it is."""
    feature = own.feature
    if own.start >= feature.bins:
        return own
    costs = np.pad(2 * corrections.SPOT_BOUND_COST + corrections.SPOT_DIGIT_COST * feature.digits, 1)
    return Range(feature, *_best_bounds(table, costs, prior))


@kernel
def _best_bounds(table: Floats, costs: Floats, prior: float) -> tuple[int, int]:
    """The start and the stop with the highest merit, from running sums and the cost of a bound at each."""
    best, bounds = -np.inf, (0, 1)
    for start in range(len(costs)):
        for stop in range(start + 1, len(costs)):
            excess, variance = table[stop, 0] - table[start, 0], table[stop, 1] - table[start, 1]
            merit = excess * abs(excess) / (variance + prior) - costs[start] - costs[stop]
            if merit > best:
                best, bounds = merit, (start, stop)
    return bounds


@kernel
def sums_by_cell(cells: Array, signal: Floats) -> Floats:
    """The signal's sums over the rows that have each value of a byte."""
    table = np.zeros((256, 2))
    for row in range(len(cells)):
        table[cells[row], 0] += signal[row, 0]
        table[cells[row], 1] += signal[row, 1]
    return table


@kernel
def _running_sums(first: Array, second: Array, height: int, width: int, signal: Floats) -> Floats:
    """At [i, j], the signal's sums over the rows whose cells are below i and below j."""
    flat = np.zeros(height * width * 2)
    for row in range(len(first)):
        at = np.uint64(2 * ((first[row] + 1) * width + second[row] + 1))
        excess, variance = flat[at] + signal[row, 0], flat[at + np.uint64(1)] + signal[row, 1]
        flat[at], flat[at + np.uint64(1)] = excess, variance
    table = flat.reshape(height, width, 2)
    for part in range(2):
        for i in range(1, height):
            along = 0.0
            for j in range(1, width):
                along += table[i, j, part]
                table[i, j, part] = along + table[i - 1, j, part]
    return table


@kernel
def _best_box(
    table: Floats, first: tuple[Array, ...], second: tuple[Array, ...], prior: float
) -> tuple[float, int, int]:
    """The highest merit of any two ranges, and which they are. Each axis gives starts, stops and costs."""
    best, best_first, best_second = 0.0, 0, 0
    excesses, variances = np.empty(table.shape[1]), np.empty(table.shape[1])
    starts, stops, costs = second[0].astype(np.uint64), second[1].astype(np.uint64), second[2]
    for i in range(len(first[0])):
        top, bottom, cost = first[0][i], first[1][i], first[2][i]
        for j in range(len(excesses)):
            excesses[j] = table[bottom, j, 0] - table[top, j, 0]
            variances[j] = table[bottom, j, 1] - table[top, j, 1]
        for j in range(len(starts)):
            excess = excesses[stops[j]] - excesses[starts[j]]
            variance = variances[stops[j]] - variances[starts[j]] + prior
            if excess * abs(excess) > (best + cost + costs[j]) * variance:
                best, best_first, best_second = excess * excess / variance - cost - costs[j], i, j
    return best, best_first, best_second
