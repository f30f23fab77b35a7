"""One-hot labels, `ignore=` and batches of padded sequences give the report of the plain rows."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedKFold, ShuffleSplit

import steelyard as sy

RNG = np.random.default_rng(0)
TRUTH = RNG.integers(4, size=240)
ONE_HOT = np.eye(4)[TRUTH]
LOGITS = RNG.normal(size=(240, 4)) + 2 * ONE_HOT
PROBA, PRED = softmax(LOGITS, 1), LOGITS.argmax(1)
REAL = np.arange(240) % 12 < RNG.integers(3, 13, 20).repeat(12)
PADDED = np.where(REAL, TRUTH, -100)
ANIMALS = ["fox", "cat", "owl", "dog"]


def values(report, keys=("accuracy", "f1_macro", "log_loss")):
    return pytest.approx([end for key in keys for end in (report[key].value, report[key].low)])


def test_a_one_hot_truth_is_its_labels():
    expected = values(sy.evaluate(TRUTH, proba=PROBA)).expected
    for report in (
        sy.evaluate(ONE_HOT, proba=PROBA),
        sy.evaluate(ONE_HOT.astype(bool), logits=LOGITS, task="multiclass"),
        sy.evaluate(ONE_HOT, proba=PROBA, labels=ANIMALS),
        sy.evaluate(pd.DataFrame(ONE_HOT, columns=[f"is_{name}" for name in ANIMALS]), proba=PROBA),
        sum(sy.summarize(ONE_HOT[at : at + 2], proba=PROBA[at : at + 2]) for at in range(0, 240, 2)).report(),
    ):
        assert values(report) == expected


def test_one_hot_predictions_and_a_class_without_rows():
    report = sy.evaluate(ONE_HOT, pred=np.eye(4)[PRED], task="multiclass")
    assert report["accuracy"].value == pytest.approx(np.mean(PRED == TRUTH))
    kept = TRUTH != 1
    report = sy.evaluate(ONE_HOT[kept], proba=PROBA[kept])
    assert report["log_loss"].value == pytest.approx(-np.log(PROBA[kept, TRUTH[kept]]).mean())


def test_a_one_hot_truth_in_a_file(tmp_path, command):
    names = [f"true_{name}" for name in ANIMALS]
    frame = pl.DataFrame(
        {"hot": ONE_HOT.astype(int).tolist(), "out": LOGITS.tolist()}
        | dict(zip(names, ONE_HOT.T == 1, strict=True))
    )
    frame.write_parquet(tmp_path / "t.parquet")
    frame.write_ndjson(tmp_path / "t.jsonl")
    for file, truth in (("t.parquet", "hot"), ("t.jsonl", "hot"), ("t.jsonl", ",".join(names))):
        for more in ([], ["--memory", "10kB"]):
            ran = command(
                "report",
                tmp_path / file,
                "--truth",
                truth,
                "--logits",
                "out",
                "--task",
                "multiclass",
                "--json",
                *more,
            )
            assert ran.json["models"]["model"]["metrics"]["accuracy"]["value"] == pytest.approx(
                np.mean(PRED == TRUTH)
            )


@pytest.mark.parametrize(
    ("truth", "given", "message"),
    [
        (ONE_HOT, {"logits": LOGITS}, 'one-hot or multilabel.*`task="multiclass"`'),
        (ONE_HOT, {"pred": ONE_HOT}, 'one-hot or multilabel.*`task="multiclass"`'),
        (np.vstack([ONE_HOT[1:], [1, 1, 0, 0]]), {"proba": PROBA}, "1 bad row, at position 239"),
        (0.9 * ONE_HOT + 0.025, {"proba": PROBA}, "holds only 0 and 1"),
        (ONE_HOT, {"proba": PROBA, "labels": ANIMALS[:3]}, "4 columns, but there are 3 classes"),
        (PADDED, {"logits": LOGITS}, "`ignore=-100`"),
        (PADDED, {"proba": PROBA}, "`ignore=`"),
        (PADDED, {"pred": PRED, "ignore": [-100, 0, 1, 2, 3]}, "every row is a label of `ignore=`"),
        (PADDED, {"pred": PRED, "ignore": float("nan")}, "takes a label"),
        (PADDED.reshape(20, 12), {"pred": PRED.reshape(20, 12)}, "`ignore=`"),
        (
            PADDED.reshape(20, 12),
            {"logits": LOGITS.reshape(20, 4, 12), "ignore": -100},
            r"\[batch, length, classes\]",
        ),
        (ONE_HOT, {"pred": ONE_HOT, "ignore": -1}, "`task="),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused(truth, given, message):
    with pytest.raises(sy.InputError, match=message):
        sy.evaluate(truth, **given)


def test_ignored_rows_are_counted_and_are_not_dropped(tmp_path, command):
    expected = values(sy.evaluate(TRUTH[REAL], logits=LOGITS[REAL])).expected
    junk = np.where(REAL[:, None], LOGITS, np.nan)
    given = {"logits": junk, "ignore": -100}
    sum(
        sy.summarize(PADDED[at : at + 3], logits=junk[at : at + 3], ignore=-100) for at in range(0, 240, 3)
    ).save(tmp_path / "s")
    pl.DataFrame({"y": PADDED, "out": LOGITS.tolist()}).write_parquet(tmp_path / "t.parquet")
    for report in (
        sy.evaluate(PADDED, require="accuracy>=0.3", **given),
        sy.Summary.load(tmp_path / "s").report(require="accuracy>=0.3"),
        sy.evaluate(
            "y",
            logits="out",
            ignore="-100",
            data=tmp_path / "t.parquet",
            memory="10kB",
            require="accuracy>=0.3",
        ),
    ):
        assert values(report) == expected
        assert (report.result.rows, report.result.ignored, report.result.dropped) == (
            REAL.sum(),
            (~REAL).sum(),
            0,
        )
        assert report.passed
    ran = command("report", tmp_path / "t.parquet", "--truth", "y", "--logits", "out", "--ignore", "-100")
    assert f"{(~REAL).sum()} ignored" in " ".join(ran.out.split())


def test_ignoring_text_with_frequencies_and_missing_values(tmp_path):
    report = sy.evaluate(
        ["a", "pad", "b", "?", None, "b"], pred=["a", None, "a", "b", "a", "b"], frequency=[1, 5, 1, 2, 1, 2],
        ignore=["pad", "?"], missing="drop", rows_out=tmp_path / "rows.csv",
    )  # fmt: skip
    assert (report.result.rows, report.result.ignored, report.result.dropped) == (4, 7, 1)
    assert report["accuracy"].value == 0.75
    assert len(pl.read_csv(tmp_path / "rows.csv")) == 3
    assert sy.evaluate([1.5, -9, 2.5], pred=[1.0, 3, 2], ignore=-9)["mae"].value == 0.5


def test_summaries_must_ignore_alike():
    with pytest.raises(sy.InputError, match="`ignore=`"):
        sy.summarize([0, 1], pred=[0, 1], ignore=-100) + sy.summarize([0, 1], pred=[0, 1])


def test_each_token_of_a_padded_batch_is_a_row():
    sequence = np.arange(20).repeat(12)
    flat = sy.evaluate(TRUTH[REAL], logits=LOGITS[REAL], cluster=sequence[REAL])
    truth = PADDED.reshape(20, 12)
    report = sy.evaluate(truth, logits=LOGITS.reshape(20, 12, 4), ignore=-100, cluster=np.arange(20))
    assert values(report) == values(flat).expected
    labelled = sy.summarize(truth, pred=PRED.reshape(20, 12), ignore=-100).report()
    assert labelled["accuracy"].value == flat["accuracy"].value
    logits = LOGITS.reshape(20, 12, 4).copy()
    logits[3, 1, 0] = np.nan
    with pytest.raises(sy.InputError, match="position 3, token 1"):
        sy.evaluate(truth, logits=logits, ignore=-100)


@pytest.mark.parametrize(
    "cv", [None, 3, RepeatedKFold(n_splits=2, n_repeats=2, random_state=0), ShuffleSplit(2, random_state=0)]
)
def test_a_model_is_neither_fitted_nor_judged_on_padding(cv):
    model = LogisticRegression().fit(LOGITS, TRUTH)
    report = sy.evaluate_model(model, LOGITS, PADDED, cv=cv, ignore=-100)
    assert values(report) == values(sy.evaluate_model(model, LOGITS[REAL], TRUTH[REAL], cv=cv)).expected
    assert (report.result.ignored, report.result.labels) == ((~REAL).sum(), [0, 1, 2, 3])


def test_a_batch_may_be_empty_or_all_padding():
    shapes = [(0, 3), (2, 3)]
    total = sum(
        sy.summarize(np.full(shape, -100), logits=np.zeros((*shape, 4)), ignore=-100) for shape in shapes
    )
    with pytest.raises(sy.InputError, match="every row is a label of `ignore=`"):
        total.report()
    assert (total + sy.summarize(TRUTH, logits=LOGITS, ignore=-100)).report().result.ignored == 6
