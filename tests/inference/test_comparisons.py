import csv
import json
import math
from dataclasses import asdict

import numpy as np
import pytest
from scipy import stats

import steelyard as sy
from steelyard.inference.comparisons.tests import holm, mcnemar, roughly, studentised
from steelyard.inference.estimate import Settings
from steelyard.tasks.registry import METRICS


def compare(whole, keys=None, **settings):
    models, found = list(map(whole.model, whole.statistics_by_model)), []
    for metric in map(METRICS.get, keys or whole.keys):
        defined = [model for model in models if metric.is_defined(model.statistics)]
        found += metric.compare(defined, Settings(**settings)) if len(defined) > 1 else []
    return found


def assert_same(found, expected):
    assert len(found) == len(expected) > 0
    for mine, theirs in zip(found, expected, strict=True):
        for field, value in asdict(theirs).items():
            close = pytest.approx(value, rel=1e-7, abs=1e-12) if isinstance(value, float) else value
            assert getattr(mine, field) == close, (mine, theirs)


@pytest.mark.parametrize(
    ("file", "truth", "positive", "models"),
    [
        ("asah.csv", "outcome", "Poor", ["wfns", "ndka", "s100b"]),
        ("hr_turnover.csv", "turnover", "1", ["forest", "tree", "logistic"]),
    ],
)
def test_published_values(sample, shared_data, file, truth, positive, models):
    with (shared_data / file).open() as lines:
        table = list(csv.DictReader(lines))
    expected = json.loads((shared_data / "expected.json").read_text())[file]["values"]
    scores = {name: [float(row[name]) for row in table] for name in models}
    whole = sample([row[truth] == positive for row in table], score=scores)

    def published(pair, name):
        return next(iter(expected[f"{pair.a}_vs_{pair.b}.{name}"].values()))

    for pair in compare(whole, ["roc_auc"]):
        assert pair.method == "delong"
        assert pair.p == pytest.approx(published(pair, "delong_p"), rel=1e-9, abs=0)
        assert [pair.low, pair.high] == pytest.approx(published(pair, "auc_difference_delong_ci95"), rel=1e-9)
    if file == "hr_turnover.csv":
        for pair in compare(whole, ["accuracy"]):
            assert pair.p == pytest.approx(published(pair, "mcnemar_midp_p"), rel=1e-9, abs=0)


@pytest.mark.parametrize("rows", [30, 300])
def test_delong_against_every_pair_of_rows(sample, columns_of, rows):
    columns = columns_of("binary", rows)
    positive = columns["truth"] == 1
    a, b = (np.sign(score[positive, None] - score[~positive]) / 2 for score in columns["score"].values())
    wins = a - b
    se = math.sqrt(sum(means.var(ddof=1) / len(means) for means in (wins.mean(0), wins.mean(1))))
    (pair,) = compare(sample(**columns), ["roc_auc"], interval="delong")
    assert pair.p == pytest.approx(2 * stats.norm.sf(abs(wins.mean()) / se))
    (default,) = compare(sample(**columns), ["roc_auc"])
    assert default == pair if rows == 300 else default.p > pair.p


def test_mcnemar_on_each_models_own_threshold(sample, columns_of):
    columns, thresholds = columns_of("binary", 200), {"a": 0.3, "b": 0.6}
    a, b = ((columns["score"][name] >= cut) == columns["truth"] for name, cut in thresholds.items())
    fewer, more = sorted([(a & ~b).sum(), (b & ~a).sum()])
    coin = stats.binom(fewer + more, 0.5)
    (pair,) = compare(sample(**columns, thresholds=thresholds), ["accuracy"])
    assert pair.difference == pytest.approx(a.mean() - b.mean())
    assert pair.p == pytest.approx(2 * coin.cdf(fewer) - coin.pmf(fewer))


def test_a_mean_is_never_bolder_than_the_paired_t_test(sample, columns_of):
    columns = columns_of("regression", 400)
    a, b = (abs(columns["truth"] - pred) for pred in columns["pred"].values())
    (pair,) = compare(sample(**columns), ["mae"])
    assert stats.ttest_rel(a, b).pvalue - 1e-12 <= pair.p <= stats.ttest_rel(a, b).pvalue + 0.03


