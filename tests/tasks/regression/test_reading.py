import numpy as np
import pytest

import steelyard as sy

NANOSECONDS = 2**60 + np.arange(50) * 10**12


@pytest.mark.parametrize("container", [np.asarray, np.ndarray.tolist])
def test_errors_that_rounding_would_change_are_refused(container):
    with pytest.raises(sy.InputError, match="Subtract the same number"):
        sy.evaluate(container(NANOSECONDS), pred=container(NANOSECONDS + 3), task="regression")


def test_errors_far_above_the_rounding_are_kept():
    report = sy.evaluate(NANOSECONDS, pred=NANOSECONDS + 10**9, task="regression")
    assert report["mae"].value == pytest.approx(10**9, rel=1e-6)
