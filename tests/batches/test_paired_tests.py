"""Paired tests from batches and streamed files, beside those in memory."""

import os
import pickle
import threading
from dataclasses import asdict
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, softmax

import steelyard as sy
from steelyard.sources.files.reader import TableReader
from steelyard.sources.large.disk import Disk
from steelyard.summaries import fine_quantiles

LATE = sy.MeanMetric("late", lambda truth, pred: np.maximum(truth - pred, 0), higher_is_better=False)
SURE = sy.MeanMetric("sure", lambda truth, score: abs(truth - score), higher_is_better=False, reads="score")
GMEAN = sy.CountMetric("gmean", lambda tp, fp, fn, tn: (tp / (tp + fn) * tn / (tn + fp)) ** 0.5)
TABLES = {name: [f"{name}{code}" for code in range(3)] for name in "AB"}

# The options for the rows, and those for the report.
JOBS = {
    "labels": ({"truth": "y", "pred": ["flag_a", "flag_b"], "metrics": ["accuracy", "f1", "mcc", GMEAN]}, {}),
    "scores": (
        {
            "truth": "y",
            "score": ["a", "b", "tied"],
            "metrics": ["accuracy", "recall", "log_loss", "brier", SURE],
        },
        {"threshold": {"a": 0.3, "b": 0.55}},
    ),
    "restated": ({"truth": "y", "score": ["a", "b"], "metrics": ["precision", "brier"]}, {"prevalence": 0.1}),
    "words": (
        {"truth": "word", "pred": ["word_a", "word_b"], "metrics": ["accuracy", "f1_macro", "kappa"]},
        {},
    ),
    "tables": (
        {
            "truth": "k",
            "proba": TABLES,
            "labels": [0, 1, 2],
            "metrics": ["log_loss", "brier", "top_2_accuracy", "kappa_linear"],
        },
        {},
    ),
    "regression": ({"truth": "z", "pred": ["za", "zb"], "metrics": ["rmse", "mae", "r2", "wape", LATE]}, {}),
    "forecast": ({"truth": "z", "quantiles": {"a": {0.1: "za", 0.9: "a"}, "b": {0.1: "zb", 0.9: "b"}}}, {}),
    "no truth": ({"truth": None, "task": "scores", "score": ["za", "zb", "a"]}, {}),
    "passes": ({"truth": None, "task": "scores", "score": ["flag_a", "flag_b"]}, {}),
}


def rows_of(rows, seed=0):
    rng = np.random.default_rng(seed)
    z, k = rng.normal(size=rows), rng.permutation(np.arange(rows) % 3)
    za, zb = z + rng.normal(size=(2, rows)) * [[0.6], [0.8]]
    tables = softmax(rng.normal(size=(2, rows, 3)) + np.eye(3)[k], axis=2)
    words = np.array(["cat", "dog", "owl"])
    return pl.DataFrame(
        {
            "y": (z > np.median(z)).astype(int), "a": expit(za), "b": expit(zb), "tied": expit(zb).round(1),
            "flag_a": (za > 0).astype(int), "flag_b": (zb > 0).astype(int), "z": z, "za": za, "zb": zb,
            "k": k,
            "word": words[k], "word_a": words[tables[0].argmax(1)], "word_b": words[tables[1].argmax(1)],
            **dict(zip(TABLES["A"] + TABLES["B"], np.hstack(tables).T, strict=True)),
            "w": rng.lognormal(size=rows), "n": rng.integers(1, 4, rows),
            "day": np.datetime64("2026-01-01") + rng.integers(40, size=rows),
        }
    )  # fmt: skip


def in_batches(frame, cuts, **options):
    ends = [0, *sorted(cuts), len(frame)]
    return [sy.summarize(data=frame[start:end], **options) for start, end in pairwise(ends)]


def assert_same_test(one, other):
    numbers = ("difference", "low", "high", "p", "p_adjusted")
    for field, value in asdict(other).items():
        assert getattr(one, field) == (
            pytest.approx(value, rel=1e-7, abs=1e-12) if field in numbers else value
        )


def assert_same_tests(found, expected):
    assert expected.result.comparisons
    for one, other in zip(found.result.comparisons, expected.result.comparisons, strict=True):
        assert_same_test(one, other)


