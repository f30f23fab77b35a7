import csv
import json
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import binomtest

import steelyard as sy
from steelyard.render.page.outline import findings
from tests.fixtures.wording import details

RATES = ["selection_rate_gap", "selection_rate_ratio", "recall_gap", "fpr_gap", "precision_gap"]


@pytest.fixture(scope="module")
def loans():
    """Group "b" is scored higher, and "tiny" is too small to show anything."""
    rng = np.random.default_rng(0)
    group = rng.permutation(np.repeat(["a", "b", "c", "tiny"], [2000, 1200, 788, 12]))
    truth = (rng.random(4000) < 0.3).astype(int)
    score = 1 / (1 + np.exp(1.5 - 2 * truth - rng.normal(size=4000) - 0.7 * (group == "b")))
    value = rng.normal(50, 10, 4000)
    return pd.DataFrame(
        {
            "y": truth, "p": score, "group": group, "sex": rng.choice(["F", "M"], 4000), "value": value,
            "guess": value - rng.normal(size=4000) - (group == "b"), "count": rng.integers(1, 4, 4000),
        }
    )  # fmt: skip


def report_on(loans, **options):
    return sy.evaluate("y", score="p", data=loans, **{"fairness": "group"} | options)


def gaps_of(report, column="group"):
    (gaps,) = report.result.fairness[column].models.values()
    return gaps


def as_numbers(report):
    return {
        (title, column.reference, group, key, end): getattr(gap, end)
        for title, column in report.result.fairness.items()
        for group, gaps in gaps_of(report, title).items()
        for key, gap in gaps.items()
        for end in ("value", "low", "high")
    }


def test_each_gap_is_the_group_less_the_largest_with_newcombes_interval(loans):
    column = report_on(loans).to_dict()["fairness"]["group"]
    assert column["reference"] == "a"
    assert {group: list(gaps) for group, gaps in column["models"]["p"].items()} == dict.fromkeys(
        ["b", "c", "tiny"], RATES
    )

    def wilson(group, key):
        rows = loans[loans.group == group]
        flagged, truth = rows.p >= 0.5, rows.y == 1
        hits = {"selection_rate": flagged, "recall": flagged[truth], "fpr": flagged[~truth]}
        hits = hits.get(key, truth[flagged])
        return hits.mean(), *binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")

    for group, gaps in column["models"]["p"].items():
        for key in ("selection_rate", "recall", "fpr", "precision"):
            (own, low, high), (other, other_low, other_high) = wilson(group, key), wilson("a", key)
            gap = gaps[f"{key}_gap"]
            assert gap["value"] == pytest.approx(own - other)
            assert gap["low"] == pytest.approx(own - other - np.hypot(own - low, other_high - other))
            assert gap["high"] == pytest.approx(own - other + np.hypot(high - own, other - other_low))
        times = wilson(group, "selection_rate")[0] / wilson("a", "selection_rate")[0]
        assert gaps["selection_rate_ratio"]["value"] == pytest.approx(times)


def test_only_the_group_that_differs_is_named_and_nothing_becomes_a_slice(loans):
    report = report_on(loans)
    (finding,) = (found for found in report.findings if found.code == "group-gap")
    assert finding.details["groups"] == ["b"]
    rates = (loans.p >= 0.5).groupby(loans.group).mean()
    assert f"{rates['b']:.1%} for “group = b”, {rates['b'] / rates['a']:.2f} times the {rates['a']:.1%}" in (
        details(report)
    )
    assert f"flags {rates['b']:.1%} of “group = b”, against {rates['a']:.1%} of “a”." in report.verdict
    assert report.result.slices == {}
    assert list(report_on(loans, by="group").result.slices) == ["group"]


def test_a_report_says_what_a_small_group_cannot_show(loans):
    report = report_on(loans[loans.group != "b"])
    tiny = gaps_of(report)["tiny"]
    widest = max(max(-gap.low, gap.high) for key, gap in tiny.items() if key.endswith("_gap"))
    assert re.search(
        f"cannot rule out a gap of {widest:.3f} in [a-z ]+ for “tiny” \\(12 rows", details(report)
    )
    assert "group-gap" not in [found.code for found in report.findings]


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("column", ["group", "sex"])
def test_a_report_never_calls_a_model_fair_or_unfair(loans, column, lang):
    noisy = loans.assign(p=(loans.p + np.random.default_rng(0).random(len(loans))) / 2)
    report = report_on(noisy, fairness=column, lang=lang)
    assert 0.7 < report["roc_auc"].low < 0.8  # Without groups, this ranking is graded "fair".
    assert not re.search(r"\b(un)?fair|biased|discriminat|公平|歧视|偏见", str(report), re.I)


