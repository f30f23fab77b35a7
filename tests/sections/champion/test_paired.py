"""A champion among the models is compared with each challenger on the same rows."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

import steelyard as sy

pytestmark = pytest.mark.filterwarnings("error")


def judged(data, require=None, models=("old", "better"), **options):
    return sy.evaluate("y", score=list(models), data=data, champion="old", require=require, **options)


def outcomes(report):
    return [check.passed for check in report.result.checks]


def delong(truth, first, second):
    """The difference of two AUCs and its standard error, from every pair of rows."""
    wins = [(score[truth == 1, None] > score[truth == 0]).astype(float) for score in (first, second)]
    lead = wins[0] - wins[1]
    return lead.mean(), sum(lead.mean(axis).var(ddof=1) / lead.shape[1 - axis] for axis in (0, 1)) ** 0.5


@pytest.mark.parametrize("models", [("old", "worse"), ("worse", "old")])
def test_the_margin_is_judged_on_delongs_one_sided_bound(week, models):
    """Rules against the champion take four fifths of the risk, so the bound is at 96%."""
    data = week()
    difference, se = delong(data["y"], data["worse"], data["old"])
    bound = difference - norm.ppf(0.96) * se
    report = judged(data, [f"roc_auc>=champion{bound + step:+f}" for step in (-0.001, 0.001)], models)
    assert outcomes(report) == [True, False]
    check = report.result.checks[0]
    assert (check.model, check.value) == ("worse", pytest.approx(difference))
    assert check.bound == pytest.approx(bound, abs=0.05 * se)


@pytest.mark.parametrize(
    "rule",
    [
        "roc_auc>=champion-0.01",
        " auc ≥ Champion − .01 ",
        "roc_auc >= champion - 1e-2",
        "roc_auc>champion-0.01",
    ],
)
def test_a_rule_may_be_spelled_in_many_ways(week, rule):
    (check,) = judged(week(), rule).result.checks
    assert (check.metric, check.target, check.versus, check.passed) == ("roc_auc", -0.01, "champion", True)


def test_a_rule_can_ask_for_a_gain_or_be_about_a_loss(week):
    rules = ["roc_auc>=champion", "roc_auc>=champion+0.2", "log_loss<=champion", "log_loss<=champion+2"]
    assert outcomes(judged(week(), rules)) == [True, False, True, True]
    assert outcomes(judged(week(), rules, ("old", "worse"))) == [False, False, False, True]


def test_gini_is_judged_as_twice_the_auc(week):
    gini, auc = judged(week(), ["gini>=champion-0.02", "roc_auc>=champion-0.01"]).result.checks
    assert (gini.value, gini.bound) == pytest.approx((2 * auc.value, 2 * auc.bound))


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("roc_auc<=champion+0.01", "wrong direction.*roc_auc>=champion-0.01"),
        ("brier>=champion-0.01", r"wrong direction.*brier<=champion\+0.01"),
        ("roc_auc>=champion-1", "whole range"),
        ("roc_auc>=champion-1%", "percentage"),
        ("roc_auc>=champion*0.9", "no requirement"),
        ("no_drop()", "no requirement"),
        ("no_drop(selection_rate)", "Neither direction"),
        ("no_drop(dropped)", "cannot set 'dropped'"),
        ("no_drop(calibration_error)", "no paired test"),
        ("no_drop(rmse)", "does not apply"),
    ],
)
def test_a_rule_that_cannot_be_meant_is_refused(week, rule, message):
    with pytest.raises(sy.InputError, match=message):
        judged(week(count=200), rule)


@pytest.mark.parametrize(
    ("champion", "score", "message"),
    [
        (None, "old", "in `champion=`"),
        ("olde", ["old", "better"], "neither a saved report nor one of the models"),
        ("old", ["old"], "only model"),
        ("absent.json", "old", "Cannot read 'absent.json'"),
        (0.5, "old", "takes a model's name"),
    ],
)
def test_a_champion_that_is_not_there_is_refused(week, champion, score, message):
    with pytest.raises(sy.InputError, match=message):
        sy.evaluate("y", score=score, data=week(count=200), champion=champion, require="no_drop(roc_auc)")


def test_the_champion_is_not_gated_and_need_not_have_a_rules_metric(week):
    data = week()
    # Scores that are no probabilities have no log loss.
    rules = ["log_loss<=0.6", "roc_auc>=0.85", "no_drop(roc_auc)"]
    report = judged(data | {"old": 10 * data["worse"]}, rules)
    assert report.result.models["old"].metrics["roc_auc"].value < 0.85
    assert [(check.model, check.passed) for check in report.result.checks] == [("better", True)] * 3


def test_no_drop_fails_only_a_fall_beyond_chance(week):
    data = week()
    data["near"] = np.clip(data["old"] + 0.01 * np.random.default_rng(2).normal(size=2000), 0, 1)
    report = judged(data, "no_drop(roc_auc)", ("old", "better", "near", "worse"))
    assert outcomes(report) == [True, True, False]
    assert report.result.checks[1].value < 0


@pytest.mark.parametrize("rows", [6, 2000])
def test_identical_predictions_pass(week, rows):
    data = week(count=rows, positives=0.5)
    keys = ["roc_auc", "recall", "f1"]
    rules = [
        *(f"{key}>=champion" for key in keys),
        *(f"no_drop({key})" for key in keys),
        "brier<=champion+1e-6",
    ]
    report = judged(data | {"better": data["old"].copy()}, rules)
    assert report.passed
    assert "makes the same predictions as the champion" in report.result.verdict
    assert not judged(data | {"better": data["old"]}, "roc_auc>=champion+0.001").passed


def test_equal_counts_or_equal_scores_are_not_identical_predictions(week):
    truth, old, new = np.ones(100, int), np.arange(100) >= 10, np.arange(100) < 90
    swapped = sy.evaluate(
        truth, pred={"old": old, "new": new}, champion="old", require="recall>=champion-0.01"
    )
    assert not swapped.passed
    data = week()
    recut = judged(data | {"better": data["old"]}, "no_drop(recall)", threshold={"old": 0.5, "better": 0.8})
    assert not recut.passed


def test_a_metric_without_a_value_or_on_few_rows_fails():
    def doubt(truth, old, new, rule):
        (check,) = sy.evaluate(
            truth, pred={"old": old, "new": new}, champion="old", require=rule
        ).result.checks
        return check.passed, check.doubt

    assert doubt([0, 1] * 50, [0, 1] * 50, [0] * 100, "no_drop(precision)") == (False, "undefined")
    assert doubt([0, 1] * 2, [0, 1] * 2, [1, 0] * 2, "no_drop(accuracy)") == (False, "few-rows")
    assert doubt([1] * 100, [1] * 100, [1] * 99 + [0], "no_drop(precision)") == (False, "one-class")


def test_a_tuned_challenger_is_judged_on_what_new_rows_should_show(week):
    report = judged(
        week(count=150), "f1>=champion-0.1", threshold={"old": 0.5, "better": sy.Goal(maximize="f1")}
    )
    old, new = report.result.models.values()
    assert new.threshold.expected["f1"].value < new.metrics["f1"].value
    expected = new.threshold.expected["f1"].value - old.metrics["f1"].value
    assert report.result.checks[0].value == pytest.approx(expected)


def test_a_bound_stays_within_what_a_change_can_be():
    truth, old = np.arange(40) < 2, np.arange(40) == 5
    rules = ["no_drop(recall)", "no_drop(accuracy)", "no_drop(f1)"]
    report = sy.evaluate(truth, pred={"old": old, "new": truth}, champion="old", require=rules)
    assert max(check.bound for check in report.result.checks) == 1


def test_clusters_widen_the_bound(week):
    data = {name: np.repeat(column, 10) for name, column in week(count=200).items()}
    alone, clustered = (
        judged(data, "roc_auc>=champion", cluster=cluster).result.checks[0]
        for cluster in (None, np.arange(2000) // 10)
    )
    assert clustered.value - clustered.bound > 2.5 * (alone.value - alone.bound)


def tasks():
    """For each task, the arguments and by hand each row's error of the champion and of the challenger."""
    rng = np.random.default_rng(0)
    two, three, numbers = rng.integers(0, 2, 300), rng.integers(0, 3, 300), rng.normal(size=300)
    scores, tables, marks = rng.random((2, 300)), rng.dirichlet([1, 1, 1], (2, 300)), rng.random((3, 300, 4))
    guesses, labelled = rng.normal(size=(2, 300)), marks[2] > 0.5
    forecasts = [{0.1: guess - 1, 0.9: guess + 1} for guess in guesses]

    def pinball(forecast):
        return sum(
            np.maximum(at * (numbers - each), (at - 1) * (numbers - each)) for at, each in forecast.items()
        )

    cases = {
        "binary": (two, "score", scores, {"threshold": 0.4}, (scores >= 0.4) != two),
        "multiclass": (three, "proba", tables, {}, tables.argmax(2) != three),
        "multilabel": (
            labelled,
            "score",
            marks[:2],
            {"task": "multilabel"},
            ((marks[:2] >= 0.5) != labelled).sum(2),
        ),
        "regression": (numbers, "pred", guesses, {}, abs(guesses - numbers)),
        "forecast": (numbers, "quantiles", forecasts, {}, list(map(pinball, forecasts))),
        "scores": (None, "score", scores.round(), {"task": "scores"}, -scores.round()),
        "latencies": (None, "score", scores, {"task": "scores", "higher_is_better": False}, scores),
    }
    return [
        pytest.param(
            truth, {kind: dict(zip(["old", "new"], outputs, strict=True)), **options}, *errors, id=name
        )
        for name, (truth, kind, outputs, options, errors) in cases.items()
    ]


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(("truth", "arguments", "old", "new"), tasks())
def test_the_rows_mended_and_broken_are_those_of_the_data(truth, arguments, old, new, batched):
    frequency, arguments = 1 + np.arange(300) % 3, dict(arguments)
    options = {key: arguments.pop(key) for key in ("threshold", "higher_is_better") if key in arguments}
    if batched:
        report = sy.summarize(truth, frequency=frequency, **arguments).report(champion="old", **options)
    else:
        report = sy.evaluate(truth, frequency=frequency, champion="old", **arguments, **options)
    counts = report.result.champion.by_row["new"]
    mended, broken = frequency[new < old].sum(), frequency[new > old].sum()
    assert (counts.mended, counts.broken) == (mended, broken)
    assert f" {mended} rows" in report.result.verdict
    assert f" {broken}" in report.result.verdict
    assert sy.Report.from_dict(report.to_dict()).result.champion == report.result.champion


