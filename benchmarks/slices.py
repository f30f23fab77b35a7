"""How often a sound model is given a weak slice, and how often a truly weak slice is found.

python -m benchmarks.slices [--trials N]
"""

import argparse

import numpy as np
from scipy.special import expit, softmax

import steelyard as sy
from benchmarks.harness import print_table

# Each population is a function of a generator and of `harm`, which spoils slice "0" when it is true.


def alike(key, rows, share):
    """Fifty slices that do not differ. The spoilt one loses 60% of its signal."""

    def population(rng, harm):
        group = np.arange(50 * rows) % 50
        signal = 1 - 0.6 * harm * (group == 0)
        if share is None:
            truth = rng.normal(10, 3, len(group))
            output = {"pred": truth + (rng.gamma(2, size=len(group)) - 2) / signal}
        else:
            truth = rng.random(len(group)) < share
            output = {"score": expit(2 * signal * truth - 1.5 + rng.normal(size=len(group)))}
        return {"truth": truth, **output, "by": group.astype(str), "metrics": key}

    return population


def _tenths(x):
    """Tenths of the rows by x, numbered so that slice "0" is a middle one."""
    return (x.argsort().argsort() * 10 // len(x) + 6) % 10


def harder(rng, harm, rows=10_000, shift=0.0):
    """A true model, sliced by its strongest feature. The spoilt slice has its scores shuffled."""
    x = rng.normal(size=rows)
    score, group = expit(2 * x + rng.normal(size=rows) + shift), _tenths(x)
    truth = rng.random(rows) < score
    score = np.where(harm & (group == 0), rng.permutation(score), score)
    return {"truth": truth, "score": score, "by": group.astype(str)}


def harder_rare(rng, harm):
    return harder(rng, harm, 30_000, -4.0)


def harder_labels(rng, harm):
    inputs = harder(rng, harm)
    return {"pred": inputs.pop("score") > 0.5, **inputs}


def harder_weighted(rng, harm):
    inputs = harder(rng, harm)
    return inputs | {"weight": rng.lognormal(0, 0.7, 10_000) * np.where(inputs["truth"], 1, 3)}


def harder_clustered(rng, harm):
    """The rows of a cluster share a feature that the model lacks."""
    cluster, x = np.arange(10_000) // 20, rng.normal(size=500).repeat(20)
    logit, group = 2 * x + rng.normal(size=10_000), _tenths(x)
    truth = rng.random(10_000) < expit(logit + 1.5 * rng.normal(size=500)[cluster])
    logit = np.where(harm & (group == 0), -logit, logit)
    return {"truth": truth, "score": expit(0.75 * logit), "by": group.astype(str), "cluster": cluster}


def harder_classes(rng, harm):
    """A true model of four classes, whose signal grows fivefold from the hardest slice to the easiest."""
    group = rng.integers(0, 10, 10_000)
    proba = softmax(rng.normal(size=(10_000, 4)) * (0.6 + (group[:, None] + 5) % 10 * 0.27), axis=1)
    truth = (rng.random((10_000, 1)) > proba.cumsum(axis=1)).sum(axis=1)
    proba = np.where((harm & (group == 0))[:, None], rng.permutation(proba), proba)
    return {"truth": truth, "proba": proba, "by": group.astype(str)}


def stores(rng, harm, counts=False):
    """Forty stores whose errors grow with their sales. The spoilt one, of any size, errs twice as much."""
    store = np.arange(8_000) % 40
    pred = rng.lognormal(4, 1, 40)[store] * rng.lognormal(0, 0.3, 8_000)
    noise = rng.poisson(pred) - pred if counts else pred * rng.normal(0, 0.2, 8_000)
    return {"truth": pred + noise * (1 + harm * (store == 0)), "pred": pred, "by": store.astype(str)}


def store_counts(rng, harm):
    return stores(rng, harm, counts=True) | {"task": "regression"}


POPULATIONS = {
    "50 like slices of 100 rows, 30% positive": alike("roc_auc", 100, 0.3),
    "50 like slices of 400 rows, 5% positive": alike("roc_auc", 400, 0.05),
    "50 like slices of 100 rows, by F1": alike("f1", 100, 0.3),
    "50 like slices of 100 rows, skewed residuals": alike("rmse", 100, None),
    "a true score, by tenths of its main feature": harder,
    "the same, 11% positive": harder_rare,
    "the same, as labels alone": harder_labels,
    "the same, with uneven weights": harder_weighted,
    "the same, in 500 clusters": harder_clustered,
    "true probabilities of four classes, harder in some slices": harder_classes,
    "40 stores, errors in step with sales": stores,
    "40 stores, Poisson sales": store_counts,
}


def weak(inputs):
    return [name for name, part in sy.evaluate(**inputs).result.slices["slice"].items() if part.weak]


def rates(name, trials):
    """The share of sound samples with any weak slice, and of spoilt ones in which that slice is found."""
    rng, population = np.random.default_rng(list(POPULATIONS).index(name)), POPULATIONS[name]
    false = np.mean([bool(weak(population(rng, False))) for _ in range(trials)])
    found = np.mean(["0" in weak(population(rng, True)) for _ in range(trials // 2)])
    return false, found


def main(trials=200):
    lines = ((name, *(f"{rate:.1%}" for rate in rates(name, trials))) for name in POPULATIONS)
    print_table(["population", "any slice called weak", "a spoilt slice found"], lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    main(parser.parse_args().trials)
