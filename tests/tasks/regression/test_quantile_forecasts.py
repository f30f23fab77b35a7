import shlex
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import mean_pinball_loss

import steelyard as sy
from steelyard.sources.files import FileOptions
from steelyard.sources.suggest import suggest

LEVELS = {0.1: "q10", 0.5: "q50", 0.9: "q90"}
ENDS = {0.1: "q10", 0.9: "q90"}
NARROW = {0.1: "n10", 0.5: "q50", 0.9: "n90"}


@pytest.fixture(scope="module")
def frame():
    rng, rows = np.random.default_rng(1), 1200
    store = rng.integers(0, 3, rows)
    mean, spread = rng.uniform(50, 150, rows), 5.0 * (1 + store)
    reach = stats.norm.ppf(0.9) * spread
    return pl.DataFrame(
        {
            "y": mean + spread * rng.normal(size=rows),
            "q10": mean - reach,
            "q50": mean,
            "q90": mean + reach,
            "n10": mean - reach / 2,
            "n90": mean + reach / 2,
            "point": mean - 6 * (store == 1),
            "store": np.array(list("abc"))[store],
            "day": np.datetime64("2026-01-01") + np.arange(rows) // 10,
            "w": rng.uniform(0.5, 2, rows),
        }
    )


def codes(report):
    return [finding.code for finding in report.result.findings]


def values(model):
    return {key: each.value for key, each in (model.metrics | model.diagnostics).items()}


@pytest.mark.parametrize("weight", [None, "w"])
def test_values_match_scikit_learn_and_the_definitions(frame, weight):
    report = sy.evaluate("y", quantiles=LEVELS, data=frame, weight=weight)
    y, low, high = (frame[name].to_numpy() for name in ("y", "q10", "q90"))
    w = weight and frame[weight].to_numpy()
    losses = {
        f"pinball_{at}": mean_pinball_loss(y, frame[name], alpha=at, sample_weight=w)
        for at, name in LEVELS.items()
    }
    winkler = high - low + 2 / 0.2 * (np.maximum(low - y, 0) + np.maximum(y - high, 0))
    expected = losses | {
        "pinball": np.mean(list(losses.values())),
        "coverage": np.average((low <= y) & (y <= high), weights=w),
        "interval_width": np.average(high - low, weights=w),
        "interval_score": np.average(winkler, weights=w),
        "mae": np.average(abs(y - frame["q50"].to_numpy()), weights=w),
    }
    for key, value in expected.items():
        assert report[key].value == pytest.approx(value)
        assert report[key].low < value < report[key].high
    assert report.result.task == "regression"
    assert report.result.primary == "pinball"
    assert report.result.models["model"].quantiles[2].below.value == pytest.approx(
        np.average(y < high, weights=w)
    )


def test_coverage_has_wilsons_interval(frame):
    coverage = sy.evaluate("y", quantiles=ENDS, data=frame)["coverage"]
    wilson = stats.binomtest(round(coverage.value * len(frame)), len(frame)).proportion_ci(method="wilson")
    assert (coverage.low, coverage.high) == pytest.approx(tuple(wilson))


def test_the_usual_errors_need_a_median_or_a_prediction(frame):
    bare = sy.evaluate("y", quantiles=ENDS, data=frame, by="store", time="day", fairness="store")
    assert not any(word in bare.to_json() for word in ('"rmse"', "mean_residual"))
    assert "threshold" not in bare.to_markdown()
    with pytest.raises(sy.InputError, match="the median among"):
        sy.evaluate("y", quantiles=ENDS, data=frame, metrics="rmse")
    given = sy.evaluate("y", quantiles=LEVELS, pred="point", data=frame)
    assert given["rmse"] == sy.evaluate("y", pred="point", data=frame)["rmse"]


def test_true_quantiles_have_no_findings_though_some_slices_are_noisier(frame):
    report = sy.evaluate("y", quantiles=LEVELS, data=frame, by="store", explore=["store", "w"])
    assert codes(report) == []
    assert "not clearly off the promised share" in report.verdict


def test_a_true_median_of_a_skewed_truth_is_not_called_biased():
    rng = np.random.default_rng(2)
    truths = stats.lognorm(1, scale=rng.uniform(1, 10, 3000))
    y, quantiles = truths.rvs(random_state=rng), {at: truths.ppf(at) for at in LEVELS}
    assert codes(sy.evaluate(y, quantiles=quantiles)) == []
    assert codes(sy.evaluate(y, quantiles=quantiles, pred=quantiles[0.1])) == ["biased-residuals"]


def test_a_slice_that_is_noisier_than_its_quantiles_say_is_weak(frame):
    same = frame.with_columns(q10=pl.col("q50") - 10, q90=pl.col("q50") + 10)
    report = sy.evaluate("y", quantiles=ENDS, data=same, by="store")
    assert [name for name, part in report.result.slices["store"].items() if part.weak] == ["c"]


