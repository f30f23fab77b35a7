import polars as pl
import pytest

import steelyard as sy


def in_batches(truth, pred, **options):
    return sum(sy.summarize([t], pred=[p], **options) for t, p in zip(truth, pred, strict=True)).report()


def streamed(truth, pred, **options):
    frame = pl.DataFrame({"y": truth * 200, "p": pred * 200}).lazy()
    return sy.evaluate("y", pred="p", data=frame, memory="10kB", **options)


def in_memory(truth, pred, **options):
    return sy.evaluate(truth, pred=pred, **options)


@pytest.mark.parametrize("report", [in_memory, in_batches, streamed])
@pytest.mark.parametrize(
    ("truth", "pred", "codings"),
    [
        ([0] * 18 + [1] * 2, [1] * 18 + [-1] * 2, "as 0, 1, .* as -1, 1"),
        ([-1, 1], [0, 1], "as -1, 1, .* as 0, 1"),
        ([False, True], [-1, -1], "as False, True, .* as -1"),
        ([1, 2, 2], [0, 1, 1], "as 1, 2, .* as 0, 1"),
        ([0, 1, 2], [1, 2, 3], "as 0, 1, 2, .* as 1, 2, 3"),
        (["ham", "spam"] * 5, ["not spam", "spam"] * 5, "as 'ham', 'spam', .* as 'not spam', 'spam'"),
    ],
)
def test_two_codings_of_the_classes_are_refused(report, truth, pred, codings):
    with pytest.raises(sy.InputError, match=codings):
        report(truth, pred)
    assert len(report(truth, pred, task="multiclass").result.labels) == len({*truth, *pred})


@pytest.mark.parametrize("report", [in_memory, in_batches])
@pytest.mark.parametrize(
    ("truth", "pred", "accuracy"),
    [([0, 1, 1, 0], [0, 1, -1, -1], 0.5), ([-1, 0, 1, 1], [0, 0, 1, 1], 0.75), (["a", "b"], ["a", "c"], 0.5)],
)
def test_a_class_that_one_column_lacks_is_no_other_coding(report, truth, pred, accuracy):
    assert report(truth, pred)["accuracy"].value == accuracy


@pytest.mark.parametrize("rounded", [[-1e-9, 1.00001], [0, 1.0009]])
def test_a_table_of_probabilities_may_be_a_rounding_out_of_range(rounded):
    report = sy.evaluate([0, 0, 1, 1], proba=[[0.9, 0.1], [0.4, 0.6], [0.2, 0.8], rounded])
    assert report["brier"].value == pytest.approx(0.1025)
