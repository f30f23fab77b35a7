"""Arrays of labels to small whole numbers, in one pass and without sorting the rows."""

from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from steelyard.jit import LONG_BLOCK, in_blocks, kernel
from steelyard.rows.column import Array, Column, Label
from steelyard.rows.numbers import for_kernels


def code_type(count: int) -> type[np.integer[Any]]:
    """The type for `count` codes. There are only two, since each type compiles every kernel once more."""
    return np.uint8 if count <= 256 else np.int32


# The labels seen are kept as the bits of one integer, in which bit k stands for the label k - 1. One further
# bit marks any other label that fits in a byte, and one marks a label that does not.
_OTHER_BYTE, _NO_BYTE = 61, 62
_LABEL_TYPES: dict[str, Any] = {"b": bool, "i": int, "u": int, "f": float}
_FIRST_CAPACITY = 1024
# Strided values are copied, so that the loop vectorises; this many at a time stay in the processor's cache.
_COPIED_BLOCK = 1 << 15


@kernel
def _narrow(values: Array, narrow: Array) -> int:
    """Copy the values into bytes, and return the bits of those seen. Having no branch, it vectorises."""
    seen = 0
    for row in range(len(values)):
        value = values[row]
        byte = np.int64(value if (value >= -128) & (value <= 127) else 0)
        narrow[row] = byte
        bit = min(np.uint64(byte + 1), np.uint64(_OTHER_BYTE))
        seen |= 1 << (np.int64(bit) if byte == value else _NO_BYTE)  # type: ignore[assignment]
    return seen


def _as_bytes(values: Array) -> tuple[Array, dict[int, Label]] | None:
    """Factorize with each value's byte as its code, or give None unless all are whole and -128 to 127."""
    codes = np.empty(len(values), np.uint8)
    block = LONG_BLOCK if values.flags.c_contiguous else _COPIED_BLOCK
    parts = in_blocks(
        lambda rows: _narrow(np.ascontiguousarray(values[rows]), codes[rows]), len(codes), block
    )
    seen = reduce(or_, parts)
    if seen >> _NO_BYTE:
        return None
    if seen >> _OTHER_BYTE:
        found = np.flatnonzero(_present(codes, 256)).astype(np.int8).tolist()
    else:
        found = [bit - 1 for bit in range(seen.bit_length()) if seen >> bit & 1]
    return codes, {value & 255: _LABEL_TYPES[values.dtype.kind](value) for value in found}


@kernel
def _present(codes: Array, count: int) -> Array:
    """Which of `count` codes occur."""
    seen = np.zeros(count, np.bool_)
    for code in codes:
        seen[code] = True
    return seen


@kernel
def _hash_rows(words: Array, codes: Array, slots: Array, firsts: Array) -> int:
    """Number the distinct rows as they appear. Returns their count, or -1 once `firsts` is full."""
    # Unsigned indices spare a test for negative ones at every read.
    mask, width, count = np.uint64(len(slots) - 1), words.shape[1], 0
    for row in range(len(words)):
        digest = np.uint64(0)
        for word in range(width):
            digest = (digest ^ np.uint64(words[row, word])) * np.uint64(0x9E3779B97F4A7C15)
        slot = digest >> np.uint64(32) & mask
        while slots[slot] >= 0:
            first, differences = np.uint64(firsts[np.uint32(slots[slot])]), 0
            for word in range(width):
                differences |= words[row, word] ^ words[first, word]
            if not differences:
                break
            slot = (slot + np.uint64(1)) & mask
        if slots[slot] < 0:
            if count == len(firsts):
                return -1
            slots[slot], firsts[count] = count, row
            count += 1
        codes[row] = slots[slot]
    return count


def _hashed(values: Array, capacity: int) -> tuple[Array, Array] | None:
    """Each row's code and each code's first row, or None where there are more codes than `capacity`."""
    whole_words = values if values.itemsize % 4 == 0 and values.itemsize else _widened(values)
    words = np.ascontiguousarray(whole_words).view(np.uint32).reshape(len(values), whole_words.itemsize // 4)
    codes, firsts = np.empty(len(values), np.int32), np.empty(capacity, np.int64)
    count = _hash_rows(words, codes, np.full(4 * capacity, -1, np.int32), firsts)
    return None if count < 0 else (codes, firsts[:count])


def hash_codes(values: Array) -> tuple[Array, Array]:
    """Codes and distinct values of any array whose items have a fixed width, by their bytes."""
    capacity = _FIRST_CAPACITY
    while not (hashed := _hashed(values, capacity)):
        capacity *= 16
    return hashed[0], values[hashed[1]]


def shared_objects(objects: Array) -> tuple[Array, Array] | None:
    """Codes into the few objects that all rows point to, as parsed labels mostly do; None if they are many.

    Only addresses are read, so two of the objects may still be equal.
    """
    hashed = _hashed(np.frombuffer(np.ascontiguousarray(objects).data, np.uintp), _FIRST_CAPACITY)
    return hashed and (hashed[0], objects[hashed[1]])


def _widened(values: Array) -> Array:
    """The same values in items whose size is a multiple of four bytes, which is what the hash reads."""
    kind = values.dtype.kind
    return values.astype(f"{kind}{values.itemsize // 4 * 4 + 4}")


def factorize(column: Column) -> tuple[Array, dict[int, Label]]:
    """A code for each row, and the label of each code that occurs."""
    values, categories = column.values, column.categories
    if categories is not None:
        if len(categories) <= 128 and (small := _as_bytes(values)):
            return small[0], {code: categories[code] for code in small[1]}
        codes = values.astype(code_type(len(categories)), copy=False)
        used = np.flatnonzero(_present(codes, len(categories))).tolist()
        return codes, {code: categories[code] for code in used}
    values = for_kernels(values)
    if small := _as_bytes(values):
        return small
    codes, distinct = hash_codes(values)
    return codes, dict(enumerate(distinct.tolist()))


@kernel
def _look_up(table: Array, codes: Array, found: Array) -> None:
    for row in range(len(codes)):
        found[row] = table[np.uint32(codes[row])]


def recode(
    codes: Array, labels: dict[int, Label], code_of: dict[Label, int], classes: int | None = None
) -> Array:
    """Turn the codes that `factorize` gave into those of a shared list of labels, or of fewer `classes`."""
    width = code_type(len(code_of) if classes is None else classes)
    wanted = [code_of[label] for label in labels.values()]
    if wanted == list(labels):
        return codes.astype(width, copy=False)
    table = np.zeros(max(labels) + 1, width)
    table[list(labels)] = wanted
    found = np.empty(len(codes), width)
    in_blocks(lambda rows: _look_up(table, codes[rows], found[rows]), len(codes))
    return found