def test_narrow_intervals_lose_and_are_found(frame):
    report = sy.evaluate(
        "y", quantiles={"sound": LEVELS, "narrow": NARROW}, data=frame, require="coverage>=0.7"
    )
    (found,) = report.result.findings
    assert (found.code, found.model) == ("narrow-intervals", "narrow")
    assert found.details["below"] == pytest.approx((frame["y"] < frame["n10"]).mean())
    assert found.details["above"] == pytest.approx((frame["y"] > frame["n90"]).mean())
    assert "“sound” clearly beats “narrow”" in report.verdict
    assert {check.model: check.passed for check in report.result.checks} == {"sound": True, "narrow": False}
    tests = {test.metric: test for test in report.result.comparisons}
    assert all(tests[key].p < 0.001 for key in ("pinball", "coverage", "interval_score", "pinball_0.9"))


def test_crossed_quantiles_are_counted_and_scored_as_given():
    y, low, high = [1, 2, 3], [0, 3, 2], [2, 1, 4]
    report = sy.evaluate(y, quantiles={0.9: high, 0.1: low}, frequency=[1, 4, 1])
    (found,) = (each for each in report.result.findings if each.code == "crossed-quantiles")
    assert found.details["count"] == 4
    assert report["coverage"].value == pytest.approx(2 / 6)
    assert report["pinball_0.1"].value == pytest.approx(
        mean_pinball_loss(y, low, alpha=0.1, sample_weight=[1, 4, 1])
    )


def test_true_quantiles_of_counts_are_not_called_off_for_their_ties():
    rng = np.random.default_rng(0)
    rate = rng.uniform(0.2, 2, 2000)
    y = rng.poisson(rate)
    report = sy.evaluate(y, quantiles={0.3: stats.poisson.ppf(0.3, rate)})
    (only,) = report.result.models["model"].quantiles
    assert only.below.value < 0.3 < only.at_or_below.value
    assert "not clearly off" in report.verdict
    assert "Actual below" in report.to_markdown()
    ends = {at: stats.poisson.ppf(at, rate) for at in ENDS}
    assert "may rightly be more" in sy.evaluate(y, quantiles=ends).verdict


def test_clusters_widen_the_intervals(frame):
    once = frame.head(200).with_row_index("id")
    alone = sy.evaluate("y", quantiles=ENDS, data=once)
    clustered = sy.evaluate("y", quantiles=ENDS, data=pl.concat([once] * 5), cluster="id")
    for key in ("pinball", "coverage", "interval_score"):
        assert clustered[key].se == pytest.approx(alone[key].se, rel=0.1)
    shares = [report.result.models["model"].quantiles[0].below.se for report in (alone, clustered)]
    assert shares[1] == pytest.approx(shares[0], rel=0.1)


def test_bias_by_slice_and_by_period(frame):
    report = sy.evaluate("y", pred="point", data=frame, by="store", time="day", period="month")
    residuals = frame.with_columns(residual=pl.col("y") - pl.col("point"))
    for store, part in report.result.slices["store"].items():
        bias = part.models["point"].diagnostics["mean_residual"]
        assert bias.value == pytest.approx(residuals.filter(store=store)["residual"].mean())
        assert bias.low < (6 if store == "b" else 0) < bias.high
    march = residuals.filter(pl.col("day").dt.month() == 3)["residual"].mean()
    assert report.result.periods["2026-03"].models["point"].diagnostics[
        "mean_residual"
    ].value == pytest.approx(march)
    assert "By period: mean residual" in report.to_markdown()
    assert "By “store”: mean residual" in report.to_markdown()


@pytest.mark.parametrize("quantiles", [LEVELS, ENDS])
def test_batches_saved_summaries_and_streamed_files_agree_with_memory(frame, quantiles, tmp_path):
    options = {"quantiles": quantiles, "by": "store", "weight": "w", "time": "day", "period": "month"}
    whole = sy.evaluate("y", data=frame, **options).result
    first, *others = (sy.summarize("y", data=part, **options) for part in frame.iter_slices(500))
    first.save(tmp_path / "first.summary")
    frame.write_csv(tmp_path / "rows.csv")
    batched = sum(others, sy.Summary.load(tmp_path / "first.summary")).report()
    streamed = sy.evaluate("y", data=tmp_path / "rows.csv", memory="50kB", **options)
    for result in (batched.result, streamed.result):
        for part in (
            lambda one: one,
            lambda one: one.slices["store"]["b"],
            lambda one: one.periods["2026-02"],
        ):
            mine, expected = (values(part(each).models["model"]) for each in (result, whole))
            assert mine.keys() == expected.keys()
            assert all(mine[key] == pytest.approx(expected[key]) for key in mine.keys() - {"psi"})


def test_summaries_of_other_levels_do_not_add(frame):
    with pytest.raises(sy.InputError, match="`quantiles=`"):
        sy.summarize("y", quantiles=LEVELS, data=frame) + sy.summarize("y", quantiles=ENDS, data=frame)


