import pytest

from benchmarks.slices import POPULATIONS, rates


@pytest.mark.parametrize("name", list(POPULATIONS)[2:])
def test_a_sound_model_seldom_has_a_weak_slice_and_a_spoilt_slice_is_found(name):
    false, found = rates(name, 20)
    assert false <= 0.1
    assert found >= 0.6
