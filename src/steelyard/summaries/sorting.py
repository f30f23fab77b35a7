"""Sorting with `np.sort`, which is vectorised, where `argsort` and Numba's sort are several times slower."""

import numpy as np

from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats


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
def grouped(values: Array, codes: Array, starts: Array) -> Floats:
    """The values as float64, class by class. Adding zero makes -0.0 and 0.0 one value."""
    out = np.empty(len(values))
    if len(starts) == 3:  # Two cursors stay in registers.
        negative, positive = 0, starts[1]
        for row in range(len(values)):
            code = int(codes[row])
            out[negative + code * (positive - negative)] = values[row] + 0.0
            positive += code
            negative += 1 - code
        return out
    cursors = starts.copy()
    for row in range(len(values)):
        out[cursors[codes[row]]] = values[row] + 0.0
        cursors[codes[row]] += 1
    return out


@kernel
def _packed(bits: Array, index_bits: int) -> tuple[Array, int]:
    """Keys that sort as the floats with these bits do, with each one's index in its lowest bits."""
    keys = np.empty(len(bits), np.uint64)
    lowest, highest = np.uint64(0xFFFFFFFFFFFFFFFF), np.uint64(0)
    for row in range(len(bits)):
        key = np.uint64(bits[row] ^ ((bits[row] >> 63) | np.int64(-(2**63))))
        keys[row] = key
        lowest, highest = min(lowest, key), max(highest, key)
    lost = 0
    while (highest - lowest) >> np.uint64(lost) >> np.uint64(64 - index_bits):
        lost += 1
    for row in range(len(bits)):
        keys[row] = (keys[row] - lowest) >> np.uint64(lost) << np.uint64(index_bits) | np.uint64(row)
    return keys, lost


@kernel
def _mend(keys: Array, index_bits: int, values: Floats, order: Array) -> list[tuple[int, int]]:
    """Sort each short run that packing made equal, and return the long ones that are out of order."""
    unsorted = [(0, 0)][:0]
    row = 1
    while row < len(keys):
        if values[row] >= values[row - 1]:
            row += 1
            continue
        head = keys[row] >> np.uint64(index_bits)
        start, stop = row - 1, row + 1
        while start > 0 and keys[start - 1] >> np.uint64(index_bits) == head:
            start -= 1
        while stop < len(keys) and keys[stop] >> np.uint64(index_bits) == head:
            stop += 1
        if stop - start > 64:
            unsorted.append((start, stop))
        else:
            for later in range(row, stop):
                while later > start and values[later] < values[later - 1]:
                    values[later], values[later - 1] = values[later - 1], values[later]
                    order[later], order[later - 1] = order[later - 1], order[later]
                    later -= 1
        row = stop
    return unsorted


def sort_with_order(values: Floats) -> tuple[Floats, Array]:
    """The contiguous values in rising order, and the index that each had."""
    index_bits = max(len(values).bit_length(), 1)
    keys, lost = _packed(values.view(np.int64), index_bits)
    keys.sort()
    order = (keys & np.uint64((1 << index_bits) - 1)).view(np.int64)
    rising = values.take(order)
    if lost:
        for start, stop in _mend(keys, index_bits, rising, order):
            rising[start:stop], within = sort_with_order(rising[start:stop])
            order[start:stop] = order[start:stop][within]
    return rising, order
