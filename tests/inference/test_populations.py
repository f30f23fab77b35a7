"""Prevalence and costs."""

import json
from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy.stats import chi2

import steelyard as sy
from benchmarks.goals import SETTINGS
from steelyard.families.prevalence import at_prevalence
from steelyard.formulas import counts
from steelyard.inference.estimate import Settings
from steelyard.summaries.confusion import Confusion

pytestmark = pytest.mark.filterwarnings("error")


restate = partial(at_prevalence, {"precision": counts.precision, "npv": counts.npv})


def confusion(tn, fp, fn, tp):
    return Confusion.of_table(np.array([tn, fp, fn, tp], float), 2)


def test_predictive_values_match_yardstick(shared_data):
    expected = json.loads((shared_data / "expected.json").read_text())["pathology.csv"]["values"]
    truth, scan = (pl.read_csv(shared_data / "pathology.csv") == "abnorm").to_numpy().T.astype(np.uint8)
    found = restate(Confusion.of(truth, scan, 2), 0.5, SETTINGS, {})
    for key, name in (("precision", "ppv"), ("npv", "npv")):
        assert found[key].value == pytest.approx(
            expected[f"{name}_at_prevalence_0.5"]["yardstick 1.3.2"], rel=1e-12
        )


@pytest.mark.parametrize(("tn", "fp", "fn", "tp"), [(64, 16, 4, 36), (950, 50, 0, 20), (30, 0, 5, 15)])
def test_the_interval_ends_where_pearsons_test_of_the_likelihood_ratio_rejects(tn, fp, fn, tp):
    found = restate(confusion(tn, fp, fn, tp), 0.1, SETTINGS, {})["precision"]
    for end in {found.low, found.high} - {1.0}:
        likelihood_ratio = 9 * end / (1 - end)
        tpr = np.linspace(1e-6, 1 - 1e-9, 100_000)
        statistic = sum(
            (hits - size * rate) ** 2 / (size * rate * (1 - rate))
            for hits, size, rate in ((tp, tp + fn, tpr), (fp, fp + tn, tpr / likelihood_ratio))
        )
        assert statistic.min() == pytest.approx(chi2.ppf(0.95, 1), rel=1e-3)
    assert found.low < found.value <= found.high


def test_what_cannot_be_restated_is_undefined():
    assert np.isnan(restate(confusion(0, 0, 2, 3), 0.1, SETTINGS, {})["precision"].value)
    nothing_flagged = restate(confusion(9, 0, 3, 0), 0.1, SETTINGS, {})
    assert np.isnan(nothing_flagged["precision"].value)
    assert nothing_flagged["npv"].low < nothing_flagged["npv"].value == pytest.approx(0.9)
    bare = restate(confusion(9, 1, 1, 9), 0.5, Settings(interval="none"), {})["npv"]
    assert (bare.value, np.isnan(bare.low), bare.method) == (pytest.approx(0.9), True, "none")


@pytest.mark.parametrize("prevalence", [None, 0.02])
@pytest.mark.parametrize("by_row", [False, True])
def test_the_cost_is_the_mean_over_rows(calibrated, prevalence, by_row):
    truth, score = calibrated(3000)
    miss = np.random.default_rng(0).lognormal(size=3000) if by_row else 7
    costs = np.where(truth, (score < 0.3) * miss, (score >= 0.3) * 2)
    strata = [(1, costs)] if prevalence is None else [(0.02, costs[truth == 1]), (0.98, costs[truth == 0])]
    found = sy.evaluate(truth, score=score, threshold=0.3, cost_fp=2, cost_fn=miss, prevalence=prevalence)[
        "cost"
    ]
    assert found.value == pytest.approx(sum(share * part.mean() for share, part in strata))
    assert found.se**2 == pytest.approx(sum(share**2 * part.var() / len(part) for share, part in strata))
    assert found.high - found.low == pytest.approx(3.92 * found.se, rel=0.1)


def test_with_no_error_seen_the_cost_allows_for_a_dear_one():
    found = sy.from_counts(tp=10, fp=0, fn=0, tn=990, cost_fp=1, cost_fn=1000)["cost"]
    assert (found.value, found.low, found.high) == (0, 0, pytest.approx(-np.log(0.025)))


def test_clusters_whose_misses_are_all_free_still_give_an_interval():
    found = sy.evaluate([1, 1], score=[0, 0], threshold=1, cost_fp=1, cost_fn=[0, 0], cluster=[1, 2])["cost"]
    assert found.value == 0 < found.high


def test_missed_cost_sums_the_positives_below_each_threshold():
    report = sy.evaluate(
        [1, 0, 1, 1], score=[0.9, 0.8, 0.5, 0.1], cost_fp=1, cost_fn=[100, 7, 20, 3], frequency=[1, 1, 2, 1]
    )
    curve = report.result.models["model"].curves.score
    missed = dict(zip(curve.thresholds, curve.missed_cost, strict=True))
    assert [missed[cut] for cut in (0.9, 0.8, 0.5, 0.1)] == [43, 43, 3, 0]
