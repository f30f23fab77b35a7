import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_softmax, logit, softmax

import steelyard as sy

OLD = Path(__file__).parents[1] / "results" / "schema-1"


def saved(report):
    return sy.Report.from_dict(json.loads(report.to_json()))


def two_classes(rows, seed=0):
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(-1, 1.5, rows)
    return (rng.random(rows) < expit(log_odds)).astype(int), log_odds


def many_classes(rows, classes=4, seed=0):
    rng = np.random.default_rng(seed)
    logits = rng.normal(0, 1.5, (rows, classes))
    return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1), logits


def logistic_fit(truth, values, weight=None):
    """Each row's probability under the line of greatest likelihood."""
    values = (values - np.median(values)) / values.std()

    def loss(line):
        return np.average(np.logaddexp(0, (1 - 2 * truth) * (line[0] + line[1] * values)), weights=weight)

    line = minimize(loss, [0, 0], method="BFGS", jac="3-point", options={"gtol": 1e-9}).x
    return expit(line[0] + line[1] * values)


def temperature_fit(truth, logits, weight=None):
    def loss(power):
        return -np.average(
            log_softmax(logits / np.exp(power), 1)[np.arange(len(truth)), truth], weights=weight
        )

    return np.exp(minimize_scalar(loss, bounds=(-6, 6), options={"xatol": 1e-9}).x)


def count_flagged(report):
    return sum(row[report.result.labels.index(1)] for row in report.result.models["model"].confusion.counts)


# The threshold


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize(
    "threshold", [None, 0.7, 0.3, sy.Goal(maximize="f1"), sy.Goal(budget=40), sy.Goal(cost_fp=1e6, cost_fn=1)]
)
def test_the_reports_own_rows_are_flagged_as_it_flagged_them(dtype, threshold):
    truth, log_odds = two_classes(600)
    score = expit(log_odds).round(1).astype(dtype)
    truth[score.argmax()] = 0  # So that the dearest false alarms make it flag nothing.
    report = saved(sy.evaluate(truth, score=score, threshold=threshold))
    through_text = [float(str(value)) for value in score]
    for new in (score, score.astype(float), through_text):
        assert report.apply(new)["flagged"].sum() == count_flagged(report)


def test_a_score_on_the_threshold_is_flagged_and_the_float_below_is_not():
    truth, log_odds = two_classes(200)
    report = sy.evaluate(truth, score=expit(log_odds), threshold=0.7)
    assert report.apply([np.nextafter(0.7, 0), 0.7])["flagged"].to_list() == [False, True]
    assert report.apply(np.float32([0.7]))["flagged"].item()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("goal", [None, sy.Goal(maximize="f1")])
@pytest.mark.parametrize("shift", [600, 0, -1])
def test_low_scores_are_flagged_where_lower_is_positive(dtype, goal, shift):
    truth, log_odds = two_classes(600)
    points = (shift + expit(-log_odds).round(1)).astype(dtype)
    threshold = goal or round(shift + 0.3, 1)
    report = saved(sy.evaluate(truth, score=points, threshold=threshold, lower_is_positive=True))
    found, cut = report.apply(points), report.result.models["model"].threshold.value
    assert found["score"].to_list() == points.tolist()
    assert found["flagged"].to_list() == (points <= points.dtype.type(cut)).tolist()
    assert found["flagged"].sum() == count_flagged(report)
    np.testing.assert_allclose(found["probability"], logistic_fit(truth, points.astype(float)), atol=1e-6)


def test_logits_and_tables_give_what_the_positive_probability_gives():
    truth, log_odds = two_classes(500)
    score, goal = expit(2 * log_odds), sy.Goal(maximize="f1")
    expected = sy.evaluate(truth, score=score, threshold=goal).apply(score)
    table, logits = np.column_stack([1 - score, score]), np.column_stack([-log_odds, log_odds])
    for given in (dict(proba=table), dict(logits=logits), dict(logits=2 * log_odds)):
        found = saved(sy.evaluate(truth, threshold=goal, **given)).apply(*given.values())
        assert found["flagged"].equals(expected["flagged"])
        np.testing.assert_allclose(found["probability"], expected["probability"], atol=1e-9)
    first = sy.evaluate(1 - truth, proba=table[:, ::-1], positive=0, threshold=goal).apply(table[:, ::-1])
    assert first["flagged"].equals(expected["flagged"])


