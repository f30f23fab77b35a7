"""Arrays of labels to small whole numbers, in one pass and without sorting the rows."""

from typing import Any

import numpy as np

from steelyard.jit import kernel
from steelyard.rows.column import Array, Column, Label


def code_type(count: int) -> type[np.integer[Any]]:
    """Codes come in two widths only, since each width compiles every kernel once more."""
    return np.uint8 if count <= 256 else np.int32


@kernel
def _narrow(values: Array, narrow: Array) -> bool:
    """Copy into signed bytes, and say whether every value fitted."""
    fitted = True
    for row in range(len(values)):
        value = values[row]
        narrow[row] = value if -128 <= value <= 127 else 0
        fitted &= narrow[row] == value
    return fitted


@kernel
def _present(codes: Array, count: int) -> Array:
    seen = np.zeros(count, np.bool_)
    for code in codes:
        seen[code] = True
    return seen


@kernel
def _hash_rows(words: Array, codes: Array, slots: Array, firsts: Array) -> int:
    """Number the distinct rows as they appear. Returns their count, or -1 once `firsts` is full."""
    mask, count = len(slots) - 1, 0
    for row in range(len(words)):
        digest = np.uint64(0)
        for word in range(words.shape[1]):
            digest = (digest ^ np.uint64(words[row, word])) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(digest >> np.uint64(32)) & mask
        while slots[slot] >= 0:
            first, same = firsts[slots[slot]], True
            for word in range(words.shape[1]):
                same &= words[row, word] == words[first, word]
            if same:
                break
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            if count == len(firsts):
                return -1
            slots[slot], firsts[count] = count, row
            count += 1
        codes[row] = slots[slot]
    return count


def hash_codes(values: Array) -> tuple[Array, Array]:
    """Codes and distinct values of any array whose items have a fixed width, by their bytes."""
    whole_words = values if values.itemsize % 4 == 0 and values.itemsize else _widened(values)
    words = np.ascontiguousarray(whole_words).view(np.uint32).reshape(len(values), whole_words.itemsize // 4)
    codes, room = np.empty(len(values), np.int32), 1024
    while True:
        firsts = np.empty(room, np.int64)
        count = _hash_rows(words, codes, np.full(4 * room, -1, np.int32), firsts)
        if count >= 0:
            return codes, values[firsts[:count]]
        room *= 16


def _widened(values: Array) -> Array:
    kind = values.dtype.kind
    return values.astype(f"{kind}{values.itemsize // 4 * 4 + 4}")


def factorize(column: Column) -> tuple[Array, dict[int, Label]]:
    """A code for each row, and the label of each code that occurs."""
    values = column.values
    if column.categories is not None:
        codes = values.astype(code_type(len(column.categories)), copy=False)
        used = np.flatnonzero(_present(codes, len(column.categories))).tolist()
        return codes, {code: column.categories[code] for code in used}
    if values.dtype.kind == "f" and values.itemsize not in (4, 8):
        values = values.astype(np.float64)
    narrow = np.empty(len(values), np.int8)
    if _narrow(values, narrow):
        codes = narrow.view(np.uint8)
        used_codes = np.flatnonzero(_present(codes, 256))
        labels = used_codes.astype(np.int8).astype(values.dtype)
        return codes, dict(zip(used_codes.tolist(), labels.tolist(), strict=True))
    codes, distinct = hash_codes(values)
    return codes, dict(enumerate(distinct.tolist()))


@kernel
def _look_up(table: Array, codes: Array) -> Array:
    found = np.empty(len(codes), table.dtype)
    for row in range(len(codes)):
        found[row] = table[codes[row]]
    return found


def recode(codes: Array, labels: dict[int, Label], code_of: dict[Label, int]) -> Array:
    """Turn the codes that `factorize` gave into those of a shared list of labels."""
    width = code_type(len(code_of))
    wanted = [code_of[label] for label in labels.values()]
    if wanted == list(labels):
        return codes.astype(width, copy=False)
    table = np.zeros(max(labels) + 1, width)
    table[list(labels)] = wanted
    return _look_up(table, codes)
