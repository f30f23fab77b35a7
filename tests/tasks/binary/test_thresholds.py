from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta, binom

from benchmarks.goals import SETTINGS, World, at, choose, prepared
from steelyard.batches.in_memory import summarize_model
from steelyard.inference.answers import Shortfall
from steelyard.inference.clusters import ClusterEffects
from steelyard.inference.estimate import Design
from steelyard.inference.goal import Goal
from steelyard.tasks.binary.thresholds.bounds import guaranteed_bound
from steelyard.tasks.binary.thresholds.choose import choose_threshold
from steelyard.tasks.registry import METRICS

pytestmark = pytest.mark.filterwarnings("error")

PROMISES = {"recall": Goal(min_recall=0.8), "precision": Goal(min_precision=0.6), "fpr": Goal(max_fpr=0.1)}
GOALS = [
    Goal(maximize="f1"),
    Goal(maximize="fbeta", beta=2),
    Goal(maximize="youden"),
    *PROMISES.values(),
    Goal(budget=40),
    Goal(budget=0.2),
    Goal(cost_fp=1, cost_fn=4),
    Goal(cost_fp=2, cost_fn="amount"),
]


def numbers(threshold):
    return [threshold.value, *(x for found in threshold.expected.values() for x in astuple(found)[:4])]


def assert_alike(one, other):
    assert one.shortfall == other.shortfall
    np.testing.assert_allclose(numbers(one), numbers(other), rtol=1e-7, atol=1e-9)


def every_cut(truth, score, weight):
    """Each distinct score from the top, after one that flags nothing, and the weight it flags by class."""
    cuts = np.append(np.inf, np.unique(score)[::-1])
    flags = score >= cuts[:, None]
    return cuts, flags @ (weight * truth), flags @ (weight * (1 - truth))


@pytest.mark.parametrize("prevalence", [None, 0.05])
@pytest.mark.parametrize(
    ("size", "digits", "weighted"), [(60, 1, False), (4000, None, False), (4000, 3, True)]
)
def test_the_best_threshold_is_the_best_of_all_scores(calibrated, size, digits, weighted, prevalence):
    truth, score = calibrated(size, size, digits)
    weight, amount = np.random.default_rng(1).lognormal(0, [[weighted], [1]], (2, size))
    rows, statistics = prepared(truth, score, weight=weight if weighted else None, cost_fn=amount)
    if prevalence is not None:
        weight = weight * np.where(
            truth, prevalence / (weight @ truth), (1 - prevalence) / (weight @ (1 - truth))
        )
    cuts, tp, fp = every_cut(truth, score, weight)
    fn, saved = tp[-1] - tp, every_cut(truth, score, weight * amount)[1]
    merits = {
        Goal(maximize="f1"): 2 * tp / (2 * tp + fp + fn),
        Goal(maximize="fbeta", beta=2): 5 * tp / (5 * tp + fp + 4 * fn),
        Goal(maximize="youden"): tp / tp[-1] - fp / fp[-1],
        Goal(cost_fp=1, cost_fn=4): -fp - 4 * fn,
        Goal(cost_fp=2, cost_fn="amount"): saved - 2 * fp,
        Goal(budget=0.2): np.where(tp + fp <= 0.2 * weight.sum() + 1e-9, tp + fp, -1),
    }
    for goal, merit in merits.items():
        best = cuts[np.argmax(merit >= merit.max() - 1e-10)]
        found = choose(goal, rows, statistics, prevalence).value
        assert found == best or (best == np.inf and found > score.max()), goal


@pytest.mark.parametrize("size", [300, 100_000])
def test_recall_and_fpr_rest_on_the_order_statistic(calibrated, size):
    truth, score = calibrated(size)
    positives, negatives = np.sort(score[truth == 1]), np.sort(score[truth == 0])[::-1]

    def allowed(count, share):
        return np.count_nonzero(binom.cdf(np.arange(count), count, share) < 0.05) - 1

    case = prepared(truth, score)
    recall = choose(Goal(min_recall=0.9), *case)
    missed = allowed(len(positives), 0.1)
    assert recall.value == positives[missed]
    assert recall.expected["recall"].value == pytest.approx((len(positives) - missed) / (len(positives) + 1))
    first_too_many = negatives[allowed(len(negatives), 0.05)]
    assert choose(Goal(max_fpr=0.05), *case).value == score[score > first_too_many].min()


