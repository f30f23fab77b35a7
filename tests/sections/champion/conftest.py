import numpy as np
import pytest
from scipy.special import expit


@pytest.fixture
def week():
    """A week's rows: the truth, a champion's scores, a better and a worse model's, and a region."""

    def rows(seed=0, count=2000, positives=0.3):
        rng = np.random.default_rng(seed)
        truth = (rng.random(count) < positives).astype(int)
        signal = rng.normal(size=count) + 2 * truth - 1.3
        noises = {"old": 0.7, "better": 0.1, "worse": 1.8}
        scores = {name: expit(signal + noise * rng.normal(size=count)) for name, noise in noises.items()}
        return {"y": truth, **scores, "region": rng.choice(["north", "south"], count)}

    return rows
