"""Costs beside any threshold: the cost, the saving, their totals, and what the verdict says of them."""

import json
import re

import numpy as np
import pytest
from sklearn.svm import LinearSVC

import steelyard as sy
from steelyard.tasks.binary.saving import SAVING

ROWS = 1200


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(5)
    truth = (rng.random(ROWS) < 0.2).astype(int)
    return {
        "y": truth,
        "good": 1 / (1 + np.exp(2 - 2.2 * truth - rng.normal(size=ROWS))),
        "poor": 1 / (1 + np.exp(2 - 0.8 * truth - rng.normal(size=ROWS))),
        "amount": rng.lognormal(1, 0.8, ROWS),
        "region": rng.choice(["north", "south", "west"], ROWS),
        "weight": rng.lognormal(0, 0.5, ROWS),
        "count": rng.integers(1, 4, ROWS),
        "shop": rng.integers(0, 60, ROWS),
    }


def by_hand(truth, flagged, miss, weight=None):
    """The mean cost and saving, with a false alarm at 1."""
    of_error = np.where(truth, miss, 1.0)
    cost, of_none, of_all = (
        np.average(of_error * (truth != policy), weights=weight) for policy in (flagged, 0, 1)
    )
    return cost, min(of_none, of_all) - cost


def test_the_saving_is_against_the_cheaper_policy():
    counts = {"tp": 8, "fn": 2, "fp": 12, "tn": 78}
    for miss, cheaper in [(5, 50), (20, 90)]:
        report = sy.from_counts(**counts, cost_fp=1, cost_fn=miss)
        costs = report.to_dict()["models"]["model"]["costs"]
        assert costs["total_cost"]["value"] == pytest.approx(12 + 2 * miss)
        assert costs["total_saving"]["value"] == pytest.approx(cheaper - 12 - 2 * miss)
        assert costs["total_saving"]["low"] == pytest.approx(100 * report["saving"].low)
        assert (costs["flagging_none"], costs["flagging_all"]) == pytest.approx((miss / 10, 0.9))
        assert "saving" in report.to_dict()["models"]["model"]["diagnostics"]


@pytest.mark.parametrize("miss", [3, "amount"])
@pytest.mark.parametrize(
    "threshold",
    [
        None,
        0.3,
        sy.Goal(budget=150),
        sy.Goal(min_recall=0.8),
        sy.Goal(maximize="f1"),
        sy.Goal(min_precision=0.6),
    ],
    ids=str,
)
def test_costs_price_any_threshold_and_move_none(data, threshold, miss):
    report = sy.evaluate("y", score="good", data=data, threshold=threshold, cost_fp=1, cost_fn=miss)
    plain = sy.evaluate("y", score="good", data=data, threshold=threshold or sy.Goal(cost_fp=1, cost_fn=miss))
    cut = report.result.models["good"].threshold.value
    assert cut == plain.result.models["good"].threshold.value
    expected = by_hand(data["y"], data["good"] >= cut, data.get(miss, miss))
    assert (report["cost"].value, report["saving"].value) == pytest.approx(expected)
    assert report["saving"].low < report["saving"].value < report["saving"].high


@pytest.mark.parametrize("miss", [3, 40])
def test_a_budget_that_rules_out_the_cheaper_policy_is_also_set_against_flagging_none(data, miss):
    report = sy.evaluate("y", score="good", data=data, threshold=sy.Goal(budget=150), cost_fp=1, cost_fn=miss)
    said = re.search(r"rules out flagging every row; .* saves about ([\d,]+)\.", report.verdict)
    truth, flagged = data["y"], data["good"] >= report.result.models["good"].threshold.value
    assert bool(said) == (miss * truth.sum() > (1 - truth).sum())
    if said:
        saved = miss * truth[flagged].sum() - (1 - truth[flagged]).sum()
        assert float(said[1].replace(",", "")) == pytest.approx(saved, rel=0.005)


def test_a_goal_may_carry_the_costs_itself(data):
    inside = sy.evaluate("y", score="good", data=data, threshold=sy.Goal(budget=150, cost_fp=1, cost_fn=3))
    beside = sy.evaluate("y", score="good", data=data, threshold=sy.Goal(budget=150), cost_fp=1, cost_fn=3)
    assert inside["saving"] == beside["saving"]
    assert inside.verdict == beside.verdict


@pytest.mark.parametrize("miss", [3, "amount"])
def test_predicted_labels_are_priced_as_the_scores_behind_them(data, miss):
    options = {"data": data, "cost_fp": 1, "cost_fn": miss}
    labels = sy.evaluate("y", pred=(data["good"] >= 0.3).astype(int), **options)["saving"]
    scores = sy.evaluate("y", score="good", threshold=0.3, **options)["saving"]
    assert (labels.value, labels.low, labels.high) == pytest.approx((scores.value, scores.low, scores.high))