def test_a_pair_of_probabilities_stands_for_the_score_only_where_its_order_is_known():
    truth, log_odds = two_classes(200)
    report = sy.evaluate(truth, score=expit(log_odds))
    assert report.apply([[0.2, 0.8]]).equals(report.apply([0.8]))
    for options in (dict(score=expit(log_odds), labels=[1, 0], positive=1), dict(score=log_odds)):
        with pytest.raises(sy.InputError, match="one number a row"):
            sy.evaluate(truth, **options).apply([[0.2, 0.8]])


def test_a_masked_class_has_no_chance():
    truth, logits = many_classes(300, 3)
    found = sy.evaluate(truth, logits=logits).apply(np.array([[0, -np.inf, 0]]))
    assert found.row(0) == (0, 0.5, 0.5, 0, 0.5)


def test_each_label_has_its_own_threshold():
    rng = np.random.default_rng(0)
    score = rng.random((200, 2))
    data = pl.DataFrame(
        {"a": score[:, 0] > 0.4, "b": score[:, 1] > 0.6, "b_p": score[:, 1], "a_p": score[:, 0]}
    )
    options = dict(task="multilabel", threshold={"a": 0.2, "b": 0.9})
    report = saved(sy.evaluate(["a", "b"], score=["b_p", "a_p"], data=data, **options))
    assert report.apply(data).to_dict(as_series=False) == {
        "flagged_a": (score[:, 0] >= 0.2).tolist(),
        "flagged_b": (score[:, 1] >= 0.9).tolist(),
    }


# The probabilities


@pytest.mark.parametrize("rows", [300, 20_000])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("scale", ["probability", "points", "far", "tiny", "skewed", "logits", "wide logits"])
def test_a_score_of_any_scale_gets_the_logistic_fit(scale, weighted, rows):
    truth, log_odds = two_classes(rows)
    weight = np.random.default_rng(1).lognormal(size=rows) if weighted else None
    values = {
        "points": 600 + 50 * log_odds,
        "far": 1e9 + log_odds,
        "tiny": 1e-12 * log_odds,
        "skewed": np.exp(log_odds),
        "wide logits": 30 * log_odds,
    }.get(scale, 2 * log_odds + 1)
    new = expit(values) if scale == "probability" else values
    given = {"logits" if "logits" in scale else "score": new}
    report = saved(sy.evaluate(truth, **given, weight=weight, threshold=0.5))
    np.testing.assert_allclose(
        report.apply(new)["probability"], logistic_fit(truth, values, weight), atol=5e-4
    )


def test_the_fit_is_scikit_learns():
    linear_model = pytest.importorskip("sklearn.linear_model")
    truth, log_odds = two_classes(800)
    score, weight = expit(3 * log_odds), np.arange(800) % 3 + 1
    peer = linear_model.LogisticRegression(C=1e12, tol=1e-10).fit(logit(score)[:, None], truth, weight)
    found = sy.evaluate(truth, score=score, frequency=weight).apply(score)["probability"]
    np.testing.assert_allclose(found, peer.predict_proba(logit(score)[:, None])[:, 1], atol=1e-6)


@pytest.mark.parametrize("scale", [expit, lambda values: 100 * values])
def test_probabilities_are_those_of_the_stated_prevalence(scale):
    truth, log_odds = two_classes(900)
    weight = np.where(truth, 0.02 / truth.mean(), 0.98 / (1 - truth.mean()))
    report = sy.evaluate(truth, score=scale(log_odds), prevalence=0.02, threshold=0.5)
    found = report.apply(scale(log_odds))["probability"]
    np.testing.assert_allclose(found, logistic_fit(truth, log_odds, weight), atol=1e-6)
    assert np.average(found, weights=weight) == pytest.approx(0.02)


