import json

import numpy as np
import pytest

import steelyard as sy

TRUTH = [0, 0, 1, 1]


def strays_of(report):
    return [finding for finding in report.findings if finding.code == "stray-scores"]


@pytest.fixture(params=["memory", "batches", "bins", "file", "streamed"])
def report_of(request, tmp_path):
    def report(truth, score):
        path = tmp_path / "rows.csv"
        path.write_text("y,s\n" + "".join(f"{y},{s}\n" for y, s in zip(truth, score, strict=True)))
        if request.param == "batches":
            total = sy.summarize(truth[:2], score=score[:2]) + sy.summarize(truth[2:], score=score[2:])
            total.save(tmp_path / "total")
            return sy.Summary.load(tmp_path / "total").report()
        if request.param == "memory":
            return sy.evaluate(truth, score=score)
        options = {"bins": {"bins": 64}, "streamed": {"memory": "10kB"}}.get(request.param, {})
        return sy.evaluate("y", score="s", data=path, **options)

    report.in_a_file = request.param not in ("memory", "batches")
    return report


@pytest.mark.parametrize(
    ("score", "brier"), [([0.1, 0.6, 0.8, 1.00001], 0.1025), ([-1e-9, 1.0005, 0.8, -0.0004], 0.51)]
)
def test_a_rounding_out_of_range_is_a_probability(report_of, score, brier):
    report = report_of(TRUTH * 100, score * 100)
    assert report["brier"].value == pytest.approx(brier, abs=1e-12)
    assert np.isfinite(report["log_loss"].high)
    assert not strays_of(report)


def test_a_stray_score_is_located(report_of):
    score = np.linspace(0, 1, 400).tolist()
    score[1], score[300] = 1.7, -3
    (finding,) = strays_of(report_of(TRUTH * 100, score))
    assert finding.details["count"] == 2
    assert "1.7" in finding.message
    assert ("line 3" if report_of.in_a_file else "position 1") in finding.message


def test_one_stray_among_four(report_of):
    assert strays_of(report_of(TRUTH, [0.1, 0.6, 0.8, 1.2]))


def test_scores_on_another_scale_are_no_strays(report_of):
    assert not strays_of(report_of(TRUTH * 100, np.linspace(-1, 3, 400).tolist()))


def test_the_place_is_told_in_chinese(report_of):
    report = report_of(TRUTH * 100, [0.5, 1.7] + [0.2, 0.6] * 199)
    (finding,) = strays_of(report.in_language("zh"))
    assert ("rows.csv”第 3 行" if report_of.in_a_file else "位于下标 1 处") in finding.message


@pytest.mark.parametrize(
    ("where", "chinese"),
    [
        ("row 4 of list of cases.xlsx", "“list of cases.xlsx”第 4 行"),
        ("position 4 of partition 2", "分区 2 的下标 4 处"),
        ("position 4, token 7", "下标 4 处（词元 7）"),
    ],
)
def test_every_kind_of_place_has_both_languages(where, chinese):
    stored = sy.evaluate(TRUTH, score=[0.1, 0.6, 0.8, 1.2]).to_json().replace("position 3", where)
    report = sy.Report.from_dict(json.loads(stored))
    assert f"at {where}." in strays_of(report.in_language("en"))[0].message
    assert chinese in strays_of(report.in_language("zh"))[0].message