@pytest.mark.parametrize("miss", [3, "amount"])
@pytest.mark.parametrize("prevalence", [None, 0.05])
def test_weights_slices_and_a_prevalence_follow_the_rows(data, miss, prevalence):
    report = sy.evaluate(
        "y", score="good", data=data, threshold=0.3, cost_fp=1, cost_fn=miss,
        weight="weight", by="region", prevalence=prevalence,
    )  # fmt: skip
    truth, weight = data["y"], data["weight"]
    if prevalence:
        weight = weight * (np.array([1 - prevalence, prevalence]) / np.bincount(truth, weight))[truth]
    columns = truth, data["good"] >= 0.3, np.broadcast_to(data.get(miss, miss), ROWS), weight
    assert (report["cost"].value, report["saving"].value) == pytest.approx(by_hand(*columns))
    for name, part in report.result.slices["region"].items():
        found = [part.models["good"].diagnostics[key].value for key in ("cost", "saving")]
        assert found == pytest.approx(by_hand(*(column[data["region"] == name] for column in columns)))


def test_a_frequency_is_as_many_rows(data):
    options = {"score": ["good", "poor"], "threshold": 0.3, "cost_fp": 1, "cost_fn": "amount"}
    counted = sy.evaluate("y", data=data, frequency="count", **options).result
    repeated = sy.evaluate(
        "y", data={key: each.repeat(data["count"]) for key, each in data.items()}, **options
    )
    one, other = (result.models["good"].costs.total_saving for result in (counted, repeated.result))
    assert (one.value, one.low, one.high) == pytest.approx((other.value, other.low, other.high))
    assert counted.comparisons[0].low == pytest.approx(repeated.result.comparisons[0].low)


def test_copies_of_a_row_in_one_cluster_tell_no_more_than_the_row(data):
    options = {"score": ["good", "poor"], "threshold": 0.3, "cost_fp": 1, "cost_fn": "amount"}
    copies = {key: each.repeat(4) for key, each in (data | {"row": np.arange(ROWS)}).items()}
    once, clustered = (
        sy.evaluate("y", data=data, **options),
        sy.evaluate("y", data=copies, cluster="row", **options),
    )
    assert clustered["good", "saving"].se == pytest.approx(once["good", "saving"].se, rel=0.02)
    one, other = (report.result.comparisons[0] for report in (once, clustered))
    assert other.high - other.low == pytest.approx(one.high - one.low, rel=0.1)


def test_the_paired_test_is_that_of_the_rows_differences_in_cost(data):
    report = sy.evaluate("y", score=["good", "poor"], data=data, threshold=0.3, cost_fp=1, cost_fn=3)
    good, poor = (np.where(data["y"], 3, 1) * (data["y"] != (data[name] >= 0.3)) for name in ("good", "poor"))
    (test,) = [test for test in report.result.comparisons if test.metric == SAVING]
    assert test.difference == pytest.approx(np.mean(poor - good))
    assert test.high - test.low == pytest.approx(3.92 * np.std(poor - good) / ROWS**0.5, rel=0.1)


def test_a_tuned_threshold_is_judged_by_what_to_expect_of_it():
    rng = np.random.default_rng(1)
    truth, noise = np.arange(300) % 2, rng.random(300)
    report = sy.evaluate(
        truth,
        score={"noise": noise, "constant": np.full(300, 0.5)},
        cost_fp=1,
        cost_fn=1,
        require="saving>=0",
    )
    expected = {name: model.threshold.expected[SAVING] for name, model in report.result.models.items()}
    assert expected["noise"].value < 0.01 < report["noise", "saving"].value
    assert report.result.comparisons[0].difference == pytest.approx(
        expected["noise"].value - expected["constant"].value
    )
    assert not any(check.passed for check in report.result.checks)


def test_where_the_policies_cost_alike_the_interval_allows_for_either():
    """Flagging none is cheaper by a hair, but the saving against flagging all is far less sure."""
    report = sy.from_counts(tp=1, fn=9, fp=0, tn=1001, cost_fp=1, cost_fn=100)
    assert report["saving"].value == pytest.approx(100 / 1011)
    assert report["saving"].low < -0.5


def test_the_best_model_is_the_one_that_saves_most(data):
    """The model that ranks better is cut where it flags almost nothing."""
    cuts = {"good": 0.97, "poor": 0.2}
    report = sy.evaluate("y", score=["good", "poor"], data=data, threshold=cuts, cost_fp=1, cost_fn=4)
    assert report["good", "roc_auc"].value > report["poor", "roc_auc"].high
    saving = ROWS * by_hand(data["y"], data["poor"] >= 0.2, 4)[1]
    headline, contest, *_ = report.verdict.splitlines()
    assert headline.startswith(f"On 1,200 rows like these, “poor” saves about {saving:.0f} (")
    assert contest == "“poor” clearly beats “good”."


