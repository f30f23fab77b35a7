import tracemalloc
from itertools import permutations

import numpy as np
import pytest

import steelyard as sy
from steelyard.summaries import class_pairs

KEYS = ["roc_auc_ovr", "roc_auc_ovo"]


def sample(rows, classes, present=None):
    """Rounded, so that scores tie."""
    rng = np.random.default_rng(0)
    truth = rng.permutation(rows) % (present or classes)
    table = rng.integers(1, 6, (rows, classes)).astype(float)
    table[np.arange(rows), truth] += 2
    return truth, table / table.sum(axis=1, keepdims=True)


def slow_auc(scores, weights, positive, negative):
    wins = np.sign(scores[positive][:, None] - scores[negative]) / 2 + 0.5
    return np.average(wins, weights=np.outer(weights[positive], weights[negative]))


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("rows", "classes", "present"), [(50, 12, 9), (20, 20, 20), (400, 3, 3)])
def test_both_means_equal_those_of_every_pair(rows, classes, present, weighted):
    truth, table = sample(rows, classes, present)
    weights = np.random.default_rng(1).random(rows) if weighted else np.ones(rows)
    report = sy.evaluate(
        truth, proba=table, labels=range(classes), weight=weights if weighted else None, metrics=KEYS
    )
    against_rest = [slow_auc(table[:, a], weights, truth == a, truth != a) for a in range(present)]
    pairs = [
        slow_auc(table[:, a], weights, truth == a, truth == b) for a, b in permutations(range(present), 2)
    ]
    assert [report[key].value for key in KEYS] == pytest.approx([np.mean(against_rest), np.mean(pairs)])


def test_the_intervals_do_not_depend_on_how_many_columns_are_added_at_once(monkeypatch):
    truth, table = sample(70, 12, 9)

    def bounds():
        report = sy.evaluate(truth, proba=table, labels=range(12), metrics=KEYS)
        return [(report[key].low, report[key].high) for key in KEYS]

    at_once = bounds()
    monkeypatch.setattr(class_pairs, "_PAIRS_AT_ONCE", 20)
    np.testing.assert_allclose(bounds(), at_once, rtol=1e-12)


@pytest.mark.parametrize(
    ("rows", "classes", "weighted"), [(100, 4000, False), (100, 4000, True), (1100, 1100, False)]
)
def test_memory_is_in_step_with_a_table_of_many_classes(rows, classes, weighted):
    def compare(truth, table):
        models = {"a": table, "b": table[::-1]}
        weight = 1.0 + np.arange(len(truth)) % 3 if weighted else None
        sy.evaluate(truth, proba=models, labels=range(table.shape[1]), weight=weight, metrics=KEYS)

    compare(*sample(20, 300))  # Compiling takes memory of its own.
    truth, table = sample(rows, classes)
    assert peak_bytes(lambda: compare(truth, table)) < 8 * 2 * table.nbytes


def test_memory_is_in_step_with_a_table_of_many_slices():
    def peak(slices):
        truth, table = sample(4 * slices, 200)
        by = (np.arange(len(truth)) % slices).astype(str)
        options = {"labels": range(200), "by": by, "metrics": KEYS}
        return peak_bytes(lambda: sy.evaluate(truth, proba=table, **options)), table.nbytes

    peak(2)
    (few, small), (many, large) = peak(20), peak(220)
    assert many - few < 10 * (large - small)
