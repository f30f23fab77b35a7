import numpy as np
import pytest

from benchmarks.planning import CASES, margins


@pytest.mark.parametrize(
    ("note", "metric", "arguments", "draw"), [case for case in CASES if "spread" not in case[0]]
)
def test_the_planned_rows_give_the_margin(note, metric, arguments, draw):
    _, found = margins(metric, arguments, draw, trials=60)
    assert np.median(found) == pytest.approx(arguments["margin"], rel=0.1)
