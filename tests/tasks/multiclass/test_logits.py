"""`logits=` gives what scikit-learn gives on their softmax, and a log loss that is never clipped."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit, log_expit, log_softmax, softmax
from sklearn import metrics as peer

import steelyard as sy


def sample(rows=600, classes=5, scale=1.0, dtype=np.float64, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.arange(rows) % classes)
    return truth, (scale * (rng.normal(size=(rows, classes)) + 2 * np.eye(classes)[truth])).astype(dtype)


def exact_loss(truth, logits, weight=None):
    return -np.average(log_softmax(logits.astype(float), 1)[np.arange(len(truth)), truth], weights=weight)


def figures(report):
    (model,) = report.result.models.values()
    return {
        (key, at): end
        for key, own in (model.metrics | model.diagnostics).items()
        for at, end in enumerate((own.value, own.low, own.high))
    }


def in_batches(truth, size, **given):
    def cut(value, at):
        return value[at : at + size] if isinstance(value, np.ndarray) else value

    starts = range(0, len(truth), size)
    return sum(
        sy.summarize(cut(truth, at), **{key: cut(value, at) for key, value in given.items()}) for at in starts
    )


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
@pytest.mark.parametrize("weighted", [False, True])
def test_values_are_those_of_scikit_learn(dtype, weighted):
    truth, logits = sample(classes=30, dtype=dtype)
    weight = np.random.default_rng(1).uniform(1, 3, len(truth)) if weighted else None
    table, given = softmax(logits.astype(float), 1), logits.copy()
    report = sy.evaluate(truth, logits=logits, weight=weight)
    expected = {
        "accuracy": peer.accuracy_score(truth, logits.argmax(1), sample_weight=weight),
        "top_5_accuracy": peer.top_k_accuracy_score(truth, logits, k=5, sample_weight=weight),
        "log_loss": peer.log_loss(truth, table, sample_weight=weight),
        "brier": np.average(((table - np.eye(30)[truth]) ** 2).sum(1), weights=weight),
        "roc_auc_ovr": peer.roc_auc_score(truth, table, multi_class="ovr", sample_weight=weight),
    }
    assert {key: report[key].value for key in expected} == pytest.approx(expected, rel=1e-10)
    assert np.array_equal(logits, given)


def test_huge_logits_are_not_clipped_anywhere(tmp_path):
    truth, logits = sample(classes=25, scale=1000)
    halves = np.arange(len(truth)) % 2
    report = sy.evaluate(truth, logits=logits, by=halves)
    in_batches(truth, 64, logits=logits).save(tmp_path / "saved")
    for each in (report, sy.Summary.load(tmp_path / "saved").report()):
        assert each["log_loss"].value == pytest.approx(exact_loss(truth, logits), rel=1e-12)
        assert each["top_5_accuracy"].value == pytest.approx(peer.top_k_accuracy_score(truth, logits, k=5))
        assert "clipped-probabilities" not in [finding.code for finding in each.result.findings]
    odd = report.result.slices["slice"]["1"].models["model"].metrics["log_loss"]
    assert odd.value == pytest.approx(exact_loss(truth[1::2], logits[1::2]), rel=1e-12)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_paired_test_reads_the_exact_losses(classes):
    truth, logits = sample(classes=classes, scale=1000)
    report = sy.evaluate(truth, logits={"a": logits, "b": 2 * logits}, metrics="log_loss")
    (comparison,) = report.result.comparisons
    losses = -log_softmax(logits, 1)[np.arange(len(truth)), truth]
    assert abs(comparison.difference) == pytest.approx(losses.mean(), rel=1e-3)
    # The interval allows for skew, so it is wider than the normal one. Clipped losses would hardly differ.
    normal_width = 3.92 * losses.std() / len(truth) ** 0.5
    assert normal_width <= comparison.high - comparison.low < 1.5 * normal_width


@pytest.mark.parametrize("scale", [1, 100])
def test_one_column_is_the_logit_of_the_positive_class(scale):
    truth, table = sample(classes=2, scale=scale)
    logit, groups = table[:, 1] - table[:, 0], np.arange(len(truth)) % 3
    losses = -log_expit(np.where(truth, logit, -logit))
    named = np.array(["ham", "eggs"])[truth]
    sliced = sy.evaluate(truth, logits=logit, by=groups)
    for report in (
        sliced,
        sy.evaluate(truth, logits=table),
        sy.evaluate(named, logits=logit[:, None], positive="eggs"),
        in_batches(truth, 7, logits=logit).report(),
    ):
        assert report["log_loss"].value == pytest.approx(losses.mean(), rel=1e-12)
        assert report["roc_auc"].value == pytest.approx(peer.roc_auc_score(truth, logit), rel=1e-12)
        assert report["brier"].value == pytest.approx(peer.brier_score_loss(truth, expit(logit)), rel=1e-9)
        assert report["recall"].value == pytest.approx(peer.recall_score(truth, logit >= 0))
    last = sliced.result.slices["slice"]["2"].models["model"].metrics["log_loss"]
    assert last.value == pytest.approx(losses[2::3].mean(), rel=1e-12)
    restated = sy.evaluate(truth, logits=logit, prevalence=0.1)["log_loss"].value
    assert restated == pytest.approx(np.average(losses, weights=np.where(truth, 0.1, 0.9)), rel=1e-12)


def test_every_form_gives_one_report(tmp_path, command):
    truth, logits = sample(classes=3)
    expected = pytest.approx(figures(sy.evaluate(truth, proba=softmax(logits, 1))), rel=1e-9)
    names = ["logit_2", "logit_0", "logit_1"]
    frame = pl.DataFrame(
        {"y": truth, "all": logits.tolist(), **{f"logit_{k}": logits[:, k] for k in range(3)}}
    )
    frame.write_parquet(tmp_path / "t.parquet")
    frame.write_ndjson(tmp_path / "t.jsonl")
    for given in (
        {"data": frame},
        {"data": pd.DataFrame(frame.to_dict(as_series=False))},
        {"data": tmp_path / "t.jsonl"},
        {"data": tmp_path / "t.parquet", "memory": "10kB"},
    ):
        assert figures(sy.evaluate("y", logits="all", **given)) == expected
        assert figures(sy.evaluate("y", logits=names, **given)) == expected
    assert figures(in_batches(truth, 2, logits=logits).report()) == expected
    told = command("report", tmp_path / "t.parquet", "--truth", "y", "--logits", "all", "--json").json
    assert told["models"]["model"]["metrics"]["log_loss"]["value"] == pytest.approx(exact_loss(truth, logits))


def test_labels_index_the_columns_even_where_a_class_has_no_rows():
    truth, logits = sample(classes=6)
    truth, logits = truth[truth % 2 == 0], logits[truth % 2 == 0]
    for report in (sy.evaluate(truth, logits=logits), in_batches(truth, 50, logits=logits).report()):
        assert report["log_loss"].value == pytest.approx(exact_loss(truth, logits))


def test_minus_infinity_masks_a_class():
    truth, logits = sample(classes=4)
    logits[truth != 3, 3] = -np.inf
    assert sy.evaluate(truth, logits=logits)["log_loss"].value == pytest.approx(exact_loss(truth, logits))


@pytest.mark.parametrize(("classes", "shown"), [(20, False), (21, True)])
def test_top_5_accuracy_comes_unasked_above_20_classes(classes, shown):
    truth, logits = sample(classes=classes)
    for report in (
        sy.evaluate(truth, proba=softmax(logits, 1)),
        in_batches(truth, 100, logits=logits).report(),
    ):
        assert ("top_5_accuracy" in report.result.models["model"].metrics) == shown
        assert ("top_5_accuracy" in report.result.baseline.metrics) == shown


def test_top_5_accuracy_breaks_ties_as_scikit_learn_does():
    truth, logits = sample(classes=25)
    tied = logits.round().astype(int)
    expected = peer.top_k_accuracy_score(truth, tied, k=5)
    assert sy.evaluate(truth, logits=tied)["top_5_accuracy"].value == pytest.approx(expected)
    backwards = sy.evaluate(truth, logits=tied[:, ::-1], labels=range(24, -1, -1))
    assert backwards["top_5_accuracy"].value == pytest.approx(expected)


def test_no_table_of_probabilities_is_held():
    truth, logits = sample(20_000, 200, dtype=np.float32)
    sy.evaluate(truth[:1000], logits=logits[:1000])
    tracemalloc.start()
    sy.evaluate(truth, logits=logits)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3.9 * logits.nbytes  # Such a table would take 2, as the rankings do.


TRUTH, LOGITS = sample(12, 3)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"proba": LOGITS}, "Pass logits as `logits=`"),
        ({"score": LOGITS}, "`proba=` or `logits=`"),
        ({"logits": softmax(LOGITS, 1)}, "Pass them as `proba=`"),
        ({"logits": LOGITS, "proba": LOGITS}, "only one of"),
        ({"logits": LOGITS[:, 0]}, "a column for each class in `proba=` or `logits=`"),
        ({"logits": LOGITS[:, :2]}, "logits has 2 columns"),
        ({"logits": np.where(LOGITS > 2, np.inf, LOGITS)}, "highest logit"),
        ({"logits": np.where(LOGITS > 2, np.nan, LOGITS)}, "missing value"),
        ({"logits": np.where(np.eye(3)[TRUTH], -np.inf, LOGITS)}, "true class has a logit of minus infinity"),
        ({"logits": LOGITS, "task": "regression"}, "Regression takes"),
    ],
)
def test_bad_input_is_refused(given, message):
    with pytest.raises(sy.InputError, match=message):
        sy.evaluate(TRUTH, **given)


def test_logits_and_probabilities_do_not_add_up():
    with pytest.raises(sy.InputError, match="`logits=`"):
        sy.summarize(TRUTH, logits=LOGITS) + sy.summarize(TRUTH, proba=softmax(LOGITS, 1))


def test_periods_take_logits():
    truth, logits = sample(classes=2)
    days = np.datetime64("2026-01-01") + np.arange(len(truth)) % 59
    for given in (logits, logits[:, 1] - logits[:, 0]):
        periods = sy.evaluate(truth, logits=given, time=days, period="month").to_dict()["periods"]
        january = days < np.datetime64("2026-02-01")
        found = periods["2026-01"]["models"]["model"]["metrics"]["log_loss"]["value"]
        assert found == pytest.approx(exact_loss(truth[january], logits[january]))


@pytest.mark.parametrize(
    "report", [sy.evaluate, lambda truth, **given: in_batches(truth, 50, **given).report()]
)
def test_labels_without_the_first_and_the_last_class_need_a_list(report):
    truth, logits = sample()
    truth, logits = truth[truth < 4] + 1, logits[truth < 4]
    with pytest.raises(sy.InputError, match=r"0 to 4 or 1 to 5.*`labels=`"):
        report(truth, logits=logits)
    with pytest.raises(sy.InputError, match="`labels=`"):
        report(np.r_[0, truth[1:]], logits=logits, ignore=0)
    for first in (0, 1):
        found = report(truth, logits=logits, labels=range(first, first + 5))
        assert found["log_loss"].value == pytest.approx(exact_loss(truth - first, logits))


def test_a_later_batch_may_show_that_the_labels_start_at_zero():
    truth, logits = sample()
    order = np.argsort(-truth)
    report = in_batches(truth[order], 50, logits=logits[order]).report()
    assert report["log_loss"].value == pytest.approx(exact_loss(truth, logits))


def test_a_reference_beside_logits_holds_earlier_log_odds():
    truth, logits = sample(classes=2)
    odds = logits[:, 1] - logits[:, 0]
    earlier = odds[:400] - 1

    def psi(report):
        return report.result.models["model"].diagnostics["psi"].value

    expected = psi(sy.evaluate(truth, score=expit(odds), reference=expit(earlier)))
    table = pl.DataFrame({"y": truth, "z": odds})
    assert expected > 0.1
    for report in (
        sy.evaluate(truth, logits=odds, reference=earlier),
        sy.evaluate(truth, logits=logits, reference=earlier[:, None]),
        sy.evaluate("y", logits={"model": ["z"]}, data=table, reference=pl.DataFrame({"z": earlier})),
        in_batches(truth, 200, logits=logits).report(reference=earlier),
    ):
        assert psi(report) == pytest.approx(expected)
    for reference, message in ((expit(earlier), "as probabilities do"), (logits, "one number a row")):
        with pytest.raises(sy.InputError, match=message):
            sy.evaluate(truth, logits=logits, reference=reference)


def test_a_reference_is_refused_without_a_positive_class():
    truth, logits = sample()
    confidence = softmax(logits, 1).max(1)
    with pytest.raises(sy.InputError, match="needs two classes"):
        sy.evaluate(truth, logits=logits, reference=logits[:, 0])
    with pytest.raises(sy.InputError, match="needs two classes"):
        sy.evaluate(truth, pred=logits.argmax(1), score=confidence, reference=confidence)


def test_predicted_labels_do_not_show_where_the_truth_starts():
    truth, logits = sample()
    truth, logits = truth[truth < 4] + 1, logits[truth < 4]
    one_hot = np.eye(5)[logits.argmax(1)]
    for given in ({"logits": logits, "pred": logits.argmax(1)}, {"pred": one_hot}):
        with pytest.raises(sy.InputError, match=r"0 to 4 or 1 to 5.*`labels=`"):
            sy.evaluate(truth, **given)
    report = sy.evaluate(truth, pred=one_hot, labels=range(1, 6))
    assert report["accuracy"].value == pytest.approx(np.mean(logits.argmax(1) + 1 == truth))


def test_probabilities_are_not_taken_for_log_odds():
    truth, logits = sample(classes=2, scale=2)
    with pytest.raises(sy.InputError, match="these are probabilities"):
        sy.evaluate(truth, logits=expit(logits[:, 1]))
    with pytest.raises(sy.InputError, match="these are probabilities"):
        sy.evaluate(np.eye(2)[truth], logits=expit(logits), task="multilabel")
    untrained = 0.5 + logits[:, 1] / 100
    assert sy.evaluate(truth, logits=untrained)["roc_auc"].value == pytest.approx(
        peer.roc_auc_score(truth, untrained)
    )