def test_a_regression_has_gaps_in_error_and_bias(loans):
    report = sy.evaluate("value", pred="guess", data=loans, fairness="group", require="bias_gap<=0.5")
    residual = (loans.value - loans.guess).groupby(loans.group)
    expected = {
        "mae_gap": residual.agg(lambda each: each.abs().mean()),
        "rmse_gap": residual.agg(lambda each: (each**2).mean() ** 0.5),
        "mean_residual_gap": residual.mean(),
    }
    found = {key: gap.value for key, gap in gaps_of(report)["b"].items()}
    assert found == pytest.approx({key: each["b"] - each["a"] for key, each in expected.items()})
    assert report.result.fairness["group"].clear["guess"] == {"b": list(expected)}
    assert not report.passed


def test_several_classes_have_gaps_in_accuracy_and_its_averages(loans):
    truth, pred = (np.digitize(loans[name], [45, 55]) for name in ("value", "guess"))
    gaps = gaps_of(sy.evaluate(truth, pred=pred, fairness=loans.group))["b"]
    assert list(gaps) == ["accuracy_gap", "balanced_accuracy_gap", "f1_macro_gap"]
    right = pd.Series(truth == pred).groupby(loans.group).mean()
    assert gaps["accuracy_gap"].value == pytest.approx(right["b"] - right["a"])


@pytest.mark.parametrize("options", [{}, {"weight": "value"}, {"prevalence": 0.1}, {"cluster": "count"}])
def test_every_named_metric_has_the_gap_between_its_slices(loans, options):
    own = [
        sy.MeanMetric("miss", lambda truth, score: abs(truth - score), higher_is_better=False, reads="score"),
        sy.CountMetric("gmean", lambda tp, fp, fn, tn: (tp / (tp + fn) * tn / (tn + fp)) ** 0.5),
        sy.FunctionMetric(
            "flagged", lambda _, pred, sample_weight=None: np.average(pred, weights=sample_weight)
        ),
    ]
    report = report_on(loans, by="group", metrics=["roc_auc", "precision", *own], replicates=40, **options)
    slices = {name: part.models["p"].metrics for name, part in report.result.slices["group"].items()}
    for key, estimate in slices["b"].items():
        gap = gaps_of(report)["b"][f"{key}_gap"]
        assert gap.value == pytest.approx(estimate.value - slices["a"][key].value)
        assert gap.low < gap.value < gap.high


def test_scores_without_a_threshold_are_compared_by_their_ranking(loans):
    report = report_on(loans.assign(p=loans.p * 900))
    assert list(gaps_of(report)["b"]) == ["roc_auc_gap"]
    with pytest.raises(sy.InputError, match="threshold"):
        report_on(loans.assign(p=loans.p * 900), require="fpr_gap<=0.05")


def test_frequencies_equal_their_rows(loans):
    expanded = report_on(loans.loc[loans.index.repeat(loans["count"])])
    assert as_numbers(report_on(loans, frequency="count")) == pytest.approx(as_numbers(expanded))


def test_clusters_that_set_the_groups_against_each_other_widen_the_gap():
    first_wins = np.random.default_rng(0).random(2000) < 0.5
    pred, group = np.r_[first_wins, ~first_wins], np.repeat(["a", "b"], 2000)
    report = sy.evaluate(np.arange(4000) % 2, pred=pred, fairness=group, cluster=np.tile(np.arange(2000), 2))
    by_vacancy = 1 - 2.0 * first_wins
    assert gaps_of(report)["b"]["selection_rate_gap"].se == pytest.approx(
        by_vacancy.std() / 2000**0.5, rel=0.05
    )


@pytest.mark.parametrize(
    "fairness",
    [{("group", "sex"): ("c", "M")}, {"group*sex": "c*M"}, {"group*sex": ("c", "M")}, {"group*sex": "c × M"}],
)
def test_crossed_groups_equal_one_column_of_their_combinations(loans, fairness):
    joined = loans.assign(both=loans.group + " × " + loans.sex)
    expected = gaps_of(report_on(joined, fairness={"both": "c × M"}), "both")
    assert repr(gaps_of(report_on(loans, fairness=fairness), "group*sex")) == repr(expected)


def test_groups_can_be_given_without_a_table(loans):
    truth, score, group = loans.y.to_numpy(), {"p": loans.p.to_numpy()}, loans.group.tolist()
    largest = as_numbers(report_on(loans))
    for fairness in (group, loans.group, {"group": group}, loans[["group"]]):
        assert as_numbers(sy.evaluate(truth, score=score, fairness=fairness)) == largest
    named = sy.evaluate(truth, score=score, by={"group": group}, fairness={"group": "B"})
    assert as_numbers(named) == as_numbers(report_on(loans, fairness={"group": "b"}))


