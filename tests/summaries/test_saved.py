import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import steelyard as sy

FORMAT_1 = Path(__file__).parent / "format-1"

# The rows behind the files in `FORMAT_1`. Neither may ever change.
ROWS = {
    "binary": {
        "truth": ["ham", "spam", "ham", "spam", "spam", "ham"],
        "score": [0.1, 0.8, 0.4, 0.4, 0.9, 0.6],
        "positive": "spam",
        "by": ["北", "北", "南", "南", "南", "北"],
        "weight": [1, 2, 0.5, 1, 3, 1],
    },
    "classes": {
        "truth": [0, 1, 2, 2],
        "proba": [[0.6, 0.3, 0.1], [0.2, 0.5, 0.3], [0.1, 0.2, 0.7], [0.5, 0.2, 0.3]],
        "labels": {0: "cat", 1: "dog", 2: "owl"},
    },
    "regression": {"truth": [1.5, 0, 3, 4.5, 7], "pred": [1, 0.5, 3.5, 4, 9], "frequency": [1, 2, 1, 3, 1]},
    "binned": {"truth": [0, 0, 1, 0, 1] * 8, "score": [row / 40 for row in range(40)], "bins": 16},
}


def expected_of(rows):
    """The report on the rows, less the calibration and the temperature, which these files do not hold."""
    report = sy.evaluate(**rows)
    if report.result.task == "multiclass":
        del report.result.models["model"].diagnostics["calibration_error"]
        report.result.models["model"].reliability.clear()
        report.result.models["model"] = replace(report.result.models["model"], recalibration=None)
    return report


@pytest.mark.parametrize("name", ROWS)
def test_format_1_still_opens(assert_same, name):
    assert_same(sy.Summary.load(FORMAT_1 / f"{name}.summary").report(), expected_of(ROWS[name]))


@pytest.mark.parametrize("name", ["binary", "classes", "regression", "binned"])
def test_format_1_adds_up_with_new_batches(assert_same, name, tmp_path):
    (sy.Summary.load(FORMAT_1 / f"{name}.summary") + sy.summarize(**ROWS[name])).save(tmp_path / "total")
    twice = {key: value * 2 if isinstance(value, list) else value for key, value in ROWS[name].items()}
    assert_same(sy.Summary.load(tmp_path / "total").report(), expected_of(twice))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("saved")


def outcome(path):
    try:
        return sy.Summary.load(path).report(replicates=100).to_dict()
    except sy.InputError:
        return None


