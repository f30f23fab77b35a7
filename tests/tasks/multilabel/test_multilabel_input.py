"""Every form of multilabel input gives the same figures, and an ambiguous one is refused."""

import json
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import steelyard as sy

evaluate = partial(sy.evaluate, task="multilabel")
NAMES = list("abcd")
SCORES = [f"{name}_p" for name in NAMES]


def as_lists(matrix):
    return [[NAMES[at] for at in np.flatnonzero(row)] for row in matrix]


def figures(report):
    return next(iter(report.to_dict()["models"].values()))["metrics"]


def frame_of(rows):
    truth, score, _ = rows
    columns = dict(zip(NAMES + SCORES, [*truth.T, *score.T], strict=True))
    return pl.DataFrame(columns | {"tags": as_lists(truth), "pred_tags": as_lists(score >= 0.5)})


FORMS = {
    "booleans": lambda matrix: matrix > 0,
    "floats": lambda matrix: matrix.astype(float),
    "nested lists": lambda matrix: matrix.tolist(),
    "csr": sparse.csr_matrix,
    "coo": sparse.coo_array,
    "pandas frame": lambda matrix: pd.DataFrame(matrix, columns=NAMES),
    "polars frame": lambda matrix: pl.DataFrame(matrix, NAMES),
    "lists": as_lists,
    "sets of numbers": lambda matrix: [set(np.flatnonzero(row)) for row in matrix],
    "arrays of numbers": lambda matrix: pd.Series([np.flatnonzero(row) for row in matrix]),
    "polars lists": lambda matrix: pl.Series(as_lists(matrix)),
    "json": lambda matrix: list(map(json.dumps, as_lists(matrix))),
    "python": lambda matrix: list(map(repr, as_lists(matrix))),
    "vectors as text": lambda matrix: list(map(repr, matrix.tolist())),
    "separated": lambda matrix: ["; ".join(row) or "[]" for row in as_lists(matrix)],
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_figures(rows, form):
    truth, pred = rows[0], (rows[1] >= 0.5).astype(int)
    assert figures(evaluate(form(truth), pred=form(pred))) == figures(evaluate(truth, pred=pred))


def test_scores_find_their_labels_by_name(rows):
    frame, expected = frame_of(rows), figures(evaluate(rows[0], score=rows[1]))
    for report in (
        evaluate(NAMES, score=SCORES, data=frame),
        evaluate(NAMES, score=SCORES[::-1], data=frame),
        evaluate(NAMES, proba=SCORES, data=frame),
        evaluate("tags", score=SCORES, data=frame),
        evaluate(as_lists(rows[0]), score=rows[1], labels=NAMES),
    ):
        assert (figures(report), report.result.labels) == (expected, NAMES)


def test_each_logit_stands_alone(rows):
    truth, score, _ = rows
    report = evaluate(truth, logits=np.log(score / (1 - score)))
    assert figures(report) == figures(evaluate(truth, score=score))


def test_long_format(rows):
    truth, good, noisy = rows
    parts = [
        frame_of((truth, score, None)).with_row_index("id").with_columns(method=pl.lit(name))
        for name, score in {"good": good, "noisy": noisy}.items()
    ]
    report = evaluate(NAMES, score=SCORES, data=pl.concat(parts), model="method", on="id")
    assert (
        report.result.comparisons == evaluate(truth, score={"good": good, "noisy": noisy}).result.comparisons
    )


def test_missing_rows_are_refused_or_dropped(rows):
    truth, score, _ = rows
    expected = figures(evaluate(truth[1:], score=score[1:]))
    for gappy in ([None, *as_lists(truth)[1:]], np.vstack([[np.nan, 0, 1, 0], truth[1:]])):
        with pytest.raises(sy.InputError, match="1 missing value, at position 0"):
            evaluate(gappy, score=score, labels=NAMES)
        assert figures(evaluate(gappy, score=score, labels=NAMES, missing="drop")) == expected


EYE, HALVES = np.eye(2, dtype=int), np.full((2, 2), 0.5)


@pytest.mark.parametrize(
    ("truth", "options", "message"),
    [
        (EYE, {"pred": EYE, "task": None}, 'task="multilabel"'),
        (EYE, {"score": HALVES, "task": None}, 'task="multilabel"'),
        (sparse.csr_matrix(EYE), {"pred": sparse.csr_matrix(EYE), "task": None}, 'task="multilabel"'),
        ([["a"], ["a", "b"]], {"pred": [["a"], []], "task": None}, 'task="multilabel"'),
        ([["a"], ["a", "b"]], {"score": HALVES}, "`labels=`"),
        ([["a"], ["c"]], {"score": HALVES, "labels": ["a", "b"]}, "leaves out 'c'"),
        (EYE, {"pred": HALVES}, "`score=`"),
        (2 * EYE - 1, {"pred": EYE}, "only 0 and 1"),
        (EYE, {"score": np.ones((2, 3))}, "3 columns"),
        (EYE, {"score": [0.1, 0.2]}, "one number for each label"),
        (EYE, {"score": [[np.inf, 0], [0, 1]]}, "infinite"),
        (EYE, {"pred": EYE, "threshold": 0.3}, "needs `score=`"),
        (["a|b", "a,b"], {"pred": ["a", "b"]}, "separated by any of"),
        (["['a' 'b']", "[]"], {"pred": ["a", "b"]}, "broken list"),
        ([["a", "b"], "a"], {"pred": [["a"], []]}, "bare label"),
        ([[], []], {"pred": [[], []]}, "No row has any label"),
        (pd.DataFrame(EYE, columns=["a", "b"]), {"score": pd.DataFrame(HALVES, columns=["b", "x"])}, "order"),
        (sparse.csr_matrix((10**6, 5000)), {"pred": EYE}, "limits"),
    ],
)
def test_bad_or_ambiguous_input_is_refused(truth, options, message):
    with pytest.raises(sy.InputError, match=message):
        evaluate(truth, **options)


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet", "rows.jsonl"])
def test_the_command_reads_columns_and_lists(rows, tmp_path, command, name):
    frame, path = frame_of(rows), tmp_path / name
    if name == "rows.csv":
        frame = frame.with_columns(pl.col("tags", "pred_tags").list.join("|").replace("", "[]"))
    getattr(frame, {".csv": "write_csv", ".parquet": "write_parquet", ".jsonl": "write_ndjson"}[path.suffix])(
        path
    )
    expected = figures(evaluate(rows[0], score=rows[1]))["f1_macro"]
    for flags in (
        "--truth a,b,c,d --score a_p,b_p,c_p,d_p",
        "--truth tags --pred pred_tags",
        "--truth tags --score one=a_p,b_p,c_p,d_p --score two=d_p,c_p,b_p,a_p",
    ):
        ran = command("report", str(path), *flags.split(), "--task", "multilabel", "--json")
        assert ran.code == 0, ran.err
        assert all(
            model["metrics"]["f1_macro"] == expected for model in json.loads(ran.out)["models"].values()
        )
    ran = command("report", str(path), "--truth", "a,b,c,d", "--score", "a_p,b_p,c_p,d_p")
    assert ran.code == 2
    assert "multilabel" in ran.err


def test_lists_of_numbers_need_a_zero_or_labels_to_index_unnamed_scores(rows, tmp_path):
    truth, score, _ = rows
    truth[:, 3] = 0
    lists = [(row.nonzero()[0] + 1).tolist() for row in truth]
    sy.summarize(lists, score=score, task="multilabel").save(path := tmp_path / "part.summary")
    part = sy.Summary.load(path)
    for report in (lambda: sy.evaluate(lists, score=score, task="multilabel"), (part + part).report):
        with pytest.raises(sy.InputError, match=r"0 to 3 or 1 to 4.*`labels=`"):
            report()
    listed = sy.evaluate(lists, score=score, task="multilabel", labels=[1, 2, 3, 4])
    assert listed["hamming_loss"].value == pytest.approx(np.mean(truth != (score >= 0.5)))
    with_zero = part + sy.summarize([[0], [1, 2]], score=score[:2], task="multilabel")
    assert with_zero.report().result.labels == [0, 1, 2, 3]
