import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

import steelyard as sy
from steelyard import InputError
from tests.fixtures.wording import details

CHANGES = ("performance-drop", "prevalence-shift", "population-shift")
MONTHS = [f"2026-{month:02}" for month in range(1, 13)]


def year(rows=12_000, decay=0.0, more_positives=0.0, shift=0.0, seed=0):
    """Scores of two models, with any change from October on."""
    rng = np.random.default_rng(seed)
    date = np.datetime64("2026-01-01") + rng.integers(0, 365, rows)
    late = date >= np.datetime64("2026-10-01")
    truth = (rng.random(rows) < 0.3 + more_positives * late) * 1.0
    a, b = (
        1 / (1 + np.exp(-(rng.normal(size=rows) + (truth - 0.3) * (1.5 - decay * late) + shift * late)))
        for _ in "ab"
    )
    return pd.DataFrame({"date": date, "y": truth, "a": a, "b": b, "w": rng.uniform(0.5, 2, rows)})


def changes(report):
    return {(one.code, one.details["since"]) for one in report.findings if one.code in CHANGES}


def slow_psi(values, reference):
    edges = np.sort(reference)[::-1][np.ceil(np.arange(1, 10) * len(reference) / 10).astype(int) - 1][::-1]
    own, expected = (np.bincount(np.digitize(part, edges)) / len(part) for part in (values, reference))
    return ((own - expected) * np.log(own / expected)).sum()


def test_each_period_has_the_figures_of_its_rows():
    frame = year(shift=0.3)
    frame.loc[frame.date >= "2026-11-15", "y"] = np.nan
    result = sy.evaluate("y", score="a", time="date", data=frame, missing="drop").result
    month = frame.date.dt.strftime("%Y-%m")
    assert list(result.periods) == MONTHS
    assert result.time.reference == MONTHS[:4]
    for name, rows in frame.groupby(month):
        period, known = result.periods[name], rows.dropna()
        model = period.models["a"]
        assert (period.rows, period.unlabelled) == (len(known), len(rows) - len(known))
        assert model.diagnostics["selection_rate"].value == pytest.approx((rows.a >= 0.5).mean())
        assert model.diagnostics["psi"].value == pytest.approx(
            slow_psi(rows.a, frame.a[month <= "2026-04"].values)
        )
        if len(known):
            assert model.metrics["roc_auc"].value == pytest.approx(roc_auc_score(known.y, known.a))
            assert period.shares["1"].value == pytest.approx(known.y.mean())


@pytest.mark.parametrize(
    ("planted", "code", "told"),
    [
        ({"decay": 0.5}, "performance-drop", "There is no clear shift in the class mix or the scores."),
        ({"more_positives": 0.1}, "prevalence-shift", "no clear worsening of ROC AUC"),
        (
            {"shift": 0.6},
            "population-shift",
            "no clear worsening of ROC AUC, and no clear shift in the class mix",
        ),
    ],
)
def test_each_change_is_told_from_the_others(planted, code, told):
    report = sy.evaluate("y", score=["a", "b"], time="date", data=year(**planted))
    assert changes(report) == {(code, "2026-10")}
    assert told in details(report)
    is_decay = report.verdict.splitlines()[0].endswith("have done worse since 2026-10.")
    assert is_decay == (code == "performance-drop") != ("no clear decline" in report.verdict)
    assert report.to_markdown().count(code) == 1
    assert "2026-10" in details(sy.evaluate("y", score="a", time="date", data=year(**planted)), "zh")


def test_a_fall_that_the_class_mix_explains_is_no_drop():
    frame = year(more_positives=-0.1)
    report = sy.evaluate("y", score="a", time="date", data=frame, metrics="precision")
    assert changes(report) == {("prevalence-shift", "2026-10")}


