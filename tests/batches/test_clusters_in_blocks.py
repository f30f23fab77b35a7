"""`cluster=` in batches and streamed files, where every cluster is split across the blocks."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, softmax

import steelyard as sy
from steelyard.batches import hashing, joint_encoding
from steelyard.rows.column import Column
from steelyard.sources.large.disk import Disk

SCORES = {"truth": "y", "score": ["a", "b"]}
JOBS = {
    "slices": (SCORES | {"by": "region", "frequency": "n"}, {"prevalence": 0.2}),
    "goal": ({"truth": "y", "score": "a"}, {"threshold": sy.Goal(min_recall=0.8)}),
    "tuned": ({"truth": "y", "score": "a", "weight": "w"}, {"threshold": sy.Goal(cost_fp=1, cost_fn=4)}),
    "fairness": (SCORES | {"fairness": "region"}, {}),
    "time": (SCORES | {"time": "day"}, {}),
    "classes": ({"truth": "k", "proba": {"a": ["p0", "p1", "p2"], "b": ["p1", "p0", "p2"]}}, {}),
    "labels": ({"truth": "k", "pred": ["guess", "y"], "weight": "w", "by": "region"}, {}),
    "regression": ({"truth": "z", "pred": ["a", "b"], "by": "region", "weight": "w"}, {}),
    "no truth": ({"truth": None, "task": "scores", "score": ["a", "b"]}, {}),
}


def rows_of(rows, clusters):
    rng = np.random.default_rng(0)
    user, k = rng.integers(clusters, size=rows), rng.integers(3, size=rows)
    z = rng.normal(size=rows) + rng.normal(size=clusters)[user]
    a, b = expit(z + rng.normal(size=(2, rows)) + rng.normal(size=(2, clusters))[:, user])
    table = softmax(rng.normal(size=(rows, 3)) + np.eye(3)[k] * z[:, None], axis=1)
    return pl.DataFrame(
        {
            "y": (z > 0).astype(int), "a": a, "b": b, "z": z, "k": k, "guess": table.argmax(1),
            **{f"p{code}": column for code, column in enumerate(table.T)},
            "user": [f"user-{number}" for number in user], "region": rng.choice(["north", "south"], rows),
            "w": rng.lognormal(size=rows), "n": rng.integers(1, 3, rows),
            "day": np.datetime64("2026-01-01") + rng.integers(6, size=rows),
        }
    )  # fmt: skip


@pytest.mark.parametrize("name", JOBS)
def test_the_whole_report_is_that_in_memory(assert_same, tmp_path, name):
    (reading, late), frame = JOBS[name], rows_of(900, 40)
    reading = reading | {"cluster": "user"}
    expected = sy.evaluate(data=frame, **reading, **late)
    assert expected.result.clusters == 40

    sy.summarize(data=frame[:300], **reading).save(tmp_path / "first.summary")
    total = sy.summarize(data=frame[300:], **reading) + sy.Summary.load(tmp_path / "first.summary")
    assert_same(total.report(**late), expected)
    assert b"user-" not in (tmp_path / "first.summary").read_bytes()

    frame.write_csv(tmp_path / "rows.csv")
    assert_same(sy.evaluate(data=tmp_path / "rows.csv", memory="20kB", **reading, **late), expected)


def test_slices_share_their_passes(monkeypatch):
    read, passes = Disk.read, []
    monkeypatch.setattr(Disk, "read", lambda *given: passes.append(1) or read(*given))

    def count(slices):
        frame = rows_of(900, 40).with_columns(shop=(pl.int_range(900) % slices).cast(str))
        passes.clear()
        sy.evaluate(data=frame.lazy(), memory="20kB", cluster="user", by="shop", **SCORES)
        return len(passes)

    assert count(12) == count(2)


def test_many_clusters_are_hashed_and_the_report_says_so(monkeypatch):
    monkeypatch.setattr(joint_encoding, "MOST_CLUSTERS", 1000)
    frame = rows_of(20_000, 4000)
    found = sy.summarize(data=frame, cluster="user", **SCORES).report()
    expected = sy.evaluate(data=frame, cluster="user", **SCORES).result
    assert (found.result.clusters, found.result.cluster_groups) == (expected.clusters, 1000)
    assert "hashed into 1,000 groups" in found.to_markdown()
    for one, exact in zip(found.result.comparisons, expected.comparisons, strict=True):
        assert one.method.startswith("hashed-clusters-t")
        assert one.high - one.low == pytest.approx(exact.high - exact.low, rel=0.08)
    for key, exact in expected.models["a"].metrics.items():
        assert found.result.models["a"].metrics[key].se == pytest.approx(exact.se, rel=0.08)


def test_hashing_does_not_widen_the_test_of_models_that_agree(monkeypatch):
    monkeypatch.setattr(joint_encoding, "MOST_CLUSTERS", 500)
    options = {"truth": "y", "pred": {"old": "y", "new": "y"}, "cluster": "user", "metrics": "accuracy"}
    frame = rows_of(20_000, 10_000)
    (found,) = sy.summarize(data=frame, **options).report().result.comparisons
    (exact,) = sy.evaluate(data=frame, **options).result.comparisons
    assert found.high == pytest.approx(exact.high, rel=0.2)


def test_an_id_has_one_hash_however_it_is_stored():
    as_numbers = hashing.hashed_ids(Column("id", np.array([7, 2**60 + 1, 2**60])))
    as_categories = hashing.hashed_ids(Column("id", np.array([3, 0, 1]), [2**60 + 1, 2**60, "unused", 7.0]))
    assert as_numbers.tolist() == as_categories.tolist()
    assert len(set(as_numbers)) == 3
    assert hashing.hashed_ids(Column("id", np.array([7.0], np.float32))) == as_numbers[0]


@pytest.mark.parametrize("ids", [np.arange(-10, 10), np.arange(2**64 - 20, 2**64, dtype=np.uint64)])
def test_a_cluster_stays_whole_when_batches_give_its_id_as_a_number_and_as_text(ids):
    truth, score = np.arange(20) % 2, np.linspace(0, 1, 20)
    forms = ids, ids.tolist(), ids.astype(str)
    assert (
        sum(sy.summarize(truth, score=score, cluster=each) for each in forms).report().result.clusters == 20
    )


def test_texts_that_only_resemble_a_number_are_other_ids():
    texts = ["7", "07", "7 ", "-7", "+7", "G", "0", "-0", "", "-", "1" + "0" * 64, "2" + "0" * 64]
    assert len(set(hashing.hashed_ids(Column("id", np.arange(len(texts)), texts)))) == len(texts)


def test_more_clusters_than_are_counted_are_estimated():
    ids = hashing.hashed_ids(Column("id", np.arange(900_000)))
    lowest = hashing.lowest_hashes(
        [hashing.lowest_hashes([ids[:600_000]]), hashing.lowest_hashes([ids[400_000:]])]
    )
    assert len(lowest) == hashing.MOST_COUNTED
    assert hashing.count_distinct(lowest) == pytest.approx(900_000, rel=0.005)


def test_what_clusters_cannot_do_is_refused_by_name():
    batch = {"truth": [0, 1], "score": [0.2, 0.7]}
    with pytest.raises(sy.InputError, match="`cluster=` is 'given' in one and left out"):
        sy.summarize(**batch, cluster=[1, 2]) + sy.summarize(**batch)
    with pytest.raises(sy.InputError, match="one value only"):
        sy.summarize(**batch, cluster=[1, 1]).report()
    assert (
        sy.summarize(**batch, cluster=[1, 1]) + sy.summarize(**batch, cluster=[2, 2])
    ).report().result.clusters == 2
