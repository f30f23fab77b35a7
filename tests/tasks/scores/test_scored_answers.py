import json

import numpy as np
import polars as pl
import pytest
from scipy import stats

import steelyard as sy


def answers(counts=(3, 5), items=150, lift=0.8, seed=0):
    """Two systems' answers in long format and in no order. Each gives up to its count for each item."""
    rng = np.random.default_rng(seed)
    ease, parts = rng.normal(0.5, 1.5, items), []
    for name, most, shift in zip(("new", "old"), counts, (lift, 0), strict=True):
        item = np.repeat(np.arange(items), rng.integers(1, most + 1, items))
        correct = rng.random(len(item)) < 1 / (1 + np.exp(-ease[item] - shift))
        parts.append(pl.DataFrame({"item": item, "system": name, "correct": correct, "topic": item % 3}))
    return pl.concat(parts).sample(fraction=1, shuffle=True, seed=seed)


def judged(table, **options):
    return sy.evaluate_scores("correct", data=table, model="system", on="item", **options)


def by_item(table):
    wide = table.pivot("system", index="item", values="correct", aggregate_function="mean").sort("item")
    return wide["new"].to_numpy(), wide["old"].to_numpy()


def codes(report):
    return [finding.code for finding in report.result.findings]


@pytest.mark.parametrize(("hits", "items"), [(45, 50), (0, 20), (20, 20), (1, 1), (333, 1000)])
@pytest.mark.parametrize("kind", [bool, int, float])
def test_passes_get_wilsons_interval(hits, items, kind):
    mean = sy.evaluate_scores((np.arange(items) < hits).astype(kind))["mean"]
    expected = stats.binomtest(hits, items).proportion_ci(method="wilson")
    assert mean.method == "wilson"
    assert (mean.value, mean.low, mean.high) == pytest.approx((hits / items, *expected), abs=1e-12)


def test_symmetric_numbers_get_students_interval():
    half = np.random.default_rng(0).normal(size=100)
    scores = 1000 + np.concatenate([half, -half])
    mean = sy.evaluate_scores(scores)["mean"]
    assert (mean.low, mean.high) == pytest.approx(tuple(stats.ttest_1samp(scores, 0).confidence_interval()))


def test_passes_are_compared_by_mcnemars_test():
    table = answers(counts=(1, 1))
    (test,), (new, old) = judged(table).result.comparisons, by_item(table)
    fewer, differing = min((new > old).sum(), (new < old).sum()), (new != old).sum()
    mid_p = 2 * stats.binom.cdf(fewer, differing, 0.5) - stats.binom.pmf(fewer, differing, 0.5)
    assert test.method == "mcnemar-midp"
    assert (test.difference, test.p) == pytest.approx(((new - old).mean(), mid_p))


def test_an_items_answers_are_one_unit_however_many_there_are():
    table = answers()
    report, (new, old) = judged(table), by_item(table)
    mean, (test,) = report.result.models["new"].metrics["mean"], report.result.comparisons
    assert (report.result.rows, mean.value, mean.se) == pytest.approx((150, new.mean(), stats.sem(new)))
    paired = stats.ttest_rel(new, old).confidence_interval()
    assert (test.low, test.high) == pytest.approx(tuple(paired), abs=0.01)
    assert "150 items · each the mean of 1 to 5 answers" in str(report)
    assert report.result.verdict.startswith("“new” clearly beats “old”")


def test_repeating_answers_adds_no_certainty():
    table = answers(counts=(1, 1))
    once, often = judged(table).result, judged(pl.concat([table] * 10)).result
    assert often.comparisons == once.comparisons
    assert often.models["new"].metrics == once.models["new"].metrics


def test_wide_columns_take_an_id_too():
    report = sy.evaluate_scores({"a": [1, 0, 1, 1], "b": [0, 0, 0, 1]}, on=["x", "x", "x", "y"])
    assert [model.metrics["mean"].value for model in report.result.models.values()] == pytest.approx(
        [5 / 6, 0.5]
    )


def test_the_items_that_would_tell_do():
    table = answers(lift=0.15)
    report = judged(table)
    needed, gaps = report.result.comparisons[0].rows_needed, np.subtract(*by_item(table))
    assert f"about {needed:,} items could" in report.result.verdict
    assert needed == pytest.approx((2.8 * gaps.std(ddof=1) / gaps.mean()) ** 2, rel=0.1)