@pytest.mark.parametrize(
    ("counts", "said"),
    [
        ((80, 120, 20, 780), "saves about 280 (.* to .*) against flagging no row."),
        ((3, 10, 97, 890), "saves about 5 (.*) against flagging no row, which could be chance."),
        ((0, 0, 100, 900), "shows no saving against flagging no row."),
        ((20, 300, 80, 600), "costs about 200 (.*) more than flagging no row."),
        ((480, 100, 20, 400), "saves about 300 (.*) against flagging every row."),
    ],
)
def test_the_verdict_leads_with_money(counts, said):
    counts = dict(zip(("tp", "fp", "fn", "tn"), counts, strict=True))
    report = sy.from_counts(**counts, cost_fp=1, cost_fn=5, require="specificity>=0.1")
    assert re.fullmatch(f"On 1,000 rows like these, the model {said}", report.verdict.splitlines()[0])


def test_the_gate_judges_the_saving_on_its_bound():
    sure, unsure = (
        sy.from_counts(tp=3 * times, fp=10 * times, fn=97, tn=890, cost_fp=1, cost_fn=5, require="saving>=0")
        for times in (40, 1)
    )
    assert sure.passed
    assert unsure["saving"].value > 0
    assert not unsure.passed


def test_a_champion_is_compared_in_money_only_at_the_same_costs(data):
    options = {"data": data, "threshold": 0.3, "cost_fp": 1}
    paired = sy.evaluate("y", score=["good", "poor"], champion="poor", cost_fn=3, **options)
    last = sy.evaluate("y", score="poor", cost_fn=3, **options)
    same, other = (sy.evaluate("y", score="good", champion=last, cost_fn=miss, **options) for miss in (3, 4))
    for report in (paired, same):
        change = report.result.champion.changes[0]
        assert change.metric == SAVING
        assert change.difference == pytest.approx(same["saving"].value - last["saving"].value)
    assert other.result.champion.left_out[SAVING] == "costs"


def test_a_priced_report_reopens(data):
    report = sy.evaluate("y", score=["good", "poor"], data=data, cost_fp=1, cost_fn="amount", by="region")
    reopened = sy.Report.from_dict(json.loads(json.dumps(report.to_dict())))
    assert str(reopened) == str(report)
    assert "a miss the row's “amount”" in str(reopened)


def test_batches_give_the_saving_of_all_the_rows(data):
    total = sum(sy.summarize(data["y"][at::3], score=data["good"][at::3]) for at in range(3))
    options = {"threshold": sy.Goal(budget=150), "cost_fp": 1, "cost_fn": 3}
    assert (
        total.report(**options)["saving"] == sy.evaluate(data["y"], score=data["good"], **options)["saving"]
    )


def test_costs_alone_choose_a_fitted_models_threshold(data):
    features = data["good"][:, None]
    model = LinearSVC(dual=False).fit(features, data["y"])
    report = sy.evaluate_model(model, features, data["y"], cost_fp=1, cost_fn=9)
    assert report.result.models["model"].threshold.goal == sy.Goal(cost_fp=1, cost_fn=9)


def test_models_with_costs_of_their_own_are_not_compared_in_money(data):
    goals = {"good": sy.Goal(cost_fp=1, cost_fn=3), "poor": sy.Goal(cost_fp=10, cost_fn=40)}
    result = sy.evaluate("y", score=["good", "poor"], data=data, threshold=goals).result
    assert [model.costs.cost_fp for model in result.models.values()] == [1, 10]
    assert SAVING not in {test.metric for test in result.comparisons}
    assert result.ranked_by == "roc_auc"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pred": [0, 1, 1], "cost_fn": 2}, "both costs"),
        ({"pred": [0, 1, 1], "cost_fp": 1, "cost_fn": -2}, "above 0"),
        ({"pred": [0, 1, 2], "cost_fp": 1, "cost_fn": 2}, "need two classes"),
        ({"pred": [0.5, 1.5, 2], "cost_fp": 1, "cost_fn": 2}, "need two classes"),
        (
            {"score": [0, 1, 1], "cost_fp": 1, "cost_fn": 2, "threshold": sy.Goal(cost_fp=1, cost_fn=3)},
            "once",
        ),
    ],
)
def test_unfit_costs_are_refused(options, message):
    with pytest.raises(sy.InputError, match=message):
        sy.evaluate([0, 1, 1], **options)