def test_scores_without_a_threshold_mend_no_rows(week):
    data = week()
    report = judged(data | {name: 10 * data[name] for name in ("old", "better")})
    assert report.result.champion.by_row["better"].mended is None
    assert "Mended" not in report.to_markdown()


@pytest.mark.parametrize(
    ("name", "opening"),
    [("better", "“better” is clearly better than"), ("worse", "“worse” is clearly worse than")],
)
def test_the_verdict_leads_with_the_change(week, name, opening):
    data = week()
    positive = data["y"] == 1
    new, old = (np.mean(data[each][positive, None] > data[each][~positive]) for each in (name, "old"))
    report = judged(data, "f1>=champion-0.5", ("old", name))
    assert report.verdict.startswith(
        f"{opening} the champion “old” on the main measure: {new:.3f} against {old:.3f}."
    )
    assert f"现行模型“old”：{new:.3f} 对 {old:.3f}" in report.in_language("zh").verdict.splitlines()[0]


def test_the_headline_says_where_lower_is_better():
    truth, errors = np.random.default_rng(0).normal(size=(2, 400))
    preds = {"old": truth + 3 * errors, "new": truth + 2 * errors}
    verdict = sy.evaluate(truth, pred=preds, champion="old", metrics="mae").verdict
    size = abs(errors).mean()
    assert f"{2 * size:.3f} against {3 * size:.3f}, where lower is better." in verdict.splitlines()[0]


