import math

import numpy as np
import pytest

import steelyard as sy
from steelyard.families.metric import designs_of
from steelyard.inference.clusters import ClusterEffects
from steelyard.tasks.registry import METRICS


def designs(whole, keys=None):
    return designs_of([METRICS[key] for key in keys or whole.keys], ClusterEffects(whole.model()))


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for key in found:
        np.testing.assert_allclose(found[key], expected[key], rtol=1e-7, err_msg=key)


def test_one_row_a_cluster_changes_nothing(sample, columns_of, task):
    weight = np.random.default_rng(0).lognormal(size=80)
    whole = sample(**columns_of(task, 80), cluster=np.arange(80), weight=weight)
    found = designs(whole)
    assert set(found) == set(whole.keys)
    for design in found.values():
        assert design == pytest.approx((1, math.inf))


def test_copies_of_a_row_are_worth_one_row(sample, columns_of, task):
    whole = sample(**columns_of(task, 500), cluster=np.arange(500), frequency=np.full(500, 7))
    for key, design in designs(whole).items():
        assert design.design_effect == pytest.approx(7, rel=0.02), key


def test_inflation_is_kishs_for_a_known_correlation(sample):
    rng = np.random.default_rng(0)
    cluster = np.arange(40_000) // 20
    errors = 10 + rng.normal(0, math.sqrt(0.3), 2000)[cluster] + rng.normal(0, math.sqrt(0.7), 40_000)
    design = designs(sample(errors, pred={"a": np.zeros(40_000)}, cluster=cluster))["mae"]
    assert design == pytest.approx((1 + 19 * 0.3, 2000), rel=0.07)


@pytest.mark.parametrize("weighted", [False, True])
def test_without_errors_each_cluster_counts_as_one_row(sample, weighted):
    truth = np.arange(200) // 10 % 2
    weight = np.full(200, 0.1) if weighted else None
    whole = sample(truth, score={"a": 0.1 + 0.8 * truth}, cluster=np.arange(200) // 10, weight=weight)
    for key, design in designs(whole).items():
        # The share flagged varies between these clusters, though the model makes no error.
        assert design.design_effect == pytest.approx(10, rel=0.06 if key == "selection_rate" else 1e-6), key


def test_recall_rests_on_the_clusters_that_have_positives(sample):
    truth = np.arange(1000) < 30
    whole = sample(truth, pred={"a": np.arange(1000) % 3 == 0}, cluster=np.arange(1000) // 10)
    found = designs(whole, ["recall", "specificity"])
    assert found["recall"].degrees_of_freedom < 3 < 90 < found["specificity"].degrees_of_freedom


def test_order_names_and_expansion_change_nothing(sample, columns_of, taken, task):
    rng = np.random.default_rng(1)
    columns = columns_of(task, 150) | {"weight": rng.lognormal(size=150), "cluster": rng.integers(0, 25, 150)}
    frequency = rng.integers(1, 4, 150)
    expanded = taken(columns, rng.permutation(np.repeat(np.arange(150), frequency)))
    expanded |= {"cluster": [f"c{-code}" for code in expanded["cluster"]], "weight": expanded["weight"] / 1e3}
    assert_same(designs(sample(**columns, frequency=frequency)), designs(sample(**expanded)))


def test_a_slice_with_gaps_or_one_cluster(sample, columns_of, taken, task):
    columns = columns_of(task, 300) | {"cluster": np.arange(300) // 50}
    whole = sample(**columns)
    some = np.flatnonzero(columns["cluster"] % 2)
    alone = sample(**taken(columns, some))
    assert_same(designs(alone._replace(rows=whole.rows.take(some))), designs(alone))
    one = sample(**taken(columns, np.arange(250, 300)) | {"cluster": None})
    for key, design in designs(one._replace(rows=whole.rows.take(np.arange(250, 300)))).items():
        assert design.degrees_of_freedom == pytest.approx(1, abs=0.2), key
        assert design.design_effect > 10, key


def test_each_class_has_the_design_of_its_own_binary_task(sample):
    rng = np.random.default_rng(3)
    cluster, weight = rng.integers(0, 30, 600), rng.lognormal(size=600)
    truth = rng.integers(0, 3, 600)
    pred = np.where(rng.random(600) < cluster / 30, truth, rng.choice([0, 1, 4], 600))
    whole = sample(truth, pred={"a": pred}, cluster=cluster, weight=weight, labels=[0, 1, 2, 3, 4])
    by_class = ClusterEffects(whole.model()).on_classes()
    assert by_class["recall"][0].design_effect > 1
    assert by_class["f1"][3] == (1, math.inf)
    for code in (0, 1, 2, 4):
        alone = designs(
            sample(truth == code, pred={"a": pred == code}, cluster=cluster, weight=weight), by_class
        )
        assert_same({key: by_class[key][code] for key in alone}, alone)


@pytest.mark.parametrize(
    "spell", [np.negative, np.uint64, np.float32, lambda ids: 3 * ids, lambda ids: ids << 40]
)
def test_a_report_does_not_depend_on_how_clusters_are_spelled(spell):
    rng = np.random.default_rng(3)
    ids = rng.integers(0, 60, 400)
    truth = rng.random(400) < rng.random(60)[ids]
    columns = {"score": 0.8 * rng.random(400) + 0.2 * truth, "by": rng.choice(["a", "b"], 400)}

    def bounds(cluster):
        report = sy.evaluate(truth, cluster=cluster, **columns).to_dict()
        assert report["clusters"] == len(set(ids))
        models = [part["models"]["model"] for part in (report, *report["slices"]["slice"].values())]
        return [estimate["low"] for model in models for estimate in model["metrics"].values()]

    assert bounds(spell(ids)) == pytest.approx(bounds([f"id {each}" for each in ids]), rel=1e-6)
