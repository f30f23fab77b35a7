import tracemalloc

import numpy as np
import pytest

import steelyard as sy

ROWS, CLASSES = 20, 1500


def table_of(classes):
    """Most probabilities are zero, so that each column has ties of its own."""
    rng = np.random.default_rng(0)
    table = rng.random((ROWS, classes)) * (rng.random((ROWS, classes)) < 0.3)
    return rng.integers(0, 5, ROWS), table / table.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("bins", [None, 1000])
def test_a_summary_of_more_classes_than_rows_stays_in_step_with_them(bins, tmp_path):
    def through_a_file(truth, table):
        options = {"labels": range(table.shape[1]), "bins": bins}
        halves = (sy.summarize(truth[half::2], proba=table[half::2], **options) for half in (0, 1))
        sum(halves).save(tmp_path / "saved")
        return sy.Summary.load(tmp_path / "saved").report(metrics="roc_auc_ovo")["roc_auc_ovo"]

    through_a_file(*table_of(300))  # Compiling takes memory of its own.
    truth, table = table_of(CLASSES)
    tracemalloc.start()
    found = through_a_file(truth, table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 8 * CLASSES**2 / 2
    assert (tmp_path / "saved").stat().st_size < 5 * table.nbytes
    expected = sy.evaluate(truth, proba=table, labels=range(CLASSES), metrics="roc_auc_ovo")["roc_auc_ovo"]
    assert (found.value, found.low) == pytest.approx((expected.value, expected.low))
