"""Awkward inputs. Each makes the arguments of `evaluate` for a number of rows."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl

import steelyard as sy

WORDS = np.array(["正常", "欺诈"], object)


def sample(rows, share=0.2, seed=0):
    rng = np.random.default_rng([rows, seed])
    truth = (np.random.default_rng(rows).random(rows) < share).astype(np.int64)
    truth[:2] = 0, 1
    return truth, 1 / (1 + np.exp(1.5 - 1.7 * truth - rng.normal(size=rows)))


def binary(rows, as_truth=np.asarray, as_score=np.asarray, share=0.2, **options):
    truth, score = sample(rows, share)
    return dict(truth=as_truth(truth), score=as_score(score), **options)


def pandas_text(rows, dtype):
    return binary(rows, lambda truth: pd.Series(WORDS[truth], dtype=dtype), pd.Series, positive=WORDS[1])


def polars_text(rows):
    return binary(rows, pl.Series(WORDS.tolist()).gather, pl.Series, positive=WORDS[1])


def strided(values):
    return values.repeat(2)[::2]


def in_order(rows):
    truth, score = sample(rows)
    return dict(truth=truth[np.argsort(score)], score=np.sort(score))


def slices(rows):
    return binary(
        rows,
        by=pd.Categorical.from_codes(
            np.arange(rows) // 2 % min(1000, rows // 20), [f"s{code}" for code in range(1000)]
        ),
    )


def models(rows):
    return dict(truth=sample(rows)[0], score={f"m{seed}": sample(rows, seed=seed)[1] for seed in range(20)})


def classes(rows, count, with_proba=False):
    rng, count = np.random.default_rng(rows), min(count, rows // 2)
    truth = rng.permutation(rows) % count
    pred = np.where(rng.random(rows) < 0.7, truth, rng.integers(0, count, rows))
    proba = {"proba": rng.dirichlet(np.ones(count), rows)} if with_proba else {}
    return dict(truth=truth, pred=pred, task="multiclass", **proba)


def regression(rows):
    rng = np.random.default_rng(rows)
    truth = rng.lognormal(3, 0.5, rows)
    return dict(truth=truth, pred=truth + rng.normal(0, 3, rows), task="regression")


CONTAINERS = {
    "lists": partial(binary, as_truth=np.ndarray.tolist, as_score=np.ndarray.tolist),
    "pandas object": partial(pandas_text, dtype=object),
    "pandas categorical": partial(pandas_text, dtype="category"),
    "float32": partial(binary, as_score=np.float32),
    "strided": partial(binary, as_truth=strided, as_score=strided),
}
# Unlike the containers, these can be saved in a file.
CONTENTS = {
    "0/1 labels": binary,
    "text labels": polars_text,
    "heavy ties": partial(binary, as_score=lambda score: 0.05 + 0.9 * score.round(1)),
    "sorted scores": in_order,
    "1 positive in 10,000": partial(binary, share=1e-4),
    "weights": lambda rows: binary(rows, weight=np.random.default_rng(0).lognormal(size=rows)),
    "clusters": lambda rows: binary(rows, cluster=np.random.default_rng(0).permutation(rows) // 20),
    "best F1": partial(binary, threshold=sy.Goal(maximize="f1")),
    "1,000 slices": slices,
    "20 models": models,
    "1,000 classes": partial(classes, count=1000),
    "3 classes, proba": partial(classes, count=3, with_proba=True),
    "regression": regression,
}
