import numpy as np
import pytest

import steelyard as sy
from steelyard.api import binned, evaluation

COLUMNS = {
    "truth": ["a", "b", "b", "c", None, "a", "b"],
    "pred": ["a", None, "b", None, "a", None, None],
    "frequency": [1, 2, 1, 5, 3, 0, np.nan],
}


@pytest.fixture
def reported(monkeypatch):
    """The summaries that reports were built from."""
    seen, build = [], evaluation.build_result

    def record(summaries, *given, **named):
        seen.append(summaries)
        return build(summaries, *given, **named)

    for module in (binned, evaluation):
        monkeypatch.setattr(module, "build_result", record)
    return seen


def test_dropped_rows_are_counted_by_their_true_class(reported, tmp_path):
    sy.evaluate(**COLUMNS, missing="drop")
    rows = [{option: column[at : at + 1] for option, column in COLUMNS.items()} for at in range(7)]
    total = sum(sy.summarize(**row, missing="drop") for row in rows)
    total.report()
    total.save(tmp_path / "total")
    sy.Summary.load(tmp_path / "total").report()
    assert [(found.dropped, found.dropped_by_class) for found in reported] == [(11, {"b": 3, "c": 5})] * 3


def test_a_regression_has_no_classes_to_drop(reported):
    columns = {"truth": [1.5, 2, 3, 4], "pred": [1, np.nan, 3, 5], "missing": "drop"}
    sy.evaluate(**columns)
    sy.summarize(**columns).report()
    assert [(found.dropped, found.dropped_by_class) for found in reported] == [(1, {})] * 2