def test_clusters_are_compared_by_their_means(sample, columns_of):
    columns = columns_of("regression", 400)
    a, b = (abs(columns["truth"] - pred).reshape(20, 20).mean(1) for pred in columns["pred"].values())
    (pair,) = compare(sample(**columns, cluster=np.arange(400) // 20), ["mae"])
    low, high = stats.ttest_rel(a, b).confidence_interval()
    assert pair.low < low < high < pair.high
    assert pair.high - pair.low < 1.3 * (high - low)


@pytest.mark.parametrize("level", [0.5, 0.9, 0.95, 0.999])
def test_interval_and_p_agree(level):
    ahead, behind = np.indices((40, 40), float).reshape(2, -1)
    rng = np.random.default_rng(0)
    difference, skew = rng.normal(0, 4, 5000), rng.uniform(-1, 1, 5000)
    for middle, (low, high, p) in [
        ((ahead - behind) / 80, mcnemar(ahead, behind, 80, level)),
        (
            difference,
            studentised(difference, np.ones(5000), skew, rng.uniform(1, 50, 5000), level),
        ),
    ]:
        clear = ~np.isclose(p, 1 - level)
        assert (((low > 0) | (high < 0)) == (p < 1 - level))[clear].all()
        assert ((low <= middle) & (middle <= high) & (low < high)).all()


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@pytest.mark.parametrize("clustered", [False, True])
def test_identical_models(sample, columns_of, task, clustered):
    columns = columns_of(task, 200, models="a")
    role = next(role for role in columns if role != "truth")
    columns[role]["b"] = columns[role]["a"].copy()
    whole = sample(**columns, cluster=np.arange(200) // 5 if clustered else None)
    found = compare(whole)
    assert [pair.metric for pair in found] == [key for key in whole.keys if key != "max_error"]
    for pair in found:
        assert (pair.difference, pair.p, pair.p_adjusted, pair.rows_needed) == (0, 1, 1, None)
        assert -3 < pair.low < -1e-5
        assert pair.high == -pair.low


def test_perfect_models_have_an_interval(sample):
    truth = np.arange(20) % 2
    for whole in (
        sample(truth, score={"a": truth, "b": truth}),
        sample(truth + 0.5, pred={"a": truth + 0.5, "b": truth + 0.5}),
    ):
        for pair in compare(whole):
            assert pair.low < 0 < pair.high, pair
            assert pair.p == 1


@pytest.mark.parametrize("clustered", [False, True])
def test_order_scale_and_expansion_change_nothing(sample, columns_of, taken, task, clustered):
    rng = np.random.default_rng(2)
    columns = columns_of(task, 150, models="abc") | {"weight": rng.lognormal(size=150)}
    if clustered:
        columns["cluster"] = rng.integers(0, 30, 150)
    frequency = rng.integers(1, 4, 150)
    expanded = taken(columns, rng.permutation(np.repeat(np.arange(150), frequency)))
    expanded["weight"] = expanded["weight"] * 1e6
    assert_same(compare(sample(**columns, frequency=frequency)), compare(sample(**expanded)))


def test_equal_weights_and_single_row_clusters_change_nothing(sample, columns_of, task):
    columns = columns_of(task, 150)
    plain = compare(sample(**columns))
    assert_same(compare(sample(**columns, weight=np.full(150, 0.3))), plain)
    assert_same(compare(sample(**columns, cluster=np.arange(150))), plain)


def test_a_pair_does_not_depend_on_the_other_models(sample, columns_of, task):
    together = compare(sample(**columns_of(task, 40_000, models="abc")))
    alone = compare(sample(**columns_of(task, 40_000, models="ab")))
    assert [(pair.a, pair.b) for pair in together[:3]] == [("a", "b"), ("a", "c"), ("b", "c")]
    for mine, theirs in zip(together[::3], alone, strict=True):
        assert (mine.low, mine.high, mine.p) == pytest.approx((theirs.low, theirs.high, theirs.p))


@pytest.mark.parametrize("unit", [1e-25, 1e25])
def test_the_targets_unit_changes_no_p_value(sample, columns_of, unit):
    columns = columns_of("regression", 100)
    scaled = sample(
        columns["truth"] * unit, pred={k: v * unit for k, v in columns["pred"].items()}, task="regression"
    )
    keys = [key for key in scaled.keys if key != "rmsle"]  # It adds 1, whatever the unit.
    assert [pair.p for pair in compare(scaled, keys)] == pytest.approx(
        [pair.p for pair in compare(sample(**columns), keys)]
    )


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.uint8, bool])
def test_a_scores_type_changes_nothing(sample, columns_of, kind):
    columns = columns_of("binary", 100)
    narrow = {
        name: (score if kind(0.5) == 0.5 else score > 0.5).astype(kind)
        for name, score in columns["score"].items()
    }
    wide = {name: score.astype(float) for name, score in narrow.items()}
    assert_same(
        compare(sample(columns["truth"], score=narrow)), compare(sample(columns["truth"], score=wide))
    )


def test_a_model_without_the_metric_is_left_out(sample):
    whole = sample([0, 1, 1, 0], pred={"a": [0, 1, 0, 0], "none": [0, 0, 0, 0], "b": [1, 1, 1, 0]})
    assert [(pair.a, pair.b) for pair in compare(whole, ["precision", "roc_auc"])] == [("a", "b")]


def test_the_rows_needed_give_about_that_power(sample, columns_of, taken):
    columns, rng = columns_of("regression", 200, seed=5), np.random.default_rng(0)
    (pair,) = compare(sample(**columns), ["mae"])
    assert pair.p > 0.05
    larger = (taken(columns, rng.integers(0, 200, pair.rows_needed)) for _ in range(200))
    found = [compare(sample(**more), ["mae"])[0] for more in larger]
    assert 0.72 < np.mean([pair.p < 0.05 for pair in found]) < 0.9
    assert all((pair.rows_needed is None) == (pair.p < 0.05) for pair in found)


def test_rows_needed_are_rounded_up():
    assert [roughly(count) for count in (59, 3701, 3800)] == [59, 3800, 3800]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("tiny", [1e-80, 1.0057345057066816e-109, 1e-160])
def test_a_loss_too_small_to_square_makes_no_certain_difference(tiny):
    report = sy.evaluate([0], score={"a": [0.0], "b": [tiny]}, task="binary")
    (test,) = (test for test in report.comparisons if test.metric == "brier")
    assert test.p > 0.5
    assert test.low < 0 < test.high
