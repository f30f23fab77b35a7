import numpy as np
import pytest

import steelyard as sy


@pytest.fixture(scope="package")
def rows():
    """The truth, and a good and a poor model's probabilities, with ties."""
    rng = np.random.default_rng(0)
    truth = rng.random(400) < 0.3
    good, poor = (np.round(1 / (1 + np.exp(1 - rng.normal(size=400) - lift * truth)), 2) for lift in (2.5, 1))
    return truth, good, poor


@pytest.fixture(scope="package")
def binary(rows):
    truth, good, poor = rows
    return sy.evaluate(truth, score={"poor": poor, "good": good}, by={"part": np.arange(400) % 3})
