"""The parts of the search for weak spots, each against a slow and obvious version."""

from itertools import combinations_with_replacement

import numpy as np
import pytest

from steelyard.batches.in_memory import read_rows
from steelyard.inference.excess_loss import Misranking, ScaledErrors
from steelyard.inference.spots.halves import split
from steelyard.inference.spots.search import Search, members
from steelyard.rows.containers import as_column
from steelyard.rows.features import Explored
from steelyard.rows.inputs import sort_inputs
from steelyard.rows.rows import Reading
from steelyard.rows.weights import Weights
from steelyard.summaries.error_profile import ErrorProfile
from steelyard.summaries.ranks import Ranks


def read(truth, pred, columns, **extras):
    rows = read_rows(sort_inputs(truth, pred, None, None, None, False, **extras).as_columns({}), Reading())
    return rows, Explored.of({name: as_column(values, name) for name, values in columns.items()}, rows)


def test_the_losses_of_rows_add_up_to_those_of_the_summaries():
    rng = np.random.default_rng(0)
    truth, score = rng.integers(2, size=900).astype(np.uint8), rng.random(900).round(2)
    weights, group = Weights(rng.random(900) + 0.1), np.zeros(900, np.uint8)
    misranking = Misranking(Ranks.of(truth, score, 2, weights), 1)
    residuals = rng.normal(size=900) * score
    errors = ScaledErrors([ErrorProfile.of(score, residuals, weights)])
    for loss, by_row in (
        (misranking, misranking.by_row(truth, score)),
        (errors, errors.by_row(score, residuals)),
    ):
        (sums,) = by_row.sums(group, 1, weights.weight_sum, weights.squared_weight_sum)
        np.testing.assert_allclose(sums, loss.whole, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_the_first_region_is_the_best_of_all_boxes(seed):
    rng = np.random.default_rng(seed)
    columns = {name: rng.integers(5, size=4000) for name in "abc"}
    excess = rng.normal(size=4000) + (np.isin(columns["a"], [1, 2]) & (columns["c"] > seed))
    ranges = [
        (values >= low) & (values <= high)
        for values in columns.values()
        for low, high in combinations_with_replacement(range(5), 2)
    ]
    boxes = [one & other for one, other in combinations_with_replacement(ranges, 2)]
    best = max(boxes, key=lambda box: excess[box].sum() / np.sqrt(box.sum() + 1))
    features = read(columns["a"] % 2, columns["b"] % 2, columns)[1].features
    signals = [np.column_stack([excess, np.ones(4000)])]
    region = next(Search(features, np.arange(4000)).regions(signals, signals, 4000))
    np.testing.assert_array_equal(members(region), best)


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.int64])
def test_a_code_counts_the_edges_below_the_value(kind):
    rng = np.random.default_rng(1)
    values = (rng.lognormal(2, 2, 5000) * (rng.random(5000) < 0.7)).round(1).astype(kind)
    (feature,) = read(values > 1, values > 2, {"x": values})[1].features
    np.testing.assert_array_equal(feature.codes, sum(values > edge for edge in feature.edges.tolist()))
    assert np.bincount(feature.codes).all()
    assert feature.only[0] == 0


def test_equal_rows_are_split_like_coin_tosses_whether_listed_or_counted():
    truth, pred, counts = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), np.array([400, 100, 100, 400])
    counted = read(truth, pred, {}, frequency=counts)[0]
    listed = read(truth.repeat(counts), pred.repeat(counts), {})[0]
    firsts = np.array([split(counted, [], seed)[0].weight_sum for seed in range(300)])
    np.testing.assert_array_equal(split(listed, [], 0)[0].weight_sum, firsts[0])
    np.testing.assert_allclose(firsts.mean(axis=0), counts / 2, rtol=0.03)
    np.testing.assert_allclose(firsts.var(axis=0), counts / 4, rtol=0.3)


def test_a_cluster_is_never_split_and_its_half_ignores_the_order():
    rng = np.random.default_rng(2)
    truth, pred, cluster = rng.normal(size=600), rng.normal(size=600), rng.integers(40, size=600).astype(str)
    order = rng.permutation(600)
    first, second = split(read(truth, pred, {}, cluster=cluster)[0], [], 0)
    shuffled, _ = split(read(truth[order], pred[order], {}, cluster=cluster[order])[0], [], 0)
    assert not set(cluster[first.rows]) & set(cluster[second.rows])
    assert set(order[shuffled.rows]) == set(first.rows)
