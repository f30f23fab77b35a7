"""A slice is weak where the model errs more than on other rows with similar predictions."""

import numpy as np
import pytest
from scipy.special import expit, softmax

import steelyard as sy
from steelyard.render.findings import message
from steelyard.render.tables import tables
from steelyard.results.result import Finding

ROWS = 60_000


def weak(report):
    (slices,) = report.result.slices.values()
    return [name for name, part in slices.items() if part.weak]


def population(kind):
    """A true model's columns, whose slices differ in how hard or how large they are."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=ROWS)
    quartile = np.digitize(x, [-0.674, 0, 0.674]).astype(str)
    if kind == "regression":
        store = rng.integers(0, 40, ROWS)
        pred = np.sort(rng.lognormal(4, 1, 40))[store] * rng.lognormal(0, 0.2, ROWS)
        return {"truth": pred * rng.normal(1, 0.1, ROWS), "pred": pred, "by": store.astype(str)}
    if kind == "proba":
        proba = softmax(rng.normal(size=(ROWS, 3)) + np.outer(x, [2, 0, -2]), axis=1)
        return {
            "truth": (rng.random((ROWS, 1)) > proba.cumsum(axis=1)).sum(axis=1),
            "proba": proba,
            "by": quartile,
        }
    score = expit(2 * x + rng.normal(size=ROWS))
    output = {"score": score} if kind == "score" else {"pred": score > 0.5}
    return {"truth": rng.random(ROWS) < score, **output, "by": quartile}


def spoilt(columns):
    """The same, with a further slice in which each row has the prediction of another."""
    (output,) = columns.keys() - {"truth", "by"}
    values = columns[output].copy()
    values[:3000] = values[:3000][::-1]
    return columns | {output: values, "by": np.where(np.arange(ROWS) < 3000, "bad", columns["by"])}


def in_batches(columns, folder):
    spans = [slice(start, start + 20_000) for start in range(0, ROWS, 20_000)]
    first, *rest = (sy.summarize(**{key: part[span] for key, part in columns.items()}) for span in spans)
    first.save(folder / "first.summary")
    return sum(rest, sy.Summary.load(folder / "first.summary")).report()


@pytest.mark.parametrize("kind", ["score", "labels", "proba", "regression"])
@pytest.mark.parametrize("path", ["rows", "weights", "clusters", "batches"])
def test_a_true_model_has_no_weak_slice_and_a_spoilt_slice_is_the_only_one(kind, path, tmp_path):
    extras = {
        "weights": {"weight": np.random.default_rng(1).lognormal(0, 0.7, ROWS)},
        "clusters": {"cluster": np.arange(ROWS) // 10},
    }.get(path, {})

    def report(columns):
        return in_batches(columns, tmp_path) if path == "batches" else sy.evaluate(**columns, **extras)

    assert weak(report(population(kind))) == []
    assert weak(report(spoilt(population(kind)))) == ["bad"]


def test_slicing_a_true_model_by_its_own_output_finds_nothing():
    for kind, output in (("score", "score"), ("regression", "pred")):
        columns = population(kind)
        assert weak(sy.evaluate(**columns | {"by": columns[output]})) == []


@pytest.mark.parametrize("spread", [1, 30])
@pytest.mark.parametrize("noisy", ["truth", "pred"])
def test_a_slice_that_is_better_than_the_other_rows_is_not_weak(spread, noisy):
    rng, group = np.random.default_rng(0), np.repeat(["a", "b", "c"], 3000)
    errors = rng.normal(size=9000) * np.repeat([1, 9, 14], 3000)
    columns = dict.fromkeys(["truth", "pred"], rng.normal(0, spread, 9000))
    report = sy.evaluate(**columns | {noisy: columns[noisy] + errors}, by={"g": group})
    (found,) = (found for found in report.findings if found.code == "weak-slice")
    assert found.details["slices"] == ["c"]
    own, overall = np.sqrt(np.mean(errors[6000:] ** 2)), np.sqrt(np.mean(errors**2))
    assert f"On “g = c”, RMSE is {own:.2f} against {overall:.3f} on all rows" in found.message


def test_a_small_store_is_weak_for_its_size():
    columns = population("regression")
    errors = (columns["truth"] - columns["pred"]) * np.where(columns["by"] == "12", 3, 1)
    report = sy.evaluate(**columns | {"truth": columns["pred"] + errors})
    (found,) = (found for found in report.findings if found.code == "weak-slice")
    assert found.details["slices"] == ["12"]
    assert found.details["value"] < found.details["overall"]
    assert found.details["ratio"] == pytest.approx(3, rel=0.1)
    assert "times as large as on other rows with similar predictions" in found.message


def test_many_weak_slices_are_one_finding_and_the_worst_comes_first_everywhere():
    rng, city = np.random.default_rng(0), np.arange(20_000) % 40
    noise = np.ones(40)
    noise[[1, 2, 3, 4, 38]] = [3, 3.5, 4, 4.6, 9]
    pred = rng.normal(50, 10, 20_000)
    truth = pred + rng.normal(size=20_000) * noise[city]
    report = sy.evaluate(truth, pred=pred, by={"city": np.char.mod("c%02d", city)})
    order = ["c38", "c04", "c03", "c02", "c01"]
    (found,) = (found for found in report.findings if found.code == "weak-slice")
    assert found.details["slices"] == order
    assert found.message.startswith("On “city = c38”")
    assert "does worse on “city = c38”, “city = c04”, “city = c03” and 2 more" in report.verdict
    for full in (False, True):
        (table,) = (table for table in tables(report.result, "en", full) if table.key == "slices")
        assert [row[0] for row in table.rows[:5]] == order
    assert [text.get_text() for text in report.plot("slices").get_yticklabels()[:5]] == order


def test_the_mean_of_other_slices_in_a_stored_finding_is_not_called_the_other_rows():
    report = sy.evaluate([1.5, 2.5], pred=[1.0, 2.0])
    details = {"column": "g", "slice": "b", "metric": "rmse", "value": 9.001, "others": 7.373}
    found = Finding(code="weak-slice", model="model", details=details)
    assert "average 7.373" in message(found, report.result, "en")