def test_parted_classes_get_platts_targets_and_a_constant_gets_the_share():
    report = sy.evaluate([0, 0, 0, 1, 1], score=[2, 2, 2, 5, 5], threshold=3)
    np.testing.assert_allclose(report.apply([2, 5])["probability"], [1 / 5, 3 / 4])
    report = sy.evaluate([0, 0, 0, 1, 1], score=[0.1] * 5)
    np.testing.assert_allclose(report.apply([0.1, 0.9])["probability"], [0.4, 0.4])


@pytest.mark.parametrize("sharpness", [0.02, 0.4, 1, 3, 20])
@pytest.mark.parametrize("weighted", [False, True])
def test_many_classes_get_the_temperature_of_least_log_loss(sharpness, weighted):
    truth, logits = many_classes(1000)
    logits, weight = sharpness * logits, np.random.default_rng(1).lognormal(size=1000) if weighted else None
    expected = softmax(logits / temperature_fit(truth, logits, weight), axis=1)
    for given in [dict(logits=logits), dict(proba=softmax(logits, axis=1))][: 1 + (sharpness < 20)]:
        found = saved(sy.evaluate(truth, **given, weight=weight)).apply(*given.values())
        assert found["predicted"].to_list() == logits.argmax(axis=1).tolist()
        np.testing.assert_allclose(found[:, 2:], expected, atol=3e-4)
        np.testing.assert_allclose(found["probability"], expected.max(axis=1), atol=3e-4)


def test_a_long_table_is_tempered_whole_and_left_unchanged():
    truth, logits = many_classes(40_000)
    report = sy.evaluate(truth[:500], logits=3 * logits[:500])
    given = np.asfortranarray(logits)
    expected = softmax(logits / report.result.models["model"].recalibration.temperature, axis=1)
    np.testing.assert_allclose(report.apply(given)[:, 2:], expected, rtol=1e-12)
    np.testing.assert_array_equal(given, logits)


def test_the_sample_of_a_long_table_is_not_misled_by_its_order():
    truth, logits = many_classes(100_000)
    logits[::2] *= 4
    for weight in (None, np.where(np.arange(100_000) % 2, 1.0, 9.0)):
        fitted = sy.evaluate(truth, logits=logits, weight=weight).result.models["model"].recalibration
        assert fitted.temperature == pytest.approx(temperature_fit(truth, logits, weight), rel=0.02)


def test_the_sample_holds_the_few_mistakes_of_a_good_model():
    rng = np.random.default_rng(0)
    truth, logits = rng.integers(0, 3, 200_000), rng.normal(size=(200_000, 3))
    logits[np.arange(len(truth)), truth] += 5.5
    fitted = sy.evaluate(truth, logits=4 * logits).result.models["model"].recalibration
    assert fitted.temperature == pytest.approx(temperature_fit(truth, 4 * logits), rel=0.01)


def test_columns_are_read_as_the_report_read_them():
    truth, logits = many_classes(400, 3)
    names, proba = np.array(["cat", "ant", "dog"]), softmax(2 * logits, axis=1)
    data = pl.DataFrame(proba, schema=[f"p_{name}" for name in names]).with_columns(y=names[truth])
    report = saved(sy.evaluate("y", proba=data.columns[:3], data=data))
    expected = report.apply(proba)
    assert expected["predicted"].to_list() == names[proba.argmax(axis=1)].tolist()
    renamed = data.select(dog="p_dog", cat="p_cat", ant="p_ant")
    assert report.apply(data.select(data.columns[::-1])).equals(expected)
    assert report.apply(renamed).equals(expected)


