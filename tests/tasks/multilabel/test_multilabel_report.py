"""A multilabel report: its values, intervals, tests, thresholds, findings and sections."""

import csv
import re
import warnings
from functools import partial

import numpy as np
import pytest
from sklearn import metrics as sk

import steelyard as sy
from steelyard.batches.in_memory import summarize_model
from steelyard.inference.influence import EVERY_ROW, ModelRows
from steelyard.rows.predictions import Predictions
from steelyard.rows.rows import Rows
from steelyard.rows.weights import Weights
from steelyard.tasks.multilabel.metrics import METRICS
from tests.fixtures.wording import details

evaluate = partial(sy.evaluate, task="multilabel")
summarize = partial(sy.summarize, task="multilabel")


def by_scikit_learn(truth, score, weight=None, threshold=0.5):
    pred, shared = score >= threshold, {"sample_weight": weight}
    found = {
        f"{name}_{average}": getattr(sk, f"{name}_score")(
            truth, pred, average=average, zero_division=0, **shared
        )
        for name in ("precision", "recall", "f1")
        for average in ("micro", "macro", "samples")
    }
    return found | {
        "hamming_loss": sk.hamming_loss(truth, pred, **shared),
        "subset_accuracy": sk.accuracy_score(truth, pred, **shared),
        "roc_auc_macro": sk.roc_auc_score(truth, score, **shared),
        "average_precision_macro": sk.average_precision_score(truth, score, **shared),
    }


def model_of(report, name="model"):
    return report.result.models[name]


def values(report):
    return {key: each.value for key, each in model_of(report).metrics.items()}


def ends(estimates):
    return np.array([[each.value, each.low, each.high] for each in estimates.values()])


def found(report):
    return {finding.code: finding for finding in report.result.findings}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("change", [np.asarray, partial(np.round, decimals=1), np.float32, lambda p: p**40])
def test_values_match_scikit_learn(rows, weighted, change):
    truth, score = rows[0], change(rows[1])
    weight = np.random.default_rng(1).exponential(size=len(truth)) if weighted else None
    assert values(evaluate(truth, score=score, weight=weight)) == pytest.approx(
        by_scikit_learn(truth, score, weight)
    )


def test_scores_of_any_size_are_ranked_but_not_cut(rows):
    truth, score = rows[0], np.sinh(1400 * (rows[1] - 0.5)) * 1000
    ranks = score.argsort(axis=0).argsort(axis=0)
    expected = {
        key: value for key, value in by_scikit_learn(truth, ranks).items() if "_auc" in key or "age" in key
    }
    assert values(evaluate(truth, score=score)) == pytest.approx(expected)


def test_a_label_that_no_row_has_counts_as_in_scikit_learn_and_may_take_any_value(rows):
    truth, score, _ = rows
    truth[:, 3] = 0
    report = evaluate(truth, score=score)
    with warnings.catch_warnings(action="ignore"):
        expected = by_scikit_learn(truth, score) | {
            "roc_auc_macro": sk.roc_auc_score(truth[:, :3], score[:, :3])
        }
    assert values(report) == pytest.approx(expected)
    assert report["recall_macro"].high > report["recall_macro"].value + 1 / 4
    assert found(report)["absent-labels"].details["labels"] == [3]


