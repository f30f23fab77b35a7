import pytest

from steelyard import InputError
from steelyard.errors import counted, listing
from steelyard.metrics import brier_score_loss


def test_plurals():
    nouns = ["row", "probability", "class", "day", "batch"]
    plurals = ["2 rows", "2 probabilities", "2 classes", "2 days", "2 batches"]
    assert [counted(2, noun) for noun in nouns] == plurals
    assert counted(1, "probability") == "1 probability"
    with pytest.raises(InputError, match="2 impossible probabilities"):
        brier_score_loss([0, 1], [2, 3])


def test_a_long_value_is_listed_by_its_ends():
    assert listing(["a" * 50_000 + "b" * 50_000, 1]) == f"'{'a' * 99}…{'b' * 49}', 1"