def test_lower_is_better_turns_everything_round(tmp_path):
    rng, topic = np.random.default_rng(0), np.arange(300) % 3
    times = {"slow": rng.gamma(9, 20 + 10 * (topic == 2)), "quick": rng.gamma(9, 10, 300)}
    report = sy.evaluate_scores(times, higher_is_better=False, by=topic, rows_out=tmp_path / "rows.csv")
    assert report.result.verdict.startswith("“quick” clearly beats “slow”")
    assert [name for name, part in report.result.slices["slice"].items() if "slow" in part.weak] == ["2"]
    assert pl.read_csv(tmp_path / "rows.csv")["score"][0] == times["slow"].max()
    report.save(tmp_path / "report.json")
    assert str(sy.Report.load(tmp_path / "report.json")) == str(report)


def test_lacking_items_and_missing_scores():
    table = answers()
    lacking = table.filter((pl.col("system") == "new") | (pl.col("item") >= 4))
    with pytest.raises(sy.InputError, match="lacks 4 of the 150 items"):
        judged(lacking)
    blank = pl.DataFrame({"item": 9, "system": "new", "correct": None, "topic": 0}, schema=table.schema)
    with pytest.raises(sy.InputError, match=f"1 missing value, at position {len(table)}"):
        judged(pl.concat([table, blank]))
    dropped = judged(pl.concat([lacking, blank]), missing="drop").result
    rest = judged(table.filter(~pl.col("item").is_in([0, 1, 2, 3, 9]))).result
    assert (dropped.dropped, dropped.comparisons) == (5, rest.comparisons)


def test_a_slice_must_describe_the_item():
    table = answers()
    varying = table.group_by("item").agg(pl.col("correct").n_unique() > 1)["correct"].sum()
    with pytest.raises(sy.InputError, match=f"differs between the rows of {varying} items"):
        judged(table.with_columns(copy="correct"), by="copy")


def test_weights_frequencies_and_clusters():
    rng = np.random.default_rng(0)
    scores, counts = rng.integers(1, 6, 80), rng.integers(1, 4, 80)
    expanded = sy.evaluate_scores(np.repeat(scores, counts))["mean"]
    repeated = sy.evaluate_scores(scores, frequency=counts)["mean"]
    assert (repeated.low, repeated.high) == pytest.approx((expanded.low, expanded.high))
    weighted = sy.evaluate_scores(scores, weight=counts)["mean"]
    assert weighted.value == pytest.approx(np.average(scores, weights=counts))
    clustered = sy.evaluate_scores(np.repeat(scores, counts), cluster=np.repeat(np.arange(80), counts))[
        "mean"
    ]
    assert clustered.se == pytest.approx(weighted.se, rel=0.1)


def test_the_gate_on_passes_is_exact():
    checks = sy.evaluate_scores([1] * 45 + [0] * 5, require=["mean>=80%", "mean<=0.95"]).result.checks
    exact = stats.binomtest(45, 50).proportion_ci(0.9)
    assert [check.bound for check in checks] == pytest.approx(list(exact))
    assert [check.passed for check in checks] == [True, False]


@pytest.mark.parametrize(
    ("scores", "found"),
    [
        ([1] * 40, ["constant-scores"]),
        ([0, 1] * 20 + [-1], ["stray-scores"]),
        ([2, 3, 4, 5] * 10 + [-999], ["extreme-score"]),
        ([2, 3, 4, 5] * 10, []),
    ],
)
def test_findings(scores, found):
    assert codes(sy.evaluate_scores(scores)) == found


def test_a_drop_over_time_is_dated():
    days = np.arange("2026-01-01", "2026-07-01", dtype="M8[D]").repeat(10)
    passed = np.random.default_rng(0).random(len(days)) < np.where(days < np.datetime64("2026-05"), 0.8, 0.6)
    report = sy.evaluate_scores("passed", data={"passed": passed, "day": days}, time="day", period="month")
    assert [(found.code, found.details["since"]) for found in report.result.findings] == [
        ("performance-drop", "2026-05")
    ]
    assert report.result.time.column == "day"
    assert "truth" not in str(report)


