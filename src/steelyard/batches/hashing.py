"""Hashes that are the same in every batch, on every machine and in every release."""

from collections.abc import Iterable, Sequence

import numpy as np

from steelyard.batches.categories import with_used_categories
from steelyard.jit import kernel
from steelyard.rows.column import Array, Column, Label

# Up to this many clusters are counted exactly. The lowest hashes of more give their number within 0.5%.
MOST_COUNTED = 1 << 18
_BITS = 63


def _mixed(words: Array) -> Array:
    """The last steps of Steele, Lea and Flood's SplitMix64, which spread each bit over all the others."""
    words = words + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    words ^= words >> np.uint64(31)
    return words


def _words(numbers: Array) -> Array:
    """Each number as 64 bits, which are the same for 7 and 7.0."""
    if numbers.dtype.kind != "f":
        return numbers.astype(np.int64).view(np.uint64)
    numbers = numbers.astype(np.float64)
    is_whole = (np.abs(numbers) < 2.0**63) & (numbers == np.floor(numbers))
    return np.where(is_whole, np.where(is_whole, numbers, 0).astype(np.int64), numbers.view(np.int64)).view(
        np.uint64
    )


@kernel
def _text_words(text: Array, ends: Array, words: Array) -> None:
    """Each run of bytes as the whole number that it spells, or else as Fowler, Noll and Vo's hash."""
    for item in range(len(ends)):
        start, end = ends[item - 1] if item else 0, ends[item]
        first_digit = start + (text[start] == ord("-"))
        # A leading zero makes another id, and more than 20 digits do not fit a word.
        is_number = 0 < end - first_digit <= 20 and (text[first_digit] != ord("0") or end - start == 1)
        word, number = np.uint64(0xCBF29CE484222325), np.uint64(0)
        for at in range(start, end):
            word = (word ^ np.uint64(text[at])) * np.uint64(0x100000001B3)
            if at >= first_digit:
                is_number &= ord("0") <= text[at] <= ord("9")
                number = number * np.uint64(10) + np.uint64(text[at] & 15)
        words[item] = word if not is_number else number if first_digit == start else np.uint64(0) - number


def _label_words(labels: Sequence[Label]) -> Array:
    """The `_words` of labels. A reader of CSV may give 7 in one batch and "7" in the next, so those agree."""
    texts = [str(label).encode(errors="surrogatepass") for label in labels]
    words = np.empty(len(texts), np.uint64)
    _text_words(np.frombuffer(b"".join(texts) + b" ", np.uint8), np.cumsum(list(map(len, texts))), words)
    if not set(map(type, labels)) <= {str, int}:
        places = [place for place, label in enumerate(labels) if isinstance(label, float | bool)]
        words[places] = _words(np.array([labels[place] for place in places], np.float64))
    return words


def hashed_ids(column: Column) -> Array:
    """A whole number from 0 up for each row, which depends only on the row's id."""
    if column.categories is None:
        words = _words(column.values)
    else:
        column = with_used_categories(column)
        words = _label_words(column.categories or []).take(column.values)
    return (_mixed(words) >> np.uint64(64 - _BITS)).view(np.int64)


def hashed_rows(columns: Iterable[Array], length: int) -> Array:
    """A whole number for each row, which is the same for rows that agree in all these columns."""
    hashes = np.zeros(length, np.uint64)
    for values in columns:
        wide = values.astype(np.float64 if values.dtype.kind == "f" else np.int64)
        hashes = _mixed(hashes ^ wide.view(np.uint64))
    return hashes.view(np.int64)


def lowest_hashes(parts: Sequence[Array]) -> Array:
    """The `MOST_COUNTED` lowest of these hashes, each once and rising."""
    rising = np.sort(np.concatenate(parts))
    return np.array(rising[np.append(True, rising[1:] != rising[:-1])][:MOST_COUNTED])


def count_distinct(lowest: Array) -> int:
    """How many distinct ids there are. It is an estimate where they are many (Beyer and others, 2007)."""
    if len(lowest) < MOST_COUNTED:
        return len(lowest)
    return max(round((len(lowest) - 1) * 2**_BITS / int(lowest[-1])), len(lowest))