@settings(max_examples=300)
@given(st.sampled_from(list(ROWS)), st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_damage_is_refused_or_harmless(folder, name, share, change):
    content = bytearray((FORMAT_1 / f"{name}.summary").read_bytes())
    at = int(share * len(content))
    (folder / "cut").write_bytes(content[:at])
    with pytest.raises(sy.InputError, match="cut off"):
        sy.Summary.load(folder / "cut")
    content[at] ^= change
    (folder / "changed").write_bytes(content)
    found = outcome(folder / "changed")
    assert found is None or found == outcome(FORMAT_1 / f"{name}.summary")


def rewritten(path, name, change):
    """With sound checksums, as after an edit by hand."""
    with zipfile.ZipFile(FORMAT_1 / f"{name}.summary") as source, zipfile.ZipFile(path, "w") as target:
        change(header := json.loads(source.read("summary.json")))
        target.writestr("summary.json", json.dumps(header))
        target.writestr("numbers.f64le", source.read("numbers.f64le"))
    return path


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@settings(max_examples=400)
@given(
    st.sampled_from(list(ROWS)), st.integers(0, 999), st.sampled_from([None, -1, 10**9, "x", [], {}, "gone"])
)
def test_an_edited_header_raises_nothing_but_input_errors(folder, name, choice, value):
    def change(header):
        node, key = (every := list(places(header)))[choice % len(every)]
        node[key] = value
        if value == "gone":
            del node[key]

    found = outcome(rewritten(folder / "edited", name, change))
    assert found is None or found["models"]


def test_a_later_format_asks_for_an_upgrade(folder):
    with pytest.raises(sy.InputError, match="Upgrade"):
        sy.Summary.load(
            rewritten(folder / "later", "binary", lambda header: header.update(steelyard_summary=2))
        )


def test_other_files(tmp_path):
    np.savez(tmp_path / "other.npz", a=[1])
    for name in ("other.npz", "absent", "."):
        with pytest.raises(sy.InputError):
            sy.Summary.load(tmp_path / name)


def test_saving_never_replaces_the_rows(tmp_path):
    (rows := tmp_path / "rows.csv").write_text("y,s\n0,0.2\n1,0.7\n")
    with pytest.raises(sy.InputError, match="is an input"):
        sy.summarize("y", score="s", data=rows).save(rows)


def test_an_empty_summary_can_be_saved_and_added(tmp_path):
    sy.summarize([], score=[]).save(tmp_path / "empty")
    total = sy.Summary.load(tmp_path / "empty") + sy.summarize([0, 1], score=[0.2, 0.7])
    assert total.report()["roc_auc"].value == 1


def naming(text):
    """A batch for each place where a saved summary keeps the user's text."""
    truth, score = [0, 1, 1], [0.1, 0.5, 0.7]
    return {
        "label": {"truth": [text, "b", "b"], "pred": ["b", "b", text]},
        "display name": {"truth": truth, "score": score, "labels": {0: text, 1: "b"}},
        "truth": {"truth": pd.Series(truth, name=text), "score": score},
        "model": {"truth": truth, "score": pd.Series(score, name=text)},
        "slice": {"truth": truth, "score": score, "by": [text, "b", "b"]},
        "slice title": {"truth": truth, "score": score, "by": pd.Series(["a", "b", "b"], name=text)},
    }


@pytest.mark.parametrize("place", naming("a"))
def test_a_lone_surrogate_is_refused_and_nothing_is_written(tmp_path, place):
    with pytest.raises(sy.InputError, match=r"'a\\udc80'"):
        sy.summarize(**naming("a\udc80")[place]).save(tmp_path / "saved")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("text", [np.str_("a"), "a\0", "😀猫"], ids=["NumPy", "NUL", "astral"])
@pytest.mark.parametrize("place", naming("a"))
def test_other_text_comes_back(assert_same, tmp_path, place, text):
    sy.summarize(**naming(text)[place]).save(tmp_path / "saved")
    assert_same(sy.Summary.load(tmp_path / "saved").report(), sy.evaluate(**naming(text)[place]))


@pytest.mark.parametrize(
    "options",
    [{"positive": np.inf}, {"by": pd.Series([-np.inf, 1], dtype="category")}],
)
def test_what_would_not_open_again_is_not_saved(tmp_path, options):
    with pytest.raises(sy.InputError, match="infinite"):
        sy.summarize([0, 1], pred=[0, 1], **options).save(tmp_path / "saved")


def test_loading_takes_a_file_name():
    for path in (3, None, "~nobody-of-this-name/saved"):
        with pytest.raises(sy.InputError):
            sy.Summary.load(path)


def test_two_models_saved_by_the_first_release_add_up_but_are_not_paired(tmp_path):
    truth = [0, 1, 0, 1, 1, 0]
    score = {"old": [0.1, 0.8, 0.4, 0.4, 0.9, 0.6], "new": [0.2, 0.7, 0.1, 0.6, 0.9, 0.3]}
    old, new = sy.Summary.load(FORMAT_1 / "two-models.summary"), sy.summarize(truth, score=score)
    assert new.report().result.comparisons
    (new + old).save(tmp_path / "both.summary")
    for total, rows in ((old, 6), (old + new, 12), (sy.Summary.load(tmp_path / "both.summary"), 12)):
        report = total.report()
        assert (report.result.rows, report.result.comparisons) == (rows, [])
        assert report.result.models["old"].metrics["roc_auc"].value == pytest.approx(7.5 / 9)
        assert any("saved by steelyard 0.1.0" in finding.message for finding in report.findings)


@pytest.mark.parametrize(
    ("option", "change"),
    [
        ("truth", {"categories": ["ham"]}),
        ("truth", {"categories": ["ham", "eggs"]}),
        ("truth", {"shape": [5]}),
        ("score", {"type": "|O8"}),
        ("score", {"shape": [3, 2]}),
        ("score", {"key": "other"}),
        ("score", {"values": [0, 10**6]}),
        ("by", {"categories": ["北", "西"]}),
        ("cluster", {"type": "<f8"}),
        ("weight", {"option": "frequency"}),
    ],
)
def test_damaged_joint_rows_are_refused(tmp_path, option, change):
    sy.summarize(**ROWS["binary"], cluster=[1, 1, 2, 2, 3, 3]).save(tmp_path / "whole.summary")
    with zipfile.ZipFile(tmp_path / "whole.summary") as archive:
        header, numbers = json.loads(archive.read("summary.json")), archive.read("numbers.f64le")
    next(column for column in header["joint_rows"][0] if column["option"] == option).update(change)
    with zipfile.ZipFile(tmp_path / "damaged.summary", "w") as archive:
        archive.writestr("summary.json", json.dumps(header))
        archive.writestr("numbers.f64le", numbers)
    with pytest.raises(sy.InputError, match="damaged"):
        sy.Summary.load(tmp_path / "damaged.summary")
