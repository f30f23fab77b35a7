import numpy as np
import pytest


@pytest.fixture
def rows():
    """The truth, and the scores of a true model and of a noisier one, on 4 labels that move together."""
    rng = np.random.default_rng(0)
    logits = 1.5 * (rng.normal(size=(400, 1)) + rng.normal(size=(400, 4))) - np.arange(4) / 2
    good, noisy = (1 / (1 + np.exp(-each)) for each in (logits, logits + 2 * rng.normal(size=logits.shape)))
    return (rng.random(good.shape) < good).astype(int), good, noisy
