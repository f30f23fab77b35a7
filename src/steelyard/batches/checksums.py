"""Telling whether two reads gave the same rows, which a lazy frame that samples its rows does not."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from steelyard.rows.column import Column
from steelyard.rows.inputs import Inputs

# Another sample of n rows moves a sum by about 1/√n of itself. Another order of the rows, or scores that are
# computed again with other rounding, move it by much less than this.
_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Checksums:
    """The sum of the absolute values of each column of numbers, by its option and key."""

    sums: Mapping[tuple[str, str], float] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Inputs) -> "Checksums":
        """The columns that group rows are left out, since one block may hold numbers and the next text."""
        return cls(
            {
                (option, key): _absolute_sum(column)
                for option, key, column in columns.items()
                if option not in ("by", "cluster", "time")
                and column.categories is None
                and column.values.dtype.kind in "biuf"
            }
        )

    def __add__(self, other: "Checksums") -> "Checksums":
        return Checksums({key: sum(pair) for key, pair in self._beside(other).items()})

    def agree_with(self, other: "Checksums") -> bool:
        """Whether the sums are equal, but for rounding."""
        return all(math.isclose(*pair, rel_tol=_TOLERANCE) for pair in self._beside(other).values())

    def _beside(self, other: "Checksums") -> dict[tuple[str, str], tuple[float, float]]:
        return {key: (self.sums.get(key, 0), other.sums.get(key, 0)) for key in {*self.sums, *other.sums}}


@np.errstate(over="ignore")
def _absolute_sum(column: Column) -> float:
    sizes = np.abs(column.values if column.absent is None else column.values[~column.absent])
    total = float(sizes.sum(dtype=np.float64))
    return total if math.isfinite(total) else float(sizes[np.isfinite(sizes)].sum(dtype=np.float64))
