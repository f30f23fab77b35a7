"""How batches wait and are merged must not show in the report, the errors or the memory."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import steelyard as sy
from steelyard.batches import buffer, rankings
from steelyard.summaries import merging
from steelyard.summaries.ranks import Ranks

OUTCOMES = st.sampled_from(
    [[0, 1, 1], [0, 1, 2], [-1, 1, 1], [0, 0.5, 1], [0, 1, np.inf], [0, 1, 1e31], [True, False, True],
     ["a", "b", "a"], ["a", "A", "c"], ["a", 1, 1], pd.Series([0, 1, 2], dtype="category")]
)  # fmt: skip
NUMBERS = st.sampled_from([[1, 2, 3], [0, 0.5, 1], [1, -1, 1], [1, np.inf, 1], [1, "a", 1], [1, 1, 1e31]])
TABLES = st.sampled_from(
    [np.eye(3), np.full((3, 2), 0.5), np.full((3, 4), 0.25), np.ones((3, 3)), np.ones((3, 1)), np.ones(3),
     pd.DataFrame(np.eye(3), columns=[2, 1, 0]), {"a": np.eye(3), "b": np.full((3, 2), 0.5)}]
)  # fmt: skip
OPTIONS = {
    "proba": TABLES,
    "pred": OUTCOMES, "score": NUMBERS, "weight": NUMBERS, "frequency": NUMBERS, "by": NUMBERS,
    "task": st.sampled_from(["binary", "multiclass", "regression"]),
    "labels": st.sampled_from([[0, 1], [0, 1, 2], ["a", "b"], [1, 1]]),
    "positive": st.sampled_from([1, "a"]),
}  # fmt: skip


def outcome(batch):
    """None for a refusal, else the classes that the columns of `proba` were taken for."""
    try:
        return list(sy.summarize(**batch)._accumulator.proba_coding)
    except sy.InputError:
        return None


@settings(max_examples=1500)
@given(
    OUTCOMES,
    st.sampled_from(["pred", "score", "proba"]),
    st.sets(st.sampled_from(list(OPTIONS)), max_size=2),
    st.data(),
)
def test_a_batch_that_waits_is_refused_just_as_soon(truth, output, options, data):
    batch = {"truth": truth} | {option: data.draw(OPTIONS[option]) for option in sorted({output, *options})}
    early = outcome(batch)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(buffer, "_MOST_ROWS", 0)
        assert outcome(batch) == early


@pytest.mark.parametrize(
    "options",
    [
        {"weight": [0, 1, 1], "frequency": [-1, 1, 1]},
        {"weight": [0, 1, 1], "frequency": [0.5, 1, 1]},
        {"weight": [-1, 1, 1], "frequency": [0, 0, 0]},
        {"positive": np.nan},
    ],
)
def test_a_batch_is_refused_where_evaluate_refuses_it(options):
    for door in (sy.evaluate, sy.summarize):
        with pytest.raises(sy.InputError):
            door([0, 1, 1], score=[0.1, 0.5, 0.7], **options)


def test_long_and_short_batches_mix(assert_same, table, job, monkeypatch):
    monkeypatch.setattr(buffer, "_MOST_ROWS", 40)
    monkeypatch.setattr(buffer, "MOST_BATCHES", 4)
    monkeypatch.setattr(rankings, "_FEWEST_UNSORTED", 100)
    monkeypatch.setattr(merging, "_CACHED", 64)
    monkeypatch.setattr(merging, "_DRAW_EVERY", 4)
    late = {key: value for key, value in job.items() if key in ("threshold", "champion", "require")}
    reading = {key: value for key, value in job.items() if key not in late}
    cuts = np.sort(np.random.default_rng(0).integers(len(table), size=70))
    total = sum(
        sy.summarize(data=table.iloc[rows], **reading) for rows in np.split(np.arange(len(table)), cuts)
    )
    assert_same(total.report(**late), sy.evaluate(data=table, **job))


def test_waiting_batches_keep_their_types():
    """Cast to one type, these two labels would be one float."""
    big = [2**53, 2**53 + 1]
    total = sy.summarize(big, pred=big, task="multiclass") + sy.summarize(
        [1.0], pred=[1.0], task="multiclass"
    )
    assert total.report().result.labels == [1, *big]


@pytest.mark.parametrize("rows", [256, 20_000])
@pytest.mark.parametrize("output", ["pred", "score"])
def test_few_distinct_values_take_bounded_memory(monkeypatch, output, rows):
    monkeypatch.setattr(buffer, "MOST_VALUES", 10_000)
    rng = np.random.default_rng(0)
    batch = {"truth": rng.integers(2, size=rows), output: rng.integers(50, size=rows) + 1.5}
    total = sum(sy.summarize(**batch) for _ in range(500_000 // rows))
    assert len(pickle.dumps(total)) < 800_000  # The errors or scores alone are 4 MB.


@pytest.mark.parametrize("weighted", [False, True])
def test_errors_that_stay_unsorted(assert_same, tmp_path, weighted):
    rng = np.random.default_rng(0)
    rows = {"truth": rng.normal(size=50_100), "pred": rng.normal(size=50_100)}
    rows |= {"weight": rng.random(50_100)} if weighted else {}
    expected, total = sy.evaluate(**rows), 0
    for start in range(0, 50_100, 25_000):
        batch = {option: column[start : start + 25_000] for option, column in rows.items()}
        total += sy.summarize(**batch)
        for column in batch.values():
            column[:] = 1  # As when a buffer is reused.
    total.save(tmp_path / "total")
    assert_same(total.report(), expected)
    assert_same(sy.Summary.load(tmp_path / "total").report(), expected)


@given(
    st.integers(0, 2**32), st.integers(1, 5), st.integers(1, 4), st.sampled_from([3, 1000]), st.integers(0, 2)
)
def test_merged_runs_are_all_the_entries_sorted(seed, count, classes, distinct, amounts):
    rng, parts, expected = np.random.default_rng(seed), [], []
    for rows in rng.integers(1, 200, count):
        table, codes = rng.permutation(classes), rng.integers(classes, size=rows).astype(np.uint8)
        scores, sums = rng.integers(distinct, size=rows) / 7 - 0.2, list(rng.random((amounts, rows)))
        parts.append((table, Ranks.of_entries(codes, scores, classes, *[*sums, None, None][:2])))
        expected += zip(table[codes], scores, *sums, strict=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(merging, "_CACHED", 16)
        patch.setattr(merging, "_DRAW_EVERY", 4)
        merged = merging.merge_ranks(parts, classes)
    found = list(
        zip(
            merged.truth(),
            merged.scores,
            *[merged.weight_sum, merged.squared_weight_sum][:amounts],
            strict=True,
        )
    )
    assert [entry[:2] for entry in found] == [entry[:2] for entry in sorted(expected)]
    assert sorted(found) == sorted(expected)