@pytest.mark.parametrize("kind", ["probability", "points", "classes"])
def test_batches_give_the_fit_of_the_rows_in_memory(kind, tmp_path):
    truth, values = many_classes(3000) if kind == "classes" else two_classes(3000)
    option, new = (
        "logits" if kind == "classes" else "score",
        expit(values) if kind == "probability" else values,
    )
    parts = [sy.summarize(truth[at::3], **{option: new[at::3]}) for at in range(3)]
    parts[0].save(tmp_path / "first.summary")
    options = {} if kind == "classes" else dict(threshold=0.5)
    report = (sy.Summary.load(tmp_path / "first.summary") + parts[1] + parts[2]).report(**options)
    expected = sy.evaluate(truth, **{option: new}, **options).apply(new)
    np.testing.assert_allclose(
        saved(report).apply(new).cast(pl.Float64), expected.cast(pl.Float64), atol=1e-9
    )
    if kind != "classes":
        binned = sy.evaluate(truth, score=new, bins=1000, **options).apply(new)
        np.testing.assert_allclose(binned["probability"], expected["probability"], atol=1e-3)


# What it cannot give


def test_a_report_of_the_first_release_gives_what_it_has():
    data = json.loads((OLD / "binary.json").read_text("utf-8"))
    name, model = "tree", data["models"]["tree"]
    slope, intercept = (model["diagnostics"][f"calibration_{key}"]["value"] for key in ("slope", "intercept"))
    new = np.array([model["threshold"]["value"], 0.001])
    found = sy.Report.from_dict(data | {"prevalence": None}).apply(new, name)
    assert found["flagged"].to_list() == [True, False]
    np.testing.assert_allclose(found["probability"], expit(intercept + slope * logit(new)))
    share = data["support"][data["labels"].index(data["positive"])] / sum(data["support"])
    rarer = sy.Report.from_dict(data | {"prevalence": 0.01}).apply(new, name)
    np.testing.assert_allclose(
        logit(rarer["probability"]) - logit(found["probability"]), logit(0.01) - logit(share)
    )
    del model["diagnostics"]["calibration_slope"]
    with pytest.warns(UserWarning, match="saved by steelyard 0.1.0"):
        assert sy.Report.from_dict(data).apply(new, name)["probability"].null_count() == 2


def test_many_classes_of_the_first_release_are_predicted_without_probabilities():
    report = sy.Report.load(OLD / "multiclass.json")
    labels, name = report.result.labels, next(iter(report.result.models))
    with pytest.warns(UserWarning, match="no temperature"):
        found = report.apply(np.eye(len(labels)), name)
    assert found["predicted"].to_list() == labels
    assert found["probability"].null_count() == len(labels)


def test_without_a_threshold_nothing_is_flagged_or_cleared():
    truth, log_odds = two_classes(200)
    with pytest.warns(UserWarning, match="no threshold"):
        found = sy.evaluate(truth, score=log_odds).apply([0.0, 1.0])
    assert found.null_count().row(0) == (0, 2, 0)


def test_rows_without_a_score_keep_their_places():
    truth, log_odds = two_classes(200)
    report = sy.evaluate(truth, score=expit(log_odds))
    with pytest.warns(UserWarning, match="2 in all, the first at position 0"):
        found = report.apply([None, 0.9, np.nan, 0.1])
    assert found["flagged"].to_list() == [None, True, None, False]
    assert found.drop_nulls().equals(report.apply([0.9, 0.1]))
    with pytest.warns(UserWarning, match="1 in all"):
        assert report.apply([np.nan]).rows() == [(None, None, None)]
    assert report.apply([]).shape == (0, 3)


