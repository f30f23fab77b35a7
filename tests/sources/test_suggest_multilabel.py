"""The command that is suggested for a file with several labels a row, which must then run."""

import numpy as np
import polars as pl
import pytest

from steelyard.sources.files import FileOptions
from steelyard.sources.suggest import suggest

NAMES = ["toxic", "severe_toxic", "insult"]
_rng = np.random.default_rng(0)
SCORE = _rng.random((200, 3))
TRUTH, PRED = (_rng.random((200, 3)) < SCORE).astype(int), (SCORE > 0.5).astype(int)


def named(form, matrix):
    return {form.format(name): column for name, column in zip(NAMES, matrix.T, strict=True)}


def listed(form):
    return ",".join(map(form.format, NAMES))


def lists(matrix):
    return [[NAMES[at] for at in np.flatnonzero(row)] for row in matrix]


def joined(matrix):
    return ["|".join(row) or "[]" for row in lists(matrix)]


def suggested(path, columns):
    frame = pl.DataFrame(columns)
    {".csv": frame.write_csv, ".parquet": frame.write_parquet, ".jsonl": frame.write_ndjson}[path.suffix](
        path
    )
    return suggest([str(path)], FileOptions()).arguments


@pytest.mark.parametrize(
    ("suffix", "columns", "flags"),
    [
        (
            "csv",
            named("{}", TRUTH) | named("{}_p", SCORE),
            f"--truth {listed('{}')} --score {listed('{}_p')}",
        ),
        (
            "csv",
            named("y_{}", TRUTH) | named("pred_{}", PRED) | {"is_new": PRED[:, 0]},
            f"--truth {listed('y_{}')} --pred {listed('pred_{}')}",
        ),
        (
            "csv",
            named("{}", TRUTH) | named("bert_{}", SCORE) | named("svm_{}", SCORE**2),
            f"--truth {listed('{}')} --score bert={listed('bert_{}')} --score svm={listed('svm_{}')}",
        ),
        ("csv", {"tags": joined(TRUTH), "pred": joined(PRED)}, "--truth tags --pred pred"),
        ("jsonl", {"labels": lists(TRUTH), "predicted": lists(PRED)}, "--truth labels --pred predicted"),
        (
            "parquet",
            {"tags": lists(TRUTH)} | named("p_{}", SCORE),
            "--truth tags --score p_insult,p_severe_toxic,p_toxic",
        ),
        (
            "parquet",
            {"labels": TRUTH.tolist(), "logits": (SCORE - 0.5).tolist()},
            "--truth labels --logits logits",
        ),
    ],
)
def test_the_suggestion_runs(tmp_path, command, suffix, columns, flags):
    path = tmp_path / f"rows.{suffix}"
    arguments = suggested(path, columns)
    assert arguments == [*flags.split(), "--task", "multilabel"]
    assert command("report", str(path), *arguments).code == 0


@pytest.mark.parametrize(
    ("suffix", "columns"),
    [
        ("csv", named("y_{}", np.eye(3, dtype=int)[SCORE.argmax(axis=1)]) | named("p_{}", SCORE)),
        ("csv", {"label": ["tench, Tinca", "cat, tabby"] * 20, "pred": ["cat, tabby", "tench, Tinca"] * 20}),
        ("jsonl", {"id": [1, 2], "labels": [["O", "O", "B"], ["B"]], "pred": [["O", "B", "B"], ["O"]]}),
    ],
    ids=["one-hot", "commas in a class", "sequences"],
)
def test_what_only_looks_multilabel_is_not_suggested_as_such(tmp_path, suffix, columns):
    assert "multilabel" not in suggested(tmp_path / f"rows.{suffix}", columns)