def left_out(report):
    return [finding.message for finding in report.findings if finding.code == "left-out"]


@pytest.mark.parametrize("name", JOBS)
@settings(max_examples=6, deadline=None)
@given(
    seed=st.integers(0, 999),
    cuts=st.lists(st.integers(0, 150), max_size=5),
    weights=st.sampled_from([{}, {"weight": "w"}, {"frequency": "n"}, {"weight": "w", "frequency": "n"}]),
    saved=st.booleans(),
)
def test_counts_and_means_equal_those_in_memory_in_any_batches_and_order(
    tmp_path_factory, name, seed, cuts, weights, saved
):
    (reading, late), frame = JOBS[name], rows_of(150, seed)
    parts = in_batches(frame.sample(fraction=1, shuffle=True, seed=seed), cuts, **reading, **weights)
    if saved:
        parts[-1].save(path := tmp_path_factory.mktemp("paired") / "part.summary")
        parts[-1] = sy.Summary.load(path)
    total = sum(parts[at] for at in np.random.default_rng(seed).permutation(len(parts)))
    found = total.report(metrics=reading.get("metrics"), **late)
    assert_same_tests(found, sy.evaluate(data=frame, **reading, **weights, **late))


@pytest.mark.parametrize("name", JOBS)
def test_a_streamed_file_gives_the_tests_in_memory(tmp_path, name):
    (reading, late), frame = JOBS[name], rows_of(1500)
    frame.write_parquet(tmp_path / "rows.parquet", row_group_size=400)
    options = reading | late | {"weight": "w"}
    found = sy.evaluate(data=tmp_path / "rows.parquet", memory="20kB", **options)
    assert_same_tests(found, sy.evaluate(data=frame, **options))


@pytest.mark.parametrize(
    ("reading", "late"),
    [
        ({"truth": "y", "score": ["a", "tied"]}, {"threshold": sy.Goal(min_recall=0.8)}),
        ({"truth": "y", "score": ["a", "b"], "time": "day"}, {}),
        (
            {"truth": "y", "score": ["a", "tied"]},
            {"metrics": ["ks", "partial_auc_0.2", "recall_at_specificity_0.9"]},
        ),
        ({"truth": "k", "proba": TABLES}, {"metrics": ["roc_auc_ovr", "roc_auc_ovo"]}),
        ({"truth": "z", "pred": ["za", "zb"]}, {"metrics": ["median_absolute_error", "max_error"]}),
    ],
)
def test_ranks_goals_and_time_are_exact_while_every_score_is_a_quantile(reading, late):
    frame = rows_of(900)
    found = sum(in_batches(frame, [200, 500], **reading)).report(**late)
    assert_same_tests(found, sy.evaluate(data=frame, **reading, **late))