def test_every_format_says_once_what_two_models_have_alike(loans):
    frame = loans.assign(q=loans.p * 0.95, r=loans.p / 2 + 0.5 * (loans.group == "c"))
    report = sy.evaluate("y", score=["p", "q", "r"], data=frame, fairness="group", metrics="brier")
    assert [found.model for found in report.findings if found.code == "group-gap"] == ["p", "q", "r"]
    printed = " ".join(report.to_text(full=True).split())
    assert printed.count("[group-gap]") == 2
    assert report.to_markdown().count("differs from") == 2
    on_page = findings(report.result, "en")
    assert [code for code, _ in on_page.in_view + on_page.folded].count("group-gap") == 2
    for name in "pq":
        flagged = (frame[name] >= 0.5).groupby(frame.group).mean()
        assert re.search(rf"“group = b” differs [^!]*\+{flagged.b - flagged.a:.3f} for “{name}”", printed)


def test_missing_values_are_a_group_but_never_the_default_reference(loans):
    report = report_on(loans.assign(group=loans.group.where(loans.group != "a")))
    assert report.result.fairness["group"].reference == "b"
    assert "(missing)" in gaps_of(report)


@pytest.mark.parametrize("reference", ["a", "b"])
def test_the_gate_judges_the_size_of_every_groups_gap(loans, reference):
    options = {"fairness": {"group": reference}}
    large = loans[loans.group != "tiny"]
    size = abs(gaps_of(report_on(large, **options))["b" if reference == "a" else "a"]["fpr_gap"].value)
    (check,) = report_on(large, require=f"fpr_gap<={size + 0.01:.4f}", **options).result.checks
    assert not check.passed
    assert size + 0.01 < check.bound < size + 0.05
    assert report_on(large, require=f"fpr_gap<={size + 0.05:.4f}", **options).passed


def test_a_group_too_small_to_judge_fails_the_gate_by_name(loans):
    alike = loans[loans.group != "b"]
    assert report_on(alike[alike.group != "tiny"], require="fpr_gap<=0.05").passed
    report = report_on(alike, require="fpr_gap<=0.05")
    assert not report.passed
    assert "“group = tiny”" in report.verdict
    assert not report_on(alike[(alike.group != "tiny") | (alike.y == 1)], require="fpr_gap<=0.99").passed


def test_the_gate_judges_the_ratio_from_the_side_that_is_asked(loans):
    large = loans[loans.group != "tiny"]
    assert report_on(large, require="selection_rate_ratio>=0.8").passed
    assert not report_on(large, require="selection_rate_ratio<=1.25").passed
    assert not report_on(large, require="selection_rate_ratio>=0.8", fairness={"group": "b"}).passed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fairness": {"group": "z"}}, "groups of 'group' are 'a', 'b'"),
        ({"fairness": "nation"}, "nation"),
        ({"fairness": np.arange(3)}, "fairness 'group' has 3"),
        ({"fairness": True}, "takes the column"),
        ({"fairness": ["same"] * 4000}, "has only 'same'"),
        ({"fairness": None, "require": "fpr_gap<=0.05"}, "Name them in `fairness=`"),
        ({"require": "fpr_gap>=-0.05"}, "size"),
        ({"require": "fpr_gap<=5"}, "out of its range"),
        ({"require": "recall_ratio>=0.8"}, "selection_rate_ratio"),
        ({"require": "nonsense_gap<=0.1"}, "nonsense"),
    ],
)
def test_bad_input_is_refused_with_its_mend(loans, options, message):
    with pytest.raises(sy.InputError, match=message):
        report_on(loans, **options)


CROSSED = {"group": "c", ("group", "sex"): None}


def test_batches_and_saved_summaries_give_the_same_gaps(loans, tmp_path):
    def batch(rows, fairness=CROSSED):
        return sy.summarize("y", score="p", data=rows, fairness=fairness)

    batch(loans[loans.group == "a"]).save(tmp_path / "a.summary")
    total = sy.Summary.load(tmp_path / "a.summary") + batch(loans[loans.group != "a"])
    whole, report = (
        make(require="fpr_gap<=0.1")
        for make in (total.report, lambda **more: report_on(loans, fairness=CROSSED, **more))
    )
    assert as_numbers(report) == pytest.approx(as_numbers(whole), nan_ok=True)
    assert report.verdict == whole.verdict
    with pytest.raises(sy.InputError, match="`fairness=`"):
        total + batch(loans, CROSSED | {"group": "a"})


