import pytest

from benchmarks.recalibration import POPULATIONS, losses


@pytest.mark.parametrize(
    "name", ["too extreme and too high", "bent, so that no line fits", "5 classes, overconfident"]
)
def test_the_promised_log_loss_is_that_of_fresh_rows(name):
    before, promised, fresh = losses(*POPULATIONS[name], trials=150, fresh=5000).T
    assert len(fresh) > 100
    assert abs((promised - fresh).mean()) < 3 * (promised - fresh).std() / len(fresh) ** 0.5
    assert (fresh < before).mean() > 0.99