def test_a_rule_holds_against_the_champion_in_each_slice(week):
    data = week()
    data["better"] = np.where(data["region"] == "north", data["worse"], data["old"])
    north, south = judged(data, "roc_auc>=champion in each region", by="region").result.checks
    alone = judged({key: each[data["region"] == "north"] for key, each in data.items()}, "roc_auc>=champion")
    assert (north.group, north.passed, south.passed) == ("north", False, True)
    assert north.bound == pytest.approx(alone.result.checks[0].bound)


def test_batches_saved_summaries_and_the_command_give_the_same_checks(week, command, tmp_path):
    data, rules = week(), ["f1>=champion-0.01", "no_drop(brier) in each region"]
    wanted = judged(data, rules, ("old", "worse"), by="region").result
    frame = pl.DataFrame(data)
    total = sum(
        sy.summarize("y", score=["old", "worse"], by="region", data=part) for part in frame.iter_slices(700)
    )
    total.save(tmp_path / "rows.summary")
    frame.write_parquet(tmp_path / "rows.parquet")
    ran = command(
        "report", tmp_path / "rows.parquet", "--truth", "y", "--score", "old", "--score", "worse",
        "--by", "region", "--champion", "old", "--require", rules[0], "--require", rules[1],
        "-o", tmp_path / "report.json", "--memory", "100kB",
    )  # fmt: skip
    assert ran.code == 1
    reports = [
        each.report(champion="old", require=rules)
        for each in (total, sy.Summary.load(tmp_path / "rows.summary"))
    ]
    for report in (*reports, sy.Report.load(tmp_path / "report.json")):
        assert [check.bound for check in report.result.checks] == pytest.approx(
            [each.bound for each in wanted.checks]
        )
        assert report.result.champion.by_row == wanted.champion.by_row


