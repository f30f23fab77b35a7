"""At a tuned threshold, any function of the four counts is judged on what new rows should show."""

import numpy as np
import pytest

import steelyard as sy

pytestmark = pytest.mark.filterwarnings("error")

OWN = sy.CountMetric("gmean", lambda tp, fp, fn, tn: (tp / (tp + fn) * tn / (tn + fp)) ** 0.5)


def tuned(**options):
    rng = np.random.default_rng(0)
    truth = np.arange(200) < 60
    return sy.evaluate(truth, score=rng.normal(1.5 * truth), **options).result


@pytest.mark.parametrize("goal", [sy.Goal(maximize="f1"), sy.Goal(cost_fp=1, cost_fn=3)])
@pytest.mark.parametrize("options", [{}, {"prevalence": 0.1}, {"cluster": np.arange(200) % 50}])
def test_the_values_follow_from_the_expected_recall_and_false_positive_rate(goal, options):
    rules = ["f2>=0.1", "fnr<=0.9", "gmean>=0.1", "accuracy>=0.99"]
    result = tuned(threshold=goal, metrics=[OWN], require=rules, **options)
    (model,) = result.models.values()
    recall, fpr = (model.threshold.expected[key].value for key in ("recall", "fpr"))
    share = options.get("prevalence", 0.3)
    tp, fp = share * recall, (1 - share) * fpr
    wanted = [5 * tp / (4 * share + tp + fp), 1 - recall, (recall * (1 - fpr)) ** 0.5, tp + 1 - share - fp]
    assert [check.value for check in result.checks] == pytest.approx(wanted)
    assert [check.passed for check in result.checks] == [True, True, True, False]
    assert result.checks[2].bound < result.checks[2].value < model.metrics["gmean"].value


def test_the_miss_rate_has_the_bound_of_recall():
    misses, recall = tuned(threshold=sy.Goal(maximize="f1"), require=["fnr<=0.5", "recall>=0.5"]).checks
    assert misses.bound == pytest.approx(1 - recall.bound)


def test_a_mean_over_the_rows_is_still_refused():
    right = sy.MeanMetric("right", lambda truth, pred: truth == pred, higher_is_better=True)
    with pytest.raises(sy.InputError, match="tuned threshold flatters"):
        tuned(threshold=sy.Goal(maximize="f1"), metrics=[right], require="right>=0.5")
