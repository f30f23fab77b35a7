import errno
import gc
import io
import os
import signal
import subprocess
import sys
import tempfile

import numpy as np
import polars as pl
import pytest

import steelyard as sy
from steelyard.rows.column import Column
from steelyard.sources.files import columnar
from steelyard.sources.large import disk, engine
from steelyard.summaries.ranks import Ranks

SMALL = "40kB"


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(columnar, "BLOCK_ROWS", 200)
    monkeypatch.setattr(engine, "BLOCK_ROWS", 200)


@pytest.fixture
def parquet(table, tmp_path):
    table.to_parquet(tmp_path / "rows.parquet", row_group_size=200)
    return tmp_path / "rows.parquet"


@pytest.fixture
def spills(monkeypatch):
    """The temporary files that were opened."""
    opened, make = [], tempfile.TemporaryFile
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **how: opened.append(make(**how)) or opened[-1])
    return opened


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_blocks_are_freed_without_the_cycle_collector(table, job, tmp_path, kind):
    getattr(table, f"to_{kind}")(tmp_path / "rows")
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        sy.evaluate(**job, data=tmp_path / "rows", memory=SMALL)
        gc.collect()
        held = [type(item) for item in gc.garbage if isinstance(item, Column | Ranks)]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert held == []


def test_parquet(assert_same, table, job, parquet, spills):
    assert_same(sy.evaluate(data=parquet, memory=SMALL, **job), sy.evaluate(data=table, **job))
    assert bool(spills) == (job.get("pred") != "guess")
    assert all(file.closed for file in spills)


def test_many_csv_files(assert_same, table, job, tmp_path):
    for at, rows in enumerate(np.array_split(np.arange(len(table)), 9)):
        table.iloc[rows].to_csv(tmp_path / f"{at}.csv", index=False)
    assert_same(sy.evaluate(data=tmp_path, memory=SMALL, **job), sy.evaluate(data=table, **job))


@pytest.mark.parametrize("memory", [None, SMALL])
def test_lazy_frame(assert_same, table, job, parquet, memory):
    assert_same(
        sy.evaluate(data=pl.scan_parquet(parquet), memory=memory, **job), sy.evaluate(data=table, **job)
    )


@pytest.mark.parametrize(
    "goal",
    [
        sy.Goal(maximize="f1"),
        sy.Goal(min_precision=0.5),
        sy.Goal(max_fpr=0.1),
        sy.Goal(budget=100),
        sy.Goal(cost_fp=1, cost_fn=5),
    ],
    ids=lambda goal: goal.aim,
)
def test_goals(assert_same, table, parquet, goal):
    job = {"truth": "y", "score": ["fine", "tied"], "threshold": goal, "require": "recall>=0.2"}
    report = sy.evaluate(data=parquet, memory=SMALL, **job)
    assert_same(report, sy.evaluate(data=table, **job))


def test_the_page(parquet, tmp_path):
    sy.evaluate("y", score=["fine", "tied"], by="region", data=parquet, memory=SMALL).to_html(
        tmp_path / "r.html"
    )
    assert "西部" in (tmp_path / "r.html").read_text()


def test_only_files_that_do_not_fit_are_streamed(parquet, tmp_path):
    options = {"score": ["fine", "tied"], "data": parquet, "rows_out": tmp_path / "rows.csv"}
    assert sy.evaluate("y", memory="1 GiB", **options).result.comparisons
    with pytest.raises(sy.InputError, match="raise `memory=`"):
        sy.evaluate("y", memory=40_000, **options)


def test_a_regression_that_shows_only_in_the_last_block(assert_same, tmp_path):
    frame = pl.DataFrame({"y": np.arange(2000.0) % 5, "p": np.append(np.arange(1999) % 4, 0.5)})
    frame.write_parquet(tmp_path / "f.parquet", row_group_size=200)
    report = sy.evaluate("y", pred="p", data=tmp_path / "f.parquet", memory=SMALL)
    assert_same(report, sy.evaluate("y", pred="p", data=frame))


def test_a_few_rows_keep_their_scatter_plot(assert_same, table):
    frame = pl.from_pandas(table[["price", "estimate"]].head(900))
    report = sy.evaluate("price", pred="estimate", data=frame.lazy(), memory="10kB")
    assert_same(report, sy.evaluate("price", pred="estimate", data=frame))
    assert len(report.result.models["estimate"].curves.pairs) == 900


def test_columns_that_only_all_the_labels_can_match(assert_same, table):
    names = {"p_cat": "Is Cat?", "p_dog": "Is Dog?", "p_owl": "Is Owl?"}
    frame, job = pl.from_pandas(table.rename(columns=names)), {"truth": "animal", "proba": [*names.values()]}
    assert_same(sy.evaluate(data=frame.lazy(), memory=SMALL, **job), sy.evaluate(data=frame, **job))
    with pytest.raises(sy.InputError, match="do not match the labels"):
        sy.evaluate("region", proba=job["proba"], data=frame.lazy(), memory=SMALL)