def test_long_format_is_suggested_and_gives_the_wide_report(frame, tmp_path):
    wide = frame.with_row_index("id")
    parts = {"a": wide, "b": wide.with_columns(q10="n10", q90="n90")}
    long = pl.concat([part.with_columns(model=pl.lit(name)) for name, part in parts.items()])
    long.select("id", "model", "y", "q10", "q90").write_csv(tmp_path / "rows.csv")
    flags = "--truth y --quantiles 0.1=q10,0.9=q90 --model model --on id"
    assert suggest([tmp_path / "rows.csv"], FileOptions()).arguments == flags.split()
    shuffled = long.sample(fraction=1, shuffle=True, seed=0)
    report = sy.evaluate("y", quantiles=LEVELS, data=shuffled, model="model", on="id")
    assert report.to_json() == sy.evaluate("y", quantiles={"a": LEVELS, "b": NARROW}, data=frame).to_json()


def test_a_saved_report_reopens_in_chinese_with_its_plot(frame, tmp_path):
    report = sy.evaluate("y", quantiles={0.1: "n10", 0.9: "n90"}, data=frame, rows_out=tmp_path / "rows.csv")
    report.save(tmp_path / "report.json")
    page = sy.Report.load(tmp_path / "report.json").to_html(lang="zh")
    assert "区间过窄" in page
    assert "可靠的分位数落在对角线上" in page
    worst = pl.read_csv(tmp_path / "rows.csv")["pinball"]
    assert worst.is_sorted(descending=True)
    assert worst.mean() == pytest.approx(report["pinball"].value)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"quantiles": {10: "q10"}}, "between 0 and 1"),
        ({"quantiles": ["q10", "q90"]}, "a column for each level"),
        ({"quantiles": {}}, "a column for each level"),
        ({"quantiles": {0.1: "q10", "0.10": "q90"}}, "twice"),
        ({"quantiles": {"a": ENDS, "b": LEVELS}}, "every model the same"),
        ({"quantiles": ENDS, "score": "w"}, "cannot go with `score=`"),
        ({"quantiles": ENDS, "task": "binary"}, "for a regression"),
        ({"quantiles": ENDS, "pred": ["point", "q50"]}, "Give each model both"),
        ({"quantiles": {0.1: "q10", 0.9: "store"}}, "column 'store' has"),
        ({"quantiles": ENDS, "metrics": "pinball_0.3"}, "with that level"),
        ({"pred": "point", "metrics": "coverage"}, "needs `quantiles=`"),
    ],
)
def test_bad_input_is_refused(frame, options, words):
    with pytest.raises(sy.InputError, match=words):
        sy.evaluate("y", data=frame, **options)


def test_a_missing_quantile_is_refused_or_dropped():
    quantiles = {0.1: [0, 1, 2], 0.9: [2, None, 4]}
    with pytest.raises(sy.InputError, match=r"quantiles '0\.9 of model' has 1 missing"):
        sy.evaluate([1, 2, 3], quantiles=quantiles)
    assert sy.evaluate([1, 2, 3], quantiles=quantiles, missing="drop").result.dropped == 1


@pytest.mark.parametrize(
    ("names", "flags"),
    [
        ({"q10": "q10", "q50": "q50", "q90": "q90"}, "--quantiles 0.1=q10,0.5=q50,0.9=q90"),
        ({"q10": "0.1", "q90": "0.9", "q50": "mean"}, "--quantiles 0.1=0.1,0.9=0.9 --pred mean"),
        (
            {"q10": "ets-lo-80", "q90": "ets-hi-80", "q50": "ets"},
            "--quantiles 0.1=ets-lo-80,0.9=ets-hi-80 --pred ets",
        ),
        (
            {"q10": "a_p10", "q90": "a_p90", "n10": "b_p10", "n90": "b_p90"},
            "--quantiles a:0.1=a_p10,0.9=a_p90 --quantiles b:0.1=b_p10,0.9=b_p90",
        ),
    ],
)
def test_the_suggestion_recognises_quantiles(frame, tmp_path, names, flags):
    frame.select("y", "store", *names).rename(names).write_csv(tmp_path / "rows.csv")
    assert suggest([tmp_path / "rows.csv"], FileOptions()).arguments == shlex.split(f"--truth y {flags}")


def test_the_command_takes_named_models(frame, tmp_path):
    frame.write_csv(tmp_path / "rows.csv")
    flags = "--truth y --quantiles a:0.1=q10,0.9=q90 --quantiles b:0.1=n10,0.9=n90 --json"
    command = [sys.executable, "-m", "steelyard", "report", tmp_path / "rows.csv", *flags.split()]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    models = {"a": ENDS, "b": {0.1: "n10", 0.9: "n90"}}
    assert printed.strip() == sy.evaluate("y", quantiles=models, data=frame).to_json().strip()