def test_rows_too_recent_for_a_truth_are_not_dropped_rows():
    frame, options = year(), {"score": "a", "time": "date", "missing": "drop", "require": "roc_auc>=0.7"}
    recent = sy.evaluate("y", data=frame.assign(y=frame.y.where(frame.date < "2026-10-10")), **options)
    assert recent.passed
    assert recent.result.dropped == 0
    assert f"{(frame.date >= '2026-10-10').sum():,} rows have no known outcome yet" in recent.verdict
    assert not sy.evaluate("y", data=frame.assign(y=frame.y.where(frame.w > 0.8)), **options).passed


def test_positives_that_are_known_first_are_no_shift():
    frame = year()
    frame.loc[(frame.date >= "2026-11-01") & (frame.y == 0), "y"] = np.nan
    report = sy.evaluate("y", score="a", time="date", data=frame, missing="drop")
    assert report.result.time.untested == MONTHS[-2:]
    assert changes(report) == set()


def test_a_gate_on_psi_judges_every_period():
    frame, reference = year(shift=0.8), year(seed=1).a
    options = {"score": "a", "data": frame, "reference": reference, "require": "psi<=0.25"}
    assert sy.evaluate("y", **options).passed
    report = sy.evaluate("y", time="date", **options)
    assert not report.passed
    assert report.result.checks[0].group in MONTHS[-3:]
    assert sy.evaluate("y", score="a", time="date", data=year(), require="psi<=0.25").passed


def other_tasks():
    frame = year(rows=3_000, shift=0.8)
    frame["date"] = frame.date.dt.strftime("%d/%m/%Y")
    frame["word"], frame["said"] = (np.array(["lo", "mid", "hi"])[(frame[c] * 3).astype(int)] for c in "ab")
    frame["flag"], frame["rest"] = (frame.a > 0.5) * 1, 1 - frame.a
    frame["amount"] = frame.a + frame.w / 10
    frame.loc[::7, ["y", "word", "amount"]] = None
    return frame


TASKS = [
    {"truth": "y", "score": ["a", "b"], "weight": "w"},
    {"truth": "y", "pred": "flag"},
    {"truth": "y", "proba": ["rest", "a"], "labels": [0, 1]},
    {"truth": "word", "pred": "said"},
    {"truth": "amount", "pred": "a", "period": "quarter"},
]


def figures(report):
    return {
        (name, model, key): estimate.value
        for name, period in report.result.periods.items()
        for model, own in period.models.items()
        for key, estimate in (own.metrics | own.diagnostics | period.shares).items()
    }


@pytest.mark.parametrize("columns", TASKS)
def test_batches_and_saved_summaries_agree_with_memory(columns, tmp_path):
    frame, options = other_tasks(), columns | {"time": "date", "missing": "drop"}
    whole = sy.evaluate(data=frame, **options)
    assert "population-shift" in dict(changes(whole))
    # The first batch has no truth at all, and the second has no date that shows its order.
    unknown, early = frame.y.isna(), frame.date.str[:2] <= "12"
    parts = [frame[unknown], frame[~unknown & early], frame[:0], frame[~unknown & ~early]]
    for at, part in enumerate(parts):
        sy.summarize(data=part, **options).save(tmp_path / f"{at}")
    report = sum(sy.Summary.load(tmp_path / f"{at}") for at in range(4)).report()
    assert figures(report) == pytest.approx(figures(whole), nan_ok=True)
    assert changes(report) == changes(whole)


@pytest.mark.parametrize("columns", TASKS)
def test_a_saved_report_reopens_and_draws(columns, tmp_path):
    report = sy.evaluate(data=other_tasks(), time="date", missing="drop", **columns)
    report.save(tmp_path / "r.json")
    again = sy.Report.load(tmp_path / "r.json")
    assert again.to_markdown() == report.to_markdown()
    saved = json.loads((tmp_path / "r.json").read_text())["periods"]
    line = again.plot("trend", ax=Figure().add_subplot()).lines[0]
    firsts = [next(iter(period["models"].values())) for period in saved.values()]
    assert list(line.get_ydata()) == [model["metrics"][report.result.primary]["value"] for model in firsts]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx", "ndjson"])
