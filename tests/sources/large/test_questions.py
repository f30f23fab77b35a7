"""How many jobs a report would take on a cluster, counted on one machine's disk."""

import pickle

import numpy as np
import polars as pl
import pytest

import steelyard as sy
from steelyard.sources.large.disk import Disk

cloudpickle = pytest.importorskip("cloudpickle")


@pytest.fixture
def jobs_of(table, monkeypatch, assert_same):
    ask, jobs = Disk.ask, []

    def remotely(engine, works):
        jobs.append(works)
        return ask(engine, pickle.loads(cloudpickle.dumps(works)))

    monkeypatch.setattr(Disk, "dumps", staticmethod(cloudpickle.dumps))
    monkeypatch.setattr(Disk, "ask", remotely)

    def count(shops, **job):
        shop = np.random.default_rng(0).integers(shops, size=len(table)).astype(str)
        frame = pl.from_pandas(table.assign(shop=shop, root=table.fine**0.5))
        jobs.clear()
        report = sy.evaluate(data=frame.lazy(), memory="100kB", by="shop", **job)
        assert_same(report, sy.evaluate(data=frame, by="shop", **job))
        return len(jobs)

    return count


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        ({"truth": "y", "score": ["fine", "root"]}, 6),
        ({"truth": "y", "score": "fine", "weight": "w", "threshold": 0.3, "require": "recall>=0.2"}, 4),
        ({"truth": "y", "score": "price"}, 4),
        ({"truth": "price", "pred": ["estimate", "age"]}, 2),
    ],
)
def test_models_and_slices_share_the_jobs(jobs_of, job, expected):
    assert jobs_of(20, **job) == expected


@pytest.mark.parametrize(
    "job",
    [
        {"truth": "y", "score": "fine", "threshold": sy.Goal(min_recall=0.8)},
        {"truth": "y", "score": "fine", "prevalence": 0.1},
        {"truth": "animal", "proba": ["p_cat", "p_dog", "p_owl"]},
    ],
)
def test_more_slices_take_no_more_jobs(jobs_of, job):
    assert jobs_of(30, **job) <= jobs_of(3, **job) <= 25
