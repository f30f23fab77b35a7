import itertools

import pytest
from scipy import stats

import steelyard as sy


def test_the_auc_needs_what_pmvalsampsize_says():
    assert sy.plan("auc", expect=0.77, margin=0.05, prevalence=0.43).rows == 347


def test_a_mean_needs_the_first_size_whose_t_interval_fits():
    fits = (n for n in itertools.count(2) if stats.t.ppf(0.95, n - 1) * 30 / n**0.5 <= 4)
    assert sy.plan("mean", expect=-200, sd=30, margin=4, level=0.9).rows == next(fits)


@pytest.mark.parametrize(
    ("metric", "part"), [("accuracy", 1), ("recall", 0.2), ("fpr", 0.8), ("precision", 0.2)]
)
def test_a_share_needs_about_what_the_textbook_says(metric, part):
    textbook = 1.96**2 * 0.7 * 0.3 / 0.01**2 / part
    assert sy.plan(metric, expect=0.7, margin=0.01, prevalence=0.2).rows == pytest.approx(textbook, rel=0.001)


def test_the_report_on_the_expected_counts_has_the_margin():
    rows = sy.plan("f1", expect=0.6, margin=0.01, prevalence=0.1, selection_rate=0.2).rows
    tp, fp, fn, tn = (round(rows * share) for share in (0.09, 0.11, 0.01, 0.79))
    f1 = sy.from_counts(tp=tp, fp=fp, fn=fn, tn=tn)["f1"]
    assert (f1.high - f1.low) / 2 == pytest.approx(0.01, rel=0.001)


@pytest.mark.parametrize(
    ("metric", "arguments", "message"),
    [
        ("recall", dict(expect=0.9, margin=0.03), "depend on `prevalence=`"),
        ("mean", dict(expect=0.9, margin=0.03), "depend on `sd=`"),
        ("accuracy", dict(margin=0.03), "depend on `expect=`"),
        ("accuracy", dict(expect=90, margin=0.03), "`expect=` must be above 0 and below 1"),
        ("accuracy", dict(expect=0.9, margin=3), "`margin=` must be above 0 and below 0.5"),
        ("mae", dict(sd=True, margin=3), "`sd=` must be a number above 0"),
        ("mae", dict(sd=float("nan"), margin=3), "`sd=` must be a number above 0"),
        ("accuracy", dict(expect=0.9, margin=1e-9), "Allow a wider `margin=`"),
        ("precision", dict(expect=0.9, margin=0.1, prevalence=0.1, selection_rate=0.5), "No model has"),
        ("npv", dict(expect=0.5, margin=0.1, prevalence=0.1), "No model has"),
        ("mcc", dict(expect=0.5, margin=0.1), "Choose from 'accuracy'"),
    ],
)
def test_what_cannot_be_planned_is_refused(metric, arguments, message):
    with pytest.raises(sy.InputError, match=message):
        sy.plan(metric, **arguments)


def test_a_plan_is_called_rough_only_where_its_metric_has_few_rows():
    assert "rough" not in str(sy.plan("accuracy", expect=0.9, margin=0.03, prevalence=0.01))
    few_flags = sy.plan("precision", expect=0.9, margin=0.15, prevalence=0.3, selection_rate=0.01)
    assert few_flags.rows * 0.01 < 30 < few_flags.positives
    assert "rough" in str(few_flags)


def test_the_command_says_the_rows_and_the_assumptions(command):
    words = ["plan", "查全率", "--expect", "90%", "--margin", "3%", "--prevalence", "0.02"]
    answer = sy.plan("recall", expect=0.9, margin=0.03, prevalence=0.02)
    assert command(*words, "--json").json["rows"] == answer.rows
    assert f"about {answer.rows:,} rows" in command(*words).out
    assert f"正例占 2%，约 {answer.positives} 行" in command(*words, "--lang", "zh").out
