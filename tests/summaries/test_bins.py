import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import steelyard as sy
from steelyard.summaries.binning import COARSEST, Binning


def bound_of(report):
    return next(finding.details["bound"] for finding in report.findings if finding.code == "binned-scores")


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    truth = (rng.random(100_000) < 0.02).astype(int)
    return truth, rng.normal(1.53 * truth)


@pytest.mark.parametrize(
    "shape",
    [lambda z: expit(z - 9), lambda z: expit(z + 9), expit, lambda z: z, lambda z: 1e6 + z],
    ids=["near 0", "near 1", "spread", "logits", "offset"],
)
def test_the_bound_holds_and_is_small_wherever_scores_crowd(rows, shape):
    truth, score = rows[0], shape(rows[1])
    binned = sy.evaluate(truth, score=score, bins=200)
    assert (
        abs(binned["roc_auc"].value - sy.evaluate(truth, score=score)["roc_auc"].value)
        <= bound_of(binned)
        < 0.03
    )


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.floats(0, 1), min_size=1),
    st.integers(0, COARSEST - 1),
)
def test_bins_are_ordered_and_nested(scores, level):
    binning, scores = Binning(100, (0.3,)), np.sort(scores)
    floors = binning.floors(scores, level)
    assert (floors <= scores).all()
    assert (floors[1:] >= floors[:-1]).all()
    assert (binning.floors(floors, level) == floors).all()
    assert (binning.floors(floors, level + 1) == binning.floors(scores, level + 1)).all()


def test_batching_changes_nothing_and_the_size_is_fixed(assert_same, rows, tmp_path):
    truth, score = rows[0], expit(rows[1] - 3)
    order = np.argsort(score)
    total = sum(sy.summarize(truth[part], score=score[part], bins=200) for part in np.array_split(order, 40))
    total.save(tmp_path / "total")
    assert (tmp_path / "total").stat().st_size < 8000
    assert_same(sy.Summary.load(tmp_path / "total").report(), sy.evaluate(truth, score=score, bins=200))
    with pytest.raises(sy.InputError, match="The edge below it"):
        total.report(threshold=0.123)


@pytest.mark.parametrize("threshold", [None, 0.123, sy.Goal(min_recall=0.8), sy.Goal(maximize="f1")])
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_counts_and_losses_stay_exact(rows, threshold, kind, tmp_path):
    frame = pl.DataFrame({"y": rows[0], "s": expit(rows[1] - 2).astype(kind), "g": np.arange(100_000) % 3})
    frame.write_parquet(tmp_path / "f.parquet")
    job = {"truth": "y", "score": "s", "by": "g"}
    binned = sy.evaluate(data=tmp_path / "f.parquet", bins=64, threshold=threshold, **job).result
    exact = sy.evaluate(data=frame, threshold=binned.models["s"].threshold.value, **job).result
    for found, expected in ((binned, exact), (binned.slices["g"]["1"], exact.slices["g"]["1"])):
        assert found.models["s"].confusion == expected.models["s"].confusion
        for key in ("log_loss", "brier"):
            assert found.models["s"].metrics[key].value == pytest.approx(
                expected.models["s"].metrics[key].value
            )


@pytest.mark.parametrize("positive", ["ham", "spam"])
def test_losses_follow_the_positive_class_where_batches_lack_it(positive):
    truth, score = ["ham", "ham", "spam", "ham", "spam", "spam"], [0.1, 0.2, 0.7, 0.4, 0.9, 0.6]
    total = sum(
        sy.summarize(truth[at : at + 2], score=score[at : at + 2], positive=positive, bins=16)
        for at in (0, 2, 4)
    )
    expected = sy.evaluate(truth, score=score, positive=positive)
    assert total.report()["log_loss"].value == pytest.approx(expected["log_loss"].value)


def test_true_probabilities_do_not_look_miscalibrated():
    rng = np.random.default_rng(0)
    score = expit(rng.normal(-2, 2, 300_000))
    report = sy.evaluate(rng.random(len(score)) < score, score=score, bins=32)
    assert report["calibration_error"].value < 0.003
    assert "miscalibrated" not in [finding.code for finding in report.findings]


def test_many_classes(table):
    job = {"truth": "animal", "proba": ["p_cat", "p_dog", "p_owl"], "data": table, "weight": "w"}
    binned, exact = sy.evaluate(bins=50, **job), sy.evaluate(**job)
    for key in ("roc_auc_ovr", "roc_auc_ovo"):
        assert 0 < abs(binned[key].value - exact[key].value) <= bound_of(binned)
    assert binned["log_loss"].value == pytest.approx(exact["log_loss"].value)


@pytest.mark.parametrize(
    "options", [{"pred": [0, 1]}, {"score": [0, 1], "bins": 3}, {"score": [0, 1], "reference": [0, 1]}]
)
def test_refusals(options):
    with pytest.raises(sy.InputError, match="`bins=`"):
        sy.evaluate([0, 1], **{"bins": 100} | options)
