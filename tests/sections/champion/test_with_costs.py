"""The saving as the metric of a rule, and scores where lower means positive."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

import steelyard as sy

pytestmark = pytest.mark.filterwarnings("error")

PRICES = {"cost_fp": 1, "cost_fn": 4}


def row_costs(data, name, miss=4):
    flagged = data[name] >= 0.3
    return np.where(data["y"] == 1, miss * ~flagged, flagged)


def priced(data, score=("old", "better"), champion="old", **options):
    given = PRICES | {"threshold": 0.3} | options
    return sy.evaluate("y", score=list(score), data=data, champion=champion, **given)


@pytest.mark.parametrize("memory", [None, "100kB"])
def test_money_is_judged_on_the_paired_costs_of_the_rows(week, tmp_path, memory):
    data = week()
    pl.DataFrame(data).write_parquet(path := tmp_path / "rows.parquet")
    gains = row_costs(data, "old") - row_costs(data, "better")
    (check,) = priced(path, require="saving>=champion", memory=memory).result.checks
    assert check.passed
    assert check.value == pytest.approx(gains.mean())
    margin = norm.ppf(0.96) * gains.std() / len(gains) ** 0.5
    assert check.value - check.bound == pytest.approx(margin, rel=0.15)


@pytest.mark.parametrize("rule", [None, "roc_auc>=champion-0.01"])
@pytest.mark.parametrize(("name", "effect"), [("better", "save about {}"), ("worse", "cost about {} more")])
def test_with_costs_the_verdict_leads_with_what_a_switch_would_save(week, rule, name, effect):
    data = week()
    total = abs(np.sum(row_costs(data, "old") - row_costs(data, name)))
    report = priced(data, ("old", name), require=rule)
    assert report.verdict.startswith(
        f"Switching from the champion “old” to “{name}” would {effect.format(total)} for every 2,000 rows."
    )
    assert report.in_language("zh").verdict.splitlines()[0].endswith(f"约 {total}。")


def test_against_a_saved_champion_the_savings_are_compared_per_row(week):
    def saving(data, name):
        return min(4 * data["y"].mean(), 1 - data["y"].mean()) - row_costs(data, name).mean()

    before, now = week(1, count=5000), week()
    total = 2000 * (saving(before, "old") - saving(now, "worse"))
    assert priced(now, ["worse"], priced(before, ["old"], None)).verdict.startswith(
        f"For every 2,000 rows, the model saves about {total:.0f} less than the champion did on its own data."
    )


def test_a_rule_on_the_paired_cost_points_to_the_saving(week):
    with pytest.raises(sy.InputError, match="saving>=champion"):
        priced(week(), require="no_drop(cost)")


def test_the_saving_is_judged_in_each_slice(week):
    data = week()
    gains = row_costs(data, "old") - row_costs(data, "better")
    rules = ["saving>=champion-1 in each region", "saving>=0 in each region"]
    north, _, alone, _ = priced(data, by="region", require=rules).result.checks
    assert north.value == pytest.approx(gains[data["region"] == "north"].mean())
    assert (north.passed, alone.passed) == (True, True)


def test_a_threshold_tuned_for_cost_is_judged_on_what_new_rows_should_save(week):
    result = priced(week(count=300), threshold=None, require="saving>=champion-1").result
    old, new = (model.threshold.expected["saving"].value for model in result.models.values())
    assert result.checks[0].value == pytest.approx(new - old)
    assert result.checks[0].passed


def test_a_saved_champion_must_have_the_same_costs(week):
    last = priced(week(1), ["old"], None)
    assert not priced(week(), ["worse"], last, require="no_drop(saving)").passed
    with pytest.raises(sy.InputError, match="other costs"):
        priced(week(), ["worse"], last, cost_fn=9, require="no_drop(saving)")
    assert priced(week(), ["worse"], last, cost_fn=9).result.champion.left_out["saving"] == "costs"


def with_amounts(data, seed, scale=1):
    return data | {"amount": scale * np.random.default_rng(seed).lognormal(1, 1, len(data["y"]))}


@pytest.mark.parametrize("option", ["cost_fp", "cost_fn"])
@pytest.mark.parametrize("scale", [0.01, 2, 100])
def test_a_saved_champion_must_have_about_the_same_amounts(week, tmp_path, option, scale):
    priced(with_amounts(week(1), 1), ["old"], None, **{option: "amount"}).save(last := tmp_path / "last.json")
    now, given = with_amounts(week(), 2, scale), {option: "amount"}
    with pytest.raises(sy.InputError, match="grown or shrunk"):
        priced(now, ["worse"], last, require="saving>=champion", **given)
    report = priced(now, ["worse"], last, **given)
    assert report.result.champion.left_out["saving"] == "amounts"
    assert "saves" not in report.verdict.splitlines()[0]
    assert "amounts in the column of costs" in report.to_text(full=True)
    assert not priced(with_amounts(week(), 2), ["worse"], last, require="saving>=champion", **given).passed


def test_a_few_positives_are_not_taken_for_a_change_of_amounts(week):
    given = {"cost_fn": "amount", "metrics": "recall"}
    weeks = [
        with_amounts(week(seed, 200), seed) | {"y": (np.arange(200) < 2).astype(int)} for seed in range(30)
    ]
    last = priced(weeks[0], ["old"], None, **given)
    assert not any(priced(each, ["old"], last, **given).result.champion.left_out for each in weeks[1:])


@pytest.mark.parametrize("prevalence", [None, 0.05])
@pytest.mark.parametrize("memory", [None, "100kB"])
def test_a_column_of_costs_has_the_mean_of_the_class_that_it_prices(week, tmp_path, prevalence, memory):
    data = with_amounts(week(), 1)
    pl.DataFrame(data).write_parquet(path := tmp_path / "rows.parquet")
    report = priced(
        path, ["old"], None, cost_fp="amount", cost_fn="amount", prevalence=prevalence, memory=memory
    )
    means = report.result.models["old"].costs.column_means
    for option, truth in (("cost_fp", 0), ("cost_fn", 1)):
        amounts = data["amount"][data["y"] == truth]
        expected = amounts.mean(), amounts.std() / len(amounts) ** 0.5
        assert (means[option].value, means[option].se) == pytest.approx(expected)


@pytest.mark.parametrize(("positives", "option"), [(0, "cost_fp"), (1, "cost_fn")])
def test_a_class_without_rows_has_no_mean_cost(week, positives, option):
    data = with_amounts(week(positives=positives), 1)
    report = priced(data, ["old"], None, labels=[0, 1], cost_fp="amount", cost_fn="amount")
    ((found, mean),) = report.result.models["old"].costs.column_means.items()
    assert (found, mean.se) == (option, pytest.approx(data["amount"].std() / 2000**0.5))


def test_points_where_lower_is_positive_give_the_checks_of_their_negatives(week):
    data, rules = week(), ["roc_auc>=champion", "no_drop(recall)"]
    points = data | {name: 1000 - 1000 * data[name] for name in ("old", "better")}
    given = {"score": ["old", "better"], "champion": "old", "require": rules}
    plain = sy.evaluate("y", data=data, threshold=0.3, **given).result
    lower = sy.evaluate("y", data=points, threshold=700, lower_is_positive=True, **given).result
    assert [each.bound for each in lower.checks] == pytest.approx([each.bound for each in plain.checks])
    assert lower.champion.by_row == plain.champion.by_row


@pytest.mark.parametrize("lower_is_saved", [False, True])
def test_a_saved_champion_may_run_the_other_way(week, tmp_path, lower_is_saved):
    def judged(data, name, lower, **options):
        score, cut = (1000 - 1000 * data[name], 700) if lower else (data[name], 0.3)
        return sy.evaluate(
            data["y"], score=score, threshold=cut, lower_is_positive=lower, **PRICES, **options
        )

    def bounds(saved_lower, lower):
        judged(week(1), "old", saved_lower).save(path := tmp_path / "last.json")
        rules = ["roc_auc>=champion", "no_drop(recall)", "saving>=champion"]
        return [
            each.bound for each in judged(week(), "better", lower, champion=path, require=rules).result.checks
        ]

    assert bounds(lower_is_saved, not lower_is_saved) == pytest.approx(bounds(False, False))


def test_the_verdict_warns_of_a_champion_that_is_read_the_wrong_way(week):
    data, warning = week(), "The champion's scores are read the wrong way round"
    given = {"score": ["old", "better"], "champion": "old", "lower_is_positive": True}
    points = data | {"better": 1000 - 1000 * data["better"]}
    assert warning in sy.evaluate("y", data=points, **given).verdict
    assert warning not in sy.evaluate("y", data=points | {"old": -data["old"]}, **given).verdict