def test_quantiles_are_named_are_close_and_do_not_depend_on_the_order(monkeypatch):
    monkeypatch.setattr(fine_quantiles, "QUANTILES", 200)
    frame, options = (
        rows_of(4000),
        {"truth": "y", "score": ["a", "b"], "metrics": ["roc_auc", "average_precision"]},
    )
    found = sum(in_batches(frame, [1000], **options)).report()
    assert [test.method for test in found.result.comparisons] == [
        "delong-on-quantiles",
        "paired-t-on-quantiles",
    ]
    assert "fine quantiles" in found.to_html()
    assert_same_tests(sy.evaluate(data=frame.sort("a").lazy(), memory="20kB", **options), found)
    for one, exact in zip(
        found.result.comparisons, sy.evaluate(data=frame, **options).result.comparisons, strict=True
    ):
        assert one.difference == pytest.approx(exact.difference, rel=1e-12)
        assert one.high - one.low == pytest.approx(exact.high - exact.low, rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_rare_positives_are_placed_finely_among_the_highest_scores(monkeypatch, seed):
    monkeypatch.setattr(fine_quantiles, "QUANTILES", 256)
    rng = np.random.default_rng(seed)
    truth = rng.random(30_000) < 0.01
    score = dict(zip("ab", rng.normal(1.5 * truth) + rng.normal(0, 0.05, (2, 30_000)), strict=True))
    (found,) = sy.summarize(truth, score=score).report(metrics="average_precision").result.comparisons
    (exact,) = sy.evaluate(truth, score=score, metrics="average_precision").result.comparisons
    assert found.high - found.low == pytest.approx(exact.high - exact.low, rel=0.03)


@pytest.mark.parametrize(
    "scores", [[0.0, 5e-324, 1.0], [-1e300, -0.0, 0.0, 1e300], [0.25], [1 - 1e-16, 1 - 2e-16, 0]]
)
def test_scores_at_the_ends_of_the_floats_are_placed_exactly(scores):
    rng = np.random.default_rng(0)
    truth, score = rng.integers(2, size=300), dict(zip("ab", rng.choice(scores, (2, 300)), strict=True))
    found = sy.summarize(truth, score=score).report(metrics="roc_auc")
    assert_same_tests(found, sy.evaluate(truth, score=score, metrics="roc_auc"))


@pytest.mark.parametrize("name", ["labels", "words", "passes"])
def test_a_summary_of_labels_does_not_grow_with_the_rows(tmp_path, name):
    def size(rows):
        total = sum(in_batches(rows_of(rows), [rows // 2], **JOBS[name][0] | {"metrics": None}, weight="w"))
        total.save(tmp_path / "labels.summary")
        return max(len(pickle.dumps(total)), (tmp_path / "labels.summary").stat().st_size)

    assert size(120_000) < 1.1 * size(40_000)


def test_the_order_of_a_batchs_categories_does_not_change_a_summarys_size(tmp_path):
    words = rows_of(20_000).select("word", "word_a", "word_b").to_pandas()

    def size(*orders):
        frames = (words.astype(pd.CategoricalDtype(order)) for order in orders)
        total = sum(sy.summarize("word", pred=["word_a", "word_b"], data=frame) for frame in frames)
        total.save(path := tmp_path / "words.summary")
        return path.stat().st_size

    order = ["cat", "dog", "owl"]
    assert size(order, order[::-1]) == pytest.approx(size(order, order), rel=0.01)


def test_a_summary_shares_no_memory_with_its_batch():
    frame = rows_of(20_000)
    truth, scores = frame["y"].to_numpy().copy(), {name: frame[name].to_numpy().copy() for name in "ab"}
    expected, summary = sy.summarize(truth, score=scores).report(), sy.summarize(truth, score=scores)
    scores["a"][:] = 0.5
    assert_same_tests(summary.report(), expected)


def test_the_positive_class_may_be_named_at_the_report():
    frame, options = rows_of(200), {"truth": "y", "pred": ["flag_a", "flag_b"]}
    found = sum(in_batches(frame.sort("y"), [50, 100], **options)).report(positive=0)
    assert_same_tests(found, sy.evaluate(data=frame, positive=0, **options))


def test_a_multilabel_summary_pairs_the_rows_that_it_keeps():
    truth, *preds = np.random.default_rng(0).integers(2, size=(3, 80, 4))
    pred = dict(zip("ab", preds, strict=True))
    found = sy.summarize(truth, pred=pred, task="multilabel").report()
    assert_same_tests(found, sy.evaluate(truth, pred=pred, task="multilabel"))


def test_bins_widen_the_tests_of_ranks_and_leave_the_others_exact():
    options = {"truth": "y", "score": ["a", "b"], "data": rows_of(3000)}
    binned, exact = (sy.evaluate(**options, bins=bins).result.comparisons for bins in (200, None))
    for one, other in zip(binned, exact, strict=True):
        if one.metric in ("roc_auc", "average_precision"):
            assert one.method == "binned-t"
            assert one.low < other.low < other.high < one.high
            assert one.p >= other.p
        else:
            assert_same_test(one, other)


def test_fine_bins_hardly_widen_the_tests_of_ranks(monkeypatch):
    monkeypatch.setattr(fine_quantiles, "QUANTILES", 512)
    options = {"truth": "y", "score": ["a", "b"], "data": rows_of(3000), "metrics": "average_precision"}
    (binned,), (exact,) = (sy.evaluate(**options, bins=bins).result.comparisons for bins in (2500, None))
    assert binned.method == "binned-t"
    assert binned.high - binned.low == pytest.approx(exact.high - exact.low, rel=0.15)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_streamed_pipe_gives_paired_tests_and_clusters(tmp_path):
    os.mkfifo(pipe := tmp_path / "rows.csv")
    frame = rows_of(200).select("y", "a", "b", "day")
    threading.Thread(target=pipe.write_text, args=[frame.write_csv()], daemon=True).start()
    options = {"truth": "y", "score": ["a", "b"], "cluster": "day"}
    assert_same_tests(sy.evaluate(data=pipe, memory="20kB", **options), sy.evaluate(data=frame, **options))


def test_the_labels_of_a_file_are_learnt_once_for_all_its_passes(monkeypatch, tmp_path):
    rows_of(900).write_csv(path := tmp_path / "rows.csv")
    survey, surveys = TableReader.survey, []
    monkeypatch.setattr(TableReader, "survey", lambda *given: surveys.append(1) or survey(*given))
    assert sy.evaluate("y", score=["a", "b"], cluster="day", data=path, memory="20kB").result.comparisons
    assert len(surveys) == 1


@pytest.mark.parametrize(
    "later", [rows_of(800), rows_of(900).with_columns(y=pl.col("k")), rows_of(900, seed=1)]
)
def test_rows_that_change_between_the_two_reads_are_refused(monkeypatch, tmp_path, later):
    rows_of(900).write_csv(path := tmp_path / "rows.csv")
    shuffle = Disk.shuffle

    def then_overwrite(*given):
        shuffle(*given)
        later.write_csv(path)

    monkeypatch.setattr(Disk, "shuffle", then_overwrite)
    with pytest.raises(sy.InputError, match="changed between two reads"):
        sy.evaluate("y", score=["a", "b"], data=path, memory="20kB")


def test_rows_in_another_order_or_rounded_anew_are_the_same_rows(monkeypatch, tmp_path):
    frame = rows_of(900).with_columns(a=pl.when(pl.col("k") > 0).then("za"))
    frame.write_csv(path := tmp_path / "rows.csv")
    shuffle = Disk.shuffle

    def then_overwrite(*given):
        shuffle(*given)
        frame.sort("k").with_columns(pl.col("w").cast(pl.Float32)).write_csv(path)

    monkeypatch.setattr(Disk, "shuffle", then_overwrite)
    options = {"truth": "y", "score": ["a", "b"], "weight": "w", "missing": "drop", "metrics": "roc_auc"}
    (found,) = sy.evaluate(data=path, memory="20kB", **options).result.comparisons
    assert found.high == pytest.approx(sy.evaluate(data=frame, **options).result.comparisons[0].high)


def test_a_saved_metric_is_paired_only_when_its_function_is_given_again(tmp_path):
    options = {"truth": "z", "pred": ["za", "zb"], "data": rows_of(100), "metrics": [LATE, "mae"]}
    sy.summarize(**options).save(tmp_path / "late.summary")
    loaded = sy.Summary.load(tmp_path / "late.summary")
    assert [test.metric for test in loaded.report().result.comparisons] == ["mae"]
    assert "on late, because" in left_out(loaded.report())[0]
    assert_same_tests(loaded.report(metrics=[LATE, "mae"]), sy.evaluate(**options))


@pytest.mark.parametrize("period", ["week", "month"])
def test_blocks_of_time_are_runs_of_dates_however_long_the_periods_are(tmp_path, period):
    frame = rows_of(600).with_columns(y=pl.when(pl.col("day").dt.day() != 20).then("y"))
    options = {"truth": "y", "score": ["a", "b"], "time": "day", "period": period, "missing": "drop"}
    expected = sy.evaluate(data=frame, **options)
    assert {test.method for test in expected.result.comparisons} == {"time-blocks"}
    sum(in_batches(frame.sort("day"), [100, 350], **options)).save(tmp_path / "dated.summary")
    assert_same_tests(sy.Summary.load(tmp_path / "dated.summary").report(), expected)
    assert_same_tests(sy.evaluate(data=frame.lazy(), memory="20kB", **options), expected)
