"""Columns of costs: the threshold of least cost, and the same report from rows that are read in blocks."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import steelyard as sy
from steelyard.batches.rereading import Reread
from steelyard.tasks.binary.cost_columns import _reached
from steelyard.tasks.binary.thresholds import search

ROWS = 1500
COLUMNS = {"cost_fp": "fee", "cost_fn": "amount"}


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(7)
    truth = (rng.random(ROWS) < 0.25).astype(int)
    return pl.DataFrame(
        {
            "y": truth,
            "good": 1 / (1 + np.exp(2 - 2 * truth - rng.normal(size=ROWS))),
            "poor": np.round(1 / (1 + np.exp(2 - truth - rng.normal(size=ROWS))), 2),
            "fee": rng.uniform(0, 2, ROWS),
            "amount": rng.lognormal(1, 1, ROWS),
            "region": rng.choice(["north", "south", "west"], ROWS),
            "weight": rng.lognormal(0, 0.5, ROWS),
            "shop": rng.integers(0, 50, ROWS),
        }
    )


def money(report):
    """Every figure that the costs bear on."""
    result = report.result
    estimates, numbers = [], []
    for name, model in result.models.items():
        parts = [part.models[name] for parts in result.slices.values() for part in parts.values()]
        estimates += [each.diagnostics[key] for each in (model, *parts) for key in ("cost", "saving")]
        if model.threshold:
            estimates += model.threshold.expected.values()
            numbers += [model.threshold.value, *model.curves.score.missed_cost]
    numbers += [number for each in estimates for number in (each.value, each.low, each.high)]
    tests = [test for test in result.comparisons if test.metric == "saving"]
    assert len(tests) == len(result.models) - 1
    return numbers + [number for test in tests for number in (test.difference, test.low, test.high, test.p)]


@pytest.mark.parametrize("probes", [3, 1 << 15])
@pytest.mark.parametrize("score", ["good", "poor"])
@pytest.mark.parametrize(
    "costs", [COLUMNS, {"cost_fp": "fee", "cost_fn": 4}, {"cost_fp": 2, "cost_fn": "amount"}]
)
def test_the_threshold_has_the_least_cost_of_all_the_scores(data, costs, score, probes, monkeypatch):
    monkeypatch.setattr(search, "_PROBES_OF_A_PASS", probes)
    alarm, miss = (data[cost].to_numpy() if isinstance(cost, str) else cost for cost in costs.values())
    truth, scores, weight = (data[name].to_numpy() for name in ("y", score, "weight"))
    each = {
        cut: np.average(np.where(truth, miss, alarm) * (truth != (scores >= cut)), weights=weight)
        for cut in np.unique(scores)
    }
    report = sy.evaluate("y", score=score, data=data, weight="weight", **costs)
    assert report.result.models[score].threshold.value == min(each, key=each.get)
    assert report["cost"].value == pytest.approx(min(each.values()))


def test_a_column_of_equal_costs_is_that_one_cost(data):
    options = {"score": ["good", "poor"], "data": data, "threshold": sy.Goal(max_fpr=0.1), "by": "region"}
    columns = sy.evaluate("y", cost_fp=np.full(ROWS, 2), cost_fn=np.full(ROWS, 5), **options).result
    numbers = sy.evaluate("y", cost_fp=2, cost_fn=5, **options).result
    for one, other in [
        (columns.models["good"].diagnostics["saving"], numbers.models["good"].diagnostics["saving"]),
        (
            columns.models["good"].threshold.expected["cost"],
            numbers.models["good"].threshold.expected["cost"],
        ),
        (columns.comparisons[0], numbers.comparisons[0]),
    ]:
        assert (one.low, one.high) == pytest.approx((other.low, other.high))


@pytest.mark.parametrize(
    ("of_rows", "of_report"),
    [
        ({"score": "good"}, {}),
        ({"score": ["good", "poor"], "weight": "weight", "by": "region"}, {"prevalence": 0.1}),
        ({"score": ["good", "poor"]}, {"threshold": sy.Goal(budget=200)}),
        ({"score": ["good", "poor"], "cluster": "shop", "by": "region"}, {"threshold": 0.3}),
    ],
)
def test_saved_batches_give_the_report_of_the_rows_in_memory(data, of_rows, of_report, tmp_path):
    first, *others = (sy.summarize("y", data=part, **COLUMNS, **of_rows) for part in data.iter_slices(400))
    first.save(tmp_path / "first")
    total = sum(others, sy.Summary.load(tmp_path / "first")).report(**of_report)
    in_memory = sy.evaluate("y", data=data, **COLUMNS, **of_rows, **of_report)
    assert money(total) == pytest.approx(money(in_memory))
    assert total.verdict.splitlines()[0] == in_memory.verdict.splitlines()[0]


def test_batches_of_predicted_labels_take_a_column(data):
    data = data.with_columns(pl.col("good", "poor").gt(0.3).cast(int))
    options = {"pred": ["good", "poor"], "cost_fn": "amount"}
    total = sum(sy.summarize("y", data=part, **options) for part in data.iter_slices(400)).report(cost_fp=2)
    assert money(total) == pytest.approx(money(sy.evaluate("y", data=data, cost_fp=2, **options)))


@pytest.mark.parametrize("source", ["file", "dask"])
def test_rows_in_blocks_give_the_report_of_the_rows_in_memory(data, source, tmp_path):
    data.write_parquet(path := tmp_path / "rows.parquet")
    options = {"score": ["good", "poor"], "by": "region", **COLUMNS}
    if source == "file":
        report = sy.evaluate("y", data=path, memory="20KB", **options)
    else:
        frame = pytest.importorskip("dask.dataframe").read_parquet(path).repartition(npartitions=3)
        report = sy.evaluate("y", data=frame, **options)
    assert money(report) == pytest.approx(money(sy.evaluate("y", data=data, **options)))


def test_more_slices_take_no_more_passes(data, monkeypatch):
    passes, summed = [], Reread.summed
    monkeypatch.setattr(Reread, "summed", lambda self, works: passes.append(1) or summed(self, works))

    def count(by):
        passes.clear()
        sy.summarize("y", score="good", data=data, by=by, categorical=by, **COLUMNS).report(threshold=0.3)
        return len(passes)

    assert count("shop") == count("region") > 0


def test_a_summary_refuses_costs_that_it_cannot_give(data):
    def summary(**options):
        return sy.summarize("y", score="good", data=data, **options)

    with pytest.raises(sy.InputError, match="does not hold that column of `cost_fp=`"):
        summary(cost_fn="amount").report(cost_fp="fee")
    with pytest.raises(sy.InputError, match="no column of costs with `bins=`"):
        summary(cost_fn="amount", bins=64)
    with pytest.raises(sy.InputError, match=r"`cost_fp=` is 1\.0 in one and 2\.0"):
        summary(cost_fp=1) + summary(cost_fp=2)
    with pytest.raises(sy.InputError, match="cost cannot be less than 0"):
        summary(cost_fn=-data["amount"])


@given(st.lists(st.floats(allow_nan=False), max_size=40), st.lists(st.floats(allow_nan=False), max_size=20))
def test_each_score_reaches_the_cuts_at_or_below_it(cuts, others):
    rising, scores = np.unique(cuts), np.array([*cuts, *others] * 9, float)
    assert _reached(rising, scores).tolist() == [(rising <= score).sum() for score in scores]
