"""What cannot be saved is refused with its cause, and nothing is written."""

import pytest

import steelyard as sy
from steelyard.cli import main

UNDECODED = b"a\x80".decode(errors="surrogateescape")
COLUMNS = {
    "label": dict(truth=[UNDECODED, "b"], pred=["b", "b"]),
    "model": dict(truth=[0, 1], score={UNDECODED: [0.1, 0.3]}),
    "slice": dict(truth=[0, 1], pred=[1, 1], by=[UNDECODED, "x"]),
    "display name": dict(truth=[0, 1], pred=[1, 1], labels={0: UNDECODED, 1: "x"}),
}


@pytest.mark.parametrize("columns", COLUMNS.values(), ids=COLUMNS)
def test_text_that_is_not_unicode(columns, tmp_path):
    with pytest.raises(sy.InputError, match="not valid Unicode"):
        sy.evaluate(**columns).save(tmp_path / "report.json")
    assert not list(tmp_path.iterdir())


def test_rows_whose_label_is_not_unicode(tmp_path):
    with pytest.raises(sy.InputError, match="not valid Unicode"):
        sy.evaluate(**COLUMNS["label"], rows_out=tmp_path / "rows.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a\0.json", "a" * 400 + ".json", "a" * 400 + "/b.json"], ids=len)
def test_names_that_no_file_can_have(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report, summary = sy.evaluate([0, 1], pred=[0, 1]), sy.summarize([0, 1], pred=[0, 1])
    for call in (report.save, summary.save, sy.Report.load, sy.Summary.load):
        with pytest.raises(sy.InputError):
            call(name)
    if "\0" not in name:  # No command line can hold that.
        with pytest.raises(SystemExit, match="2"):
            main(["counts", "--tp", "1", "--fp", "1", "--fn", "1", "--tn", "1", "-o", name])
    assert not list(tmp_path.iterdir())
