"""A rule with `in each` must hold in every slice, and a failed rule says by how much."""

import numpy as np
import pytest
from scipy.stats import beta

import steelyard as sy

pytestmark = pytest.mark.filterwarnings("error")


def regions(**found_of):
    """For each region, its positives of which some are found, and 50 negatives."""
    rows = [
        (truth, pred, name)
        for name, (found, positives) in found_of.items()
        for truth, pred in [(1, 1)] * found + [(1, 0)] * (positives - found) + [(0, 0)] * 50
    ]
    return dict(zip(["y", "p", "region"], map(np.array, zip(*rows, strict=True)), strict=True))


def judged(data, rule="recall>=0.8 in each region", by="region", **options):
    return sy.evaluate("y", pred="p", data=data, by=by, require=rule, **options)


@pytest.mark.parametrize("batched", [False, True])
def test_each_slice_is_judged_on_its_own_bound(batched):
    data, rule = regions(north=(1900, 2000), south=(70, 100)), "recall>=0.8 in each region"
    total = sy.summarize("y", pred="p", data=data, by="region")
    report = total.report(require=rule) if batched else judged(data)
    north, south = report.result.checks
    assert judged(data, "recall>=0.8").passed
    assert (north.passed, south.passed, south.column, south.group) == (True, False, "region", "south")
    assert south.bound == pytest.approx(beta.ppf(0.05, 70, 31))
    assert "recall >= 0.8 in “region = south”.\nIt misses by 0.100, so" in report.result.verdict


def test_a_slice_that_is_too_small_or_has_no_value_fails():
    report = judged(regions(big=(950, 1000), none=(0, 0), tiny=(3, 3)))
    found = [(check.group, check.passed, check.doubt, check.outlook) for check in report.result.checks]
    assert found == [
        ("big", True, None, None),
        ("none", False, "undefined", None),
        ("tiny", False, None, "more-rows"),
    ]
    assert "and 1 more slice" in report.result.verdict
    truth = np.arange(305.0) + 0.5
    few = sy.evaluate(truth, pred=truth + 0.1, by={"shop": truth > 300}, require="mae<=1 in each shop")
    assert [check.doubt for check in few.result.checks] == [None, "few-rows"]


def test_a_column_may_be_crossed_or_have_spaces_in_its_name():
    data = regions(north=(950, 1000), south=(950, 1000))
    data["sales channel"] = np.tile(["web", "shop"], 1050)
    assert len(judged(data, "recall >= 80% in each sales channel", "sales channel").result.checks) == 2
    crossed = judged(data, "recall>=0.8 in each region * sales channel", "region*sales channel")
    assert [check.passed for check in crossed.result.checks] == [True] * 4
    assert "The check passed." in crossed.result.verdict


@pytest.mark.parametrize(
    ("rule", "by", "message"),
    [
        ("recall>=0.8 in each region", None, "Give that column in `by=`"),
        ("recall>=0.8 in each Region", "region", "columns of `by=` are 'region'"),
        ("dropped<=0.1 in each region", "region", "cannot judge 'dropped'"),
        ("recall>=0.8 in each", "region", "no requirement"),
    ],
)
def test_what_has_no_slices_is_refused(rule, by, message):
    with pytest.raises(sy.InputError, match=message):
        judged(regions(north=(9, 10)), rule, by)


def test_a_slice_is_judged_at_the_stated_prevalence():
    data = regions(north=(950, 1000), south=(950, 1000))
    data["p"][np.flatnonzero(data["y"] == 0)[::10]] = 1
    rule = "precision>=0.5 in each region"
    assert judged(data, rule).passed
    assert all(check.bound < check.value < 0.1 for check in judged(data, rule, prevalence=0.01).result.checks)


def test_a_failed_rule_says_by_how_much_and_how_many_rows_could_pass_it():
    report = sy.from_counts(tp=85, fn=15, fp=20, tn=280, require="recall>=0.8")
    (check,) = report.result.checks
    short_by = 0.8 - beta.ppf(0.05, 85, 16)
    assert f"the true figure could miss by {short_by:.3f};" in report.result.verdict
    assert f"about {check.rows_needed:,} rows could pass." in report.result.verdict
    # With so many rows and a true recall of 0.85, the exact bound is met in about four samples of five.
    positives = check.rows_needed // 4
    found = np.random.default_rng(0).binomial(positives, 0.85, 10_000)
    assert 0.75 < np.mean(beta.ppf(0.05, found, positives - found + 1) >= 0.8) < 0.95


@pytest.mark.parametrize("times", [1, 10_000])
def test_more_of_the_same_rows_do_not_pass_a_value_that_falls_short(times):
    counts = {"tp": 78, "fn": 22, "fp": 20, "tn": 280}
    report = sy.from_counts(**{cell: times * count for cell, count in counts.items()}, require="recall>=0.8")
    assert "misses by 0.020, so it needs a better result, not just more rows" in report.result.verdict
