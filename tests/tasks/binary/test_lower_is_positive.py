"""With `lower_is_positive`, the report of a score is that of its negation, in the score's own scale."""

import json
import re

import numpy as np
import polars as pl
import pytest

import steelyard as sy

ROWS = 900


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(2)
    truth = (rng.random(ROWS) < 0.25).astype(int)
    return {
        "y": truth,
        "points": np.round(620 - 50 * truth + 30 * rng.normal(size=ROWS)),
        "older": np.round(10 - 20 * truth + 20 * rng.normal(size=ROWS)),
        "amount": rng.lognormal(1, 0.8, ROWS),
        "region": rng.choice(["north", "south"], ROWS),
        "shop": rng.integers(0, 60, ROWS),
        "day": np.datetime64("2026-01-01") + np.sort(rng.integers(0, 180, ROWS)),
    }


def turned(data):
    return data | {name: -data[name] for name in ("points", "older")}


def as_if_negated(report):
    """The stored report without its sentences, and with the other sign on every score in it."""
    stored = report.to_dict()
    assert stored.pop("lower_is_positive")
    for model in stored["models"].values():
        if threshold := model["threshold"]:
            threshold |= {key: -threshold[key] for key in ("value", "rounded") if threshold[key] is not None}
        model["curves"]["score"]["thresholds"] = [-each for each in model["curves"]["score"]["thresholds"]]
        for decile in model["deciles"]:
            decile["lowest_score"] *= -1
        model["recalibration"]["slope"] *= -1
    return stored | {"verdict": "", "lower_is_positive": False}


def assert_mirrored(lower, higher):
    assert as_if_negated(lower) == higher.to_dict() | {"verdict": ""}
    assert not re.search(r"-0\.0\b", json.dumps(lower.to_dict()["models"]))


@pytest.mark.parametrize(
    "threshold",
    [
        None,
        600,
        0,
        sy.Goal(min_recall=0.8),
        sy.Goal(max_fpr=0.1),
        sy.Goal(budget=100),
        sy.Goal(maximize="f1"),
    ],
    ids=str,
)
def test_any_threshold_mirrors_that_of_the_negated_score(data, threshold):
    other = -threshold if isinstance(threshold, int) else threshold
    options = {"score": ["points", "older"], "by": "region", "require": "roc_auc>=0.7"}
    lower = sy.evaluate("y", data=data, threshold=threshold, lower_is_positive=True, **options)
    assert_mirrored(lower, sy.evaluate("y", data=turned(data), threshold=other, **options))


@pytest.mark.parametrize(
    "options",
    [{"cluster": "shop", "prevalence": 0.05}, {"fairness": "region", "explore": ["amount"]}, {"bins": 64}],
    ids=lambda options: next(iter(options)),
)
def test_every_section_mirrors(data, options):
    options = options | {"score": "points", "cost_fp": 1, "cost_fn": 4}
    lower = sy.evaluate("y", data=data, lower_is_positive=True, **options)
    assert_mirrored(lower, sy.evaluate("y", data=turned(data), **options))


def test_periods_and_the_reference_mirror_with_rows_that_lack_a_truth(data):
    data = data | {"y": np.where(np.arange(ROWS) < 700, data["y"], np.nan)}
    options, earlier = {"score": "points", "time": "day", "missing": "drop"}, data["points"][:300] + 10
    lower = sy.evaluate("y", data=data, threshold=600, reference=earlier, lower_is_positive=True, **options)
    assert_mirrored(lower, sy.evaluate("y", data=turned(data), threshold=-600, reference=-earlier, **options))


def test_saved_summaries_mirror_and_keep_their_direction(data, tmp_path):
    def halves(points, **options):
        return [sy.summarize(data["y"][at::2], score=points[at::2], **options) for at in (0, 1)]

    first, second = halves(data["points"], lower_is_positive=True)
    first.save(tmp_path / "first")
    lower = (sy.Summary.load(tmp_path / "first") + second).report(threshold=600, reference=data["points"] + 9)
    assert_mirrored(lower, sum(halves(-data["points"])).report(threshold=-600, reference=-data["points"] - 9))
    with pytest.raises(sy.InputError, match="`lower_is_positive=` is True in one"):
        first + halves(data["points"])[1]
    with pytest.raises(sy.InputError, match="give it to `summarize`"):
        first.report(lower_is_positive=False)


@pytest.mark.parametrize("source", ["file", "dask"])
def test_rows_that_are_read_in_blocks_mirror(data, source, tmp_path):
    def report(columns, **options):
        pl.DataFrame({key: columns[key] for key in ("y", "points")}).write_parquet(tmp_path / "rows.parquet")
        if source == "file":
            return sy.evaluate("y", score="points", data=tmp_path / "rows.parquet", memory="10KB", **options)
        frame = pytest.importorskip("dask.dataframe").read_parquet(tmp_path / "rows.parquet")
        return sy.evaluate("y", score="points", data=frame.repartition(npartitions=3), **options)

    assert_mirrored(report(data, threshold=600, lower_is_positive=True), report(turned(data), threshold=-600))


@pytest.mark.parametrize(("key", "threshold"), [("roc_auc", None), ("recall", 600)])
def test_the_bootstrap_mirrors(data, key, threshold):
    lower = sy.bootstrap(key, data["y"], data["points"], threshold=threshold, lower_is_positive=True)
    assert lower == sy.bootstrap(key, data["y"], -data["points"], threshold=threshold and -threshold)