def test_numbers_that_are_few_in_each_block_are_cut_at_the_quartiles_of_all(assert_same, table, tmp_path):
    frame = table.assign(day=np.arange(len(table)) // 50)
    frame.to_parquet(tmp_path / "f.parquet", row_group_size=200)
    report = sy.evaluate("y", score="fine", by="day", data=tmp_path / "f.parquet", memory=SMALL)
    assert_same(report, sy.evaluate("y", score="fine", by="day", data=frame))


def test_numbers_that_are_mostly_their_largest(assert_same, table):
    frame = pl.from_pandas(table.assign(age=table["age"].clip(upper=36)))
    report = sy.evaluate("y", score="fine", by="age", data=frame.lazy(), memory=SMALL)
    assert_same(report, sy.evaluate("y", score="fine", by="age", data=frame))


def test_one_huge_tie_does_not_crowd_a_part(assert_same, monkeypatch, tmp_path):
    rng, held = np.random.default_rng(0), []
    frame = pl.DataFrame({"y": rng.integers(2, size=40_000), "s": (rng.random(40_000) - 0.45).clip(0)})
    frame.write_parquet(tmp_path / "f.parquet", row_group_size=200)
    shuffle = disk.Disk.shuffle

    def watched(self, cut, merge, buckets):
        def counting(pieces):
            held.append(sum(len(ranks.scores) for piece in pieces for _, _, ranks in piece))
            return merge(pieces)

        shuffle(self, cut, counting, buckets)

    monkeypatch.setattr(disk.Disk, "shuffle", watched)
    report = sy.evaluate("y", score="s", data=tmp_path / "f.parquet", memory="320kB")
    assert_same(report, sy.evaluate("y", score="s", data=frame))
    assert max(held) < 2500  # The room is 2,000 entries, and the tie has 18,000 rows.


def test_an_error_names_the_true_row_and_leaves_no_file(table, tmp_path, spills):
    table.assign(fine=table["fine"].mask(table.index == 2500)).to_parquet(
        tmp_path / "f.parquet", row_group_size=200
    )
    with pytest.raises(sy.InputError, match=r"missing value, at row 2501 of .*may be more"):
        sy.evaluate("y", score="fine", data=tmp_path / "f.parquet", memory=SMALL)
    assert spills
    assert all(file.closed for file in spills)


def test_a_full_disk(parquet, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    file = Full()
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: file)
    with pytest.raises(sy.InputError, match=r"No space left.*TMPDIR"):
        sy.evaluate("y", score="fine", data=parquet, memory=SMALL)
    assert file.closed


STOPPED = """
import os, sys, time, steelyard as sy
from steelyard.sources.large.disk import Disk
Disk.ask = lambda *_: (os.kill(os.getpid(), int(sys.argv[2])), time.sleep(30))
sy.evaluate("y", score="fine", data=sys.argv[1], memory="40kB")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_run_leaves_nothing(parquet, tmp_path, stop):
    (folder := tmp_path / "temporary").mkdir()
    command = [sys.executable, "-c", STOPPED, parquet, str(int(signal.Signals[stop]))]
    run = subprocess.run(command, env=os.environ | {"TMPDIR": str(folder)}, capture_output=True)
    assert run.returncode == -signal.Signals[stop]
    assert not list(folder.glob("steelyard*"))


@pytest.mark.parametrize("terminal", [False, True])
def test_the_bar_shows_only_on_a_terminal(parquet, monkeypatch, terminal):
    class Screen(io.StringIO):
        def isatty(self):
            return terminal

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen := Screen())
    sy.evaluate("y", score="fine", data=parquet, memory=SMALL)
    assert "Reading" in screen.getvalue() if terminal else not screen.getvalue()


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"rows_out": "rows.csv"}, "rows_out"),
        ({"on": "age"}, "on"),
        ({"cost_fp": 1, "cost_fn": np.ones(3000)}, "cost_fn"),
        ({"weight": np.ones(3000)}, "weight"),
        ({"memory": "lots"}, "memory"),
        ({"memory": 4}, "memory"),
    ],
)
def test_refusals_name_the_option(parquet, options, named):
    with pytest.raises(sy.InputError, match=f"`{named}=`"):
        sy.evaluate("y", score="fine", data=parquet, **{"memory": SMALL} | options)


def test_memory_is_not_ignored_for_rows_in_memory():
    with pytest.raises(sy.InputError, match="`memory=`"):
        sy.evaluate([0, 1], score=[0.2, 0.7], memory="1GB")
