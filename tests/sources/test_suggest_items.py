import numpy as np
import polars as pl
import pytest

from steelyard.sources.files import FileOptions
from steelyard.sources.suggest import suggest

RNG = np.random.default_rng(0)
ITEM, SYSTEM = np.tile(np.arange(60), 2), np.repeat(["old", "new"], 60)
PASSED, SHARE = RNG.integers(0, 2, 120), RNG.random(120).round(3)
Y = PASSED[:60][ITEM]


def suggested(tmp_path, columns):
    pl.DataFrame(columns).write_ndjson(tmp_path / "table.jsonl")
    return suggest([tmp_path / "table.jsonl"], FileOptions())


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        (slice(None), "--truth y --score prob --model method --on id"),
        (slice(5, None), "--truth y --score prob --model method --on id"),
        (np.r_[0:120, 0], ""),
    ],
    ids=["complete", "some items lacking", "a repeat"],
)
def test_long_format(tmp_path, rows, flags):
    columns = {"id": ITEM, "method": SYSTEM, "y": Y, "prob": 0.4 * Y + 0.6 * SHARE}
    suggestion = suggested(tmp_path, {name: values[rows] for name, values in columns.items()})
    assert (" ".join(suggestion.arguments), suggestion.scores) == (flags, [])


@pytest.mark.parametrize(
    ("columns", "flags"),
    [
        ({"item": ITEM, "system": SYSTEM, "correct": PASSED > 0}, "--score correct --model system --on item"),
        ({"qid": ITEM, "model": SYSTEM, "rating": 1 + 4 * PASSED}, "--score rating --model model --on qid"),
        ({"task_id": ITEM, "passed": PASSED > 0}, "--score passed --on task_id"),
        ({"old_correct": PASSED, "new_correct": Y}, "--score old_correct --score new_correct"),
        (
            {"doc_id": range(120), "doc": [{"subject": "ab"[at]} for at in Y], "acc": PASSED, "acc_norm": Y},
            "--score acc --by doc.subject",
        ),
        ({"id": range(120), "age": ITEM, "credit_score": SHARE}, ""),
        ({"system": SYSTEM, "correct": PASSED}, ""),
    ],
)
def test_scored_answers(tmp_path, columns, flags):
    suggestion = suggested(tmp_path, columns)
    assert (" ".join(suggestion.scores), suggestion.arguments) == (flags, [])
