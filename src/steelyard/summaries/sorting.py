"""Sorting with `np.sort`, which is vectorised, where `argsort` and Numba's sort are several times slower."""

from itertools import pairwise

import numpy as np

from steelyard.jit import in_blocks, in_threads, kernel
from steelyard.rows.column import Array, Floats

# Insertion sort is used for up to this many values whose keys are equal.
_SHORT_RUN = 64


@kernel
def class_starts(codes: Array, classes: int) -> Array:
    """Where each class begins, and the last one ends, once rows are grouped by class."""
    starts = np.zeros(classes + 1, np.int64)
    if classes == 2:  # A plain sum vectorises.
        positives = 0
        for code in codes:
            positives += code
        starts[1], starts[2] = len(codes) - positives, len(codes)
        return starts
    for code in codes:
        starts[code + 1] += 1
    for code in range(classes):
        starts[code + 1] += starts[code]
    return starts


@kernel
def _group(values: Array, codes: Array, starts: Array, out: Array) -> None:
    """Copy the values class by class. Adding zero makes -0.0 and 0.0 one value."""
    if len(starts) == 3:  # Two cursors stay in registers.
        negative, positive = 0, starts[1]
        for row in range(len(values)):
            code = np.int64(codes[row])
            out[np.uint64(negative + (-code & (positive - negative)))] = values[row] + 0
            positive += code
            negative += 1 - code  # type: ignore[assignment]
        return
    cursors = starts.copy()
    for row in range(len(values)):
        out[cursors[codes[row]]] = values[row] + 0
        cursors[codes[row]] += 1


@kernel
def _trend(values: Array) -> int:
    """1 where the values never fall, -1 where they never rise, and else 0, which is soon found."""
    rises = falls = 0
    for start in range(1, len(values), 1024):
        for row in range(start, min(start + 1024, len(values))):
            before, here = values[np.uint64(row - 1)], values[np.uint64(row)]
            rises += here > before
            falls += here < before
        if rises and falls:
            return 0
    return -1 if falls else 1


def _sort(run: Array) -> None:
    trend = _trend(run)
    if trend == 0:
        run.sort()
    elif trend < 0:
        run[:] = run[::-1]


def _sort_classes(values: Array, starts: Array) -> None:
    in_threads(_sort, [values[start:stop] for start, stop in pairwise(starts.tolist())], len(values))


def sort_by_class(values: Array, codes: Array, starts: Array) -> Floats:
    """The values as float64, class by class and rising within each."""
    rising = np.empty(len(values))  # NumPy asks for huge pages; a kernel's own arrays fault more often.
    _group(values, codes, starts, rising)
    _sort_classes(rising, starts)
    return rising


@kernel
def sort_key(value: float) -> np.int64:
    """A whole number that sorts as the float does."""
    bits = np.float64(value + 0.0).view(np.int64)
    return bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)


@kernel
def from_key(key: np.int64) -> float:
    return float(np.int64(key ^ ((key >> 63) & 0x7FFFFFFFFFFFFFFF)).view(np.float64))


@kernel
def _pack(values: Array, codes: Array | None, starts: Array, index_bits: int, buffers: Floats) -> None:
    """Fill `buffers[1]`, class by class, with keys: as much of each value as fits above its index."""
    lowest, highest = sort_key(np.inf), sort_key(-np.inf)
    for row in range(len(values)):
        lowest, highest = min(lowest, sort_key(values[row])), max(highest, sort_key(values[row]))
    lost = np.uint64(0)
    while np.uint64(highest - lowest) >> lost >> np.uint64(63 - index_bits):
        lost += np.uint64(1)
    keys = buffers[1 if codes is None else 0].view(np.int64)
    for row in range(len(values)):
        keys[row] = np.int64(np.uint64(sort_key(values[row]) - lowest) >> lost) << index_bits | row
    if codes is not None:
        _group(keys, codes, starts, buffers[1].view(np.int64))


@kernel
def _fetch(keys: Array, index_bits: int, source: Array, out: Floats) -> None:
    for row in range(len(keys)):
        out[row] = source[np.uint64(keys[row] & ((1 << index_bits) - 1))] + 0.0


def _fetched(keys: Array, index_bits: int, source: Array, out: Floats) -> Floats:
    """The source's value at each key's index. `out` may be the keys' own memory."""
    in_blocks(lambda rows: _fetch(keys[rows], index_bits, source, out[rows]), len(keys))
    return out


@kernel
def _sort_near_ties(keys: Array, index_bits: int, starts: Array, values: Floats, row: int) -> tuple[int, int]:
    """From `row` on, sort each short run that packing made equal. Stops at a long one, and returns it."""
    for code in range(len(starts) - 1):
        first, end = starts[code], starts[code + 1]
        row = max(row, first + 1)
        while row < end:
            if values[np.uint64(row)] >= values[np.uint64(row - 1)]:
                row += 1
                continue
            head, start, stop = keys[row] >> index_bits, row - 1, row + 1
            while start > first and keys[start - 1] >> index_bits == head:
                start -= 1
            while stop < end and keys[stop] >> index_bits == head:
                stop += 1
            if stop - start > _SHORT_RUN:
                return start, stop
            for later in range(row, stop):
                while later > start and values[later] < values[later - 1]:
                    values[later], values[later - 1] = values[later - 1], values[later]
                    keys[later], keys[later - 1] = keys[later - 1], keys[later]
                    later -= 1
            row = stop
    return 0, 0


def _sort_keys(values: Array, codes: Array | None, starts: Array) -> tuple[Floats, Array, int]:
    """The sorted values, and keys with the index of each in their lowest bits."""
    index_bits = len(values).bit_length() or 1
    buffers = np.empty(
        (2, len(values))
    )  # Touching fresh memory costs as much as sorting it, so this is reused.
    _pack(values, codes, starts, index_bits, buffers)
    keys = buffers[1].view(np.int64)
    _sort_classes(keys, starts)
    rising = _fetched(keys, index_bits, values, buffers[0])
    start, stop = _sort_near_ties(keys, index_bits, starts, rising, 0)
    while stop:
        rising[start:stop], within = sort_with_order(rising[start:stop])
        keys[start:stop] = keys[start:stop][within]
        start, stop = _sort_near_ties(keys, index_bits, starts, rising, stop)
    return rising, keys, index_bits


def sort_with_order(values: Floats) -> tuple[Floats, Array]:
    """The values in rising order, and the index that each had."""
    rising, keys, index_bits = _sort_keys(values, None, np.array([0, len(values)]))
    keys &= (1 << index_bits) - 1
    return rising, keys


def sort_with_weights(
    values: Array, codes: Array | None, starts: Array, weight_sum: Floats, squared_weight_sum: Floats | None
) -> tuple[Floats, Floats, Floats | None]:
    """Sort as `sort_by_class` does, and carry the weights along. Without `codes` there is one class."""
    rising, keys, index_bits = _sort_keys(values, codes, starts)
    squared_weight_sums = (
        None
        if squared_weight_sum is None
        else _fetched(keys, index_bits, squared_weight_sum, np.empty(len(keys)))
    )
    return rising, _fetched(keys, index_bits, weight_sum, keys.view(np.float64)), squared_weight_sums
