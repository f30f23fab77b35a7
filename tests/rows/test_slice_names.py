import numpy as np
import pandas as pd
import polars as pl
import pytest

import steelyard as sy
from steelyard.sources.large import engine


def sizes(report):
    (slices,) = report.result.slices.values()
    return [(name, part.rows) for name, part in slices.items()]


@pytest.fixture(params=["memory", "batches", "file", "streamed file", "lazy frame"])
def sliced(request, tmp_path, monkeypatch):
    """The report on a frame with the columns y, s and g, sliced by g, through one of the paths."""
    monkeypatch.setattr(engine, "BLOCK_ROWS", 50)

    def report(frame, **options):
        job = {"truth": "y", "score": "s", "by": "g"} | options
        if request.param == "memory":
            return sy.evaluate(data=frame, **job)
        if request.param == "batches":
            total = sum(sy.summarize(data=frame.iloc[at : at + 7], **job) for at in range(0, len(frame), 7))
            total.save(tmp_path / "total")
            return sy.Summary.load(tmp_path / "total").report()
        if request.param == "lazy frame":
            return sy.evaluate(data=pl.from_pandas(frame).lazy(), memory="10kB", **job)
        frame.to_csv(tmp_path / "rows.csv", index=False)
        memory = "10kB" if request.param == "streamed file" else None
        return sy.evaluate(data=tmp_path / "rows.csv", memory=memory, **job)

    return report


def frame_of(groups):
    rng = np.random.default_rng(0)
    score = rng.random(len(groups))
    return pd.DataFrame({"y": (rng.random(len(groups)) < score).astype(int), "s": score, "g": groups})


def test_spellings_of_one_word_are_one_slice(sliced):
    groups = ["north "] * 30 + ["South"] * 40 + ["Ｎｏｒｔｈ"] * 20 + ["North"] * 50 + ["NORTH"] * 10
    assert sizes(sliced(frame_of(groups))) == [("North", 110), ("South", 40)]


def test_codes_that_differ_in_case_stay_apart(sliced):
    groups = ["AA", "Aa", "aa", " aa", "ａａ", "aa", "xYz", "xyZ"] * 20
    report = sliced(frame_of(groups))
    assert sizes(report) == [("AA", 20), ("Aa", 20), ("aa", 80), ("xYz", 20), ("xyZ", 20)]
    (message,) = (finding.message for finding in report.findings if finding.code == "similar-slices")
    assert "'AA', 'Aa', 'aa'" in message


@pytest.mark.parametrize("missing", ["error", "drop"])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["b", "a", "a"] * 40, [("a", 80), ("b", 40)]),
        ([2, 1, 1] * 40, [("1", 80), ("2", 40)]),
        (list(range(1, 121)), [("≤ 30", 30), ("(30, 60]", 30), ("(60, 90]", 30), ("> 90", 30)]),
    ],
    ids=["text", "few numbers", "quartiles"],
)
def test_missing_values_are_a_slice_and_leave_the_headline_alone(sliced, values, expected, missing):
    frame = frame_of([None] * 110 + values)
    report = sliced(frame, missing=missing)
    assert sizes(report) == [*expected, ("(missing)", 110)]
    assert report["roc_auc"].value == pytest.approx(sy.evaluate(frame.y, score=frame.s)["roc_auc"].value)
    alone = sy.evaluate(frame.y[:110], score=frame.s[:110])["roc_auc"].value
    assert report.result.slices["g"]["(missing)"].models["s"].metrics["roc_auc"].value == pytest.approx(alone)
    assert report.result.dropped == 0


@pytest.mark.parametrize("gap", [None, np.nan, "", " "])
def test_a_column_of_nothing_is_one_slice(gap):
    assert sizes(sy.evaluate([0, 1], score=[0.2, 0.7], by=[gap, gap])) == [("(missing)", 2)]


@pytest.mark.parametrize("seed", range(5))
def test_quartiles_count_frequencies_as_rows(seed):
    rng = np.random.default_rng(seed)
    values, counts = rng.integers(40, size=90), rng.integers(1, 5, 90)
    report = sy.evaluate(values % 2, score=rng.random(90), by=values, frequency=counts)
    rows = np.repeat(values, counts)
    edges = np.quantile(rows, [0.25, 0.5, 0.75], method="inverted_cdf")
    assert [count for _, count in sizes(report)] == np.bincount(edges.searchsorted(rows)).tolist()


@pytest.mark.parametrize("option", [{"by": "g"}, {"by": "g*h"}, {"fairness": "g", "require": "fpr_gap<=0.1"}])
def test_the_missing_slice_is_named_in_the_reports_language(option):
    truth, group = np.arange(900) % 2, [None, "a", "b"] * 300
    score = np.where(np.arange(900) % 3, truth, 1 - truth) * 0.6 + np.linspace(0.1, 0.3, 900)
    data = {"y": truth, "s": score, "g": group, "h": ["x"] * 900}
    report = sy.evaluate("y", score="s", data=data, lang="zh", **option)
    plot = report.plot("slices" if "by" in option else "fairness")
    labels = " ".join(label.get_text() for label in plot.get_yticklabels())
    for text in (report.verdict, str(report), report.to_markdown(), labels):
        assert "（缺失）" in text
        assert "missing" not in text
    assert "(missing)" in report.in_language("en").verdict
    assert "(missing)" in report.to_csv()