def test_files(suffix, tmp_path):
    frame = year(rows=600)
    frame["date"] += pd.to_timedelta(np.arange(600), "s")
    path, table = tmp_path / f"rows.{suffix}", pl.from_pandas(frame)
    getattr(table, f"write_{suffix.replace('xlsx', 'excel')}")(path)
    found, expected = (sy.evaluate("y", score="a", time="date", data=data) for data in (path, frame))
    assert figures(found) == pytest.approx(figures(expected))


@pytest.mark.parametrize("options", [{"memory": "1MB"}, {"memory": "1MB", "period": "month"}])
def test_a_streamed_file_agrees_with_memory(options, tmp_path):
    frame = year(rows=40_000, decay=0.5)
    frame.loc[frame.date >= "2026-12-10", "y"] = np.nan
    frame.to_csv(tmp_path / "rows.csv", index=False)
    columns = {"truth": "y", "score": ["a", "b"], "time": "date", "missing": "drop"}
    streamed, whole = (
        sy.evaluate(data=tmp_path / "rows.csv", **columns, **options),
        sy.evaluate(data=frame, **columns),
    )
    assert figures(streamed) == pytest.approx(figures(whole))
    own, expected = (report.result.models["a"].metrics["roc_auc"] for report in (streamed, whole))
    assert own.se != expected.se  # Its blocks are made of whole periods.
    assert own.se == pytest.approx(expected.se, rel=0.25)
    assert changes(streamed) == {("performance-drop", "2026-10")}


def test_bins_keep_the_periods():
    report = sy.evaluate("y", score="a", time="date", data=year(decay=0.5), bins=1000)
    assert changes(report) == {("performance-drop", "2026-10")}


@pytest.mark.parametrize("in_batches", [False, True])
def test_what_a_tuned_threshold_expects_allows_for_time_as_the_metrics_do(in_batches):
    given = {"truth": "y", "score": "a", "data": year(decay=1.2)}
    costs, dated = {"cost_fp": 1, "cost_fn": 3}, {"time": "date", "period": "month"}
    report = (
        sy.summarize(**given, **dated).report(**costs)
        if in_batches
        else sy.evaluate(**given, **dated, **costs)
    )
    timed, plain = (each.result.models["a"] for each in (report, sy.evaluate(**given, **costs)))
    assert timed.threshold.value == plain.threshold.value
    for key in ("recall", "saving"):
        figures = timed.threshold.expected, timed.metrics | timed.diagnostics, plain.threshold.expected
        expected, observed, undated = (each[key].high - each[key].low for each in figures)
        assert expected >= observed > 2 * undated, key