@pytest.mark.parametrize(
    "options", [{}, {"cluster": np.arange(400) // 8}, {"weight": 1 + np.arange(400) % 5}]
)
def test_each_label_has_the_figures_of_a_binary_report(rows, options):
    truth, score, _ = rows
    for at, own in enumerate(model_of(evaluate(truth, score=score, **options)).labels.values()):
        alone = sy.evaluate(truth[:, at], score=score[:, at], **options)
        assert ends(own.metrics) == pytest.approx(ends({key: alone[key] for key in own.metrics}))


def test_influences_are_the_derivatives_by_the_weights(rows):
    truth, score = rows[0][:60].astype(np.uint8), rows[1][:60].round(1)

    def statistics(weight):
        model = Predictions(score=score, headers=dict(enumerate("abcd")))
        own = Rows("multilabel", truth, None, {"m": model}, Weights(weight))
        return summarize_model(own, "m").statistics(np.full(4, 0.5), False).of(None, own, "m")

    whole, moved = (
        statistics(np.ones(60)),
        [statistics(1 + 1e-6 * (np.arange(60) == row)) for row in range(12)],
    )
    for metric in METRICS.everyday:
        slopes = [(metric.value(each) - metric.value(whole)) / 1e-6 for each in moved]
        assert metric.influence(ModelRows.of(whole))(EVERY_ROW)[:12] == pytest.approx(slopes, abs=1e-6), (
            metric.key
        )


def test_copies_of_a_label_add_no_certainty(rows):
    truth, score = rows[0][:, :1], rows[1][:, :1]
    alone, copies = (
        sy.evaluate(truth[:, 0], score=score[:, 0]),
        evaluate(truth.repeat(20, 1), score=score.repeat(20, 1)),
    )
    pairs = {"f1_micro": "f1", "f1_macro": "f1", "roc_auc_macro": "roc_auc", "hamming_loss": "accuracy"}
    for key, own in pairs.items():
        assert copies[key].high - copies[key].low == pytest.approx(alone[own].high - alone[own].low, rel=0.1)


def test_a_frequency_equals_its_expansion_and_copies_in_a_cluster_add_nothing(rows):
    truth, score, _ = rows
    counts = 1 + np.arange(400) % 3
    expanded = evaluate(truth.repeat(counts, 0), score=score.repeat(counts, 0))
    counted = evaluate(truth, score=score, frequency=counts)
    assert ends(model_of(counted).metrics) == pytest.approx(ends(model_of(expanded).metrics))
    clustered = evaluate(truth.repeat(5, 0), score=score.repeat(5, 0), cluster=np.arange(2000) // 5)
    plain = evaluate(truth, score=score)
    assert ends(model_of(clustered).metrics) == pytest.approx(ends(model_of(plain).metrics), abs=0.01)


def test_the_better_model_is_named(rows):
    truth, good, noisy = rows
    report = evaluate(truth, score={"noisy": noisy, "good": good})
    expected = by_scikit_learn(truth, noisy), by_scikit_learn(truth, good)
    assert len(report.result.comparisons) == 5
    for test in report.result.comparisons:
        assert test.difference == pytest.approx(expected[0][test.metric] - expected[1][test.metric])
        assert test.p < 0.01
    assert "“good” clearly beats “noisy”" in report.verdict


def test_the_verdict_and_the_baseline_agree_with_the_rows(rows):
    truth, score, _ = rows
    report = evaluate(truth, score=score, labels=list("abcd"))
    answers = [np.tile([(bits >> at) & 1 for at in range(4)], (400, 1)) for bits in range(16)]
    scored = [by_scikit_learn(truth, answer) for answer in answers]
    for key, value in report.result.baseline.metrics.items():
        assert value == pytest.approx((min if key == "hamming_loss" else max)(each[key] for each in scored))
    f1 = sk.f1_score(truth, score >= 0.5, average=None)
    assert f"lowest on “{'abcd'[f1.argmin()]}” ({f1.min():.3f})" in details(report)
    assert f"does worst on “{'abcd'[f1.argmin()]}”" in report.verdict
    said = re.search(
        r"finds ([\d.]+)% of the true labels, and ([\d.]+)% of the labels", report.verdict
    ).groups()
    shares = [
        100 * each(truth, score >= 0.5, average="micro") for each in (sk.recall_score, sk.precision_score)
    ]
    assert list(map(float, said)) == pytest.approx(shares, abs=0.05)


def test_a_threshold_for_all_or_by_model_or_by_label(rows):
    truth, score, _ = rows
    for given, cuts in [(0.3, 0.3), ({"model": 0.3}, 0.3), ({"b": 0.2, "d": 0.7}, [0.5, 0.2, 0.5, 0.7])]:
        report = evaluate(truth, score=score, labels=list("abcd"), threshold=given)
        assert values(report) == pytest.approx(by_scikit_learn(truth, score, threshold=np.array(cuts)))
    with pytest.raises(sy.InputError, match="either models or labels"):
        evaluate(truth, score={"a": score}, labels=list("abcd"), threshold={"a": 0.3})


@pytest.mark.parametrize("goal", [sy.Goal(maximize="f1"), sy.Goal(min_recall=0.8)])
def test_a_goal_chooses_each_labels_threshold_as_a_binary_report_would(rows, goal):
    truth, score, _ = rows
    report = evaluate(truth, score=score, threshold=goal)
    chosen = [own.threshold for own in model_of(report).labels.values()]
    assert chosen == [
        model_of(sy.evaluate(truth[:, at], score=score[:, at], threshold=goal)).threshold for at in range(4)
    ]
    cuts = np.array([each.value for each in chosen])
    assert values(report) == pytest.approx(by_scikit_learn(truth, score, threshold=cuts))
    assert "look better than it is" in report.verdict
    with pytest.raises(sy.InputError, match="goal chose"):
        evaluate(truth, score=score, threshold=goal, require="f1_macro>=0.5")


def test_the_gate_judges_a_bound(rows):
    truth, score, _ = rows
    value = evaluate(truth, score=score)["f1_macro"].value
    assert evaluate(truth, score=score, require=[f"f1_macro>={value - 0.08}", "hamming_loss<=0.3"]).passed
    assert not evaluate(truth, score=score, require=f"f1_macro>={value - 0.005}").passed


def test_findings_name_their_labels(rows):
    truth, score, _ = rows
    assert found(evaluate(truth, score=score)).keys() == {"rows-without-labels"}
    score[:, 0], score[:, 1], truth[12:, 2] = 1 - score[:, 0], score[:, 1] / 3, 0
    findings = found(evaluate(truth, score=score, labels=list("abcd")))
    labels = {code: each.details["labels"] for code, each in findings.items() if "labels" in each.details}
    assert labels == {"reversed-labels": ["a"], "missed-labels": ["b"], "rare-labels": ["c"]}
    assert findings["rows-without-labels"].details["share"] == pytest.approx((truth.sum(axis=1) == 0).mean())


@pytest.mark.parametrize("option", ["score", "pred"])
def test_slices_spots_and_gaps_find_a_broken_group(rows, option):
    truth, score = rows[0], rows[1].copy()
    group = np.arange(400) % 4
    score[group == 2] = 1 - score[group == 2]
    output = {option: score if option == "score" else score >= 0.5}
    report = evaluate(truth, **output, by=group, explore={"g": group.astype(str)}, fairness=group)
    (slices,) = report.result.slices.values()
    assert [name for name, part in slices.items() if part.weak] == ["2"]
    own = {key: each.value for key, each in slices["1"].models["model"].metrics.items()}
    expected = by_scikit_learn(truth[group == 1], score[group == 1])
    assert own == pytest.approx({key: expected[key] for key in own})
    assert {"weak-slice", "weak-spot", "group-gap"} <= found(report).keys()


def test_users_metrics_get_matrices(rows):
    truth, good, noisy = rows
    missed = sy.MeanMetric("missed", lambda y, pred: (y > pred).sum(axis=1), higher_is_better=False)
    ranking = sy.FunctionMetric(
        "top", lambda y, score: y[np.arange(len(y)), score.argmax(1)].mean(), reads="score"
    )
    report = evaluate(
        truth,
        score={"model": good, "noisy": noisy},
        metrics=[missed, ranking],
        by=np.arange(400) % 2,
        replicates=50,
    )
    expected = {"missed": (truth > (good >= 0.5)).sum() / 400, "top": ranking.function(truth, good)}
    assert values(report) == pytest.approx(expected)
    assert {test.metric for test in report.result.comparisons} == {"missed", "top"}
    assert (
        summarize(truth, score=good, metrics=[missed]).report()["missed"]
        == model_of(report).metrics["missed"]
    )


def test_batches_and_saved_summaries_give_the_report_of_all_the_rows(rows, tmp_path):
    truth, score = rows[0], rows[1].astype(np.float32)
    columns = {"score": score, "by": np.arange(400) % 3, "weight": 1.0 + np.arange(400) % 4}
    parts = []
    for at, span in enumerate([slice(0), slice(1), slice(1, 150), slice(150, None)]):
        summarize(truth[span], **{key: each[span] for key, each in columns.items()}).save(tmp_path / str(at))
        parts.append(sy.Summary.load(tmp_path / str(at)))
    for threshold in (0.3, sy.Goal(maximize="f1")):
        expected = evaluate(truth, **columns, threshold=threshold)
        assert sum(parts).report(threshold=threshold).to_dict() == expected.to_dict()


def test_batches_of_lists_may_lack_labels():
    truth, pred, by = [["b"], [], ["a", "c"], ["c"]], [["b"], [], ["a"], ["d"]], list("xxyy")
    parts = [
        summarize(truth[span], pred=pred[span], by=by[span]) for span in (slice(1), slice(1, 2), slice(2, 4))
    ]
    assert sum(parts).report().to_dict() == evaluate(truth, pred=pred, by=by).to_dict()


def test_batches_with_other_columns_are_refused(rows):
    truth, score, _ = rows
    with pytest.raises(sy.InputError, match="do not belong together"):
        (summarize(truth, score=score) + summarize(truth[:, :3], score=score[:, :3])).report()


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_report_reopens_and_renders(rows, tmp_path, lang):
    truth, good, noisy = rows
    report = evaluate(
        truth, score={"good": good, "noisy": noisy}, threshold=sy.Goal(min_recall=0.99), lang=lang
    )
    assert "unmet-goals" in found(report)
    report.save(tmp_path / "report.json")
    again = sy.Report.load(tmp_path / "report.json")
    assert str(again) == str(report)
    again.save(tmp_path / "report.html")
    assert {"en": "By label: F1", "zh": "各标签：F1"}[lang] in (tmp_path / "report.html").read_text("utf-8")


def test_each_rows_outcome_is_written_worst_first(tmp_path):
    score = [[0.9, 0.1, 0.1], [0.1, 0.9, 0.7]]
    evaluate([["a"], ["a", "b"]], score=score, labels=list("abc"), rows_out=tmp_path / "rows.csv")
    lines = list(csv.reader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines()))
    assert lines[:2] == [
        ["row", "actual", "predicted", "missed", "extra", "mistakes"],
        ["2", "a|b", "b|c", "a", "c", "2"],
    ]


@pytest.mark.parametrize(
    "option",
    [
        {"bins": 100},
        {"prevalence": 0.1},
        {"positive": 1},
        {"ignore": -100},
        {"reference": [0.1, 0.2]},
    ],
    ids=lambda option: next(iter(option)),
)
def test_an_option_without_a_meaning_is_refused_by_name(rows, option):
    with pytest.raises(sy.InputError, match=f"`{next(iter(option))}=`"):
        evaluate(rows[0], score=rows[1], **option)


@pytest.mark.parametrize("in_batches", [False, True])
def test_periods_date_a_drop_and_follow_each_labels_share(in_batches):
    rng, month = np.random.default_rng(0), np.arange(12_000) // 1_000
    late = (month >= 9)[:, None]
    truth = rng.random((12_000, 3)) < 0.3 + late * [0, 0.15, 0]
    score = 1 / (1 + np.exp(-rng.normal(size=truth.shape) - (truth - 0.5) * (2.5 - 1.5 * late)))
    if in_batches:
        parts = [summarize(truth[at::2], score=score[at::2], time=month[at::2]) for at in range(2)]
        report = (parts[0] + parts[1]).report()
    else:
        report = evaluate(truth, score=score, time=month)
    found = {one.code: one.details for one in report.findings}
    assert found["performance-drop"]["since"] == found["prevalence-shift"]["since"] == "9"
    assert found["prevalence-shift"]["label"] == 1
    assert found["prevalence-shift"]["after"] == pytest.approx(truth[month >= 9, 1].mean())
    last, rows = report.result.periods["11"], month == 11
    assert [share.value for share in last.shares.values()] == pytest.approx(truth[rows].mean(axis=0))
    expected = by_scikit_learn(truth[rows], score[rows])
    assert {key: each.value for key, each in last.models["model"].metrics.items()} == pytest.approx(expected)
    assert report["f1_micro"].low < evaluate(truth, score=score)["f1_micro"].low