def assert_same_gaps(loans, data, **options):
    expected = as_numbers(report_on(loans, fairness=CROSSED))
    assert as_numbers(report_on(data, fairness=CROSSED, **options)) == pytest.approx(expected, nan_ok=True)


def test_a_streamed_file_and_bins_give_the_same_gaps(loans, tmp_path):
    many = pd.concat([loans] * 10)
    many.to_parquet(tmp_path / "loans.parquet")
    assert_same_gaps(many, tmp_path / "loans.parquet", memory="1MB")
    assert_same_gaps(loans, loans, bins=100, threshold=0.5)
    assert_same_gaps(loans, pl.from_pandas(loans).lazy())


@pytest.mark.dask
def test_dask_gives_the_same_gaps(loans):
    assert_same_gaps(loans, pytest.importorskip("dask.dataframe").from_pandas(loans, npartitions=3))


def test_a_saved_report_reopens_with_its_tables_plot_and_page(loans, tmp_path):
    report = sy.evaluate(
        "y", score={"p": "p", "q": "value"}, data=loans, fairness=CROSSED, require="roc_auc_gap<=0.1"
    )
    for ending in ("json", "csv"):
        report.save(tmp_path / f"report.{ending}")
    reopened = sy.Report.load(tmp_path / "report.json")
    assert str(reopened) == str(report)
    assert "b" in [label.get_text().split(" = ")[-1] for label in reopened.plot("fairness").get_yticklabels()]
    with (tmp_path / "report.csv").open(encoding="utf-8-sig") as file:
        lines = {(line["model"], line["slice"], line["metric"]): line for line in csv.DictReader(file)}
    gap = report.result.fairness["group"].models["p"]["b"]["fpr_gap"]
    assert float(lines["p", "b", "fpr_gap"]["low"]) == gap.low


@pytest.mark.parametrize("part", ["rows", "models", "values", "clear"])
def test_a_report_that_lacks_a_part_is_refused(loans, tmp_path, part):
    data = report_on(loans).to_dict()
    data["fairness"]["group"][part] = {}
    (tmp_path / "report.json").write_text(json.dumps(data))
    with pytest.raises(sy.InputError, match="damaged"):
        sy.Report.load(tmp_path / "report.json")


def test_cross_validation_keeps_the_gaps_and_the_gate(loans):
    from sklearn.linear_model import LogisticRegression

    options = {"data": loans, "fairness": "group", "require": "fpr_gap<=0.05"}
    report = sy.evaluate_model(LogisticRegression(), loans[["p"]], loans.y, cv=3, **options)
    assert gaps_of(report)["b"]["fpr_gap"].low > 0
    assert not report.passed


def test_a_gap_in_a_ranking_is_withdrawn_where_the_folds_cannot_be_pooled(loans):
    from sklearn.dummy import DummyClassifier

    # Each fold's scores are its training rows' share of positives, which runs against its own share.
    folds = np.argsort(loans.y + np.random.default_rng(0).normal(size=len(loans))).to_numpy().reshape(2, -1)
    options = {"data": loans, "fairness": "group", "require": "roc_auc_gap<=0.9"}
    report = sy.evaluate_model(DummyClassifier(), loans[["p"]], loans.y, cv=[folds, folds[::-1]], **options)
    assert np.isnan(gaps_of(report)["b"]["roc_auc_gap"].value)
    assert not report.passed


def test_the_command_reproduces_propublicas_table(shared_data, command):
    ran = command(
        "report", shared_data / "compas.csv", "--truth", "reoffended", "--score", "decile_score",
        "--threshold", 5, "--fairness", "race=Caucasian", "--fairness", "race*sex=Caucasian*Male",
        "--metrics", "roc_auc,fnr", "--json",
    )  # fmt: skip
    race = ran.json["fairness"]["race"]
    rates = {
        group: [round(100 * own[key]["value"], 2) for key in ("fpr", "fnr")]
        for group, own in race["values"]["decile_score"].items()
    }
    assert (rates["African-American"], rates["Caucasian"]) == ([44.85, 27.99], [23.45, 47.72])
    gap = race["models"]["decile_score"]["African-American"]["fpr_gap"]
    assert gap["value"] == pytest.approx(805 / 1795 - 349 / 1488)
    assert ran.json["fairness"]["race*sex"]["reference"] == "Caucasian × Male"


def test_an_empty_list_names_no_columns(loans):
    plain = sy.evaluate("y", score="p", data=loans).to_dict()
    assert sy.evaluate("y", score="p", data=loans, fairness=[], by=[]).to_dict() == plain
    assert sy.evaluate(loans["y"], score=loans["p"], fairness=[]).result.fairness == {}