def test_a_weak_spot_is_found():
    rng = np.random.default_rng(0)
    table = {"length": rng.random(3000), "noise": rng.random(3000)}
    table["error"] = rng.random(3000) < np.where(table["length"] > 0.8, 0.6, 0.2)
    spot = sy.evaluate_scores("error", data=table, higher_is_better=False, explore=True).result.weak_spots[0]
    assert (spot.where[0].column, spot.where[0].value) == ("length", pytest.approx(0.8, abs=0.05))


def test_batches_saved_or_not_give_the_same_figures(tmp_path):
    table = answers()
    options = {"score": "correct", "task": "scores", "model": "system", "on": "item", "by": "topic"}
    first, second = (
        sy.summarize(None, data=table.filter(part), **options)
        for part in (pl.col("item") < 50, pl.col("item") >= 50)
    )
    first.save(tmp_path / "first.summary")
    added = (sy.Summary.load(tmp_path / "first.summary") + second).report(higher_is_better=False).result
    whole = judged(table, by="topic", higher_is_better=False).result
    for name, model in whole.models.items():
        assert added.models[name].distribution == model.distribution
        assert added.models[name].metrics["mean"].low == pytest.approx(model.metrics["mean"].low)
        ours, theirs = (each.slices["topic"]["1"].models[name].metrics["mean"] for each in (added, whole))
        assert ours.high == pytest.approx(theirs.high)


def test_a_file_past_the_memory_is_streamed(tmp_path):
    table = answers(items=3000)
    table.write_csv(tmp_path / "all.csv")
    streamed = sy.evaluate_scores("correct", data=tmp_path / "all.csv", by="topic", memory="20kB")["mean"]
    assert streamed.low == pytest.approx(sy.evaluate_scores(table["correct"])["mean"].low)


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("counts", [(1, 1), (3, 5)])
def test_every_form_of_the_report(tmp_path, lang, counts):
    report = judged(answers(counts), by="topic", fairness="topic", require="mean>=0.5", lang=lang)
    for suffix in ("html", "md", "csv", "json"):
        report.save(tmp_path / f"report.{suffix}")
    title = {"en": "Spread of scores", "zh": "得分分布"}[lang]
    assert title in (tmp_path / "report.html").read_text("utf-8")
    assert report.plot("score_distribution").get_title() == title
    assert [label.get_text() for label in report.plot("means").get_yticklabels()] == ["new", "old"]
    assert sy.Report.load(tmp_path / "report.json").to_dict() == report.to_dict()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"score": ["yes", "no"]}, "It must hold numbers"),
        ({"score": [1.0, np.inf]}, "infinite value"),
        ({"score": []}, "has no rows"),
        ({"threshold": 0.5}, "`threshold=` has no meaning"),
        ({"positive": 1}, "no `positive=`"),
        ({"pred": [0, 1]}, "no `pred=`"),
        ({"bins": 100}, "ranks nothing"),
        ({"model": ["a", "b"]}, "needs `on=`"),
        ({"higher_is_better": "no"}, "True or False"),
        ({"metrics": "accuracy"}, "does not apply"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(sy.InputError, match=message):
        sy.evaluate_scores(**{"score": [0, 1]} | options)


def test_other_tasks_refuse_a_direction():
    with pytest.raises(sy.InputError, match="for scores that have no truth"):
        sy.evaluate([0, 1], score=[0.2, 0.7], higher_is_better=False)


def test_the_command_reads_nested_lines_and_suggests_its_flags(tmp_path, command):
    table, path = answers(), tmp_path / "samples.jsonl"
    table.select("system", "correct", doc=pl.struct(id="item", subject="topic")).write_ndjson(path)
    flags = ["--score", "correct", "--model", "system", "--on", "doc.id", "--by", "doc.subject"]
    for name in ("report", "scores"):
        assert f"steelyard scores {path} {' '.join(flags)}" in command(name, path).out
    printed = command("scores", path, *flags, "--lower-is-better", "--json").json
    expected = json.loads(judged(table, higher_is_better=False).to_json())
    assert (printed["models"], printed["comparisons"]) == (expected["models"], expected["comparisons"])
    assert command("scores", path, *flags, "--require", "mean>=0.9").code == 1