def test_a_summary_that_kept_no_rows_is_gated_only_against_a_saved_report(week):
    total = sy.summarize("y", score=["old", "worse"], data=week(), bins=256)
    with pytest.raises(sy.InputError, match="not kept together"):
        total.report(champion="old", require="no_drop(roc_auc)")
    last = sy.evaluate("y", score="old", data=week(1))
    assert outcomes(total.report(champion=last, require="no_drop(roc_auc)")) == [True, False]


def test_all_the_slices_share_their_passes_over_large_data(week, tmp_path, monkeypatch):
    from steelyard.inference.influence import passes

    def passes_over(slices):
        pl.DataFrame(week() | {"region": np.arange(2000) % slices}).write_parquet(
            path := tmp_path / f"{slices}.parquet"
        )
        begun.clear()
        judged(path, "no_drop(roc_auc) in each region", by="region", categorical="region", memory="100kB")
        return len(begun)

    begun, lower = [], passes._lower_rankings
    monkeypatch.setattr(passes, "_lower_rankings", lambda *given: begun.append(lower(*given)))
    assert 0 < passes_over(2) == passes_over(8)


@pytest.mark.parametrize("kind", ["mean", "count", "function"])
def test_a_metric_of_ones_own_is_judged_as_its_built_in_twin(week, kind):
    own = {
        "mean": sy.MeanMetric("mine", lambda truth, pred: truth == pred, higher_is_better=True),
        "count": sy.CountMetric("mine", lambda tp, fp, fn, tn: (tp + tn) / (tp + fp + fn + tn)),
        "function": sy.FunctionMetric("mine", lambda truth, pred: np.mean(truth == pred)),
    }[kind]
    mine, twin = judged(week(), ["mine>=champion", "accuracy>=champion"], metrics=own).result.checks
    assert mine.value == pytest.approx(twin.value)
    assert mine.value - mine.bound == pytest.approx(twin.value - twin.bound, rel=0.15)


def test_scored_answers_follow_their_own_direction():
    old = np.random.default_rng(0).gamma(2, size=300)
    scores = {"old": old, "new": 1.5 * old}
    assert sy.evaluate_scores(scores, champion="old", require=["no_drop(mean)", "mean>=champion"]).passed
    assert not sy.evaluate_scores(
        scores, champion="old", require="no_drop(mean)", higher_is_better=False
    ).passed
    with pytest.raises(sy.InputError, match="wrong direction"):
        sy.evaluate_scores(scores, champion="old", require="mean>=champion-1", higher_is_better=False)


def test_under_cross_validation_the_bound_is_that_of_the_corrected_test(week):
    pytest.importorskip("sklearn")
    from sklearn.linear_model import LogisticRegression
    from sklearn.tree import DecisionTreeClassifier

    data = week(count=400)
    models = {"old": DecisionTreeClassifier(random_state=0), "new": LogisticRegression()}
    features = np.c_[data["old"], data["worse"]]
    result = sy.evaluate_model(
        models, features, data["y"], cv=5, champion="old", require="roc_auc>=champion"
    ).result
    (check,), test = result.checks, result.comparisons[0]
    assert (check.passed, test.method, check.value) == (True, "corrected-t", pytest.approx(-test.difference))
    assert check.value - check.bound == pytest.approx(0.893 * (test.high - test.difference), rel=0.01)
