"""What a bootstrap draws, rows or whole clusters, in an order that only their contents decide."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from steelyard.rows.codes import hash_codes
from steelyard.rows.column import Array, Floats
from steelyard.rows.weights import Weights

_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Units:
    """`codes` gives each line's unit. Equal rows are one unit, and `repeats` says how many it stands for.

    `contents` is a hash of each line, by which the lines of one cluster can be ordered.
    """

    codes: Array
    repeats: Floats
    contents: Array

    @classmethod
    def of(cls, columns: Iterable[Array], weights: Weights, clusters: Array | None) -> "Units":
        """Find the units of rows whose content is given as columns of numbers, or as tables of them."""
        parts = [part for column in columns for part in column.reshape(len(column), -1).T]
        if weights.weight is not None:  # By rank, which no scaling changes.
            parts.append(np.unique(weights.weight, return_inverse=True)[1])
        contents = np.zeros(len(parts[0]), np.uint64)
        for part in parts:
            bits = part.astype(np.float64) + 0.0 if part.dtype.kind == "f" else part.astype(np.int64)
            contents = _mixed(contents ^ bits.view(np.uint64))
        if clusters is None:
            codes = np.unique(contents, return_inverse=True)[1]
            return cls(codes, np.bincount(codes, weights.frequency).astype(np.float64), contents)
        codes, distinct = hash_codes(clusters)
        signatures = np.zeros(len(distinct), np.uint64)
        repeated = contents if weights.frequency is None else contents * weights.frequency.astype(np.uint64)
        np.add.at(signatures, codes, repeated)
        return cls(signatures.argsort().argsort()[codes], np.ones(len(distinct)), contents)


def _mixed(words: Array) -> Array:
    for _ in range(2):
        words = (words + _ODD) * _ODD
        words ^= words >> np.uint64(32)
    return words
