"""Many groups at once give what each gives as a sample of its own."""

import math
import tracemalloc
from dataclasses import astuple

import numpy as np
import pytest
from scipy.special import expit

import steelyard as sy
from steelyard.batches import in_memory
from steelyard.sections import groups

ROWS = 260
# Groups of one row, of a few rows and of many.
GROUP = np.repeat(list("abcdefgh"), [1, 2, 3, 4, 10, 40, 80, 120])[np.random.default_rng(0).permutation(ROWS)]
SHORTFALL = sy.MeanMetric("shortfall", lambda truth, pred: truth - pred + 1.0, higher_is_better=False)
HITS = sy.CountMetric("hits", lambda tp, fp, fn, tn: tp / (tp + fn + 1))


def sample(kind):
    """The columns of a sample, and its other options."""
    rng = np.random.default_rng(1)
    if kind == "regression":
        truth = rng.normal(3, 1, ROWS).round()
        pred = truth + rng.normal(size=ROWS) * (GROUP != "e")
        return {"truth": truth, "pred": pred}, {"task": "regression"}
    if kind in ("labels", "proba"):
        truth = rng.integers(0, 4, ROWS)
        proba = (rng.dirichlet(np.ones(4), ROWS) + 0.25 * np.eye(4)[truth]) / 1.25
        output = {"proba": proba} if kind == "proba" else {"pred": proba.argmax(axis=1)}
        return {"truth": truth, **output}, {"labels": [0, 1, 2, 3], "task": "multiclass"}
    truth = (rng.random(ROWS) < 0.4).astype(int)
    return {"truth": truth, "score": expit(2 * truth - 1 + rng.normal(size=ROWS)).round(2)}, {
        "labels": [0, 1]
    }


def assert_same(found, wanted):
    def estimates(model):
        by_class = [
            each for line in model.classes.values() for each in (line.precision, line.recall, line.f1)
        ]
        return [*model.metrics.values(), *by_class]

    assert list(found.metrics) == list(wanted.metrics)
    assert [each.method for each in estimates(found)] == [each.method for each in estimates(wanted)]
    numbers = ([astuple(each)[:4] for each in estimates(model)] for model in (found, wanted))
    np.testing.assert_allclose(*numbers, rtol=1e-8, atol=1e-12)
    assert (found.confusion, found.averaged) == (wanted.confusion, wanted.averaged)


def only_model(part):
    (model,) = part.models.values()
    return model


def slices_of(report):
    (slices,) = report.result.slices.values()
    return slices


@pytest.mark.parametrize("extra", [None, "weight", "frequency", "cluster"])
@pytest.mark.parametrize(
    ("kind", "metrics"),
    [
        ("score", None),
        ("score", ["f2", "roc_auc", SHORTFALL]),
        ("score", ["partial_auc_0.2", "mcc", HITS]),
        ("labels", None),
        ("proba", None),
        ("proba", ["top_2_accuracy"]),
        ("regression", None),
        ("regression", ["wape", "smape", "rmsle", SHORTFALL]),
    ],
)
def test_a_slice_equals_a_report_of_its_own_rows(kind, metrics, extra):
    columns, options = sample(kind)
    if extra:
        rng = np.random.default_rng(2)
        columns[extra] = rng.integers(1, 9, ROWS) / (4 if extra == "weight" else 1)
    options |= {"metrics": metrics, "replicates": 50}
    for name, part in slices_of(sy.evaluate(**columns, **options, by=GROUP)).items():
        own = {key: column[name == GROUP] for key, column in columns.items()}
        if extra != "cluster" or len(set(own["cluster"])) > 1:
            alone = sy.evaluate(**own, **options).result
            assert part.rows == alone.rows
            assert_same(only_model(part), only_model(alone))


@pytest.mark.parametrize(
    ("kind", "prevalence"), [("score", None), ("score", 0.1), ("proba", None), ("regression", None)]
)
def test_stacked_summaries_and_smaller_batches_give_the_same_slices(kind, prevalence, monkeypatch):
    columns, options = sample(kind)
    wanted = slices_of(sy.evaluate(**columns, **options, by=GROUP, prevalence=prevalence))
    stacked = sy.summarize(**columns, **options, by=GROUP).report(prevalence=prevalence)
    monkeypatch.setattr(groups, "_MOST_ROWS", 50)
    for report in (stacked, sy.evaluate(**columns, **options, by=GROUP, prevalence=prevalence)):
        assert list(slices_of(report)) == list(wanted)
        for name, part in slices_of(report).items():
            assert_same(only_model(part), only_model(wanted[name]))


@pytest.mark.parametrize("kind", ["score", "labels", "proba", "regression"])
def test_one_pass_summarizes_all_the_slices(kind, monkeypatch):
    passes, summarize = [], in_memory.summarize_model
    monkeypatch.setattr(in_memory, "summarize_model", lambda *given: passes.append(1) or summarize(*given))
    columns, options = sample(kind)
    sy.evaluate(**columns, **options, by=np.char.mod("%d", np.arange(ROWS) % 50))
    assert len(passes) == 2  # One is of the whole.


def test_an_f_score_has_an_interval_where_every_row_is_a_hit():
    estimate = sy.from_counts(tp=20, fp=0, fn=0, tn=0, metrics=["f2"])["f2"]
    assert 0.7 < estimate.low < estimate.value == 1


def test_a_slice_that_lacks_listed_classes_can_still_be_weak():
    rng = np.random.default_rng(0)
    group = np.repeat(["a", "b", "c", "narrow"], 1500)
    truth = np.where(group == "narrow", rng.integers(0, 3, 6000), rng.integers(0, 10, 6000))
    right = rng.random(6000) < np.where(group == "narrow", 0.5, 0.8)
    pred = np.where(right, truth, np.where(group == "narrow", (truth + 1) % 3, (truth + 1) % 10))
    slices = slices_of(sy.evaluate(truth, pred=pred, labels=range(10), by=group))
    assert [name for name, part in slices.items() if part.weak] == ["narrow"]
    assert math.isclose(only_model(slices["narrow"]).metrics["balanced_accuracy"].high, 0.86, abs_tol=0.01)


def test_memory_stays_in_step_with_many_classes_in_many_slices():
    rng = np.random.default_rng(0)
    truth, proba = rng.integers(0, 100, 20_000), rng.dirichlet(np.ones(100), 20_000)
    options = {"labels": range(100), "metrics": ["roc_auc_ovr", "accuracy", "log_loss"]}
    sy.evaluate(truth[:50], proba=proba[:50], by=np.arange(50) % 2, **options)  # Compiling takes memory too.
    tracemalloc.start()
    try:
        report = sy.evaluate(truth, proba=proba, by=np.char.mod("%d", np.arange(20_000) % 5000), **options)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(slices_of(report)) == 5000
    assert peak < 5 * proba.nbytes
