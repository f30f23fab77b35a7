from dataclasses import dataclass

import numpy as np
import pytest
from scipy.special import expit

from steelyard.summaries.ranks import Ranking, Ranks


@dataclass(eq=False)
class InParts(Ranking):
    parts: list

    def map(self, work):
        return [work(part) for part in self.parts]


@pytest.fixture(scope="session")
def in_parts():
    """Splits a ranking at some scores, as it would lie on disk."""

    def split(ranks, cuts):
        truth, parts, above, ceiling = ranks.truth(), [], np.zeros(2), np.inf
        for floor in [*sorted(cuts, reverse=True), -np.inf]:
            inside = (floor <= ranks.scores) & (ranks.scores < ceiling)
            weight_sum, squared_weight_sum = (
                None if part is None else part[inside]
                for part in (ranks.weight_sum, ranks.squared_weight_sum)
            )
            starts = np.searchsorted(truth[inside], [0, 1, 2])
            parts.append(
                Ranks(
                    ranks.scores[inside],
                    starts,
                    weight_sum,
                    squared_weight_sum,
                    above,
                    ranks.whole.weight_sum,
                )
            )
            above, ceiling = above + parts[-1].own.weight_sum, floor
        return InParts(parts)

    return split


@pytest.fixture(scope="session")
def calibrated():
    """Draws a truth and its true probabilities."""

    def draw(size, seed=0, digits=None):
        rng = np.random.default_rng(seed)
        score = expit(rng.normal(-1, 2, size))
        return (rng.random(size) < score).astype(np.uint8), score if digits is None else score.round(digits)

    return draw
