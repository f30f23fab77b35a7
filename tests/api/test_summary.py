import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import steelyard as sy

CELLS = {
    "binary": {"truth": st.sampled_from([0, 1]), "score": st.sampled_from([0.0, 0.2, 0.5, 0.7, 1.0])},
    "signs": {"truth": st.sampled_from([-1, 1]), "score": st.floats(-5, 5)},
    "both": {"truth": st.booleans(), "pred": st.booleans(), "score": st.floats(0, 1)},
    "words": {"truth": st.sampled_from("abc"), "pred": st.sampled_from("abcd")},
    "numbers": {"truth": st.sampled_from([0, 1, 2, 2.5]), "pred": st.sampled_from([0, 1, 1, 3, 0.25])},
}
EXTRAS = {
    "by": st.sampled_from(["x", "y", "z"]),
    "weight": st.sampled_from([0, 0.5, 1, 3]),
    "frequency": st.integers(0, 3),
}


@st.composite
def batched(draw):
    cells = CELLS[draw(st.sampled_from(list(CELLS)))]
    cells = cells | {name: values for name, values in EXTRAS.items() if draw(st.booleans())}
    batches = draw(st.lists(st.lists(st.fixed_dictionaries(cells), max_size=5), min_size=1, max_size=20))
    return list(cells), batches


def columns(names, rows):
    return {name: [row[name] for row in rows] for name in names}


@given(batched(), st.randoms(use_true_random=False))
def test_any_split_order_and_grouping_gives_the_report_in_memory(assert_same, case, random):
    names, batches = case
    parts = [sy.summarize(**columns(names, batch)) for batch in batches]
    while len(parts) > 1:
        random.shuffle(parts)
        parts.append(parts.pop() + parts.pop())
    try:
        expected = sy.evaluate(**columns(names, [row for batch in batches for row in batch]), replicates=100)
    except sy.InputError:
        with pytest.raises(sy.InputError):
            parts[0].report()
    else:
        assert_same(parts[0].report(replicates=100), expected)


def test_saved_batches_of_a_table(assert_same, table, job, tmp_path):
    late = {key: value for key, value in job.items() if key in ("threshold", "champion", "require")}
    reading = {key: value for key, value in job.items() if key not in late}
    for at, rows in enumerate(np.array_split(np.arange(len(table)), 7)):
        sy.summarize(data=table.iloc[rows], **reading).save(tmp_path / f"{at}.summary")
    total = sum(map(sy.Summary.load, tmp_path.iterdir()))
    assert_same(total.report(**late), sy.evaluate(data=table, **job))


def test_logits_in_a_later_batch_rule_out_log_loss():
    report = (sy.summarize([0, 1], score=[0.8, 0.9]) + sy.summarize([0, 1], score=[-3, 1.2])).report()
    assert report["roc_auc"].value == 1
    assert "log_loss" not in report.to_dict()["models"]["model"]["metrics"]


def test_a_batch_may_lack_the_positive_class(assert_same):
    truth, score = ["ham", "ham", "spam", "ham"], [0.1, 0.6, 0.7, 0.2]
    expected = sy.evaluate(truth, score=score, positive="spam")
    early = sum(sy.summarize([t], score=[s], positive="spam") for t, s in zip(truth, score, strict=True))
    late = sum(sy.summarize([t], score=[s]) for t, s in zip(truth, score, strict=True))
    assert_same(early.report(), expected)
    assert_same(late.report(positive="spam"), expected)
    with pytest.raises(sy.InputError, match="Which class is positive"):
        late.report()


@pytest.mark.parametrize("classes", [2, 5])
def test_numbered_classes_need_no_labels(assert_same, classes):
    rng = np.random.default_rng(0)
    truth, proba = rng.integers(classes, size=60), rng.dirichlet(np.ones(classes), 60)
    total = sum(sy.summarize(truth[at : at + 2], proba=proba[at : at + 2]) for at in range(0, 60, 2))
    assert_same(total.report(), sy.evaluate(truth, proba=proba))


def test_classes_numbered_from_one_are_not_misread():
    proba = np.full((3, 3), 1 / 3)
    with pytest.raises(sy.InputError, match="`labels=`"):
        sy.summarize([1, 2, 2], proba=proba) + sy.summarize([1, 2, 3], proba=proba)
    with pytest.raises(sy.InputError, match="`labels=`"):
        sy.summarize([1, 2, 2], proba=proba).report()


