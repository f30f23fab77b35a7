import csv

import pytest

from steelyard.batches.in_memory import read_rows
from steelyard.rows.containers import as_column
from steelyard.rows.inputs import sort_inputs
from steelyard.rows.rows import Reading
from steelyard.sources.outcomes import write_outcomes
from steelyard.tasks.registry import TASKS


@pytest.fixture
def outcomes(tmp_path):
    def outcomes(truth, pred=None, score=None, proba=None, threshold=0.5, ids=None, **reading):
        rows = read_rows(
            sort_inputs(truth, pred, score, proba, None, False).as_columns({}), Reading(**reading)
        )
        path = tmp_path / "rows.csv"
        write_outcomes(
            path, TASKS[rows.task], rows, dict.fromkeys(rows.models, threshold), ids and as_column(ids, "id")
        )
        assert path.read_bytes().startswith(b"\xef\xbb\xbf")
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [" ".join(row) for row in csv.reader(file)]

    return outcomes


def test_binary_mistakes_come_first_the_surest_on_top(outcomes):
    assert outcomes([*"好坏坏好坏"], score=[0.1, 0.5, 0.4, 0.9, 0.95], positive="坏") == [
        "row actual predicted score outcome",
        "4 好 坏 0.9 FP",
        "3 坏 好 0.4 FN",
        "2 坏 坏 0.5 TP",
        "1 好 好 0.1 TN",
        "5 坏 坏 0.95 TP",
    ]


def test_scores_without_a_threshold_get_no_prediction(outcomes):
    lines = outcomes([0, 1, 0, 1], score=[-5.0, 7.0, 9.0, -1.0], threshold=None)
    assert lines[:3] == ["row actual score", "3 0 9.0", "4 1 -1.0"]


def test_many_classes(outcomes):
    assert outcomes([*"abc"], proba=[[0.6, 0.2, 0.2], [0.5, 0.3, 0.2], [0.1, 0.8, 0.1]]) == [
        "row actual predicted predicted_probability actual_probability outcome",
        "3 c b 0.8 0.1 wrong",
        "2 b a 0.5 0.3 wrong",
        "1 a a 0.6 0.6 right",
    ]


def test_regression_models_keep_ids_where_rows_are_dropped(outcomes):
    models = {"a": [1.0, 1.0, 5.0], "b": [9.0, 1.0, 3.0]}
    assert outcomes([1.5, None, 3.0], models, ids=["x", "y", "z"], missing="drop") == [
        "model id actual predicted residual",
        "a z 3.0 5.0 -2.0",
        "a x 1.5 1.0 0.5",
        "b x 1.5 9.0 -7.5",
        "b z 3.0 3.0 0.0",
    ]


def test_formulas_stay_text_and_numbers_stay_numbers(outcomes):
    labels = ["=1+1", "@a", "b;-c"]
    assert outcomes(labels, {"=m": labels, "n": labels}, ids=["+1", "-2", " =3"])[1:4] == [
        "'=m +1 '=1+1 '=1+1 right",
        "'=m -2 '@a '@a right",
        "'=m ' =3 b;'-c b;'-c right",
    ]
    assert outcomes([-1, 1], [-1, 1])[1] == "1 -1 -1 TN"