@pytest.mark.parametrize("extra", [{}, {"cluster": "unit"}, {"prevalence": 0.1}, {"weight": "w"}])
def test_time_never_narrows_an_interval_or_lowers_a_p(extra):
    frame = year(rows=1_200).assign(unit=np.arange(1_200) // 3)
    plain, timed = (
        sy.evaluate("y", score=["a", "b"], data=frame, time=t, **extra).result for t in (None, "date")
    )
    for key, estimate in plain.models["a"].metrics.items():
        other = timed.models["a"].metrics[key]
        assert other.high - other.low >= estimate.high - estimate.low, key
    for one, other in zip(plain.comparisons, timed.comparisons, strict=True):
        assert other.p >= one.p
        assert other.low <= one.low <= one.high <= other.high


@pytest.mark.parametrize("seed", range(3))
def test_rows_that_repeat_within_clusters_add_no_finding(seed):
    frame = year(rows=600, seed=seed).reset_index()
    repeated = frame.loc[frame.index.repeat(20)]
    assert changes(sy.evaluate("y", score="a", time="date", data=repeated)) != set()
    clustered = sy.evaluate("y", score="a", time="date", data=repeated, cluster="index")
    assert changes(clustered) == changes(sy.evaluate("y", score="a", time="date", data=frame))


def test_users_metrics_are_followed():
    frame = year(rows=600)
    frame["guess"] = frame.w + (frame.a - 0.5) * np.where(frame.date >= "2026-10-01", 4, 1)
    size = sy.MeanMetric("size", lambda truth, pred: abs(truth - pred), higher_is_better=False)
    spread = sy.FunctionMetric("spread", lambda truth, pred: np.std(truth - pred), higher_is_better=False)
    for metric in (size, spread):
        report = sy.evaluate("w", pred="guess", time="date", data=frame, metrics=[metric], replicates=50)
        assert ("performance-drop", "2026-10") in changes(report)


@pytest.mark.parametrize("spelling", ["%Y/%m/%d %H:%M", "%d.%m.%Y", int])
def test_dates_in_by_are_cut_into_periods(spelling):
    frame = year(rows=900)
    sizes = frame.groupby(frame.date.dt.strftime("%Y-%m")).size().to_dict()
    frame["date"] = (
        frame.date.dt.strftime("%Y%m%d").astype(int) if spelling is int else frame.date.dt.strftime(spelling)
    )
    options = {"truth": "y", "score": "a", "by": "date"}
    batches = sum(sy.summarize(data=part, **options) for part in (frame[:10], frame[10:])).report()
    for report in (sy.evaluate(data=frame, **options), batches):
        assert [(name, part.rows) for name, part in report.result.slices["date"].items()] == list(
            sizes.items()
        )
    assert len(sy.evaluate(data=frame, period="quarter", **options).result.slices["date"]) == 4


def test_a_blank_date_is_a_missing_value():
    dates = ["2026-03", "", "2026-04", None, "2026-04"]
    result = sy.evaluate([0, 1, 0, 1, 1], score=[0.1, 0.7, 0.4, 0.6, 0.9], time=dates, missing="drop").result
    assert {name: period.rows for name, period in result.periods.items()} == {"2026-03": 1, "2026-04": 2}
    assert result.dropped == 2


def test_one_period_claims_nothing():
    report = sy.evaluate([0, 1, 0, 1], score=[0.1, 0.7, 0.4, 0.6], time=["2026-03"] * 4)
    assert list(report.result.periods) == ["2026-03"]
    assert report.result.time.tested == []
    assert "no clear" not in report.verdict
    assert "All the rows lie in one period, 2026-03" in report.verdict


def test_the_verdict_says_where_a_drop_could_not_be_seen():
    frame = year(3_000)
    assert "could not be judged" not in sy.evaluate("y", score="a", time="date", data=frame).verdict
    frame.loc[frame.date >= "2026-10-01", "y"] = 1
    report = sy.evaluate("y", score="a", time="date", data=frame)
    assert "up to 2026-09, and later periods could not be judged" in report.verdict
    assert "截至 2026-09" in report.in_language("zh").verdict
    frame.loc[frame.date >= "2026-02-01", "y"] = 1
    assert "Too few periods could be" in sy.evaluate("y", score="a", time="date", data=frame).verdict


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": "month"}, "Name that column in `time=`"),
        ({"time": [1, 2], "period": "hour"}, "period"),
        ({"time": ["2026-03-01", None]}, "1 missing value"),
        ({"time": ["2026-03-01", " "]}, "1 missing value"),
        ({"time": ["01/02/2026", "02/03/2026"]}, "day-first or month-first"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        sy.evaluate([0, 1], score=[0.2, 0.8], **options)


def test_the_break_in_compas_is_dated(shared_data):
    report = sy.evaluate(
        "reoffended", score="decile_score", threshold=5, time="month", data=shared_data / "compas.csv"
    )
    assert changes(report) == {("prevalence-shift", "2014-04"), ("population-shift", "2014-04")}