@pytest.mark.parametrize(
    ("new", "model", "words"),
    [
        ([0.5], None, "several models: 'a', 'b'"),
        ([0.5], "c", "no model 'c'"),
        ([0.5, 55], "a", "position 1. The report's scores were probabilities"),
        ([np.inf], "a", "infinite"),
        (["high"], "a", "text"),
        ([[0.5, 0.9]], "a", "sum to 1.4"),
        ("new.csv", "a", "steelyard apply"),
        ({"x": [0.1], "y": [0.2], "z": [0.3]}, "a", "lacks the report's columns"),
        ({"b": [0.1]}, "a", "lacks the report's columns"),
        (0.5, "a", "new_scores"),
        ({"id": [0, 1], "p": [1.0, 0.0]}, "a", "Give that one column"),
        (np.full((2, 2, 2), 0.5), "a", "Give that one column"),
        (pl.LazyFrame({"a": [0.5]}), "a", "collect them first"),
    ],
)
def test_bad_new_scores_are_refused(new, model, words):
    truth, log_odds = two_classes(100)
    report = sy.evaluate(truth, score={"a": expit(log_odds), "b": expit(log_odds / 2)})
    with pytest.raises(sy.InputError, match=words):
        report.apply(new, model)


def test_the_other_kind_of_output_is_refused_with_advice_that_apply_can_take():
    truth, logits = many_classes(100)
    proba = softmax(logits, axis=1)
    with pytest.raises(sy.InputError, match="Give the new ones on that scale"):
        sy.evaluate(truth, proba=proba).apply(logits)
    with pytest.raises(sy.InputError, match="Give its logits"):
        sy.evaluate(truth, logits=logits).apply(proba)
    with pytest.raises(sy.InputError, match="Give its logits"):
        sy.evaluate(truth == 0, logits=logits[:, 0]).apply(np.linspace(0, 1, 100))
    with pytest.raises(sy.InputError, match=r"each row needs as many numbers.* is \(4,\)"):
        sy.evaluate(truth, proba=proba).apply(proba[0])


def test_a_report_without_scores_is_refused():
    for truth, pred in [([0, 1, 1], [0, 1, 0]), ([0, 1, 2], [0, 1, 1]), ([0.5, 1.5, 2.5], [0.4, 1.0, 2.0])]:
        with pytest.raises(sy.InputError, match="to apply"):
            sy.evaluate(truth, pred=pred).apply([0.5])


# The finding


def gain(report):
    (finding,) = (each for each in report.findings if each.code == "miscalibrated")
    return finding


def test_the_gain_is_that_of_leaving_each_row_out():
    truth, log_odds = two_classes(120)
    score = expit(4 * log_odds + 7)
    losses = []
    for row in range(len(truth)):
        chance = logistic_fit(truth, log_odds, np.arange(len(truth)) != row)[row]
        losses.append(-np.log(chance if truth[row] else 1 - chance))
    finding = gain(sy.evaluate(truth, score=score))
    assert finding.details["recalibrated_log_loss"] == pytest.approx(np.mean(losses), abs=5e-4)
    assert "`report.apply`" in finding.message

    truth, logits = many_classes(150)
    losses = []
    for row in range(len(truth)):
        temperature = temperature_fit(truth, logits, np.arange(len(truth)) != row)
        losses.append(-log_softmax(logits[row] / temperature)[truth[row]])
    finding = gain(sy.evaluate(truth, logits=5 * logits))
    # The allowance is of the first order, so it is held to a share of what it allows for.
    own = -log_softmax(logits / temperature_fit(truth, logits), axis=1)[np.arange(len(truth)), truth].mean()
    assert finding.details["recalibrated_log_loss"] - own == pytest.approx(np.mean(losses) - own, rel=0.15)


def test_the_gain_does_not_depend_on_the_scores_scale():
    truth, log_odds = two_classes(300)
    usual, tiny = (gain(sy.evaluate(truth, score=log_odds * scale)).details for scale in (1e-12, 1e-200))
    assert tiny["recalibrated_log_loss"] == pytest.approx(usual["recalibrated_log_loss"])


def test_no_gain_is_promised_where_a_line_cannot_help():
    score = np.repeat([0.2, 0.4, 0.6, 0.8], 1000)
    values = logit(score[::1000])
    gaps = np.array([1, -values[0] / values[1], values[0] / values[1], -1]) * 0.1
    shares = score + np.repeat(gaps, 1000)
    finding = gain(sy.evaluate(np.tile(np.arange(1000), 4) < 1000 * shares, score=score))
    assert "would not lower the log loss" in finding.message
