import os
import pickle
import signal
import time

import numpy as np
import pandas as pd
import pytest

import steelyard as sy

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")
Dask = pytest.importorskip("steelyard.sources.large.on_dask").Dask
pytestmark = pytest.mark.xdist_group("dask")


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):  # fmt: skip
        yield client


def spread(table, partitions):
    """Every third partition is empty."""
    filled = [at for at in range(partitions) if at % 3 != 1]
    rows = dict(zip(filled, np.array_split(np.arange(len(table)), len(filled)), strict=True))
    return dd.from_map(lambda part: part, [table.iloc[rows.get(at, [])] for at in range(partitions)])


def test_every_kind_of_job(assert_same, client, table, job):
    assert_same(sy.evaluate(data=spread(table, 7), memory="1MB", **job), sy.evaluate(data=table, **job))


@pytest.mark.parametrize("partitions", [1, 7, 64])
def test_any_partitioning_gives_the_report_in_memory(assert_same, client, table, partitions):
    job = {"truth": "y", "score": ["fine", "tied"], "weight": "w"}
    report = sy.evaluate(data=spread(table, partitions), memory="200kB", **job)
    assert_same(report, sy.evaluate(data=table, **job))


def test_without_a_cluster(assert_same, table):
    import dask

    with dask.config.set({"scheduler": "threads", "dataframe.shuffle.method": "disk"}):
        report = sy.evaluate("y", score="fine", data=spread(table, 4), memory="100kB")
    assert_same(report, sy.evaluate("y", score="fine", data=table))


@pytest.mark.parametrize(("step", "call"), [("shuffle", 1), ("ask", 3)])
def test_a_killed_worker_changes_nothing(assert_same, client, table, monkeypatch, step, call):
    client.wait_for_workers(2)
    run, calls = getattr(Dask, step), []

    def after_a_death(engine, *arguments):
        calls.append(step)
        if len(calls) == call:
            address = max(held := client.has_what(), key=lambda worker: len(held[worker]))
            assert held[address]
            os.kill(client.run(os.getpid)[address], signal.SIGKILL)
            time.sleep(0.1)
        return run(engine, *arguments)

    monkeypatch.setattr(Dask, step, after_a_death)
    report = sy.evaluate("y", score="fine", data=spread(table, 7), memory="100kB")
    assert len(calls) >= call
    assert_same(report, sy.evaluate("y", score="fine", data=table))


@pytest.mark.parametrize("job", [{"truth": "y", "score": "fine"}, {"truth": "price", "pred": "estimate"}])
def test_more_slices_take_no_more_jobs(client, table, monkeypatch, job):
    ask, jobs = Dask.ask, []
    monkeypatch.setattr(Dask, "ask", lambda *arguments: jobs.append(1) or ask(*arguments))
    frame = spread(table.assign(shop=[f"shop {row % 60}" for row in range(len(table))]), 2)
    sy.evaluate(data=frame, **job)
    whole = len(jobs)
    sy.evaluate(data=frame, by="shop", **job)
    assert whole <= 6
    assert len(jobs) - 2 * whole <= 4


@pytest.mark.parametrize("job", [{"truth": "y", "score": "fine"}, {"truth": "price", "pred": "estimate"}])
def test_what_reaches_the_driver_does_not_grow_with_the_rows(client, monkeypatch, job):
    received = []
    for step, method in (("read", Dask.read), ("ask", Dask.ask)):

        def measured(*arguments, run=method):
            received[-1] += len(pickle.dumps(outcome := run(*arguments)))
            return outcome

        monkeypatch.setattr(Dask, step, measured)
    for rows in (20_000, 400_000):
        rng = np.random.default_rng(0)
        frame = pd.DataFrame(rng.random((rows, 3)), columns=["fine", "price", "estimate"])
        received.append(0)
        sy.evaluate(data=dd.from_pandas(frame.assign(y=rng.integers(2, size=rows)), npartitions=2), **job)
    assert received[1] < 1.2 * received[0]


def test_errors_reach_the_user_as_they_are(client, table):
    with pytest.raises(
        sy.InputError, match=r"'gappy' has \d+ missing values, the first at position \d+ of partition 0"
    ):
        sy.evaluate("y", score="gappy", data=spread(table, 3))
    with pytest.raises(sy.InputError, match="no column 'fien'"):
        sy.evaluate("y", score="fien", data=spread(table, 3))
    with pytest.raises(sy.InputError, match="`rows_out=`"):
        sy.evaluate("y", score="fine", rows_out="rows.csv", data=spread(table, 3))
    with pytest.raises(sy.InputError, match="no rows"):
        sy.evaluate("y", score="fine", data=spread(table.iloc[:0], 3))


def test_a_frame_that_draws_other_rows_at_each_read_is_refused(table):
    import dask

    rng = np.random.default_rng(0)
    frame = dd.from_map(lambda _: table.sample(500, random_state=rng), range(2))
    with dask.config.set(scheduler="synchronous"), pytest.raises(sy.InputError, match="changed between two"):
        sy.evaluate("y", score="fine", cost_fp=3, cost_fn="price", threshold=0.5, bins=100, data=frame)


def test_a_lambda_equal_to_a_built_in_loss(client, table, twin, assert_twins):
    own, key, job = twin
    report = sy.evaluate(data=spread(table, 4), metrics=[own], **job)
    assert_twins(report, own.key, sy.evaluate(data=table, **job), key)


def test_periods(client, assert_same_periods):
    assert_same_periods(lambda dated: spread(dated, 4))
