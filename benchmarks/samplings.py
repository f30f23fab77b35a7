"""Samples of equally good models, drawn in clusters or with weights, as arguments of `steelyard.evaluate`."""

import numpy as np
from scipy.special import expit, ndtri, softmax


class Sampling:
    """How the rows are drawn: alone or in clusters of these sizes, and with how uneven a weight."""

    def __init__(self, rows=None, sizes=None, correlation=0.3, weight_spread=0.0):
        self.cluster = None if sizes is None else np.repeat(np.arange(len(sizes)), sizes)
        self.rows = rows or len(self.cluster)
        self.correlation, self.weight_spread = correlation, weight_spread

    def noise(self, rng, *shape):
        """Standard normal, and correlated within a cluster."""
        own = rng.standard_normal((self.rows, *shape))
        if self.cluster is None:
            return own
        shared = rng.standard_normal((self.cluster[-1] + 1, *shape))[self.cluster]
        return np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * own

    def noises(self, rng, models, *shape):
        """Standard normal for each model; they find the same rows hard, with a correlation of a half."""
        common = self.noise(rng, *shape)
        return {f"m{at}": (common + self.noise(rng, *shape)) / np.sqrt(2) for at in range(models)}

    def options(self, rng):
        weight = rng.lognormal(0, self.weight_spread, self.rows) if self.weight_spread else None
        return {"cluster": self.cluster, "weight": weight}


def binary(rng, sampling, models=1, prevalence=0.3, separation=1.5, spread=1.0):
    """The last model's positives have `spread` times the others' spread, at the same AUC."""
    truth = (sampling.noise(rng) < ndtri(prevalence)).astype(int)
    scores = {}
    for name, noise in sampling.noises(rng, models).items():
        own = spread if len(scores) == models - 1 else 1.0
        # A cluster that is hard for a model is so for both classes.
        positives = separation * np.sqrt((1 + own**2) / 2) + own * noise
        scores[name] = expit(separation * (np.where(truth, positives, -noise) - separation / 2))
    return {"truth": truth, "score": scores, **sampling.options(rng)}


def multiclass(rng, sampling, models=1, shares=(0.5, 0.25, 0.15, 0.1)):
    truth = np.searchsorted(ndtri(np.cumsum(shares)[:-1]), sampling.noise(rng))
    lead = 1.5 * np.eye(len(shares))[truth]
    tables = {
        name: softmax(1.5 * (lead + noise), axis=1)
        for name, noise in sampling.noises(rng, models, len(shares)).items()
    }
    return {"truth": truth, "proba": tables, "labels": list(range(len(shares))), **sampling.options(rng)}


def regression(rng, sampling, models=1, skewed=0, skew=0.5):
    """The first `skewed` models have lognormal errors, and the rest normal ones. Every MSE is 1."""
    truth = 20 + 2 * sampling.noise(rng)
    errors = sampling.noises(rng, models)
    for name in list(errors)[:skewed]:
        errors[name] = (np.exp(skew * errors[name] - skew**2 / 2) - 1) / np.sqrt(np.expm1(skew**2))
    return {
        "truth": truth,
        "pred": {name: truth + error for name, error in errors.items()},
        **sampling.options(rng),
    }