def test_precision_goes_down_to_its_first_failure():
    score = np.linspace(0, 1, 50_000)
    truth = (np.arange(len(score)) % 2 == 0) & (score > 0.3) | (score > 0.8)
    tp, flagged = np.cumsum(truth[::-1]), np.arange(1, len(score) + 1)
    kept = binom.sf(tp - 1, flagged, 0.75) < 0.05
    first_failure = 100 + np.argmin(kept[100:])
    assert choose(Goal(min_precision=0.75), *prepared(truth, score)).value == score[::-1][first_failure - 1]


def test_a_few_negatives_at_the_top_do_not_end_the_search_for_precision():
    truth = np.repeat([0, 1, 0], [1000, 1000, 5])
    found = choose(Goal(min_precision=0.9), *prepared(truth, np.arange(len(truth)) / 1.0))
    assert found.shortfall is None
    assert found.value < 1000


@pytest.mark.parametrize(
    ("positives", "shortfall"), [(58, Shortfall(kind="positives", have=58, needed=59)), (59, None)]
)
def test_95_percent_recall_takes_59_positives(positives, shortfall):
    truth = np.repeat([0, 1], [100, positives])
    found = choose(Goal(min_recall=0.95), *prepared(truth, np.arange(len(truth)) / 1.0))
    assert (found.value, found.shortfall) == (100, shortfall)


def test_other_shortfalls_give_the_safest_threshold():
    case = prepared([0, 0, 1, 0, 1, 1], [1.0, 2, 3, 4, 5, 6])
    found = choose(Goal(max_fpr=0.01), *case)
    assert (found.value, found.shortfall) == (5, Shortfall(kind="negatives", have=3, needed=299))
    assert choose(Goal(min_precision=0.9), *case).shortfall == Shortfall(kind="positives", have=3, needed=29)


