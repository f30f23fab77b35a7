from itertools import permutations

import numpy as np
import pytest

import steelyard as sy


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_tie_goes_to_the_label_that_sorts_first_in_any_display_order(order):
    rng = np.random.default_rng(0)
    truth, proba = rng.integers(0, 3, 200), rng.multinomial(4, [1 / 3] * 3, 200) / 4
    options = {"proba": proba[:, order], "labels": order}
    expected = sy.evaluate(truth, proba=proba).result.models["model"].metrics
    assert expected["accuracy"].value == pytest.approx(np.mean(proba.argmax(axis=1) == truth))
    for report in (sy.evaluate(truth, **options), sy.summarize(truth, **options).report()):
        assert {key: report[key].value for key in expected} == pytest.approx(
            {key: estimate.value for key, estimate in expected.items()}
        )
    assert sy.bootstrap("accuracy", truth, options["proba"], labels=order).value == pytest.approx(
        expected["accuracy"].value
    )
