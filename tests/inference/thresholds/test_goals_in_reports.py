import numpy as np
import pytest

import steelyard as sy


@pytest.mark.parametrize(
    ("goal", "requirement"),
    [
        (sy.Goal(min_recall=0.8), "recall>=0.8"),
        (sy.Goal(min_precision=0.5), "precision>=0.5"),
        (sy.Goal(max_fpr=0.1), "fpr<=0.1"),
    ],
)
def test_a_promise_passes_its_gate_with_every_option_at_once(calibrated, goal, requirement):
    truth, score = calibrated(3000)
    rng = np.random.default_rng(0)
    sample = {"weight": rng.uniform(1, 3, 3000), "cluster": rng.integers(0, 300, 3000), "prevalence": 0.2}
    report = sy.evaluate(truth, score=score.astype(np.float32), threshold=goal, require=requirement, **sample)
    assert report.to_dict()["models"]["model"]["threshold"]["shortfall"] is None
    assert report.passed


def test_a_report_with_a_column_of_costs_opens_again(calibrated):
    truth, score = calibrated(200)
    report = sy.evaluate(truth, score=score, threshold=sy.Goal(cost_fp=1, cost_fn=np.arange(200.0)))
    stored = report.to_dict()
    assert stored["models"]["model"]["threshold"]["goal"]["cost_fn"] == "cost_fn"
    assert sy.Report.from_dict(stored).to_dict() == stored