def test_precision_tells_too_few_rows_from_out_of_reach():
    def with_precision_of_85(repeats):
        return prepared([1, 0, 1, 0], [1, 1, 0, 0], frequency=np.array([34, 6, 20, 200]) * repeats)

    short = choose(Goal(min_precision=0.8), *with_precision_of_85(1)).shortfall
    assert (short.kind, short.have) == ("flagged", 40)
    assert choose(Goal(min_precision=0.8), *with_precision_of_85(short.needed // 40 + 2)).shortfall is None
    assert choose(Goal(min_precision=0.9), *with_precision_of_85(1)).shortfall.needed is None


@pytest.mark.parametrize(
    ("budget", "value", "tied"), [(2, 0.9, 3), (1, 0.9, 0), (4, 0.5, 0), (0.6, 0.9, 3), (99, 0.1, 0)]
)
def test_a_budget_never_splits_a_tie(budget, value, tied):
    found = choose(Goal(budget=budget), *prepared([1, 1, 0, 0, 0], [0.9, 0.5, 0.5, 0.5, 0.1]))
    assert (found.value, found.left_tied) == (value, tied)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("top", [-3.0, 0.0, 0.7, 1.0])
def test_flagging_nothing_holds_in_the_scores_own_type(dtype, top):
    rows, statistics = prepared([0, 1, 0], np.array([top, top, top - 1], dtype))
    value = choose(Goal(cost_fp=9, cost_fn=1), rows, statistics).value
    assert float(dtype(top)) < summarize_model(rows, "model").cutoff(value) < top + 0.01


@pytest.mark.parametrize("goal", GOALS, ids=repr)
@pytest.mark.parametrize("clustered", [False, True])
def test_order_scale_and_counted_rows_change_nothing(calibrated, goal, clustered):
    truth, score = calibrated(400, digits=2)
    rng = np.random.default_rng(2)
    weight, amount, repeats = rng.integers(1, 4, (3, 400))
    columns = {"weight": weight, "cost_fn": amount} | (
        {"cluster": rng.integers(0, 90, 400)} if clustered else {}
    )
    if isinstance(goal.budget, int):  # Weights have no unit to count in, so a report refuses them here.
        del columns["weight"]
    counted = choose(goal, *prepared(truth, score, frequency=repeats, **columns), 0.2)
    order = rng.permutation(np.repeat(np.arange(400), repeats))
    columns = {
        key: column[order] / 7 if key == "weight" else column[order] for key, column in columns.items()
    }
    assert_alike(counted, choose(goal, *prepared(truth[order], score[order], **columns), 0.2))


@pytest.mark.parametrize("goal", GOALS[:-1], ids=repr)
@pytest.mark.parametrize("weighted", [False, True])
def test_a_ranking_in_parts_gives_the_same_without_rows(calibrated, in_parts, goal, weighted):
    weight = np.random.default_rng(3).lognormal(size=6000) if weighted else None
    rows, statistics = prepared(*calibrated(6000), weight=weight)
    parted = replace(statistics, rankings=[in_parts(statistics.rankings[0], [0.001, 0.2, 0.45, 0.9])])
    assert_alike(choose(goal, rows, statistics), choose_threshold(goal, parted, SETTINGS))


def test_a_column_of_costs_is_not_stored():
    amounts = np.array([1.0, 2, 3])
    goal, (rows, statistics) = (
        Goal(cost_fp=1, cost_fn=amounts),
        prepared([0, 1, 1], [1, 2, 3], cost_fn=amounts),
    )
    assert choose(goal, rows, statistics).goal == Goal(cost_fp=1, cost_fn="cost_fn")


def test_the_gate_is_clopper_and_pearsons():
    _, statistics = prepared([1, 1, 0, 0], [1, 0, 1, 0], frequency=[45, 5, 30, 920])
    bounds = {
        "recall": beta.ppf(0.05, 45, 6),
        "precision": beta.ppf(0.05, 45, 31),
        "specificity": beta.ppf(0.05, 920, 31),
        "fpr": beta.ppf(0.95, 31, 920),
    }
    for key, bound in bounds.items():
        assert guaranteed_bound(key, at(statistics, 1), SETTINGS, Design(), None) == pytest.approx(bound)
    assert np.isnan(guaranteed_bound("precision", at(statistics, 2), SETTINGS, Design(), None))


@pytest.mark.parametrize("sampling", ["plain", "ties", "weights", "by score", "clusters", "enriched"])
@pytest.mark.parametrize("key", PROMISES)
def test_a_supported_goal_passes_its_gate(sampling, key):
    world, goal, supported = World(600, sampling=sampling), PROMISES[key], 0
    for rows, statistics in world.samples(12):
        found = choose(goal, rows, statistics, world.prevalence)
        chosen = at(statistics, found.value)
        design = (
            Design()
            if rows.clusters is None
            else METRICS[key].design(ClusterEffects.of(rows, "model", chosen))
        )
        bound, target = (
            guaranteed_bound(key, chosen, SETTINGS, design, world.prevalence),
            getattr(goal, goal.aim),
        )
        supported += found.shortfall is None
        assert found.shortfall or (bound <= target if key == "fpr" else bound >= target)
    assert supported >= 6


@given(
    st.lists(
        st.tuples(st.booleans(), st.integers(-2, 2), st.sampled_from([1e-6, 1, 50])), min_size=2, max_size=9
    ),
    st.sampled_from([None, 0.01]),
    st.booleans(),
)
def test_any_few_rows_give_a_finite_threshold_and_sound_intervals(entries, prevalence, clustered):
    truth, score, weight = map(np.array, zip(*entries, strict=True))
    cluster = np.arange(len(truth)) % 3 if clustered else None
    case = prepared(truth, score, weight=weight, cost_fn=np.abs(score), cluster=cluster)
    for goal in GOALS:
        found = choose(goal, *case, prevalence)
        assert np.isfinite(found.value)
        for estimate in found.expected.values():
            assert np.isnan(estimate.value) or estimate.low <= estimate.value <= estimate.high > estimate.low
