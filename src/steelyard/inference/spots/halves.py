"""Splitting the rows in two by a hash of their content, so that their order cannot matter."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from steelyard.jit import kernel
from steelyard.rows.column import Array, Floats
from steelyard.rows.features import Feature
from steelyard.rows.rows import Rows
from steelyard.rows.weights import Weights


@dataclass(frozen=True)
class Half:
    """The index of some rows, and their weights. A line of several rows can be in both halves."""

    rows: Array
    weights: Weights

    def among(self, chosen: Array) -> "Half":
        """The part of this half that the mask marks."""
        return Half(self.rows[chosen], self.weights.take(chosen))

    @property
    def count(self) -> int:
        return self.weights.count(len(self.rows))

    @property
    def weight_sum(self) -> Floats:
        return self.weights.filled(len(self.rows))[0]

    @property
    def squared_weight_sum(self) -> Floats:
        return self.weights.filled(len(self.rows))[1]


def split(rows: Rows, features: Sequence[Feature], seed: int) -> tuple[Half, Half]:
    """Two independent halves. All the rows of a cluster are in the same one."""
    hashes = np.zeros(len(rows.truth), np.uint64)
    for name, values in _contents(rows, features):
        words = values if values.dtype == np.uint8 else np.add(values, 0.0, dtype=np.float64).view(np.uint64)
        _add_hashes(hashes, words, np.uint64(zlib.crc32(f"{seed} {name}".encode(errors="replace"))))
    frequency = np.ones(len(hashes)) if rows.weights.frequency is None else rows.weights.frequency
    rng = np.random.default_rng(seed)
    if rows.clusters is None:
        counts = _split_rows(hashes, frequency, rng)
    else:
        of_cluster = np.zeros(int(rows.clusters.max()) + 1, np.uint64)
        np.add.at(of_cluster, rows.clusters, hashes * frequency.astype(np.uint64))
        is_first = np.empty(len(of_cluster), bool)
        is_first[np.argsort(of_cluster)] = rng.permutation(len(of_cluster)) % 2
        counts = frequency * is_first[rows.clusters], frequency * ~is_first[rows.clusters]
    return _half(rows, counts[0]), _half(rows, counts[1])


def _contents(rows: Rows, features: Sequence[Feature]) -> Iterator[tuple[str, Array]]:
    """Everything that the search knows of a row. The scale of the weights is left out."""
    for at, column in enumerate(rows.truth.reshape(len(rows.truth), -1).T):
        yield f"truth {at}" if at else "truth", column
    for name, model in rows.models.items():
        tables = [
            output.reshape(len(output), -1)
            for output in (model.pred, model.score, model.proba, *model.quantiles.values())
            if output is not None
        ]
        columns = (column for table in tables for column in table.T)
        yield from ((f"model {name} {at}", column) for at, column in enumerate(columns))
    if (weight := rows.weights.weight) is not None:
        yield "weight", (weight / weight.max()).astype(np.float32)
    yield from ((f"feature {feature.name} {feature.labels[:1]}", feature.codes) for feature in features)


def _split_rows(hashes: Array, frequency: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """How many of each line's rows go to each half.

    Equal rows have equal hashes, and with few distinct rows a half would then get all of a group's mistakes
    or none. So each set of equal rows is gathered on its first line, and split by a binomial draw.
    """
    first = (hashes >> np.uint64(63)).astype(np.float64)
    second = 1 - first
    rising = np.sort(hashes)
    repeated = np.flatnonzero(np.isin(hashes, rising[1:][rising[1:] == rising[:-1]]) | (frequency > 1))
    _, lines, sets = np.unique(hashes[repeated], return_index=True, return_inverse=True)
    sizes = np.bincount(sets, frequency[repeated])
    drawn = rng.binomial(sizes.astype(np.int64), 0.5)
    first[repeated] = second[repeated] = 0
    first[repeated[lines]], second[repeated[lines]] = drawn, sizes - drawn
    return first, second


def _half(rows: Rows, counts: Floats) -> Half:
    index, weight = np.flatnonzero(counts > 0), rows.weights.weight
    frequency = counts[index] if counts.max() > 1 else None
    return Half(index, Weights(None if weight is None else weight[index], frequency))


@kernel
def _add_hashes(hashes: Array, words: Array, salt: np.uint64) -> None:
    """Add a hash of each word, which is the mixing step of SplitMix64. A sum ignores the columns' order."""
    for row in range(len(words)):
        mixed = np.uint64(words[row]) + (salt + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        hashes[row] += mixed ^ (mixed >> np.uint64(31))