def test_many_whole_numbers_ask_for_the_task_and_take_it_at_the_end(assert_same):
    truth, pred = np.arange(60) % 30, np.arange(60) % 29
    total = sum(sy.summarize(truth[at::6], pred=pred[at::6]) for at in range(6))
    with pytest.raises(sy.InputError, match="task="):
        total.report()
    for task in ("multiclass", "regression"):
        assert_same(total.report(task=task), sy.evaluate(truth, pred=pred, task=task))


def test_slices_keep_their_declared_order():
    size = pd.Series(pd.Categorical(["high", "mid", "low"], ["low", "mid", "high"], ordered=True))
    total = sum(sy.summarize([1], score=[0.5], by=size[at : at + 1]) for at in range(3))
    assert list(total.report().result.slices["slice"]) == ["low", "mid", "high"]


def test_a_batch_of_missing_rows_is_counted():
    first = sy.summarize([0, 1], score=[np.nan, np.nan], frequency=[2, 3], missing="drop")
    assert (first + sy.summarize([0, 1], score=[0.2, 0.6])).report().to_dict()["dropped"] == 5
    with pytest.raises(sy.InputError, match="missing value"):
        sy.summarize([0, 1], score=[0.2, np.nan])


def test_a_summary_keeps_no_view_of_a_reused_buffer():
    truth, score, weight = np.array([0, 1, 1]), np.array([0.1, 0.8, 0.9]), np.ones(3)
    summary = sy.summarize(truth, score=score, weight=weight)
    truth[:], score[:], weight[:] = 0, 0, 0
    assert summary.report()["roc_auc"].value == 1


def test_ties_keep_a_summary_small(tmp_path):
    rng = np.random.default_rng(0)
    total = sum(sy.summarize(rng.integers(2, size=500), score=rng.random(500).round(1)) for _ in range(300))
    total.save(tmp_path / "total")
    assert (tmp_path / "total").stat().st_size < 2000
    assert repr(total) == "<Summary of 150,000 rows: 'model'>"


@pytest.mark.parametrize(
    ("other", "option"),
    [
        ({"score": {"tree": [0.2, 0.7]}}, "score"),
        ({"score": None, "pred": [0, 1]}, "pred"),
        ({"by": ["a", "b"]}, "by"),
        ({"weight": [1, 2]}, "weight"),
        ({"positive": 0}, "positive"),
        ({"labels": [1, 0]}, "labels"),
        ({"bins": 100}, "bins"),
    ],
)
def test_summaries_that_do_not_belong_together(other, option):
    with pytest.raises(sy.InputError, match=f"do not belong together: `{option}=`"):
        sy.summarize([0, 1], score=[0.2, 0.7]) + sy.summarize([0, 1], **{"score": [0.2, 0.7]} | other)


def test_what_a_summary_cannot_do_is_refused_by_name():
    with pytest.raises(sy.InputError, match="`cluster=`"):
        sy.summarize([0, 1], score=[0.2, 0.7], cluster=[1, 2], bins=100)
    with pytest.raises(sy.InputError, match="`cost_fn=`"):
        sy.summarize([0, 1], score=[0.2, 0.7]).report(threshold=sy.Goal(cost_fp=1, cost_fn="amount"))
    for option in ("by", "rows_out"):
        with pytest.raises(sy.InputError, match=f"`{option}=`"):
            sy.summarize([0, 1], score=[0.2, 0.7]).report(**{option: "x"})
    with pytest.raises(sy.InputError, match="quartiles"):
        sy.summarize(np.arange(6000) % 2, score=np.zeros(6000), by=np.arange(6000))


def test_a_small_first_batch_settles_the_order_of_slices():
    def batch(levels, rows):
        by = pd.Series(pd.Categorical(np.resize(levels, rows), levels, ordered=True), name="level")
        return sy.summarize(np.resize([0, 1], rows), score=np.resize([0.1, 0.2], rows), by=by)

    total = batch(["low", "mid", "high"], 3) + batch(["mid", "high"], 20_000)
    assert list(total.report().to_dict()["slices"]["level"]) == ["low", "mid", "high"]