@pytest.mark.parametrize(
    ("scores", "threshold"),
    [
        (np.array([0, 7, 8, 200], np.uint8), 7),
        (np.array([-128, 0, 1, 2], np.int8), 0),
        (np.array([0.1, 0.3, 0.4, 0.9], np.float32), 0.3),
        (np.array([0.1, 0.7, 0.8, 0.9], np.float32), 0.7),
        (np.array([False, False, True, True]), 0),
    ],
)
def test_a_score_on_the_threshold_is_flagged_in_any_type(scores, threshold):
    report = sy.evaluate([1, 1, 0, 0], score=scores, threshold=threshold, lower_is_positive=True)
    assert report["accuracy"].value == 1
    assert report.apply(scores)["flagged"].to_list() == [True, True, False, False]


def test_whole_numbers_too_long_for_floats_keep_their_order():
    scores = np.array([0, 1, 2, 3], np.uint64) + np.uint64(2**63)
    assert sy.evaluate([1, 0, 1, 0], score=scores, lower_is_positive=True)["roc_auc"].value == 0.75


@pytest.mark.parametrize("shift", [0, -1])
def test_such_a_score_is_never_a_probability(data, shift):
    model = sy.evaluate(data["y"], score=data["points"] / 1000 + shift, lower_is_positive=True).result.models[
        "model"
    ]
    assert model.threshold is None
    assert not model.reliability
    assert "log_loss" not in model.metrics
    assert not model.recalibration.of_logit


def test_words_and_rows_are_in_the_scores_own_scale(data, tmp_path):
    report = sy.evaluate(
        "y", score="points", data=data, threshold=sy.Goal(min_recall=0.8), lower_is_positive=True,
        rows_out=tmp_path / "rows.csv",
    )  # fmt: skip
    cut = report.result.models["points"].threshold.value
    assert 550 < cut < 650
    assert f"flagged when score <= {cut:.0f}" in str(report)
    assert f"flag rows with score <= {cut:.0f}." in report.verdict
    rows = pl.read_csv(tmp_path / "rows.csv").sort("row")
    assert rows["score"].to_list() == data["points"].tolist()
    assert rows["predicted"].to_list() == (data["points"] <= cut).tolist()
    applied = sy.Report.from_dict(report.to_dict()).apply(data["points"])
    assert applied["flagged"].to_list() == (data["points"] <= cut).tolist()
    assert applied["probability"].mean() == pytest.approx(data["y"].mean(), abs=0.001)


def test_a_saved_report_flags_the_low_scores_through_the_command(data, command, tmp_path):
    pl.DataFrame(data).write_csv(rows := tmp_path / "rows.csv")
    options = ["--truth", "y", "--score", "points", "--threshold", "600", "--lower-is-positive"]
    assert command("report", rows, *options, "-o", tmp_path / "report.json").code == 0
    assert command("apply", tmp_path / "report.json", rows, "-o", tmp_path / "out.csv").code == 0
    applied = pl.read_csv(tmp_path / "out.csv")
    assert applied["flagged"].to_list() == (data["points"] <= 600).tolist()
    assert applied.sort("points")["probability"].is_sorted(descending=True)


def test_batches_are_paired_and_priced_as_their_negatives_are(data):
    def report(data, **options):
        parts = pl.DataFrame(data).iter_slices(400)
        total = sum(sy.summarize("y", score=["points", "older"], data=part, **options) for part in parts)
        return total.report(cost_fp=1, cost_fn=4, champion="older", require="no_drop(saving)")

    assert_mirrored(report(data, lower_is_positive=True), report(turned(data)))


class Scorecard:
    """An estimator whose score is its one feature, and which flags 600 points or fewer."""

    classes_ = (0, 1)

    def decision_function(self, features):
        return features[:, 0]

    def predict(self, features):
        return (features[:, 0] <= 600).astype(int)


@pytest.mark.parametrize(
    "options",
    [{}, {"threshold": 580}, {"threshold": sy.Goal(budget=99)}, {"cost_fp": 1, "cost_fn": 4}],
    ids=str,
)
def test_an_estimators_points_are_judged_as_the_column_is(data, options):
    found = sy.evaluate_model(
        Scorecard(), data["points"][:, None], data["y"], lower_is_positive=True, **options
    )
    wanted = sy.evaluate(
        data["y"], score=data["points"], lower_is_positive=True, **options or {"threshold": 600}
    )
    for key in ("roc_auc", "recall", "precision"):
        assert found[key] == wanted[key]


def test_a_reversed_score_points_to_the_option_or_away_from_it(data):
    for score, lower, advice in [(data["points"], False, "set"), (-data["points"], True, "leave out")]:
        findings = sy.evaluate(data["y"], score=score, lower_is_positive=lower).findings
        (found,) = [each for each in findings if each.code == "reversed-score"]
        assert f"{advice} `lower_is_positive=`" in found.message


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pred": [0, 1, 1]}, "is for `score=`"),
        ({"logits": [-1.0, 2, 3]}, "is for `score=`"),
        ({"pred": [0, 1, 2], "score": [0.5, 0.6, 0.7], "task": "multiclass"}, "needs two classes"),
        ({"score": [1, 2, 3], "lower_is_positive": "no"}, "True or False"),
    ],
)
def test_the_option_is_refused_where_it_has_no_meaning(options, message):
    with pytest.raises(sy.InputError, match=message):
        sy.evaluate([0, 1, 1], **{"lower_is_positive": True} | options)
