import math

import numpy as np
import pytest

import steelyard as sy


@pytest.mark.parametrize("scale", [1e-20, 1e-31, 1e-60, 1e-100, 1e-300])
def test_percentage_errors_do_not_depend_on_the_unit(scale):
    truth, pred = np.random.default_rng(0).lognormal(size=(2, 100))
    usual = sy.evaluate(truth, pred=pred)["mape"]
    assert usual.value == pytest.approx(np.mean(abs(truth - pred) / truth))
    truth, pred = truth * scale, pred * scale
    batches = sy.summarize(truth[:30], pred=pred[:30]) + sy.summarize(truth[30:], pred=pred[30:])
    for tiny in (sy.evaluate(truth, pred=pred)["mape"], batches.report()["mape"]):
        assert (tiny.value, tiny.low, tiny.high) == pytest.approx((usual.value, usual.low, usual.high))
    assert sy.bootstrap("mape", truth, pred).value == pytest.approx(usual.value)


def test_a_huge_percentage_error_has_its_value_and_an_interval():
    mape = sy.evaluate([1e-59, 1.5, 2.5, 3.5], pred=[1, 1.5, 2.5, 3.5], weight=[1, 2, 3, 4])["mape"]
    assert mape.value == pytest.approx(1e58)
    assert mape.low < mape.value < mape.high < math.inf


@pytest.mark.parametrize("truth", [0, 1e-70, 5e-324])
def test_a_truth_next_to_nothing_leaves_the_percentage_undefined(truth):
    report = sy.evaluate([truth, 1.5, 2.5], pred=[1, 1.5, 2.5])
    assert math.isnan(report["mape"].value)
    assert [found.details["count"] for found in report.findings if found.code == "undefined-metric"] == [1]
