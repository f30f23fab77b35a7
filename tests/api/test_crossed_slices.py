"""Crossed columns in `by=`, codes in `categorical=`, and the note on bands."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import steelyard as sy


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    chance = rng.random(3000)
    return pd.DataFrame(
        {
            "y": (rng.random(3000) < chance).astype(int),
            "p": chance,
            "sex": rng.choice(["F", "M", None], 3000, p=[0.45, 0.45, 0.1]),
            "age": rng.integers(18, 80, 3000),
            "store": rng.integers(100, 130, 3000),
        }
    )


def slices_of(report):
    return [
        (title, name, part.rows, round(part.models["p"].metrics["roc_auc"].value, 12))
        for title, parts in report.result.slices.items()
        for name, part in parts.items()
    ]


def test_each_combination_has_the_rows_and_the_metric_of_its_cell(frame):
    report = sy.evaluate("y", score="p", data=frame, by=["age", ("sex", "age")])
    bands = list(report.result.slices["age"])
    band = pd.cut(
        frame.age, [0, *frame.age.quantile([0.25, 0.5, 0.75], interpolation="lower"), 99], labels=bands
    )
    expected = [
        ("sex*age", f"{sex} × {name}", len(cell), round(roc_auc_score(cell.y, cell.p), 12))
        for sex in ("F", "M", "(missing)")
        for name in bands
        for cell in [frame[(frame.sex.fillna("(missing)") == sex) & (band == name)]]
    ]
    assert slices_of(report)[4:] == expected


def test_arrays_files_and_saved_batches_are_crossed_alike(frame, tmp_path):
    given = dict(score="p", by=[("sex", "age")])
    expected = slices_of(sy.evaluate("y", data=frame, **given))
    assert slices_of(sy.evaluate(frame.y, score=frame.p, by=[(frame.sex, frame.age)])) == expected
    frame.to_csv(tmp_path / "rows.csv", index=False)
    assert slices_of(sy.evaluate("y", data=tmp_path / "rows.csv", memory="20kB", **given)) == expected
    sy.summarize("y", data=frame[:10], **given).save(tmp_path / "first.summary")
    total = sy.Summary.load(tmp_path / "first.summary") + sy.summarize("y", data=frame[10:], **given)
    assert slices_of(total.report()) == expected


def test_a_bare_tuple_still_slices_by_each_column(frame):
    assert list(sy.evaluate("y", score="p", data=frame, by=("sex", "age")).result.slices) == ["sex", "age"]


def test_values_that_hold_the_joining_sign_stay_apart():
    by = {"both": (["a × b", "a"] * 2, ["c", "b × c"] * 2)}
    assert len(sy.evaluate([0, 0, 1, 1], pred=[0, 1, 1, 1], by=by).result.slices["both"]) == 2


def test_too_many_combinations_are_refused():
    rows = np.arange(6400)
    by = {"both": ((rows % 80).astype(str), (rows // 80).astype(str))}
    for door in (sy.evaluate, sy.summarize):
        with pytest.raises(sy.InputError, match="over 5,000 combinations"):
            door(rows % 2, pred=rows % 2, by=by)


def test_the_command_crosses_with_a_star_unless_a_column_has_that_name(frame, tmp_path, command):
    frame.assign(**{"a*b": frame.sex}).to_csv(tmp_path / "rows.csv", index=False)
    words = ["report", str(tmp_path / "rows.csv"), "--truth", "y", "--score", "p", "--json"]
    slices = json.loads(command(*words, "--by", "sex*store", "--by", "a*b", "--categorical", "store").out)[
        "slices"
    ]
    assert slices["sex*store"]["F × 100"]["rows"] == ((frame.sex == "F") & (frame.store == 100)).sum()
    assert list(slices["a*b"]) == ["F", "M", "(missing)"]


@pytest.mark.parametrize("source", ["memory", "batches", "streamed"])
def test_bands_are_told_and_codes_are_never_cut(frame, source, tmp_path):
    given = dict(score="p", by=["store", ("sex", "age")], categorical="store")
    frame.to_csv(tmp_path / "rows.csv", index=False)
    if source == "batches":
        report = sum(sy.summarize("y", data=part, **given) for part in (frame[:5], frame[5:])).report()
    else:
        report = sy.evaluate(
            "y", data=tmp_path / "rows.csv", memory="20kB" if source == "streamed" else None, **given
        )
    assert list(report.result.slices["store"]) == [str(code) for code in range(100, 130)]
    assert report.result.banded == {"sex*age": ["age"]}
    assert str(report).count("was cut into bands") == 1
